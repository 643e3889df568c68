//! The cells that are not of their column's type.

use super::Note;
use crate::Error;
use crate::message;
use crate::message::{Message, Part, quoted};

/// Strays are few up to this share of a column's cells, or this number. More suggest a wrong
/// reading of the whole column, or a word with a meaning, which its owner should decide.
const FEW_SHARE: f64 = 0.1;
const FEW_CELLS: usize = 2;
/// How many an error lists.
const EXAMPLES: usize = 5;

/// Whether this many are few among the cells that are `present`.
pub(super) fn are_few(count: usize, present: usize) -> bool {
    count as f64 <= FEW_SHARE * present as f64 || (count <= FEW_CELLS && 2 * count < present)
}

#[derive(Debug, Default)]
pub(super) struct Strays {
    pub(super) count: usize,
    /// The first of them, with their lines.
    pub(super) examples: Vec<(u64, String)>,
}

impl Strays {
    pub(super) fn add<'a>(&mut self, line: u64, text: impl FnOnce() -> &'a str) {
        self.count += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.push((line, text().to_owned()));
        }
    }

    /// The note that they are read as gaps, if there are any.
    pub(super) fn note(&self, column: &str) -> Option<Note> {
        let (line, first) = self.examples.first()?.clone();
        Some(Note::Unreadable { columns: vec![(column.into(), self.count)], first, line })
    }

    /// The error that lists them, if there are any. `problem` says what is wrong with the first.
    pub(super) fn refuse(
        &self,
        column: &str,
        problem: impl FnOnce(&str) -> Message,
    ) -> Result<(), Error> {
        let Some(((line, cell), others)) = self.examples.split_first() else { return Ok(()) };
        let mut problem = problem(cell);
        if !others.is_empty() {
            let others =
                others.iter().map(|(line, cell)| message![quoted(cell), " on ", Part::Line(*line)]);
            let count = format!(". The column has {} such cells, among them ", self.count);
            problem = message![problem, count, Message::join(others, ", ")];
        }
        Err(Error::BadCell { line: *line, column: column.into(), cell: cell.clone(), problem })
    }
}
