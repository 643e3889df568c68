//! A fitted model, and its results on new rows.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyType;
use quasinorm::{Encoding, Schema, Sharing, Values};
use quasinorm_report::{
    Audience, ReviewedRows, UnusualRows, Wanted, coverage_warning, misfit_warning, predictions,
    unusual_in,
};
use quasinorm_table::{Added, Batch, Message, Table};

use crate::columns::{Columns, Results, batch};
use crate::settings::Reading;
use crate::worker::{Refusal, run};

/// Fewer rows take less time than starting a second thread does.
const SHARED_ROWS: usize = 64;

/// Named columns, and the warnings that go with them.
type Answer = (Vec<(String, Py<PyAny>)>, Vec<String>);

#[pyclass(frozen, module = "quasinorm._core")]
#[derive(Clone)]
pub(crate) struct Model {
    model: Arc<quasinorm::Model>,
    schema: Arc<Schema>,
}

impl From<quasinorm::Model> for Model {
    /// A model of a matrix has no names, and gets those that an array's columns have.
    fn from(model: quasinorm::Model) -> Self {
        let schema = model.schema().cloned().unwrap_or_else(|| {
            let input =
                |index| quasinorm::Column::new(format!("x{index}"), Encoding::Number(f64::NAN));
            let targets = (0..model.targets()).map(|index| format!("y{index}"));
            Schema::new((0..model.inputs()).map(input).collect(), targets.collect())
        });
        Self { model: Arc::new(model), schema: Arc::new(schema) }
    }
}

#[pymethods]
impl Model {
    #[new]
    fn from_text(py: Python<'_>, text: String) -> PyResult<Self> {
        run(py, 1, None, move |_| Ok(quasinorm::Model::from_ron(&text)?.into()))
    }

    /// One model of these, whose rows were dealt into this many `shares` by their cells in the `columns`.
    #[staticmethod]
    fn committee(
        members: Vec<PyRef<'_, Self>>,
        columns: Vec<String>,
        shares: usize,
    ) -> PyResult<Self> {
        let members = members.iter().map(|member| (*member.model).clone()).collect();
        Ok(quasinorm::Model::committee(members, Sharing { columns, shares })
            .map_err(Refusal::from)?
            .into())
    }

    #[classattr]
    const MAX_MEMBERS: usize = quasinorm::Model::MAX_MEMBERS;

    #[getter]
    fn sharing(&self) -> Option<(Vec<String>, usize)> {
        self.model.sharing().map(|own| (own.columns.clone(), own.shares))
    }

