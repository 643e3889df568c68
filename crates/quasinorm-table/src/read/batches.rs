//! Reading new rows as a model's inputs, a batch at a time.

use std::sync::Arc;

use super::columns::Columns;
use super::decided::{Classes, Decided, Decider};
use super::edits::Edit;
use super::input::Input;
use super::limits::{MAX_COLUMNS, MAX_INPUT_COLUMNS};
use super::note::merge;
use super::record::Record;
use super::table::Rows;
use super::totals::Totals;
use super::{Note, Table};
use crate::message::counted;
use crate::{Added, Column, Error, Frame, Notation, Schema};

/// The memory of one batch, roughly, with room for its one-hot encoding.
const BATCH_BYTES: usize = 4 << 20;
/// Each batch has its columns' categories looked up anew. It gets this much more room for each, up to a limit, so that
/// its rows outnumber them.
const BYTES_A_CATEGORY: usize = 1 << 10;
const MOST_BATCH_BYTES: usize = 64 << 20;
/// What a row costs beyond its cells: its record's allocations, and a model's results for it.
const ROW_BYTES: usize = 200;

/// A table's rows, read against a schema. It yields batches of a few megabytes, none of them empty,
/// and ends after an error.
#[derive(Debug)]
pub struct Batches<'a> {
    pub(super) columns: Arc<Columns>,
    rows: Rows<'a>,
    pub(super) inputs: Vec<Input>,
    /// The error waits until the labels are asked for.
    pub(super) targets: Result<Vec<Input>, Error>,
    deciders: Vec<Option<Decider>>,
    totals: Totals,
    /// If there are any to make, a writer gives the table back as it was before its review.
    pub(super) edits: Option<Arc<[Edit]>>,
    /// The columns that a writer copies.
    pub(super) copied: Arc<[usize]>,
    is_second_pass: bool,
    encoded_width: usize,
    batch_bytes: usize,
    has_ended: bool,
}

/// Consecutive rows of a table.
#[derive(Debug)]
pub struct Batch {
    inputs: Frame,
    labels: Result<Frame, Error>,
    unreadable: Vec<Unreadable>,
    /// For each target, if the table has decisions on it, and each row.
    decided: Vec<Vec<Option<Decided>>>,
    pub(crate) records: Vec<Record>,
    pub(super) columns: Arc<Columns>,
    pub(super) copied: Arc<[usize]>,
}

/// A cell that is a gap because it is not of its column's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// An input.
    Input {
        /// A row of the batch.
        row: usize,
        /// A position among the schema's inputs.
        input: usize,
    },
    /// A label.
    Label {
        /// A row of the batch.
        row: usize,
        /// A position among the schema's targets.
        target: usize,
    },
}

impl<'a> Table<'a> {
    /// Finds the schema's inputs among the columns, to read them a batch at a time.
    ///
    /// A name may differ in case or spacing. The schema's markers of missing cells apply too.
    /// So do its notations, where the file leaves something ambiguous.
    /// A few cells that are not of their column's type are gaps, and many are an error.
    pub fn batches(self, schema: &Schema) -> Result<Batches<'a>, Error> {
        self.against(schema, false)
    }

    /// As [`batches`](Self::batches), for the table that the schema was learnt from. Its cells are read
    /// as they were then, and none is refused: the rows that were not used may hold anything.
    pub fn second_pass(self, schema: &Schema) -> Result<Batches<'a>, Error> {
        self.against(schema, true)
    }

    fn against(mut self, schema: &Schema, is_second_pass: bool) -> Result<Batches<'a>, Error> {
        let columns = &mut self.columns;
        columns.missing.extend_from_slice(&schema.missing);
        columns.ignores_offsets = schema.is_version_1;
        if let Some(width) = schema.unnamed_columns.filter(|_| !columns.has_header) {
            columns.names = names_in_training(columns.names.len(), width, &schema.targets)?;
        }
        columns.is_before_version_3 = schema.is_before_version_3;
        if !is_second_pass {
            let trained = trained_notations(&columns.names, schema);
            self.settle(Some(&trained));
        }
        let Self { columns, rows, .. } = self;
        let inputs = schema.inputs.iter().map(|input| Input::find(input, schema, &columns));
        let targets: Result<Vec<_>, _> =
            schema.targets.iter().map(|name| Input::find_target(name, schema, &columns)).collect();
        let summed: Vec<usize> = targets.iter().flatten().map(|target| target.column).collect();
        let decider = |(target, &column): (usize, &usize)| {
            let mut decider = Decider::find(&columns, column, summed.len())?;
            decider.classes = schema.classes_of(target).map(Classes::only).unwrap_or_default();
            Some(decider)
        };
        Ok(Batches {
            inputs: inputs.collect::<Result<_, _>>()?,
            targets,
            deciders: summed.iter().enumerate().map(decider).collect(),
            edits: None,
            totals: Totals::new(&summed, &columns, &rows),
            copied: (0..columns.names.len()).collect(),
            columns: Arc::new(columns),
            rows,
            encoded_width: encoded_width(schema),
            batch_bytes: batch_bytes(schema),
            is_second_pass,
            has_ended: false,
        })
    }

    /// All the rows as one frame, like that of [`Batch::inputs`], and the notes on them.
    pub fn read_frame(self, schema: &Schema) -> Result<(Frame, Vec<Note>), Error> {
        let mut batches = self.batches(schema)?;
        let mut record = Record::default();
        let mut lines = Vec::new();
        while batches.read_row(&mut record, lines.len(), &mut Vec::new())? {
            lines.push(record.line);
        }
        let frame = take_frame(&mut batches.inputs, &batches.columns, lines.into(), false)?;
        Ok((frame, batches.notes()))
    }
}

