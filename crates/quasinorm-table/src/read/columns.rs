//! A file's columns: their names, and how each one's cells are read.

use std::sync::Arc;

use super::cell::{Cell, cleaned, date, is_missing, is_number, number};
use super::conventions::OrderEvidence;
use super::dates::{Moment, Readings, in_days};
use super::format::Dialect;
use super::old_review::OldReview;
use super::record::Record;
use super::stored::Stored;
use super::units::PERCENT;
use super::{Decimal, names, units};
use crate::frame::Origin;
use crate::message;
use crate::message::{Flag, Message, quoted};
use crate::{Error, Frame, Notation, Zone};

#[derive(Debug)]
pub(super) struct Columns {
    /// They are distinct.
    pub(super) names: Vec<String>,
    pub(super) has_header: bool,
    /// The names as the header has them, which may be empty or repeated.
    pub(super) written: Vec<String>,
    pub(super) dialect: Dialect,
    pub(super) review: OldReview,
    /// The cells that mean "missing", beyond the usual ones.
    pub(super) missing: Vec<String>,
    pub(super) marks: Vec<Mark>,
    /// Each one's order of dates and unit, and the decimal mark that a model should remember.
    pub(super) notations: Vec<Notation>,
    pub(super) orders: Vec<OrderEvidence>,
    /// In training, every number must have its column's unit. Later, a bare one is taken to be in it.
    pub(super) is_training: bool,
    /// Whether timestamps are read by their own clocks, as a version 1 model needs.
    pub(super) ignores_offsets: bool,
    /// As [`Schema::is_before_version_3`](crate::Schema::is_before_version_3).
    pub(super) is_before_version_3: bool,
}

/// What is known of a column's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    Known(Decimal),
    /// A point is a decimal mark, but a comma could be either.
    LikelyPoint,
    /// A point, too, may stand between thousands.
    Doubtful,
}

/// The end of a message about a cell that should have been a number or a date.
fn name_it_missing() -> Message {
    message!["; mend it, or name it with ", Flag::Missing]
}

/// The end of a message about a date such as `01/02/2024`.
pub(super) fn give_the_order() -> Message {
    let [day_first, month_first] = ["dmy", "mdy"].map(|order| Flag::DateOrder.choice(order));
    message!["give ", day_first, " or ", month_first, ", or write it as 2024-01-31"]
}

impl Columns {
    /// The column with this name; failing that, the only one that differs just in case or spacing.
    pub(super) fn find(&self, name: &str) -> Result<usize, Error> {
        names::find(&self.names, name).ok_or_else(|| Error::UnknownColumn {
            name: name.to_owned(),
            nearest: names::nearest(&self.names, name),
            has_header: self.has_header,
        })
    }

    /// A frame without columns, for the rows on these lines.
    pub(super) fn empty_frame(&self, lines: Arc<[u64]>) -> Frame {
        let unnamed_columns = (!self.has_header).then_some(self.names.len());
        Frame::of_file(Origin {
            lines,
            missing: self.missing.clone(),
            unnamed_columns,
            ..Origin::default()
        })
    }

    /// Whether the header leaves the column without a name.
    pub(super) fn is_unnamed(&self, column: usize) -> bool {
        cleaned(&self.written[column]).is_empty()
    }

    pub(super) fn cell(&self, record: &Record, column: usize) -> Result<Cell, Error> {
        let unit = self.notations[column].unit.as_deref();
        let (value, suits_unit) = match record.stored(column) {
            Stored::Text => return self.read_text(record, column),
            Stored::Gap => return Ok(Cell::Missing),
            Stored::Truth(_) => return Ok(Cell::Text),
            Stored::Moment(moment) => return self.date(record, column, moment),
            Stored::Uncalculated => return Err(self.uncalculated(record, column)),
            Stored::Number(value) => (value, self.takes_bare(record, column, value)),
            Stored::Duration(length) => match self.dialect.ticks_a_second.get(column) {
                Some(&Some(ticks)) if self.is_before_version_3 && unit.is_none() => {
                    ((length.as_nanos() * i128::from(ticks) / 1_000_000_000) as f64, true)
                }
                _ => (in_days(length), unit.is_none_or(units::counts_days)),
            },
        };
        Ok(self.checked(value, suits_unit && value.is_finite()))
    }

