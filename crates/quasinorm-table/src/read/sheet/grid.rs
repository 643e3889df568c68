//! The cells of one sheet.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::ops::Range;

use calamine::{DataRef, ExcelDateTime};

use super::{Workbook, unreadable};
use crate::Error;
use crate::read::cell::{is_missing, is_number};
use crate::read::limits::{
    MAX_COLUMNS, MAX_FIELD_BYTES, MAX_VALUES, field_too_long, too_many_columns, too_many_values,
};
use crate::read::record::{Record, Stored};

const MAX_SHEET_BYTES: usize = 1 << 30;
/// Excel's day numbers from the year 1900 to about 9999, its last.
const DAYS: Range<f64> = 1.0..3e6;
/// A time of 24 hours or more is stored just as a date in the calendar's first year.
const FIRST_YEAR: Range<f64> = 1.0..367.0;

#[derive(Default)]
pub(super) struct Grid {
    /// The rows that are not blank. A sheet does not store the empty cells at the end of one.
    pub(super) rows: VecDeque<Record>,
    pub(super) used_columns: BTreeSet<usize>,
    /// By line and column, the cells whose meaning depends on the rest of their column.
    doubts: HashMap<(u64, usize), Doubt>,
    /// The columns with a date after the first year.
    dated_columns: HashSet<usize>,
    /// The columns in which some formula has a result other than 0.
    calculated_columns: HashSet<usize>,
    size: usize,
}

enum Doubt {
    /// A date among later dates, and otherwise a length of time.
    FirstYear(ExcelDateTime),
    /// A formula's result of 0, which is also what programs write when they cannot calculate.
    Zero,
}

impl Grid {
    pub(super) fn read(workbook: &mut Workbook<'_>, name: &str) -> Result<Self, Error> {
        let mut cells =
            workbook.worksheet_cells_reader(name).map_err(|error| unreadable(&error))?;
        let mut grid = Self::default();
        let mut alone = Record::default();
        while let Some(cell) =
            cells.next_cell_with_formula_metadata().map_err(|error| unreadable(&error))?
        {
            let (line, column) = (u64::from(cell.pos.0) + 1, cell.pos.1 as usize);
            let is_formula = cell.formula.is_some();
            alone.start(line);
            if is_formula && cell.value == DataRef::Empty {
                alone.push_uncalculated();
            } else {
                push(&mut alone, &cell.value);
            }
            if !alone.is_blank() {
                grid.add(&alone, column)?;
                grid.observe(&cell.value, is_formula, (line, column));
            }
        }
        if grid.rows.len().saturating_mul(grid.used_columns.len()) > MAX_VALUES {
            return Err(too_many_values(None));
        }
        Ok(grid)
    }

    /// Adds the only cell of a record to the row on its line.
    fn add(&mut self, alone: &Record, column: usize) -> Result<(), Error> {
        let (line, bytes) = (alone.line, alone.get(0).len());
        if column >= MAX_COLUMNS {
            return Err(too_many_columns(line));
        }
        if bytes > MAX_FIELD_BYTES {
            return Err(field_too_long(line, ""));
        }
        let is_started = self.rows.back().is_some_and(|last| last.line == line);
        let mut row = is_started.then(|| self.rows.pop_back()).flatten().unwrap_or_default();
        if row.len() > column {
            let problem = "of the sheet is damaged; save it again, or as CSV".into();
            return Err(Error::BadLine { line, problem });
        }
        self.size += bytes + size_of::<usize>() * (1 + column - row.len());
        if self.size > MAX_SHEET_BYTES {
            let message = "the sheet is over the limit of 1 GiB; save it as CSV".into();
            return Err(Error::OverLimit { limit: MAX_SHEET_BYTES, line: Some(line), message });
        }
        row.line = line;
        (row.len()..column).for_each(|_| row.push(""));
        row.push_copy(alone, 0);
        self.rows.push_back(row);
        self.used_columns.insert(column);
        Ok(())
    }

    /// Keeps what a cell tells of its column, or needs to be told by it.
    fn observe(&mut self, value: &DataRef<'_>, is_formula: bool, place: (u64, usize)) {
        let number = match value {
            DataRef::Float(number) => Some(*number),
            DataRef::DateTime(time) => Some(time.as_f64()),
            _ => None,
        };
        if is_formula && number == Some(0.0) {
            self.doubts.insert(place, Doubt::Zero);
        } else if is_formula {
            self.calculated_columns.insert(place.1);
        }
        if let DataRef::DateTime(time) = value
            && time.is_datetime()
        {
            if FIRST_YEAR.contains(&time.as_f64()) {
                self.doubts.insert(place, Doubt::FirstYear(*time));
            } else if DAYS.contains(&time.as_f64()) {
                self.dated_columns.insert(place.1);
            }
        }
    }

    /// Whether at least half of its rows have a number, unlike those of a cover or a page of notes.
    pub(super) fn is_table(&self) -> bool {
        let has_number = |row: &&Record| {
            row.cells().any(is_number) || (0..row.len()).any(|cell| row.is_uncalculated(cell))
        };
        self.rows.len() > 1 && 2 * self.rows.iter().filter(has_number).count() >= self.rows.len()
    }

    /// The next row, at the sheet's full width. `recalculates` says that the program which saved
    /// the workbook did not trust its own results.
    pub(super) fn next_row(&mut self, recalculates: bool) -> Option<Record> {
        let stored = self.rows.pop_front()?;
        let mut row = Record::default();
        row.start(stored.line);
        for column in 0..=*self.used_columns.last()? {
            match self.doubts.get(&(row.line, column)) {
                Some(Doubt::FirstYear(time)) if !self.dated_columns.contains(&column) => {
                    row.push_number(time.as_f64())
                }
                Some(Doubt::Zero) if recalculates && !self.calculated_columns.contains(&column) => {
                    row.push_uncalculated()
                }
                _ => row.push_copy(&stored, column),
            }
        }
        Some(row)
    }
}

fn push(record: &mut Record, value: &DataRef<'_>) {
    match value {
        DataRef::Int(number) => record.push_stored(Stored::Number, number),
        DataRef::Float(number) => record.push_number(*number),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            record.push(text)
        }
        DataRef::SharedString(text) => record.push(text),
        DataRef::Bool(truth) => {
            record.push_stored(Stored::Truth, if *truth { "TRUE" } else { "FALSE" })
        }
        DataRef::DateTime(time) if time.is_datetime() && DAYS.contains(&time.as_f64()) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            let fraction = if milli > 0 { format!(".{milli:03}") } else { String::new() };
            let text = format_args!(
                "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{fraction}"
            );
            record.push_stored(Stored::Timestamp, text);
        }
        DataRef::DateTime(time) => record.push_number(time.as_f64()),
        DataRef::Error(error) => {
            let text = error.to_string();
            record.push(if is_missing(&text) { &text } else { "#N/A" })
        }
        DataRef::Empty => record.push(""),
    }
}
