//! The cells of one sheet.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::ops::Range;
use std::rc::Rc;

use calamine::{Data, ExcelDateTime};
use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::Error;
use crate::read::cell::{cleaned, is_missing, is_number};
use crate::read::dates::{self, Moment, SECONDS_A_DAY};
use crate::read::limits::{
    MAX_COLUMNS, MAX_FIELD_BYTES, MAX_VALUES, field_too_long, too_many_columns, too_many_values,
};
use crate::read::record::Record;
use crate::read::stored::Stored;

const MAX_SHEET_BYTES: usize = 1 << 30;
/// Excel's day numbers from the year 1900 to about 9999, its last.
const DAYS: Range<f64> = 1.0..3e6;
/// A time of 24 hours or more is stored just as a date in the calendar's first year.
const FIRST_YEAR: Range<f64> = 1.0..367.0;

/// One cell. What some mean depends on the rest of their column.
#[derive(Clone)]
pub(super) enum Value {
    Text(Rc<str>),
    Stored(Stored),
    /// A date among later dates, and otherwise a length of time.
    Time(ExcelDateTime),
    /// A formula's result of 0, which is also what programs write when they cannot calculate.
    Zero,
}

pub(super) const EMPTY: Value = Value::Stored(Stored::Gap);

impl Value {
    fn new(data: Data, is_formula: bool) -> Self {
        match data {
            Data::Empty if is_formula => Self::Stored(Stored::Uncalculated),
            Data::Float(0.0) if is_formula => Self::Zero,
            Data::DateTime(time) if is_formula && time.as_f64() == 0.0 => Self::Zero,
            Data::Empty => EMPTY,
            Data::Int(number) => Self::Stored(Stored::Number(number as f64)),
            Data::Float(number) => Self::Stored(Stored::of_number(number)),
            Data::Bool(truth) => Self::Stored(Stored::Truth(truth)),
            Data::DateTime(time) => Self::Time(time),
            Data::String(text) => Self::Text(text.into()),
            Data::DateTimeIso(text) | Data::DurationIso(text) => {
                let value = dates::iso(&text)
                    .map(Stored::Moment)
                    .or_else(|| dates::duration(&text).map(Stored::Duration));
                value.map_or_else(|| Self::Text(text.into()), Self::Stored)
            }
            Data::Error(error) if is_missing(&error.to_string()) => {
                Self::Text(error.to_string().into())
            }
            Data::Error(_) => Self::Text("#N/A".into()),
        }
    }

