#![doc = include_str!("../README.md")]

mod affine;
mod clusters;
mod scale;

pub use affine::Affine;
pub use clusters::Clusters;
pub use scale::{GREATEST_WIDTH, LabelScale};
use solver_core::Error;
use solver_core::driver::require;

/// The median of `|z|` for a standard normal z.
pub const NORMAL_MEDIAN_SIZE: f64 = 0.6745;
/// Noise below this share of the labels' scale marks an exact law, which is out of reach of trees and
/// of first-order methods.
pub const NEARLY_EXACT: f64 = 0.01;

/// The values, in ascending order.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The entries of a list by row that belong to these rows.
pub fn pick<T: Copy>(by_row: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| by_row[row]).collect()
}

/// The first `count` items, or all of them if there are fewer.
pub fn head<T>(items: &[T], count: usize) -> &[T] {
    &items[..count.min(items.len())]
}

/// The value at this share of the way through a sorted list, or 0 if the list is empty.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * sorted.len().saturating_sub(1) as f64;
    sorted.get(position.round() as usize).copied().unwrap_or(0.0)
}

/// The value at a fractional index of a list that is not empty. Beyond an end, it is that end's.
#[inline]
pub fn interpolate(values: &[f64], position: f64) -> f64 {
    let position = position.clamp(0.0, (values.len() - 1) as f64);
    let (below, above) = (values[position as usize], values[position.ceil() as usize]);
    if below == above { below } else { below + position.fract() * (above - below) }
}

/// The inverse of `interpolate`, for ascending `knots` that are not empty.
#[inline]
pub fn position(knots: &[f64], value: f64) -> f64 {
    match knots.partition_point(|&knot| knot <= value) {
        0 => 0.0,
        above if above == knots.len() => (above - 1) as f64,
        above => {
            let (low, high) = (knots[above - 1], knots[above]);
            (above - 1) as f64 + (value - low) / (high - low)
        }
    }
}

/// The weighted sum of lists of `length` values.
pub fn mix<P: AsRef<[f64]>>(length: usize, parts: impl IntoIterator<Item = (f64, P)>) -> Vec<f64> {
    let mut sums = vec![0.0; length];
    for (share, values) in parts.into_iter().filter(|(share, _)| *share != 0.0) {
        for (sum, value) in sums.iter_mut().zip(values.as_ref()) {
            *sum += share * value;
        }
    }
    sums
}

/// The mean of `(value, weight)` pairs. A value of weight 0 may be anything.
pub fn weighted_mean(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let (mut sum, mut total) = (0.0, 0.0);
    for (value, weight) in pairs.into_iter().filter(|&(_, weight)| weight > 0.0) {
        sum += weight * value;
        total += weight;
    }
    if total > 0.0 { sum / total } else { 0.0 }
}

/// The quantiles of `(value, weight)` pairs at these ascending shares, or zeros if none has a weight.
pub fn weighted_quantiles(
    pairs: impl IntoIterator<Item = (f64, f64)>,
    shares: impl IntoIterator<Item = f64>,
) -> Vec<f64> {
    let mut pairs: Vec<(f64, f64)> = pairs.into_iter().filter(|pair| pair.1 > 0.0).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = pairs.iter().map(|pair| pair.1).sum();
    let (mut quantiles, mut index, mut passed) = (Vec::new(), 0, 0.0);
    for share in shares {
        while index + 1 < pairs.len() && passed + pairs[index].1 < share * total {
            passed += pairs[index].1;
            index += 1;
        }
        quantiles.push(pairs.get(index).map_or(0.0, |pair| pair.0));
    }
    quantiles
}

/// The median of `(value, weight)` pairs.
pub fn weighted_median(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    weighted_quantiles(pairs, [0.5])[0]
}

/// The number of equal weights that would give a mean as precise as these do (Kish).
pub fn effective_count(weights: impl IntoIterator<Item = f64>) -> f64 {
    let (mut sum, mut squares) = (0.0, 0.0);
    for weight in weights {
        sum += weight;
        squares += weight * weight;
    }
    if squares > 0.0 { sum * sum / squares } else { 0.0 }
}

