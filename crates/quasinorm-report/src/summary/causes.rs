//! Why the flagged rows look wrong, by count.

use std::cmp::Reverse;
use std::mem::discriminant;

use quasinorm::{Cause, Fit, Review, Schema};
use quasinorm_table::Training;
use quasinorm_table::message::{Message, quoted};

use super::MOST_SUSPECTS;
use crate::cause::{in_words, kind_of};
use crate::{Error, REVIEW_COVERAGE};

/// The input cells that all the reviews may read between them, which keeps them far cheaper than the fit.
const MOST_CELLS: usize = 2_000_000;
/// The rows that are reviewed for one target, however narrow the table. Each is tried as some twenty slips.
const MOST_ROWS: usize = 10_000;

/// For each target, the reviews of as many of its flagged rows as are cheap, worst first.
pub(super) fn review_the_worst(training: &Training, fit: &Fit) -> Result<Vec<Vec<Review>>, Error> {
    let targets = fit.targets.len();
    // Each target has its own rows, and a row's review covers every target.
    let cells_a_row = training.inputs.width() * targets * targets;
    let most = (MOST_CELLS / cells_a_row.max(1)).clamp(MOST_SUSPECTS, MOST_ROWS);
    let mut reviews = Vec::new();
    for (target, diagnosis) in fit.targets.iter().enumerate() {
        let worst = &diagnosis.outliers[..diagnosis.outliers.len().min(most)];
        let of_all = fit.review(&training.inputs, &training.labels, worst, REVIEW_COVERAGE)?;
        reviews.push(of_all.into_iter().skip(target).step_by(targets).collect());
    }
    Ok(reviews)
}

/// Each kind of cause with its count, the commonest first. The `reviews` are of the worst of `flagged` rows.
pub(super) fn by_count(
    reviews: &[Review],
    flagged: usize,
    schema: &Schema,
    target: usize,
) -> String {
    let causes: Vec<Option<Cause>> = reviews.iter().map(|review| review.cause).collect();
    let counts = tally(&causes, |kind| shared_phrase(kind, schema, target));
    if reviews.len() < flagged {
        format!("among the worst {}, {counts}", reviews.len())
    } else {
        counts
    }
}

/// Each kind among some `causes` with its count, the commonest first. `phrase` words those of one kind.
pub(crate) fn tally(causes: &[Option<Cause>], phrase: impl Fn(&[Cause]) -> Message) -> String {
    let mut kinds: Vec<Vec<Cause>> = Vec::new();
    for &cause in causes.iter().flatten() {
        match kinds.iter_mut().find(|kind| discriminant(&kind[0]) == discriminant(&cause)) {
            Some(kind) => kind.push(cause),
            None => kinds.push(vec![cause]),
        }
    }
    kinds.sort_by_key(|kind| Reverse(kind.len()));

    let mut counts: Vec<String> =
        kinds.iter().map(|kind| format!("{} ({})", phrase(kind), kind.len())).collect();
    let unexplained = causes.iter().filter(|cause| cause.is_none()).count();
    if kinds.is_empty() {
        counts.push("none is evident".into());
    } else if unexplained > 0 {
        counts.push(format!("no evident cause ({unexplained})"));
    }
    counts.join(", ")
}

/// The phrase of some causes of one kind. Their details are left out if they differ, or belong to one row.
fn shared_phrase(causes: &[Cause], schema: &Schema, target: usize) -> Message {
    let first = causes[0];
    let has_shared_details =
        !matches!(first, Cause::Input { .. }) && causes.iter().all(|cause| *cause == first);
    if has_shared_details { in_words(first, schema, target, quoted) } else { kind_of(first).into() }
}
