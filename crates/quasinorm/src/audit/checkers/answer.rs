//! What a checker is asked, and what it answers.

use quasinorm_judge::{Expectation, Verdict};

/// A cell, to be weighed as if some others of its row were these `changes`. Of two to one column, the first counts.
pub(crate) struct Question {
    pub(crate) row: usize,
    pub(crate) column: usize,
    pub(crate) changes: Vec<(usize, f64)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Answer {
    pub(crate) verdict: Verdict,
    /// In the column's units.
    pub(crate) prediction: f64,
    /// Where a real number would lie.
    pub(crate) expected: Option<Expectation>,
    /// The prediction, if a rule gives it to the last digit.
    pub(crate) by_rule: Option<f64>,
}
