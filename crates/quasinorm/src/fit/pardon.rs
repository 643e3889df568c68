//! Looking for an explanation before accusing. If the inputs say which rows will be suspects, and on
//! which side, those rows are a pattern, such as a peak at one hour or a rate for heavy parcels.

use quasinorm_stats::{NORMAL_MEDIAN_SIZE, SOUND_REACH, weighted_median};

use crate::error::Result;
use crate::fit::state::State;
use crate::fit::survey::quick_trees;
use crate::policy::GivenLoss;

/// Trees cannot learn a pattern from fewer rows.
const LEAST_SUSPECTS: usize = 3;
/// A suspect is explained if more than this share of the rows like it are suspects on its side.
const EXPLAINED: f64 = 0.5;

/// The suspects that trees predict without having seen them, in ascending order.
pub(super) fn explained_suspects(state: &State<'_>) -> Result<Vec<usize>> {
    let lesson = state.raw_lesson();
    let side = |row: usize| {
        let is_suspect = state.screening.soundness[row] < 0.5 && lesson.weights[row] > 0.0;
        if is_suspect { (lesson.labels[row] - state.held_out[row]).signum() } else { 0.0 }
    };
    let sides: Vec<f64> = (0..state.held_out.len()).map(side).collect();
    if sides.iter().filter(|&&side| side != 0.0).count() < LEAST_SUSPECTS {
        return Ok(Vec::new());
    }
    let squares = GivenLoss { exponent: Some(2.0), ..GivenLoss::default() };
    let inputs = state.relevance.inputs.clone();
    let predicted = quick_trees(state.context, &sides, lesson.weights, inputs, squares)?.held_out;
    let mut is_explained: Vec<bool> =
        sides.iter().zip(predicted).map(|(side, predicted)| side * predicted > EXPLAINED).collect();
    for &input in &state.relevance.inputs {
        explain_by_level(state, input, &sides, &mut is_explained);
    }
    Ok((0..sides.len()).filter(|&row| is_explained[row]).collect())
}

/// Marks the suspects whose level has others, and mostly such, on their side. It may be too rare for a leaf.
fn explain_by_level(state: &State<'_>, input: usize, sides: &[f64], is_explained: &mut [bool]) {
    for rows in state.rows_by_level(input) {
        if is_scattered(state, &rows, sides) {
            continue;
        }
        let sum: f64 = rows.iter().map(|&row| sides[row]).sum();
        // A level is taken to have one more row, which is no suspect.
        for &row in &rows {
            is_explained[row] |= sides[row] * sum - 1.0 > EXPLAINED * rows.len() as f64;
        }
    }
}

/// Whether a level has ordinary rows, and suspects that do not even agree with each other. No rule of its own would fit both.
fn is_scattered(state: &State<'_>, rows: &[usize], sides: &[f64]) -> bool {
    let labels = state.raw_lesson().labels;
    let suspects = rows.iter().filter(|&&row| sides[row] != 0.0);
    let misses: Vec<f64> = suspects.map(|&row| labels[row] - state.held_out[row]).collect();
    if misses.is_empty() || misses.len() == rows.len() {
        return false;
    }
    let centre = weighted_median(misses.iter().map(|&miss| (miss, 1.0)));
    let scatter = weighted_median(misses.iter().map(|miss| ((miss - centre).abs(), 1.0)));
    scatter > SOUND_REACH * state.screening.deviation
}

/// A level with no more rows than this may follow a rule of its own, which so few cannot teach.
const MOST_ODD_ROWS: usize = 10;
/// Chance must give fewer such levels than this, and no more than so many are kept.
const MOST_CHANCE_LEVELS: f64 = 0.02;
const MOST_ODD_LEVELS: usize = 20;

/// The rare levels in which most rows are still suspects, with no slip to show for it. The level is
/// odd there, and not the labels. Each has its input first, and the deviation of its residuals last.
pub(super) fn odd_levels(state: &State<'_>) -> Vec<(usize, usize, f64)> {
    let (dataset, labels) = (state.context.dataset, state.raw_lesson().labels);
    let mut is_suspect: Vec<bool> =
        state.screening.soundness.iter().map(|&own| own < 0.5).collect();
    state.screening.repairs.iter().for_each(|&(row, _)| is_suspect[row] = false);
    let suspects = |rows: &[usize]| rows.iter().filter(|&&row| is_suspect[row]).count();
    let rate = suspects(&dataset.rows.order) as f64 / dataset.size() as f64;
    let mut odd = Vec::new();
    for input in state.relevance.in_order() {
        let mut rare = state.rows_by_level(input).into_iter().enumerate().collect::<Vec<_>>();
        rare.retain(|(_, rows)| (LEAST_SUSPECTS..=MOST_ODD_ROWS).contains(&rows.len()));
        for (level, rows) in &rare {
            let found = suspects(rows);
            // The ways to choose those rows, times the chance that all are suspects.
            let chance: f64 =
                (0..found).map(|i| rate * (rows.len() - i) as f64 / (i + 1) as f64).product();
            let is_odd = found >= LEAST_SUSPECTS && 2 * found > rows.len();
            if is_odd && chance * (rare.len() as f64) < MOST_CHANCE_LEVELS {
                let misses =
                    rows.iter().map(|&row| ((labels[row] - state.held_out[row]).abs(), 1.0));
                odd.push((input, *level, weighted_median(misses) / NORMAL_MEDIAN_SIZE));
            }
        }
    }
    odd.truncate(MOST_ODD_LEVELS);
    odd
}
