//! Gathering one column's cells, before its type is known.

mod verdict;

use std::collections::TryReserveError;

use super::cell::{Cell, limit, may_be_code};
use super::columns::Columns;
use super::dates::Moment;
use super::limits::MAX_CATEGORIES;
use super::record::Record;
use super::stored::Stored;
use super::strays::{Strays, are_few};
use super::words::{Words, prints_as_written};
use crate::{Error, Notation, Zone};
pub(super) use verdict::Verdict;

/// More spellings of numbers than this are no categories.
const MOST_SPELLINGS: usize = 1000;
/// A float holds every whole number below this.
const EXACT_WHOLES: f64 = 1e15;

/// What the caller has said of a column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hint {
    /// Its cells decide what it is.
    None,
    /// Its name suggests that it numbers the rows.
    MayBeId,
    /// It stands where a table has its rows' names, whose numbers may repeat.
    RowNames,
    Categorical,
    /// Categories, however many.
    Group,
    /// Numbers or dates.
    Time,
    Target,
}

/// What has been seen of one column.
///
/// Its lists grow only as far as their last entry, so a column pays only for those it uses.
pub(super) struct Tally {
    pub(super) column: usize,
    name: String,
    hint: Hint,
    notation: Notation,
    rows: usize,
    gaps: usize,
    numbers: Series,
    dates: Series,
    /// How many of the numbers are the limits of censored readings.
    limits: usize,
    /// The offsets of the dates, and the dates that have none.
    zone: Option<Zone>,
    local_times: Strays,
    words: Words,
    /// The rows whose words came after `words` was full.
    rare_rows: Vec<usize>,
    /// The text of the values that do not print as they were written, in case they are categories.
    spellings: Words,
    /// The gaps that may be a code, `NA`.
    doubtful_gaps: Words,
    /// How many cells could be either of two numbers, and the error of the first. They count as words.
    ambiguous: Option<(usize, Error)>,
    /// The first error that no reading of the column avoids.
    failure: Option<Error>,
}

/// A column's cells, if it is of one type.
#[derive(Default)]
struct Series {
    /// Each row's value, or NaN.
    values: Vec<f64>,
    count: usize,
    strays: Strays,
}

impl Series {
    fn add(&mut self, row: usize, value: f64) -> Result<(), TryReserveError> {
        self.values.try_reserve(row + 1 - self.values.len())?;
        self.values.resize(row, f64::NAN);
        self.values.push(value);
        self.count += 1;
        Ok(())
    }

    /// In ascending order.
    fn distinct(&self) -> Vec<f64> {
        let mut values: Vec<f64> =
            self.values.iter().copied().filter(|value| !value.is_nan()).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        values
    }

    fn has_few_strays(&self) -> bool {
        are_few(self.strays.count, self.count + self.strays.count)
    }

    fn into_values(mut self, rows: usize) -> Vec<f64> {
        self.values.resize(rows, f64::NAN);
        self.values.shrink_to_fit();
        self.values
    }
}

impl Tally {
    pub(super) fn new(columns: &Columns, column: usize, hint: Hint) -> Self {
        Self {
            column,
            name: columns.names[column].clone(),
            hint,
            notation: columns.notations[column].clone(),
            rows: 0,
            gaps: 0,
            numbers: Series::default(),
            dates: Series::default(),
            limits: 0,
            zone: None,
            local_times: Strays::default(),
            words: Words::new(if hint == Hint::Group { usize::MAX } else { MAX_CATEGORIES }),
            rare_rows: Vec::new(),
            spellings: Words::new(MOST_SPELLINGS),
            doubtful_gaps: Words::new(usize::MAX),
            ambiguous: None,
            failure: None,
        }
    }

    /// The offsets of its dates, unless they are on UTC's clock.
    pub(super) fn zone(&self) -> Option<Zone> {
        self.zone.filter(|&zone| zone != Zone::Fixed(0))
    }

    /// Adds its cell in the next row. It fails only if there is no memory for that.
    pub(super) fn add(
        &mut self,
        columns: &Columns,
        record: &Record,
    ) -> Result<(), TryReserveError> {
        let (row, column, line) = (self.rows, self.column, record.line);
        let text = || columns.spelling(record, column);
        self.rows += 1;
        let is_printed = match self.read(columns, record) {
            Cell::Missing => {
                self.gaps += 1;
                if may_be_code(record.word(column)) && !text().is_empty() {
                    self.doubtful_gaps.add(row, text())?;
                }
                true
            }
            Cell::Number(value) => {
                self.numbers.add(row, value)?;
                self.dates.strays.add(line, text);
                match record.stored(column) {
                    Stored::Number(_) => value.abs() < EXACT_WHOLES,
                    _ => {
                        self.limits += usize::from(limit(text()).is_some());
                        self.spellings.is_full() || prints_as_written(text())
                    }
                }
            }
            Cell::Date(moment) => {
                self.dates.add(row, moment.instant())?;
                self.numbers.strays.add(line, text);
                self.add_offset(moment, line, text);
                false
            }
            Cell::Text => {
                self.numbers.strays.add(line, text);
                self.dates.strays.add(line, text);
                if !self.words.add(row, text())? {
                    self.rare_rows.push(row);
                }
                true
            }
        };
        if !is_printed && !self.spellings.is_full() {
            self.spellings.add(row, text())?;
        }
        Ok(())
    }

    /// An error waits for the verdict, so that one run can list those of every column.
    fn read(&mut self, columns: &Columns, record: &Record) -> Cell {
        let read = if self.hint == Hint::Target { Columns::label } else { Columns::cell };
        match read(columns, record, self.column) {
            Ok(Cell::Missing) => Cell::Missing,
            Ok(_) if matches!(self.hint, Hint::Categorical | Hint::Group) => Cell::Text,
            Ok(cell) => cell,
            Err(error @ Error::BadCell { .. }) => {
                self.ambiguous.get_or_insert((0, error)).0 += 1;
                Cell::Text
            }
            Err(error) => {
                self.failure.get_or_insert(error);
                Cell::Missing
            }
        }
    }

    fn add_offset<'a>(&mut self, moment: Moment, line: u64, text: impl FnOnce() -> &'a str) {
        match moment.offset_seconds.map(Zone::Fixed) {
            None => self.local_times.add(line, text),
            Some(own) if self.zone.is_none_or(|zone| zone == own) => self.zone = Some(own),
            Some(_) => self.zone = Some(Zone::Varying),
        }
    }
}
