//! What a fit read, chose and found, as text and as JSON.

use std::collections::{BTreeMap, BTreeSet};

use quasinorm::{Component, Fit, Schema, TargetScale, Validation};
use quasinorm_table::Training;
use serde_json::json;

use crate::Error;
use crate::text::{counted, listed, quoted, rounded};

/// What a fit read, chose and found.
#[derive(Debug)]
pub struct Summary<'a> {
    /// The table's name, such as its file's.
    pub(crate) source: &'a str,
    pub(crate) training: &'a Training,
    pub(crate) fit: &'a Fit,
    pub(crate) schema: &'a Schema,
    pub(crate) notes: Vec<String>,
    /// The names of the columns that identify a row, and each suspect's cells in them.
    pub(crate) id_names: Vec<String>,
    pub(crate) ids: BTreeMap<usize, Vec<String>>,
}

/// A heading, and what stands beside it.
pub(crate) type Line = (&'static str, String);

impl<'a> Summary<'a> {
    /// The summary of the `fit` to this `training` table, whose name is `source`.
    pub fn new(source: &'a str, training: &'a Training, fit: &'a Fit) -> Result<Self, Error> {
        let schema = fit.model.schema().ok_or(Error::NoSchema)?;
        let notes = crate::notes::of_fit(training, fit);
        Ok(Self {
            source,
            training,
            fit,
            schema,
            notes,
            id_names: Vec::new(),
            ids: BTreeMap::new(),
        })
    }

    /// The training rows that the report shows, in ascending order.
    pub fn suspects(&self) -> Vec<usize> {
        let worst = self
            .fit
            .targets
            .iter()
            .flat_map(|target| target.outliers.iter().take(crate::page::MOST_SUSPECTS));
        worst.copied().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Adds the `names` of columns that identify a row, and the `cells` that the
    /// [`suspects`](Self::suspects) have in them.
    #[must_use]
    pub fn with_ids(self, names: Vec<String>, cells: BTreeMap<usize, Vec<String>>) -> Self {
        Self { id_names: names, ids: cells, ..self }
    }

    /// One note for each kind of oddity. Routine ones are left out, unless `is_verbose`.
    pub fn notes(&self, _is_verbose: bool) -> Vec<String> {
        self.notes.clone()
    }

    /// One offline page. `recipe` is the command, or the code, that repeats the fit.
    pub fn html(&self, recipe: &str, seed: u64) -> Result<String, Error> {
        crate::page::page(self, recipe, seed)
    }

    fn input_names(&self) -> Vec<&str> {
        self.schema.inputs.iter().map(|column| column.name.as_str()).collect()
    }

    /// The kind of row that the expected error is for.
    fn unseen_rows(&self) -> String {
        match (&self.training.group, &self.training.time) {
            (Some(group), _) => format!("sound rows with a new {}", quoted(group)),
            (_, Some(time)) => format!("sound rows with a later {}", quoted(time)),
            _ => "new sound rows like these".into(),
        }
    }

    pub(crate) fn table_lines(&self) -> Vec<Line> {
        let Training { inputs, unlabelled, left_out, format, file_width, .. } = self.training;
        let missing_cells = self.training.missing_cells();
        let header = if self.schema.unnamed_columns.is_some() { ", no header" } else { "" };
        let size = format!(
            "{} of {}",
            counted(inputs.rows() + unlabelled, "row"),
            counted(*file_width, "column")
        );
        let all = [
            (true, "Read", format!("{size} from {} ({format}{header})", self.source)),
            (true, "Inputs", listed(self.input_names())),
            (!left_out.is_empty(), "Left out", listed(left_out)),
            (
                *unlabelled > 0,
                "Unlabelled",
                format!(
                    "{} with a missing target left out, {} used",
                    counted(*unlabelled, "row"),
                    inputs.rows()
                ),
            ),
            (missing_cells > 0, "Gaps", counted(missing_cells, "missing input cell")),
        ];
        all.into_iter().filter(|line| line.0).map(|(_, heading, text)| (heading, text)).collect()
    }

    pub(crate) fn target_lines(&self, target: usize) -> Vec<Line> {
        let (diagnosis, rows) = (&self.fit.targets[target], self.training.inputs.rows());
        let (wrong, headings) =
            (diagnosis.outliers.len(), ["Chose"].into_iter().chain(std::iter::repeat("")));
        let mut lines = vec![("Target", quoted(&self.schema.targets[target]))];
        lines.extend(
            headings.zip(
                self.fit
                    .model
                    .components(target)
                    .iter()
                    .map(|part| format!("{:.0}%: {part}", 100.0 * part.share)),
            ),
        );
        let errors = [diagnosis.expected_error, diagnosis.constant_error].map(rounded);
        lines.push((
            "Error",
            format!(
                "{} expected on {}; a constant gives {} (mean absolute)",
                errors[0],
                self.unseen_rows(),
                errors[1]
            ),
        ));
        if wrong > 0 {
            let error = rounded(diagnosis.all_rows_error);
            lines.push((
                "",
                format!("{error} over all held-out rows, those that look wrong included"),
            ));
        }
        if diagnosis.scale == TargetScale::Log {
            lines.push(("Scale", "log: labels are judged by ratios".into()));
        }
        lines.push((
            "Wrong rows",
            format!("{wrong} of {rows} look wrong ({:.1}%)", 100.0 * wrong as f64 / rows as f64),
        ));
        lines
    }

    /// Lines for a terminal. `files` are those that were written, each with its heading.
    pub fn text(&self, files: &[(&'static str, String)], _is_verbose: bool) -> String {
        let targets = (0..self.fit.targets.len()).flat_map(|target| self.target_lines(target));
        let lines = self.table_lines().into_iter().chain(targets).chain(files.iter().cloned());
        lines.map(|(heading, text)| format!("{heading:12}{text}\n")).collect()
    }

    /// A JSON object. `model` names the model's file.
    pub fn json(&self, model: &str) -> String {
        let Self { training, schema, fit, .. } = self;
        let component = |part: &Component| {
            json!({
                "share": part.share,
                "networks": part.networks,
                "widths": part.widths,
                "activation": format!("{:?}", part.activation).to_lowercase(),
                "features": part.features,
                "solver": part.solver.to_string(),
                "trees": part.trees,
            })
        };
        let targets = fit.targets.iter().enumerate().map(|(target, diagnosis)| {
            json!({
                "name": schema.targets[target],
                "expected_error": diagnosis.expected_error,
                "constant_error": diagnosis.constant_error,
                "all_rows_error": diagnosis.all_rows_error,
                "scale": if diagnosis.scale == TargetScale::Log { "log" } else { "linear" },
                "flagged_rows": diagnosis.outliers.len(),
                "threshold": fit.model.outlier_thresholds()[target],
                "components": fit.model.components(target).iter().map(component).collect::<Vec<_>>(),
            })
        });
        let summary = json!({
            "rows": training.inputs.rows(),
            "unlabelled_rows": training.unlabelled,
            "filled_cells": training.missing_cells(),
            "inputs": self.input_names(),
            "left_out": training.left_out,
            "error_for": match fit.validation {
                Validation::Groups => "new groups",
                Validation::Later => "later rows",
                _ => "new rows",
            },
            "targets": targets.collect::<Vec<_>>(),
            "notes": self.notes,
            "model": model,
        });
        format!("{summary:#}\n")
    }
}
