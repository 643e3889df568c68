//! Writing delimited text.

use std::borrow::Cow;
use std::io::{self, Write};

use csv::Terminator;

use super::{Format, Sink, Style};
use crate::read::cell::starts_like_formula;
use crate::read::form::Form;
use crate::{Added, Batch, Error, Value, is_number};

/// Text that goes to `W`, which `close` ends.
pub(super) struct Text<W: Write, Closed> {
    writer: csv::Writer<W>,
    close: fn(W) -> io::Result<Closed>,
    has_decimal_commas: bool,
    is_plain: bool,
    guard: Guard,
}

/// Which of the cells that start like formulas get a leading `'`.
#[derive(Clone, Copy)]
enum Guard {
    All,
    /// Those that could do something. A cleaned table keeps its `-15 C` and its `+44 20`.
    Calls,
    /// A cleaned table that was text before has nothing new in it.
    None,
}

/// The cell, with a leading `'` if a spreadsheet would run it as a formula. One that already has
/// such a guard gets another, so that taking one away always gives the cell back.
pub fn inert(cell: &str) -> Cow<'_, str> {
    let is_formula = starts_like_formula(cell) && cell.trim().len() > 1 && !is_number(cell.trim());
    if is_formula || (cell.starts_with('\'') && starts_like_formula(cell)) {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}

/// Keeps the kind of an error of the output, such as a broken pipe.
fn failure(error: csv::Error) -> Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => Error::Io { kind: cause.kind(), message: cause.to_string() },
        _ => io::Error::from(error).into(),
    }
}

impl<W: Write, Closed> Text<W, Closed> {
    pub(super) fn new(
        mut output: W,
        style: Style,
        form: &Form,
        added: &[(String, Added)],
        close: fn(W) -> io::Result<Closed>,
    ) -> Result<Self, Error> {
        let is_own = !style.is_plain;
        let delimiter = match form.dialect.delimiter.filter(|_| is_own) {
            _ if style.format == Format::TabbedText => b'\t',
            Some(b' ') => b'\t',
            own => own.unwrap_or(b','),
        };
        // The text is UTF-8, which the program that wrote another encoding would not assume.
        if is_own && form.dialect.needs_mark {
            output.write_all("\u{feff}".as_bytes())?;
        }
        // Cells with this mark are quoted, or a row that starts with it would be read as a comment.
        let comment = is_own.then_some(b'#');
        let line_end = if is_own && form.dialect.has_returns {
            Terminator::CRLF
        } else {
            Terminator::Any(b'\n')
        };
        let mut text = Self {
            writer: csv::WriterBuilder::new()
                .delimiter(delimiter)
                .comment(comment)
                .terminator(line_end)
                .from_writer(output),
            close,
            has_decimal_commas: is_own && form.has_decimal_commas,
            is_plain: style.is_plain,
            guard: match (&form.edits, form.dialect.delimiter) {
                _ if style.allows_formulas => Guard::None,
                (None, _) => Guard::All,
                (Some(_), None) => Guard::Calls,
                (Some(_), Some(_)) => Guard::None,
            },
        };
        let header = if is_own { &form.written } else { &form.names };
        for name in header.iter().chain(added.iter().map(|(name, _)| name)) {
            text.write_text(name).map_err(failure)?;
        }
        text.writer.write_record(None::<&[u8]>).map_err(failure)?;
        Ok(text)
    }

    fn write_text(&mut self, cell: &str) -> csv::Result<()> {
        let is_guarded = match self.guard {
            Guard::All => true,
            Guard::Calls => cell.trim_start().starts_with(['=', '@']) || cell.contains(['(', '|']),
            Guard::None => false,
        };
        self.writer.write_field(if is_guarded { inert(cell) } else { cell.into() }.as_bytes())
    }

    fn write_number(&mut self, text: String) -> csv::Result<()> {
        self.writer.write_field(if self.has_decimal_commas { text.replace('.', ",") } else { text })
    }

    fn write_row(
        &mut self,
        form: &Form,
        batch: &Batch,
        added: &[(String, Added)],
        row: usize,
    ) -> csv::Result<()> {
        for column in 0..form.names.len() {
            let cell = form.cell(batch, row, column);
            self.write_text(&if self.is_plain { cell.with_point() } else { cell.text().into() })?;
        }
        for (_, cells) in added {
            match cells {
                Added::Numbers(numbers) if numbers[row].is_nan() => self.writer.write_field("")?,
                Added::Numbers(numbers) => self.write_number(format!("{:?}", numbers[row]))?,
                Added::Truths(truths) => self.writer.write_field(
                    truths[row].map_or("", |truth| if truth { "true" } else { "false" }),
                )?,
                Added::Texts(texts) => self.write_text(&texts[row])?,
                Added::Decisions(decisions) => match &decisions[row] {
                    Some(Value::Number(number)) => self.write_number(number.to_string())?,
                    Some(Value::Text(text)) => self.write_text(text)?,
                    None => self.writer.write_field("")?,
                },
            }
        }
        self.writer.write_record(None::<&[u8]>)
    }
}

impl<W: Write, Closed> Sink for Text<W, Closed> {
    fn write(
        &mut self,
        form: &Form,
        batch: &Batch,
        added: &[(String, Added)],
    ) -> Result<(), Error> {
        (0..batch.inputs().rows())
            .try_for_each(|row| self.write_row(form, batch, added, row))
            .map_err(failure)
    }

    fn finish(self: Box<Self>) -> Result<(), Error> {
        (self.close)(self.writer.into_inner().map_err(csv::IntoInnerError::into_error)?)?;
        Ok(())
    }
}