/// The cells of these columns since the last frame, which stand on these lines.
fn take_frame(
    inputs: &mut [Input],
    columns: &Columns,
    lines: Arc<[u64]>,
    is_tolerant: bool,
) -> Result<Frame, Error> {
    let mut frame = columns.empty_frame(lines);
    for input in inputs.iter_mut() {
        frame.push(input.name.clone(), input.take_values());
    }
    if !is_tolerant {
        Error::all(inputs.iter().filter_map(|input| input.check(columns).err()).collect())?;
    }
    Ok(frame)
}

/// The notation that each of a file's columns had in training.
fn trained_notations(names: &[String], schema: &Schema) -> Vec<Notation> {
    let mut notations = vec![Notation::default(); names.len()];
    for (name, notation) in &schema.notations {
        if let Some(column) = super::names::find(names, name) {
            notations[column] = notation.clone();
        }
    }
    notations
}

/// How many numbers a model may make of one row. One that would be too wide is not one-hot encoded.
fn encoded_width(schema: &Schema) -> usize {
    let one_hot = schema.inputs.iter().map(Column::width).sum();
    if one_hot <= MAX_INPUT_COLUMNS { one_hot } else { schema.inputs.len() }
}

fn batch_bytes(schema: &Schema) -> usize {
    let categories: usize = schema.inputs.iter().map(Column::width).sum();
    (BATCH_BYTES + BYTES_A_CATEGORY * categories).min(MOST_BATCH_BYTES)
}

/// The numbers that a table's `found` unnamed columns had in a training table of `width`.
/// The targets are either all in their places or all absent.
fn names_in_training(found: usize, width: usize, targets: &[String]) -> Result<Vec<String>, Error> {
    let mut names: Vec<String> =
        (1..=width.min(MAX_COLUMNS)).map(|number| number.to_string()).collect();
    names.retain(|name| found == width || !targets.contains(name));
    if names.len() != found {
        let found = counted(found, "column");
        let problem =
            format!("it has {found}, but the model was fitted to {width} without a header").into();
        return Err(Error::BadFile { problem });
    }
    Ok(names)
}