    /// A cell of a target, where a truth is 0 or 1.
    pub(super) fn label(&self, record: &Record, column: usize) -> Result<Cell, Error> {
        let cell = self.cell(record, column)?;
        let is_word = |word: &&str| record.get(column).eq_ignore_ascii_case(word);
        let truth = (cell == Cell::Text).then(|| ["false", "true"].iter().position(is_word));
        Ok(truth.flatten().map_or(cell, |truth| Cell::Number(truth as f64)))
    }

    fn read_text(&self, record: &Record, column: usize) -> Result<Cell, Error> {
        let text = record.get(column);
        let Notation { unit, date_order, .. } = &self.notations[column];
        if self.missing.iter().any(|marker| marker == text) {
            return Ok(Cell::Missing);
        }
        if let Some(unit) = unit
            && let Some((amount, own)) = units::split(text)
            && let Some(value) = self.value(record, column, amount, units::value)?
        {
            let is_other_time =
                !self.is_training && units::counts_days(own) && units::counts_days(unit);
            return Ok(self.checked(value, own == unit || is_other_time));
        }
        if let Some(value) = self.value(record, column, text, number)? {
            let suits_unit = match (unit, text.ends_with('%')) {
                (None, is_percentage) => !is_percentage || self.is_before_version_3,
                (Some(unit), true) => unit == PERCENT,
                (Some(unit), false) => match units::currency_sign(text) {
                    Some(sign) => sign == unit,
                    None => self.takes_bare(record, column, value),
                },
            };
            return Ok(self.checked(value, suits_unit));
        }
        if is_missing(text) {
            return Ok(Cell::Missing);
        }
        let moment = Readings::of(text).and_then(|readings| readings.under(*date_order));
        moment.map_or(Ok(Cell::Text), |moment| self.date(record, column, moment))
    }

    /// Whether a number that is written without a unit is in its column's.
    fn takes_bare(&self, record: &Record, column: usize, value: f64) -> bool {
        let is_stored = || record.stored(column) != Stored::Text;
        match self.notations[column].unit.as_deref() {
            None => true,
            // Among percentages, 0.45 is a fraction, as spreadsheets store them. 45 may be either.
            Some(PERCENT) if self.is_training && !is_stored() => value == 0.0,
            Some(PERCENT) => {
                value.abs() <= 1.0
                    || record.is_percentage(column)
                    || (is_stored() && !self.is_training)
            }
            Some(unit)
                if units::is_currency_sign(unit) || (units::is_time(unit) && is_stored()) =>
            {
                true
            }
            Some(_) => !self.is_training || value == 0.0,
        }
    }

    fn checked(&self, value: f64, is_readable: bool) -> Cell {
        match is_readable {
            _ if self.is_marked(value) => Cell::Missing,
            true => Cell::Number(value),
            false => Cell::Text,
        }
    }

    /// A time without an offset is on the clock that the column had in training.
    fn date(&self, record: &Record, column: usize, mut moment: Moment) -> Result<Cell, Error> {
        if self.missing.iter().any(|marker| date(marker) == Some(moment.instant())) {
            return Ok(Cell::Missing);
        }
        match (moment.offset_seconds, self.notations[column].zone) {
            _ if self.ignores_offsets => moment.offset_seconds = None,
            (None, Some(Zone::Fixed(offset))) => moment.offset_seconds = Some(offset),
            (None, Some(Zone::Varying)) => {
                return Err(self.bad_cell(
                    record,
                    column,
                    lacks_offset("the training times had several"),
                ));
            }
            _ => {}
        }
        Ok(Cell::Date(moment))
    }

