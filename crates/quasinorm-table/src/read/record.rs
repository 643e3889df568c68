//! Rows of cells, whatever file they come from.

use std::fmt::{Display, Write};
#[cfg(feature = "arrow")]
use std::sync::Arc;

use super::Note;
#[cfg(feature = "arrow")]
use super::arrow::Block;
use super::cell::cleaned;
use super::stored::{Formatted, NumberFormat, Stored};
use crate::Error;

/// One row of a file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// The line on which it starts, from 1.
    pub(crate) line: u64,
    /// Whether its line starts with `# `. It may still be the header.
    pub(super) is_comment: bool,
    /// Whether its file says that it holds totals.
    pub(super) is_total: bool,
    text: String,
    ends: Vec<usize>,
    /// These two grow only as far as their last entry.
    stored: Vec<Stored>,
    formats: Vec<Option<Formatted>>,
    /// In place of all those, its row in some Arrow columns.
    #[cfg(feature = "arrow")]
    pub(crate) place: Option<(Arc<Block>, usize)>,
}

impl Record {
    pub(super) fn start(&mut self, line: u64) {
        (self.line, self.is_comment, self.is_total) = (line, false, false);
        self.text.clear();
        self.ends.clear();
        self.stored.clear();
        self.formats.clear();
        #[cfg(feature = "arrow")]
        self.place.take();
    }

    /// Adds a cell of text.
    pub(super) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    /// Adds a cell whose type the file stores.
    pub(super) fn push_stored(&mut self, value: Stored) {
        self.push_shown(value, value);
    }

    /// The same, with the text that `shown` prints.
    pub(super) fn push_shown(&mut self, value: Stored, shown: impl Display) {
        self.stored.resize(self.ends.len(), Stored::Text);
        self.stored.push(value);
        write!(self.text, "{shown}").expect("a string takes any text");
        self.ends.push(self.text.len());
    }

    /// Gives the last cell a number format.
    pub(super) fn format_last(&mut self, format: Formatted) {
        self.formats.resize(self.ends.len() - 1, None);
        self.formats.push(Some(format));
    }

    pub(crate) fn formatted(&self, column: usize) -> Option<&Formatted> {
        self.formats.get(column)?.as_ref()
    }

    /// Whether a cell is written or shown with a percent sign.
    pub(super) fn is_percentage(&self, column: usize) -> bool {
        match self.formatted(column) {
            Some(Formatted { format: NumberFormat::Code(code), number: Some(_) }) => {
                code.ends_with('%')
            }
            _ => self.stored(column) == Stored::Text && self.get(column).ends_with('%'),
        }
    }

    pub(crate) fn stored(&self, column: usize) -> Stored {
        #[cfg(feature = "arrow")]
        if let Some((block, row)) = &self.place {
            return block.stored(*row, column);
        }
        self.stored.get(column).copied().unwrap_or(Stored::Text)
    }

    /// A cell as the file has it, which is empty beyond the end.
    pub(crate) fn raw(&self, column: usize) -> &str {
        #[cfg(feature = "arrow")]
        if let Some((block, row)) = &self.place {
            return block.text(*row, column);
        }
        let start = |column: usize| column.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.ends.get(column).map_or("", |&end| &self.text[start(column)..end])
    }

    /// A cell, [`cleaned`].
    pub(crate) fn get(&self, column: usize) -> &str {
        cleaned(self.raw(column))
    }

    /// A cell of text. Any other is empty, which saves printing it.
    pub(super) fn word(&self, column: usize) -> &str {
        #[cfg(feature = "arrow")]
        if self.place.as_ref().is_some_and(|(block, _)| !block.holds_text(column)) {
            return "";
        }
        if self.stored(column) == Stored::Text { self.get(column) } else { "" }
    }

    pub(super) fn len(&self) -> usize {
        #[cfg(feature = "arrow")]
        if let Some((block, _)) = &self.place {
            return block.width();
        }
        self.ends.len()
    }

    /// Its size in memory, roughly.
    pub(super) fn size(&self) -> usize {
        #[cfg(feature = "arrow")]
        if let Some((block, _)) = &self.place {
            return block.row_size;
        }
        self.text.len() + size_of_val(&self.ends[..]) + size_of_val(&self.stored[..])
    }

    /// The number of cells, not counting empty ones at the end.
    pub(super) fn filled_len(&self) -> usize {
        (0..self.len()).rfind(|&column| !self.get(column).is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.get(column))
    }
}

/// Where records come from.
pub(super) trait Records {
    /// Reads the next record that is not blank, and says whether there was one.
    fn read(&mut self, record: &mut Record) -> Result<bool, Error>;

    /// Passes over the next record, which may be quicker than reading it, and says whether there was one.
    fn skip(&mut self) -> Result<bool, Error> {
        self.read(&mut Record::default())
    }

    /// The number of rows, if the file states it.
    fn declared_rows(&self) -> Option<usize> {
        None
    }

    /// What the file's owner should know of how it was opened.
    fn notes(&self) -> Vec<Note> {
        Vec::new()
    }
}
