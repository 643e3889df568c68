use solver_core::Error;
use solver_core::driver::require;
use solver_core::driver::vector::{add_scaled, combine, dot, norm, scale, set_scaled};

use crate::{BallDescent, InnerSolver, Subproblem};

/// Limited-memory BFGS (Nocedal, 1980).
///
/// Its memory outlives a subproblem: the next one differs only in the proximal term, whose
/// curvature `1/γ` is known, and is exchanged for the new one.
#[derive(Clone, Debug)]
pub struct Lbfgs {
    memory: usize,
    /// Newest first. Only the first `stored` hold anything.
    pairs: Vec<Pair>,
    stored: usize,
    /// The last iterate, ∇f there, and its `1/γ`.
    last: Option<f64>,
    last_point: Vec<f64>,
    last_gradient: Vec<f64>,
}

/// A step s, and the change y of the gradient along it.
#[derive(Clone, Debug)]
struct Pair {
    step: Vec<f64>,
    change: Vec<f64>,
    curvature: f64,
    share: f64,
}

impl Default for Lbfgs {
    fn default() -> Self {
        let (last_point, last_gradient) = Default::default();
        Self { memory: 10, pairs: Vec::new(), stored: 0, last: None, last_point, last_gradient }
    }
}

impl Lbfgs {
    /// Sets the number of steps remembered, from 1 to 1,000. The default is 10.
    pub fn memory(self, memory: usize) -> Result<Self, Error> {
        require::count("the memory", memory, (1..=1000).contains(&memory), "from 1 to 1000")?;
        Ok(Self { memory, ..self })
    }

    fn remember(&mut self, subproblem: &Subproblem<'_>) {
        let stiffness = subproblem.step_size.recip();
        if let Some(last_stiffness) = self.last.replace(stiffness) {
            if stiffness != last_stiffness {
                for pair in &mut self.pairs[..self.stored] {
                    add_scaled(&mut pair.change, stiffness - last_stiffness, &pair.step);
                    pair.curvature = dot(&pair.step, &pair.change);
                }
            }
            if subproblem.point != self.last_point {
                self.pairs.rotate_right(1);
                self.stored = (self.stored + 1).min(self.memory);
                let pair = &mut self.pairs[0];
                combine(&mut pair.step, subproblem.point, -1.0, &self.last_point);
                combine(&mut pair.change, subproblem.gradient, -stiffness, subproblem.offset);
                add_scaled(&mut pair.change, -1.0, &self.last_gradient);
                add_scaled(&mut pair.change, stiffness, &pair.step);
                pair.curvature = dot(&pair.step, &pair.change);
            } else {
                // The last proposal failed, so the model is not to be trusted.
                self.stored = 0;
            }
            // What is older than a pair without curvature describes another region.
            let convex =
                |pair: &&Pair| pair.curvature > 1e-10 * norm(&pair.step) * norm(&pair.change);
            self.stored = self.pairs[..self.stored].iter().take_while(convex).count();
        }
        self.last_point.copy_from_slice(subproblem.point);
        combine(&mut self.last_gradient, subproblem.gradient, -stiffness, subproblem.offset);
    }
}

impl InnerSolver for Lbfgs {
    fn prepare(&mut self, dimension: usize) {
        let zeros = || vec![0.0; dimension];
        let pair = Pair { step: zeros(), change: zeros(), curvature: 0.0, share: 0.0 };
        self.pairs = vec![pair; self.memory];
        (self.stored, self.last, self.last_point, self.last_gradient) = (0, None, zeros(), zeros());
    }

    fn propose(&mut self, subproblem: &Subproblem<'_>, direction: &mut [f64]) -> f64 {
        if self.pairs.len() != self.memory || self.last_point.len() != subproblem.point.len() {
            self.prepare(subproblem.point.len());
        }
        self.remember(subproblem);
        let pairs = &mut self.pairs[..self.stored];
        let Some(newest) = pairs.first() else { return BallDescent.propose(subproblem, direction) };
        let inverse_curvature = newest.curvature / norm(&newest.change) / norm(&newest.change);

        set_scaled(direction, -1.0, subproblem.gradient);
        for pair in pairs.iter_mut() {
            pair.share = dot(&pair.step, direction) / pair.curvature;
            add_scaled(direction, -pair.share, &pair.change);
        }
        scale(direction, inverse_curvature);
        for pair in pairs.iter().rev() {
            let correction = pair.share - dot(&pair.change, direction) / pair.curvature;
            add_scaled(direction, correction, &pair.step);
        }
        1.0
    }
}
