//! Real runs beside their proven bounds. The tests assert these, and the figures draw them.

use std::ops::ControlFlow;

use anyhow::Result;
use fw_solver::{FrankWolfe, L2Ball};
use gd_solver::GradientDescent;
use prox_solver::ProximalPoint;
use solver_core::driver::vector::{add_scaled, dot, norm};
use solver_core::sets::{LinearOracle, Membership};
use solver_core::{Armijo, Iteration, Objective, Schedule, Stop};

/// `½ Σ curvatureᵢ (uᵢ − centreᵢ)²`.
#[derive(Clone, Debug)]
pub struct Bowl {
    /// The eigenvalues.
    pub curvatures: Vec<f64>,
    /// The minimiser.
    pub centre: Vec<f64>,
}

impl Objective for Bowl {
    fn dimension(&self) -> usize {
        self.centre.len()
    }

    fn value(&mut self, point: &[f64]) -> f64 {
        point
            .iter()
            .zip(&self.centre)
            .zip(&self.curvatures)
            .map(|((u, c), a)| 0.5 * a * (u - c) * (u - c))
            .sum()
    }

    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) {
        for (i, slope) in gradient.iter_mut().enumerate() {
            *slope = self.curvatures[i] * (point[i] - self.centre[i]);
        }
    }
}

/// One iterate of a run.
#[derive(Clone, Debug)]
pub struct Visit {
    /// uₜ.
    pub point: Vec<f64>,
    /// f(uₜ).
    pub value: f64,
    /// Its certificate, or NaN.
    pub certificate: f64,
}

/// An observer that keeps each iterate.
pub fn record(visits: &mut Vec<Visit>) -> impl FnMut(&Iteration<'_>) -> ControlFlow<()> {
    |iteration| {
        visits.push(Visit {
            point: iteration.point.to_vec(),
            value: iteration.value,
            certificate: iteration.certificate.unwrap_or(f64::NAN),
        });
        ControlFlow::Continue(())
    }
}

/// The rule that runs exactly this many iterations, short of reaching the solution.
pub fn iterations(count: usize) -> Result<Stop> {
    Ok(Stop::default().absolute_tolerance(0.0)?.max_iterations(count))
}

/// `(what was measured, its bound)` for `t = 1, 2, …`.
pub type Bounded = Vec<(f64, f64)>;

/// Gradient descent with the step `1/L`: the excess, and `(1 − μ/L)ᵗ` of the first.
pub fn gradient_descent() -> Result<Bounded> {
    let (mut bowl, mut visits) =
        (Bowl { curvatures: vec![1.0, 4.0, 20.0], centre: vec![3.0, 1.0, 1.0] }, Vec::new());
    let solver = GradientDescent::new()
        .step_rule(gd_solver::StepRule::fixed(1.0 / 20.0)?)
        .stop(iterations(100)?);
    solver.minimize_observed(&mut bowl, [0.0; 3], record(&mut visits))?;
    Ok((1..visits.len())
        .map(|t| (visits[t].value, visits[0].value * libm::pow(1.0 - 1.0 / 20.0, t as f64)))
        .collect())
}

/// Theorem 4.1.1, for Algorithm 3 with γ held at 2: the least `‖∇f‖²`, and `(2f(u₀) + Σρₜ/γ)/(γT)`.
pub fn proximal_point() -> Result<Bounded> {
    let (step_size, slack) = (2.0, Schedule::geometric(0.01, 0.5)?);
    let (mut bowl, mut visits) =
        (Bowl { curvatures: vec![0.002, 0.01, 0.5], centre: vec![10.0, 20.0, 0.3] }, Vec::new());
    let solver =
        ProximalPoint::adaptive().step_size_range(step_size..=step_size)?.slack(slack.clone());
    solver.max_inner_iterations(10_000)?.stop(iterations(300)?).minimize_observed(
        &mut bowl,
        [0.0; 3],
        record(&mut visits),
    )?;

    let (mut least, mut budget) = (f64::INFINITY, 2.0 * visits[0].value);
    let bounded = (1..visits.len()).map(|t| {
        least = least.min(visits[t].certificate * visits[t].certificate);
        budget += slack.at(t - 1, 0.0) / step_size;
        (least, budget / (step_size * t as f64))
    });
    Ok(bounded.collect())
}

/// The unit ball, with an oracle that errs by all that `allowed(gradient, δₜ)` grants.
#[derive(Debug)]
pub struct SloppyBall<F>(pub F);

impl<F: Fn(&[f64], f64) -> f64> LinearOracle for SloppyBall<F> {
    fn minimize_linear(&self, gradient: &[f64], error: f64, output: &mut [f64]) {
        let length = norm(gradient).max(f64::MIN_POSITIVE);
        let reach = (1.0 - self.0(gradient, error) / length).max(0.0);
        output.iter_mut().zip(gradient).for_each(|(p, g)| *p = -reach * g / length);
    }
}

impl<F> Membership for SloppyBall<F> {
    fn contains(&self, point: &[f64]) -> bool {
        L2Ball::new(1.0).is_ok_and(|ball| ball.contains(point))
    }
}

/// How the oracle of [`strongly_convex_frank_wolfe`] errs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OracleError {
    /// Not at all.
    None,
    /// By `μ · min(hₜ, hₜ^1.5)`.
    Relative,
    /// By the theorem's schedule.
    Scheduled,
}

