//! Rows of text, whatever file they come from.

use std::fmt::{Display, LowerExp, Write};
use std::ops::Range;

use super::Note;
use crate::Error;

/// What a file itself says that a cell is. Delimited text says nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stored {
    /// It may spell anything, in any dialect.
    Text,
    /// As Rust prints one, whatever the decimal mark of other cells.
    Number,
    /// The same, in a column that can hold no fractions.
    Integer,
    /// `TRUE` or `FALSE`.
    Truth,
    /// As `2024-01-31`.
    Date,
    /// As `2024-01-31 12:00:00`, perhaps with a fraction.
    Timestamp,
    /// The same in UTC, with a `Z`.
    Instant,
}

impl Stored {
    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Number | Self::Integer)
    }
}

/// One row of a file, as text.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    /// The line on which it starts, from 1.
    pub(super) line: u64,
    /// Whether its line starts with `# `. It may still be the header.
    pub(super) is_comment: bool,
    text: String,
    ends: Vec<usize>,
    kinds: Vec<Stored>,
    /// The columns, in order, that hold a formula without its result.
    uncalculated: Vec<usize>,
}

impl Record {
    pub(super) fn start(&mut self, line: u64) {
        self.line = line;
        self.is_comment = false;
        self.text.clear();
        self.ends.clear();
        self.kinds.clear();
        self.uncalculated.clear();
    }

    /// Adds a cell, without its padding. Quotes that padding hid from the parser go too.
    pub(super) fn push(&mut self, cell: &str) {
        let cell =
            cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}');
        self.text.push_str(
            cell.strip_prefix('"')
                .and_then(|rest| rest.strip_suffix('"'))
                .filter(|inner| !inner.contains('"'))
                .unwrap_or(cell),
        );
        self.ends.push(self.text.len());
        self.kinds.push(Stored::Text);
    }

    /// Adds a stored column's name, or its `number` if it has none.
    pub(super) fn push_name(&mut self, name: &str, number: usize) {
        let before = self.text.len();
        self.push(name);
        if self.text.len() == before {
            self.ends.pop();
            self.kinds.pop();
            self.push_stored(Stored::Text, number);
        }
    }

    /// Adds a cell whose type the file stores.
    pub(super) fn push_stored(&mut self, kind: Stored, value: impl Display) {
        write!(self.text, "{value}").expect("a string takes any text");
        self.ends.push(self.text.len());
        self.kinds.push(kind);
    }

    /// Adds a stored number, in its shortest exact form. NaN is an empty cell.
    pub(super) fn push_number<F: Copy + Display + LowerExp + Into<f64>>(&mut self, number: F) {
        /// Beyond these sizes, a number's zeros are too many to count.
        const PLAIN_SIZES: Range<f64> = 1e-7..1e21;
        match number.into().abs() {
            size if size.is_nan() => self.push(""),
            size if size == 0.0 || PLAIN_SIZES.contains(&size) => {
                self.push_stored(Stored::Number, number)
            }
            _ => self.push_stored(Stored::Number, format_args!("{number:e}")),
        }
    }

    /// Adds a formula that was saved without its result. It is an error only if its value is needed.
    #[cfg(feature = "xlsx")]
    pub(super) fn push_uncalculated(&mut self) {
        self.uncalculated.push(self.len());
        self.push("#N/A");
    }

    /// Adds one of another record's cells, as it is.
    #[cfg(feature = "xlsx")]
    pub(super) fn push_copy(&mut self, other: &Self, column: usize) {
        if other.is_uncalculated(column) {
            self.push_uncalculated();
        } else {
            self.push_stored(other.stored(column), other.get(column));
        }
    }

    pub(super) fn is_uncalculated(&self, column: usize) -> bool {
        self.uncalculated.binary_search(&column).is_ok()
    }

    /// What the file says that a cell is.
    pub(super) fn stored(&self, column: usize) -> Stored {
        self.kinds.get(column).copied().unwrap_or(Stored::Text)
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Its size in memory, roughly.
    pub(super) fn size(&self) -> usize {
        self.text.len() + size_of::<usize>() * self.ends.len()
    }

    pub(super) fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// The number of cells, not counting empty ones at the end.
    pub(super) fn filled_len(&self) -> usize {
        if self.is_blank() {
            0
        } else {
            1 + self.ends.partition_point(|&end| end < self.text.len())
        }
    }

    /// A cell, which is empty beyond the end.
    pub(super) fn get(&self, column: usize) -> &str {
        self.ends.get(column).map_or("", |&end| {
            &self.text[column.checked_sub(1).map_or(0, |before| self.ends[before])..end]
        })
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.get(column))
    }
}

/// Where records come from.
pub(super) trait Records {
    /// Reads the next record that is not blank, and says whether there was one.
    fn read(&mut self, record: &mut Record) -> Result<bool, Error>;

    /// The number of rows, if the file states it.
    fn declared_rows(&self) -> Option<usize> {
        None
    }

    /// What the file's owner should know of how it was opened.
    fn notes(&self) -> Vec<Note> {
        Vec::new()
    }
}
