//! The summary for programs. A field keeps its name and its meaning.

use quasinorm::{
    Activation, Coefficient, Component, ExpectedError, Schema, Solver, Structure, TargetScale,
    Term, Validation,
};
use serde_json::{Value, json};

use super::{Confusion, Summary, formula};
use crate::patterns;

pub(super) fn object(summary: &Summary<'_>, model: &str) -> Value {
    let Summary { training, fit, .. } = summary;
    let targets: Vec<_> = (0..fit.targets.len()).map(|index| target(summary, index)).collect();
    json!({
        "rows": training.inputs.rows(),
        "unlabelled_rows": training.unlabelled,
        "filled_cells": training.missing_cells(),
        "unreadable_cells": training.unreadable_cells(),
        "inputs": summary.input_names(),
        "left_out": training.left_out,
        "error_for": kind(fit.validation),
        "targets": targets,
        "notes": summary.notes(true),
        "model": model,
    })
}

fn kind(rows: Validation) -> &'static str {
    match rows {
        Validation::Groups => "new groups",
        Validation::Later => "later rows",
        _ => "new rows",
    }
}

impl Summary<'_> {
    /// A target's error for each kind of new row: that kind, its column if it has one, and the error. The
    /// names of several columns that a group's rows share are joined by commas.
    pub fn errors(&self, target: usize) -> Vec<(&'static str, Option<String>, f64)> {
        let names = self.training.inputs.names();
        let entry = |own: &ExpectedError| {
            let columns: Vec<&str> =
                own.columns.iter().map(|&column| names[column].as_str()).collect();
            (kind(own.rows), (!columns.is_empty()).then(|| columns.join(", ")), own.error)
        };
        self.fit.targets.get(target).into_iter().flat_map(|own| &own.errors).map(entry).collect()
    }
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
    let error =
        |(kind, column, error)| json!({ "for": kind, "column": column, "expected_error": error });
    let errors: Vec<_> = summary.errors(index).into_iter().map(error).collect();
    let mut object = json!({ "errors": errors,
        "name": schema.targets[index],
        "rows": summary.labelled_rows(index),
        "expected_error": diagnosis.expected_error,
        "constant_error": diagnosis.constant_error,
        "all_rows_error": diagnosis.all_rows_error,
        "scale": if diagnosis.scale == TargetScale::Log { "log" } else { "linear" },
        "flagged_rows": diagnosis.outliers.len(),
        "decided_rows": summary.training.decisions[index].len(),
        "rows_to_check": summary.lines_to_check(index),
        "findings": patterns::of(summary.training, fit, index).into_iter().map(|pattern| pattern.fields).collect::<Vec<_>>(),
        "median_total": diagnosis.median_total,
        "threshold": fit.model.outlier_thresholds()[index],
        "components": fit.model.components(index).iter().map(component).collect::<Vec<_>>(),
        "importances": importances,
        "intercept": formula.map(|formula| formula.intercept),
        "coefficients": coefficients,
    });
    if let Some(classes) = schema.classes_of(index) {
        let confusion = |own: Confusion| json!({ "label": classes[own.label], "predicted": classes[own.predicted], "rows": own.rows, "flagged_rows": own.flagged });
        object["classes"] = json!(classes);
        object["expected_accuracy"] = json!(1.0 - diagnosis.expected_error);
        object["constant_accuracy"] = json!(1.0 - diagnosis.constant_error);
        object["all_rows_accuracy"] = json!(1.0 - diagnosis.all_rows_error);
        object["confusions"] = summary.confusions(index).into_iter().map(confusion).collect();
    }
    object
}

/// Every kind of model has every field, and one that is no network has no hidden layers.
fn component(part: &Component) -> Value {
    let flat = |inputs| (vec![inputs, 1], Activation::Identity);
    let ((widths, activation), features, solver, trees) = match &part.structure {
        Structure::Rule { inputs: 0, .. } => (flat(1), "nothing".into(), Solver::GaussNewton, 0),
        Structure::Rule { inputs, .. } | Structure::Offsets { inputs } => {
            (flat(*inputs), "inputs".into(), Solver::Auto, 0)
        }
        Structure::Forest { inputs, trees } => {
            (flat(*inputs), "inputs".into(), Solver::Trees, *trees)
        }
        Structure::Network { widths, activation, features, solver } => {
            ((widths.clone(), *activation), features.to_string(), *solver, 0)
        }
    };
    json!({
        "share": part.share,
        "networks": part.members,
        "widths": widths,
        "activation": format!("{activation:?}").to_lowercase(),
        "features": features,
        "solver": solver.to_string(),
        "trees": trees,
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
