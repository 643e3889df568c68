//! A file's columns: their names, and how each one's cells are read.

use std::sync::Arc;

use super::cell::{Cell, date, evident_decimal, is_missing, is_number, number};
use super::format::Dialect;
use super::record::{Record, Stored};
use super::{Decimal, names};
use crate::frame::Origin;
use crate::text::quoted;
use crate::{Error, Frame};

#[derive(Debug)]
pub(super) struct Columns {
    /// They are distinct.
    pub(super) names: Vec<String>,
    pub(super) has_header: bool,
    /// The names as the header has them, which may be empty or repeated.
    pub(super) written: Vec<String>,
    pub(super) dialect: Dialect,
    /// The cells that mean "missing", beyond the usual ones.
    pub(super) missing: Vec<String>,
    pub(super) marks: Vec<Mark>,
}

/// What is known of a column's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    Known(Decimal),
    /// A point is a decimal mark, but a comma could be either.
    LikelyPoint,
    /// A point, too, may stand between thousands.
    Doubtful,
}

/// Each column's mark: the given one, or its own evident one, or the one on which the others agree.
pub(super) fn marks(
    head: &[Record],
    width: usize,
    delimiter: Option<u8>,
    given: Option<Decimal>,
) -> Vec<Mark> {
    let cells = |column| {
        let written = head.iter().filter(move |record| record.stored(column) == Stored::Text);
        written.map(move |record| record.get(column))
    };
    let evident: Vec<_> = (0..width).map(|column| evident_decimal(cells(column))).collect();
    let mut votes = evident.iter().flatten().copied();
    let shared = votes.next().filter(|&first| votes.all(|other| other == first));
    // Files with semicolons often group by points, and so does a column that goes 900, 1.000.
    let is_hundreds =
        |cell: &str| cell.len() == 3 && cell.bytes().all(|byte| byte.is_ascii_digit());
    let mark = |column: usize| match given.or(evident[column]).or(shared) {
        Some(decimal) => Mark::Known(decimal),
        None if delimiter == Some(b';') || cells(column).any(is_hundreds) => Mark::Doubtful,
        None => Mark::LikelyPoint,
    };
    (0..width).map(mark).collect()
}

/// The end of a message about a cell that should have been a number or a date.
const NAME_IT_MISSING: &str = "mend it, or name it with --missing";

impl Columns {
    /// The column with this name; failing that, the only one that differs just in case or spacing.
    pub(super) fn find(&self, name: &str) -> Result<usize, Error> {
        names::find(&self.names, name).ok_or_else(|| Error::UnknownColumn {
            name: name.to_owned(),
            nearest: names::nearest(&self.names, name),
            has_header: self.has_header,
        })
    }

    /// A frame without columns, for the rows on these lines.
    pub(super) fn empty_frame(&self, lines: Arc<[u64]>) -> Frame {
        let unnamed_columns = (!self.has_header).then_some(self.names.len());
        Frame::of_file(Origin { lines, missing: self.missing.clone(), unnamed_columns })
    }

    pub(super) fn cell(&self, record: &Record, column: usize) -> Result<Cell, Error> {
        let text = record.get(column);
        if record.is_uncalculated(column) {
            let problem = format!(
                "has a formula in column {} that was never calculated; open the workbook in a spreadsheet program, recalculate it and save it",
                quoted(&self.names[column])
            );
            return Err(Error::BadLine { line: record.line, problem });
        }
        let value = match self.marks[column] {
            _ if record.stored(column).is_number() => number(text, Decimal::Point),
            Mark::Known(decimal) => number(text, decimal),
            Mark::LikelyPoint if !text.contains(',') => number(text, Decimal::Point),
            _ => match (number(text, Decimal::Point), number(text, Decimal::Comma)) {
                (Some(a), Some(b)) if a != b => {
                    let problem = format!(
                        "could be {a} or {b}; settle it with --decimal point or --decimal comma"
                    );
                    return Err(self.bad_cell(record, column, problem));
                }
                (a, b) => a.or(b),
            },
        };
        let is_marker = |marker: &String| {
            marker == text || (value.is_some() && number(marker, Decimal::Point) == value)
        };
        Ok(match value {
            _ if self.missing.iter().any(is_marker) => Cell::Missing,
            Some(value) => Cell::Number(value),
            None if is_missing(text) => Cell::Missing,
            None => date(text).map_or(Cell::Text, Cell::Date),
        })
    }

    /// A number, or NaN if it is missing.
    pub(super) fn number(&self, record: &Record, column: usize) -> Result<f64, Error> {
        match self.cell(record, column)? {
            Cell::Missing => Ok(f64::NAN),
            Cell::Number(value) => Ok(value),
            _ => Err(self.bad_cell(record, column, not_a_number(record.get(column)))),
        }
    }

    /// A date in days, or NaN if it is missing.
    pub(super) fn timestamp(&self, record: &Record, column: usize) -> Result<f64, Error> {
        match self.cell(record, column)? {
            Cell::Missing => Ok(f64::NAN),
            Cell::Date(days) => Ok(days),
            _ => {
                let problem = format!("is not a date such as 2024-01-31; {NAME_IT_MISSING}");
                Err(self.bad_cell(record, column, problem))
            }
        }
    }

    fn bad_cell(&self, record: &Record, column: usize, problem: String) -> Error {
        let cell = record.get(column).to_owned();
        Error::BadCell { line: record.line, column: self.names[column].clone(), cell, problem }
    }
}

/// What to say of this cell among numbers.
pub(super) fn not_a_number(cell: &str) -> String {
    let remedy =
        if is_number(cell) { "mend it, or give the right --decimal" } else { NAME_IT_MISSING };
    format!("is not a number; {remedy}")
}

/// What to say of any other cell among dates.
pub(super) fn not_a_date() -> String {
    format!("is not a date; {NAME_IT_MISSING}")
}
