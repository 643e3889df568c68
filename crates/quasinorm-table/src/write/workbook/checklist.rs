//! Writing the sheet "To check", and the hidden one that ties its entries to their rows.

use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, Workbook, XlsxError};

use super::cell::write_cell;
use super::{BUTTON_WIDTH, GREY, drop_down, heading};
use crate::checklist::{DECISION, ENTRY, KEYS_SHEET, Key, SHEET};
use crate::{Checklist, Decision, Value};

/// The colour of the cells to fill in.
const YELLOW: u32 = 0xFF_F7_D6;
/// The widths of a column, in characters.
const WIDTHS: (usize, usize) = (7, 60);
/// Numbers with more decimals than this are shown with an exponent.
const MOST_DECIMALS: usize = 8;

/// `keys` are those of the table's rows, with their lines in ascending order.
pub(super) fn write(
    book: &mut Workbook,
    checklist: &Checklist,
    own_headings: &[String],
    keys: &[(u64, Key)],
) -> Result<(), XlsxError> {
    let Checklist { headings, entries, .. } = checklist;
    let decision_column = 1 + checklist.before_decision.min(headings.len()) as u16;
    let place = |cell: usize| 1 + cell as u16 + u16::from(1 + cell as u16 >= decision_column);
    let decision = match entries.first() {
        Some(first) if entries.iter().all(|entry| entry.target == first.target) => {
            first.target.clone() + Decision::ENDING
        }
        _ => DECISION.into(),
    };
    let sheet = book.add_worksheet().set_name(SHEET)?.set_active(true).set_freeze_panes(1, 1)?;
    for (column, name) in [(0, ENTRY), (decision_column, &decision)] {
        sheet.write_with_format(0, column, name, &heading())?;
        sheet.set_column_width(column, (name.chars().count() + BUTTON_WIDTH) as f64)?;
    }
    for (cell, name) in headings.iter().enumerate() {
        let values = || entries.iter().map(|entry| entry.cells.get(cell).and_then(Option::as_ref));
        let look = look(values().flatten());
        // Separators and added zeros make a number longer than it prints.
        let decimals = decimals(values().flatten()).unwrap_or(0).min(MOST_DECIMALS);
        let length = |value: &Value| match value {
            Value::Number(number) => format!("{number:.decimals$}").len() * 4 / 3 + 1,
            Value::Text(text) => text.chars().count() + 1,
        };
        let width =
            values().flatten().map(length).fold(name.chars().count() + BUTTON_WIDTH, usize::max);
        sheet.set_column_width(place(cell), width.clamp(WIDTHS.0, WIDTHS.1) as f64)?;
        // A heading stands over its cells, and clear of the filter's button.
        let has_numbers = values().flatten().any(|value| matches!(value, Value::Number(_)));
        let side = if has_numbers { FormatAlign::Right } else { FormatAlign::Left };
        let over = heading().set_align(side).set_indent(1 + u8::from(has_numbers));
        sheet.write_with_format(0, place(cell), name, &over)?;
        for (value, row) in values().zip(1..) {
            write_cell(sheet, (row, place(cell)), value.into(), &look)?;
        }
    }
    let blank = Format::new()
        .set_background_color(YELLOW)
        .set_border(FormatBorder::Thin)
        .set_border_color(GREY);
    let last_row = entries.len() as u32;
    for row in 1..=last_row {
        sheet.write(row, 0, row)?.write_blank(row, decision_column, &blank)?;
    }
    if entries.is_empty() {
        sheet.write(1, 1, "Nothing is left to check.")?;
    } else {
        sheet.add_data_validation(1, decision_column, last_row, decision_column, &drop_down()?)?;
        sheet.autofilter(0, 0, last_row, headings.len() as u16 + 1)?;
    }

    let sheet = book.add_worksheet_with_constant_memory()?.set_name(KEYS_SHEET)?.set_hidden(true);
    sheet.write_row(0, 0, own_headings.iter().map(String::as_str))?;
    let members = entries.iter().zip(1u32..).flat_map(|(entry, number)| {
        entry.lines.iter().map(move |line| (number, &entry.target, line))
    });
    for ((number, target, line), row) in members.zip(1..) {
        if let Ok(index) = keys.binary_search_by_key(line, |(line, _)| *line) {
            sheet.write(row, 0, number)?.write(row, 1, target.clone() + Decision::ENDING)?;
            sheet.write_row(row, 2, [keys[index].1.figures, keys[index].1.own])?;
        }
    }
    Ok(())
}

/// The most decimals that any of the numbers among these values has.
fn decimals<'a>(values: impl Iterator<Item = &'a Value>) -> Option<usize> {
    let numbers = values.filter(|value| matches!(value, Value::Number(_)));
    numbers.map(|number| number.to_string().split('.').nth(1).map_or(0, str::len)).max()
}

/// A column's numbers have their thousands separated, unless they may be years, and as many decimals as the longest needs.
fn look<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> Format {
    let is_no_year = |value: &Value| matches!(value, Value::Number(number) if !(1500.0..=2200.0).contains(number));
    let are_years = !values.clone().any(is_no_year);
    match decimals(values) {
        Some(0) if are_years => Format::new().set_align(FormatAlign::Right),
        None => Format::new().set_align(FormatAlign::Left).set_indent(1),
        Some(0) => Format::new().set_num_format("#,##0").set_align(FormatAlign::Right),
        Some(count @ ..=MOST_DECIMALS) => Format::new()
            .set_num_format(format!("#,##0.{}", "0".repeat(count)))
            .set_align(FormatAlign::Right),
        Some(_) => Format::new().set_align(FormatAlign::Right),
    }
}
