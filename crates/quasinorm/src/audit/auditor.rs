//! The public setters of an audit.

use std::ops::ControlFlow;

use quasinorm_table::{Decision, Frame};
use solver_core::driver::require;

use crate::audit::outcome::Audit;
use crate::audit::{plan, sheet};
use crate::diagnosis::Progress;
use crate::error::Error;
use crate::settings::Settings;

/// The settings of an audit, which finds the wrong cells in every column of a table.
///
/// ```
/// use quasinorm::{Auditor, Frame, Values};
///
/// let net: Vec<f64> = (0..100).map(|row| f64::from(100 + row * 37 % 101)).collect();
/// let tax: Vec<f64> = (0..100).map(|row| f64::from(20 + row * 17 % 23)).collect();
/// let mut total: Vec<f64> = net.iter().zip(&tax).map(|(net, tax)| net + tax).collect();
/// total[7] *= 10.0;
///
/// let mut table = Frame::new();
/// for (name, cells) in [("net", net), ("tax", tax), ("total", total)] {
///     table = table.with(name, Values::Numbers(cells))?;
/// }
/// let audit = Auditor::new().audit(&table)?;
/// let worst = audit.cells[0];
/// assert_eq!((worst.row, worst.column, worst.suggestion), (7, 2, Some(181.0)));
/// # Ok::<(), quasinorm::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Auditor {
    settings: Settings,
    only: Vec<usize>,
}

impl Auditor {
    /// The most columns that an audit takes.
    pub const MAX_COLUMNS: usize = sheet::MAX_COLUMNS;
    /// The most cells.
    pub const MAX_CELLS: usize = sheet::MAX_CELLS;

    /// Nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the seed. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Adds a column to those that are checked. By default all are. The others still help to check it.
    pub fn only(mut self, column: usize) -> Self {
        self.only.push(column);
        self
    }

    /// Adds a finite value that is real wherever it stands.
    pub fn valid(mut self, value: f64) -> Result<Self, Error> {
        self.settings.valid.push(require::finite("a valid value", value)?);
        Ok(self)
    }

    /// Adds a reviewer's decision on a cell, as [`Regressor::decision`](crate::Regressor::decision) does on a label.
    pub fn decision(mut self, column: usize, row: usize, decision: Decision) -> Self {
        self.settings.decisions.push((column, row, decision));
        self
    }

    /// Audits a table, which may have gaps. A seed gives the same result at any number of threads.
    pub fn audit(&self, table: &Frame) -> Result<Audit, Error> {
        self.audit_observed(table, |_| ControlFlow::Continue(()))
    }

    /// As [`audit`](Self::audit). The `observer` hears of each column in each stage, from any thread, and it may end
    /// the audit with [`Error::Interrupted`].
    pub fn audit_observed(
        &self,
        table: &Frame,
        observer: impl Fn(&Progress<'_>) -> ControlFlow<()> + Sync,
    ) -> Result<Audit, Error> {
        plan::follow(&self.settings, &self.only, table, &observer)
    }
}
