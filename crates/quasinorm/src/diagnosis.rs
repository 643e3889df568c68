//! What a fit reports, along the way and at its end.

use quasinorm_judge::{Judge, Verdict};

use crate::finding::Finding;
use crate::folds::Validation;
use crate::model::Model;
use crate::settings::TargetScale;

/// A model, and what training found out about the data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The model.
    pub model: Model,
    /// One diagnosis for each target.
    pub targets: Vec<Diagnosis>,
    /// What the fit found in the inputs and the weights, and what it decided.
    pub findings: Vec<Finding>,
    /// The kind of unseen row that each target's headline errors are for.
    pub validation: Validation,
}

/// One target's training rows, judged by models that were not trained on them. All is in the
/// labels' units. A row without this target's label has NaN for its score and its probability.
///
/// For classes, a prediction is a position among them, and an error is the share of the rows that get another
/// class than their label.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnosis {
    /// Each row's held-out prediction. Where its [replicates](Finding::Replicates) or a model without a
    /// [giveaway](Finding::Giveaway) have judged the row, it is theirs.
    pub predictions: Vec<f64>,
    /// Each label's [score](Model::outlier_scores).
    pub scores: Vec<f64>,
    /// The probability that each label is wrong.
    pub wrong_probabilities: Vec<f64>,
    /// The rows whose score is above the model's threshold, worst first.
    pub outliers: Vec<usize>,
    /// The mean absolute error to expect on unseen sound rows.
    pub expected_error: f64,
    /// That error for each kind of unseen row that the table allows, the headline's among them.
    pub errors: Vec<ExpectedError>,
    /// The same for the best constant.
    pub constant_error: f64,
    /// The mean absolute held-out error over all the rows, those that look wrong included. In time,
    /// it is over the rows that were predicted from earlier ones.
    pub all_rows_error: f64,
    /// The sum of the model's held-out predictions over that of the sound labels, where it is more than
    /// a twentieth from 1. Predictions are medians; [means](Model::predict_mean) add up.
    pub median_total: Option<f64>,
    /// The scale on which the labels were fitted and judged: `Linear` or `Log`.
    pub scale: TargetScale,
    /// What the fit found in these labels, and what it decided.
    pub findings: Vec<Finding>,
    /// The findings that are about runs or groups of rows, each of which takes one decision.
    pub groups: Vec<Group>,
    /// The few rows on which a reviewer's [decisions](crate::Regressor::decision) would settle the most, the best first.
    pub rows_to_check: Vec<usize>,
    /// The steps of the fit, in order.
    pub stages: Vec<Stage>,
    /// For each of the model's input columns, in the order of its schema, how far the held-out error
    /// on a sample of sound rows rises when that column is shuffled. Columns that tell the same thing
    /// share their importance. For classes, it is how far
    /// the probability of a row's label falls.
    pub importances: Vec<f64>,
    /// The blend's output on each row, from which its prediction came.
    pub(crate) held_out: Vec<f64>,
    /// Each row's weight, as the judge knew it.
    pub(crate) weights: Vec<f64>,
    /// The flagged rows in ascending order, with their verdicts.
    pub(crate) verdicts: Vec<(usize, Verdict)>,
    pub(crate) second_opinion: Option<SecondOpinion>,
}

/// Rows that are odd in one way.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Group {
    /// The way.
    pub finding: Finding,
    /// The rows, in ascending order.
    pub rows: Vec<usize>,
}

/// The mean absolute error to expect on sound rows of one kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExpectedError {
    /// The kind.
    pub rows: Validation,
    /// The column of the time, or the one that names the groups, or several that a group's rows share.
    pub columns: Vec<usize>,
    /// How far ahead forecasts were tested, in days or in the time's own units, if that is known.
    pub horizon: Option<f64>,
    /// The error.
    pub error: f64,
}

/// A judge of some training rows by other predictions than the model's.
#[derive(Clone, Debug)]
pub(crate) struct SecondOpinion {
    pub(crate) judge: Judge,
    /// These three are listed by row. The predictions are on that judge's scale.
    pub(crate) held_out: Vec<f64>,
    pub(crate) covariates: Vec<Vec<f64>>,
    pub(crate) speaks_for: Vec<bool>,
}

/// One step of a fit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stage {
    /// What was trained, in words.
    pub name: String,
    /// Its mean absolute held-out error, on the rows that were sound in the end.
    pub error: f64,
}

/// What an observer sees.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The target being fitted, from 0.
    pub target: usize,
    /// What is being trained, in words.
    pub stage: &'a str,
}
