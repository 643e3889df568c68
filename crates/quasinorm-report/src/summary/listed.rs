//! The suspects that a report lists.

use std::collections::HashSet;

use quasinorm::{Fit, Review};
use quasinorm_table::Training;

use crate::groups::{self, RUN, Together};
use crate::{Error, REVIEW_COVERAGE};

/// As many as fit on one screen.
pub(crate) const MOST_SUSPECTS: usize = 20;

/// A flagged row, or the worst row of a group.
#[derive(Debug)]
pub(crate) struct Listed {
    pub(crate) row: usize,
    pub(crate) review: Review,
    pub(crate) group: Option<Together>,
}

/// A target's worst rows and groups that are still to be decided on.
pub(super) fn worst(training: &Training, fit: &Fit, target: usize) -> Result<Vec<Listed>, Error> {
    let diagnosis = &fit.targets[target];
    let mut groups = groups::found(training, fit, target);
    let decided = training.decisions[target].iter().map(|(row, _)| row);
    let taken: HashSet<usize> =
        groups.iter().flat_map(|group| &group.rows).chain(decided).copied().collect();
    let mut others: Vec<usize> =
        diagnosis.outliers.iter().copied().filter(|row| !taken.contains(row)).collect();
    others.sort_unstable();
    let runs = groups::runs(&others, training.inputs.rows());
    let runs: Vec<Together> =
        runs.map(|run| Together { words: RUN.into(), rows: run.to_vec() }).collect();
    let in_runs: HashSet<usize> = runs.iter().flat_map(|run| &run.rows).copied().collect();
    others.retain(|row| !in_runs.contains(row));
    groups.extend(runs);

    let worse_first = |a: &usize, b: &usize| diagnosis.scores[*b].total_cmp(&diagnosis.scores[*a]);
    let by_example =
        |group: Together| Some((group.rows.iter().copied().min_by(worse_first)?, Some(group)));
    let mut all: Vec<_> = groups.into_iter().filter_map(by_example).collect();
    all.truncate(MOST_SUSPECTS);
    // A group is always shown, however many single rows are worse.
    others.sort_by(worse_first);
    all.extend(others.into_iter().take(MOST_SUSPECTS - all.len()).map(|row| (row, None)));
    all.sort_by(|a, b| worse_first(&a.0, &b.0));

    let rows: Vec<usize> = all.iter().map(|own| own.0).collect();
    let reviews = fit.review(&training.inputs, &training.labels, &rows, REVIEW_COVERAGE)?;
    let reviews = reviews.into_iter().skip(target).step_by(fit.targets.len());
    Ok(all
        .into_iter()
        .zip(reviews)
        .map(|((row, group), review)| Listed { row, review, group })
        .collect())
}
