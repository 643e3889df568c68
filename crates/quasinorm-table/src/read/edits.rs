//! Carrying out a review's decisions.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::SignedDuration;

use super::cell::{Cell, is_missing, is_number, is_padded, limit, may_be_code};
use super::columns::{Columns, Mark};
use super::dates::SECONDS_A_DAY;
use super::decided::{Classes, Decider};
use super::record::Record;
use super::stored::Stored;
use super::{Batches, Note, Table, units};
use crate::{Decimal, Decision, Error, Schema, Value};

/// A change to one cell of a review's table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edit {
    /// The row's line.
    pub line: u64,
    /// A position among the table's [names](Table::names).
    pub column: usize,
    /// The cell as it was.
    pub old: String,
    /// Its new value, or `None` for a blank.
    pub new: Option<Value>,
    /// That value, written as the old one was: with its decimal mark, its unit or its currency.
    pub text: String,
}

/// One reviewed column, while its table is read.
struct Reviewed {
    decider: Decider,
    /// The rows that may change, which wait until the classes are known.
    records: Vec<Record>,
    numbers: usize,
    words: usize,
    /// The cells that a number would not give back: words, and codes such as `007` or `3+`.
    names: BTreeSet<String>,
    /// The other cells, for a column that proves to be of classes.
    numerals: BTreeSet<String>,
}

/// Beyond this many distinct words, a column is not one of classes.
const MOST_WORDS: usize = 10_000;

impl Reviewed {
    fn add(&mut self, columns: &Columns, record: &Record, accepts_all: bool) {
        let target = self.decider.target;
        let (text, cell) = (record.get(target), columns.label(record, target));
        let is_word = cell == Ok(Cell::Text);
        self.words += usize::from(is_word);
        self.numbers += usize::from(!is_word && cell != Ok(Cell::Missing));
        let is_name = is_word || is_padded(text) || limit(text).is_some();
        let distinct = if is_name { &mut self.names } else { &mut self.numerals };
        if distinct.len() < MOST_WORDS
            && (!is_missing(text) || may_be_code(text))
            && !distinct.contains(text)
        {
            distinct.insert(text.to_owned());
        }
        if self.decider.is_decided(record) || (accepts_all && self.decider.has_suggestion(record)) {
            self.records.push(record.clone());
        }
    }

    fn into_edits(self, columns: &Columns, edits: &mut Vec<Edit>) -> Result<(), Error> {
        let Self { mut decider, records, numbers, words, names, numerals } = self;
        decider.classes = match words > numbers {
            true => Classes::only(&Vec::from_iter(names.into_iter().chain(numerals))),
            false => Classes::beside_numbers(names.into_iter().collect()),
        };
        for record in &records {
            let new = match decider.read(columns, record).map(|decided| decided.decision) {
                Some(Decision::Real) => continue,
                Some(Decision::Wrong) => None,
                Some(Decision::Corrected(value)) => Some(value),
                None => match decider.suggestion(columns, record) {
                    Some(value) => Some(value),
                    None => continue,
                },
            };
            let (column, old) = (decider.target, record.raw(decider.target).to_owned());
            let text = match &new {
                Some(Value::Number(number)) => written(columns, record, column, *number),
                Some(Value::Text(class)) => class.clone(),
                None => String::new(),
            };
            if text != old {
                edits.push(Edit { line: record.line, column, old, new, text });
            }
        }
        decider.check(columns)
    }
}

impl<'a> Table<'a> {
    /// The positions, among the [names](Self::names), of the columns that a review has added.
    pub fn review_columns(&self) -> &[usize] {
        &self.columns.review.added
    }

