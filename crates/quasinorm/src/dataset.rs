//! One target's data: its inputs, its labels, and how its rows are held out.

use quasinorm_judge::Rows;
use quasinorm_stats::head;
use quasinorm_table::Values;

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::folds::repeats::repeats;
use crate::folds::{Folds, Validation, groups};
use crate::prepare::Inputs;
use crate::prepare::weights::row_weights;

/// The fewest rows that a fit takes.
pub(crate) const MIN_ROWS: usize = 5;
/// With fewer independent rows or groups, two standard errors of a mean absolute error are a third of it.
const FEW_UNITS: f64 = 21.0;

/// Lists by row cover all the rows of the inputs.
pub(crate) struct Dataset<'a> {
    pub(crate) inputs: Inputs<'a>,
    /// In their own units. A row that is not trained on may have NaN.
    pub(crate) labels: &'a [f64],
    /// Any head of the shuffled rows is a fair sample. The caller's weights have a mean of 1 over
    /// them, and are 0 elsewhere.
    pub(crate) rows: Rows,
    pub(crate) folds: Folds,
    /// The column of the time that orders the rows, if it is an input.
    pub(crate) time: Option<usize>,
}

/// How new rows will differ from the training ones, and so which are held out together.
#[derive(Clone, Copy)]
pub(crate) enum HoldOut<'a> {
    /// They will be like them, but no copies of them.
    Rows,
    /// The same, where the copies are known: each row is named by the first of them.
    Copies(&'a [u32]),
    /// They will be of other groups than this named column has.
    Groups(&'a str, &'a Values),
    /// They will be later than this named column's times. It may be one of the inputs' columns.
    Later(&'a str, &'a Values, Option<usize>),
}

impl<'a> Dataset<'a> {
    /// The dataset that trains on these `shuffled` rows, which all have labels.
    pub(crate) fn new(
        inputs: Inputs<'a>,
        labels: &'a [f64],
        shuffled: Vec<usize>,
        given_weights: Option<&[f64]>,
        hold_out: HoldOut<'_>,
        budget: &Budget,
        findings: &mut Vec<Finding>,
    ) -> Result<Self> {
        let weights = row_weights(given_weights, &shuffled, labels.len(), findings);
        let mut order = shuffled.clone();
        order.sort_unstable();
        let mut time = None;
        let folds = match hold_out {
            HoldOut::Rows => by_copies(inputs, labels, &shuffled, budget.folds, findings)?,
            HoldOut::Copies(units) => by_units(units.to_vec(), &shuffled, budget.folds)?,
            HoldOut::Groups(name, values) => by_groups(name, values, &shuffled, budget.folds)?,
            HoldOut::Later(name, values, column) => {
                let folds = by_time(name, values, &shuffled, budget.folds)?;
                let times = values.as_numbers().unwrap_or_default();
                // A row without a time comes first, as it does in the folds: it says nothing of the latest ones.
                let when = |row: usize| times[row].max(f64::NEG_INFINITY);
                order.sort_by(|&a, &b| when(a).total_cmp(&when(b)));
                time = column;
                folds
            }
        };
        let effective_units = folds.effective_units(head(&shuffled, budget.sample_rows), &weights);
        if effective_units < FEW_UNITS {
            findings.push(Finding::FewUnits { effective_units });
        }
        let rows = Rows {
            shuffled,
            sample_size: budget.sample_rows,
            order,
            weights,
            clusters: folds.clusters().0.to_vec(),
            is_counted: (0..labels.len()).map(|row| folds.counts(row)).collect(),
        };
        Ok(Self { inputs, labels, rows, folds, time })
    }

    /// The rows from which errors and the noise are estimated.
    pub(crate) fn sample(&self) -> &[usize] {
        head(&self.rows.shuffled, self.rows.sample_size)
    }

    /// Those of them whose held-out error is of the reported kind.
    pub(crate) fn counted_sample(&self) -> Vec<usize> {
        self.sample().iter().copied().filter(|&row| self.folds.counts(row)).collect()
    }

    /// The number of rows to train on.
    pub(crate) fn size(&self) -> usize {
        self.rows.shuffled.len()
    }
}

fn by_copies(
    inputs: Inputs<'_>,
    labels: &[f64],
    rows: &[usize],
    most: usize,
    findings: &mut Vec<Finding>,
) -> Result<Folds> {
    let columns: Vec<&Values> = inputs.columns.iter().map(|values| &**values).collect();
    let units = repeats(&columns, &Values::Numbers(labels.to_vec()), rows);
    let copies = rows.iter().filter(|&&row| units[row] as usize != row).count();
    if copies > 0 {
        findings.push(Finding::RepeatedRows { rows: copies });
    }
    by_units(units, rows, most)
}

fn by_units(units: Vec<u32>, rows: &[usize], most: usize) -> Result<Folds> {
    let found = rows.iter().filter(|&&row| units[row] as usize == row).count();
    Folds::by_units(Validation::Rows, units, rows, most)
        .ok_or(Error::TooFewRows { found, needed: MIN_ROWS })
}

fn by_groups(name: &str, values: &Values, rows: &[usize], most: usize) -> Result<Folds> {
    let refuse = |reason| Error::cannot_hold_out(name, reason);
    if rows.iter().all(|&row| values.is_gap(row)) {
        return Err(refuse("it is empty; choose a column that names the groups"));
    }
    Folds::by_units(Validation::Groups, groups(values), rows, most)
        .ok_or(refuse("it has only one group, or nearly so; choose a column with several"))
}

pub(crate) fn by_time(name: &str, values: &Values, rows: &[usize], most: usize) -> Result<Folds> {
    let refuse = |reason| Error::cannot_hold_out(name, reason);
    let times = values.as_numbers().ok_or(refuse("it holds neither timestamps nor numbers"))?;
    Folds::by_time(times, rows, most)
        .ok_or(refuse("it has only one time, or nearly so; choose a column with several"))
}
