//! Which classes are taken for which.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Summary;

/// The training rows with one label and one held-out prediction. Both are positions among the classes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Confusion {
    pub(crate) label: usize,
    pub(crate) predicted: usize,
    pub(crate) rows: usize,
    pub(crate) flagged: usize,
}

impl Summary<'_> {
    /// Each pair that occurs in a target of classes, the commonest first. Rows that got their label are among them.
    pub(crate) fn confusions(&self, target: usize) -> Vec<Confusion> {
        let (diagnosis, labels) = (&self.fit.targets[target], self.labels(target));
        let pair = |row: usize| (labels[row] as usize, diagnosis.predictions[row] as usize);
        let mut counts = BTreeMap::new();
        for (label, predicted) in (0..labels.len()).filter(|&row| !labels[row].is_nan()).map(pair) {
            counts
                .entry((label, predicted))
                .or_insert(Confusion { label, predicted, rows: 0, flagged: 0 })
                .rows += 1;
        }
        for &row in &diagnosis.outliers {
            counts.entry(pair(row)).and_modify(|own| own.flagged += 1);
        }
        let mut confusions: Vec<Confusion> = counts.into_values().collect();
        confusions.sort_by_key(|own| Reverse(own.rows));
        confusions
    }
}
