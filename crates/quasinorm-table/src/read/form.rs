//! What a writer needs of a table, to give its cells back as they came.

use std::borrow::Cow;
use std::sync::Arc;

use super::cell::{Cell, is_missing, is_padded, number, starts_like_formula};
use super::columns::Mark;
use super::format::Dialect;
use super::input::Cells;
use super::record::Record;
use super::stored::{Formatted, Stored};
use super::{Batch, Batches, Decimal, Edit, units};
use crate::Value;
use crate::values::pick;

/// A float, and so a spreadsheet, keeps any number of this many digits.
pub(crate) const DIGITS: usize = f64::DIGITS as usize;
/// Programs print a float with up to this many.
const PRINTED_DIGITS: usize = 17;

/// What a table looks like. Its lists cover the columns that are copied.
pub(crate) struct Form {
    /// Their positions among all the columns.
    pub(crate) copied: Vec<usize>,
    /// Distinct names, and those that the header has.
    pub(crate) names: Vec<String>,
    pub(crate) written: Vec<String>,
    /// What a model reads each one as.
    pub(crate) roles: Vec<Option<Role>>,
    pub(crate) dialect: Dialect,
    pub(crate) has_decimal_commas: bool,
    /// Whether it is a review as text, whose cells have been guarded against running as formulas.
    is_guarded: bool,
    /// If the table is given back after its review, the changes to it, in order.
    pub(crate) edits: Option<Arc<[Edit]>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Number,
    Timestamp,
    Category,
}

impl Batches<'_> {
    pub(crate) fn form(&self) -> Form {
        let columns = &self.columns;
        let mut roles = vec![None; columns.names.len()];
        for input in self.inputs.iter().chain(self.targets.iter().flatten()) {
            roles[input.column] = Some(match input.cells {
                Cells::Numbers(_) => Role::Number,
                Cells::Timestamps(_) => Role::Timestamp,
                Cells::Categories { .. } => Role::Category,
            });
        }
        // With no model to go by, a cleaned table's cells are numbers wherever they can be.
        if self.edits.is_some() {
            roles.fill(Some(Role::Number));
        }
        let is_text = columns.dialect.delimiter.is_some();
        let is_guarded = is_text && !columns.review.added.is_empty();
        let written = |&column: &usize| unguarded(&columns.written[column], is_guarded).to_owned();
        Form {
            copied: self.copied.to_vec(),
            names: self.copied.iter().map(|&column| columns.names[column].clone()).collect(),
            written: self.copied.iter().map(written).collect(),
            roles: pick(&roles, &self.copied),
            dialect: columns.dialect.clone(),
            has_decimal_commas: is_text && columns.marks.contains(&Mark::Known(Decimal::Comma)),
            is_guarded,
            edits: self.edits.clone(),
        }
    }
}

fn unguarded(cell: &str, is_guarded: bool) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_guarded && starts_like_formula(rest)).unwrap_or(cell)
}

/// One of the user's cells, on its way to a writer.
#[derive(Clone, Copy)]
pub(crate) struct OwnCell<'a> {
    form: &'a Form,
    batch: &'a Batch,
    record: &'a Record,
    /// Its position among all the columns.
    column: usize,
    role: Option<Role>,
    pub(crate) edit: Option<&'a Edit>,
}

impl Form {
    /// `column` counts among those that are copied.
    pub(crate) fn cell<'a>(&'a self, batch: &'a Batch, row: usize, column: usize) -> OwnCell<'a> {
        let (record, role, column) = (&batch.records[row], self.roles[column], self.copied[column]);
        let edits = self.edits.as_deref().unwrap_or_default();
        let edit =
            edits.binary_search_by_key(&(record.line, column), |edit| (edit.line, edit.column));
        OwnCell {
            form: self,
            batch,
            record,
            column,
            role,
            edit: edit.ok().map(|index| &edits[index]),
        }
    }

    pub(crate) fn suits(&self, batch: &Batch) -> bool {
        self.copied[..] == batch.copied[..]
    }
}

impl<'a> OwnCell<'a> {
    pub(crate) fn text(self) -> &'a str {
        self.edit.map_or_else(
            || unguarded(self.record.raw(self.column), self.form.is_guarded),
            |edit| &edit.text,
        )
    }

    pub(crate) fn formatted(self) -> Option<&'a Formatted> {
        self.record.formatted(self.column)
    }

    /// Its text, with a decimal point if it is a number with a decimal comma.
    pub(crate) fn with_point(self) -> Cow<'a, str> {
        let text = self.record.get(self.column);
        let amount = || units::split(text).map_or(text, |(amount, _)| amount);
        let has_commas = self.batch.columns.marks[self.column] == Mark::Known(Decimal::Comma);
        if has_commas
            && self.role != Some(Role::Category)
            && self.record.stored(self.column) == Stored::Text
            && number(amount(), Decimal::Comma).is_some()
        {
            return text.replacen(amount(), &amount().replace('.', "").replace(',', "."), 1).into();
        }
        self.text().into()
    }

    /// Its value as its file stores it. In delimited text, it is the value that the model reads, if
    /// that loses nothing: no unit, no sign of currency, no digit of a long id and no time zone.
    pub(crate) fn value(self) -> Stored {
        if let Some(edit) = self.edit {
            return match (&edit.new, self.record.stored(self.column)) {
                (None, _) => Stored::Gap,
                (Some(Value::Number(number)), Stored::Truth(_)) => Stored::Truth(*number != 0.0),
                (Some(Value::Number(number)), _) if is_plain_number(&edit.text) => {
                    Stored::Number(*number)
                }
                (Some(Value::Number(number)), Stored::Duration(_)) => Stored::Number(*number),
                _ => Stored::Text,
            };
        }
        if self.form.dialect.delimiter.is_none() {
            return self.record.stored(self.column);
        }
        let text = self.record.get(self.column);
        let read = || self.batch.columns.cell(self.record, self.column);
        match self.role {
            _ if text.is_empty() => Stored::Gap,
            Some(Role::Number) if is_plain_number(text) => match read() {
                Ok(Cell::Number(value)) => Stored::Number(value),
                // A placeholder is a gap to the model, but still the user's number.
                _ => text.parse().map_or(Stored::Text, Stored::Number),
            },
            Some(Role::Number | Role::Timestamp) if is_missing(text) => Stored::Gap,
            Some(Role::Timestamp) => match read() {
                Ok(Cell::Date(moment)) if moment.offset_seconds.is_none() => Stored::Moment(moment),
                _ => Stored::Text,
            },
            _ => Stored::Text,
        }
    }
}

/// Whether a number's value tells all that its text does.
fn is_plain_number(text: &str) -> bool {
    let has_few_digits = || {
        let mantissa = text.split(['e', 'E']).next().unwrap_or(text);
        let digits = mantissa.bytes().filter(u8::is_ascii_digit).skip_while(|&digit| digit == b'0');
        digits.count() <= if mantissa.contains(['.', ',']) { PRINTED_DIGITS } else { DIGITS }
    };
    let is_part = |c: char| {
        matches!(c, '0'..='9' | '.' | '-' | ',' | '+' | 'e' | 'E' | '−' | '\'' | '’')
            || c.is_whitespace()
    };
    text.ends_with(|c: char| c.is_ascii_digit())
        && text.chars().all(is_part)
        && !is_padded(text)
        && (text.len() <= DIGITS || has_few_digits())
}
