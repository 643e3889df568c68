//! Rows that are odd together, and so take one decision.

use quasinorm::{Finding, Fit, Group};
use quasinorm_table::Training;

use crate::cause::how_far;
use crate::patterns::{how_apart, level};

/// Some rows of one target, and what they have in common.
#[derive(Clone, Debug)]
pub(crate) struct Together {
    pub(crate) words: String,
    /// In ascending order.
    pub(crate) rows: Vec<usize>,
}

/// What a run of flagged rows is called, where the fit has no better name for it.
pub(crate) const RUN: &str = "a run of flagged rows";

/// The groups that a fit has found for a target. No row is in two, and none has been decided on.
pub(crate) fn found(training: &Training, fit: &Fit, target: usize) -> Vec<Together> {
    let (classes, is_taken) =
        (fit.model.classes(target).unwrap_or_default(), vec![false; training.inputs.rows()]);
    among(training, target, classes, &fit.targets[target].groups, is_taken)
}

/// The same from these groups, without the rows that are taken already.
pub(crate) fn among(
    training: &Training,
    target: usize,
    classes: &[String],
    found: &[Group],
    mut is_taken: Vec<bool>,
) -> Vec<Together> {
    training.decisions[target].iter().for_each(|(row, _)| is_taken[*row] = true);
    let mut groups = Vec::new();
    for Group { finding, rows, .. } in found {
        let Some(words) = in_words(training, classes, *finding) else { continue };
        let rows: Vec<usize> = rows.iter().copied().filter(|&row| !is_taken[row]).collect();
        if rows.len() > 1 {
            rows.iter().for_each(|&row| is_taken[row] = true);
            groups.push(Together { words, rows });
        }
    }
    groups
}

/// A long tail is no group: its rows are each real or wrong for reasons of their own.
fn in_words(training: &Training, classes: &[String], finding: Finding) -> Option<String> {
    let source = |column: usize, row: usize| {
        format!("{} is {}", training.inputs.names()[column], level(training, column, row))
    };
    Some(match finding {
        Finding::StuckRun { value, .. } => format!("a run that is stuck at {value}"),
        Finding::Misspelling { meant, .. } => format!("a misspelling of {}", classes.get(meant)?),
        Finding::Placeholder { value, .. } => format!("the placeholder {value}"),
        Finding::UndecidedValue { value, .. } => format!("undecided: {value} may be a placeholder"),
        Finding::SecondPopulation { factor, offset, is_flagged: true, .. } => {
            format!("labels that {}", how_apart(factor, offset))
        }
        Finding::SecondPopulation { factor, offset, is_settled: false, .. } => {
            format!("undecided: labels that {}", how_apart(factor, offset))
        }
        Finding::OtherUnit { cause, column: Some(column), first_row, .. } => {
            format!("{} where {}", how_far(cause)?, source(column, first_row))
        }
        Finding::OtherUnit { cause, .. } => format!("a stretch that is {}", how_far(cause)?),
        _ => return None,
    })
}

/// The runs among some flagged `rows` of this many, which are in ascending order. A run is too long for chance.
pub(crate) fn runs(rows: &[usize], count: usize) -> impl Iterator<Item = &[usize]> {
    /// The runs that scattered flags would be expected to make in a table.
    const MOST_BY_CHANCE: f64 = 0.02;
    /// Fewer rows are quickly checked one by one.
    const LEAST_LENGTH: usize = 4;
    /// A fault that lasts may let a row or two pass, so the next one may be this many on.
    const LONGEST_STEP: usize = 3;
    let goes_on = 1.0 - libm::pow(1.0 - rows.len() as f64 / count as f64, LONGEST_STEP as f64);
    let is_long = move |run: &&[usize]| {
        run.len() >= LEAST_LENGTH
            && count as f64 * libm::pow(goes_on, run.len() as f64) < MOST_BY_CHANCE
    };
    rows.chunk_by(|a, b| b - a <= LONGEST_STEP).filter(is_long)
}

#[test]
fn a_run_is_longer_than_chance_would_make_it() {
    let few = [3, 10, 11, 13, 14, 20, 21];
    assert_eq!(Vec::from_iter(runs(&few, 1000)), [[10, 11, 13, 14]]);
    assert_eq!(runs(&few, 25).count(), 0);
}
