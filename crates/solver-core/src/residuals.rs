use crate::differences::Differences;
use crate::failure::Guard;
use crate::{Failure, IntoValue};

/// The residuals of a regression, without a loss.
///
/// Solvers ask for them in blocks, so that memory does not grow with their number. Where a
/// residual is undefined, write NaN.
pub trait Residuals {
    /// The number of variables.
    fn dimension(&self) -> usize;

    /// The number of residuals.
    fn count(&self) -> usize;

    /// Fills `residuals` with those numbered from `first` on.
    fn residuals(&mut self, point: &[f64], first: usize, residuals: &mut [f64]);

    /// Also fills their rows of the Jacobian, stored column by column: the derivative of
    /// `residuals[i]` by variable `j` goes to `jacobian[j * residuals.len() + i]`.
    fn jacobian(
        &mut self,
        point: &[f64],
        first: usize,
        residuals: &mut [f64],
        jacobian: &mut [f64],
    );

    /// To end the run with an error of your own, write NaN in the call that met it, and hand it over here.
    fn take_failure(&mut self) -> Option<Failure> {
        None
    }
}

/// [`Residuals`] from one closure: `residual(point, index, gradient)` returns the residual with
/// that index, and writes its gradient.
pub fn residuals(
    dimension: usize,
    count: usize,
    residual: impl FnMut(&[f64], usize, &mut [f64]) -> f64,
) -> impl Residuals {
    RowByRow { dimension, count, residual, row: Vec::new(), guard: Guard::default() }
}

/// As [`residuals`], but an error from the closure ends the run, as [`Error::Failed`](crate::Error::Failed).
pub fn try_residuals<E: Into<Box<dyn std::error::Error + Send + Sync>>>(
    dimension: usize,
    count: usize,
    residual: impl FnMut(&[f64], usize, &mut [f64]) -> Result<f64, E>,
) -> impl Residuals {
    RowByRow { dimension, count, residual, row: Vec::new(), guard: Guard::default() }
}

/// [`Residuals`] without derivatives: `residual(point, index)` returns an `f64` or a `Result`.
///
/// A Jacobian is by [`central_differences`](crate::central_differences).
/// It costs at least two values for each variable, which
/// [`Evaluations`](crate::Evaluations) does not count. They may lie a little outside a solver's bounds: return NaN there, and
/// the other side serves alone.
pub fn residuals_from_values<V: IntoValue>(
    dimension: usize,
    count: usize,
    residual: impl FnMut(&[f64], usize) -> V,
) -> impl Residuals {
    Differenced {
        dimension,
        count,
        residual,
        differences: Differences::default(),
        guard: Guard::default(),
    }
}

struct RowByRow<F> {
    dimension: usize,
    count: usize,
    residual: F,
    row: Vec<f64>,
    guard: Guard,
}

impl<V: IntoValue, F: FnMut(&[f64], usize, &mut [f64]) -> V> Residuals for RowByRow<F> {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn count(&self) -> usize {
        self.count
    }

    fn residuals(&mut self, point: &[f64], first: usize, residuals: &mut [f64]) {
        self.jacobian(point, first, residuals, &mut []);
    }

    fn jacobian(
        &mut self,
        point: &[f64],
        first: usize,
        residuals: &mut [f64],
        jacobian: &mut [f64],
    ) {
        let rows = residuals.len();
        self.row.resize(point.len(), 0.0);
        for (i, residual) in residuals.iter_mut().enumerate() {
            self.row.fill(0.0);
            *residual = self.guard.call(|| (self.residual)(point, first + i, &mut self.row));
            for (column, &derivative) in jacobian.chunks_exact_mut(rows).zip(&self.row) {
                column[i] = derivative;
            }
        }
    }

    fn take_failure(&mut self) -> Option<Failure> {
        self.guard.take()
    }
}

struct Differenced<F> {
    dimension: usize,
    count: usize,
    residual: F,
    differences: Differences,
    guard: Guard,
}

impl<V: IntoValue, F: FnMut(&[f64], usize) -> V> Residuals for Differenced<F> {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn count(&self) -> usize {
        self.count
    }

    fn residuals(&mut self, point: &[f64], first: usize, residuals: &mut [f64]) {
        for (index, residual) in (first..).zip(residuals) {
            *residual = self.guard.call(|| (self.residual)(point, index));
        }
    }

    fn jacobian(
        &mut self,
        point: &[f64],
        first: usize,
        residuals: &mut [f64],
        jacobian: &mut [f64],
    ) {
        self.residuals(point, first, residuals);
        let mut differences = std::mem::take(&mut self.differences);
        differences.jacobian(
            &mut |moved, output| self.residuals(moved, first, output),
            point,
            residuals,
            jacobian,
        );
        self.differences = differences;
    }

    fn take_failure(&mut self) -> Option<Failure> {
        self.guard.take()
    }
}
