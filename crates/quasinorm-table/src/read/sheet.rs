//! Records from a sheet of an `.xlsx` workbook, which is read whole.

use std::io::{Cursor, Read};
use std::ops::Range;

use calamine::{DataRef, Reader, SheetVisible, Xlsx, XlsxError};

use super::limits::{MAX_COLUMNS, MAX_FIELD_BYTES, field_too_long, too_many_columns};
use super::record::{Record, Records, Stored};
use crate::Error;
use crate::text::{listed, quoted};

/// A workbook is held in memory, both as saved and unpacked.
const MAX_FILE_BYTES: usize = 200 << 20;
const MAX_SHEET_BYTES: usize = 1 << 30;
/// Excel's day numbers from the year 1900 to about 9999, its last.
const DAYS: Range<f64> = 1.0..3e6;

pub(super) struct Sheet {
    pub(super) name: String,
    rows: std::vec::IntoIter<Record>,
    /// A sheet does not store the empty cells at the end of a row.
    width: usize,
}

fn push(record: &mut Record, value: &DataRef<'_>) {
    match value {
        DataRef::Int(number) => record.push_stored(Stored::Number, number),
        DataRef::Float(number) => record.push_number(*number),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            record.push(text)
        }
        DataRef::SharedString(text) => record.push(text),
        DataRef::Bool(truth) => {
            record.push_stored(Stored::Truth, if *truth { "TRUE" } else { "FALSE" })
        }
        DataRef::DateTime(time) if time.is_datetime() && DAYS.contains(&time.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let text =
                format_args!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
            record.push_stored(Stored::Timestamp, text);
        }
        DataRef::DateTime(time) => record.push_number(time.as_f64()),
        DataRef::Error(error) => record.push(&error.to_string()),
        DataRef::Empty => record.push(""),
    }
}

type Workbook = Xlsx<Cursor<Vec<u8>>>;

pub(super) fn open(input: impl Read, wanted: Option<&str>) -> Result<Sheet, Error> {
    let mut bytes = Vec::new();
    input.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_FILE_BYTES {
        let message = "the workbook is over the limit of 200 MiB; save it as CSV".into();
        return Err(Error::OverLimit { limit: MAX_FILE_BYTES, line: None, message });
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|error| {
        let advice = "this is no readable .xlsx workbook; save it again, or as CSV";
        Error::BadFile { problem: format!("{advice}: {}", with_causes(&error)) }
    })?;
    let name = choose(&workbook, wanted)?;
    let rows = read_rows(&mut workbook, &name)?;
    Ok(Sheet {
        name,
        width: rows.iter().map(Record::len).max().unwrap_or(0),
        rows: rows.into_iter(),
    })
}

/// The name of the wanted sheet, or else of the first visible one.
fn choose(workbook: &Workbook, wanted: Option<&str>) -> Result<String, Error> {
    let is_wanted = |sheet: &&calamine::Sheet| match wanted {
        Some(wanted) => sheet.name.eq_ignore_ascii_case(wanted),
        None => sheet.visible == SheetVisible::Visible,
    };
    let Some(sheet) = workbook.sheets_metadata().iter().find(is_wanted) else {
        let problem = format!(
            "no sheet is named {}; give --sheet one of {}",
            quoted(wanted.unwrap_or("")),
            listed(workbook.sheet_names())
        );
        return Err(Error::BadOption { problem });
    };
    Ok(sheet.name.clone())
}

fn read_rows(workbook: &mut Workbook, name: &str) -> Result<Vec<Record>, Error> {
    let damaged = |error: XlsxError| Error::BadFile { problem: with_causes(&error) };
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let mut rows = Vec::<Record>::new();
    let (mut size, mut alone) = (0, Record::default());
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let (row, column) = cell.get_position();
        alone.start(0);
        push(&mut alone, cell.get_value());
        let text = alone.get(0);
        let (line, column) = (u64::from(row) + 1, column as usize);
        if text.is_empty() {
            continue;
        }
        if column >= MAX_COLUMNS {
            return Err(too_many_columns(line));
        }
        if text.len() > MAX_FIELD_BYTES {
            return Err(field_too_long(line, ""));
        }
        let mut record = rows.pop_if(|last| last.line == line).unwrap_or_default();
        if record.len() > column {
            let problem = "of the sheet is damaged; save it again, or as CSV".into();
            return Err(Error::BadLine { line, problem });
        }
        size += text.len() + size_of::<usize>() * (1 + column - record.len());
        if size > MAX_SHEET_BYTES {
            let message = "the sheet is over the limit of 1 GiB; save it as CSV".into();
            return Err(Error::OverLimit { limit: MAX_SHEET_BYTES, line: Some(line), message });
        }
        record.line = line;
        (record.len()..column).for_each(|_| record.push(""));
        push(&mut record, cell.get_value());
        rows.push(record);
    }
    Ok(rows)
}

/// The error's message, and then those of its causes.
fn with_causes(error: &dyn std::error::Error) -> String {
    match error.source() {
        Some(cause) => format!("{error}: {}", with_causes(cause)),
        None => error.to_string(),
    }
}

impl Records for Sheet {
    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        let Some(row) = self.rows.find(|row| !row.is_blank()) else { return Ok(false) };
        *record = row;
        (record.len()..self.width).for_each(|_| record.push(""));
        Ok(true)
    }
}
