//! Small smooth networks, trained by Gauss-Newton.

mod descent;
mod given;
mod grown;
mod growth;
mod pilot;

pub(super) use descent::{Descent, Fitted};
pub(super) use given::Given;
pub(super) use grown::Grown;

use super::{Design, Round};
use crate::statistics::pick;

/// Gauss-Newton samples a larger table.
const MOST_ROWS: usize = 10_000;

/// Some rows, encoded.
pub(super) struct Sample {
    /// The features, one after another.
    pub(super) columns: Vec<f64>,
    pub(super) labels: Vec<f64>,
    pub(super) weights: Vec<f64>,
}

impl Sample {
    pub(super) fn new(round: &Round<'_>, design: &Design, rows: &[usize]) -> Self {
        let columns = design.columns(round.problem.inputs, rows);
        Self { columns, labels: pick(round.labels, rows), weights: pick(round.weights, rows) }
    }

    fn width(&self) -> usize {
        self.columns.len() / self.labels.len()
    }

    /// One row's features.
    fn point(&self, row: usize) -> Vec<f64> {
        self.columns[row..].iter().step_by(self.labels.len()).copied().collect()
    }
}