    /// The changes that a review's decisions ask for, in the order of their cells, and the notes on the file. With `accepts_all`,
    /// a suggestion is also taken wherever there is no decision.
    pub fn read_edits(self, accepts_all: bool) -> Result<(Vec<Edit>, Vec<Note>), Error> {
        let Self { columns, mut rows, .. } = self;
        let review = &columns.review;
        if review.added.is_empty() {
            return Err(Error::BadFile {
                problem: "this is no review: it has none of a review's columns".into(),
            });
        }
        if let Some(orphan) = review
            .decisions
            .iter()
            .find_map(|place| place.decision.filter(|_| place.target.is_none()))
        {
            let name = columns.names[orphan].trim_end_matches(Decision::ENDING).to_owned();
            return Err(Error::UnknownColumn { name, nearest: Vec::new(), has_header: true });
        }
        if accepts_all && review.decisions.iter().any(|place| place.decision.is_none()) {
            let problem = "this review has no column of decisions, so its suggestions may be mere predictions, as in release 0.1; fit it again for a new one";
            return Err(Error::BadFile { problem: problem.into() });
        }
        let deciders = review
            .targets
            .iter()
            .filter_map(|&target| Decider::find(&columns, target, review.targets.len()));
        let reviewed = |decider| Reviewed {
            decider,
            records: Vec::new(),
            numbers: 0,
            words: 0,
            names: BTreeSet::new(),
            numerals: BTreeSet::new(),
        };
        let mut reviewed: Vec<Reviewed> = deciders.map(reviewed).collect();
        let mut record = Record::default();
        while rows.read(&mut record)? {
            reviewed.iter_mut().for_each(|own| own.add(&columns, &record, accepts_all));
        }
        let mut edits = Vec::new();
        Error::all(
            reviewed
                .into_iter()
                .filter_map(|own| own.into_edits(&columns, &mut edits).err())
                .collect(),
        )?;
        edits.sort_by_key(|edit| (edit.line, edit.column));
        Ok((edits, rows.notes))
    }

    /// The rows, for a [`Writer`](crate::Writer) to write without the review's columns, and with these changes.
    pub fn edited(self, mut edits: Vec<Edit>) -> Result<Batches<'a>, Error> {
        let mut batches = self.batches(&Schema::new(Vec::new(), Vec::new()))?;
        let columns = &batches.columns;
        batches.copied = (0..columns.names.len())
            .filter(|column| !columns.review.added.contains(column))
            .collect();
        edits.sort_by_key(|edit| (edit.line, edit.column));
        batches.edits = Some(Arc::from(edits));
        Ok(batches)
    }
}

/// A number, written as the cell that it replaces was.
fn written(columns: &Columns, record: &Record, column: usize, number: f64) -> String {
    let (old, unit) = (record.get(column), columns.notations[column].unit.as_deref());
    if ["false", "true"].iter().any(|word| old.eq_ignore_ascii_case(word))
        && [0.0, 1.0].contains(&number)
    {
        let word = Stored::Truth(number == 1.0).to_string();
        return if old.contains(char::is_uppercase) { word } else { word.to_lowercase() };
    }
    if unit.is_some_and(units::is_time) {
        let milliseconds = (number * SECONDS_A_DAY * 1e3).round() as i64;
        return Stored::Duration(SignedDuration::from_millis(milliseconds)).to_string();
    }
    let is_text = record.stored(column) == Stored::Text;
    let is_percentage = is_text && unit == Some(units::PERCENT);
    // Multiplying by a hundred would leave stray digits.
    let shown =
        if is_percentage { format!("{number}e2").parse().unwrap_or(number) } else { number };
    let mut amount = Stored::Number(shown).to_string();
    if is_text && columns.marks[column] == Mark::Known(Decimal::Comma) {
        amount = amount.replace('.', ",");
    }
    let is_amount = |c: char| c.is_ascii_digit() || c == '-';
    match (unit.filter(|_| is_text), old.find(is_amount), old.rfind(is_amount)) {
        (Some(unit), Some(first), Some(last))
            if old.contains(unit) && (is_number(old) || units::split(old).is_some()) =>
        {
            let [before, after] = [&old[..first], &old[last + 1..]]
                .map(|side| side.trim_matches(['(', ')', '<', '>', '−']));
            format!("{before}{amount}{after}")
        }
        (Some(unit), ..) if !units::is_currency_sign(unit) => format!("{amount} {unit}"),
        _ => amount,
    }
}