    fn uncalculated(&self, record: &Record, column: usize) -> Error {
        let problem = message![
            "has a formula in column ",
            quoted(&self.names[column]),
            " that was never calculated; open the workbook in a spreadsheet program, recalculate it and save it"
        ];
        Error::BadLine { line: record.line, problem }
    }

    /// The value of the cell's number, whose text is `amount`, under the column's decimal mark.
    fn value(
        &self,
        record: &Record,
        column: usize,
        amount: &str,
        parse: impl Fn(&str, Decimal) -> Option<f64>,
    ) -> Result<Option<f64>, Error> {
        Ok(match self.marks[column] {
            Mark::Known(decimal) => parse(amount, decimal),
            Mark::LikelyPoint if !amount.contains(',') => parse(amount, Decimal::Point),
            _ => match (parse(amount, Decimal::Point), parse(amount, Decimal::Comma)) {
                (Some(a), Some(b)) if a != b => {
                    let problem = message![
                        format!("could be {a} or {b}; settle it with "),
                        Flag::Decimal.choice("point"),
                        " or ",
                        Flag::Decimal.choice("comma")
                    ];
                    return Err(self.bad_cell(record, column, problem));
                }
                (a, b) => a.or(b),
            },
        })
    }

    /// Whether the caller has named this value as missing.
    pub(super) fn is_marked(&self, value: f64) -> bool {
        self.missing.iter().any(|marker| number(marker, Decimal::Point) == Some(value))
    }

    /// A cell of a column of categories, where a number that could be either of two is just text.
    pub(super) fn category(&self, record: &Record, column: usize) -> Result<Cell, Error> {
        match self.cell(record, column) {
            Err(Error::BadCell { .. }) => Ok(Cell::Text),
            outcome => outcome,
        }
    }

    /// The cell as the name of a category. It is empty if the caller has named it as missing.
    pub(super) fn spelling<'a>(&self, record: &'a Record, column: usize) -> &'a str {
        let text = record.get(column);
        match record.stored(column) {
            _ if self.missing.iter().any(|marker| marker == text) => "",
            Stored::Moment(_) => text.trim_end_matches(" 00:00:00"),
            _ => text,
        }
    }

    fn bad_cell(&self, record: &Record, column: usize, problem: Message) -> Error {
        let cell = record.get(column).to_owned();
        Error::BadCell { line: record.line, column: self.names[column].clone(), cell, problem }
    }
}

/// What to say of a time without an offset, where that is ambiguous because of `others`.
pub(super) fn lacks_offset(others: &'static str) -> Message {
    message![
        "has no offset from UTC, but ",
        others,
        "; write its offset, as in 2024-01-31 12:00+01:00"
    ]
}

/// What to say of this cell among numbers that are written so.
pub(super) fn not_a_number(cell: &str, notation: &Notation) -> Message {
    let own = units::split(cell).map(|(_, unit)| unit).or_else(|| units::currency_sign(cell));
    let own = own.or(cell.ends_with('%').then_some(PERCENT));
    match (notation.unit.as_deref(), own) {
        (Some(unit), _)
            if own != Some(unit) && (own.is_some() || !units::is_currency_sign(unit)) =>
        {
            message!["is not a number in the column's unit, ", quoted(unit), name_it_missing()]
        }
        (None, Some(own)) if own == PERCENT || !is_number(cell) => {
            message!["has a unit that the column's other numbers do not share", name_it_missing()]
        }
        _ if is_number(cell) || own.is_some() => {
            message!["is not a number; mend it, or give the right ", Flag::Decimal]
        }
        _ => message!["is not a number", name_it_missing()],
    }
}

/// What to say of this cell among dates that are written so.
pub(super) fn not_a_date(cell: &str, notation: &Notation) -> Message {
    match (Readings::of(cell), notation.date_order) {
        (None, _) => message!["is not a date such as 2024-01-31", name_it_missing()],
        (Some(_), None) => message!["is a date whose order is not clear; ", give_the_order()],
        (Some(_), Some(_)) => {
            message![
                "is not a date in the column's order; mend it, or give the right ",
                Flag::DateOrder
            ]
        }
    }
}
