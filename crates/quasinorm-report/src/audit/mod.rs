//! What an audit found: its summary, its list of cells, its review and its page.

mod json;
mod lines;
mod review;

use std::collections::HashMap;

use quasinorm::{Audit, Schema, SuspectCell, Value};
use quasinorm_table::message::quoted;
use quasinorm_table::{Added, Batches, Message, Table, Training, Unreadable};

use crate::cause::{UNREADABLE, as_cell, in_words};
use crate::groups::{self, Together};
use crate::summary::{id_columns, terminal};
use crate::{Audience, Error, ToCheck};
pub use review::AuditReview;

/// What an audit found, with each cell as its table has it.
#[derive(Debug)]
pub struct AuditSummary {
    /// The table's name, such as its file's.
    pub(crate) source: String,
    pub(crate) table: Training,
    pub(crate) audit: Audit,
    /// The suspect cells and the unreadable ones, worst first.
    pub(crate) cells: Vec<Cell>,
    /// The names of the columns that identify a row, and their cells on each line that has a suspect.
    pub(crate) id_names: Vec<String>,
    pub(crate) ids: HashMap<u64, Vec<String>>,
    pub(crate) audience: Audience,
}

#[derive(Debug)]
pub(crate) struct Cell {
    pub(crate) line: u64,
    pub(crate) column: usize,
    pub(crate) text: String,
    /// There is none for a cell that could not be read.
    pub(crate) suspect: Option<SuspectCell>,
}

/// The cells of a row that the sheet "To check" shows beside an entry.
const SHOWN_COLUMNS: usize = 12;

impl Cell {
    pub(crate) fn is_flagged(&self) -> bool {
        self.suspect.is_none_or(|own| own.is_flagged)
    }

    pub(crate) fn wrong_probability(&self) -> f64 {
        self.suspect.map_or(1.0, |own| own.wrong_probability)
    }

    /// Its cause as a review has it.
    fn cause_cell(&self, schema: &Schema) -> String {
        match self.suspect {
            Some(own) => {
                own.cause.map(|cause| as_cell(cause, schema, self.column)).unwrap_or_default()
            }
            None => UNREADABLE.into(),
        }
    }

    pub(crate) fn cause(&self, schema: &Schema) -> Option<Message> {
        let Some(own) = self.suspect else { return Some(UNREADABLE.into()) };
        Some(in_words(own.cause?, schema, self.column, quoted))
    }

    pub(crate) fn suggestion(&self, schema: &Schema) -> Option<Value> {
        schema.label(self.column, self.suspect?.suggestion?)
    }
}

impl AuditSummary {
    /// The summary of the `audit` of a `table`, whose name is `source`. `again` is that table, opened once more.
    pub fn new(
        source: &str,
        table: Training,
        audit: Audit,
        again: Table<'_>,
    ) -> Result<Self, Error> {
        let cell = |own: &SuspectCell| Cell {
            line: table.inputs.line(own.row).unwrap_or_default(),
            column: own.column,
            text: String::new(),
            suspect: Some(*own),
        };
        let mut summary = Self {
            source: source.into(),
            cells: audit.cells.iter().map(cell).collect(),
            id_names: id_columns(&table),
            ids: HashMap::new(),
            table,
            audit,
            audience: Audience::Command,
        };
        summary.read_cells(again)?;
        Ok(summary)
    }

    /// Finds the suspects' text, and the cells that could not be read.
    fn read_cells(&mut self, again: Table<'_>) -> Result<(), Error> {
        let (mut by_line, checked) = (self.by_line(), self.checked_columns());
        for batch in self.second_pass(again)? {
            let batch = batch?;
            let line = |row: usize| batch.inputs().line(row).unwrap_or_default();
            for &unreadable in batch.unreadable() {
                let Unreadable::Input { row, input: column } = unreadable else { continue };
                let decided =
                    checked.binary_search(&column).map(|target| batch.decided(row, target));
                if decided.is_ok_and(|own| {
                    own.is_none_or(|own| own.decision != quasinorm::Decision::Real)
                }) {
                    by_line.entry(line(row)).or_default().push(self.cells.len());
                    self.cells.push(Cell {
                        line: line(row),
                        column,
                        text: String::new(),
                        suspect: None,
                    });
                }
            }
            let positions =
                |names: &[String]| Vec::from_iter(names.iter().map(|name| batch.column(name)));
            let (columns, ids) = (positions(self.table.inputs.names()), positions(&self.id_names));
            for row in 0..batch.inputs().rows() {
                let Some(cells) = by_line.get(&line(row)) else { continue };
                let text = |column: &Option<usize>| {
                    column.and_then(|own| batch.cell(row, own)).unwrap_or_default().to_owned()
                };
                cells.iter().for_each(|&index| {
                    self.cells[index].text = text(&columns[self.cells[index].column])
                });
                self.ids.insert(line(row), ids.iter().map(text).collect());
            }
        }
        self.cells.sort_by_key(|cell| cell.suspect.is_some());
        Ok(())
    }

    /// Words the notes for this audience, and not for a user of the command.
    #[must_use]
    pub fn audience(self, audience: Audience) -> Self {
        Self { audience, ..self }
    }

