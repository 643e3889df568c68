//! Labels that repeat what other rows have. In a panel, a designed experiment or a column of codes, real labels do so
//! all the time, also where a model misses them. A mistake seldom does.

use quasinorm_stats::{head, pick, sorted};

use crate::Data;

/// These many rows show how common each kind of echo is.
const EXAMINED_ROWS: usize = 5000;

/// The kinds of echo from the neighbouring rows.
pub(crate) const REPEAT: usize = 0;
pub(crate) const STEP: usize = 1;

pub(crate) struct Echoes<'a> {
    labels: &'a [f64],
    /// The share of the labels that repeat the one before, and of those that go on from the two before by an equal step.
    shares: [f64; 2],
    ascending: Vec<f64>,
}

impl<'a> Echoes<'a> {
    pub(crate) fn new(data: &Data<'a>) -> Self {
        let (labels, rows) = (data.labels, head(data.order, EXAMINED_ROWS));
        let share = |kind: usize| {
            let is_echo = |&&row: &&usize| {
                (kind == STEP || !data.is_common(labels[row])) && kinds(labels, row, -1)[kind]
            };
            rows.iter().filter(is_echo).count() as f64 / rows.len() as f64
        };
        Self {
            labels,
            shares: [REPEAT, STEP].map(share),
            ascending: sorted(pick(labels, data.rows)),
        }
    }

    /// The probability that a real label is this one by a `kind` of echo from the rows on one side.
    pub(crate) fn of_neighbours(&self, row: usize, kind: usize) -> f64 {
        let is_echo = [-1, 1].into_iter().any(|side| kinds(self.labels, row, side)[kind]);
        // In any column a few labels repeat by chance, or because they were wrongly copied. So a share counts as its square.
        if is_echo { self.shares[kind] * self.shares[kind] } else { 0.0 }
    }

    /// The share of the other rows that have this one's label.
    pub(crate) fn elsewhere(&self, row: usize) -> f64 {
        let (label, all) = (self.labels[row], &self.ascending);
        let count =
            all.partition_point(|&own| own <= label) - all.partition_point(|&own| own < label);
        count.saturating_sub(1) as f64 / all.len() as f64
    }
}

/// Whether a row's label repeats the next on one `side`, and whether it goes on from the next two by an equal step.
fn kinds(labels: &[f64], row: usize, side: isize) -> [bool; 2] {
    let at = |steps: isize| {
        row.checked_add_signed(side * steps)
            .and_then(|row| labels.get(row))
            .copied()
            .unwrap_or(f64::NAN)
    };
    let (step, earlier) = (at(0) - at(1), at(1) - at(2));
    [step == 0.0, step != 0.0 && (step - earlier).abs() < 1e-6 * step.abs()]
}

#[test]
fn the_end_of_a_panel_is_an_echo_and_a_stray_is_none() {
    let mut labels: Vec<f64> = (0..100).map(|row| f64::from(1990 + row % 20)).collect();
    labels[45] = 1959.0;
    let rows = crate::Rows::independent(100);
    let echoes = Echoes::new(&Data::new(&labels, &rows, crate::Rules::default()).unwrap());
    assert!(echoes.of_neighbours(19, STEP) > 0.7 && echoes.of_neighbours(20, STEP) > 0.7);
    assert_eq!(
        (echoes.of_neighbours(45, STEP), echoes.elsewhere(45), echoes.elsewhere(19)),
        (0.0, 0.0, 0.04)
    );
}
