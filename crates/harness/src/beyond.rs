//! The default `Regressor` on the thesis's own problems.

use anyhow::Result;
use quasinorm::Regressor;
use serde::Serialize;

use crate::experiment::{Experiment, select};
use crate::outcome::each_problem;
use crate::report::markdown::markdown;
use crate::statistics::{mean, percentile};

/// Mean absolute test errors on one kind of teacher.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The teachers' activation.
    pub id: &'static str,
    /// The least residual that the thesis reports for them.
    pub published_best: f64,
    /// The score of predicting zero.
    pub predict_zero: f64,
    /// Our mean over the problems.
    pub mean: f64,
    /// Our median.
    pub median: f64,
}

/// For each kind of teacher, the experiment with the best published result.
pub fn experiments() -> Result<Vec<Experiment>> {
    select(&["fw-5", "prox-2"].map(String::from))
}

/// Fits each problem of [`experiments`], and calls `tick` after each.
pub fn run(seed: u64, replicates: usize, tick: &(dyn Fn() + Sync)) -> Result<Vec<Comparison>> {
    let compare = |(id, experiment): (&'static str, Experiment)| {
        let errors = each_problem(&experiment, seed, replicates, tick, |place| {
            let problem = experiment.problem(place)?;
            let model = Regressor::new().fit(problem.train.inputs(), problem.train.labels())?;
            Ok((problem.error(&model.predict(problem.test.inputs())?), problem.error_of_zero()))
        })?;
        let (ours, zero): (Vec<f64>, Vec<f64>) = errors.into_iter().unzip();
        let published_best = experiment.published.as_ref().map_or(f64::NAN, |row| row.cells[1]);
        Ok(Comparison {
            id,
            published_best,
            predict_zero: mean(&zero),
            median: percentile(&ours, 0.5),
            mean: mean(&ours),
        })
    };
    ["tanh", "softplus"].into_iter().zip(experiments()?).map(compare).collect()
}

/// The comparisons in Markdown.
pub fn table(comparisons: &[Comparison]) -> String {
    let row = |row: &Comparison| {
        vec![
            row.id.into(),
            format!("{:.2}", row.predict_zero),
            row.published_best.to_string(),
            format!("{:.4}", row.mean),
            format!("{:.4}", row.median),
        ]
    };
    markdown(
        &["teacher", "predicting zero", "published best", "our mean", "our median"],
        comparisons.iter().map(row),
    )
}

/// The comparisons as a JSON array.
pub fn json(comparisons: &[Comparison]) -> Result<String> {
    Ok(serde_json::to_string_pretty(comparisons)? + "\n")
}