    pub(super) fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub(super) fn is_empty(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Stored(Stored::Gap)) && cleaned(self.text()).is_empty()
    }

    /// The number behind it, in the workbook's own count if it is a date.
    pub(super) fn number(&self) -> Option<f64> {
        match self {
            Self::Stored(Stored::Number(number)) => Some(*number),
            Self::Time(time) => Some(time.as_f64()),
            Self::Zero => Some(0.0),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Grid {
    /// The rows that are not blank, with their lines. Each ends with its last cell.
    pub(super) rows: VecDeque<(u64, Vec<Value>)>,
    pub(super) used_columns: BTreeSet<usize>,
    /// The columns with a date after the first year.
    dated_columns: HashSet<usize>,
    /// The columns with a time of day.
    timed_columns: HashSet<usize>,
    /// The columns in which some formula has a result other than 0.
    calculated_columns: HashSet<usize>,
    size: usize,
}

impl Grid {
    /// Adds the next cell, at a row and a column that count from 0.
    pub(super) fn add(
        &mut self,
        (row, column): (u32, u32),
        data: Data,
        is_formula: bool,
    ) -> Result<(), Error> {
        let (line, column, value) =
            (u64::from(row) + 1, column as usize, Value::new(data, is_formula));
        if value.is_empty() {
            return Ok(());
        }
        if column >= MAX_COLUMNS {
            return Err(too_many_columns(line));
        }
        if value.text().len() > MAX_FIELD_BYTES {
            return Err(field_too_long(line, ""));
        }
        if is_formula && !matches!(value, Value::Zero | Value::Stored(Stored::Uncalculated)) {
            self.calculated_columns.insert(column);
        }
        if matches!(value, Value::Time(time) if time.is_datetime() && (FIRST_YEAR.end..DAYS.end).contains(&time.as_f64()))
        {
            self.dated_columns.insert(column);
        }
        if matches!(value, Value::Time(time) if time.as_f64().fract() != 0.0) {
            self.timed_columns.insert(column);
        }
        let is_started = self.rows.back().is_some_and(|last| last.0 == line);
        let (_, mut cells) = is_started.then(|| self.rows.pop_back()).flatten().unwrap_or_default();
        if cells.len() > column {
            let problem = "of the sheet is damaged; save it again, or as CSV".into();
            return Err(Error::BadLine { line, problem });
        }
        self.size += value.text().len() + size_of::<Value>() * (1 + column - cells.len());
        if self.size > MAX_SHEET_BYTES {
            let message = "the sheet is over the limit of 1 GiB; save it as CSV".into();
            return Err(Error::OverLimit { limit: MAX_SHEET_BYTES, line: Some(line), message });
        }
        cells.resize(column, EMPTY);
        cells.push(value);
        self.rows.push_back((line, cells));
        self.used_columns.insert(column);
        if self.rows.len().saturating_mul(self.used_columns.len()) > MAX_VALUES {
            return Err(too_many_values(None));
        }
        Ok(())
    }

    /// Whether at least half of its rows have a number, unlike those of a cover or a page of notes.
    pub(super) fn is_table(&self) -> bool {
        let counts = |value: &Value| {
            value.number().is_some()
                || is_number(value.text().trim())
                || matches!(value, Value::Stored(Stored::Uncalculated))
        };
        let with_number = self.rows.iter().filter(|(_, cells)| cells.iter().any(counts));
        self.rows.len() > 1 && 2 * with_number.count() >= self.rows.len()
    }

    /// The next row, at the sheet's full width.
    pub(super) fn next_row(&mut self) -> Option<(u64, Vec<Value>)> {
        let (line, mut cells) = self.rows.pop_front()?;
        cells.resize(self.used_columns.last()? + 1, EMPTY);
        Some((line, cells))
    }

    /// Adds a value to a record, as its column reads it. `recalculates` says that the program which
    /// saved the workbook did not trust its own results.
    pub(super) fn push(&self, value: &Value, record: &mut Record, recalculates: bool) {
        let column = record.len();
        record.push_stored(match value {
            Value::Text(text) => return record.push(text),
            Value::Stored(stored) => *stored,
            Value::Zero if recalculates && !self.calculated_columns.contains(&column) => {
                Stored::Uncalculated
            }
            Value::Zero => Stored::Number(0.0),
            Value::Time(time) => {
                let is_date = time.is_datetime()
                    && DAYS.contains(&time.as_f64())
                    && self.dated_columns.contains(&column);
                let milliseconds = (time.as_f64() * SECONDS_A_DAY * 1e3).round() as i64;
                let length = Stored::Duration(SignedDuration::from_millis(milliseconds));
                match is_date.then(|| moment(time)).flatten() {
                    Some(moment) if self.timed_columns.contains(&column) => Stored::Moment(moment),
                    Some(moment) => {
                        return record.push_shown(Stored::Moment(moment), moment.local.date());
                    }
                    None => length,
                }
            }
        });
    }
}

fn moment(time: &ExcelDateTime) -> Option<Moment> {
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let [month, day, hour, minute, second] =
        [month, day, hour, minute, second].map(|part| part as i8);
    let local =
        DateTime::new(year as i16, month, day, hour, minute, second, 1_000_000 * i32::from(milli));
    Some(Moment { local: local.ok()?, offset_seconds: None })
}
