//! The thesis's recipe: least squares, and then the p-quasinorm from where that ended.

use std::ops::ControlFlow;

use fnn_model::{Matrix, Objective, Quasinorm, Risk, Squared};
use fw_solver::{FrankWolfe, Iteration, L1Ball, Projection, Solution, Stop, StopReason};
use prox_solver::ProximalPoint;
use solver_core::driver::require;

use super::newton::Sample;
use super::{Candidate, Dense, DenseNetwork, Design, Ensemble, Family, Phase, Round, Transform};
use crate::folds::Fold;
use crate::random::Stream;
use crate::{Activation, Error, Regressor, Solver};

pub(super) struct TwoStage;

const STAGE: &str = "networks, in two stages";
/// Every step takes all the rows, so a larger table is sampled.
const MOST_ROWS: usize = 20_000;
const DEFAULT_HIDDEN: [usize; 1] = [20];
/// The thesis's exponent.
const DEFAULT_P: f64 = 0.75;
/// The root of the loss's ε, in the labels' scales.
const DEFAULT_SMOOTHING: f64 = 0.05;
/// One wild label would ruin the least-squares stage, which sees none beyond this many scales.
const LABEL_LIMIT: f64 = 2.0;
/// That stage's smooth loss is the quicker to descend, so it gets as many gradients as the second, times this.
const FIRST_STAGE_SHARE: f64 = 1.0;
/// The multiples of the budget that each solver gets. Frank-Wolfe moves only two parameters a step.
const PROXIMAL_BUDGET: f64 = 0.4;
const FRANK_WOLFE_BUDGET: f64 = 3.0;
/// A proximal subproblem need not be solved exactly.
const MOST_INNER_ITERATIONS: usize = 30;
/// The default radius of the ℓ1 ball, for each parameter.
const RADIUS_A_PARAMETER: f64 = 0.5;
/// Frank-Wolfe counts the first layer's parameters in units this large. It moves only the steepest
/// parameter, and would hardly ever choose those of a sharp unit, which are large and flat.
const STRETCH: f64 = 10.0;

impl Family for TwoStage {
    fn cross_validate(&mut self, round: &Round<'_>) -> Result<Option<Candidate>, Error> {
        if round.phase != Phase::Main {
            return Ok(None);
        }
        let members = round.each_fold(|fold| train(round, fold))?;
        round
            .candidate(Ensemble::Dense { solver: round.problem.settings.solver, members })
            .map(Some)
    }

    fn finish(&self, round: &Round<'_>, ensemble: Ensemble, _: f64) -> Result<Ensemble, Error> {
        Ok(round.without_early_members(ensemble))
    }
}

fn train(round: &Round<'_>, fold: usize) -> Result<Dense, Error> {
    let settings = round.problem.settings;
    let rows = round.rows(Fold::Without(fold), MOST_ROWS);
    let hidden = settings.hidden.as_deref().unwrap_or(&DEFAULT_HIDDEN);
    let number = if hidden.is_empty() { Transform::Plain } else { Transform::Softened };
    let design = Design::dense(round, Fold::Without(fold), &rows, Regressor::MAX_INPUTS, &number);
    let blank =
        DenseNetwork::new(design.width(), hidden, settings.activation.unwrap_or(Activation::Tanh))?;
    let size = blank.parameters.len();
    require::count(
        "the number of parameters",
        size,
        size <= Regressor::MAX_PARAMETERS,
        "at most a million",
    )?;
    let mut network = blank.seeded(Stream::TwoStageStart.seed(settings.seed, fold));

    let sample = Sample::new(round, &design, &rows);
    let clipped: Vec<f64> =
        sample.labels.iter().map(|label| label.clamp(-LABEL_LIMIT, LABEL_LIMIT)).collect();
    let smoothing = round.loss_scale(DEFAULT_SMOOTHING);
    let robust =
        Quasinorm::new(settings.p.unwrap_or(DEFAULT_P))?.smoothing(smoothing * smoothing)?;
    let multiple =
        if settings.solver == Solver::FrankWolfe { FRANK_WOLFE_BUDGET } else { PROXIMAL_BUDGET };
    let gradients = multiple * round.problem.budget.two_stage_gradients;
    let stages = [
        (&clipped, Quasinorm::new(2.0)?, FIRST_STAGE_SHARE * gradients),
        (&sample.labels, robust, gradients),
    ];
    for (labels, loss, gradients) in stages {
        let risk = Risk::new(
            &network.shape,
            network.view(&sample.columns)?,
            Matrix::column(labels),
            loss,
        )?;
        let mut risk = risk.weights(&sample.weights)?;
        if let Some(ridge) = settings.ridge {
            risk = risk.penalty(ridge, Squared)?;
        }
        network.parameters =
            minimize(round, &network, risk, Stop::default().max_gradients(gradients as usize))?;
    }
    Ok(Dense { design, network })
}

/// The parameters after one stage.
fn minimize(
    round: &Round<'_>,
    network: &DenseNetwork,
    mut risk: Risk<'_>,
    stop: Stop,
) -> Result<Vec<f64>, Error> {
    let problem = round.problem;
    let observer = |_: &Iteration<'_>| {
        problem.report(STAGE).map_or(ControlFlow::Break(()), ControlFlow::Continue)
    };
    let mut point = network.parameters.clone();
    if problem.settings.solver == Solver::Proximal {
        let solver = ProximalPoint::new().max_inner_iterations(MOST_INNER_ITERATIONS)?.stop(stop);
        return finished(solver.minimize_observed(&mut risk, point, observer));
    }
    let first_layer = network.shape.layout().next().map_or(0, |(_, biases)| biases.end);
    let ball =
        L1Ball::new(problem.settings.radius.unwrap_or(RADIUS_A_PARAMETER * point.len() as f64))?;
    point[..first_layer].iter_mut().for_each(|u| *u /= STRETCH);
    ball.project(&mut point);
    let mut risk = Stretched { risk, first_layer, parameters: point.clone() };
    let solver = FrankWolfe::new(ball).pairwise().stop(stop);
    let point = finished(solver.minimize_observed(&mut risk, point, observer))?;
    risk.place(&point);
    Ok(risk.parameters)
}

/// The data are finite and standardised, so only divergence can make a run fail.
fn finished(outcome: Result<Solution, crate::ArgumentError>) -> Result<Vec<f64>, Error> {
    match outcome {
        Ok(Solution { reason: StopReason::Observer, .. }) => Err(Error::Interrupted),
        Ok(Solution { reason: StopReason::NotFinite, .. }) | Err(_) => Err(Error::Diverged),
        Ok(solution) => Ok(solution.point),
    }
}

/// The risk, with the first layer's parameters in units of `STRETCH`.
struct Stretched<O> {
    risk: O,
    first_layer: usize,
    parameters: Vec<f64>,
}

impl<O> Stretched<O> {
    fn place(&mut self, point: &[f64]) {
        self.parameters.copy_from_slice(point);
        self.parameters[..self.first_layer].iter_mut().for_each(|u| *u *= STRETCH);
    }
}

impl<O: Objective> Objective for Stretched<O> {
    fn dimension(&self) -> usize {
        self.parameters.len()
    }

    fn value(&mut self, point: &[f64]) -> f64 {
        self.place(point);
        self.risk.value(&self.parameters)
    }

    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) {
        self.place(point);
        self.risk.gradient(&self.parameters, gradient);
        gradient[..self.first_layer].iter_mut().for_each(|slope| *slope *= STRETCH);
    }
}
