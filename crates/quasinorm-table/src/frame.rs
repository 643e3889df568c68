use std::collections::HashMap;
use std::sync::Arc;

use crate::values::pick;
use crate::{Error, Values};

/// Named columns of one length. Their names are distinct, and no value is infinite.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// Unknown until the first column, unless the frame was made for a number of rows.
    rows: Option<usize>,
    names: Vec<String>,
    columns: Vec<Values>,
    positions: HashMap<String, usize>,
    origin: Option<Origin>,
}

/// How a frame was read from a file.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    /// Each row's line. A file's inputs and its labels share the list.
    pub(crate) lines: Arc<[u64]>,
    /// As [`Schema::missing`](crate::Schema::missing).
    pub(crate) missing: Vec<String>,
    /// As [`Schema::unnamed_columns`](crate::Schema::unnamed_columns).
    pub(crate) unnamed_columns: Option<usize>,
}

impl Frame {
    /// A frame without columns. The first one sets the number of rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a last column. It must be as long as the others, have a new name, and hold no infinity.
    pub fn with(mut self, name: impl Into<String>, values: Values) -> Result<Self, Error> {
        let name = name.into();
        if let Some(expected) = self.rows.filter(|&rows| rows != values.len()) {
            return Err(Error::WrongLength { column: name, found: values.len(), expected });
        }
        if self.positions.contains_key(&name) {
            return Err(Error::RepeatedName { name });
        }
        let numbers = values.as_numbers().unwrap_or_default();
        if let Some(row) = numbers.iter().position(|value| value.is_infinite()) {
            return Err(Error::Infinite { column: name, row });
        }
        self.push(name, values);
        Ok(self)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows.unwrap_or(0)
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The columns' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The columns, in the order of their names.
    pub fn columns(&self) -> &[Values] {
        &self.columns
    }

    /// The column with exactly this name.
    pub fn column(&self, name: &str) -> Option<&Values> {
        self.positions.get(name).map(|&position| &self.columns[position])
    }

    /// A frame of these rows, in this order, with their lines. A row may be repeated.
    pub fn select_rows(&self, rows: &[usize]) -> Result<Self, Error> {
        if let Some(&index) = rows.iter().find(|&&row| row >= self.rows()) {
            return Err(Error::OutOfRange { what: "row", index, count: self.rows() });
        }
        let select_lines =
            |origin: &Origin| Origin { lines: pick(&origin.lines, rows).into(), ..origin.clone() };
        Ok(Self {
            rows: Some(rows.len()),
            names: self.names.clone(),
            columns: self.columns.iter().map(|values| values.select(rows)).collect(),
            positions: self.positions.clone(),
            origin: self.origin.as_ref().map(select_lines),
        })
    }

    /// The line on which the row starts, from 1, if the frame was read from a file.
    pub fn line(&self, row: usize) -> Option<u64> {
        self.origin.as_ref()?.lines.get(row).copied()
    }

    /// A frame without columns, for this many rows.
    pub(crate) fn of_rows(rows: usize) -> Self {
        Self { rows: Some(rows), ..Self::default() }
    }

    pub(crate) fn origin(&self) -> Option<&Origin> {
        self.origin.as_ref()
    }

    /// Adds a column that has the right length, and no infinity, by construction.
    pub(crate) fn push(&mut self, name: String, values: Values) {
        self.rows = Some(values.len());
        self.positions.entry(name.clone()).or_insert(self.columns.len());
        self.names.push(name);
        self.columns.push(values);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Categories;

    fn sample() -> Frame {
        let kinds = Categories::from_cells([Some("a"), None, Some("b")]);
        let frame = Frame::new().with("x", Values::Numbers(vec![1.0, 2.0, f64::NAN])).unwrap();
        frame.with("kind", Values::Categories(kinds)).unwrap()
    }

    #[test]
    fn columns_are_found_by_name_and_know_their_gaps() {
        let frame = sample();
        assert_eq!((frame.rows(), frame.width(), frame.line(0)), (3, 2, None));
        assert!(frame.column("X").is_none());
        for (name, gap) in [("x", 2), ("kind", 1)] {
            let values = frame.column(name).unwrap();
            assert!(values.is_gap(gap) && !values.is_gap(0) && values.is_gap(3));
            assert_eq!(values.gap_count(), 1);
        }
    }

    #[test]
    fn a_bad_column_is_refused() {
        let add = |name, values: &[f64]| sample().with(name, Values::Timestamps(values.into()));
        assert!(matches!(add("t", &[1.0]), Err(Error::WrongLength { found: 1, expected: 3, .. })));
        assert!(matches!(add("x", &[1.0; 3]), Err(Error::RepeatedName { .. })));
        assert!(matches!(
            add("t", &[0.0, f64::INFINITY, 0.0]),
            Err(Error::Infinite { row: 1, .. })
        ));
    }

    #[test]
    fn selected_rows_keep_their_lines() {
        let origin = Origin { lines: [2, 3, 7].into(), missing: Vec::new(), unnamed_columns: None };
        let frame = Frame { origin: Some(origin), ..sample() };
        let selected = frame.select_rows(&[2, 0, 0]).unwrap();
        assert_eq!([0, 2, 3].map(|row| selected.line(row)), [Some(7), Some(2), None]);
        assert_eq!(selected.columns()[0].as_numbers().unwrap()[1..], [1.0, 1.0]);
        assert!(matches!(frame.select_rows(&[3]), Err(Error::OutOfRange { index: 3, .. })));
    }
}
