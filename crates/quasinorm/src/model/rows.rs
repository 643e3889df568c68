//! A caller's rows, and the forms in which a model takes them.

use std::borrow::Cow;

use fnn_model::Matrix;
use quasinorm_table::{Encoding, Frame, Schema, Values};

use crate::error::Error;
use crate::model::classes::Classes;
use crate::model::version_1;
use crate::model::voters::Voters;
use crate::prepare::Inputs;

/// A caller's rows.
#[derive(Clone, Copy)]
pub(crate) enum Rows<'a> {
    Matrix(Matrix<'a>),
    Frame(&'a Frame),
    /// With the member of a committee that has no vote on each.
    HeldOut(&'a Frame, &'a [usize]),
}

/// One target of either version, with the rows in the form that it takes.
pub(crate) enum Ready<'a> {
    Version1(version_1::Ready<'a>),
    Numbers(Voters<'a>),
    Classes(&'a Classes, Inputs<'a>),
}

pub(crate) fn check_finite(name: &'static str, matrix: Matrix<'_>) -> Result<(), Error> {
    for row in 0..matrix.rows() {
        if let Some(column) =
            (0..matrix.columns()).find(|&j| !matrix.get(row, j).is_some_and(f64::is_finite))
        {
            return Err(Error::NotFinite { matrix: name, row, column });
        }
    }
    Ok(())
}

/// The columns of a frame of labels as numbers. Classes become their positions among those of the `schema`.
pub(crate) fn label_columns<'a>(
    labels: &'a Frame,
    schema: Option<&Schema>,
) -> Result<Vec<Cow<'a, [f64]>>, Error> {
    let mut columns = Vec::new();
    for (target, (name, values)) in labels.names().iter().zip(labels.columns()).enumerate() {
        columns.push(match (values, schema.filter(|schema| schema.classes_of(target).is_some())) {
            (_, Some(schema)) => schema.label_numbers(target, values)?,
            (Values::Numbers(numbers), None) => numbers.into(),
            _ => return Err(Error::LabelsNotNumbers { column: name.clone() }),
        });
    }
    Ok(columns)
}

pub(crate) fn columns_of(matrix: Matrix<'_>) -> Vec<Cow<'static, Values>> {
    let column =
        |j| Values::Numbers((0..matrix.rows()).filter_map(|row| matrix.get(row, j)).collect());
    (0..matrix.columns()).map(column).map(Cow::Owned).collect()
}

/// A matrix's columns, as the numbers and the timestamps of a schema.
pub(super) fn typed_columns(
    schema: &Schema,
    matrix: Matrix<'_>,
) -> Result<Vec<Cow<'static, Values>>, Error> {
    let mut typed = Vec::new();
    for (column, values) in schema.inputs.iter().zip(columns_of(matrix)) {
        typed.push(Cow::Owned(match (&column.encoding, values.into_owned()) {
            (Encoding::Number(_), numbers) => numbers,
            (Encoding::Date(_), Values::Numbers(days)) => Values::Timestamps(days),
            _ => return Err(Error::NeedsAFrame),
        }));
    }
    Ok(typed)
}
