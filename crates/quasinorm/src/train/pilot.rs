//! The candidates that Gauss-Newton trains: linear, grown, of a given shape, or cross-validated.

use rand::RngExt;
use rayon::prelude::*;
use solver_core::driver::require;

use super::folds::{FOLDS, held_out, without_fold};
use super::growth::Growth;
use super::newton::{Newton, Trained, step_cost};
use super::problem::{Candidate, Problem};
use super::spell::STAGE;
use crate::ensemble::{Family, Member};
use crate::features::Features;
use crate::{Activation, Effort, Error, Solver};

/// Gauss-Newton samples a larger table.
const MOST_ROWS: usize = 10_000;
/// The most inputs for which a linear model, and a grown network, are worth their cost.
const MOST_INPUTS: (usize, usize) = (1000, 100);

/// What one start trains.
#[derive(Clone, Copy)]
pub(super) enum Shape<'a> {
    Given(&'a [usize], Activation),
    /// Grown within this share of the budget.
    Grown(Activation, f64),
}

/// The arithmetic for one start, or for one cross-validation. It grows a while beyond the sample.
fn budget(problem: &Problem<'_>) -> f64 {
    let rows = problem.rows.len().clamp(1000, 4 * MOST_ROWS) as f64 / 1000.0;
    let effort = if problem.settings.effort == Effort::Thorough { 3.0 } else { 1.0 };
    1.5e10 * effort * libm::pow(rows, 0.75)
}

fn family(features: Features, members: Vec<Member>) -> Family {
    Family { features, solver: Solver::GaussNewton, members }
}

/// The median label.
pub(super) fn constant(problem: &Problem<'_>) -> Result<Candidate, Error> {
    let mut member = Member::new(problem.inputs.width().max(1), &[], Activation::Identity)?;
    let median = quasinorm_loss::median(
        &problem.rows.iter().map(|&row| problem.labels[row]).collect::<Vec<_>>(),
    )?;
    member.parameters.iter_mut().rev().take(1).for_each(|bias| *bias = median);
    Ok(Candidate {
        family: family(Features::Linear, vec![member]),
        held_out: vec![median; problem.labels.len()],
    })
}

pub(super) fn linear(problem: &Problem<'_>) -> Result<Candidate, Error> {
    Ok(train(problem, &[Shape::Given(&[], Activation::Identity)], None)?.0)
}

/// The simplest candidate, and then a grown network if the inputs allow one.
pub(super) fn first_look(
    problem: &Problem<'_>,
) -> Result<(Vec<Candidate>, Option<Trained>), Error> {
    let (settings, inputs) = (problem.settings, problem.inputs.width());
    let can_grow = inputs <= MOST_INPUTS.1;
    let rule = "at most 100 for Gauss-Newton, unless the hidden layers are given";
    require::that(
        "the number of inputs",
        inputs as f64,
        can_grow || settings.solver != Solver::GaussNewton,
        rule,
    )?;
    if inputs > MOST_INPUTS.0 {
        return Ok((vec![constant(problem)?], None));
    }
    let linear = linear(problem)?;
    if !can_grow || problem.rows.len() < (2 * (inputs + 4)).min(60) {
        return Ok((vec![linear], None));
    }
    let share = if settings.effort == Effort::Quick { 0.4 } else { 0.6 };
    let shape = Shape::Grown(settings.activation.unwrap_or(Activation::Tanh), share);
    let (candidate, grown) = train(problem, &vec![shape; settings.restarts.unwrap_or(1)], None)?;
    Ok((vec![linear, candidate], Some(grown)))
}

/// More starts, when the grown network is to be the model. Softplus suits a target that does not level off.
pub(super) fn second_look(problem: &Problem<'_>, grown: Trained) -> Result<Candidate, Error> {
    let settings = problem.settings;
    let pairs = match (settings.restarts, settings.effort) {
        (Some(_), _) | (_, Effort::Quick) => 0,
        (_, Effort::Normal) => 1,
        (_, Effort::Thorough) => 4,
    };
    let pair = [(Activation::Tanh, 0.6), (Activation::Softplus, 0.25)];
    let pair = pair
        .map(|(activation, share)| Shape::Grown(settings.activation.unwrap_or(activation), share));
    Ok(train(problem, &pair.repeat(pairs), Some(grown))?.0)
}

