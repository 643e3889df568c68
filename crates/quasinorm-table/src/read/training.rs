//! Reading a table for training.

use std::sync::Arc;

use super::body::{Body, DecidedRows};
use super::cell::is_number;
use super::columns::Columns;
use super::decided::Classes;
use super::limits::{MAX_VALUES, MIN_ROWS, too_many_values};
use super::note::merge;
use super::roles::Cast;
use super::tally::{Tally, Verdict};
use super::units::{PERCENT, is_currency_sign};
use super::{Note, Reason, Roles, Table};
use crate::message;
use crate::message::{Flag, Message};
use crate::values::pick;
use crate::{Decision, Error, Frame, Notation, Schema, Values, Zone};

/// A table's labelled rows, with each column in its role.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Training {
    /// The columns to predict from, in the file's order. Missing cells are gaps.
    pub inputs: Frame,
    /// A column of numbers, or of classes, for each target. With several, a row may lack all but one.
    pub labels: Frame,
    /// For each target, the rows on which the table, if it is a review, has a decision, in ascending order.
    pub decisions: Vec<Vec<(usize, Decision)>>,
    /// For each target, how many of those are corrections that filled a gap. They are listed as real.
    pub filled_gaps: Vec<usize>,
    /// Each row's weight, of at least 0, if a column has that role.
    pub weights: Option<Vec<f64>>,
    /// The file's name for the [group column](Roles::group), which is among the inputs.
    pub group: Option<String>,
    /// The file's name for the [time column](Roles::time), which is among the inputs.
    pub time: Option<String>,
    /// The number of rows left out for want of any label.
    pub unlabelled: usize,
    /// The columns that are dropped, and then those that are of no use.
    pub left_out: Vec<String>,
    /// What was skipped, assumed or converted, with one note for each kind of oddity.
    pub notes: Vec<Note>,
    /// What kind of file it was, in words, such as `semicolon-separated, decimal commas`.
    pub format: Message,
    /// The number of columns in the file.
    pub file_width: usize,
}

impl Table<'_> {
    /// Refuses a table that has too many values to train on. It keeps none of them, so it is quick,
    /// and needs little memory.
    pub fn check_size(mut self, roles: &Roles) -> Result<(), Error> {
        let most_rows = MAX_VALUES / roles.cast(&self.columns)?.inputs.len().max(1);
        if self.rows.are_more_than(most_rows)? { Err(too_many_values(None)) } else { Ok(()) }
    }

    /// Reads the rows that have a label, and learns what each input column holds.
    ///
    /// Rows of totals are left out, and so are columns of ids, of free text or of an earlier review.
    /// A few cells that are not of their column's type are gaps. The notes say which.
    pub fn read_training(self, roles: &Roles) -> Result<Training, Error> {
        let cast = roles.cast(&self.columns)?;
        self.read_cast(&cast)?.without_unreadable_rows()
    }

    pub(super) fn read_cast(self, cast: &Cast) -> Result<Training, Error> {
        let Self { columns, mut rows, format, .. } = self;
        if rows
            .declared_count()
            .is_some_and(|rows| rows.saturating_mul(cast.inputs.len()) > MAX_VALUES)
        {
            return Err(too_many_values(None));
        }
        let name = |&column: &usize| columns.names[column].clone();
        let Body { inputs, targets, weights, lines, unlabelled, deciders } =
            Body::read(&mut rows, &columns, cast)?;
        let mut deciders = deciders.into_iter();
        let empty = columns.empty_frame(Arc::from(lines));
        let mut training = Training {
            inputs: empty.clone(),
            labels: empty,
            decisions: Vec::new(),
            filled_gaps: Vec::new(),
            weights: cast.weights.map(|_| weights),
            group: cast.group.as_ref().map(name),
            time: cast.time.as_ref().map(name),
            unlabelled,
            left_out: cast.dropped.iter().map(name).collect(),
            notes: rows.notes,
            format,
            file_width: columns.names.len(),
        };
        for (column, reason) in &cast.set_aside {
            training.take(name(column), Verdict::LeaveOut(*reason));
        }
        let mut errors = Vec::new();
        for (tally, decider) in targets.into_iter().zip(&mut deciders) {
            let column = tally.column;
            errors.extend(training.take_target(&columns, tally, decider).err());
            training.remember_notation(&columns, column, None);
        }
        for tally in inputs {
            let (column, zone, decided) = (tally.column, tally.zone(), deciders.next());
            match tally.verdict(&mut training.notes) {
                // The margin beside a table needs no note.
                Ok(Verdict::LeaveOut(Reason::Empty)) if columns.is_unnamed(column) => {
                    training.left_out.push(name(&column))
                }
                Ok(mut verdict) => {
                    if let (Verdict::Use(values), Some(decided)) = (&mut verdict, decided) {
                        errors.extend(training.take_decisions(&columns, values, decided).err());
                    }
                    training.take(name(&column), verdict)
                }
                Err(error) => errors.push(error),
            }
            training.remember_notation(&columns, column, zone);
        }
        Error::all(errors)?;
        training.notes = merge(training.notes);
        training.check_rows_and_inputs()?;
        Ok(training)
    }
}

