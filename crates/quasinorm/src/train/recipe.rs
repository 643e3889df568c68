//! What is trained for one target, and in which order.
//!
//! 1. A pilot, by Gauss-Newton under the Cauchy loss, finds the bulk of the wrong labels.
//! 2. If the pilot is all but exact, it is the model. Otherwise families of networks are
//!    cross-validated on the rows that look sound, and blended by their held-out errors.
//! 3. The rows are judged again after each round, and the last round trains on all the folds.

use solver_core::driver::require;

use super::blend::Blend;
use super::folds;
use super::mixture::Mixture;
use super::pilot::{self, Shape};
use super::problem::{Candidate, Problem};
use super::spell::Spell;
use super::verdict::{Step, conclude};
use crate::ensemble::{Family, Member};
use crate::features::{Features, knots};
use crate::model::Target;
use crate::{Activation, Diagnosis, Effort, Error, Regressor, Solver};

/// A pilot whose noise is below this share of the labels' scale is out of a first-order method's reach.
const NEARLY_EXACT: f64 = 0.01;
/// Leave-one-out residuals are a linear estimate, which flatters a flexible network. So a pilot that
/// is not nearly exact joins the blend only with this many rows for each parameter, and this lead.
const PILOT_ROWS: usize = 6;
const PILOT_LEAD: f64 = 1.6;
/// The shares of the budget that Adam's three rounds spend.
const ROUNDS: [f64; 3] = [0.25, 0.4, 0.35];

/// The candidates so far, and what they say of the rows.
struct Recipe<'a> {
    problem: &'a Problem<'a>,
    /// The simplest first.
    candidates: Vec<Candidate>,
    blend: Blend,
    mixture: Mixture,
    /// The caller's weights, times each row's soundness.
    weights: Vec<f64>,
    steps: Vec<Step>,
}

pub(super) fn fit(problem: &Problem<'_>) -> Result<(Target, Diagnosis), Error> {
    let Regressor { solver, activation, hidden, .. } = problem.settings;
    let recipe = match (solver, hidden) {
        _ if problem.units.scale == 0.0 => Recipe::new(problem, vec![pilot::constant(problem)?])?,
        _ if problem.inputs.width() == 0 => Recipe::new(problem, vec![pilot::linear(problem)?])?,
        (Solver::Proximal | Solver::FrankWolfe, _) => {
            let (hidden, activation) =
                (hidden.as_deref().unwrap_or(&[20]), activation.unwrap_or(Activation::Tanh));
            let family = folds::family(problem, Features::Softened, hidden, activation, *solver)?;
            // Frank-Wolfe moves one parameter a step, and needs many more of them.
            let share = if *solver == Solver::FrankWolfe { 2.0 } else { 0.5 };
            let spell = Spell::new(problem, &problem.weights, 1.0, share);
            Recipe::new(problem, vec![folds::cross_train(problem, family, spell)?])?
        }
        (_, Some(hidden)) => given_network(problem, hidden)?,
        (_, None) => chosen_networks(problem)?,
    };
    let Recipe { candidates, blend, mixture, steps, .. } = recipe;
    let families = blend.shares.into_iter().zip(candidates).filter(|(share, _)| *share > 0.0);
    Ok(conclude(
        problem,
        families.map(|(share, candidate)| (share, candidate.family)).collect(),
        &blend.held_out,
        mixture,
        steps,
    ))
}

fn given_network<'a>(problem: &'a Problem<'a>, hidden: &[usize]) -> Result<Recipe<'a>, Error> {
    let Regressor { solver, activation, restarts, .. } = *problem.settings;
    let size = Member::new(problem.inputs.width(), hidden, Activation::Tanh)?.parameters.len();
    let suits_newton = hidden.is_empty()
        || restarts.is_some()
        || (size <= 500 && activation != Some(Activation::Relu));
    if solver == Solver::GaussNewton || (solver == Solver::Auto && suits_newton) {
        require::that(
            "the number of parameters",
            size as f64,
            size <= 3000,
            "at most 3000 for Gauss-Newton",
        )?;
        let shape = Shape::Given(hidden, activation.unwrap_or(Activation::Tanh));
        return Recipe::new(
            problem,
            vec![pilot::train(problem, &vec![shape; restarts.unwrap_or(3)], None)?.0],
        );
    }
    let family = folds::family(
        problem,
        Features::Softened,
        hidden,
        activation.unwrap_or(Activation::Relu),
        Solver::Adam,
    )?;
    let mut recipe = Recipe::new(problem, pilot::first_look(problem)?.0)?;
    recipe.candidates.clear();
    recipe.cross_validate(vec![family])?;
    Ok(recipe)
}

