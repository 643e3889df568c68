//! The damped normal equations of one step, within the bounds.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Mat, MatMut, Par};
use quasinorm_loss::Loss;
use solver_core::driver::Cursor;
use solver_core::driver::vector::dot;

use crate::normal::NormalEquations;

/// What stands in for a curvature of 0, so that the matrix can be factored.
pub(crate) const LEAST_CURVATURE: f64 = 1e-280;

/// A point, with its equations.
pub(crate) type Here<'a, L> = Cursor<NormalEquations<'a, L>>;

/// `(JᵀWJ + Λ + diag(added)) · step = −gradient`, for the variables that are not held.
pub(crate) struct System {
    pub(crate) added: Vec<f64>,
    pub(crate) step: Vec<f64>,
    /// The Cholesky factor, in which a held variable has a row of the identity.
    pub(crate) factor: Mat<f64>,
    /// The move of each held variable: none, or as far as its bound.
    held: Vec<Option<f64>>,
    bounds: Vec<(f64, f64)>,
    scratch: MemBuffer,
}

impl System {
    pub(crate) fn new(bounds: &[(f64, f64)]) -> Self {
        let dimension = bounds.len();
        let scratch = cholesky_in_place_scratch::<f64>(dimension, Par::Seq, Default::default());
        Self {
            added: vec![0.0; dimension],
            step: vec![0.0; dimension],
            factor: Mat::zeros(dimension, dimension),
            held: vec![None; dimension],
            bounds: bounds.to_vec(),
            scratch: MemBuffer::new(scratch),
        }
    }

    pub(crate) fn hold(&mut self, is_held: impl Fn(usize) -> bool) {
        for (j, held) in self.held.iter_mut().enumerate() {
            *held = is_held(j).then_some(0.0);
        }
    }

    /// Says whether the matrix is positive definite.
    pub(crate) fn factorize(&mut self, equations: &NormalEquations<'_, impl Loss>) -> bool {
        self.factor.copy_from_triangular_lower(&equations.matrix);
        for (j, added) in self.added.iter().enumerate() {
            self.factor[(j, j)] = equations.curvature(j) + added;
            if self.held[j].is_some() {
                self.factor.row_mut(j).fill(0.0);
                self.factor.col_mut(j).fill(0.0);
                self.factor[(j, j)] = 1.0;
            }
        }
        let (factor, stack) = (self.factor.as_mut(), MemStack::new(&mut self.scratch));
        cholesky_in_place(factor, Default::default(), Par::Seq, stack, Default::default()).is_ok()
    }

    /// Solves for the step, with the variables held that press on a bound. It may cross other bounds.
    /// Returns the decrease that the quadratic model promises, or `None` if the matrix is not definite.
    pub(crate) fn solve(&mut self, here: &Here<'_, impl Loss>) -> Option<f64> {
        self.hold(|j| is_blocked(here, j));
        self.solve_for_the_free(here)?;
        let damped: f64 = self.step.iter().zip(&self.added).map(|(s, added)| added * s * s).sum();
        Some(0.5 * (damped - dot(here.gradient(), &self.step)))
    }

    /// Stops each variable at the bound that the step crosses, and solves again for the others.
    /// Returns what is left of the `promise`.
    pub(crate) fn confine(&mut self, here: &Here<'_, impl Loss>, mut promise: f64) -> Option<f64> {
        let equations = here.objective();
        loop {
            let mut has_crossed = false;
            for (j, (&u, &(lower, upper))) in here.point().iter().zip(&self.bounds).enumerate() {
                let allowed = self.step[j].clamp(lower - u, upper - u);
                if self.held[j].is_none() && allowed.abs() < self.step[j].abs() {
                    (self.held[j], has_crossed) = (Some(allowed), true);
                }
            }
            if !has_crossed {
                return Some(promise);
            }
            self.solve_for_the_free(here)?;
            promise =
                -dot(here.gradient(), &self.step) - 0.5 * equations.curvature_along(&self.step);
        }
    }

    fn solve_for_the_free(&mut self, here: &Here<'_, impl Loss>) -> Option<()> {
        let equations = here.objective();
        self.factorize(equations).then_some(())?;
        for (j, step) in self.step.iter_mut().enumerate() {
            let moves = self.held.iter().enumerate().filter_map(|(k, held)| Some((k, (*held)?)));
            let pull: f64 = moves.map(|(k, held)| equations.entry(j, k) * held).sum();
            *step = self.held[j].unwrap_or(-here.gradient()[j] - pull);
        }
        let dimension = self.step.len();
        let mut step = MatMut::from_column_major_slice_mut(&mut self.step, dimension, 1);
        solve_lower_triangular_in_place(self.factor.as_ref(), step.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(self.factor.transpose(), step, Par::Seq);
        Some(())
    }

    /// `vᵀ · matrix⁻¹ · v`, which overwrites `v`.
    pub(crate) fn inverse_form(&self, vector: &mut [f64]) -> f64 {
        let column = MatMut::from_column_major_slice_mut(vector, self.step.len(), 1);
        solve_lower_triangular_in_place(self.factor.as_ref(), column, Par::Seq);
        dot(vector, vector)
    }

    /// Makes the step's end the trial point, and returns the decrease there. A step to a bound lands on it exactly.
    pub(crate) fn try_step(&self, here: &mut Here<'_, impl Loss>) -> f64 {
        let place = |point: &[f64], trial: &mut [f64]| {
            for (j, (&u, &(lower, upper))) in point.iter().zip(&self.bounds).enumerate() {
                trial[j] = match self.step[j] {
                    step if step <= lower - u => lower,
                    step if step >= upper - u => upper,
                    step => (u + step).clamp(lower, upper),
                };
            }
        };
        here.value() - here.probe(place)
    }
}

/// Whether variable `j` is fixed, or on a bound that the gradient presses it against.
pub(crate) fn is_blocked(here: &Here<'_, impl Loss>, j: usize) -> bool {
    let (u, slope, (lower, upper)) =
        (here.point()[j], here.gradient()[j], here.objective().bounds[j]);
    lower == upper || (u == lower && slope > 0.0) || (u == upper && slope < 0.0)
}
