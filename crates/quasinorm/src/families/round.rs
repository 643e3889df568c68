//! What a family is given to train with.

use quasinorm_loss::ScaledQuasinorm;
use rayon::prelude::*;

use super::{Candidate, Ensemble, Relevance};
use crate::Error;
use crate::fit::Problem;
use crate::folds::Fold;
use crate::judge::LabelScale;
use crate::statistics::weighted_mean;

/// Noise below this share of the labels' scale is out of reach of trees and of first-order methods.
pub(crate) const NEARLY_EXACT: f64 = 0.01;
/// No row counts for more in an error that steers training, in the labels' scales. A wrong label
/// that still has a weight would otherwise drown the rest.
const GREATEST_ERROR: f64 = 5.0;

/// The stages of a fit. The rows are judged again between any two candidates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// No row has been set aside yet. Only cheap families, and those that may fit exactly, take part.
    Scouting,
    /// Every family trains on the rows that look sound.
    Main,
    /// Those that are still improving go on. It counts from 1.
    Refining(usize),
}

/// One round of training. Labels, predictions and noise are standardised, and listed by row.
#[derive(Clone, Copy)]
pub(crate) struct Round<'a> {
    pub(crate) problem: &'a Problem<'a>,
    pub(crate) phase: Phase,
    pub(crate) scale: &'a LabelScale,
    pub(crate) labels: &'a [f64],
    /// The caller's weights, times each label's probability of being sound.
    pub(crate) weights: &'a [f64],
    /// The caller's weights, less only the placeholders.
    pub(crate) unjudged_weights: &'a [f64],
    /// The best held-out predictions so far.
    pub(crate) best: &'a [f64],
    /// The held-out errors of the best linear fit and of the boosted trees, once they have been trained.
    pub(crate) linear_error: Option<f64>,
    pub(crate) trees_error: Option<f64>,
    /// The deviation of their sound residuals.
    pub(crate) noise: f64,
    /// No noise is taken to be smaller than this.
    pub(crate) least_noise: f64,
    pub(crate) relevance: &'a Relevance,
}

impl Round<'_> {
    /// The rows that a member trains on, or a fair sample of them. It is never empty.
    pub(crate) fn rows(&self, fold: Fold, most: usize) -> Vec<usize> {
        let Problem { rows, folds, .. } = self.problem;
        let is_trained = |&row: &usize| self.weights[row] > 0.0 && folds.trains(fold, row);
        rows.iter().copied().filter(is_trained).take(most.max(1)).collect()
    }

    /// The same without copies, which would pass for fresh evidence with a rule that counts the rows.
    pub(super) fn distinct_rows(&self, fold: Fold, most: usize) -> Vec<usize> {
        let Problem { folds, labels, .. } = self.problem;
        let is_copy = |row: usize| {
            folds.original(row).is_some_and(|original| {
                labels[original] == labels[row] && self.weights[original] > 0.0
            })
        };
        self.rows(fold, usize::MAX)
            .into_iter()
            .filter(|&row| !is_copy(row))
            .take(most.max(1))
            .collect()
    }

    /// The loss with this exponent and scale, unless the caller has set them.
    pub(crate) fn loss(&self, p: f64, scale: f64) -> Result<ScaledQuasinorm, Error> {
        Ok(ScaledQuasinorm::new(self.problem.settings.p.unwrap_or(p))?
            .scale(self.loss_scale(scale))?)
    }

    /// This scale of a loss, unless the caller has set one.
    pub(super) fn loss_scale(&self, scale: f64) -> f64 {
        /// Between these, its square neither underflows nor overflows.
        const RANGE: (f64, f64) = (1e-12, 1e30);
        let given = self.problem.settings.loss_scale.map(|given| given / self.scale.stretch(0.0));
        given.unwrap_or(scale).clamp(RANGE.0, RANGE.1)
    }

    /// The weighted mean size of the errors on these rows, each cut at `limit`.
    pub(crate) fn clipped_error(
        &self,
        rows: &[usize],
        prediction: impl Fn(usize) -> f64,
        limit: f64,
    ) -> f64 {
        let size = |row: usize| (self.labels[row] - prediction(row)).abs().min(limit);
        weighted_mean(rows.iter().map(|&row| (size(row), self.weights[row])))
    }

    /// The error by which held-out predictions are compared. It is a mean absolute one, unless the
    /// caller has asked for a loss nearer to least squares.
    pub(crate) fn error(&self, rows: &[usize], prediction: impl Fn(usize) -> f64) -> f64 {
        if self.problem.settings.p.is_none_or(|p| p <= 1.0) {
            return self.clipped_error(rows, prediction, GREATEST_ERROR);
        }
        let residual = |row: usize| self.labels[row] - prediction(row);
        weighted_mean(rows.iter().map(|&row| (residual(row) * residual(row), self.weights[row])))
            .sqrt()
    }

    /// That error for the best predictions so far.
    pub(crate) fn best_error(&self) -> f64 {
        self.error(self.problem.sample, |row| self.best[row])
    }

    /// Trains one member for each fold, in parallel.
    pub(crate) fn each_fold<T: Send>(
        &self,
        train: impl Fn(usize) -> Result<T, Error> + Sync + Send,
    ) -> Result<Vec<T>, Error> {
        (0..self.problem.folds.count).into_par_iter().with_max_len(1).map(train).collect()
    }

    /// Every row's prediction, from `predict(fold, the rows that it holds out)`.
    pub(crate) fn held_out(
        &self,
        predict: impl Fn(usize, &[usize]) -> Result<Vec<f64>, Error> + Sync + Send,
    ) -> Result<Vec<f64>, Error> {
        let Problem { folds, inputs, .. } = self.problem;
        let rows_of = |fold: usize| (0..inputs.rows).filter(move |&row| folds.of(row) == fold);
        let by_fold = self.each_fold(|fold| predict(fold, &rows_of(fold).collect::<Vec<_>>()))?;
        let mut held_out = vec![0.0; inputs.rows];
        for (fold, predictions) in by_fold.into_iter().enumerate() {
            for (row, prediction) in rows_of(fold).zip(predictions) {
                held_out[row] = prediction;
            }
        }
        if held_out.iter().all(|prediction| prediction.is_finite()) {
            Ok(held_out)
        } else {
            Err(Error::Diverged)
        }
    }

    /// The candidate of an ensemble that has one member for each fold.
    pub(crate) fn candidate(&self, ensemble: Ensemble) -> Result<Candidate, Error> {
        let inputs = self.problem.inputs;
        let held_out =
            self.held_out(|fold, rows| ensemble.predict_by(fold..fold + 1, inputs, rows))?;
        Ok(Candidate::new(ensemble, held_out))
    }

    /// The folds' members as they are. In time, the early ones know too little, and only the first
    /// and the last are kept: between them they have seen every row.
    pub(super) fn without_early_members(&self, mut ensemble: Ensemble) -> Ensemble {
        if let Ensemble::Dense { members, .. } = &mut ensemble
            && self.problem.folds.validation == crate::Validation::Later
        {
            members.drain(1..members.len().saturating_sub(1).max(1));
        }
        ensemble
    }
}
