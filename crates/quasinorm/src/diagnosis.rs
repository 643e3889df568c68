//! What a fit reports, along the way and at its end.

use crate::Model;

/// A model, and what training found out about the data.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The model.
    pub model: Model,
    /// One diagnosis for each target.
    pub targets: Vec<Diagnosis>,
    /// Oddities of the data that the fit worked around.
    pub notes: Vec<Note>,
}

/// One target's training rows, judged by networks that did not see them, or else by a leave-one-out
/// estimate. All is in the labels' units.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagnosis {
    /// Each row's held-out prediction.
    pub predictions: Vec<f64>,
    /// Each label's distance from that prediction, in local standard deviations.
    pub scores: Vec<f64>,
    /// The rows whose score is above the model's threshold, worst first.
    pub outliers: Vec<usize>,
    /// The mean absolute error to expect on unseen sound rows.
    pub expected_error: f64,
    /// The same for the best constant.
    pub constant_error: f64,
    /// The steps of the fit, in order.
    pub stages: Vec<Stage>,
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

/// An oddity of the data. Columns count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// This input has one value only, and is ignored.
    ConstantInput(usize),
    /// The first input repeats the second, and is ignored.
    RepeatedInput(usize, usize),
    /// There are more inputs than rows, so the fit leans on its regularisation.
    MoreInputsThanRows,
    /// This many rows have an input so far from the rest that they were left out of training.
    WildRows(usize),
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
