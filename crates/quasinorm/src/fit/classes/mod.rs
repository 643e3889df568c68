//! A target of classes. The learners of numbers each predict whether a row has one class, and one stack serves all
//! the classes. The judge then turns their shares into probabilities.
//!
//! They train under the Brier score, the square of a probability's miss. It is bounded, so no wrong label can
//! dominate it, and labels that are wrong at random leave the order of the classes as it is.

mod conclusion;
pub(crate) mod contest;
pub(super) mod limits;
mod plan;

use quasinorm_judge::{ClassLabels, Decided};

use crate::diagnosis::Diagnosis;
use crate::error::Result;
use crate::fit::survey::Context;
use crate::folds::Validation;
use crate::model::classes::Classes;

/// `all_weights` weigh every row that the caller wants counted, trained on or not.
pub(super) fn fit(
    context: Context<'_>,
    names: &[String],
    decided: &[Decided],
    all_weights: &[f64],
) -> Result<(Classes, Diagnosis)> {
    let dataset = context.dataset;
    let are_copies = dataset.folds.validation == Validation::Rows;
    let labels =
        ClassLabels { names, labels: dataset.labels, rows: &dataset.rows, decided, are_copies };
    conclusion::conclude(&plan::follow(context, labels)?, labels, all_weights)
}
