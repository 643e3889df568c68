//! Families of networks that each leave out one fold of the rows, trained by a first-order solver.

use fnn_model::Matrix;
use rand::RngExt;
use rayon::prelude::*;
use solver_core::driver::require;

use super::problem::{Candidate, Problem, Sample};
use super::spell::{Run, STAGE, Spell};
use crate::ensemble::{Family, Member};
use crate::features::Features;
use crate::{Activation, Error, Regressor, Solver};

/// The most features that a family holds in memory. A larger table is sampled.
const MOST_VALUES: usize = 12_000_000;

pub(super) const FOLDS: usize = 4;

/// An untrained family, with one network for each fold.
pub(super) fn family(
    problem: &Problem<'_>,
    features: Features,
    hidden: &[usize],
    activation: Activation,
    solver: Solver,
) -> Result<Family, Error> {
    let features = if hidden.is_empty() { Features::Linear } else { features };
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
    // More rows need less regularisation.
    let decay = if matches!(family.features, Features::Ramps(_)) { 0.2 } else { 0.15 };
    let decay = decay * (1000.0 / sample.rows.len() as f64).sqrt().min(1.0);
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
