//! Columns on their way from Python, and back.

use arrow_array::RecordBatch;
use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3_arrow::PyArray;
use quasinorm_table::{Added, Value};

use crate::worker::Refusal;

/// Named arrays, which come over Arrow's C interface without a copy.
pub(crate) type Columns = Vec<(String, PyArray)>;

pub(crate) fn batch(columns: Columns) -> Result<RecordBatch, Refusal> {
    let arrays = columns.into_iter().map(|(name, array)| (name, array.into_inner().0));
    RecordBatch::try_from_iter(arrays).map_err(|error| Refusal(error.to_string().into()))
}

/// Named columns of results.
pub(crate) struct Results(pub(crate) Vec<(String, Added)>);

impl Results {
    /// Adds a batch's rows, which have the same columns.
    pub(crate) fn append(&mut self, batch: Vec<(String, Added)>) {
        for ((_, all), (_, new)) in self.0.iter_mut().zip(batch) {
            match (all, new) {
                (Added::Numbers(all), Added::Numbers(new)) => all.extend(new),
                (Added::Truths(all), Added::Truths(new)) => all.extend(new),
                (Added::Texts(all), Added::Texts(new)) => all.extend(new),
                (Added::Decisions(all), Added::Decisions(new)) => all.extend(new),
                _ => unreachable!("a column keeps its type"),
            }
        }
    }

    /// Arrays, and lists of text. An unknown truth is false, so that the column can serve as a mask.
    pub(crate) fn into_python(self, py: Python<'_>) -> PyResult<Vec<(String, Py<PyAny>)>> {
        let convert = |cells| match cells {
            Added::Numbers(numbers) => numbers.into_pyarray(py).into_py_any(py),
            Added::Truths(truths) => {
                let truths: Vec<bool> = truths.into_iter().map(Option::unwrap_or_default).collect();
                truths.into_pyarray(py).into_py_any(py)
            }
            Added::Texts(texts) => texts.into_py_any(py),
            Added::Decisions(cells) => {
                let cells =
                    cells.into_iter().map(|cell| object(py, cell)).collect::<PyResult<Vec<_>>>()?;
                cells.into_pyarray(py).into_py_any(py)
            }
        };
        self.0.into_iter().map(|(name, cells)| Ok((name, convert(cells)?))).collect()
    }
}

/// A float, a string or `None`.
pub(crate) fn object(py: Python<'_>, value: Option<Value>) -> PyResult<Py<PyAny>> {
    match value {
        Some(Value::Number(number)) => number.into_py_any(py),
        Some(Value::Text(text)) => text.into_py_any(py),
        None => Ok(py.None()),
    }
}