    fn to_text(&self) -> String {
        self.model.to_ron()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.to_text(),))
    }

    #[getter]
    fn inputs(&self) -> Vec<String> {
        self.schema.inputs.iter().map(|column| column.name.clone()).collect()
    }

    #[getter]
    fn targets(&self) -> Vec<String> {
        self.schema.targets.clone()
    }

    /// For each target, its classes. One of numbers has none.
    #[getter]
    fn classes(&self) -> Vec<Vec<String>> {
        let classes = |target| self.schema.classes_of(target).unwrap_or_default().to_vec();
        (0..self.schema.targets.len()).map(classes).collect()
    }

    fn predict(
        &self,
        py: Python<'_>,
        columns: Columns,
        reading: Reading,
        wanted: (Option<f64>, bool, Vec<f64>, bool),
        threads: usize,
    ) -> PyResult<Answer> {
        let (interval, mean, quantiles, probabilities) = wanted;
        let wanted = Wanted { interval, mean, quantiles, probabilities };
        let coverage = wanted.coverage();
        let (results, mut warnings) =
            self.apply(py, columns, reading, threads, move |own, batch| {
                Ok(predictions(&own.model, &own.schema, batch, &wanted)?)
            })?;
        warnings.extend(coverage.and_then(|coverage| coverage_warning(&self.model, coverage)));
        answer(py, results, &warnings)
    }

    /// The targets' labels, as a review would read them.
    fn labels(
        &self,
        py: Python<'_>,
        columns: Columns,
        reading: Reading,
    ) -> PyResult<Vec<(String, Py<PyAny>)>> {
        let (table, options, mut schema) =
            (batch(columns)?, reading.options()?, (*self.schema).clone());
        schema.inputs.clear();
        let results = run(py, 1, None, move |_| {
            let mut results = Results(
                schema
                    .targets
                    .iter()
                    .map(|name| (name.clone(), Added::Numbers(Vec::new())))
                    .collect(),
            );
            for batch in Table::from_arrow(table, &options)?.batches(&schema)? {
                let labels = batch?.labels()?;
                let numbers = |values: &Values| {
                    Added::Numbers(values.as_numbers().unwrap_or_default().to_vec())
                };
                results.append(
                    labels
                        .names()
                        .iter()
                        .cloned()
                        .zip(labels.columns().iter().map(numbers))
                        .collect(),
                );
            }
            Ok(results)
        })?;
        results.into_python(py)
    }

    /// `shares` has each row's share of a committee's table, or is empty.
    fn review(
        &self,
        py: Python<'_>,
        columns: Columns,
        reading: Reading,
        coverage: f64,
        shares: Vec<usize>,
        threads: usize,
    ) -> PyResult<Answer> {
        let (results, mut warnings) =
            self.apply(py, columns, reading, threads, move |own, batch| {
                let rows = match batch {
                    Some(batch) => {
                        let first = batch.inputs().line(0).unwrap_or_default() as usize;
                        let shares =
                            shares.get(first..first + batch.inputs().rows()).unwrap_or_default();
                        ReviewedRows::held_out(&own.model, batch, shares, coverage)?
                    }
                    None => ReviewedRows::empty(),
                };
                Ok(rows.columns(&own.schema))
            })?;
        warnings.extend(coverage_warning(&self.model, coverage));
        // Each target has one column of truths: its flags.
        let flags = results.0.iter().filter_map(|(_, cells)| match cells {
            Added::Truths(flags) => Some(flags.iter().flatten()),
            _ => None,
        });
        for (index, (target, flags)) in self.schema.targets.iter().zip(flags).enumerate() {
            let flagged = flags.clone().filter(|&&is_flagged| is_flagged).count();
            warnings.extend(misfit_warning(
                target,
                flagged,
                flags.count(),
                self.model.flagged_share(index),
            ));
        }
        answer(py, results, &warnings)
    }
}

impl Model {
    /// Joins the results of each batch. Given none, `compute` makes empty columns.
    fn apply(
        &self,
        py: Python<'_>,
        columns: Columns,
        reading: Reading,
        threads: usize,
        compute: impl Fn(&Self, Option<&Batch>) -> Result<Vec<(String, Added)>, Refusal>
        + Send
        + 'static,
    ) -> PyResult<(Results, Vec<Message>)> {
        let (own, frame, options) = (self.clone(), batch(columns)?, reading.options()?);
        let threads = if frame.num_rows() < SHARED_ROWS { 1 } else { threads };
        run(py, threads, None, move |link| {
            let mut batches = Table::from_arrow(frame, &options)?.batches(&own.schema)?;
            let mut results = Results(compute(&own, None)?);
            let mut unusual = UnusualRows::default();
            for batch in &mut batches {
                link.check()?;
                let batch = batch?;
                results.append(compute(&own, Some(&batch))?);
                unusual.count(batch.inputs(), &unusual_in(&own.model, &batch)?);
            }
            let notes = batches.notes().into_iter().filter(|note| !note.is_routine());
            Ok((
                results,
                notes.map(|note| note.message()).chain(unusual.warning(&own.schema)).collect(),
            ))
        })
    }
}

fn answer(py: Python<'_>, results: Results, warnings: &[Message]) -> PyResult<Answer> {
    Ok((
        results.into_python(py)?,
        warnings.iter().map(|warning| Audience::Python.text(warning)).collect(),
    ))
}
