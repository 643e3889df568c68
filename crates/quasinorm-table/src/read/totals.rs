//! Noticing a spreadsheet's rows of totals.

use std::collections::HashMap;

use super::cell::Cell;
use super::columns::Columns;
use super::record::Record;
use super::table::Rows;

/// A total may differ from its sum by this share, because the rows were rounded when saved.
const TOLERANCE: f64 = 1e-3;
const WORDS: [&str; 8] =
    ["total", "totals", "subtotal", "sum", "summe", "gesamt", "totale", "totaal"];

/// The rows that say that they are totals, and whose labels are the sums of those above.
#[derive(Debug, Default)]
pub(super) struct Totals {
    /// For each target, its column, the sum since the last total, and that of all the rows.
    sums: Vec<(usize, [Sum; 2])>,
    /// For each caption, the rows with it that are sums, less those that are not. One that mostly
    /// stands in ordinary rows is a category.
    leads: HashMap<String, i64>,
    /// Whether any such row sums several labels, and does not just repeat one.
    has_true_sum: bool,
}

#[derive(Debug, Default)]
struct Sum {
    value: f64,
    /// The labels in it, other than zeros.
    terms: usize,
}

impl Sum {
    fn add(&mut self, label: f64) {
        if label.abs() > 0.0 {
            self.value += label;
            self.terms += 1;
        }
    }

    fn equals(&self, label: f64) -> bool {
        (label - self.value).abs() < TOLERANCE * self.value.abs()
    }
}

/// Whether a cell speaks of a total.
pub(super) fn is_caption(cell: &str) -> bool {
    let is_total = |word: &str| WORDS.iter().any(|total| word.eq_ignore_ascii_case(total));
    // Most cells are numbers, and every one of the words has one of these letters.
    cell.bytes().any(|byte| b"tTsS".contains(&byte)) && cell.split([' ', ':', '-']).any(is_total)
}

impl Totals {
    /// For a table with these `targets`, whose first rows tell its captions from its categories.
    pub(super) fn new(targets: &[usize], columns: &Columns, rows: &Rows<'_>) -> Self {
        let no_sums = || targets.iter().map(|&target| (target, Default::default())).collect();
        let mut totals = Self { sums: no_sums(), ..Self::default() };
        for record in rows.head() {
            totals.is_total(columns, record);
        }
        Self { sums: no_sums(), ..totals }
    }

    /// Whether the next row is a total: one of its labels sums several, or its last repeats the only one above.
    pub(super) fn is_total(&mut self, columns: &Columns, record: &Record) -> bool {
        if record.is_total || self.sums.is_empty() {
            return record.is_total;
        }
        let label = |target: usize| match columns.cell(record, target) {
            Ok(Cell::Number(label)) => Some(label),
            _ => None,
        };
        let caption =
            (0..record.len()).map(|column| record.word(column)).find(|cell| is_caption(cell));
        if let Some(caption) = caption {
            let labels =
                self.sums.iter().rev().filter_map(|(target, sums)| Some((label(*target)?, sums)));
            let mut sums = labels.map(|(label, sums)| sums.iter().find(|sum| sum.equals(label)));
            let last = sums.next().flatten();
            let sum = last.into_iter().chain(sums.flatten()).find(|sum| sum.terms > 1).or(last);
            let lead = self.leads.entry(caption.to_owned()).or_default();
            *lead += if sum.is_some() { 1 } else { -1 };
            if let Some(sum) = sum {
                self.has_true_sum |= sum.terms > 1;
                self.sums.iter_mut().for_each(|(_, [group, _])| *group = Sum::default());
                return self.has_true_sum && *lead > 0;
            }
        }
        for (target, sums) in &mut self.sums {
            let label = label(*target).unwrap_or(0.0);
            sums.iter_mut().for_each(|sum| sum.add(label));
        }
        false
    }
}