    /// The table's rows, with the checked columns as their targets.
    pub fn second_pass<'a>(&self, table: Table<'a>) -> Result<Batches<'a>, Error> {
        let mut schema = self.audit.schema.clone();
        schema.targets = self.checked_names();
        Ok(table.second_pass(&schema)?)
    }

    /// The columns `line`, `column`, `value`, `p_wrong`, `score`, `flagged`, `cause` and `suggested`, with a row for each
    /// suspect cell, worst first. One that could not be read has no score.
    pub fn cells(&self) -> Vec<(String, Added)> {
        let (schema, cells) = (&self.audit.schema, || self.cells.iter());
        let columns = [
            ("line", Added::Numbers(cells().map(|cell| cell.line as f64).collect())),
            (
                "column",
                Added::Texts(cells().map(|cell| schema.targets[cell.column].clone()).collect()),
            ),
            ("value", Added::Texts(cells().map(|cell| cell.text.clone()).collect())),
            ("p_wrong", Added::Numbers(cells().map(Cell::wrong_probability).collect())),
            (
                "score",
                Added::Numbers(
                    cells().map(|cell| cell.suspect.map_or(f64::NAN, |own| own.score)).collect(),
                ),
            ),
            ("flagged", Added::Truths(cells().map(|cell| Some(cell.is_flagged())).collect())),
            ("cause", Added::Texts(cells().map(|cell| cell.cause_cell(schema)).collect())),
            ("suggested", Added::Decisions(cells().map(|cell| cell.suggestion(schema)).collect())),
        ];
        columns.into_iter().map(|(name, cells)| (name.into(), cells)).collect()
    }

    /// The share of the checked cells that are flagged.
    pub fn flagged_share(&self) -> f64 {
        self.flagged().count() as f64 / self.checked_cells().max(1) as f64
    }

    /// What gives the review's columns.
    pub fn review(&self) -> AuditReview<'_> {
        AuditReview::new(self)
    }

    /// What gathers the list for the review.
    pub fn to_check(&self) -> ToCheck {
        let shown = self.table.inputs.names().iter().take(SHOWN_COLUMNS).cloned().collect();
        let (mut list, checked) = (
            ToCheck::new(self.checked_names(), self.id_names.clone(), shown),
            self.checked_columns(),
        );
        for (column, Together { words, rows }) in self.groups() {
            let target = checked.partition_point(|&own| own < column);
            list.gather(target, words, rows.iter().filter_map(|&row| self.table.inputs.line(row)));
        }
        list
    }

    /// The reader's notes. Those that are routine are left out, unless `is_verbose`.
    pub fn notes(&self, is_verbose: bool) -> Vec<String> {
        let notes = self.table.notes.iter().filter(|note| is_verbose || !note.is_routine());
        notes.map(|note| self.audience.text(&note.message())).collect()
    }

    /// Lines for a terminal. `files` are those that were written, each with its heading.
    pub fn text(&self, files: &[(&'static str, String)]) -> String {
        let lines = [self.finding_lines(), self.worst_lines()].concat();
        let found: String =
            lines.iter().map(|line| terminal::wrapped(self.audience, line)).collect();
        found + "\n" + &terminal::footer(self.audience, &self.source, &self.table_lines(), files)
    }

    /// A JSON object.
    pub fn json(&self) -> String {
        format!("{:#}\n", json::object(self))
    }

    /// One offline page. `recipe` is the command, or the code, that repeats the audit.
    pub fn html(&self, recipe: &str, seed: u64) -> Result<String, Error> {
        crate::page::audit::page(self, recipe, seed)
    }

    pub(crate) fn flagged(&self) -> impl Iterator<Item = &Cell> {
        self.cells.iter().filter(|cell| cell.is_flagged())
    }

    /// For each column, the number of its flagged cells.
    pub(crate) fn flagged_by_column(&self) -> Vec<usize> {
        let mut counts = vec![0; self.audit.columns.len()];
        self.flagged().for_each(|cell| counts[cell.column] += 1);
        counts
    }

    pub(crate) fn checked_columns(&self) -> Vec<usize> {
        (0..self.audit.columns.len())
            .filter(|&column| self.audit.columns[column].unchecked.is_none())
            .collect()
    }

    fn checked_names(&self) -> Vec<String> {
        self.checked_columns()
            .into_iter()
            .map(|column| self.table.inputs.names()[column].clone())
            .collect()
    }

    /// The cells of the checked columns that are not empty.
    fn checked_cells(&self) -> usize {
        let filled = |column: usize| {
            self.table.inputs.rows() - self.table.inputs.columns()[column].gap_count()
        };
        self.checked_columns().into_iter().map(filled).sum::<usize>()
            + self.cells.iter().filter(|cell| cell.suspect.is_none()).count()
    }

    /// The positions of each line's cells.
    fn by_line(&self) -> HashMap<u64, Vec<usize>> {
        let mut by_line: HashMap<u64, Vec<usize>> = HashMap::new();
        self.cells
            .iter()
            .enumerate()
            .for_each(|(index, cell)| by_line.entry(cell.line).or_default().push(index));
        by_line
    }

    /// The suspect cells that are odd together and have no decision, each group with its column.
    pub(crate) fn groups(&self) -> Vec<(usize, Together)> {
        let mut found = Vec::new();
        for (column, own) in
            self.audit.columns.iter().enumerate().filter(|(_, own)| !own.groups.is_empty())
        {
            let mut is_taken = vec![true; self.table.inputs.rows()];
            self.audit
                .cells
                .iter()
                .filter(|cell| cell.column == column)
                .for_each(|cell| is_taken[cell.row] = false);
            let classes = self.audit.schema.classes_of(column).unwrap_or_default();
            let together = groups::among(&self.table, column, classes, &own.groups, is_taken);
            found.extend(together.into_iter().map(|group| (column, group)));
        }
        found
    }
}