fn chosen_networks<'a>(problem: &'a Problem<'a>) -> Result<Recipe<'a>, Error> {
    let Regressor { solver, activation, effort, .. } = *problem.settings;
    let (candidates, grown) = pilot::first_look(problem)?;
    let mut recipe = Recipe::new(problem, candidates)?;
    if solver != Solver::Adam && recipe.mixture.spread.typical < NEARLY_EXACT {
        if let Some(grown) = grown.filter(|_| recipe.blend.shares[0] < 1.0) {
            recipe.candidates[1] = pilot::second_look(problem, grown)?;
            recipe.review()?;
        }
        return Ok(recipe);
    }

    let pilot = grown.as_ref().and_then(|_| recipe.candidates.pop());
    if solver == Solver::Adam || activation.is_some() && solver == Solver::Auto {
        recipe.candidates.clear();
    }
    if let Some(grown) = grown.filter(|_| {
        solver != Solver::Adam && (effort != Effort::Quick || solver == Solver::GaussNewton)
    }) {
        let candidate = pilot::cross_train(problem, &grown, &recipe.weights)?;
        recipe.add(candidate);
    }
    recipe.cross_validate(if solver == Solver::GaussNewton {
        Vec::new()
    } else {
        adam_families(problem)?
    })?;

    let error = |predictions: &[f64]| recipe.mixture.error(problem, predictions);
    let has_won = |pilot: &Candidate| {
        PILOT_ROWS * pilot.family.members[0].parameters.len() <= problem.rows.len()
            && PILOT_LEAD * error(&pilot.held_out) < error(&recipe.blend.held_out)
    };
    if let Some(pilot) = pilot.filter(|pilot| solver != Solver::Adam && has_won(pilot)) {
        recipe.candidates.push(pilot);
        recipe.review()?;
    }
    Ok(recipe)
}

/// One family that is good at smooth effects, and one that is good at steps.
fn adam_families(problem: &Problem<'_>) -> Result<Vec<Family>, Error> {
    let (inputs, rows) = (problem.inputs, problem.rows);
    let activation = problem.settings.activation.unwrap_or(Activation::Relu);
    let family = |features, width| {
        folds::family(problem, features, &[width, width], activation, Solver::Adam)
    };
    // More rows can pay for finer ramps, up to 240 features in all.
    let intervals = ((0.7 * (rows.len() as f64).sqrt()) as usize).min(240 / inputs.width());
    Ok(if intervals < 2 {
        vec![family(Features::Softened, 64)?]
    } else {
        vec![
            family(Features::Ranks(knots(inputs, rows, 16)), 64)?,
            family(Features::Ramps(knots(inputs, rows, intervals)), 48)?,
        ]
    })
}

impl<'a> Recipe<'a> {
    fn new(problem: &'a Problem<'a>, candidates: Vec<Candidate>) -> Result<Self, Error> {
        // No row has been set aside yet, so the blend needs a loss that ignores wrong ones.
        let blend = Blend::new(problem, &candidates, &problem.weights, 0.0)?;
        let mixture = Mixture::estimate(problem, &blend.held_out)?;
        let steps = candidates.iter().map(Step::of).collect();
        Ok(Self { problem, weights: mixture.weights(problem), candidates, blend, mixture, steps })
    }

    fn add(&mut self, candidate: Candidate) {
        self.steps.push(Step::of(&candidate));
        self.candidates.push(candidate);
    }

    /// Blends the candidates, and judges the rows by that blend.
    fn review(&mut self) -> Result<(), Error> {
        self.blend = Blend::new(self.problem, &self.candidates, &self.weights, 1.0)?;
        self.mixture = Mixture::estimate(self.problem, &self.blend.held_out)?;
        self.weights = self.mixture.weights(self.problem);
        Ok(())
    }

    fn spell(&self, round: u64, share: f64) -> Spell<'_> {
        Spell {
            round,
            ..Spell::new(self.problem, &self.weights, self.mixture.spread.typical, share)
        }
    }

    /// Adam's three rounds. The first two are both kept as candidates, since noisy data overfits in
    /// the second; the third shares its budget as the blend does.
    fn cross_validate(&mut self, mut families: Vec<Family>) -> Result<(), Error> {
        for (round, share) in [(0, ROUNDS[0]), (1, ROUNDS[1])] {
            let share = share / families.len() as f64;
            for family in &mut families {
                let candidate =
                    folds::cross_train(self.problem, family.clone(), self.spell(round, share))?;
                family.clone_from(&candidate.family);
                self.add(candidate);
            }
            self.review()?;
        }
        let mut candidates = std::mem::take(&mut self.candidates);
        for (Candidate { family, .. }, &share) in candidates.iter_mut().zip(&self.blend.shares) {
            if family.solver == Solver::Adam && share > 0.0 {
                folds::train(self.problem, family, self.spell(2, ROUNDS[2] * share), false)?;
            }
        }
        self.candidates = candidates;
        Ok(())
    }
}
