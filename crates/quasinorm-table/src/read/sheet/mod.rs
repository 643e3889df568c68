//! Records from a sheet of a workbook, which is read whole. Of the kinds other than `.xlsx`, only the values are read.

mod checklist;
mod grid;
mod markup;
mod merges;

use std::io::Cursor;

use calamine::{Reader, SheetType, SheetVisible, Sheets, StyleRange};

use super::Note;
use super::record::{Record, Records};
use super::stored::{Formatted, NumberFormat, Stored};
use crate::Error;
use crate::caught::caught;
use crate::checklist::{KEYS_SHEET, SHEET};
use crate::message;
use crate::message::{Flag, listed, quoted};
use grid::{Grid, Value};
use markup::Markup;
use merges::Merges;

/// The days from 1900, which most workbooks count from, to 1904.
const DAYS_TO_1904: f64 = 1462.0;
/// The built-in formats of the short date, without and with a time, which follow the user's locale.
const LOCAL_FORMATS: [u32; 2] = [14, 22];

pub(super) struct Sheet {
    pub(super) name: String,
    grid: Grid,
    markup: Markup,
    merges: Merges,
    styles: StyleRange,
    counts_from_1904: bool,
    notes: Vec<Note>,
}

type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

pub(super) fn open(bytes: &[u8], wanted: Option<&str>) -> Result<Sheet, Error> {
    caught(|| read(bytes, wanted)).unwrap_or_else(|| Err(unreadable("its parts do not agree")))
}

fn read(bytes: &[u8], wanted: Option<&str>) -> Result<Sheet, Error> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))
        .map_err(|_| unreadable("it is damaged, encrypted or of another kind"))?;
    let candidates = candidates(&workbook, wanted)?;
    let (position, mut grid) = first_table(&mut workbook, &candidates)?;
    let name = candidates[position].clone();
    let (mut markup, styles, counts_from_1904) = match &mut workbook {
        Sheets::Xlsx(workbook) => (
            Markup::read(bytes, &name).map_err(unreadable)?,
            workbook.worksheet_style(&name).map_err(unreadable)?,
            workbook.has_1904_epoch(),
        ),
        _ => (Markup::default(), StyleRange::empty(), false),
    };

    let mut notes = Vec::new();
    if position > 0 {
        notes.push(Note::SkippedSheets {
            skipped: candidates[..position].into(),
            read: name.clone(),
        });
    }
    notes.extend(hidden(&grid, &markup));
    let names = workbook.sheet_names();
    let mut other = |wanted: &str| {
        names
            .iter()
            .any(|own| own == wanted && *own != name)
            .then(|| read_grid(&mut workbook, wanted))
            .transpose()
    };
    if let Some(list) = other(SHEET)? {
        notes.extend(checklist::merge(&mut grid, &list, other(KEYS_SHEET)?.as_ref())?);
    }
    let merges = Merges::new(std::mem::take(&mut markup.merges));
    Ok(Sheet { name, grid, markup, merges, styles, counts_from_1904, notes })
}

fn read_grid(workbook: &mut Workbook<'_>, name: &str) -> Result<Grid, Error> {
    let mut grid = Grid::default();
    if let Sheets::Xlsx(workbook) = workbook {
        let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
            grid.add(cell.pos, cell.value.into(), cell.formula.is_some())?;
        }
    } else {
        let range = workbook.worksheet_range(name).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            grid.add((top + row as u32, left + column as u32), data.clone(), false)?;
        }
    }
    Ok(grid)
}

/// The name of the wanted sheet, or else those of the visible ones. There is at least one.
fn candidates(workbook: &Workbook<'_>, wanted: Option<&str>) -> Result<Vec<String>, Error> {
    let is_wanted = |sheet: &&calamine::Sheet| match wanted {
        Some(wanted) => sheet.name.to_lowercase() == wanted.to_lowercase(),
        None => {
            sheet.name != SHEET
                && sheet.visible == SheetVisible::Visible
                && sheet.typ == SheetType::WorkSheet
        }
    };
    let sheets = workbook.sheets_metadata().iter().filter(is_wanted);
    let names: Vec<String> = sheets.map(|sheet| sheet.name.clone()).collect();
    if names.is_empty() {
        let problem = message![
            "no sheet is named ",
            quoted(wanted.unwrap_or("")),
            "; give ",
            Flag::Sheet,
            " one of ",
            listed(workbook.sheet_names())
        ];
        return Err(Error::BadOption { problem });
    }
    Ok(names)
}

/// The first of these sheets that holds a table, or else the first that holds anything.
fn first_table(workbook: &mut Workbook<'_>, names: &[String]) -> Result<(usize, Grid), Error> {
    let mut fallback = (0, Grid::default());
    for (position, name) in names.iter().enumerate() {
        let grid = read_grid(workbook, name)?;
        if grid.is_table() {
            return Ok((position, grid));
        }
        if fallback.1.rows.is_empty() && !grid.rows.is_empty() {
            fallback = (position, grid);
        }
    }
    Ok(fallback)
}

/// The note on the hidden rows and columns that hold something.
fn hidden(grid: &Grid, markup: &Markup) -> Option<Note> {
    let lines = grid.rows.iter().map(|row| row.0);
    let lines: Vec<u64> = lines.filter(|line| markup.hidden_lines.contains(line)).collect();
    let is_hidden = |column| markup.hidden_columns.iter().any(|range| range.contains(column));
    let columns = grid.used_columns.iter().filter(|&column| is_hidden(column)).count();
    (!lines.is_empty() || columns > 0).then_some(Note::Hidden { lines, columns })
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    let advice = "this is no readable .xlsx, .xls or .ods workbook; save it again, or as CSV";
    Error::BadFile { problem: format!("{advice}: {cause}").into() }
}

impl Sheet {
    /// The number format of the value that was last added to the record, unless that is the general one.
    fn format(&self, record: &Record, value: &Value) -> Option<Formatted> {
        let column = record.len() - 1;
        let given =
            self.styles.get((record.line as u32 - 1, column as u32))?.number_format.as_ref()?;
        let is_general = given.format_code.eq_ignore_ascii_case("General");
        let format = match given.format_id {
            Some(id @ 1..164) if is_general || LOCAL_FORMATS.contains(&id) => {
                NumberFormat::BuiltIn(id as u8)
            }
            _ if is_general => return None,
            _ => NumberFormat::Code(given.format_code.as_str().into()),
        };
        let is_shifted =
            self.counts_from_1904 && matches!(record.stored(column), Stored::Moment(_));
        let number =
            value.number().map(|number| if is_shifted { number + DAYS_TO_1904 } else { number });
        Some(Formatted { format, number })
    }
}

impl Records for Sheet {
    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        let Some((line, mut row)) = self.grid.next_row() else { return Ok(false) };
        self.merges.fill(line, &mut row)?;
        record.start(line);
        for value in &row {
            self.grid.push(value, record, self.markup.recalculates);
            self.format(record, value).into_iter().for_each(|format| record.format_last(format));
        }
        // In a sheet, a comment has no numbers beside it.
        record.is_comment = row
            .iter()
            .find(|value| !value.is_empty())
            .is_some_and(|first| first.text().starts_with("# "))
            && row.iter().all(|value| value.number().is_none());
        record.is_total = self.markup.total_lines.contains(&line);
        Ok(true)
    }

    fn notes(&self) -> Vec<Note> {
        self.notes.clone()
    }
}
