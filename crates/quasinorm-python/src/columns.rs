//! Columns on their way from Python, and back.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use quasinorm::{Categories, Frame, Values};
use quasinorm_table::Added;

use crate::worker::Refusal;

/// As in `_columns.py`.
#[derive(FromPyObject)]
pub(crate) enum Column<'py> {
    Numbers { numbers: PyReadonlyArray1<'py, f64> },
    Timestamps { days: PyReadonlyArray1<'py, f64> },
    Categories { names: Vec<String>, codes: PyReadonlyArray1<'py, u32> },
}

/// A copy, which Python cannot change while the GIL is released.
pub(crate) fn frame(columns: Vec<(String, Column<'_>)>) -> Result<Frame, Refusal> {
    let mut frame = Frame::new();
    for (name, column) in columns {
        let values = match column {
            Column::Numbers { numbers } => Values::Numbers(numbers.as_array().to_vec()),
            Column::Timestamps { days } => Values::Timestamps(days.as_array().to_vec()),
            Column::Categories { names, codes } => {
                Values::Categories(Categories::new(names, codes.as_array().to_vec())?)
            }
        };
        frame = frame.with(name, values)?;
    }
    Ok(frame)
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
        };
        self.0.into_iter().map(|(name, cells)| Ok((name, convert(cells)?))).collect()
    }
}
