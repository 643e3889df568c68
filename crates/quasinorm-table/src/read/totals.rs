//! Noticing a spreadsheet's rows of totals.

use super::record::Record;

/// A total may differ from its sum by this share, because the rows were rounded when saved.
const TOLERANCE: f64 = 1e-3;

/// The sums of the labels so far: since the last total, and over all.
#[derive(Default)]
pub(super) struct Totals {
    group: f64,
    all: f64,
    /// The lines that were totals.
    pub(super) lines: Vec<u64>,
}

impl Totals {
    /// Whether the row both says that it is a total, and is one.
    pub(super) fn take(&mut self, record: &Record, label: f64) -> bool {
        let is_sum = |sum: f64| (label - sum).abs() < TOLERANCE * sum.abs();
        let says_total = |cell: &str| {
            let words =
                ["total", "totals", "subtotal", "sum", "summe", "gesamt", "totale", "totaal"];
            cell.to_lowercase().split([' ', ':', '-']).any(|word| words.contains(&word))
        };
        let is_total = (is_sum(self.group) || is_sum(self.all)) && record.cells().any(says_total);
        if is_total {
            self.group = 0.0;
            self.lines.push(record.line);
        } else {
            self.group += label;
            self.all += label;
        }
        is_total
    }
}