impl Batches<'_> {
    /// The names of all the file's columns. Without a header, they are numbered as in training.
    pub fn names(&self) -> &[String] {
        &self.columns.names
    }

    /// Has a [`Writer`](crate::Writer) leave out the columns of an earlier review that these added
    /// ones, of a new review, replace.
    #[must_use]
    pub fn replacing_review(self, added: &[(String, Added)]) -> Self {
        let names = &self.columns.names;
        let old = &self.columns.review.added;
        let is_replaced = |column: &usize| {
            old.contains(column) && added.iter().any(|(name, _)| *name == names[*column])
        };
        let copied = (0..names.len()).filter(|column| !is_replaced(column)).collect();
        Self { copied, ..self }
    }

    /// The names of the columns that a [`Writer`](crate::Writer) copies.
    pub fn copied_names(&self) -> impl Iterator<Item = &String> {
        self.copied.iter().map(|&column| &self.columns.names[column])
    }

    /// What was skipped, missing or unseen in the rows so far.
    pub fn notes(&self) -> Vec<Note> {
        let mut notes = self.rows.notes.clone();
        notes
            .extend(self.inputs.iter().chain(self.targets.iter().flatten()).flat_map(Input::notes));
        merge(notes)
    }

    /// Adds the next row, which is this `row` of its batch, and says whether there was one.
    fn read_row(
        &mut self,
        record: &mut Record,
        row: usize,
        unreadable: &mut Vec<Unreadable>,
    ) -> Result<bool, Error> {
        if !self.rows.read(record)? {
            return Ok(false);
        }
        record.is_total = self.totals.is_total(&self.columns, record);
        let targets = self.targets.iter_mut().flatten();
        if record.is_total {
            self.rows.note_total(record.line);
            self.inputs.iter_mut().chain(targets).for_each(Input::add_gap);
            return Ok(true);
        }
        for (input, own) in self.inputs.iter_mut().enumerate() {
            if !own.add(&self.columns, record) {
                unreadable.push(Unreadable::Input { row, input });
            }
        }
        for (target, own) in targets.enumerate() {
            if !own.add(&self.columns, record) {
                unreadable.push(Unreadable::Label { row, target });
            }
        }
        Ok(true)
    }

    fn read_batch(&mut self) -> Result<Option<Batch>, Error> {
        let (mut records, mut unreadable) = (Vec::new(), Vec::new());
        let mut record = Record::default();
        let mut size = 0;
        while size < self.batch_bytes
            && self.read_row(&mut record, records.len(), &mut unreadable)?
        {
            size += ROW_BYTES + record.size() + size_of::<f64>() * self.encoded_width;
            records.push(record.clone());
        }
        self.has_ended = size < self.batch_bytes;
        if records.is_empty() {
            return Ok(None);
        }
        let lines: Arc<[u64]> = records.iter().map(|record| record.line).collect();
        let take =
            |own: &mut [Input]| take_frame(own, &self.columns, lines.clone(), self.is_second_pass);
        let inputs = take(&mut self.inputs)?;
        let mut labels =
            self.targets.as_mut().map_err(|error| error.clone()).and_then(|targets| take(targets));
        let mut decided = vec![Vec::new(); self.deciders.len()];
        for (decider, decided) in self.deciders.iter_mut().zip(&mut decided) {
            if let Some(decider) = decider {
                decided.extend(records.iter().map(|record| decider.read(&self.columns, record)));
                labels = decider.check(&self.columns).and(labels);
            }
        }
        Ok(Some(Batch {
            inputs,
            labels,
            decided,
            unreadable,
            records,
            columns: self.columns.clone(),
            copied: self.copied.clone(),
        }))
    }
}

impl Iterator for Batches<'_> {
    type Item = Result<Batch, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let batch = self.read_batch();
        self.has_ended |= batch.is_err();
        batch.transpose()
    }
}

impl Batch {
    /// The schema's inputs, in its order and under its names. Missing cells are gaps.
    /// An unseen category keeps its name here, and [`Schema::conform`] makes it a gap.
    pub fn inputs(&self) -> &Frame {
        &self.inputs
    }

    /// A cell as the file has it, without padding. `column` is a position in [`Batches::names`].
    pub fn cell(&self, row: usize, column: usize) -> Option<&str> {
        let record = self.records.get(row).filter(|_| column < self.columns.names.len())?;
        Some(record.get(column))
    }

    /// A column of numbers or of classes for each of the schema's targets, with a gap for a missing label.
    /// Only this call needs the file to have them.
    pub fn labels(&self) -> Result<Frame, Error> {
        self.labels.clone()
    }

    /// The cells that could not be read, row by row.
    pub fn unreadable(&self) -> &[Unreadable] {
        &self.unreadable
    }

    /// The decision on a row's label, if the table is a review that has one.
    pub fn decided(&self, row: usize, target: usize) -> Option<&Decided> {
        self.decided.get(target)?.get(row)?.as_ref()
    }

    /// The position of a column among [`Batches::names`], by its name as the schema has it.
    pub fn column(&self, name: &str) -> Option<usize> {
        super::names::find(&self.columns.names, name)
    }

    /// Whether a row holds totals. Its inputs and its labels are then gaps.
    pub fn is_total(&self, row: usize) -> bool {
        self.records.get(row).is_some_and(|record| record.is_total)
    }
}
