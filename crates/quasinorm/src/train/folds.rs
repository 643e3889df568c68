//! Families of networks that each leave out one fold of the rows, trained by a first-order solver.

use std::ops::ControlFlow;

use fnn_model::{Matrix, Quasinorm, Risk, Sampling, Squared};
use fw_solver::{FrankWolfe, L1Ball, Projection};
use gd_solver::{Adam, Iteration, Schedule, Stop};
use prox_solver::ProximalPoint;
use rand::RngExt;
use rayon::prelude::*;

use super::problem::{Candidate, Problem, Sample};
use crate::ensemble::{Family, Member};
use crate::features::Features;
use crate::{Activation, Error, Regressor, Solver, k};
use solver_core::driver::require;

/// The most features that a family holds in memory. A larger table is sampled.
const MOST_VALUES: usize = 12_000_000;

pub(super) const FOLDS: usize = 4;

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
        Self {
            weights,
            noise,
            steps: (k("TOTAL", 7500.0) * problem.budget() * share) as usize,
            round: 0,
        }
    }
}

/// An untrained family, with one network for each fold.
pub(super) fn family(
    problem: &Problem<'_>,
    features: Features,
    hidden: &[usize],
    activation: Activation,
    solver: Solver,
) -> Result<Family, Error> {
    let shape = Member::new(features.width(problem.inputs.width()), hidden, activation)?;
    let size = shape.parameters.len();
    require::that(
        "the number of parameters",
        size as f64,
        size <= Regressor::MAX_PARAMETERS,
        "at most a million",
    )?;
    let mut random = problem.random(size as u64);
    Ok(Family {
        features,
        solver,
        members: (0..FOLDS).map(|_| shape.clone().seeded(random.random())).collect(),
    })
}

/// A sample's weights, with those of one fold set to 0.
pub(super) fn without_fold(mut weights: Vec<f64>, fold: usize) -> Vec<f64> {
    weights[fold..].iter_mut().step_by(FOLDS).for_each(|weight| *weight = 0.0);
    weights
}

/// The prediction of each row of the sample, by the member that left out its fold.
pub(super) fn held_out(members: &[Member], sample: &Sample<'_>) -> Result<Vec<f64>, Error> {
    let mut held_out = vec![0.0; sample.rows.len()];
    for (fold, Member { network, parameters, .. }) in members.iter().enumerate() {
        let (rows, width) = ((sample.rows.len() - fold).div_ceil(FOLDS), network.inputs());
        let own =
            Matrix::strided(&sample.features[fold * width..], (rows, width), (FOLDS * width, 1))?;
        held_out[fold..]
            .iter_mut()
            .step_by(FOLDS)
            .zip(network.predict(parameters, own)?)
            .for_each(|(slot, z)| *slot = z);
    }
    Ok(held_out)
}

/// Trains each member without its fold, which it then predicts.
pub(super) fn cross_train(
    problem: &Problem<'_>,
    mut family: Family,
    spell: Spell<'_>,
) -> Result<Candidate, Error> {
    let sample = train(problem, &mut family, spell, true)?;
    let predictions = held_out(&family.members, &sample)?;
    problem.candidate(family, &sample, &predictions)
}

/// Trains each member on all the rows, or on all but its fold.
pub(super) fn train<'a>(
    problem: &Problem<'a>,
    family: &mut Family,
    spell: Spell<'_>,
    hold_out: bool,
) -> Result<Sample<'a>, Error> {
    let solver = family.solver;
    let most_rows = if solver == Solver::Adam {
        MOST_VALUES / family.members[0].network.inputs()
    } else {
        20_000
    };
    let sample = problem.sample(&family.features, most_rows);
    let decay =
        if matches!(family.features, Features::Ramps(_)) { k("WD2", 0.2) } else { k("WD", 0.15) };
    family.members.par_iter_mut().enumerate().try_for_each(|(fold, member)| {
        let weights = sample.pick(spell.weights);
        let weights = if hold_out { without_fold(weights, fold) } else { weights };
        if weights.iter().any(|&weight| weight > 0.0) {
            let run = Run { problem, sample: &sample, weights: &weights, spell, member, decay };
            let seed = problem.random(400 + 10 * spell.round + fold as u64).random();
            member.parameters =
                if solver == Solver::Adam { run.adam(seed) } else { run.two_stages(solver) }?;
        }
        problem.report(STAGE)
    })?;
    Ok(sample)
}

