//! Rows of text, whatever file they come from.

use crate::Error;

/// One row of a file, as text.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    /// The line on which it starts, from 1.
    pub(super) line: u64,
    text: String,
    ends: Vec<usize>,
}

impl Record {
    #[cfg(feature = "csv")]
    pub(super) fn start(&mut self, line: u64) {
        self.line = line;
        self.text.clear();
        self.ends.clear();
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
}