impl Training {
    /// The [description](Schema::describe) of the inputs, with the labels' names as its targets.
    pub fn schema(&self) -> Schema {
        Schema::describe(&self.inputs, self.labels.names().to_vec()).with_classes_of(&self.labels)
    }

    /// The number of missing input cells. A gap in a column of one category means "no", and is not one.
    pub fn missing_cells(&self) -> usize {
        self.inputs.columns().iter().map(missing_cells).sum()
    }

    /// Whether the row has one of the [missing cells](Self::missing_cells).
    pub fn has_missing_cell(&self, row: usize) -> bool {
        self.inputs.columns().iter().any(|values| !is_tick(values) && values.is_gap(row))
    }

    /// The number of cells, among the inputs and the labels, that are gaps because they could not be read.
    pub fn unreadable_cells(&self) -> usize {
        let count = |note: &Note| match note {
            Note::Unreadable { columns, .. } => columns.iter().map(|(_, cells)| cells).sum(),
            _ => 0,
        };
        self.notes.iter().map(count).sum()
    }

    /// Without any input, the labels are judged alone. But dates in want of an order were meant as one.
    fn check_rows_and_inputs(&self) -> Result<(), Error> {
        for (target, labels) in self.labels.names().iter().zip(self.labels.columns()) {
            let found = labels.len() - labels.gap_count();
            if found < MIN_ROWS {
                return Err(Error::TooFewRows { found, needed: MIN_ROWS, target: target.clone() });
            }
        }
        let lacks_order = |note: &Note| matches!(note, Note::UnknownDateOrder { .. });
        if self.inputs.width() == 0 && self.notes.iter().any(lacks_order) {
            return Err(Error::NoInputs { notes: self.notes.iter().map(Note::message).collect() });
        }
        Ok(())
    }

    /// Leaves out the rows whose only labels have proved unreadable.
    fn without_unreadable_rows(mut self) -> Result<Self, Error> {
        let has_label =
            |&row: &usize| self.labels.columns().iter().any(|labels| !labels.is_gap(row));
        let rows: Vec<usize> = (0..self.labels.rows()).filter(has_label).collect();
        if rows.len() < self.labels.rows() {
            self.unlabelled += self.labels.rows() - rows.len();
            self.inputs = self.inputs.select_rows(&rows)?;
            self.labels = self.labels.select_rows(&rows)?;
            self.weights = self.weights.map(|weights| pick(&weights, &rows));
            for decisions in &mut self.decisions {
                decisions
                    .iter_mut()
                    .for_each(|(row, _)| *row = rows.partition_point(|kept| kept < row));
            }
        }
        Ok(self)
    }

    /// Adds one target, with the decisions in its `decided` rows.
    fn take_target(
        &mut self,
        columns: &Columns,
        tally: Tally,
        decided: Option<DecidedRows>,
    ) -> Result<(), Error> {
        let name = columns.names[tally.column].clone();
        let mut labels = tally.into_labels(&mut self.notes).map_err(|cause| Error::Target {
            context: message!["in the target, which ", Flag::Target, " chooses"],
            cause: Box::new(cause),
        })?;
        self.take_decisions(columns, &mut labels, decided)?;
        self.labels.push(name, labels);
        Ok(())
    }