/// Pearson's correlation, or 0 if either list is constant.
pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let centred = |values: &[f64]| {
        let mean = lane_math::sum(values) / values.len() as f64;
        values.iter().map(|value| value - mean).collect::<Vec<_>>()
    };
    let (a, b) = (centred(a), centred(b));
    let size = (lane_math::dot(&a, &a) * lane_math::dot(&b, &b)).sqrt();
    if size > 0.0 { lane_math::dot(&a, &b) / size } else { 0.0 }
}

/// Each value's share of the way through the ascending list `sorted`. Ties get their middle.
pub fn ranks(sorted: &[f64], values: &[f64]) -> Vec<f64> {
    let rank = |&value: &f64| {
        let below = sorted.partition_point(|&other| other < value);
        let up_to = sorted.partition_point(|&other| other <= value);
        (below + up_to) as f64 / (2 * sorted.len().max(1)) as f64
    };
    values.iter().map(rank).collect()
}

/// A residual within this many deviations is taken as sound, until the judge knows better.
pub const SOUND_REACH: f64 = 3.0;

/// The standard deviation of the sound residuals, and their number.
///
/// Outliers inflate the median size, so it is taken again over the residuals within reach. Three
/// passes settle that set.
pub fn sound_deviation(residuals: impl IntoIterator<Item = f64>) -> (f64, usize) {
    let mut sizes: Vec<f64> = residuals.into_iter().map(f64::abs).collect();
    let mut deviation = 0.0;
    for _ in 0..3 {
        deviation = quasinorm_loss::median(&sizes).unwrap_or(0.0) / NORMAL_MEDIAN_SIZE;
        sizes.retain(|&size| size <= SOUND_REACH * deviation);
    }
    (deviation, sizes.len())
}

/// With fewer other values, a column is a code or a setting, and any of its values may be far out.
const LEAST_OTHER_VALUES: usize = 8;
/// The share of the other values at each end that their range ignores, since it may hold outliers.
const IGNORED_TAIL: f64 = 0.02;

/// Whether `value` is further from the sorted `others` than their own range.
pub fn is_isolated(value: f64, others: &[f64]) -> bool {
    let (low, high) = (quantile(others, IGNORED_TAIL), quantile(others, 1.0 - IGNORED_TAIL));
    let has_range = others.chunk_by(|a, b| a == b).count() >= LEAST_OTHER_VALUES;
    has_range && (low - value).max(value - high) > high - low
}

/// Requires a list that is not empty, and that ascends through finite values, as knots must.
pub fn require_ascending(name: &'static str, values: &[f64]) -> Result<(), Error> {
    let is_valid =
        !values.is_empty() && values.is_sorted() && values.iter().all(|value| value.is_finite());
    require::count(name, values.len(), is_valid, "finite, ascending and not empty").map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn position_undoes_interpolation() {
        let knots = [1.0, 2.0, 6.0];
        assert_eq!([0.0, 1.5, 5.0, 9.0].map(|x| position(&knots, x)), [0.0, 0.5, 1.75, 2.0]);
        assert_eq!([-1.0, 1.75, 7.0].map(|at| interpolate(&knots, at)), [1.0, 5.0, 6.0]);
    }

    #[test]
    fn weights_move_quantiles_and_counts() {
        let pairs = [(3.0, 1.0), (1.0, 1.0), (9.0, 0.0), (2.0, 6.0)];
        assert_eq!(weighted_quantiles(pairs, [0.0, 0.2, 0.8, 1.0]), [1.0, 2.0, 2.0, 3.0]);
        assert_eq!(effective_count([2.0, 2.0, 0.0, 2.0]), 3.0);
        assert_eq!(ranks(&[1.0, 2.0, 2.0, 3.0], &[2.0, 0.0, 3.0]), [0.5, 0.0, 0.875]);
    }
}
