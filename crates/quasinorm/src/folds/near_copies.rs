//! Rows that are copies but for their last digits, as after rounding or jittering.

use super::cell_key;
use crate::Values;
use crate::statistics::{head, pick};

/// A row is compared with this many before it in the order of the labels.
const WINDOW: usize = 8;
/// It is a near copy of one that is this much nearer than the furthest of them.
const NEARNESS: f64 = 0.02;
/// Rows along a single curve are that near by chance, in about an eighth of the cases. So near copies
/// count only if they are this share of the rows; fewer would hardly flatter a model anyway.
const LEAST_SHARE: f64 = 0.2;
/// The rows from which that share, and each column's scale, are estimated.
const SAMPLE_ROWS: usize = 2000;

/// The pairs of near copies among the shuffled `rows`.
pub(super) fn pairs(inputs: &[&Values], labels: &Values, rows: &[usize]) -> Vec<(usize, usize)> {
    let scale = |values: &Values| {
        let mut sample = pick(values.as_numbers()?, head(rows, SAMPLE_ROWS));
        sample.retain(|value| !value.is_nan());
        quasinorm_loss::robust_scale(&sample).ok().filter(|&scale| scale > 0.0)
    };
    let columns: Vec<(&Values, Option<f64>)> =
        inputs.iter().copied().chain([labels]).map(|values| (values, scale(values))).collect();
    // No column counts for more than a differing category does.
    let square = |&(values, scale): &(&Values, Option<f64>), a: usize, b: usize| match (
        values.as_numbers(),
        scale,
    ) {
        _ if cell_key(values, a) == cell_key(values, b) => 0.0,
        (Some(numbers), Some(scale)) => {
            ((numbers[a] - numbers[b]) / scale * ((numbers[a] - numbers[b]) / scale)).min(1.0)
        }
        _ => 1.0,
    };
    // With one numeric input, each category's rows lie along a curve of their own. Beside the rows
    // of another curve, any neighbour would seem near.
    let has_curves = inputs.iter().filter(|values| values.as_numbers().is_some()).count() == 1;
    let is_comparable = |a: usize, b: usize| {
        let mut categories = inputs.iter().filter(|values| values.as_numbers().is_none());
        !has_curves || categories.all(|values| cell_key(values, a) == cell_key(values, b))
    };
    let pair = |window: &[usize]| {
        let (&row, earlier) = window.split_last()?;
        let distances: Vec<f64> = earlier
            .iter()
            .map(|&other| columns.iter().map(|column| square(column, row, other)).sum())
            .collect();
        let comparable = (0..earlier.len()).filter(|&index| is_comparable(row, earlier[index]));
        let furthest = comparable.map(|index| distances[index]).fold(0.0, f64::max);
        // Equal inputs are another rule's to judge.
        let is_near = |&index: &usize| {
            distances[index] < NEARNESS * NEARNESS * furthest
                && inputs
                    .iter()
                    .any(|values| cell_key(values, row) != cell_key(values, earlier[index]))
        };
        (0..earlier.len()).find(is_near).map(|index| (earlier[index], row))
    };

    let number = |values: Option<&[f64]>, row: usize| values.map_or(0.0, |numbers| numbers[row]);
    let (by_label, by_input) =
        (labels.as_numbers(), inputs.iter().find_map(|values| values.as_numbers()));
    let mut order: Vec<(f64, f64, usize)> =
        rows.iter().map(|&row| (number(by_label, row), number(by_input, row), row)).collect();
    order
        .sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
    let order: Vec<usize> = order.into_iter().map(|entry| entry.2).collect();
    let windows = || (1..order.len()).map(|last| &order[last.saturating_sub(WINDOW)..=last]);
    let tried = windows().step_by(order.len().div_ceil(SAMPLE_ROWS));
    let is_common =
        tried.clone().filter_map(pair).count() as f64 >= LEAST_SHARE * tried.count() as f64;
    if is_common { windows().filter_map(pair).collect() } else { Vec::new() }
}
