//! The table of how a target's classes are confused.

use std::cmp::Reverse;

use quasinorm_table::message::{MOST_CHARACTERS, shortened};

use crate::Summary;
use crate::text::{percentage, separated};

/// The classes that fit across a screen, and the other pairs that are listed.
const MOST_CLASSES: usize = 12;
const MOST_PAIRS: usize = 10;

pub(super) struct Confusions {
    /// The commonest classes.
    pub(super) names: Vec<String>,
    /// For each as a label: its name, a cell for each as a prediction, and the share of its rows that got it.
    pub(super) rows: Vec<(String, Vec<Cell>, String)>,
    /// The commonest confusions that have no cell: the label, the prediction and their rows.
    pub(super) others: Vec<(String, String, Cell)>,
    pub(super) omitted_classes: usize,
}

#[derive(Default)]
pub(super) struct Cell {
    /// Each is empty if there are none.
    pub(super) rows: String,
    pub(super) flagged: String,
    /// How dark it is: its share of its label's rows, in percent.
    pub(super) shade: usize,
}

impl Confusions {
    pub(super) fn of(summary: &Summary<'_>, target: usize) -> Option<Self> {
        let (classes, pairs) = (summary.schema.classes_of(target)?, summary.confusions(target));
        let mut sizes = vec![0; classes.len()];
        pairs.iter().for_each(|pair| sizes[pair.label] += pair.rows);
        let mut shown: Vec<usize> = (0..classes.len()).collect();
        shown.sort_by_key(|&class| Reverse(sizes[class]));
        shown.truncate(MOST_CLASSES);

        let name = |class: usize| shortened(&classes[class], MOST_CHARACTERS);
        let count =
            |rows: usize| if rows == 0 { String::new() } else { separated(&rows.to_string()) };
        let find = |label: usize, predicted: usize| {
            pairs.iter().find(|own| (own.label, own.predicted) == (label, predicted))
        };
        let cell = |label: usize, predicted: usize| {
            find(label, predicted).map_or_else(Cell::default, |own| Cell {
                rows: count(own.rows),
                flagged: count(own.flagged),
                shade: 100 * own.rows / sizes[label],
            })
        };
        let row = |&label: &usize| {
            let right = find(label, label).map_or(0, |own| own.rows);
            (
                name(label),
                shown.iter().map(|&predicted| cell(label, predicted)).collect(),
                percentage(right, sizes[label]),
            )
        };
        let others = pairs
            .iter()
            .filter(|own| {
                own.label != own.predicted
                    && !(shown.contains(&own.label) && shown.contains(&own.predicted))
            })
            .map(|own| (name(own.label), name(own.predicted), cell(own.label, own.predicted)));
        Some(Self {
            names: shown.iter().copied().map(name).collect(),
            rows: shown.iter().map(row).collect(),
            others: others.take(MOST_PAIRS).collect(),
            omitted_classes: classes.len() - shown.len(),
        })
    }
}
