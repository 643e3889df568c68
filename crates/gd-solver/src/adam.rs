use std::ops::ControlFlow;

use solver_core::driver::{Cursor, Method, Step, require, run, vector};
use solver_core::{Error, Iteration, Objective, Schedule, Solution, Stop};

/// Adam (Kingma and Ba, 2015), with decoupled weight decay (Loshchilov and Hutter, 2019).
///
/// It evaluates the objective only at the start and the end, so an observer sees NaN for the value
/// in between, and it cannot back off from a point where the objective is undefined. Each step
/// moves each variable by about the step size, so scale the variables to about 1.
///
/// ```
/// use gd_solver::{Adam, Schedule, Stop, objective};
/// let mut bowl = objective(1, |u| (u[0] - 2.0) * (u[0] - 2.0), |u, g| g[0] = 2.0 * (u[0] - 2.0));
/// let adam = Adam::new().step_size(Schedule::cosine(0.1, 500)?).stop(Stop::default().max_iterations(500));
/// assert!(adam.minimize(&mut bowl, [0.0])?.value < 1e-12);
/// # Ok::<(), gd_solver::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Adam {
    step_size: Schedule,
    momentum: f64,
    square_momentum: f64,
    weight_decay: f64,
    stop: Stop,
}

impl Default for Adam {
    fn default() -> Self {
        Self::new()
    }
}

impl Adam {
    /// Adam with the usual constants.
    pub fn new() -> Self {
        let (step_size, stop) = (Schedule::from_fn(|_| 1e-3), Stop::default());
        Self { step_size, momentum: 0.9, square_momentum: 0.999, weight_decay: 0.0, stop }
    }

    /// Sets the learning rate ηₜ, at least 0. The default is `1e-3`.
    pub fn step_size(self, step_size: Schedule) -> Self {
        Self { step_size, ..self }
    }

    /// Sets β₁, strictly between 0 and 1. The default is 0.9.
    pub fn momentum(self, momentum: f64) -> Result<Self, Error> {
        Ok(Self { momentum: require::fraction("the momentum", momentum)?, ..self })
    }

    /// Sets β₂, strictly between 0 and 1. The default is 0.999.
    pub fn square_momentum(self, momentum: f64) -> Result<Self, Error> {
        Ok(Self { square_momentum: require::fraction("the square momentum", momentum)?, ..self })
    }

    /// Shrinks the point by `ηₜ · decay` at each step: at least 0. The default is 0.
    pub fn weight_decay(self, decay: f64) -> Result<Self, Error> {
        Ok(Self { weight_decay: require::non_negative("the weight decay", decay)?, ..self })
    }

    /// Sets when the run ends.
    pub fn stop(self, stop: Stop) -> Self {
        Self { stop, ..self }
    }

    /// Minimises `objective` from `start`.
    pub fn minimize(
        &self,
        objective: &mut dyn Objective,
        start: impl Into<Vec<f64>>,
    ) -> Result<Solution, Error> {
        self.minimize_observed(objective, start, |_| ControlFlow::Continue(()))
    }

    /// Minimises, and shows each iterate to `observer`, which may stop the run.
    pub fn minimize_observed(
        &self,
        objective: &mut dyn Objective,
        start: impl Into<Vec<f64>>,
        observer: impl FnMut(&Iteration<'_>) -> ControlFlow<()>,
    ) -> Result<Solution, Error> {
        let mut cursor = Cursor::new(objective, start.into())?;
        let [means, squares, moves] = [(); 3].map(|()| vec![0.0; cursor.point().len()]);
        let mut moments = Moments { adam: self, means, squares, moves, unfilled: (1.0, 1.0) };
        run(&mut moments, &mut cursor, &self.stop, observer)
    }
}

struct Moments<'a> {
    adam: &'a Adam,
    means: Vec<f64>,
    squares: Vec<f64>,
    moves: Vec<f64>,
    /// `(β₁ᵗ, β₂ᵗ)`: the share of each average that is still its initial zero.
    unfilled: (f64, f64),
}

/// ε², which keeps the step finite where the gradient vanishes.
const LEAST_SQUARE: f64 = 1e-16;

/// The moments and weights of a dead unit decay for ever, and subnormal arithmetic is slow.
#[inline(always)]
fn flush(value: f64) -> f64 {
    if value.abs() < 1e-60 { 0.0 } else { value }
}

/// `1/√x` to four digits, which is plenty for a step size: a guess from the halved exponent, and
/// two Newton steps. It is several times as fast as a root and a division.
#[inline(always)]
fn rough_inverse_root(x: f64) -> f64 {
    let guess = f64::from_bits((0x5FE7_u64 << 48).wrapping_sub(x.to_bits() >> 1));
    let refine = |y: f64| y * (-0.5 * x * y).mul_add(y, 1.5);
    refine(refine(guess))
}

impl<O: Objective> Method<O> for Moments<'_> {
    fn step(&mut self, cursor: &mut Cursor<O>, t: usize) -> Result<Step, Error> {
        let &Adam { momentum, square_momentum, weight_decay, .. } = self.adam;
        let rate = require::non_negative(
            "the step size",
            self.adam.step_size.at(t, cursor.initial_value()),
        )?;
        self.unfilled =
            (flush(self.unfilled.0 * momentum), flush(self.unfilled.1 * square_momentum));
        let gain = rate * (1.0 - self.unfilled.1).sqrt() / (1.0 - self.unfilled.0);
        let decay = rate * weight_decay;

        let state = self.means.iter_mut().zip(&mut self.squares).zip(&mut self.moves);
        cursor.shift(|point, gradient| {
            lane_math::vectorize(
                point,
                #[inline(always)]
                move |point| {
                    for ((u, &g), ((mean, square), change)) in
                        point.iter_mut().zip(gradient).zip(state)
                    {
                        *mean = flush(momentum.mul_add(*mean - g, g));
                        let target = g.mul_add(g, LEAST_SQUARE);
                        *square = square_momentum.mul_add(*square - target, target);
                        *change = (gain * *mean).mul_add(rough_inverse_root(*square), decay * *u);
                        *u = flush(*u - *change);
                    }
                },
            );
        });
        Ok(Step::Moved(vector::norm(&self.moves)))
    }
}
