//! Running an experiment's replicates, and judging them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Serialize;

use crate::experiment::{Experiment, Place};
use crate::statistics::{deviation, mean, percentile};
use crate::trial::{StageResult, Trial};

/// The seed and the number of replicates behind the snapshots and the docs.
pub const DEFAULT_RUN: (u64, usize) = (0, 20);

/// How a cell compares with the published one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Our median is within 25% of a residual, or 15 points of a change.
    Match,
    /// It is not.
    Miss,
    /// The experiment is known not to reproduce.
    KnownDeviation,
    /// There is nothing to compare with.
    Unpublished,
}

/// One statistic, over the replicates.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cell {
    /// The median.
    pub value: f64,
    /// The 2.5th percentile.
    pub low: f64,
    /// The 97.5th percentile.
    pub high: f64,
    /// The thesis's figure.
    pub published: Option<f64>,
    /// How they compare.
    pub verdict: Verdict,
}

/// An experiment with its results.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) experiment: Experiment,
    /// One replicate after another.
    pub(crate) trials: Vec<Trial>,
    /// The residual after the first stage and the last, and the mean and the deviation of the change.
    pub cells: [Cell; 4],
}

fn statistics(trials: &[Trial]) -> [f64; 4] {
    let each = |figure: fn(&Trial) -> f64| trials.iter().map(figure).collect::<Vec<_>>();
    let (first, last) = (each(|trial| trial.first().residual), each(|trial| trial.last().residual));
    let changes = each(Trial::change);
    [mean(&first), mean(&last), mean(&changes), deviation(&changes)]
}

/// Applies `solve` to each problem of an experiment, in parallel.
pub(crate) fn each_problem<T: Send>(
    experiment: &Experiment,
    seed: u64,
    replicates: usize,
    tick: &(dyn Fn() + Sync),
    solve: impl Fn(Place) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    ensure!((1..=1000).contains(&replicates), "the number of replicates must be from 1 to 1000");
    let problems = experiment.problems();
    let place = |index| Place { seed, replicate: index / problems, problem: index % problems };
    let one = |index| solve(place(index)).inspect(|_| tick());
    let results: Result<Vec<T>> =
        (0..replicates * problems).into_par_iter().with_max_len(1).map(one).collect();
    results.with_context(|| experiment.id().to_owned())
}

/// Runs the replicates on rayon's current pool, and calls `tick` after each problem.
pub fn run(
    experiment: &Experiment,
    seed: u64,
    replicates: usize,
    tick: &(dyn Fn() + Sync),
) -> Result<Outcome> {
    let trials =
        each_problem(experiment, seed, replicates, tick, |place| Trial::run(experiment, place))?;
    let rows: Vec<[f64; 4]> = trials.chunks(experiment.problems()).map(statistics).collect();
    let cells = std::array::from_fn(|index| {
        let values: Vec<f64> = rows.iter().map(|row| row[index]).collect();
        let [low, value, high] = [0.025, 0.5, 0.975].map(|share| percentile(&values, share));
        let tolerance = |published: f64| if index < 2 { 0.25 * published } else { 15.0 };
        let verdict = match &experiment.published {
            None => Verdict::Unpublished,
            Some(row) if row.deviation.is_some() => Verdict::KnownDeviation,
            Some(row) if (value - row.cells[index]).abs() <= tolerance(row.cells[index]) => {
                Verdict::Match
            }
            Some(_) => Verdict::Miss,
        };
        Cell {
            value,
            low,
            high,
            published: experiment.published.as_ref().map(|row| row.cells[index]),
            verdict,
        }
    });
    Ok(Outcome { experiment: experiment.clone(), trials, cells })
}

impl Outcome {
    /// The experiment's id.
    pub fn id(&self) -> &str {
        self.experiment.id()
    }

    /// Whether no cell is a miss.
    pub fn passes(&self) -> bool {
        self.cells.iter().all(|cell| cell.verdict != Verdict::Miss)
    }

    pub(crate) fn is_published(&self) -> bool {
        self.experiment.published.is_some()
    }

    pub(crate) fn replicates(&self) -> usize {
        self.trials.len() / self.experiment.problems()
    }

    /// A figure's mean over the problems.
    pub(crate) fn mean(&self, figure: impl Fn(&Trial) -> f64) -> f64 {
        mean(&self.trials.iter().map(figure).collect::<Vec<_>>())
    }

    pub(crate) fn zero_error(&self) -> f64 {
        self.mean(|trial| trial.zero_error)
    }

    /// A figure of all the stages together, as a mean over the problems.
    pub(crate) fn per_problem(&self, figure: impl Fn(&StageResult) -> f64) -> f64 {
        self.mean(|trial| trial.stages.iter().map(&figure).sum())
    }

    /// How many stages ended for each reason.
    pub(crate) fn stops(&self) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        self.trials
            .iter()
            .flat_map(|trial| &trial.stages)
            .for_each(|stage| *counts.entry(stage.reason.to_string()).or_default() += 1);
        counts
    }

    pub(crate) fn deviation(&self) -> Option<&str> {
        self.experiment.published.as_ref()?.deviation.as_deref()
    }
}