    /// Adds the decisions on one column's `labels`. A correction fills a gap as a real label.
    fn take_decisions(
        &mut self,
        columns: &Columns,
        labels: &mut Values,
        decided: Option<DecidedRows>,
    ) -> Result<(), Error> {
        let (mut decisions, mut filled_gaps) = (Vec::new(), 0);
        if let Some((mut decider, records)) = decided {
            if let Values::Categories(classes) = &labels {
                decider.classes = Classes::only(classes.names());
            }
            for (row, record) in records {
                match decider.read(columns, &record).map(|decided| decided.decision) {
                    Some(Decision::Corrected(value)) if labels.is_gap(row) => {
                        labels.set(row, &value);
                        filled_gaps += 1;
                        decisions.push((row, Decision::Real));
                    }
                    Some(decision) if !labels.is_gap(row) => decisions.push((row, decision)),
                    _ => {}
                }
            }
            decider.check(columns)?;
        }
        self.decisions.push(decisions);
        self.filled_gaps.push(filled_gaps);
        Ok(())
    }

    /// Adds one input column, or leaves it out.
    fn take(&mut self, column: String, verdict: Verdict) {
        match verdict {
            Verdict::Use(values) => {
                self.note_contents(&column, &values);
                self.inputs.push(column, values);
            }
            Verdict::LeaveOut(reason) => {
                self.notes.push(Note::LeftOut { columns: vec![column.clone()], reason });
                self.left_out.push(column);
            }
            Verdict::NeedsDateOrder(first, line) => {
                self.notes.push(Note::UnknownDateOrder {
                    columns: vec![column.clone()],
                    first,
                    line,
                });
                self.left_out.push(column);
            }
        }
    }

    /// Keeps what bears on the column's type of how it was written, and says what was assumed.
    fn remember_notation(&mut self, columns: &Columns, column: usize, zone: Option<Zone>) {
        let name = &columns.names[column];
        let Notation { decimal, date_order, unit, .. } = columns.notations[column].clone();
        let mut kept = Notation::default();
        match self.inputs.column(name).or(self.labels.column(name)) {
            None => {}
            Some(Values::Numbers(_)) => {
                if let Some(unit) =
                    unit.clone().filter(|unit| !is_currency_sign(unit) && unit != PERCENT)
                {
                    self.notes.push(Note::Units { columns: vec![(name.clone(), unit)] });
                }
                kept = Notation { decimal, unit, ..kept };
            }
            Some(Values::Timestamps(_)) => {
                if columns.orders[column].has_short_years {
                    self.notes.push(Note::ShortYears { columns: vec![name.clone()] });
                }
                kept = Notation { date_order, zone, ..kept };
            }
            Some(Values::Categories(categories)) => {
                let has_numbers = categories.names().iter().any(|name| is_number(name));
                kept.decimal = decimal.filter(|_| has_numbers);
            }
        }
        self.inputs.set_notation(name, kept);
    }

    fn note_contents(&mut self, column: &str, values: &Values) {
        match values {
            Values::Numbers(_) => {}
            Values::Timestamps(_) => self.notes.push(Note::Dates { columns: vec![column.into()] }),
            // It was asked for, and may never be encoded.
            Values::Categories(_) if self.group.as_deref() == Some(column) => {}
            Values::Categories(categories) => {
                let names = categories.names().to_vec();
                self.notes.push(Note::Categories { columns: vec![(column.into(), names)] });
            }
        }
        let cells = missing_cells(values);
        if cells > 0 {
            self.notes.push(Note::Gaps { columns: vec![(column.into(), cells)] });
        }
    }
}

fn is_tick(values: &Values) -> bool {
    matches!(values, Values::Categories(categories) if categories.names().len() == 1)
}

fn missing_cells(values: &Values) -> usize {
    if is_tick(values) { 0 } else { values.gap_count() }
}
