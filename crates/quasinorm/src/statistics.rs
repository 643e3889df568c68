//! Small statistics of finite values.

pub(crate) fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The value at this share of the way through a sorted list, or 0 if the list is empty.
pub(crate) fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = share * sorted.len().saturating_sub(1) as f64;
    sorted.get(position.round() as usize).copied().unwrap_or(0.0)
}

/// The mean of `(value, weight)` pairs. A value of weight 0 may be anything.
pub(crate) fn weighted_mean(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let counted = pairs.filter(|&(_, weight)| weight > 0.0);
    let (sum, total) = counted
        .fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + weight * value, total + weight));
    if total > 0.0 { sum / total } else { 0.0 }
}

/// The standard deviation of the sound residuals, and their number.
///
/// Outliers inflate the median size, so it is taken again over the residuals within three
/// deviations, until that set settles.
pub(crate) fn sound_deviation(residuals: impl IntoIterator<Item = f64>) -> (f64, usize) {
    /// The median of `|z|` for a standard normal z.
    const MEDIAN_SIZE: f64 = 0.6745;
    let mut sizes: Vec<f64> = residuals.into_iter().map(f64::abs).collect();
    let mut deviation = 0.0;
    for _ in 0..3 {
        deviation = quasinorm_loss::median(&sizes).unwrap_or(0.0) / MEDIAN_SIZE;
        sizes.retain(|&size| size <= 3.0 * deviation);
    }
    (deviation, sizes.len())
}

/// `ln(1 + |z|)` beyond `limit`, joined smoothly to z within it.
pub(crate) fn soften(z: f64, limit: f64) -> f64 {
    if z.abs() <= limit { z } else { (limit + libm::log1p(z.abs() - limit)).copysign(z) }
}
