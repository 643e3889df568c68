//! Reading a review's column of decisions.

use super::cell::{Cell, is_missing, number};
use super::columns::Columns;
use super::old_review::DecisionColumns;
use super::record::Record;
use super::stored::Stored;
use super::units::PERCENT;
use crate::message;
use crate::message::{Message, Part, first_few, quoted};
use crate::schema::Lookup;
use crate::{Decimal, Decision, Error, Value};

/// A decision in a review.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decided {
    /// What it comes to.
    pub decision: Decision,
    /// The word or the value that says so.
    pub cell: Value,
}

/// The reader of the decisions on one target.
#[derive(Debug)]
pub(super) struct Decider {
    pub(super) target: usize,
    place: DecisionColumns,
    /// The target's classes, if it has them.
    pub(super) classes: Option<Classes>,
    /// The cells that are no decision, and the lines that accept a suggestion where there is none.
    unknown: Vec<(u64, String)>,
    unsuggested: Vec<u64>,
}

#[derive(Debug)]
pub(super) struct Classes {
    names: Vec<String>,
    lookup: Lookup,
}

impl Classes {
    pub(super) fn new(names: Vec<String>) -> Self {
        Self { lookup: Lookup::new(names.iter()), names }
    }
}

impl Decider {
    /// For the `target` among these `targets`, if the table has decisions on it.
    pub(super) fn find(columns: &Columns, target: usize, targets: usize) -> Option<Self> {
        let place = columns.review.decisions_on(target, targets == 1)?;
        Some(Self { target, place, classes: None, unknown: Vec::new(), unsuggested: Vec::new() })
    }

    pub(super) fn is_decided(&self, record: &Record) -> bool {
        self.place.decision.is_some_and(|column| !is_missing(record.get(column)))
    }

    pub(super) fn has_suggestion(&self, record: &Record) -> bool {
        self.place.suggestion.is_some_and(|column| !record.get(column).is_empty())
    }

    /// The row's decision. What is none waits for the [`check`](Self::check).
    pub(super) fn read(&mut self, columns: &Columns, record: &Record) -> Option<Decided> {
        let column = self.place.decision.filter(|_| self.is_decided(record))?;
        let text = record.get(column);
        let word = text.to_lowercase();
        let (value, cell) = match Decision::WORDS.iter().position(|known| *known == word) {
            Some(0) => return Some(Decided { decision: Decision::Real, cell: Value::Text(word) }),
            Some(1) => return Some(Decided { decision: Decision::Wrong, cell: Value::Text(word) }),
            Some(_) => {
                let suggestion = self.suggestion(columns, record);
                self.unsuggested.extend(suggestion.is_none().then_some(record.line));
                (suggestion?, Value::Text(word))
            }
            None => {
                let value = self.value(columns, record, column);
                self.unknown.extend(value.is_none().then(|| (record.line, text.to_owned())));
                (value.clone()?, value?)
            }
        };
        let is_unchanged = match &value {
            Value::Number(number) => {
                columns.label(record, self.target) == Ok(Cell::Number(*number))
            }
            Value::Text(class) => class == record.get(self.target),
        };
        Some(Decided {
            decision: if is_unchanged { Decision::Real } else { Decision::Corrected(value) },
            cell,
        })
    }

    /// A review writes its numbers plainly, with either decimal mark, whatever the target's notation.
    pub(super) fn suggestion(&self, columns: &Columns, record: &Record) -> Option<Value> {
        let column = self.place.suggestion.filter(|&column| !record.get(column).is_empty())?;
        match record.get(column).replace(',', ".").parse() {
            Ok(number) if self.classes.is_none() => Some(Value::Number(number)),
            _ => self.value(columns, record, column),
        }
    }

    /// A cell, read as if it stood in the target's column. A number needs no unit.
    fn value(&self, columns: &Columns, record: &Record, column: usize) -> Option<Value> {
        let text = record.get(column);
        if let Some(Classes { names, lookup }) = &self.classes {
            return Some(Value::Text(names[lookup.position(text)? as usize].clone()));
        }
        let mut moved = Record::default();
        (0..self.target).for_each(|_| moved.push(""));
        match record.stored(column) {
            Stored::Text => moved.push(text),
            stored => moved.push_stored(stored),
        }
        let notation = &columns.notations[self.target];
        let value = match columns.label(&moved, self.target).ok()? {
            Cell::Number(value) => Some(value),
            _ if notation.unit.as_deref() == Some(PERCENT) => {
                let fraction = number(text, notation.decimal.unwrap_or(Decimal::Point));
                fraction.filter(|value| value.abs() <= 1.0 || record.is_percentage(column))
            }
            Cell::Text if text.ends_with(|c: char| c.is_ascii_digit()) => {
                number(text, notation.decimal.unwrap_or(Decimal::Point))
            }
            _ => None,
        };
        value.map(Value::Number)
    }

    /// Refuses the cells so far that are no decision, with their lines.
    pub(super) fn check(&self, columns: &Columns) -> Result<(), Error> {
        let mut problems = Vec::new();
        if !self.unknown.is_empty() {
            let cells = self
                .unknown
                .iter()
                .map(|(line, cell)| message![quoted(cell), " on ", Part::Line(*line)]);
            let value =
                if self.classes.is_some() { "one of the classes" } else { "the right number" };
            problems.push(message![
                "takes real, wrong, accept or ",
                value,
                ", but has ",
                first_few(cells)
            ]);
        }
        if !self.unsuggested.is_empty() {
            let lines = first_few(self.unsuggested.iter().map(|&line| Part::Line(line).into()));
            problems.push(message![
                "says accept where nothing is suggested, on ",
                lines,
                "; give the right value, or wrong"
            ]);
        }
        let Some(column) = self.place.decision.filter(|_| !problems.is_empty()) else {
            return Ok(());
        };
        let column = columns.names[column].clone();
        let problem = message![quoted(&column), " ", Message::join(problems, ". It also ")];
        Err(Error::BadRole { column, problem })
    }
}