/// Theorem 5.1.2, with the minimiser on the sphere, which is the hard case: the excess, and `C/t²`.
pub fn strongly_convex_frank_wolfe(error: OracleError) -> Result<Bounded> {
    let (mut bowl, start) =
        (Bowl { curvatures: vec![1.0, 1.5], centre: vec![0.6, 0.8] }, [0.0, -1.0]);
    let share = 0.5;
    let d = share * (1.0 - share) / (4.0 * std::f64::consts::SQRT_2 * 1.5);
    let mu = if error == OracleError::Relative { 0.25 * d / (d + 1.0) } else { 0.0 };
    let contraction: f64 = 1.0 - share + mu;
    let first = (contraction.sqrt() / (1.0 - contraction.sqrt())).floor() + 1.0;
    // No excess is above the first, so that one stands in for h₁ and hₜ.
    let excess = bowl.value(&start);
    let constant = (36.0 / libm::pow(d - mu * (d + 1.0), 2.0)).max(excess * first * first);

    let schedule = Schedule::from_fn(move |t| {
        let (t, next) = (t as f64, (t + 1) as f64 * (t + 1) as f64);
        let allowed = (9.0 * constant / (t * t * next))
            .min((1.0 - contraction * next / (t * t)) * constant / next);
        if error == OracleError::Scheduled && t >= first {
            allowed / (1.0 + d * excess.sqrt())
        } else {
            0.0
        }
    });
    let curvatures = bowl.curvatures.clone();
    let ball = SloppyBall(|gradient: &[f64], scheduled| {
        let excess: f64 = gradient.iter().zip(&curvatures).map(|(g, a)| 0.5 * g * g / a).sum();
        scheduled + mu * excess.min(excess * excess.sqrt())
    });
    let rule = fw_solver::StepRule::armijo(Armijo::default().sufficient_decrease(share)?);
    let mut visits = Vec::new();
    FrankWolfe::new(ball)
        .step_rule(rule)
        .oracle_error(schedule)
        .stop(iterations(3000)?)
        .minimize_observed(&mut bowl, start, record(&mut visits))?;
    Ok((1..visits.len()).map(|t| (visits[t].value, constant / (t * t) as f64)).collect())
}

/// Theorem 5.1.1, on `Σ|uᵢ − cᵢ|^1.5 / 1.5`, whose gradient is ½-Hölder: the least exact gap, and
/// the bound of order `T^(−1/3)` that summing Armijo's decreases gives.
pub fn holder_frank_wolfe() -> Result<Bounded> {
    let (centre, start, share) = ([0.5, -0.3], [-0.6, 0.8], 0.5);
    let slopes =
        |u: &[f64]| [0, 1].map(|i| (u[i] - centre[i]).abs().sqrt().copysign(u[i] - centre[i]));
    let value = |u: &[f64]| (0..2).map(|i| (u[i] - centre[i]) * slopes(u)[i] / 1.5).sum();
    let mut objective =
        solver_core::objective(2, value, |u, gradient| gradient.copy_from_slice(&slopes(u)));
    let (small, mut visits) = (Schedule::geometric(0.05, 0.5)?, Vec::new());
    let rule = fw_solver::StepRule::armijo(Armijo::default().sufficient_decrease(share)?);
    let solver = FrankWolfe::new(SloppyBall(|_: &[f64], error| error))
        .step_rule(rule)
        .slack(small.clone())
        .oracle_error(small.clone());
    solver.stop(iterations(400)?).minimize_observed(&mut objective, start, record(&mut visits))?;

    // L = √2 · 2^¼ and the diameter is 2. Each step decreases f by σλĝ − νₜ, with
    // λ ≥ min(1, ½(1.5(1 − σ)ĝ / (L · 2^1.5))²), and the last half of them share f(u₀) + Σνₜ.
    let stiffness = libm::pow(2.0, 0.75) * libm::pow(2.0, 1.5) / (1.5 * (1.0 - share));
    let mut least = f64::INFINITY;
    let bounded = visits.iter().enumerate().map(|(t, Visit { point, .. })| {
        least = least.min(dot(&slopes(point), point) + norm(&slopes(point)));
        let mean_decrease = (visits[0].value + 0.1) / (share * (t + 1) as f64 / 2.0);
        (
            least,
            mean_decrease.max(libm::cbrt(2.0 * mean_decrease * stiffness * stiffness))
                + small.at(t / 2, 0.0),
        )
    });
    Ok(bounded.collect())
}

/// `½‖Ax − b‖²` for a random A of 200 rows and 1,000 columns, and a noisy b from ten of them.
pub fn sparse_least_squares() -> impl Objective {
    let (rows, columns) = (200, 1000);
    let design = data_gen::uniform(0.12, 1).take(rows * columns).collect::<Vec<_>>();
    let mut labels = data_gen::uniform(0.002, 2).take(rows).collect::<Vec<_>>();
    design.chunks(rows).step_by(100).for_each(|column| add_scaled(&mut labels, 0.12, column));
    let transposed = design.clone();
    let residuals = move |u: &[f64]| {
        let mut residuals: Vec<f64> = labels.iter().map(|label| -label).collect();
        for (column, &factor) in design.chunks(rows).zip(u).filter(|(_, u)| **u != 0.0) {
            add_scaled(&mut residuals, factor, column);
        }
        residuals
    };
    let again = residuals.clone();
    solver_core::objective(
        columns,
        move |u| 0.5 * libm::pow(norm(&residuals(u)), 2.0),
        move |u, gradient| {
            let residuals = again(u);
            gradient
                .iter_mut()
                .zip(transposed.chunks(rows))
                .for_each(|(slope, column)| *slope = dot(column, &residuals));
        },
    )
}
