use crate::differences::{Differences, largest};
use crate::driver::{require, vector};
use crate::{Error, Objective, Residuals, central_differences};

/// Residuals are checked this many at a time, so that memory does not grow with their number.
const BLOCK: usize = 256;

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

/// Compares an objective's gradient at `point` with [`central_differences`] of its value.
pub fn check_gradient(
    objective: &mut dyn Objective,
    point: &[f64],
) -> Result<GradientCheck, Error> {
    require::length("the point", point.len(), objective.dimension())?;
    let mut analytic = vec![0.0; point.len()];
    let value = objective.value(point);
    require::no_failure(objective.take_failure())?;
    require::finite("the objective at the point", value)?;
    objective.gradient(point, &mut analytic);

    let mut numeric = analytic.clone();
    central_differences(objective, point, &mut numeric);
    require::no_failure(objective.take_failure())?;

    let size = largest([vector::norm(&analytic), vector::norm(&numeric), f64::MIN_POSITIVE]);
    let checks =
        analytic.into_iter().zip(numeric).enumerate().map(|(coordinate, (analytic, numeric))| {
            let relative_error = distance(analytic, numeric) / size;
            GradientCheck { coordinate, analytic, numeric, relative_error }
        });
    Ok(checks.max_by(|a, b| a.relative_error.total_cmp(&b.relative_error)).unwrap_or_default())
}

/// The entry on which a Jacobian disagrees most with finite differences.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JacobianCheck {
    /// Its row.
    pub residual: usize,
    /// Its column.
    pub variable: usize,
    /// The derivative that the residuals gave.
    pub analytic: f64,
    /// The central difference.
    pub numeric: f64,
    /// Their distance, over the largest entry of that column. A right Jacobian gives about `1e-6`
    /// or less, unless a variable all but has no effect. It is infinite if either is not finite.
    pub relative_error: f64,
}

/// Compares the Jacobian at `point` with central differences of the residuals.
pub fn check_jacobian(
    residuals: &mut dyn Residuals,
    point: &[f64],
) -> Result<JacobianCheck, Error> {
    require::length("the point", point.len(), residuals.dimension())?;
    // Each column's largest entry, and its worst, whose error is absolute until the end.
    let mut columns = vec![(f64::MIN_POSITIVE, JacobianCheck::default()); point.len()];
    let mut differences = Differences::default();
    for first in (0..residuals.count()).step_by(BLOCK) {
        let rows = BLOCK.min(residuals.count() - first);
        let (mut values, mut analytic) = (vec![0.0; rows], vec![0.0; rows * point.len()]);
        residuals.jacobian(point, first, &mut values, &mut analytic);
        let mut numeric = analytic.clone();
        let function =
            &mut |moved: &[f64], output: &mut [f64]| residuals.residuals(moved, first, output);
        differences.jacobian(function, point, &values, &mut numeric);
        require::no_failure(residuals.take_failure())?;

        for (index, (analytic, numeric)) in analytic.into_iter().zip(numeric).enumerate() {
            let (residual, variable) = (first + index % rows, index / rows);
            let (size, worst) = &mut columns[variable];
            *size = largest([*size, analytic, numeric]);
            let relative_error = distance(analytic, numeric);
            if relative_error >= worst.relative_error {
                *worst = JacobianCheck { residual, variable, analytic, numeric, relative_error };
            }
        }
    }
    let checks = columns.into_iter().map(|(size, worst)| JacobianCheck {
        relative_error: worst.relative_error / size,
        ..worst
    });
    Ok(checks.max_by(|a, b| a.relative_error.total_cmp(&b.relative_error)).unwrap_or_default())
}

fn distance(analytic: f64, numeric: f64) -> f64 {
    let distance = (analytic - numeric).abs();
    if distance.is_finite() { distance } else { f64::INFINITY }
}
