//! Gathering the rows of a table for training.

use super::cell::{Cell, may_be_code};
use super::columns::Columns;
use super::decided::Decider;
use super::limits::{MAX_VALUES, out_of_memory, too_many_values};
use super::names::is_identifier;
use super::record::Record;
use super::roles::Cast;
use super::table::Rows;
use super::tally::{Hint, Tally};
use super::totals::Totals;
use crate::Error;

/// The labelled rows, before the columns' types are known.
pub(super) struct Body {
    pub(super) inputs: Vec<Tally>,
    pub(super) targets: Vec<Tally>,
    pub(super) weights: Vec<f64>,
    pub(super) lines: Vec<u64>,
    pub(super) unlabelled: usize,
    /// One for each column that is judged.
    pub(super) deciders: Vec<Option<DecidedRows>>,
}

/// The rows that have a decision, which is read once the target's type is known.
pub(super) type DecidedRows = (Decider, Vec<(usize, Record)>);

impl Body {
    pub(super) fn read(rows: &mut Rows<'_>, columns: &Columns, cast: &Cast) -> Result<Self, Error> {
        let input = |&column: &usize| Tally::new(columns, column, hint(columns, cast, column));
        let target = |&column: &usize| {
            let hint = if cast.categorical.contains(&column) || has_truths(rows, columns, column) {
                Hint::Categorical
            } else {
                Hint::Target
            };
            Tally::new(columns, column, hint)
        };
        let decided = |&column: &usize| {
            Some((Decider::find(columns, column, cast.targets.len())?, Vec::new()))
        };
        let mut body = Self {
            inputs: cast.inputs.iter().map(input).collect(),
            targets: cast.targets.iter().map(target).collect(),
            weights: Vec::new(),
            lines: Vec::new(),
            unlabelled: 0,
            deciders: cast.judged().iter().map(decided).collect(),
        };
        let mut totals = Totals::new(cast.judged(), columns, rows);
        // Among classes, `NA` may be one. That is settled once all are known.
        let has_words = |&target: &usize| {
            let count = |kind: Cell| {
                rows.head().filter(|own| columns.label(own, target) == Ok(kind)).count()
            };
            2 * count(Cell::Text) + count(Cell::Missing) > rows.head().count()
        };
        let worded: Vec<usize> = cast.targets.iter().copied().filter(has_words).collect();
        let mut record = Record::default();
        while rows.read(&mut record)? {
            let is_gap = |&target: &usize| {
                columns.cell(&record, target) == Ok(Cell::Missing)
                    && !(worded.contains(&target) && may_be_code(record.word(target)))
            };
            if totals.is_total(columns, &record) {
                rows.note_total(record.line);
            } else if !cast.targets.is_empty()
                && cast.targets.iter().all(is_gap)
                && !body.deciders.iter().flatten().any(|(decider, _)| decider.is_decided(&record))
            {
                body.unlabelled += 1;
            } else {
                body.add(&record, columns, cast)?;
            }
        }
        Ok(body)
    }

    fn add(&mut self, record: &Record, columns: &Columns, cast: &Cast) -> Result<(), Error> {
        let line = record.line;
        if let Some(column) = cast.weights {
            match columns.label(record, column)? {
                Cell::Number(weight) if weight >= 0.0 => self.weights.push(weight),
                _ => return Err(Error::BadWeight { line }),
            }
        }
        for (decider, records) in self.deciders.iter_mut().flatten() {
            if decider.is_decided(record) {
                records.push((self.lines.len(), record.clone()));
            }
        }
        self.lines.push(line);
        if self.lines.len() * self.inputs.len() > MAX_VALUES {
            return Err(too_many_values(Some(line)));
        }
        for tally in self.inputs.iter_mut().chain(&mut self.targets) {
            tally.add(columns, record).map_err(|_| out_of_memory(line))?;
        }
        Ok(())
    }
}

fn hint(columns: &Columns, cast: &Cast, input: usize) -> Hint {
    // A table's only input beside the group is never an id: it may well count the time.
    let is_only_input = cast.inputs.len() - usize::from(cast.group.is_some()) == 1;
    let name = &columns.names[input];
    if cast.group == Some(input) {
        Hint::Group
    } else if cast.time == Some(input) {
        Hint::Time
    } else if cast.categorical.contains(&input) {
        Hint::Categorical
    } else if is_only_input || cast.kept.contains(&input) {
        Hint::None
    } else if input == 0 && (columns.is_unnamed(input) || name == "Unnamed: 0") {
        Hint::RowNames
    } else if is_identifier(name) {
        Hint::MayBeId
    } else {
        Hint::None
    }
}

/// Whether most of a column's first cells are truths.
fn has_truths(rows: &Rows<'_>, columns: &Columns, column: usize) -> bool {
    let present = || rows.head().filter(|record| columns.cell(record, column) != Ok(Cell::Missing));
    let is_truth = |record: &&Record| columns.cell(record, column) != columns.label(record, column);
    2 * present().filter(is_truth).count() > present().count()
}
