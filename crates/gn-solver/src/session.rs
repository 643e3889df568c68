use std::fmt;

use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Mat, MatMut, Par};
use quasinorm_loss::Loss;
use solver_core::Error;
use solver_core::driver::{Cursor, require};

use crate::damped::DampedStep;
use crate::inverse::Inverse;
use crate::normal::NormalEquations;

/// A run that the caller steps through, changing the loss and the ridge on the way.
///
/// ```
/// use gn_solver::{GaussNewton, ScaledQuasinorm, residuals};
/// let readings = [1.0, 1.1, 0.9, 50.0];
/// let mut level = residuals(1, 4, |u, i, gradient| {
///     gradient[0] = 1.0;
///     u[0] - readings[i]
/// });
/// let solver = GaussNewton::new(ScaledQuasinorm::cauchy(100.0)?);
/// let mut session = solver.start(&mut level, [0.0])?;
/// for scale in [30.0, 10.0, 3.0, 1.0, 0.3] {
///     session.set_loss(ScaledQuasinorm::cauchy(scale)?);
///     session.step();
/// }
/// assert!((session.point()[0] - 1.0).abs() < 0.01);
/// # Ok::<(), gn_solver::Error>(())
/// ```
pub struct Session<'a, L> {
    pub(crate) cursor: Cursor<NormalEquations<'a, L>>,
    pub(crate) method: DampedStep,
}

impl<L: Loss> Session<'_, L> {
    /// Takes one step, and says whether it found one. If the residuals fail, none is found, and
    /// [`Residuals::take_failure`](crate::Residuals::take_failure) has the error.
    pub fn step(&mut self) -> bool {
        self.cursor.known_value();
        self.cursor.update_gradient();
        self.method.step(&mut self.cursor)
    }

    /// The current point.
    pub fn point(&self) -> &[f64] {
        self.cursor.point()
    }

    /// The objective there.
    pub fn value(&mut self) -> f64 {
        self.cursor.known_value()
    }

    /// Changes the loss.
    pub fn set_loss(&mut self, loss: L) {
        let equations = self.cursor.objective_mut();
        (equations.loss, equations.has_matrix) = (loss, false);
    }

    /// Changes the ridge: one entry for each variable, finite and at least 0.
    pub fn set_ridge(&mut self, ridge: &[f64]) -> Result<(), Error> {
        require::length("the ridge", ridge.len(), self.point().len())?;
        require::all_non_negative("a ridge", ridge)?;
        self.cursor.objective_mut().ridge.copy_from_slice(ridge);
        Ok(())
    }

    /// The diagonal of `(JᵀWJ + Λ)⁻¹`, or `None` if that matrix is not finite. It is ∞ for a
    /// variable that neither the data nor a ridge determines, and 0 for a fixed one.
    ///
    /// Times the noise's variance, it is each variable's variance. `1 − λⱼ` times it is the share
    /// of variable j that the data determine, and those shares sum to the effective number of parameters.
    /// The matrix is that of the last step, unless the loss has changed since.
    pub fn variances(&mut self) -> Option<Vec<f64>> {
        if !self.cursor.objective().has_matrix {
            self.cursor.update_gradient();
        }
        let (equations, dimension) = (self.cursor.objective(), self.point().len());
        if (0..dimension).any(|j| equations.ridge[j] == 0.0 || equations.is_fixed(j)) {
            return Some(Inverse::of(equations).ok()?.diagonal());
        }
        // Under a ridge the matrix is definite, and its Cholesky factor is the faster way.
        self.factorize()?;
        let mut inverse = Mat::zeros(dimension, dimension);
        invert_lower_triangular(inverse.as_mut(), self.method.system.factor.as_ref(), Par::Seq);
        Some(inverse.col_iter().map(|column| column.squared_norm_l2()).collect())
    }

    /// Each residual's leverage h, between 0 and 1, or `None` if the Jacobian is not finite.
    ///
    /// Had residual i been left out of the fit, it would be about `rᵢ / (1 − hᵢ)`.
    pub fn leverages(&mut self) -> Option<Vec<f64>> {
        self.cursor.update_gradient();
        self.factorize()?;
        let (equations, point) = (self.cursor.objective(), self.cursor.point());
        let mut blocks = equations.blocks.borrow_mut();
        let mut leverages = vec![0.0; blocks.count()];
        blocks.for_each(&equations.loss, point, |first, residuals, jacobian| {
            let rows = MatMut::from_column_major_slice_mut(jacobian, residuals.len(), point.len());
            solve_lower_triangular_in_place(
                self.method.system.factor.as_ref(),
                rows.transpose_mut(),
                Par::Seq,
            );
            for column in jacobian.chunks_exact(residuals.len()) {
                leverages[first..]
                    .iter_mut()
                    .zip(column)
                    .for_each(|(h, entry)| *h += entry * entry);
            }
        });
        Some(leverages)
    }

    /// Factors the system with the least damping that makes it definite.
    fn factorize(&mut self) -> Option<()> {
        let equations = self.cursor.objective();
        self.method.update_scales(equations);
        self.method.system.hold(|j| equations.is_fixed(j));
        [0.0, 1e-14, 1e-11, 1e-8]
            .into_iter()
            .any(|damping| {
                self.method.damp(damping);
                self.method.system.factorize(equations)
            })
            .then_some(())
    }
}

impl<L: Loss> fmt::Debug for Session<'_, L> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Session").field("point", &self.point()).finish_non_exhaustive()
    }
}
