//! The review of labels by a caller's own predictions.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use quasinorm::{Encoding, Schema};
use quasinorm_report::ReviewedRows;
use quasinorm_table::{Options, Roles, Table};

use crate::columns::{Columns, Results, batch};
use crate::worker::run;

/// The review's columns, for a target with this `name`. The last of the `columns` is no input: it
/// stands in for a target that every row has.
#[pyfunction]
pub(crate) fn review_predictions(
    py: Python<'_>,
    columns: Columns,
    name: String,
    labels: PyReadonlyArray1<'_, f64>,
    predictions: PyReadonlyArray1<'_, f64>,
    coverage: f64,
    threads: usize,
) -> PyResult<Vec<(String, Py<PyAny>)>> {
    let table = batch(columns)?;
    let [labels, predictions] = [labels, predictions].map(|values| values.as_array().to_vec());
    let results = run(py, threads, None, move |_| {
        let mut roles = Roles::default();
        roles.targets.extend(table.schema_ref().fields().last().map(|field| field.name().clone()));
        let inputs = Table::from_arrow(table, &Options::default())?.read_training(&roles)?.inputs;
        let reviews = quasinorm::review_predictions(&inputs, &labels, &predictions, coverage)?;
        // A cause needs only the inputs' names.
        let named = |name| quasinorm::Column::new(name, Encoding::Number(f64::NAN));
        let schema = Schema::new(inputs.names().iter().map(named).collect(), vec![name]);
        Ok(Results(ReviewedRows::of(reviews).columns(&schema)))
    })?;
    results.into_python(py)
}
