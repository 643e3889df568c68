//! The mix of the candidates with the least held-out error.

use fw_solver::{FrankWolfe, Simplex, Stop, objective};
use quasinorm_loss::{Loss, ScaledQuasinorm};

use super::problem::{Candidate, Problem};
use crate::Error;
use crate::ensemble::mix;
use crate::statistics::sound_deviation;

/// The rows on which the shares are fitted.
const MOST_ROWS: usize = 20_000;

/// The candidates' shares, and the held-out predictions of their mix.
pub(super) struct Blend {
    pub(super) shares: Vec<f64>,
    pub(super) held_out: Vec<f64>,
}

impl Blend {
    /// Blends `candidates`, the simplest first, on rows with the given weights.
    pub(super) fn new(
        problem: &Problem<'_>,
        candidates: &[Candidate],
        weights: &[f64],
        p: f64,
    ) -> Result<Self, Error> {
        let rows = &problem.rows[..problem.rows.len().min(MOST_ROWS)];
        let residuals_of = |candidate: &Candidate| {
            rows.iter().map(|&row| candidate.held_out[row] - problem.labels[row]).collect()
        };
        let columns: Vec<Vec<f64>> = candidates.iter().map(residuals_of).collect();
        let weights: Vec<f64> = rows.iter().map(|&row| weights[row]).collect();
        let noises: Vec<f64> =
            columns.iter().map(|column| sound_deviation(column.iter().copied()).0).collect();
        let best = (0..noises.len()).min_by(|&a, &b| noises[a].total_cmp(&noises[b])).unwrap_or(0);
        let loss = ScaledQuasinorm::new(p)?.scale(noises[best].max(problem.least_noise))?;

        // Each row's weighted loss and slope.
        let evaluate = |shares: &[f64]| {
            let residuals = mix(
                rows.len(),
                shares.iter().zip(&columns).map(|(&share, column)| Ok((share, column))),
            )
            .unwrap_or_default();
            let (mut values, mut slopes) = (residuals.clone(), residuals.clone());
            loss.values_and_slopes(&residuals, &mut values, &mut slopes);
            [values, slopes].map(|terms| {
                terms.iter().zip(&weights).map(|(term, weight)| term * weight).collect::<Vec<f64>>()
            })
        };
        let mut risk = objective(
            columns.len(),
            |shares| lane_math::sum(&evaluate(shares)[0]),
            |shares, gradient| {
                let [_, slopes] = evaluate(shares);
                gradient
                    .iter_mut()
                    .zip(&columns)
                    .for_each(|(slope, column)| *slope = lane_math::dot(&slopes, column));
            },
        );
        let only =
            |index: usize| (0..columns.len()).map(|i| f64::from(i == index)).collect::<Vec<f64>>();
        let solver = FrankWolfe::new(Simplex::new(1.0)?)
            .pairwise()
            .stop(Stop::default().relative_tolerance(1e-3)?.max_iterations(40));
        let mut shares = solver.minimize(&mut risk, only(best))?.point;

        // The simplest candidate stands unless the blend beats it by a standard error.
        let gains: Vec<f64> =
            evaluate(&only(0))[0].iter().zip(&evaluate(&shares)[0]).map(|(a, b)| a - b).collect();
        if lane_math::sum(&gains) <= lane_math::dot(&gains, &gains).sqrt() {
            shares = only(0);
        }
        shares.iter_mut().filter(|share| **share < 0.02).for_each(|share| *share = 0.0);
        let total = lane_math::sum(&shares);
        shares.iter_mut().for_each(|share| *share /= total);

        let parts = shares
            .iter()
            .zip(candidates)
            .map(|(&share, candidate)| Ok((share, &candidate.held_out)));
        Ok(Self { held_out: mix(problem.labels.len(), parts)?, shares })
    }
}
