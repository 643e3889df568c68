//! Records from a sheet of an `.xlsx` workbook, which is read whole.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, ensure};
use calamine::{DataRef, Reader, SheetVisible, Xlsx};

use super::record::{Record, Records};
use super::{MAX_COLUMNS, MAX_FIELD_BYTES};
use crate::text::{listed, quoted};

const MAX_FILE_BYTES: u64 = 200 << 20;
const MAX_SHEET_BYTES: usize = 1 << 30;

pub(super) struct Sheet {
    pub(super) name: String,
    rows: std::vec::IntoIter<Record>,
    /// A sheet does not store the empty cells at the end of a row.
    width: usize,
}

fn text(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Int(number) => number.to_string(),
        // A fourth decimal keeps 1.234 from looking like a thousand.
        DataRef::Float(number)
            if number.to_string().rsplit_once('.').is_some_and(|(_, digits)| digits.len() == 3) =>
        {
            format!("{number}0")
        }
        DataRef::Float(number) => number.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::DateTime(time) if time.is_datetime() && (1.0..3e6).contains(&time.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        DataRef::DateTime(time) => time.as_f64().to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

pub(super) fn open(input: impl Read, wanted: Option<&str>) -> Result<Sheet> {
    let mut bytes = Vec::new();
    input.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "the workbook is over the limit of 200 MiB; save it as CSV"
    );
    let mut workbook = Xlsx::new(Cursor::new(bytes))
        .context("this is no readable .xlsx workbook; save it again, or as CSV")?;
    let names = workbook.sheet_names();
    let is_wanted = |sheet: &&calamine::Sheet| {
        wanted.map_or(sheet.visible == SheetVisible::Visible, |wanted| {
            sheet.name.eq_ignore_ascii_case(wanted)
        })
    };
    let name = workbook.sheets_metadata().iter().find(is_wanted).map(|sheet| sheet.name.clone());
    let name = name.with_context(|| {
        format!(
            "no sheet is named {}; give --sheet one of {}",
            quoted(wanted.unwrap_or("")),
            listed(&names)
        )
    })?;

    let (mut cells, mut rows, mut size) =
        (workbook.worksheet_cells_reader(&name)?, Vec::<Record>::new(), 0);
    while let Some(cell) = cells.next_cell()? {
        let (text, (row, column)) = (text(cell.get_value()), cell.get_position());
        let (line, column) = (u64::from(row) + 1, column as usize);
        if text.trim().is_empty() {
            continue;
        }
        ensure!(column < MAX_COLUMNS, "line {line} is over the limit of {MAX_COLUMNS} columns");
        ensure!(
            text.len() <= MAX_FIELD_BYTES,
            "line {line} has a field over the limit of {MAX_FIELD_BYTES} bytes"
        );
        let mut record = rows.pop_if(|last| last.line == line).unwrap_or_default();
        ensure!(
            record.len() <= column,
            "line {line} of the sheet is damaged; save it again, or as CSV"
        );
        size += text.len() + 8 * (1 + column - record.len());
        ensure!(size <= MAX_SHEET_BYTES, "the sheet is over the limit of 1 GiB; save it as CSV");
        record.line = line;
        (record.len()..column).for_each(|_| record.push(""));
        record.push(&text);
        rows.push(record);
    }
    Ok(Sheet {
        name,
        width: rows.iter().map(Record::len).max().unwrap_or(0),
        rows: rows.into_iter(),
    })
}

impl Records for Sheet {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let Some(row) = self.rows.next() else { return Ok(false) };
        *record = row;
        (record.len()..self.width).for_each(|_| record.push(""));
        Ok(true)
    }
}
