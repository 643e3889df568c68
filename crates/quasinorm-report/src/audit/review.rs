//! The columns of an audit's review.

use std::collections::HashMap;

use quasinorm::Decision;
use quasinorm_table::{Added, Batch};

use super::{AuditSummary, Cell};
use crate::predictions::of_target;

/// Gives the columns that a review adds to the rows of an audit's [second pass](AuditSummary::second_pass).
#[derive(Debug)]
pub struct AuditReview<'a> {
    summary: &'a AuditSummary,
    /// The suspect cells, by their lines and columns.
    cells: HashMap<(u64, usize), &'a Cell>,
}

impl<'a> AuditReview<'a> {
    pub(super) fn new(summary: &'a AuditSummary) -> Self {
        Self {
            summary,
            cells: summary.cells.iter().map(|cell| ((cell.line, cell.column), cell)).collect(),
        }
    }

    /// Six columns for each checked one, and then one for the decisions on each. Only a suspect cell has figures.
    /// Without a batch, the columns are empty.
    pub fn columns(&self, batch: Option<&Batch>) -> Vec<(String, Added)> {
        let (schema, rows) =
            (&self.summary.audit.schema, 0..batch.map_or(0, |batch| batch.inputs().rows()));
        let (mut columns, mut decisions) = (Vec::new(), Vec::new());
        for (target, column) in self.summary.checked_columns().into_iter().enumerate() {
            let cell = |row: usize| self.cells.get(&(batch?.inputs().line(row)?, column)).copied();
            let cells: Vec<Option<&Cell>> = rows.clone().map(cell).collect();
            let figure = |of: fn(&Cell) -> Option<f64>| {
                Vec::from_iter(cells.iter().map(|cell| cell.and_then(of).unwrap_or(f64::NAN)))
            };
            let own = [
                (
                    "predicted",
                    of_target(schema, column, figure(|cell| Some(cell.suspect?.prediction))),
                ),
                ("score", Added::Numbers(figure(|cell| Some(cell.suspect?.score)))),
                ("p_wrong", Added::Numbers(figure(|cell| Some(cell.wrong_probability())))),
                (
                    "flagged",
                    Added::Truths(cells.iter().map(|cell| cell.map(Cell::is_flagged)).collect()),
                ),
                (
                    "cause",
                    Added::Texts(
                        cells
                            .iter()
                            .map(|cell| cell.map(|own| own.cause_cell(schema)).unwrap_or_default())
                            .collect(),
                    ),
                ),
                ("suggested", of_target(schema, column, figure(|cell| cell.suspect?.suggestion))),
            ];
            let name = &schema.targets[column];
            columns.extend(own.map(|(suffix, cells)| (format!("{name}_{suffix}"), cells)));
            let decided = rows.clone().map(|row| Some(batch?.decided(row, target)?.cell.clone()));
            decisions.push((name.clone() + Decision::ENDING, Added::Decisions(decided.collect())));
        }
        columns.extend(decisions);
        columns
    }
}
