use std::mem::swap;

use super::{Step, require, vector};
use crate::{Error, Evaluations, Objective};

/// The current point of a run, with its value and gradient, and one trial point.
///
/// It counts the calls of the objective, and repeats none.
#[derive(Debug)]
pub struct Cursor<O> {
    objective: O,
    here: Site,
    trial: Site,
    initial_value: f64,
    evaluations: Evaluations,
}

#[derive(Clone, Debug)]
struct Site {
    point: Vec<f64>,
    value: f64,
    gradient: Vec<f64>,
    /// `None` while the gradient is out of date.
    gradient_norm: Option<f64>,
}

impl Site {
    fn update_gradient(&mut self, objective: &mut impl Objective, evaluations: &mut Evaluations) {
        if self.gradient_norm.is_none() {
            evaluations.gradients += 1;
            objective.gradient(&self.point, &mut self.gradient);
            self.gradient_norm = Some(vector::norm(&self.gradient));
        }
    }
}

impl<O: Objective> Cursor<O> {
    /// A cursor at `start`, which must be finite, of the right length, and have a finite value.
    pub fn new(objective: O, start: Vec<f64>) -> Result<Self, Error> {
        require::length("the start", start.len(), objective.dimension())?;
        for &coordinate in &start {
            require::finite("a coordinate of the start", coordinate)?;
        }
        let gradient = vec![0.0; start.len()];
        let here = Site { point: start, value: f64::NAN, gradient, gradient_norm: None };
        let (trial, evaluations) = (here.clone(), Evaluations::default());
        let mut cursor = Self { objective, here, trial, initial_value: f64::NAN, evaluations };
        let value = cursor.known_value();
        cursor.check()?;
        cursor.initial_value = require::finite("the objective at the start", value)?;
        Ok(cursor)
    }

    /// Hands over the error of the caller's function, if it has failed.
    pub fn check(&mut self) -> Result<(), Error> {
        require::no_failure(self.objective.take_failure())
    }

    /// The objective.
    pub fn objective(&self) -> &O {
        &self.objective
    }

    /// The objective, to change it. The value and the gradient are then out of date.
    pub fn objective_mut(&mut self) -> &mut O {
        (self.here.value, self.here.gradient_norm) = (f64::NAN, None);
        &mut self.objective
    }

    /// u.
    pub fn point(&self) -> &[f64] {
        &self.here.point
    }

    /// f(u), or NaN while it is out of date.
    pub fn value(&self) -> f64 {
        self.here.value
    }

    /// f(u), evaluated now if it is out of date.
    pub fn known_value(&mut self) -> f64 {
        if self.here.value.is_nan() {
            self.evaluations.values += 1;
            self.here.value = self.objective.value(&self.here.point);
        }
        self.here.value
    }

    /// f(u₀).
    pub fn initial_value(&self) -> f64 {
        self.initial_value
    }

    /// The change in f(u) that may be nothing but rounding.
    pub fn rounding(&self) -> f64 {
        1e-12 * self.here.value.abs()
    }

    /// ∇f(u), as of the last [`update_gradient`](Self::update_gradient).
    pub fn gradient(&self) -> &[f64] {
        &self.here.gradient
    }

    /// ‖∇f(u)‖, or NaN while the gradient is out of date.
    pub fn gradient_norm(&self) -> f64 {
        self.here.gradient_norm.unwrap_or(f64::NAN)
    }

    /// Evaluates the gradient, if it is out of date.
    pub fn update_gradient(&mut self) {
        self.here.update_gradient(&mut self.objective, &mut self.evaluations);
    }

    /// The calls of the objective so far.
    pub fn evaluations(&self) -> Evaluations {
        self.evaluations
    }

    /// Has `place(point, trial)` write a trial point, and returns the objective there, or NaN if
    /// either is not finite.
    pub fn probe(&mut self, place: impl FnOnce(&[f64], &mut [f64])) -> f64 {
        place(&self.here.point, &mut self.trial.point);
        (self.trial.value, self.trial.gradient_norm) = (f64::NAN, None);
        if self.trial.point.iter().all(|coordinate| coordinate.is_finite()) {
            self.evaluations.values += 1;
            let value = self.objective.value(&self.trial.point);
            self.trial.value = if value.is_finite() { value } else { f64::NAN };
        }
        self.trial.value
    }

    /// Moves to the trial point.
    pub fn accept(&mut self) -> Step {
        if self.trial.value.is_nan() {
            return Step::NotFinite;
        }
        swap(&mut self.here, &mut self.trial);
        Step::Moved(vector::distance(&self.here.point, &self.trial.point))
    }

    /// Has `update(point, gradient)` move the point in place, without evaluating the objective.
    pub fn shift<R>(&mut self, update: impl FnOnce(&mut [f64], &[f64]) -> R) -> R {
        (self.here.value, self.here.gradient_norm) = (f64::NAN, None);
        update(&mut self.here.point, &self.here.gradient)
    }

    pub(crate) fn trial(&self) -> &[f64] {
        &self.trial.point
    }

    pub(crate) fn trial_slope(&mut self, direction: &[f64]) -> f64 {
        vector::dot(self.gradients().1, direction)
    }

    /// The gradients here and at the trial point.
    pub(super) fn gradients(&mut self) -> (&[f64], &[f64]) {
        self.trial.update_gradient(&mut self.objective, &mut self.evaluations);
        (&self.here.gradient, &self.trial.gradient)
    }

    pub(crate) fn redraw(&mut self) {
        if self.objective.redraw() {
            self.here.gradient_norm = None;
            if !self.objective.has_exact_value() && !self.here.value.is_nan() {
                self.here.value = f64::NAN;
                self.known_value();
            }
        }
    }
}

/// A line to search: `u + λd`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Line<'a> {
    /// d.
    pub direction: &'a [f64],
    /// The derivative along d at `λ = 0`, with the added term.
    pub slope: f64,
    /// λ₀.
    pub first_step: f64,
    /// A rise that the test forgives. It starts as 0.
    pub slack: f64,
    /// `(a, b)` of a term `aλ + bλ²` that is added to the objective. It starts as `(0, 0)`.
    pub added: (f64, f64),
}

impl<'a> Line<'a> {
    /// The line along `direction`.
    pub fn new(direction: &'a [f64], slope: f64, first_step: f64) -> Self {
        Self { direction, slope, first_step, slack: 0.0, added: (0.0, 0.0) }
    }

    /// Writes `point + step · d` to `trial`.
    pub fn place(&self, step: f64, point: &[f64], trial: &mut [f64]) {
        vector::combine(trial, point, step, self.direction);
    }
}
