//! One network's spell of training by a first-order solver.

use std::ops::ControlFlow;

use fnn_model::{Matrix, Risk, Sampling, Squared};
use gd_solver::{Adam, Iteration, Schedule, Solution, Stop, StopReason};

use super::problem::{Problem, Sample};
use crate::ensemble::Member;
use crate::{ArgumentError, Error};

/// A whole budget's steps for each network, counted as 64 rows through 5,000 parameters.
const STEPS: f64 = 7500.0;
/// The share of a spell over which Adam's rate rises. It then falls to 0.
const WARM_UP: f64 = 0.05;

/// One spell of training.
#[derive(Clone, Copy)]
pub(super) struct Spell<'a> {
    /// The weight of each row.
    pub(super) weights: &'a [f64],
    /// The deviation of the sound residuals so far.
    pub(super) noise: f64,
    /// Each member's gradients.
    pub(super) steps: usize,
    /// Which spell this is, from 0.
    pub(super) round: u64,
}

impl<'a> Spell<'a> {
    /// A first spell, which spends this share of the budget.
    pub(super) fn new(problem: &Problem<'_>, weights: &'a [f64], noise: f64, share: f64) -> Self {
        Self { weights, noise, steps: (STEPS * problem.budget() * share) as usize, round: 0 }
    }
}

pub(super) const STAGE: &str = "cross-validated networks";

/// One member's spell.
pub(super) struct Run<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) sample: &'a Sample<'a>,
    pub(super) weights: &'a [f64],
    pub(super) spell: Spell<'a>,
    pub(super) member: &'a Member,
    pub(super) decay: f64,
}

impl Run<'_> {
    pub(super) fn risk<'a>(
        &'a self,
        labels: &'a [f64],
        loss: impl fnn_model::Loss + 'a,
    ) -> Result<Risk<'a>, Error> {
        let inputs = self.member.view(&self.sample.features)?;
        let risk = Risk::new(&self.member.network, inputs, Matrix::column(labels), loss)?
            .weights(self.weights)?;
        Ok(match self.problem.settings.ridge {
            Some(ridge) => risk.penalty(ridge, Squared)?,
            None => risk,
        })
    }

    pub(super) fn observer(&self) -> impl Fn(&Iteration<'_>) -> ControlFlow<()> {
        |_| self.problem.report(STAGE).map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }

    pub(super) fn adam(&self, seed: u64) -> Result<Vec<f64>, Error> {
        let Spell { steps, noise, round, .. } = self.spell;
        let rate = if round < 2 { 0.006 } else { 0.003 };
        let rows = self.weights.iter().filter(|&&weight| weight > 0.0).count();
        let batch = if rows > 3000 { 128 } else { 32 };

        let size = (self.member.parameters.len() as f64 / 5000.0).clamp(1.0, 2.5)
            * ((batch + 16) as f64 / 80.0);
        let steps = (steps as f64 / size) as usize + 1;
        let mut risk = self
            .risk(&self.sample.labels, self.problem.loss(1.0, 1.2 * noise)?)?
            .minibatch(batch.min(rows), Sampling::Epochs, seed)?
            .values_on_batch();

        let schedule = Schedule::from_fn(move |t| {
            let done = (t + 1) as f64 / steps as f64;
            rate * (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP)).max(0.0)
        });
        let decay = if self.problem.settings.ridge.is_some() { 0.0 } else { self.decay };
        let adam = Adam::new()
            .step_size(schedule)
            .square_momentum(0.99)?
            .weight_decay(decay)?
            .stop(Stop::default().max_iterations(steps));
        finished(adam.minimize_observed(&mut risk, self.member.parameters.clone(), self.observer()))
    }
}

/// The data are finite and standardised, so only divergence can make a run fail.
pub(super) fn finished(outcome: Result<Solution, ArgumentError>) -> Result<Vec<f64>, Error> {
    match outcome {
        Ok(Solution { reason: StopReason::Observer, .. }) => Err(Error::Interrupted),
        Ok(Solution { reason: StopReason::NotFinite, .. }) | Err(_) => Err(Error::Diverged),
        Ok(solution) => Ok(solution.point),
    }
}
