//! Cells in the types that a sheet has.

use rust_xlsxwriter::{Format, Worksheet, XlsxError};

use crate::Added;
use crate::read::dates::in_days;
use crate::read::form::{DIGITS, OwnCell};
use crate::read::stored::{Formatted, NumberFormat, Stored};

/// The number of 1 January 1970 among a sheet's days, and the days that every spreadsheet counts alike.
const EPOCH_DAY: f64 = 25_569.0;
const DAYS: std::ops::Range<f64> = 61.0..2_958_466.0;

/// What a sheet holds in one place.
pub(super) struct Cell<'a> {
    pub(super) value: Value<'a>,
    pub(super) format: Option<NumberFormat>,
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Number(f64),
    Truth(bool),
    Text(&'a str),
}

pub(super) fn added_cell(cells: &Added, row: usize) -> Cell<'_> {
    let value = match cells {
        Added::Numbers(numbers) if numbers[row].is_finite() => Value::Number(numbers[row]),
        Added::Numbers(_) => Value::Text(""),
        Added::Truths(truths) => truths[row].map_or(Value::Text(""), Value::Truth),
        Added::Texts(texts) => Value::Text(&texts[row]),
        Added::Decisions(cells) => cells[row].as_ref().into(),
    };
    Cell { value, format: None }
}

/// The cell in a type under which a sheet loses nothing of it: no digit of a long id, and no time zone.
pub(super) fn own_cell(cell: OwnCell<'_>, is_from_text: bool) -> Cell<'_> {
    let (text, stored, formatted) = (cell.text(), cell.value(), cell.formatted());
    let timed = |days: f64, code: &str| Cell {
        value: Value::Number(days),
        format: Some(NumberFormat::Code(code.into())),
    };
    let value = match (stored, formatted) {
        (Stored::Uncalculated, _) => Value::Text(text),
        (Stored::Number(number), _) if cell.edit.is_some() => Value::Number(number),
        (_, Some(&Formatted { number: Some(number), .. })) if cell.edit.is_none() => {
            Value::Number(number)
        }
        (Stored::Number(number), _)
            if number.is_finite()
                && (text.len() <= DIGITS || is_from_text || is_printed(number, text)) =>
        {
            Value::Number(number)
        }
        (Stored::Truth(truth), _) => Value::Truth(truth),
        (Stored::Moment(moment), _)
            if moment.offset_seconds.is_none()
                && DAYS.contains(&(EPOCH_DAY + moment.instant())) =>
        {
            let days = EPOCH_DAY + moment.instant();
            return timed(
                days,
                if days.fract() == 0.0 { "yyyy-mm-dd" } else { "yyyy-mm-dd hh:mm:ss" },
            );
        }
        (Stored::Duration(length), _) if !length.is_negative() => {
            return timed(in_days(length), "[h]:mm:ss");
        }
        (Stored::Text, _) if is_from_text && text.len() <= DIGITS => match text.parse::<f64>() {
            Ok(number) if number.is_finite() && number.to_string() == text => Value::Number(number),
            _ => Value::Text(text),
        },
        _ => Value::Text(text),
    };
    Cell { value, format: formatted.map(|formatted| formatted.format.clone()) }
}

/// Whether the text has no digit that the number lacks.
fn is_printed(number: f64, text: &str) -> bool {
    let bare =
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text };
    [text, bare].contains(&Stored::Number(number).to_string().as_str())
}

pub(super) fn write_cell(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    value: Value<'_>,
    look: &Format,
) -> Result<(), XlsxError> {
    match value {
        Value::Number(number) => sheet.write_number_with_format(row, column, number, look),
        Value::Truth(truth) => sheet.write_boolean_with_format(row, column, truth, look),
        Value::Text(text) => sheet.write_string_with_format(row, column, text, look),
    }?;
    Ok(())
}

impl<'a> From<Option<&'a crate::Value>> for Value<'a> {
    fn from(value: Option<&'a crate::Value>) -> Self {
        match value {
            Some(crate::Value::Number(number)) if number.is_finite() => Self::Number(*number),
            Some(crate::Value::Text(text)) => Self::Text(text),
            _ => Self::Text(""),
        }
    }
}