/// The best of one start for each shape, and of the `rival`. There is at least one of them.
pub(super) fn train(
    problem: &Problem<'_>,
    shapes: &[Shape<'_>],
    rival: Option<Trained>,
) -> Result<(Candidate, Trained), Error> {
    let is_linear = matches!(shapes, [Shape::Given([], _), ..]);
    let features = if is_linear { Features::Linear } else { Features::Softened };
    let width = features.width(problem.inputs.width());
    let sample = problem.sample(&features, MOST_ROWS.min(2_000_000 / width));
    let newton = Newton {
        problem,
        sample: &sample,
        weights: &sample.pick(&problem.weights),
        stage: "a pilot network",
        loss: &|noise| problem.loss(0.0, 2.5 * noise),
        least_noise: problem.least_noise,
        ridge: problem.settings.ridge,
    };
    let start = |(index, shape): (usize, &Shape<'_>)| {
        let mut random = problem.random(index as u64 + if rival.is_some() { 200 } else { 1 });
        match *shape {
            Shape::Grown(activation, share) => {
                Growth { newton: &newton, activation, random }.grow(share * budget(problem))
            }
            Shape::Given(hidden, activation) => {
                let member = Member::new(width, hidden, activation)?.seeded(random.random());
                let steps = (budget(problem)
                    / step_cost(sample.rows.len(), member.parameters.len()))
                .clamp(25.0, 500.0);
                newton.descend(Trained::start(member), 1.0, steps as usize)
            }
        }
    };
    let starts: Vec<Trained> =
        shapes.par_iter().enumerate().map(start).collect::<Result<_, _>>()?;
    let best = rival
        .into_iter()
        .chain(starts)
        .reduce(|best, other| if newton.gain(&best, &other) > 0.0 { other } else { best });
    let best = best.ok_or(Error::Diverged)?;
    Ok((
        problem.candidate(
            family(features, vec![best.member.clone()]),
            &sample,
            &best.held_out(&sample),
        )?,
        best,
    ))
}

/// Networks like the `grown` one, each trained afresh without one fold, on rows with these weights.
pub(super) fn cross_train(
    problem: &Problem<'_>,
    grown: &Trained,
    weights: &[f64],
) -> Result<Candidate, Error> {
    const STEPS: usize = 60;
    let (sample, width) = (problem.sample(&Features::Softened, MOST_ROWS), problem.inputs.width());
    let is_affordable = |units: &usize| {
        (FOLDS * STEPS) as f64 * step_cost(sample.rows.len(), units * (width + 2))
            <= 1.5 * budget(problem)
    };
    // An average of networks can afford wider ones than the pilot.
    let units = (1..=grown.member.hidden[0] * 13 / 10).rev().find(is_affordable).unwrap_or(1);
    let member = |fold: usize| {
        let newton = Newton {
            problem,
            sample: &sample,
            weights: &without_fold(sample.pick(weights), fold),
            stage: STAGE,
            loss: &|noise| problem.loss(1.0, 1.5 * noise),
            least_noise: 0.7 * grown.noise,
            ridge: problem.settings.ridge,
        };
        let member = Member::new(width, &[units], grown.member.activation)?
            .seeded(problem.random(300 + fold as u64).random());
        // An input that the pilot shut off gets another chance.
        let precisions = grown.precisions.iter().map(|precision| precision.min(1.0)).collect();
        Ok(newton.descend(Trained { precisions, ..Trained::start(member) }, 0.0, STEPS)?.member)
    };
    let members: Vec<Member> =
        (0..FOLDS).into_par_iter().map(member).collect::<Result<_, Error>>()?;
    let predictions = held_out(&members, &sample)?;
    problem.candidate(family(Features::Softened, members), &sample, &predictions)
}
