//! What a fit found, how far to trust it, and how it was made.

pub(crate) mod causes;
mod confusions;
mod formula;
mod json;
pub(crate) mod lines;
mod listed;
pub(crate) mod terminal;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use quasinorm::{Column, Fit, Review, Schema, Values};
use quasinorm_table::{Note, Reason, Training};

use crate::checklist::{MOST_IDS, MOST_INPUTS};
use crate::groups::{self, Together};
use crate::notes::Notes;
use crate::{Audience, Error, ToCheck};
pub(crate) use confusions::Confusion;
pub(crate) use lines::Line;
pub(crate) use listed::{Listed, MOST_SUSPECTS};

/// What a fit found, how far to trust it, and how it was made.
#[derive(Debug)]
pub struct Summary<'a> {
    /// The table's name, such as its file's.
    pub(crate) source: &'a str,
    pub(crate) training: &'a Training,
    pub(crate) fit: &'a Fit,
    pub(crate) schema: &'a Schema,
    pub(crate) notes: Notes,
    /// For each target, the reviews of its first [outliers](quasinorm::Diagnosis::outliers).
    pub(crate) reviews: Vec<Vec<Review>>,
    /// For each target, what the report's table of suspects lists.
    pub(crate) listed: Vec<Vec<Listed>>,
    /// The names of the columns that identify a row, and each suspect's cells in them.
    pub(crate) id_names: Vec<String>,
    pub(crate) ids: BTreeMap<usize, Vec<String>>,
    pub(crate) audience: Audience,
}

impl<'a> Summary<'a> {
    /// The summary of the `fit` to this `training` table, whose name is `source`.
    pub fn new(source: &'a str, training: &'a Training, fit: &'a Fit) -> Result<Self, Error> {
        let schema = fit.model.schema().ok_or(Error::NoSchema)?;
        Ok(Self {
            source,
            training,
            fit,
            schema,
            notes: Notes::of_fit(training, fit),
            reviews: causes::review_the_worst(training, fit)?,
            listed: (0..fit.targets.len())
                .map(|target| listed::worst(training, fit, target))
                .collect::<Result<_, _>>()?,
            id_names: Vec::new(),
            ids: BTreeMap::new(),
            audience: Audience::Command,
        })
    }

    /// Words the notes for this audience, and not for a user of the command.
    #[must_use]
    pub fn audience(self, audience: Audience) -> Self {
        Self { audience, ..self }
    }

    /// The columns that best identify a row: ids first, then names and other free text, the group,
    /// and what the user dropped.
    pub fn id_columns(&self) -> Vec<String> {
        id_columns(self.training)
    }

    /// The training rows that the report shows, in ascending order.
    pub fn suspects(&self) -> Vec<usize> {
        let rows = self.listed.iter().flatten().map(|listed| listed.row);
        rows.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The lines of a target's [rows to check](quasinorm::Diagnosis::rows_to_check).
    pub fn lines_to_check(&self, target: usize) -> Vec<u64> {
        let rows = self.fit.targets.get(target).into_iter().flat_map(|own| &own.rows_to_check);
        rows.filter_map(|&row| self.training.inputs.line(row)).collect()
    }

    /// What gathers the list for the review of the fitted table.
    pub fn to_check(&self) -> ToCheck {
        let (targets, ids) = (0..self.fit.targets.len(), self.id_columns());
        let time = self.time_column().map(|column| &self.training.inputs.names()[column]);
        let main = targets.clone().flat_map(|target| self.main_inputs(target, MOST_INPUTS));
        let mut inputs = Vec::new();
        for name in time.into_iter().chain(main.map(|input| &input.0.name)) {
            if inputs.len() < MOST_INPUTS && !inputs.contains(name) && !ids.contains(name) {
                inputs.push(name.clone());
            }
        }
        let mut list = ToCheck::new(self.schema.targets.clone(), ids, inputs);
        for target in targets {
            for Together { words, rows } in groups::found(self.training, self.fit, target) {
                list.gather(
                    target,
                    words,
                    rows.iter().filter_map(|&row| self.training.inputs.line(row)),
                );
            }
        }
        list
    }

    /// The input that says when each row was made: the one that was named, or else the first with dates.
    pub(crate) fn time_column(&self) -> Option<usize> {
        let Training { inputs, time, .. } = self.training;
        let named = inputs.names().iter().position(|name| Some(name) == time.as_ref());
        named.or_else(|| {
            inputs.columns().iter().position(|own| matches!(own, Values::Timestamps(_)))
        })
    }

    /// Adds the `names` of columns that identify a row, and the `cells` that the
    /// [`suspects`](Self::suspects) have in them.
    #[must_use]
    pub fn with_ids(self, names: Vec<String>, cells: BTreeMap<usize, Vec<String>>) -> Self {
        Self { id_names: names, ids: cells, ..self }
    }

    /// One note for each kind of oddity that is not routine; or, if `is_verbose`, every note.
    pub fn notes(&self, is_verbose: bool) -> Vec<String> {
        let notes = if is_verbose { self.notes.all() } else { self.notes.one_of_each_kind() };
        notes.iter().map(|note| self.audience.text(note)).collect()
    }

    /// One offline page. `recipe` is the command, or the code, that repeats the fit.
    pub fn html(&self, recipe: &str, seed: u64) -> Result<String, Error> {
        crate::page::page(self, recipe, seed)
    }

    /// Lines for a terminal. `files` are those that were written, each with its heading.
    pub fn text(&self, files: &[(&'static str, String)], is_verbose: bool) -> String {
        terminal::text(self, files, is_verbose)
    }

    /// A JSON object. `model` names the model's file.
    pub fn json(&self, model: &str) -> String {
        format!("{:#}\n", json::object(self, model))
    }

    /// A target's labels. A class is its position.
    pub(crate) fn labels(&self, target: usize) -> Cow<'a, [f64]> {
        let labels = &self.training.labels.columns()[target];
        self.schema
            .label_numbers(target, labels)
            .unwrap_or_else(|_| vec![f64::NAN; labels.len()].into())
    }

    /// The number of rows that have a target's label.
    fn labelled_rows(&self, target: usize) -> usize {
        self.training.labels.rows() - self.training.labels.columns()[target].gap_count()
    }

    fn input_names(&self) -> Vec<&str> {
        self.schema.inputs.iter().map(|column| column.name.as_str()).collect()
    }

    /// Each input with its importance to a target, the most important first.
    pub(crate) fn ranked_inputs(&self, target: usize) -> Vec<(&Column, f64)> {
        let importances = self.fit.targets[target].importances.iter().copied();
        let mut ranked: Vec<_> = self.schema.inputs.iter().zip(importances).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    /// The first `most` of the [ranked inputs](Self::ranked_inputs) that have any importance.
    pub(crate) fn main_inputs(&self, target: usize, most: usize) -> Vec<(&Column, f64)> {
        self.ranked_inputs(target).into_iter().filter(|input| input.1 > 0.0).take(most).collect()
    }
}

/// As [`Summary::id_columns`].
pub(crate) fn id_columns(training: &Training) -> Vec<String> {
    let reason = |name: &String| {
        training.notes.iter().find_map(|note| match note {
            Note::LeftOut { columns, reason, .. } if columns.contains(name) => Some(*reason),
            _ => None,
        })
    };
    let left_out = |wanted: Option<Reason>| {
        training.left_out.iter().filter(move |name| reason(name) == wanted)
    };
    let all = left_out(Some(Reason::Identifier))
        .chain(left_out(Some(Reason::FreeText)))
        .chain(&training.group)
        .chain(left_out(None));
    all.take(MOST_IDS).cloned().collect()
}
