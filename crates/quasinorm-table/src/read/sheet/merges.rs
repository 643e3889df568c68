//! Giving a merged cell's value to all the cells that it covers.

use std::collections::HashMap;

use super::grid::Value;
use crate::Error;
use crate::message;
use crate::message::Part;
use crate::read::limits::MAX_RECORD_BYTES;
use crate::read::totals::is_caption;

/// A cell's line, from 1, and its column, from 0.
pub(super) type Place = (u64, usize);

pub(super) struct Merges {
    /// Each range's last cell, by its first, which holds the value.
    ranges: HashMap<Place, Place>,
    /// For each column, the latest range that reached it.
    covers: Vec<Option<Cover>>,
}

#[derive(Clone)]
struct Cover {
    value: Value,
    last_line: u64,
}

impl Merges {
    pub(super) fn new(ranges: HashMap<Place, Place>) -> Self {
        Self { ranges, covers: Vec::new() }
    }

    /// Gives a value to each cell of the sheet's next row that a range covers.
    pub(super) fn fill(&mut self, line: u64, row: &mut [Value]) -> Result<(), Error> {
        self.covers.resize(row.len(), None);
        let mut copied_bytes = 0;
        for column in 0..row.len() {
            self.covers[column].take_if(|cover| cover.last_line < line);
            if self.covers[column].is_none() {
                self.start_range(line, row, column);
            }
            if let Some(cover) = self.covers[column].as_ref().filter(|_| row[column].is_empty()) {
                row[column] = cover.value.clone();
                copied_bytes += cover.value.text().len();
            }
        }
        if copied_bytes > MAX_RECORD_BYTES {
            let limit = MAX_RECORD_BYTES;
            let message = message![
                Part::Line(line),
                format!(" has merged cells over the limit of {limit} bytes for a row")
            ];
            return Err(Error::OverLimit { limit, line: Some(line), message });
        }
        Ok(())
    }

    /// Covers the columns of the range that starts at this cell, if one does.
    fn start_range(&mut self, line: u64, row: &[Value], first: usize) {
        let Some(&(last_line, last)) = self.ranges.get(&(line, first)) else { return };
        // A title, a heading or the caption of a total is merged sideways only to centre it.
        let has_number =
            (0..row.len()).any(|other| other != first && row[other].number().is_some());
        let is_centred = !has_number || row.iter().any(|value| is_caption(value.text()));
        let cover = Cover { value: row[first].clone(), last_line };
        for column in first..=if is_centred { first } else { last.min(row.len() - 1) } {
            self.covers[column] = Some(cover.clone());
        }
    }
}
