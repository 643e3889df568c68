//! What one column's model sees of a row.

use std::borrow::Cow;

use quasinorm_judge::LabelScale;
use quasinorm_table::Values;

use crate::audit::rules::rule::Rule;
use crate::audit::sheet::Sheet;
use crate::error::Result;
use crate::prepare::learn::{code, learn};
use crate::prepare::{Input, Inputs};

/// One thing that is known of a row.
#[derive(Clone)]
pub(super) enum Source<'a> {
    /// A cell, on a scale.
    Cell(usize, LabelScale),
    /// What the rows around say of a cell, listed by row.
    Around(&'a [f64]),
    /// What a rule makes of the cell that is to be predicted, on a scale.
    Rule(&'a Rule, LabelScale),
}

/// The columns that the sources make of some rows.
pub(super) type Columns = Vec<Cow<'static, Values>>;

pub(super) struct View<'a> {
    pub(super) sources: Vec<Source<'a>>,
    /// An input's column is the position of its source.
    pub(super) list: Vec<Input>,
}

impl Source<'_> {
    /// Its values on these `rows`. `cell` gives the one at a place among them and in a column.
    fn values(
        &self,
        sheet: &Sheet,
        rows: &[usize],
        cell: &impl Fn(usize, usize) -> f64,
    ) -> Cow<'static, Values> {
        let places = 0..rows.len();
        match *self {
            Self::Cell(column, LabelScale::IDENTITY) => {
                sheet.like(column, places.map(|place| cell(place, column)).collect())
            }
            Self::Cell(column, scale) => {
                sheet.like(column, places.map(|place| scale.forward(cell(place, column))).collect())
            }
            Self::Around(values) => {
                Cow::Owned(Values::Numbers(quasinorm_stats::pick(values, rows)))
            }
            Self::Rule(rule, scale) => {
                let value = |place: usize| scale.forward(rule.value(|column| cell(place, column)));
                Cow::Owned(Values::Numbers(places.map(value).collect()))
            }
        }
    }
}

impl<'a> View<'a> {
    /// Learns the inputs from the `cell` in each row and column. The columns of all the rows come with it.
    pub(super) fn learn(
        sheet: &Sheet,
        sources: Vec<Source<'a>>,
        cell: impl Fn(usize, usize) -> f64,
    ) -> Result<(Self, Columns)> {
        let mut view = Self { sources, list: Vec::new() };
        let columns = view.columns(sheet, &Vec::from_iter(0..sheet.rows()), cell);
        let rows = quasinorm_stats::head(&sheet.shuffled, crate::budget::AMPLE_ROWS);
        for (position, source) in view.sources.iter().enumerate() {
            let own = &columns[position..=position];
            let inputs = match source {
                Source::Cell(column, _) if sheet.schema.classes_of(*column).is_some() => {
                    vec![code(0, own[0].as_numbers().unwrap_or_default(), rows)]
                }
                _ => learn(own, rows, &sheet.policy.rules.valid, false, &mut Vec::new())?,
            };
            // A gap always widens what is expected, since it may stand for a cell that was hidden.
            view.list.extend(inputs.into_iter().map(|input| Input {
                column: position,
                knows_gaps: false,
                ..input
            }));
        }
        Ok((view, columns))
    }

    /// The columns of these `rows`. `cell` gives the one at a place among them and in a column of the sheet.
    pub(super) fn columns(
        &self,
        sheet: &Sheet,
        rows: &[usize],
        cell: impl Fn(usize, usize) -> f64,
    ) -> Columns {
        self.sources.iter().map(|source| source.values(sheet, rows, &cell)).collect()
    }

    pub(super) fn inputs<'b>(&'b self, columns: &'b Columns, rows: usize) -> Inputs<'b> {
        Inputs::new(&self.list, columns, rows)
    }

    /// Whether it sees a row's own cell in this column.
    pub(super) fn sees(&self, column: usize) -> bool {
        self.sources.iter().any(|source| match source {
            Source::Cell(own, _) => *own == column,
            Source::Around(_) => false,
            Source::Rule(rule, _) => rule.terms.iter().any(|term| term.0 == column),
        })
    }
}
