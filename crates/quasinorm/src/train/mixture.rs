//! Which labels are sound, given held-out predictions.
//!
//! A sound label scatters about its prediction as Student's t with a local spread. A wrong one
//! comes from a distribution of its own, which ignores the inputs. Both are estimated.

use gn_solver::ScaledQuasinorm;
use rand::RngExt;

use super::newton::{Newton, Trained};
use super::problem::{Problem, Sample};
use crate::ensemble::Member;
use crate::noise::Spread;
use crate::statistics::{quantile, sorted, sound_deviation, weighted_mean};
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
/// The degrees of freedom ν of Student's t, whose density is then `PEAK · (1 + z²/ν)⁻³`.
const FREEDOM: f64 = 5.0;
const PEAK: f64 = 0.38;
/// Where the data are exact, a smaller miss, as a share of the labels' scale, is the network's own.
const LEAST_SPREAD: f64 = 1e-4;
/// Rounds of expectation and maximisation.
const ROUNDS: usize = 15;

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

        let mut wrong =
            WrongLabels::new(sorted(rows.iter().map(|&row| problem.labels[row])), typical);
        let bins: Vec<usize> = problem.labels.iter().map(|&label| wrong.bin(label)).collect();
        let spreads = spread.at(problem.inputs, predictions)?;

        let mut factor = 1.0;
        let judge = |row: usize, factor: f64, wrong: &WrongLabels| {
            let deviation = (factor * spreads[row]).max(floor);
            let z = residuals[row] / deviation;
            let closeness = 1.0 / (1.0 + z * z / FREEDOM);
            let sound = (1.0 - wrong.share) * PEAK * closeness * closeness * closeness / deviation;
            (sound / (sound + wrong.densities[bins[row]]), closeness)
        };
        for _ in 0..ROUNDS {
            let judged: Vec<(f64, f64)> =
                rows.iter().map(|&row| judge(row, factor, &wrong)).collect();
            let squares = rows.iter().zip(&judged).map(|(&row, (soundness, closeness))| {
                let z = residuals[row] / spreads[row];
                (z * z * closeness * (FREEDOM + 1.0) / FREEDOM, *soundness)
            });
            factor = weighted_mean(squares).sqrt().max(0.5);
            wrong.update(
                rows.iter().zip(&judged).map(|(&row, (soundness, _))| (bins[row], 1.0 - soundness)),
            );
        }
        let soundness = (0..residuals.len()).map(|row| judge(row, factor, &wrong).0).collect();
        // The scale of Student's t understates the spread of its bulk.
        spread.typical *= factor * 1.1;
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

/// A histogram of the wrong labels, over quantiles of all the labels.
struct WrongLabels {
    edges: Vec<f64>,
    /// The density in each bin, times `share`.
    densities: Vec<f64>,
    share: f64,
}

impl WrongLabels {
    fn new(labels: Vec<f64>, noise: f64) -> Self {
        let count = (labels.len() / 20).clamp(1, 16);
        // A bin as narrow as the noise could pass off tied sound labels as wrong.
        let least_width = (4.0 * noise).max(0.25);
        let mut edges = vec![quantile(&labels, 0.005) - least_width];
        for i in 1..count {
            let edge = quantile(&labels, i as f64 / count as f64);
            if edge >= edges[edges.len() - 1] + least_width {
                edges.push(edge);
            }
        }
        edges.push(quantile(&labels, 0.995).max(edges[edges.len() - 1]) + least_width);
        let mut wrong = Self { densities: vec![0.0; edges.len() - 1], edges, share: 0.0 };
        wrong.update(
            labels.iter().map(|&label| (wrong.bin(label), 0.2)).collect::<Vec<_>>().into_iter(),
        );
        wrong
    }

    fn bin(&self, label: f64) -> usize {
        self.edges[1..self.edges.len() - 1].partition_point(|&edge| edge <= label)
    }

    /// Refits to each row's bin and its probability of being wrong.
    fn update(&mut self, rows: impl ExactSizeIterator<Item = (usize, f64)>) {
        let count = rows.len() as f64;
        self.densities.fill(0.2 / count);
        rows.for_each(|(bin, probability)| self.densities[bin] += probability / count);
        self.share = self.densities.iter().sum::<f64>().min(0.5);
        for (density, ends) in self.densities.iter_mut().zip(self.edges.windows(2)) {
            *density /= (ends[1] - ends[0]).clamp(0.25, 1e3);
        }
    }
}
