//! A workbook's second sheet, which lists what to check.
//!
//! Either sheet may be sorted or edited before it comes back, so an entry cannot point at a row by
//! its place. A hidden third sheet holds a key for each of an entry's rows, made of its cells.

use crate::Value;

pub(crate) const SHEET: &str = "To check";
pub(crate) const KEYS_SHEET: &str = "quasinorm keys";
/// The headings of an entry's number, and of its decision if there are several targets.
pub(crate) const ENTRY: &str = "entry";
pub(crate) const DECISION: &str = "decision";

/// The entries of a workbook's sheet "To check".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checklist {
    /// The headings of the entries' cells.
    pub headings: Vec<String>,
    /// How many of those stand before the decision.
    pub before_decision: usize,
    /// In the order in which they are shown.
    pub entries: Vec<Entry>,
}

/// One row, or several that take one decision.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The name of the column that is decided on.
    pub target: String,
    /// The rows' lines in the table that was read.
    pub lines: Vec<u64>,
    /// One for each heading.
    pub cells: Vec<Option<Value>>,
}

/// What tells a row from the others, wherever a spreadsheet has moved it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    /// Of its predictions and scores, which nobody edits. Rows that are alike may share it.
    pub(crate) figures: u32,
    /// Of the user's own cells.
    pub(crate) own: u32,
}

impl Key {
    /// Whether an added column has a part in the `figures`.
    pub(crate) fn is_figure(heading: &str) -> bool {
        heading.ends_with("_predicted") || heading.ends_with("_score")
    }

    /// Spreadsheets keep fifteen digits, so fewer than that count, unless it is a whole number.
    pub(crate) fn add_number(part: &mut u32, heading: &str, number: f64) {
        let rounded = if number.fract() == 0.0 && number.abs() < 1e15 {
            number
        } else {
            f64::from(number as f32)
        };
        Self::add(part, heading, &(rounded + 0.0).to_le_bytes());
    }

    pub(crate) fn add_text(part: &mut u32, heading: &str, text: &str) {
        if !text.trim().is_empty() {
            Self::add(part, heading, text.trim().as_bytes());
        }
    }

    /// The cells' FNV-1a hashes are summed, so their order does not matter. Stored reviews depend on this.
    fn add(part: &mut u32, heading: &str, cell: &[u8]) {
        let bytes = heading.trim().bytes().chain([0]).chain(cell.iter().copied());
        let hash = bytes
            .fold(0x811C_9DC5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        *part = part.wrapping_add(hash);
    }
}
