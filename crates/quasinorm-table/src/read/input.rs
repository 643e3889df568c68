//! Reading one column whose type a schema gives.

use std::mem::take;

use super::Note;
use super::cell::Cell;
use super::columns::{Columns, not_a_date, not_a_number};
use super::known::{Known, Match};
use super::record::Record;
use super::strays::{Strays, are_few};
use crate::categories::Dictionary;
use crate::message;
use crate::message::quoted;
use crate::{Categories, Column, Encoding, Error, Schema, Values};

/// One of a schema's inputs or targets: where it stands in the file, its latest cells, and what it lacked.
#[derive(Debug)]
pub(super) struct Input {
    /// The schema's name for it.
    pub(super) name: String,
    pub(super) column: usize,
    pub(super) cells: Cells,
    is_target: bool,
    /// These count all its cells so far.
    rows: usize,
    gaps: usize,
    pooled: usize,
    unseen: Strays,
    unreadable: Strays,
    /// The first cell that is ambiguous.
    failure: Option<Error>,
}

#[derive(Debug)]
pub(super) enum Cells {
    Numbers(Vec<f64>),
    Timestamps(Vec<f64>),
    Categories { known: Box<Known>, names: Dictionary, codes: Vec<u32> },
}

impl Cells {
    fn categories(known: Known) -> Self {
        Self::Categories { known: Box::new(known), names: Dictionary::default(), codes: Vec::new() }
    }
}

impl Input {
    fn new(name: String, column: usize, cells: Cells, is_target: bool) -> Self {
        let (unseen, unreadable) = Default::default();
        Self {
            name,
            column,
            cells,
            is_target,
            rows: 0,
            gaps: 0,
            pooled: 0,
            unseen,
            unreadable,
            failure: None,
        }
    }

    pub(super) fn find_target(
        name: &str,
        schema: &Schema,
        columns: &Columns,
    ) -> Result<Self, Error> {
        let column = columns.find(name).map_err(|cause| Error::Target {
            context: "a score needs the labels".into(),
            cause: Box::new(cause),
        })?;
        let cells = match schema.classes.get(name) {
            Some(classes) => Cells::categories(Known::new(name, classes.iter(), schema)),
            None => Cells::Numbers(Vec::new()),
        };
        Ok(Self::new(name.into(), column, cells, true))
    }

    pub(super) fn find(input: &Column, schema: &Schema, columns: &Columns) -> Result<Self, Error> {
        let name = input.name.clone();
        let missing = |detail| Error::MissingColumn { column: name.clone(), detail };
        let column =
            columns.find(&name).map_err(|cause| missing(message![": ", cause.message()]))?;
        // A loose match must not take the column that is exactly another input.
        let found = &columns.names[column];
        if *found != name && schema.inputs.iter().any(|other| other.name == *found) {
            return Err(missing(message![", as well as ", quoted(found)]));
        }
        let cells = match &input.encoding {
            Encoding::Number(_) => Cells::Numbers(Vec::new()),
            Encoding::Date(_) => Cells::Timestamps(Vec::new()),
            Encoding::Categories(known) => {
                Cells::categories(Known::new(&name, known.iter().map(|(name, _)| name), schema))
            }
        };
        Ok(Self::new(name, column, cells, false))
    }

    /// Adds its cell in the next row, and says whether that could be read. If not, it is a gap.
    pub(super) fn add(&mut self, columns: &Columns, record: &Record) -> bool {
        let text = || columns.spelling(record, self.column);
        let read = match self.cells {
            Cells::Categories { .. } => Columns::category,
            _ if self.is_target => Columns::label,
            _ => Columns::cell,
        };
        let cell = read(columns, record, self.column).unwrap_or_else(|error| {
            self.failure.get_or_insert(error);
            Cell::Missing
        });
        self.rows += 1;
        match (&mut self.cells, cell) {
            (Cells::Numbers(values), Cell::Number(value)) => values.push(value),
            (Cells::Timestamps(values), Cell::Date(moment)) => values.push(moment.instant()),
            (Cells::Numbers(values) | Cells::Timestamps(values), _) => {
                values.push(f64::NAN);
                if cell != Cell::Missing {
                    self.unreadable.add(record.line, text);
                    return false;
                }
                self.gaps += 1;
            }
            (Cells::Categories { known, names, codes }, _) => {
                codes.push(match known.find(cell, text(), record.stored(self.column)) {
                    Match::Gap => {
                        self.gaps += 1;
                        Categories::GAP
                    }
                    Match::Seen(name) => names.code(name),
                    Match::Pooled => {
                        self.pooled += 1;
                        names.code(text())
                    }
                    Match::Unseen => {
                        self.unseen.add(record.line, text);
                        names.code(text())
                    }
                });
            }
        }
        true
    }

    /// Stands in for a cell in a row of totals.
    pub(super) fn add_gap(&mut self) {
        match &mut self.cells {
            Cells::Numbers(values) | Cells::Timestamps(values) => values.push(f64::NAN),
            Cells::Categories { codes, .. } => codes.push(Categories::GAP),
        }
    }

    /// Refuses its cells so far, if one is ambiguous or many are unreadable.
    pub(super) fn check(&self, columns: &Columns) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)?;
        if are_few(self.unreadable.count, self.rows - self.gaps) {
            return Ok(());
        }
        let problem =
            if matches!(self.cells, Cells::Timestamps(_)) { not_a_date } else { not_a_number };
        self.unreadable.refuse(&self.name, |cell| problem(cell, &columns.notations[self.column]))
    }

    /// The cells added since the last call.
    pub(super) fn take_values(&mut self) -> Values {
        match &mut self.cells {
            Cells::Numbers(values) => Values::Numbers(take(values)),
            Cells::Timestamps(values) => Values::Timestamps(take(values)),
            Cells::Categories { names, codes, .. } => {
                Values::Categories(Categories::unchecked(take(names).into_names(), take(codes)))
            }
        }
    }

    /// What it lacked, in all its cells so far.
    pub(super) fn notes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        if self.gaps > 0 && !self.is_target {
            notes.push(Note::Gaps { columns: vec![(self.name.clone(), self.gaps)] });
        }
        if self.pooled > 0 {
            notes.push(Note::Pooled { columns: vec![(self.name.clone(), self.pooled)] });
        }
        if let Some((line, first)) = self.unseen.examples.first().cloned() {
            let columns = vec![(self.name.clone(), self.unseen.count)];
            notes.push(match self.is_target {
                true => Note::UnseenClasses { columns, first, line },
                false => Note::UnseenCategories { columns, first, line },
            });
        }
        notes.extend(self.unreadable.note(&self.name));
        notes
    }
}
