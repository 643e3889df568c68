//! One problem, iteration by iteration.

use anyhow::{Result, ensure};
use fnn_model::Risk;
use serde::Serialize;
use solver_core::driver::vector::{distance, dot, norm};
use solver_core::sets::LinearOracle;
use solver_core::{Iteration, Objective};

use crate::chart::{self, Chart, Mark};
use crate::experiment::{Experiment, Place};
use crate::trial::Trial;

/// The iterates of one problem.
#[derive(Clone, Debug)]
pub struct Trace {
    stage_names: Vec<String>,
    rows: Vec<Row>,
}

/// The value, the gradient and the gap are on all the training rows, whatever the solver saw.
#[derive(Clone, Copy, Debug, Serialize)]
struct Row {
    stage: usize,
    iteration: usize,
    value: f64,
    gradient_norm: f64,
    gap: Option<f64>,
    /// The distance from the iterate before.
    step: Option<f64>,
    test_error: f64,
    values: usize,
    gradients: usize,
}

impl Trace {
    /// Runs one `problem` of one `replicate`. Both count from 1, as in the CSV of a full run.
    pub fn run(
        experiment: &Experiment,
        seed: u64,
        replicate: usize,
        problem: usize,
    ) -> Result<Self> {
        let count = experiment.problems();
        ensure!((1..=count).contains(&problem), "--problem must be from 1 to {count}");
        ensure!(replicate > 0, "replicates count from 1");
        let place = Place { seed, replicate: replicate - 1, problem: problem - 1 };
        let (student, problem) = (&experiment.student, experiment.problem(place)?);
        let risks = experiment.stages.iter().map(|stage| stage.risk(student, &problem.train));
        let mut risks: Vec<Risk<'_>> = risks.collect::<Result<_, _>>()?;

        let mut rows = Vec::new();
        let [mut gradient, mut vertex, mut previous] =
            [(); 3].map(|()| vec![0.0; student.parameter_count()]);
        let mut observer = |stage: usize, iteration: &Iteration<'_>| {
            let point = iteration.point;
            let value = risks[stage].value_and_gradient(point, &mut gradient);
            let gap = experiment.stages[stage].set().map(|set| {
                set.minimize_linear(&gradient, 0.0, &mut vertex);
                (dot(&gradient, point) - dot(&gradient, &vertex)).max(0.0)
            });
            let predictions = student.predict(point, problem.test.inputs());
            rows.push(Row {
                stage: stage + 1,
                iteration: iteration.index,
                value,
                gradient_norm: norm(&gradient),
                gap,
                step: (iteration.index > 0).then(|| distance(point, &previous)),
                test_error: predictions.map_or(f64::NAN, |all| problem.error(&all)),
                values: iteration.evaluations.values,
                gradients: iteration.evaluations.gradients,
            });
            previous.copy_from_slice(point);
        };
        Trial::observed(experiment, place, &problem, &mut observer)?;
        Ok(Self {
            stage_names: experiment.stages.iter().map(|stage| stage.name.clone()).collect(),
            rows,
        })
    }

    /// One row for each iterate.
    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in &self.rows {
            writer.serialize(row)?;
        }
        Ok(writer.into_inner()?)
    }

    /// Four charts, with the stages one after another.
    pub fn svg(&self) -> Result<String> {
        let has_gap = self.rows.iter().all(|row| row.gap.is_some());
        let stationarity = if has_gap {
            self.chart("Gap, where it is not 0", false, |row| row.gap)
        } else {
            self.chart("Gradient norm", false, |row| Some(row.gradient_norm))
        };
        chart::draw(&[
            self.chart("Training loss", true, |row| Some(row.value)),
            stationarity,
            self.chart("Step, where it is not 0", false, |row| row.step),
            self.chart("Test error", false, |row| Some(row.test_error)),
        ])
    }

    fn chart(&self, title: &str, has_legend: bool, figure: fn(&Row) -> Option<f64>) -> Chart {
        let mut chart = Chart::new(title, "iterate", "log scale")
            .logarithmic(false, true)
            .across(-0.5..self.rows.len() as f64);
        // A line would pass over the zeros, which this axis cannot show.
        let mark = if self.rows.iter().any(|row| figure(row) == Some(0.0)) {
            Mark::Dots
        } else {
            Mark::Line
        };
        for (stage, name) in (1..).zip(&self.stage_names) {
            let rows = (0..).map(f64::from).zip(&self.rows).filter(|(_, row)| row.stage == stage);
            let points = rows.filter_map(|(place, row)| Some((place, figure(row)?)));
            chart = chart.add(if has_legend { name } else { "" }, mark, points);
        }
        chart
    }
}
