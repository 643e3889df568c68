//! Writing an `.xlsx` workbook. Its rows wait in a temporary file, and text is never a formula.

use std::collections::HashMap;
use std::io::Write;

use rust_xlsxwriter::{Format, Worksheet, XlsxError};

use super::{Output, Sink};
use crate::caught::caught;
use crate::message;
use crate::message::{Part, quoted};
use crate::read::dates::in_days;
use crate::read::form::{DIGITS, Form, OwnCell, Role};
use crate::read::stored::{Formatted, NumberFormat, Stored};
use crate::{Added, Batch, Error};

pub(super) struct Workbook<'a> {
    output: Output<'a>,
    book: rust_xlsxwriter::Workbook,
    /// The look of a cell with each number format, in a marked row or in another.
    looks: HashMap<(Option<NumberFormat>, bool), Format>,
    last_column: u16,
    last_row: u32,
}

/// The number of 1 January 1970 among a sheet's days, and the days that every spreadsheet counts alike.
const EPOCH_DAY: f64 = 25_569.0;
const DAYS: std::ops::Range<f64> = 61.0..2_958_466.0;
/// The colours of the header and of a marked row.
const GREY: u32 = 0xE8_EB_EF;
const ORANGE: u32 = 0xFC_DF_C4;
/// The widths, in characters, of any column, and the least of one that holds times or phrases.
const WIDTHS: (usize, usize) = (11, 40);
const TIME_WIDTH: usize = 19;
const PHRASE_WIDTH: usize = 34;
/// The room that a filter's button takes in the header.
const BUTTON_WIDTH: usize = 4;

/// What a sheet holds in one place.
struct Cell<'a> {
    value: Value<'a>,
    format: Option<NumberFormat>,
}

enum Value<'a> {
    Number(f64),
    Truth(bool),
    Text(&'a str),
}

fn failure(error: XlsxError) -> Error {
    match error {
        XlsxError::IoError(cause) => cause.into(),
        other => Error::BadOption {
            problem: format!("the table does not fit a workbook ({other}); write .csv or .parquet")
                .into(),
        },
    }
}

/// The library panics if it cannot write its temporary file.
fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    caught(work)
        .unwrap_or_else(|| Err(super::no_temporary_room("it is full, or cannot be written")))
}

impl<'a> Workbook<'a> {
    pub(super) fn new(
        output: Output<'a>,
        form: &Form,
        added: &[(String, Added)],
    ) -> Result<Self, Error> {
        let mut book = rust_xlsxwriter::Workbook::new();
        let own = (form.written.iter().zip(&form.roles)).map(|(name, role)| {
            (name, if *role == Some(Role::Timestamp) { TIME_WIDTH } else { 0 })
        });
        let new = added.iter().map(|(name, cells)| {
            (name, if matches!(cells, Added::Texts(_)) { PHRASE_WIDTH } else { 0 })
        });
        let heading = Format::new().set_bold().set_background_color(GREY);
        let mut last_column = 0;
        guarded(|| {
            let sheet =
                book.add_worksheet_with_constant_memory().map_err(super::no_temporary_room)?;
            for ((name, least_width), column) in own.chain(new).zip(0..) {
                let width = (name.chars().count() + BUTTON_WIDTH)
                    .max(least_width)
                    .clamp(WIDTHS.0, WIDTHS.1);
                sheet.set_column_width(column, width as f64).map_err(failure)?;
                sheet.write_string_with_format(0, column, name, &heading).map_err(failure)?;
                last_column = column;
            }
            sheet.set_freeze_panes(1, 0).map(drop).map_err(failure)
        })?;
        Ok(Self { output, book, looks: HashMap::new(), last_column, last_row: 0 })
    }

    fn write_rows(
        &mut self,
        form: &Form,
        batch: &Batch,
        added: &[(String, Added)],
    ) -> Result<(), Error> {
        let sheet = self.book.worksheet_from_index(0).map_err(failure)?;
        let is_from_text = form.dialect.delimiter.is_some();
        for row in 0..batch.inputs().rows() {
            self.last_row += 1;
            let is_marked = added.iter().any(
                |(_, cells)| matches!(cells, Added::Truths(truths) if truths[row] == Some(true)),
            );
            let own = (0..form.names.len())
                .map(|column| own_cell(form.cell(batch, row, column), is_from_text));
            let new = added.iter().map(|(_, cells)| added_cell(cells, row));
            for (Cell { value, format }, column) in own.chain(new).zip(0..) {
                let look = self.looks.entry((format, is_marked)).or_insert_with_key(look);
                match write_cell(sheet, (self.last_row, column), value, look) {
                    Err(XlsxError::MaxStringLengthExceeded) => {
                        let name = form.names.get(usize::from(column)).map_or("", String::as_str);
                        return Err(too_long(form.cell(batch, row, 0).line(), name));
                    }
                    outcome => outcome.map_err(failure)?,
                }
            }
        }
        Ok(())
    }
}

fn too_long(line: u64, column: &str) -> Error {
    const MOST_CHARACTERS: usize = 32_767;
    let message = message![
        Part::Line(line),
        ", column ",
        quoted(column),
        format!(
            " is over a workbook's limit of {MOST_CHARACTERS} characters for a cell; write .csv or .parquet"
        )
    ];
    Error::OverLimit { limit: MOST_CHARACTERS, line: Some(line), message }
}

fn look((number_format, is_marked): &(Option<NumberFormat>, bool)) -> Format {
    let plain = if *is_marked { Format::new().set_background_color(ORANGE) } else { Format::new() };
    match number_format {
        None => plain,
        Some(NumberFormat::BuiltIn(id)) => plain.set_num_format_index(*id),
        Some(NumberFormat::Code(code)) => plain.set_num_format(&**code),
    }
}

fn added_cell(cells: &Added, row: usize) -> Cell<'_> {
    let value = match cells {
        Added::Numbers(numbers) if numbers[row].is_finite() => Value::Number(numbers[row]),
        Added::Numbers(_) => Value::Text(""),
        Added::Truths(truths) => truths[row].map_or(Value::Text(""), Value::Truth),
        Added::Texts(texts) => Value::Text(&texts[row]),
    };
    Cell { value, format: None }
}

/// The cell in a type under which a sheet loses nothing of it: no digit of a long id, and no time zone.
fn own_cell(cell: OwnCell<'_>, is_from_text: bool) -> Cell<'_> {
    let (text, stored, formatted) = (cell.text(), cell.value(), cell.formatted());
    let timed = |days: f64, code: &str| Cell {
        value: Value::Number(days),
        format: Some(NumberFormat::Code(code.into())),
    };
    let value = match (stored, formatted) {
        (Stored::Uncalculated, _) => Value::Text(text),
        (_, Some(&Formatted { number: Some(number), .. })) => Value::Number(number),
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

fn write_cell(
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

impl Sink for Workbook<'_> {
    fn write(
        &mut self,
        form: &Form,
        batch: &Batch,
        added: &[(String, Added)],
    ) -> Result<(), Error> {
        guarded(|| self.write_rows(form, batch, added))
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        guarded(|| {
            let sheet = self.book.worksheet_from_index(0).map_err(failure)?;
            sheet.autofilter(0, 0, self.last_row, self.last_column).map_err(failure)?;
            self.book.save_to_writer(&mut self.output).map_err(failure)?;
            Ok(self.output.flush()?)
        })
    }
}
