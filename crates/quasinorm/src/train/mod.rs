//! From checked data to a fit. `recipe` says what is trained, and in which order.

mod blend;
mod densities;
mod folds;
mod growth;
mod mixture;
mod newton;
mod pilot;
mod problem;
mod recipe;
mod spell;
mod two_stage;
mod verdict;

use std::ops::ControlFlow;

use fnn_model::Matrix;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use solver_core::driver::require;

use crate::model::check_finite;
use crate::scaling::{InputScaling, Inputs};
use crate::{Error, Fit, Model, Note, Progress, Regressor};
use problem::Problem;

type Observer<'a> = dyn Fn(&Progress<'_>) -> ControlFlow<()> + Sync + 'a;

pub(crate) fn fit(
    settings: &Regressor,
    matrix: Matrix<'_>,
    labels: Matrix<'_>,
    observer: &Observer<'_>,
) -> Result<Fit, Error> {
    let mut rows = checked_rows(settings, matrix, labels)?;
    let mut notes = Vec::new();
    let scaling = InputScaling::learn(matrix, &rows, settings.scaling, &mut notes)?;
    let tame: Vec<usize> =
        rows.iter().copied().filter(|&row| !scaling.is_wild(matrix, row)).collect();
    // Many far values are the column's nature, not its faults.
    if (1..=rows.len() / 6).contains(&(rows.len() - tame.len())) {
        notes.push(Note::WildRows(rows.len() - tame.len()));
        rows = tame;
    }
    if scaling.0.len() > rows.len() {
        notes.push(Note::MoreInputsThanRows);
    }

    // In random order, any head of the list is a fair sample, and any stride a fair fold.
    let mut random = ChaCha8Rng::seed_from_u64(settings.seed);
    for i in 1..rows.len() {
        rows.swap(i, random.random_range(0..=i as u32) as usize);
    }
    let inputs = Inputs { matrix, scaling: &scaling };
    let fit_target =
        |target| recipe::fit(&Problem::new(settings, inputs, labels, target, &rows, observer)?);
    let (targets, diagnoses) = (0..labels.columns()).map(fit_target).collect::<Result<_, _>>()?;
    Ok(Fit {
        model: Model { inputs: matrix.columns(), scaling, targets, schema: None },
        targets: diagnoses,
        notes,
    })
}

/// The rows that have a weight.
fn checked_rows(
    settings: &Regressor,
    inputs: Matrix<'_>,
    labels: Matrix<'_>,
) -> Result<Vec<usize>, Error> {
    let width = inputs.columns();
    require::that(
        "the number of inputs",
        width as f64,
        (1..=Regressor::MAX_INPUTS).contains(&width),
        "from 1 to 5000",
    )?;
    require::positive("the number of targets", labels.columns() as f64)?;
    require::length("a column of labels", labels.rows(), inputs.rows())?;
    let mut rows: Vec<usize> = (0..inputs.rows()).collect();
    if let Some(weights) = &settings.weights {
        require::length("the list of weights", weights.len(), inputs.rows())?;
        rows.retain(|&row| weights[row] > 0.0);
    }
    if rows.len() < Regressor::MIN_ROWS {
        return Err(Error::TooFewRows { found: rows.len(), needed: Regressor::MIN_ROWS });
    }
    check_finite("inputs", inputs)?;
    check_finite("labels", labels)?;
    Ok(rows)
}
