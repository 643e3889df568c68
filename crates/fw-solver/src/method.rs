//! One iteration, plain or pairwise.

use solver_core::driver::vector::{combine, dot};
use solver_core::driver::{Cursor, Line, Method, Step, require};
use solver_core::sets::{LinearOracle, Membership};
use solver_core::{Error, Objective};

use crate::{ActiveSet, FrankWolfe, StepRule};

pub(crate) struct Iterate<'a, S> {
    solver: &'a FrankWolfe<S>,
    /// p, the oracle's answer.
    vertex: Vec<f64>,
    direction: Vec<f64>,
    lipschitz_estimate: f64,
    step_rule: StepRule,
    /// δₜ.
    oracle_error: f64,
    active: Option<&'a mut ActiveSet>,
}

impl<'a, S> Iterate<'a, S> {
    pub(crate) fn new(
        solver: &'a FrankWolfe<S>,
        start: &[f64],
        active: Option<&'a mut ActiveSet>,
    ) -> Self {
        Self {
            solver,
            vertex: start.to_vec(),
            direction: start.to_vec(),
            lipschitz_estimate: 0.0,
            step_rule: solver.step_rule.clone().unwrap_or_else(StepRule::adaptive),
            oracle_error: 0.0,
            active,
        }
    }
}

impl<O: Objective, S: LinearOracle> Method<O> for Iterate<'_, S> {
    fn certificate(&mut self, cursor: &Cursor<O>, t: usize) -> Result<f64, Error> {
        let error = self.solver.oracle_error.at(t, cursor.initial_value());
        self.oracle_error = require::non_negative("the oracle's error", error)?;
        let (point, gradient) = (cursor.point(), cursor.gradient());
        self.solver.set.minimize_linear(gradient, error, &mut self.vertex);
        combine(&mut self.direction, &self.vertex, -1.0, point);

        let gap =
            require::finite("the gap at the oracle's answer", -dot(gradient, &self.direction))?;
        let moving = gradient.iter().zip(point).zip(&self.direction).filter(|(_, d)| **d != 0.0);
        let rounding = 4.0 * f64::EPSILON * moving.map(|((g, u), _)| (g * u).abs()).sum::<f64>();
        Ok(if gap + error > rounding { gap + error } else { 0.0 })
    }

    fn is_at_rounding(&mut self, cursor: &mut Cursor<O>) -> bool {
        combine(&mut self.direction, &self.vertex, -1.0, cursor.point());
        let place = |step, point: &[f64], trial: &mut [f64]| {
            place_between(step, point, &self.vertex, trial)
        };
        self.oracle_error == 0.0 && cursor.has_rounded_slope(&self.direction, place)
    }

    fn step(&mut self, cursor: &mut Cursor<O>, t: usize) -> Result<Step, Error> {
        let longest = match &mut self.active {
            Some(active) => {
                active.restart_if_large(cursor.point());
                active.pair(cursor.gradient(), &self.vertex, &mut self.direction)
            }
            None => 1.0,
        };
        let mut line = Line::new(&self.direction, dot(cursor.gradient(), &self.direction), longest);
        line.slack =
            require::non_negative("the slack", self.solver.slack.at(t, cursor.initial_value()))?;
        if line.slope >= 0.0 {
            return Ok(Step::Moved(0.0));
        }

        let place = |step, point: &[f64], trial: &mut [f64]| match &self.active {
            Some(active) => active.place(step, trial),
            None => place_between(step, point, &self.vertex, trial),
        };
        let estimate = &mut self.lipschitz_estimate;
        let Some(step) = self.step_rule.choose(cursor, line, t, estimate, place)? else {
            return Ok(Step::SearchFailed);
        };
        let outcome = cursor.accept();
        if let (Some(active), Step::Moved(_)) = (&mut self.active, outcome) {
            active.transfer(step);
        }
        Ok(outcome)
    }
}

/// `(1 − λ)u + λp`, kept between its ends so that rounding cannot cross a bound of the set.
pub(crate) fn place_between(step: f64, point: &[f64], vertex: &[f64], trial: &mut [f64]) {
    for ((trial, &u), &p) in trial.iter_mut().zip(point).zip(vertex) {
        *trial = if step == 1.0 { p } else { (u + step * (p - u)).max(u.min(p)).min(u.max(p)) };
    }
}

/// Checks the set and the start.
pub(crate) fn begin<O: Objective>(
    set: &(impl LinearOracle + Membership),
    objective: O,
    start: Vec<f64>,
) -> Result<Cursor<O>, Error> {
    if !set.is_bounded() {
        return Err(Error::UnboundedSet);
    }
    set.check_start(&start)?;
    Cursor::new(objective, start)
}
