//! The estimator's calls, on frames. This is the only place where a frame becomes a matrix.

use std::ops::ControlFlow;

use anyhow::{Result, ensure};
use quasinorm::{Fit, Frame, Matrix, Model, Progress, Regressor, Schema};
use quasinorm_table::Training;

use crate::text::quoted;

/// The most values in the encoded inputs of a fit: 4 GB of them.
const MAX_VALUES: usize = 500_000_000;

/// Refuses a table whose one-hot encoding would be too large, and names the column that makes it so.
pub(crate) fn check_size(schema: &Schema, rows: usize) -> Result<()> {
    let mut width = 0;
    for column in &schema.inputs {
        width += column.width();
        ensure!(
            width <= Regressor::MAX_INPUTS,
            "with the categories of {}, the table is over the limit of {} inputs; --drop it",
            quoted(&column.name),
            Regressor::MAX_INPUTS
        );
        ensure!(
            width * rows <= MAX_VALUES,
            "with the categories of {}, the table is over the limit of {MAX_VALUES} values; --drop it",
            quoted(&column.name)
        );
    }
    Ok(())
}

/// Fits a model that remembers the schema.
pub(crate) fn diagnose(
    regressor: &Regressor,
    schema: &Schema,
    training: &Training,
    observer: impl Fn(&Progress<'_>) -> ControlFlow<()> + Sync,
) -> Result<Fit> {
    let rows = training.inputs.rows();
    let inputs = schema.encode(&training.inputs)?;
    let labels = label_rows(&training.labels);
    let mut fit = regressor.diagnose_observed(
        Matrix::row_major(&inputs, rows, inputs.len() / rows)?,
        Matrix::row_major(&labels, rows, training.labels.width())?,
        observer,
    )?;
    fit.model = fit.model.with_schema(schema.clone())?;
    Ok(fit)
}

pub(crate) fn predict(model: &Model, schema: &Schema, inputs: &Frame) -> Result<Vec<f64>> {
    let encoded = schema.encode(inputs)?;
    Ok(model.predict(Matrix::row_major(&encoded, inputs.rows(), model.inputs())?)?)
}

pub(crate) fn predict_interval(
    model: &Model,
    schema: &Schema,
    inputs: &Frame,
    coverage: f64,
) -> Result<Vec<(f64, f64)>> {
    let encoded = schema.encode(inputs)?;
    Ok(model
        .predict_interval(Matrix::row_major(&encoded, inputs.rows(), model.inputs())?, coverage)?)
}

/// The score of a missing label means nothing.
pub(crate) fn outlier_scores(
    model: &Model,
    schema: &Schema,
    inputs: &Frame,
    labels: &Frame,
) -> Result<Vec<f64>> {
    let encoded = schema.encode(inputs)?;
    Ok(model.outlier_scores(
        Matrix::row_major(&encoded, inputs.rows(), model.inputs())?,
        Matrix::row_major(&label_rows(labels), labels.rows(), labels.width())?,
    )?)
}

/// One target's labels, from a reader's frame of them.
pub(crate) fn labels_of(labels: &Frame, target: usize) -> &[f64] {
    labels.columns()[target].as_numbers().expect("the readers give labels as numbers")
}

/// The labels row by row, with 0 for a gap.
fn label_rows(labels: &Frame) -> Vec<f64> {
    let mut rows = Vec::with_capacity(labels.rows() * labels.width());
    for row in 0..labels.rows() {
        for target in 0..labels.width() {
            let label = labels_of(labels, target)[row];
            rows.push(if label.is_nan() { 0.0 } else { label });
        }
    }
    rows
}
