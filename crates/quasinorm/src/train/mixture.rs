//! Which labels are sound, given held-out predictions.
//!
//! A sound label scatters about its prediction as Student's t with a local spread. A wrong one
//! comes from a distribution of its own, which ignores the inputs. Both are estimated.

use gn_solver::ScaledQuasinorm;
use rand::RngExt;

use super::densities::{Densities, Reading};
use super::newton::{Newton, Trained};
use super::problem::{Problem, Sample};
use crate::ensemble::Member;
use crate::noise::Spread;
use crate::statistics::{sound_deviation, weighted_mean};
use crate::{Activation, Error};

pub(super) struct Mixture {
    pub(super) spread: Spread,
    /// The local deviation at each row.
    pub(super) spreads: Vec<f64>,
    /// The probability that each row's label is sound.
    pub(super) soundness: Vec<f64>,
}

/// The rows from which the distributions are estimated.
const MOST_ROWS: usize = 20_000;
/// Where the data are exact, a smaller miss, as a share of the labels' scale, is the network's own.
const LEAST_SPREAD: f64 = 1e-4;

impl Mixture {
    pub(super) fn estimate(problem: &Problem<'_>, predictions: &[f64]) -> Result<Self, Error> {
        let residuals: Vec<f64> =
            problem.labels.iter().zip(predictions).map(|(label, z)| label - z).collect();
        let rows = &problem.rows[..problem.rows.len().min(MOST_ROWS)];
        let typical =
            sound_deviation(rows.iter().map(|&row| residuals[row])).0.max(problem.least_noise);
        let shape = shape(problem, predictions, &residuals, typical)?;
        let floor = problem.least_noise.max(LEAST_SPREAD);
        let mut spread = Spread { typical, floor, shape };

        let spreads = spread.at(problem.inputs, predictions)?;
        let reading = |row: usize| Reading {
            label: problem.labels[row],
            residual: residuals[row],
            spread: spreads[row],
        };
        let readings: Vec<Reading> = rows.iter().map(|&row| reading(row)).collect();
        let densities = Densities::fit(&readings, typical, floor);
        let soundness =
            (0..residuals.len()).map(|row| densities.soundness(&reading(row))).collect();
        // The scale of Student's t understates the spread of its bulk.
        spread.typical *= densities.factor * 1.1;
        Ok(Self { spreads: spread.at(problem.inputs, predictions)?, spread, soundness })
    }

    /// The weights to train with. A caller who has set the loss leaves the judging to that loss.
    pub(super) fn weights(&self, problem: &Problem<'_>) -> Vec<f64> {
        let trust = |soundness: f64| {
            if problem.settings.p.is_some() {
                1.0
            } else if soundness > 0.02 {
                soundness
            } else {
                0.0
            }
        };
        problem
            .weights
            .iter()
            .zip(&self.soundness)
            .map(|(weight, &soundness)| weight * trust(soundness))
            .collect()
    }

    /// The mean absolute error of `predictions` on the sound rows.
    pub(super) fn error(&self, problem: &Problem<'_>, predictions: &[f64]) -> f64 {
        let weight = |row: usize| {
            if self.soundness[row] > 0.05 {
                self.soundness[row] * problem.weights[row]
            } else {
                0.0
            }
        };
        weighted_mean(
            problem
                .rows
                .iter()
                .map(|&row| ((problem.labels[row] - predictions[row]).abs(), weight(row))),
        )
    }
}

/// A small network for the logarithm of the residuals' size, if it beats a constant on held-out rows.
///
/// The fit is itself robust: scattered wrong labels do not move it, but a noisy region does.
fn shape(
    problem: &Problem<'_>,
    predictions: &[f64],
    residuals: &[f64],
    typical: f64,
) -> Result<Option<Member>, Error> {
    let rows = &problem.rows[..problem.rows.len().min(2000)];
    if rows.len() < 50 {
        return Ok(None);
    }
    // The offset tames the logarithm near zero, and makes it about 0 at the typical size.
    let labels = rows.iter().map(|&row| libm::log(residuals[row].abs() / typical + 0.3)).collect();
    let sample =
        Sample { rows, features: Spread::encode(problem.inputs, predictions, rows), labels };
    let newton = Newton {
        problem,
        sample: &sample,
        weights: &vec![1.0; rows.len()],
        stage: "the noise",
        loss: &|noise| Ok(ScaledQuasinorm::cauchy(2.0 * noise)?),
        least_noise: 0.5,
        ridge: None,
    };
    let start = Member::new(Spread::shape_width(problem.inputs.width()), &[3], Activation::Tanh)?;
    let trained =
        newton.descend(Trained::start(start.seeded(problem.random(0).random())), 1.0, 25)?;
    let centre = quasinorm_loss::median(&trained.held_out(&sample))?;
    let even = Trained {
        residuals: sample.labels.iter().map(|label| label - centre).collect(),
        ..trained.clone()
    };
    Ok((newton.gain(&even, &trained) > 6.0 / rows.len() as f64).then_some(trained.member))
}
