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
}

/// [`Residuals`] from one closure: `residual(point, index, gradient)` returns the residual with
/// that index, and writes its gradient.
pub fn residuals(
    dimension: usize,
    count: usize,
    residual: impl FnMut(&[f64], usize, &mut [f64]) -> f64,
) -> impl Residuals {
    RowByRow { dimension, count, residual, row: Vec::new() }
}

struct RowByRow<F> {
    dimension: usize,
    count: usize,
    residual: F,
    row: Vec<f64>,
}

impl<F: FnMut(&[f64], usize, &mut [f64]) -> f64> Residuals for RowByRow<F> {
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
            *residual = (self.residual)(point, first + i, &mut self.row);
            for (column, &derivative) in jacobian.chunks_exact_mut(rows).zip(&self.row) {
                column[i] = derivative;
            }
        }
    }
}
