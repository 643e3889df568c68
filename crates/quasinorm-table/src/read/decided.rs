//! Reading a review's column of decisions.

use super::cell::{Cell, is_missing, may_be_code, number};
use super::columns::Columns;
use super::old_review::DecisionColumns;
use super::record::Record;
use super::stored::Stored;
use super::units::{PERCENT, is_time};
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
    pub(super) classes: Classes,
    /// The cells that are no decision, and the lines that accept a suggestion where there is none.
    unknown: Vec<(u64, String)>,
    unsuggested: Vec<u64>,
    /// The cells that are both one of the words and a class, where the two would differ.
    ambiguous: Vec<(u64, String)>,
    /// The cells that give a mistyped input's value in the label's place.
    misplaced: Vec<(u64, String)>,
}

/// The names that a target's labels may have.
#[derive(Debug)]
pub(super) struct Classes {
    names: Vec<String>,
    lookup: Lookup,
    takes_numbers: bool,
}

/// What marks a class that is named like one of a decision's words.
const CLASS_PREFIX: &str = "class ";

impl Classes {
    pub(super) fn only(names: &[String]) -> Self {
        Self { takes_numbers: false, ..Self::beside_numbers(names.to_vec()) }
    }

    pub(super) fn beside_numbers(names: Vec<String>) -> Self {
        Self { lookup: Lookup::new(names.iter()), names, takes_numbers: true }
    }

    fn find(&self, text: &str) -> Option<Value> {
        let position = self.lookup.position(text)?;
        Some(Value::Text(self.names[position as usize].clone()))
    }
}

impl Default for Classes {
    fn default() -> Self {
        Self::beside_numbers(Vec::new())
    }
}

impl Decider {
    /// For the `target` among these `targets`, if the table has decisions on it.
    pub(super) fn find(columns: &Columns, target: usize, targets: usize) -> Option<Self> {
        let place = columns.review.decisions_on(target, targets == 1)?;
        let (classes, unknown, unsuggested, ambiguous, misplaced) = Default::default();
        Some(Self { target, place, classes, unknown, unsuggested, ambiguous, misplaced })
    }

    pub(super) fn is_decided(&self, record: &Record) -> bool {
        let text = self.place.decision.map_or("", |column| record.get(column));
        !is_missing(text) || may_be_code(text)
    }

    pub(super) fn has_suggestion(&self, record: &Record) -> bool {
        self.place.suggestion.is_some_and(|column| !record.get(column).is_empty())
    }

    /// The row's decision. What is none waits for the [`check`](Self::check).
    pub(super) fn read(&mut self, columns: &Columns, record: &Record) -> Option<Decided> {
        let column = self.place.decision.filter(|_| self.is_decided(record))?;
        let text = record.get(column);
        if is_missing(text) && self.classes.find(text).is_none() {
            return None;
        }
        let word = text.to_lowercase();
        let decision = match Decision::WORDS.iter().position(|known| *known == word) {
            Some(0) => Some(Decision::Real),
            Some(1) => Some(Decision::Wrong),
            Some(_) => {
                self.suggestion(columns, record).map(|value| self.setting(columns, record, value))
            }
            None => return self.read_value(columns, record, column),
        };
        let as_class = self.classes.find(text).map(|class| self.setting(columns, record, class));
        if as_class.is_some() && as_class != decision {
            self.ambiguous.push((record.line, text.to_owned()));
            return None;
        }
        self.unsuggested.extend(decision.is_none().then_some(record.line));
        Some(Decided { decision: decision?, cell: Value::Text(word) })
    }

    /// A decision that gives the right value.
    fn read_value(&mut self, columns: &Columns, record: &Record, column: usize) -> Option<Decided> {
        let text = record.get(column);
        let plain = self.value(columns, record, column).map(|value| (value.clone(), value));
        let prefixed = || {
            Some((
                self.classes.find(text.to_lowercase().strip_prefix(CLASS_PREFIX)?)?,
                Value::Text(text.into()),
            ))
        };
        // Among times, 2.44 may be hours, minutes or days. Only the review's own suggestion is known to be days.
        let is_bare_time = self.takes_times(columns)
            && number_as_written(text).is_some()
            && !matches!(record.stored(column), Stored::Duration(_));
        let is_clear = |(value, _): &(Value, Value)| {
            !is_bare_time || self.suggestion(columns, record).as_ref() == Some(value)
        };
        let Some((value, cell)) = plain.filter(is_clear).or_else(prefixed) else {
            self.unknown.push((record.line, text.to_owned()));
            return None;
        };
        let decision = self.setting(columns, record, value);
        if self
            .mended_input(record)
            .is_some_and(|own| decision == Decision::Corrected(Value::Number(own)))
        {
            self.misplaced.push((record.line, text.to_owned()));
            return None;
        }
        Some(Decided { decision, cell })
    }

    fn takes_times(&self, columns: &Columns) -> bool {
        columns.notations[self.target].unit.as_deref().is_some_and(is_time)
    }

    /// The value that the row's cause gives to a mistyped input.
    fn mended_input(&self, record: &Record) -> Option<f64> {
        let cause = record.get(self.place.cause?).strip_prefix(Decision::MISTYPED_INPUT)?;
        cause.rsplit(' ').next()?.parse().ok()
    }

    /// The decision that a row's label should be this value.
    fn setting(&self, columns: &Columns, record: &Record, value: Value) -> Decision {
        let is_unchanged = match &value {
            Value::Number(number) => {
                columns.label(record, self.target) == Ok(Cell::Number(*number))
            }
            Value::Text(_) => self.classes.find(record.get(self.target)).as_ref() == Some(&value),
        };
        if is_unchanged { Decision::Real } else { Decision::Corrected(value) }
    }

    /// A review writes its numbers plainly, with either decimal mark, whatever the target's notation.
    pub(super) fn suggestion(&self, columns: &Columns, record: &Record) -> Option<Value> {
        let column = self.place.suggestion.filter(|&column| !record.get(column).is_empty())?;
        let text = record.get(column);
        match number_as_written(text) {
            Some(number) if self.classes.takes_numbers && self.classes.find(text).is_none() => {
                Some(Value::Number(number))
            }
            _ => self.value(columns, record, column),
        }
    }

    /// A cell, read as if it stood in the target's column. A number needs no unit.
    fn value(&self, columns: &Columns, record: &Record, column: usize) -> Option<Value> {
        let text = record.get(column);
        let class = self.classes.find(text);
        if class.is_some() || !self.classes.takes_numbers {
            return class;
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
        let cells = |list: &[(u64, String)]| {
            first_few(
                list.iter().map(|(line, cell)| message![quoted(cell), " on ", Part::Line(*line)]),
            )
        };
        if let Some((_, first)) = self.ambiguous.first() {
            problems.push(message![
                "has ",
                cells(&self.ambiguous),
                ", which is both a decision and a class; give the right class, as in ",
                quoted(&format!("{CLASS_PREFIX}{first}"))
            ]);
        }
        if !self.unknown.is_empty() {
            let value = match self.classes.takes_numbers {
                true if self.takes_times(columns) => "the right time, as in 2:45",
                true => "the right number",
                false => "one of the classes",
            };
            problems.push(message![
                "takes real, wrong, accept or ",
                value,
                ", but has ",
                cells(&self.unknown)
            ]);
        }
        if !self.misplaced.is_empty() {
            problems.push(message![
                "has ",
                cells(&self.misplaced),
                ", which is the value for the mistyped input, and would replace the label; mend that input's own cell, and leave the decision empty"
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

/// A plain number, with either decimal mark.
fn number_as_written(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok()
}
