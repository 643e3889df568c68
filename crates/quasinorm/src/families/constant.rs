//! The median label. A blend that cannot beat it gives way to it.

use super::{Candidate, Ensemble, Family, Phase, Round};
use crate::Error;
use crate::fit::Problem;
use crate::folds::Fold;
use crate::statistics::{head, weighted_mean, weighted_median};

pub(super) struct Constant;

/// The rows from which a median is taken.
const MOST_ROWS: usize = 100_000;

/// The median, or the mean if the caller has asked for a loss nearer to least squares.
fn level(problem: &Problem<'_>, fold: Fold, labels: &[f64], weights: &[f64]) -> f64 {
    let rows = head(problem.rows, MOST_ROWS).iter().filter(|&&row| problem.folds.trains(fold, row));
    let pairs = rows.map(|&row| (labels[row], weights[row]));
    if problem.settings.p.is_some_and(|p| p > 1.5) {
        weighted_mean(pairs)
    } else {
        weighted_median(pairs)
    }
}

/// Each row's prediction by the constant of the other folds.
pub(crate) fn held_out_medians(problem: &Problem<'_>, labels: &[f64], weights: &[f64]) -> Vec<f64> {
    let folds = problem.folds;
    let levels: Vec<f64> =
        (0..folds.count).map(|fold| level(problem, Fold::Without(fold), labels, weights)).collect();
    (0..labels.len()).map(|row| levels[folds.of(row)]).collect()
}

impl Family for Constant {
    fn cross_validate(&mut self, round: &Round<'_>) -> Result<Option<Candidate>, Error> {
        let Round { problem, labels, weights, .. } = *round;
        Ok(matches!(round.phase, Phase::Scouting | Phase::Main).then(|| {
            Candidate::new(
                Ensemble::Constant(level(problem, Fold::All, labels, weights)),
                held_out_medians(problem, labels, weights),
            )
        }))
    }

    fn finish(&self, round: &Round<'_>, _: Ensemble, _: f64) -> Result<Ensemble, Error> {
        Ok(Ensemble::Constant(level(round.problem, Fold::All, round.labels, round.weights)))
    }
}
