//! The table as an audit sees it: every cell a number, and a category its position among its column's.

use std::borrow::Cow;

use quasinorm_judge::{Decided, Rules};
use quasinorm_table::{Frame, Schema, Values};
use solver_core::driver::require;

use crate::audit::outcome::Unchecked;
use crate::budget::{Budget, MAX_CLASS_VALUES, MAX_CLASSES};
use crate::dataset::{Dataset, HoldOut, MIN_ROWS};
use crate::error::{Error, Result};
use crate::fit::decisions::Reviewed;
use crate::folds::repeats::repeats;
use crate::folds::{Folds, Validation};
use crate::policy::Policy;
use crate::prepare::Inputs;
use crate::random::{Stream, shuffle};
use crate::settings::{Effort, Settings};

/// The limits of an audit. Its memory is about 80 bytes a cell.
pub(super) const MAX_COLUMNS: usize = 1000;
pub(super) const MAX_CELLS: usize = 100_000_000;

pub(super) struct Sheet {
    pub(super) schema: Schema,
    /// With a reviewer's corrections in their places.
    pub(super) columns: Vec<Values>,
    pub(super) decided: Vec<Vec<Decided>>,
    /// All the rows.
    pub(super) shuffled: Vec<usize>,
    /// Each row, named by the first of its copies.
    copies: Vec<u32>,
    pub(super) policy: Policy,
    pub(super) budget: Budget,
}

impl Sheet {
    pub(super) fn new(table: &Frame, settings: &Settings) -> Result<Self> {
        let (count, width) = (table.rows(), table.width());
        let is_within = (1..=MAX_COLUMNS).contains(&width);
        require::count("the number of columns", width, is_within, "from 1 to 1000")?;
        let cells = count.saturating_mul(width);
        require::count(
            "the number of cells",
            cells,
            cells <= MAX_CELLS,
            "at most a hundred million",
        )?;
        if count < MIN_ROWS {
            return Err(Error::TooFewRows { found: count, needed: MIN_ROWS });
        }
        for &(column, ..) in &settings.decisions {
            require::count("a decided column", column, column < width, "one that exists")?;
        }

        let schema = Schema::describe(table, table.names().to_vec()).with_classes_of(table);
        let (mut columns, mut decided) = (Vec::new(), Vec::new());
        for (column, values) in table.columns().iter().enumerate() {
            if let Values::Timestamps(_) = values {
                columns.push(values.clone());
                decided.push(Vec::new());
                continue;
            }
            let numbers = schema.label_numbers(column, values)?;
            let reviewed = Reviewed::new(&numbers, column, settings, &schema)?;
            columns.push(Values::Numbers(reviewed.labels.into_owned()));
            decided.push(reviewed.decided);
        }

        let mut shuffled: Vec<usize> = (0..count).collect();
        shuffle(&mut shuffled, &mut Stream::RowOrder.generator(settings.seed, 0));
        let copies =
            repeats(&Vec::from_iter(&columns[..width - 1]), &columns[width - 1], &shuffled);
        let (policy, budget) = (Policy::resolve(settings)?, Budget::new(Effort::Quick, count));
        Ok(Self { schema, columns, decided, shuffled, copies, policy, budget })
    }

    pub(super) fn rows(&self) -> usize {
        self.shuffled.len()
    }

    pub(super) fn cells(&self, column: usize) -> &[f64] {
        self.columns[column].as_numbers().unwrap_or_default()
    }

    /// Whether a column holds quantities.
    pub(super) fn has_numbers(&self, column: usize) -> bool {
        matches!(self.columns[column], Values::Numbers(_))
            && self.schema.classes_of(column).is_none()
    }

    /// The rows in which a column has a cell, shuffled.
    pub(super) fn filled_rows(&self, column: usize) -> Vec<usize> {
        let cells = self.cells(column);
        self.shuffled.iter().copied().filter(|&row| !cells[row].is_nan()).collect()
    }

    /// Why a column cannot be checked, if it cannot.
    pub(super) fn obstacle(&self, column: usize) -> Option<Unchecked> {
        let (cells, rows) = (self.cells(column), self.filled_rows(column));
        let classes = self.schema.classes_of(column).map_or(0, <[String]>::len);
        let folds =
            || Folds::by_units(Validation::Rows, self.copies.clone(), &rows, self.budget.folds);
        if let Values::Timestamps(_) = self.columns[column] {
            Some(Unchecked::Timestamps)
        } else if !rows.is_empty() && rows.iter().all(|&row| cells[row] == cells[rows[0]]) {
            Some(Unchecked::Constant)
        } else if rows.len() < MIN_ROWS || folds().is_none() {
            Some(Unchecked::TooFewCells)
        } else if classes > MAX_CLASSES || classes * self.rows() > MAX_CLASS_VALUES {
            Some(Unchecked::TooManyCategories)
        } else {
            None
        }
    }

    /// The dataset that has a column as its target.
    pub(super) fn dataset<'a>(&'a self, column: usize, inputs: Inputs<'a>) -> Result<Dataset<'a>> {
        let (rows, hold_out) = (self.filled_rows(column), HoldOut::Copies(&self.copies));
        Dataset::new(
            inputs,
            self.cells(column),
            rows,
            None,
            hold_out,
            &self.budget,
            &mut Vec::new(),
        )
    }

    /// What the judge of a column of numbers is told.
    pub(super) fn rules(&self, column: usize, inputs: Inputs<'_>) -> Rules {
        Rules {
            codes: inputs.list.iter().filter_map(|input| input.placeholder()).collect(),
            decided: self.decided[column].clone(),
            leaves_swaps: true,
            ..self.policy.rules.clone()
        }
    }

    /// Whether a reviewer has found a cell wrong as it now stands, if it has been decided on.
    pub(super) fn is_found_wrong(&self, column: usize, row: usize) -> Option<bool> {
        let decided = &self.decided[column];
        let own = decided[decided.binary_search_by_key(&row, |own| own.row).ok()?];
        Some(own.is_wrong && own.label == self.cells(column)[row])
    }

    /// These cells, as a column of the same type as this one.
    pub(super) fn like(&self, column: usize, cells: Vec<f64>) -> Cow<'static, Values> {
        Cow::Owned(match self.columns[column] {
            Values::Timestamps(_) => Values::Timestamps(cells),
            _ => Values::Numbers(cells),
        })
    }
}