const STAGE: &str = "cross-validated networks";

/// One member's spell.
struct Run<'a> {
    problem: &'a Problem<'a>,
    sample: &'a Sample<'a>,
    weights: &'a [f64],
    spell: Spell<'a>,
    member: &'a Member,
    decay: f64,
}

impl Run<'_> {
    fn risk<'a>(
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

    fn observer(&self) -> impl Fn(&Iteration<'_>) -> ControlFlow<()> {
        |_| self.problem.report(STAGE).map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }

    fn adam(&self, seed: u64) -> Result<Vec<f64>, Error> {
        let Spell { steps, noise, round, .. } = self.spell;
        let rate = if round < 2 { k("LR", 0.015) } else { k("LR3", 0.006) };
        let rows = self.weights.iter().filter(|&&weight| weight > 0.0).count();
        let batch = if rows > 3000 { k("B2", 128.0) } else { k("B", 32.0) } as usize;
        // The budget counts steps of 64 rows through 5,000 parameters.
        let size = (self.member.parameters.len() as f64 / 5000.0).clamp(1.0, 4.0)
            * ((batch + 16) as f64 / 80.0);
        let steps = (steps as f64 / size) as usize + 1;
        let mut risk = self
            .risk(&self.sample.labels, self.problem.loss(k("P1", 1.0), k("AS", 0.5) * noise)?)?
            .minibatch(batch.min(rows), Sampling::Epochs, seed)?;
        let warm = k("WARM", 0.05);
        let schedule = Schedule::from_fn(move |t| {
            let done = (t + 1) as f64 / steps as f64;
            rate * (done / warm).min((1.0 - done) / (1.0 - warm)).max(0.0)
        });
        let decay = if self.problem.settings.ridge.is_some() { 0.0 } else { self.decay };
        let adam = Adam::new()
            .step_size(schedule)
            .square_momentum(k("B2M", 0.99))?
            .weight_decay(decay)?
            .stop(Stop::default().max_iterations(steps));
        finished(adam.minimize_observed(&mut risk, self.member.parameters.clone(), self.observer()))
    }

    /// The thesis's recipe. One wild label would ruin its least-squares stage, which therefore sees
    /// the labels clipped.
    fn two_stages(&self, solver: Solver) -> Result<Vec<f64>, Error> {
        let settings = self.problem.settings;
        let clipped: Vec<f64> =
            self.sample.labels.iter().map(|label| label.clamp(-2.0, 2.0)).collect();
        let scale =
            settings.loss_scale.map_or(0.05, |scale| (scale / self.problem.units.scale).min(1e30));
        let robust = Quasinorm::new(settings.p.unwrap_or(0.75))?.smoothing(scale * scale)?;
        let stages = [
            (&clipped, Quasinorm::new(2.0)?, self.spell.steps / 50),
            (&self.sample.labels, robust, self.spell.steps),
        ];

        let mut point = self.member.parameters.clone();
        let ball = L1Ball::new(settings.radius.unwrap_or(2.0 * point.len() as f64))?;
        for (labels, loss, steps) in stages {
            let (mut risk, stop) = (self.risk(labels, loss)?, Stop::default().max_gradients(steps));
            point = finished(if solver == Solver::FrankWolfe {
                ball.project(&mut point);
                FrankWolfe::new(ball).pairwise().stop(stop).minimize_observed(
                    &mut risk,
                    point,
                    self.observer(),
                )
            } else {
                ProximalPoint::new().max_inner_iterations(30)?.stop(stop).minimize_observed(
                    &mut risk,
                    point,
                    self.observer(),
                )
            })?;
        }
        Ok(point)
    }
}

/// The data are finite and standardised, so only divergence can make a run fail.
fn finished(outcome: Result<gd_solver::Solution, gd_solver::Error>) -> Result<Vec<f64>, Error> {
    outcome
        .ok()
        .filter(|solution| solution.reason != gd_solver::StopReason::NotFinite)
        .map(|solution| solution.point)
        .ok_or(Error::Diverged)
}
