//! One damped step.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Mat, MatMut, Par};
use quasinorm_loss::Loss;
use solver_core::Error;
use solver_core::driver::vector::{combine, dot, norm, set_scaled};
use solver_core::driver::{Cursor, Method, Step};

use crate::Damping;
use crate::normal::NormalEquations;

/// The damping grows faster after each rejected trial, so this many cover the range of `f64`.
const MAX_TRIALS: usize = 40;
const FIRST_DAMPING: f64 = 1e-1;
const LEAST_DAMPING: f64 = 1e-18;

pub(crate) struct DampedStep {
    shape: Damping,
    /// The damping's size, relative to `scales`.
    damping: f64,
    /// The greatest curvature so far of each variable (Moré, 1978), or the mean curvature.
    scales: Vec<f64>,
    /// The Cholesky factor of the last system.
    pub(crate) factor: Mat<f64>,
    scratch: MemBuffer,
    step: Vec<f64>,
    /// The decrease promised by the last step, if rounding hid whether it came true.
    unverified: f64,
}

impl DampedStep {
    pub(crate) fn new(dimension: usize, shape: Damping) -> Self {
        Self {
            shape,
            damping: FIRST_DAMPING,
            scales: vec![0.0; dimension],
            factor: Mat::zeros(dimension, dimension),
            scratch: MemBuffer::new(cholesky_in_place_scratch::<f64>(
                dimension,
                Par::Seq,
                Default::default(),
            )),
            step: vec![0.0; dimension],
            unverified: f64::INFINITY,
        }
    }

    pub(crate) fn update_scales(&mut self, equations: &NormalEquations<'_, impl Loss>) {
        let count = self.scales.len();
        let mean = (0..count).map(|j| equations.curvature(j)).sum::<f64>() / count as f64;
        for (j, scale) in self.scales.iter_mut().enumerate() {
            let wanted = match self.shape {
                Damping::Scaled => scale.max(equations.curvature(j)),
                Damping::Uniform => mean,
            };
            *scale = wanted.max(1e-280);
        }
    }

    /// Factors `JᵀWJ + Λ + damping · diag(scales)`, and says whether it is positive definite.
    pub(crate) fn factorize(
        &mut self,
        equations: &NormalEquations<'_, impl Loss>,
        damping: f64,
    ) -> bool {
        self.factor.copy_from_triangular_lower(&equations.matrix);
        for (j, scale) in self.scales.iter().enumerate() {
            self.factor[(j, j)] = equations.curvature(j) + damping * scale;
        }
        let stack = MemStack::new(&mut self.scratch);
        cholesky_in_place(
            self.factor.as_mut(),
            Default::default(),
            Par::Seq,
            stack,
            Default::default(),
        )
        .is_ok()
    }

    /// Solves for the step, and returns the decrease that the quadratic model promises.
    fn solve(&mut self, gradient: &[f64]) -> f64 {
        set_scaled(&mut self.step, -1.0, gradient);
        let mut step = MatMut::from_column_major_slice_mut(&mut self.step, gradient.len(), 1);
        solve_lower_triangular_in_place(self.factor.as_ref(), step.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(self.factor.transpose(), step, Par::Seq);
        let damped: f64 = self.step.iter().zip(&self.scales).map(|(s, scale)| scale * s * s).sum();
        0.5 * (self.damping * damped - dot(gradient, &self.step))
    }
}

impl<'a, L: Loss> Method<NormalEquations<'a, L>> for DampedStep {
    fn certificate(
        &mut self,
        cursor: &Cursor<NormalEquations<'a, L>>,
        _t: usize,
    ) -> Result<f64, Error> {
        for (j, (scaled, &slope)) in self.step.iter_mut().zip(cursor.gradient()).enumerate() {
            let curvature = cursor.objective().curvature(j);
            if !curvature.is_finite() {
                return Ok(f64::INFINITY);
            }
            *scaled = slope / curvature.max(f64::MIN_POSITIVE).sqrt();
        }
        Ok(norm(&self.step))
    }

    /// The damping follows the ratio of the actual to the promised decrease (Nielsen, 1999).
    fn step(
        &mut self,
        cursor: &mut Cursor<NormalEquations<'a, L>>,
        _t: usize,
    ) -> Result<Step, Error> {
        self.update_scales(cursor.objective());
        let (noise, mut growth) = (cursor.rounding(), 2.0);
        for _ in 0..MAX_TRIALS {
            if self.factorize(cursor.objective(), self.damping) {
                let promised = self.solve(cursor.gradient());
                let decrease =
                    cursor.value() - cursor.probe(|u, trial| combine(trial, u, 1.0, &self.step));
                if promised <= noise && decrease >= -noise {
                    // The value can no longer judge. Trust the model for as long as its steps shrink.
                    if promised >= self.unverified {
                        break;
                    }
                    (self.unverified, self.damping) = (promised, self.damping.min(FIRST_DAMPING));
                    return Ok(cursor.accept());
                }
                if decrease > 0.0 {
                    let quality = 2.0 * decrease / promised - 1.0;
                    let factor = (1.0 - quality * quality * quality).max(1.0 / 3.0);
                    (self.unverified, self.damping) =
                        (f64::INFINITY, (self.damping * factor).max(LEAST_DAMPING));
                    return Ok(cursor.accept());
                }
            }
            self.damping *= growth;
            growth *= 2.0;
        }
        (self.unverified, self.damping) = (f64::INFINITY, FIRST_DAMPING);
        Ok(Step::SearchFailed)
    }
}
