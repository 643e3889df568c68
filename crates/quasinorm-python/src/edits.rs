//! What a review's decisions ask for.

use pyo3::prelude::*;
use quasinorm_table::{Edit, Table};

use crate::columns::{Columns, batch, object};
use crate::settings::Reading;
use crate::worker::run;

/// A row, a column, the cell's new value, and that value as the column writes its text.
type Change = (u64, usize, Py<PyAny>, String);

/// The positions of the columns that the review has added, and the changes to the others.
#[pyfunction]
pub(crate) fn read_edits(
    py: Python<'_>,
    columns: Columns,
    reading: Reading,
    accepts_all: bool,
) -> PyResult<(Vec<usize>, Vec<Change>)> {
    let (frame, options) = (batch(columns)?, reading.options()?);
    let (added, edits) = run(py, 1, None, move |_| {
        let table = Table::from_arrow(frame, &options)?;
        Ok((table.review_columns().to_vec(), table.read_edits(accepts_all)?.0))
    })?;
    let change = |Edit { line, column, new, text, .. }| Ok((line, column, object(py, new)?, text));
    Ok((added, edits.into_iter().map(change).collect::<PyResult<_>>()?))
}
