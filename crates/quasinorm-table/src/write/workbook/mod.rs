//! Writing an `.xlsx` workbook. Its rows wait in a temporary file, and text is never a formula.

mod cell;
mod checklist;

use std::collections::HashMap;
use std::io::Write;

use rust_xlsxwriter::{DataValidation, Format, XlsxError};

use super::{Output, Sink, Style};
use crate::caught::caught;
use crate::checklist::Key;
use crate::message;
use crate::message::{Part, quoted};
use crate::read::form::{Form, Role};
use crate::read::stored::NumberFormat;
use crate::{Added, Batch, Checklist, Decision, Error};
use cell::{Cell, Value, added_cell, own_cell, write_cell};

pub(super) struct Workbook<'a> {
    output: Output<'a>,
    book: rust_xlsxwriter::Workbook,
    /// The look of a cell with each number format, in a marked row or in another.
    looks: HashMap<(Option<NumberFormat>, bool), Format>,
    /// If single cells are marked, each of the table's columns with the added one that says where.
    marks: Option<Vec<Option<usize>>>,
    last_column: u16,
    last_row: u32,
    /// The columns of decisions, and if there are any, each row's line and key.
    decision_columns: Vec<u16>,
    keys: Vec<(u64, Key)>,
}

/// The colours of the header and of a marked row.
const GREY: u32 = 0xE8_EB_EF;
const ORANGE: u32 = 0xFC_DF_C4;
/// The widths, in characters, of any column, and the least of one that holds times or phrases.
const WIDTHS: (usize, usize) = (11, 40);
const TIME_WIDTH: usize = 19;
const PHRASE_WIDTH: usize = 34;
/// The room that a filter's button takes in the header.
const BUTTON_WIDTH: usize = 4;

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
        style: Style,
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
        let heading = heading();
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
        let is_decisions =
            |(own, _): &(&(String, Added), u16)| matches!(own.1, Added::Decisions(_));
        let decision_columns = added
            .iter()
            .zip(form.names.len() as u16..)
            .filter(is_decisions)
            .map(|(_, column)| column)
            .collect();
        let flags: HashMap<&str, usize> = added
            .iter()
            .zip(0..)
            .filter_map(|((name, _), place)| Some((name.strip_suffix("_flagged")?, place)))
            .collect();
        let marks = style
            .marks_cells
            .then(|| form.names.iter().map(|name| flags.get(name.as_str()).copied()).collect());
        Ok(Self {
            output,
            book,
            marks,
            looks: HashMap::new(),
            last_column,
            last_row: 0,
            decision_columns,
            keys: Vec::new(),
        })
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
            let holds = |place: usize| matches!(&added[place].1, Added::Truths(truths) if truths[row] == Some(true));
            let is_row_marked = (0..added.len()).any(holds);
            let is_marked = |column: u16| match &self.marks {
                Some(marks) => marks.get(usize::from(column)).copied().flatten().is_some_and(holds),
                None => is_row_marked,
            };
            let own = (0..form.names.len())
                .map(|column| own_cell(form.cell(batch, row, column), is_from_text));
            let new = added.iter().map(|(_, cells)| added_cell(cells, row));
            let mut key = Key::default();
            let names = form.written.iter().chain(added.iter().map(|(name, _)| name));
            for ((Cell { value, format }, name), column) in own.chain(new).zip(names).zip(0..) {
                if usize::from(column) < form.names.len() {
                    add_to_key(&mut key.own, name, value);
                } else if Key::is_figure(name) {
                    add_to_key(&mut key.figures, name, value);
                }
                let look = self.looks.entry((format, is_marked(column))).or_insert_with_key(look);
                match write_cell(sheet, (self.last_row, column), value, look) {
                    Err(XlsxError::MaxStringLengthExceeded) => {
                        return Err(too_long(batch.records[row].line, name));
                    }
                    outcome => outcome.map_err(failure)?,
                }
            }
            if !self.decision_columns.is_empty() {
                self.keys.push((batch.records[row].line, key));
            }
        }
        Ok(())
    }
}

fn add_to_key(part: &mut u32, heading: &str, value: Value<'_>) {
    match value {
        Value::Number(number) => Key::add_number(part, heading, number),
        Value::Text(text) => Key::add_text(part, heading, text),
        Value::Truth(_) => {}
    }
}

fn heading() -> Format {
    Format::new().set_bold().set_background_color(GREY)
}

/// A drop-down of the decisions' words, which also lets a value be typed.
fn drop_down() -> Result<DataValidation, XlsxError> {
    Ok(DataValidation::new().allow_list_strings(&Decision::WORDS)?.show_error_message(false))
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

impl Sink for Workbook<'_> {
    fn write(
        &mut self,
        form: &Form,
        batch: &Batch,
        added: &[(String, Added)],
    ) -> Result<(), Error> {
        guarded(|| self.write_rows(form, batch, added))
    }

    fn list(&mut self, form: &Form, checklist: &Checklist) -> Result<(), Error> {
        guarded(|| {
            checklist::write(&mut self.book, checklist, &form.written, &self.keys).map_err(failure)
        })
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        guarded(|| {
            let sheet = self.book.worksheet_from_index(0).map_err(failure)?;
            sheet.autofilter(0, 0, self.last_row, self.last_column).map_err(failure)?;
            for &column in self.decision_columns.iter().filter(|_| self.last_row > 0) {
                drop_down()
                    .and_then(|list| {
                        sheet.add_data_validation(1, column, self.last_row, column, &list)
                    })
                    .map_err(failure)?;
            }
            self.book.save_to_writer(&mut self.output).map_err(failure)?;
            Ok(self.output.flush()?)
        })
    }
}
