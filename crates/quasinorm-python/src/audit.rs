//! An audit, and all that it says of its table.

use std::ops::ControlFlow;
use std::sync::Arc;

use arrow_array::RecordBatch;
use pyo3::prelude::*;
use quasinorm_report::{Audience, AuditSummary};
use quasinorm_request::AuditRequest;
use quasinorm_table::{Options, Roles, Table};

use crate::columns::{Columns, Results, batch};
use crate::fit::SOURCE;
use crate::settings::Reading;
use crate::worker::{Refusal, run};

/// What the columns are for, and how to audit them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    only: Vec<String>,
    drop: Vec<String>,
    categorical: Vec<String>,
    keep: Vec<String>,
    valid: Vec<f64>,
    seed: u64,
}

#[pyclass(frozen, module = "quasinorm._core")]
pub(crate) struct Audit {
    summary: Arc<AuditSummary>,
    /// The review is made from these, and only on request.
    frame: RecordBatch,
    options: Options,
    seed: u64,
}

#[pymethods]
impl Audit {
    #[new]
    fn new(
        py: Python<'_>,
        columns: Columns,
        reading: Reading,
        settings: Settings,
        threads: usize,
        progress: Option<Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let Settings { only, drop, categorical, keep, valid, seed } = settings;
        let mut roles = Roles::default();
        (roles.targets, roles.drop, roles.categorical, roles.keep) =
            (only, drop, categorical, keep);
        let job = AuditRequest { roles, seed, valid }.check().map_err(Refusal::from)?;
        let (options, frame) = (reading.options()?, batch(columns)?);
        run(py, threads, progress.as_ref(), move |link| {
            link.announce("reading".into());
            let whole = job.read(Table::from_arrow(frame.clone(), &options)?)?;
            let audit = job.audit(&whole, |progress| {
                link.announce(progress.stage.into());
                link.check().map_or(ControlFlow::Break(()), ControlFlow::Continue)
            })?;
            let summary = AuditSummary::new(
                SOURCE,
                whole.table,
                audit,
                Table::from_arrow(frame.clone(), &options)?,
            )?;
            Ok(Self { summary: Arc::new(summary.audience(Audience::Python)), frame, options, seed })
        })
    }

    fn cells(&self, py: Python<'_>) -> PyResult<Vec<(String, Py<PyAny>)>> {
        Results(self.summary.cells()).into_python(py)
    }

    fn review(&self, py: Python<'_>) -> PyResult<Vec<(String, Py<PyAny>)>> {
        let (summary, frame, options) =
            (self.summary.clone(), self.frame.clone(), self.options.clone());
        let results = run(py, 1, None, move |link| {
            let review = summary.review();
            let mut results = Results(review.columns(None));
            for batch in summary.second_pass(Table::from_arrow(frame, &options)?)? {
                link.check()?;
                results.append(review.columns(Some(&batch?)));
            }
            Ok(results)
        })?;
        results.into_python(py)
    }

    fn text(&self) -> String {
        self.summary.text(&[])
    }

    fn json(&self) -> String {
        self.summary.json()
    }

    fn warnings(&self) -> Vec<String> {
        self.summary.notes(false)
    }

    fn html(&self, recipe: &str) -> PyResult<String> {
        Ok(self.summary.html(recipe, self.seed).map_err(Refusal::from)?)
    }
}
