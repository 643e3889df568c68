//! Summaries of a sample.

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The sample standard deviation of at least two values.
pub(crate) fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    let squares: f64 = values.iter().map(|value| (value - centre) * (value - centre)).sum();
    (squares / (values.len() - 1) as f64).sqrt()
}

/// Interpolated between the nearest two of at least one value.
pub(crate) fn percentile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let position = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    below + position.fract() * (above - below)
}

/// An estimate with its 95% interval.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interval {
    pub(crate) low: f64,
    pub(crate) centre: f64,
    pub(crate) high: f64,
}

impl Interval {
    /// The mean of at least two values, with Student's interval.
    pub(crate) fn of_mean(values: &[f64]) -> Self {
        let error = deviation(values) / (values.len() as f64).sqrt();
        let (centre, reach) = (mean(values), student_quantile(values.len() - 1) * error);
        Self { low: centre - reach, centre, high: centre + reach }
    }

    /// The same for the geometric mean of values above 0.
    pub(crate) fn of_geometric_mean(values: &[f64]) -> Self {
        let logarithms: Vec<f64> = values.iter().copied().map(libm::log).collect();
        let Self { low, centre, high } = Self::of_mean(&logarithms);
        Self { low: libm::exp(low), centre: libm::exp(centre), high: libm::exp(high) }
    }
}

/// The t within which 95% of Student's distribution lies.
///
/// With `t = √ν tan θ`, the density of θ is proportional to `cos^(ν−1) θ`, which is summed on a grid.
fn student_quantile(freedom: usize) -> f64 {
    const CELLS: usize = 20_000;
    // Beyond this the quantile changes by a thousandth, and the density would outrun the grid.
    let freedom = freedom.min(1000) as f64;
    let width = std::f64::consts::FRAC_PI_2 / CELLS as f64;
    let mass = |cell: usize| libm::pow(libm::cos((cell as f64 + 0.5) * width), freedom - 1.0);
    let mut remaining = 0.95 * (0..CELLS).map(mass).sum::<f64>();
    let mut cell = 0;
    while remaining > mass(cell) {
        remaining -= mass(cell);
        cell += 1;
    }
    freedom.sqrt() * libm::tan((cell as f64 + remaining / mass(cell)) * width)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn student_quantiles_agree_with_the_tables() {
        for (freedom, tabled) in [(1, 12.706), (2, 4.303), (9, 2.262), (99, 1.984), (1 << 20, 1.96)]
        {
            assert!((student_quantile(freedom) - tabled).abs() < 3e-3, "{freedom}");
        }
        let interval = Interval::of_mean(&[1.0, 2.0, 3.0]);
        assert!((interval.high - (2.0 + 4.303 / 3.0_f64.sqrt())).abs() < 1e-3);
    }
}
