//! One target's data.

use std::ops::ControlFlow;

use crate::budget::Budget;
use crate::folds::Folds;
use crate::prepare::Inputs;
use crate::{Error, Progress, Regressor};

pub(super) type Observer<'a> = dyn Fn(&Progress<'_>) -> ControlFlow<()> + Sync + 'a;

/// Lists by row cover all the rows of the inputs.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub(crate) settings: &'a Regressor,
    pub(crate) budget: Budget,
    pub(crate) inputs: Inputs<'a>,
    pub(crate) folds: &'a Folds,
    /// The rows to train on, shuffled, so that any head of the list is a fair sample.
    pub(crate) rows: &'a [usize],
    /// The head of that list from which errors and the noise are estimated.
    pub(crate) sample: &'a [usize],
    /// The rows to train on, in the order of their time, or else of the table.
    pub(crate) order: &'a [usize],
    /// The column of that time.
    pub(crate) time: Option<usize>,
    /// The caller's weights, with a mean of 1 over `rows`, and 0 elsewhere.
    pub(crate) weights: &'a [f64],
    /// In their own units.
    pub(crate) labels: &'a [f64],
    /// The step to which they are rounded, or 0.
    pub(crate) step: f64,
    pub(super) target: usize,
    pub(super) observer: &'a Observer<'a>,
}

impl Problem<'_> {
    /// The sample's rows whose held-out error is of the reported kind.
    pub(crate) fn counted_sample(&self) -> Vec<usize> {
        self.sample.iter().copied().filter(|&row| self.folds.counts(row)).collect()
    }

    /// Tells the observer, who may interrupt.
    pub(crate) fn report(&self, stage: &str) -> Result<(), Error> {
        let request = (self.observer)(&Progress { target: self.target, stage });
        if request.is_break() { Err(Error::Interrupted) } else { Ok(()) }
    }
}
