//! The summary for programs. A field keeps its name and its meaning.

use quasinorm::{Coefficient, Component, Schema, TargetScale, Term, Validation};
use serde_json::{Value, json};

use super::{Summary, formula};

pub(super) fn object(summary: &Summary<'_>, model: &str) -> Value {
    let Summary { training, fit, .. } = summary;
    let targets: Vec<_> = (0..fit.targets.len()).map(|index| target(summary, index)).collect();
    json!({
        "rows": training.inputs.rows(),
        "unlabelled_rows": training.unlabelled,
        "filled_cells": training.missing_cells(),
        "inputs": summary.input_names(),
        "left_out": training.left_out,
        "error_for": match fit.validation {
            Validation::Groups => "new groups",
            Validation::Later => "later rows",
            _ => "new rows",
        },
        "targets": targets,
        "notes": summary.notes.all(),
        "model": model,
    })
}

fn target(summary: &Summary<'_>, index: usize) -> Value {
    let Summary { schema, fit, .. } = summary;
    let diagnosis = &fit.targets[index];
    let importances = schema.inputs.iter().zip(&diagnosis.importances);
    let importances: Vec<_> = importances
        .map(|(column, importance)| json!({ "input": column.name, "importance": importance }))
        .collect();
    let formula = fit.model.coefficients(index);
    let coefficients: Option<Vec<_>> = formula
        .as_ref()
        .map(|formula| formula.terms.iter().map(|term| coefficient(term, schema)).collect());
    json!({
        "name": schema.targets[index],
        "expected_error": diagnosis.expected_error,
        "constant_error": diagnosis.constant_error,
        "all_rows_error": diagnosis.all_rows_error,
        "scale": if diagnosis.scale == TargetScale::Log { "log" } else { "linear" },
        "flagged_rows": diagnosis.outliers.len(),
        "threshold": fit.model.outlier_thresholds()[index],
        "components": fit.model.components(index).iter().map(component).collect::<Vec<_>>(),
        "importances": importances,
        "intercept": formula.map(|formula| formula.intercept),
        "coefficients": coefficients,
    })
}

fn component(part: &Component) -> Value {
    json!({
        "share": part.share,
        "networks": part.networks,
        "widths": part.widths,
        "activation": format!("{:?}", part.activation).to_lowercase(),
        "features": part.features,
        "solver": part.solver.to_string(),
        "trees": part.trees,
    })
}

fn coefficient(coefficient: &Coefficient, schema: &Schema) -> Value {
    json!({
        "input": schema.inputs[coefficient.column].name,
        "term": match coefficient.term {
            Term::Category(_) => "category",
            Term::Weekday(_) => "weekday",
            Term::TimeOfDay => "time of day",
            Term::TimeOfYear => "time of year",
            _ => "value",
        },
        "level": formula::level(coefficient, schema),
        "coefficient": coefficient.value,
    })
}
