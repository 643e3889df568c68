use crate::driver::{require, vector};
use crate::{Error, Objective};

/// The coordinate on which a gradient disagrees most with finite differences.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GradientCheck {
    /// Its index.
    pub coordinate: usize,
    /// The derivative that the objective gave.
    pub analytic: f64,
    /// The central difference.
    pub numeric: f64,
    /// Their distance, over the norm of the larger gradient. Away from a minimum, a right gradient
    /// gives about `1e-6` or less. It is infinite if either derivative is not finite.
    pub relative_error: f64,
}

/// Compares an objective's gradient at `point` with central differences of its value.
///
/// Coordinate `i` moves by `1e-6 · max(|uᵢ|, 1)`, so scale the variables to about 1 or more.
pub fn check_gradient(
    objective: &mut dyn Objective,
    point: &[f64],
) -> Result<GradientCheck, Error> {
    require::length("the point", point.len(), objective.dimension())?;
    let mut analytic = vec![0.0; point.len()];
    require::finite("the objective at the point", objective.value(point))?;
    objective.gradient(point, &mut analytic);

    let mut numeric = analytic.clone();
    central_differences(objective, point, &mut numeric);

    let size = vector::norm(&analytic).max(vector::norm(&numeric)).max(f64::MIN_POSITIVE);
    let checks =
        analytic.into_iter().zip(numeric).enumerate().map(|(coordinate, (analytic, numeric))| {
            let distance = (analytic - numeric).abs();
            let relative_error = if distance.is_finite() { distance / size } else { f64::INFINITY };
            GradientCheck { coordinate, analytic, numeric, relative_error }
        });
    Ok(checks.max_by(|a, b| a.relative_error.total_cmp(&b.relative_error)).unwrap_or_default())
}

/// Overwrites `gradient` with central differences of the objective's value, with the steps of
/// [`check_gradient`].
pub fn central_differences(objective: &mut dyn Objective, point: &[f64], gradient: &mut [f64]) {
    let mut moved = point.to_vec();
    for (i, (slope, &u)) in gradient.iter_mut().zip(point).enumerate() {
        let step = 1e-6 * u.abs().max(1.0);
        let [above, below] = [u + step, u - step].map(|coordinate| {
            moved[i] = coordinate;
            objective.value(&moved)
        });
        moved[i] = u;
        *slope = (above - below) / (2.0 * step);
    }
}
