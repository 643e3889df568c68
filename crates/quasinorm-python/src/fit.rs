//! A fit, and all that it says of its table.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use arrow_array::RecordBatch;
use pyo3::prelude::*;
use quasinorm_report::{Audience, REVIEW_COVERAGE, ReviewedRows, Summary, TrainingReview};
use quasinorm_request::Outcome;
use quasinorm_table::message::quoted;
use quasinorm_table::{Options, Table, Values, message};

use crate::columns::{Columns, Results, batch};
use crate::model::Model;
use crate::settings::{Reading, Settings};
use crate::worker::{Link, Refusal, run};

/// What the summary calls the table.
pub(crate) const SOURCE: &str = "a data frame";

#[pyclass(frozen, module = "quasinorm._core")]
pub(crate) struct Fit {
    /// The report is drawn from these, and only on request.
    outcome: Arc<Outcome>,
    seed: u64,
    #[pyo3(get)]
    model: Model,
    #[pyo3(get)]
    summary: String,
    #[pyo3(get)]
    warnings: Vec<String>,
    #[pyo3(get)]
    notes: Vec<String>,
    /// For each target.
    #[pyo3(get)]
    expected_errors: Vec<f64>,
    #[pyo3(get)]
    all_rows_errors: Vec<f64>,
    #[pyo3(get)]
    errors: Vec<Vec<(&'static str, Option<String>, f64)>>,
    #[pyo3(get)]
    rows_to_check: Vec<Vec<u64>>,
    /// For each target, and each of the frame's columns.
    #[pyo3(get)]
    importances: Vec<Vec<f64>>,
    /// The positions of the rows that the report shows, and of the columns that identify them.
    #[pyo3(get)]
    suspects: Vec<u64>,
    #[pyo3(get)]
    id_columns: Vec<usize>,
}

#[pymethods]
impl Fit {
    /// The fit, and its review's columns.
    #[staticmethod]
    #[expect(clippy::type_complexity, reason = "Python takes a pair")]
    fn run(
        py: Python<'_>,
        columns: Columns,
        reading: Reading,
        settings: Settings,
        threads: usize,
        progress: Option<Bound<'_, PyAny>>,
    ) -> PyResult<(Self, Vec<(String, Py<PyAny>)>)> {
        let (seed, takes_classes) = (settings.seed, settings.takes_classes);
        let job = settings.request()?.check().map_err(Refusal::from)?;
        let (options, frame) = (reading.options()?, batch(columns)?);
        let (fit, review) = run(py, threads, progress.as_ref(), move |link| {
            link.announce("reading".into());
            let table = Table::from_arrow(frame.clone(), &options)?;
            let names = table.names().to_vec();
            let training = job.read(table)?;
            let targets = training.labels.names().to_vec();
            let is_classes = |name: &&String| {
                matches!(training.labels.column(name), Some(Values::Categories(_)))
            };
            if let Some(name) = targets.iter().find(is_classes).filter(|_| !takes_classes) {
                return Err(Refusal(message![
                    quoted(name),
                    " holds classes, and not numbers; use QuasinormClassifier"
                ]));
            }
            let outcome = job.fit(training, |progress| {
                link.announce(format!("{}: training {}", targets[progress.target], progress.stage));
                link.check().map_or(ControlFlow::Break(()), ControlFlow::Continue)
            })?;
            link.announce("reviewing".into());
            let review = review(&frame, &options, &outcome, link)?;
            Ok((Self::new(&names, outcome, seed)?, review))
        })?;
        Ok((fit, review.into_python(py)?))
    }

    /// The report. `ids` has each suspect's cells under `id_names`.
    fn html(
        &self,
        py: Python<'_>,
        recipe: String,
        id_names: Vec<String>,
        ids: Vec<Vec<String>>,
        threads: usize,
    ) -> PyResult<String> {
        let (outcome, seed) = (self.outcome.clone(), self.seed);
        run(py, threads, None, move |_| {
            let summary = summary(&outcome)?;
            let cells: BTreeMap<_, _> = summary.suspects().into_iter().zip(ids).collect();
            Ok(summary.with_ids(id_names, cells).html(&recipe, seed)?)
        })
    }
}

impl Fit {
    /// `names` are those of all the frame's columns.
    fn new(names: &[String], outcome: Outcome, seed: u64) -> Result<Self, Refusal> {
        let Outcome { training, fit } = &outcome;
        let summary = summary(&outcome)?;
        let position = |name: &String| names.iter().position(|own| own == name);
        let inputs = fit.model.schema().into_iter().flat_map(|schema| &schema.inputs);
        let positions: Vec<usize> = inputs.filter_map(|input| position(&input.name)).collect();
        let mut importances = vec![vec![0.0; names.len()]; fit.targets.len()];
        for (by_column, diagnosis) in importances.iter_mut().zip(&fit.targets) {
            for (&column, &importance) in positions.iter().zip(&diagnosis.importances) {
                by_column[column] = importance;
            }
        }
        Ok(Self {
            seed,
            model: fit.model.clone().into(),
            summary: summary.text(&[], false),
            warnings: summary.notes(false),
            notes: summary.notes(true),
            expected_errors: fit.targets.iter().map(|target| target.expected_error).collect(),
            all_rows_errors: fit.targets.iter().map(|target| target.all_rows_error).collect(),
            errors: (0..fit.targets.len()).map(|target| summary.errors(target)).collect(),
            rows_to_check: (0..fit.targets.len())
                .map(|target| summary.lines_to_check(target))
                .collect(),
            importances,
            suspects: summary
                .suspects()
                .into_iter()
                .filter_map(|row| training.inputs.line(row))
                .collect(),
            id_columns: summary.id_columns().iter().filter_map(position).collect(),
            outcome: Arc::new(outcome),
        })
    }
}

fn summary(outcome: &Outcome) -> Result<Summary<'_>, Refusal> {
    Ok(Summary::new(SOURCE, &outcome.training, &outcome.fit)?.audience(Audience::Python))
}

fn review(
    frame: &RecordBatch,
    options: &Options,
    Outcome { training, fit }: &Outcome,
    link: &Link,
) -> Result<Results, Refusal> {
    let schema = fit.model.schema().ok_or(quasinorm_report::Error::NoSchema)?;
    let mut review = TrainingReview::new(training, fit, REVIEW_COVERAGE);
    let mut results = Results(ReviewedRows::empty().columns(schema));
    for batch in Table::from_arrow(frame.clone(), options)?.second_pass(schema)? {
        link.check()?;
        results.append(review.next_rows(&batch?)?.columns(schema));
    }
    Ok(results)
}
