//! Workbooks as people lay them out.

use rust_xlsxwriter::{Format, Formula, TableColumn, TableFunction, Workbook, Worksheet};

use super::*;

const X: [f64; 8] = [0., 1., 2., 3., 4., 5., 6., 7.];

/// Eight rows of `x` and `y = 2x`, under a header at this row and column.
fn table_at(row: u32, column: u16) -> Worksheet {
    let mut sheet = Worksheet::new();
    sheet.write_row(row, column, ["x", "y"]).unwrap();
    sheet.write_row_matrix(row + 1, column, X.map(|x| [x, 2.0 * x])).unwrap();
    sheet
}

fn read_as(sheets: impl IntoIterator<Item = Worksheet>, roles: &Roles) -> Result<Training, Error> {
    let mut workbook = Workbook::new();
    sheets.into_iter().for_each(|sheet| workbook.push_worksheet(sheet));
    let bytes = workbook.save_to_buffer().unwrap();
    Table::from_reader(&bytes[..], &Options::default())?.read_training(roles)
}

fn read(sheet: Worksheet) -> Result<Training, Error> {
    read_as([sheet], &Roles::default())
}

#[test]
fn every_row_gets_a_merged_value() {
    let mut sheet = table_at(1, 2);
    sheet.merge_range(0, 0, 0, 3, "Trial", &Format::new()).unwrap();
    sheet.write_row(1, 0, ["site", "plot"]).unwrap();
    sheet.merge_range(2, 0, 4, 0, "north", &Format::new()).unwrap();
    sheet.merge_range(6, 0, 9, 1, "south", &Format::new()).unwrap();
    let training = read(sheet).unwrap();
    let gap = Categories::GAP;
    assert_eq!(training.inputs.names(), ["site", "plot", "x"]);
    assert_eq!(categories(&training.inputs.columns()[0]).codes(), [0, 0, 0, gap, 1, 1, 1, 1]);
    assert_eq!(training.inputs.columns()[1].gap_count(), 4);
}

#[test]
fn a_formula_without_a_result_is_an_error_where_it_is_needed() {
    let with_results = |result: fn(u32) -> String| {
        let mut sheet = table_at(0, 1);
        sheet.write(0, 0, "f").unwrap();
        for row in 1..9 {
            sheet.write(row, 0, Formula::new("=B2").set_result(result(row))).unwrap();
        }
        sheet
    };
    mentions(read(with_results(|_| "0".into())).unwrap_err(), &["line 2", "`f`", "calculated"]);
    let without = Roles { drop: vec!["f".into()], ..Roles::default() };
    assert_eq!(numbers(&read_as([with_results(|_| "0".into())], &without).unwrap(), "x"), X);
    assert_eq!(numbers(&read(with_results(|row| (row - 1).to_string())).unwrap(), "f"), X);
}

#[test]
fn what_is_hidden_gets_a_note() {
    let mut sheet = table_at(0, 0);
    sheet.set_row_hidden(3).unwrap().set_row_hidden(4).unwrap().set_row_hidden(20).unwrap();
    sheet.set_column_hidden(0).unwrap().set_column_hidden(7).unwrap();
    let training = read(sheet).unwrap();
    assert_eq!(training.notes, [Note::Hidden { lines: vec![4, 5], columns: 1 }]);
    assert_eq!(numbers(&training, "x"), X);
}

#[test]
fn a_table_may_stand_anywhere() {
    for title_column in [0, 6] {
        let mut sheet = table_at(4, 6);
        sheet.write(1, title_column, "Yield trial").unwrap();
        let training = read(sheet).unwrap();
        assert_eq!(numbers(&training, "x"), X);
        assert_eq!(training.notes.len(), 1);
    }
}

#[test]
fn sheets_without_a_table_are_skipped() {
    let mut cover = Worksheet::new();
    cover.write_column(0, 0, ["Trial", "Author", "Version"]).unwrap().write(2, 1, 2).unwrap();
    let training = read_as([Worksheet::new(), cover, table_at(0, 0)], &Roles::default()).unwrap();
    assert_eq!(numbers(&training, "x"), X);
    mentions(&training.notes[0], &["`Sheet3` is read", "--sheet"]);
}

#[test]
fn an_error_cell_is_a_gap() {
    let mut sheet = table_at(0, 0);
    sheet.write(3, 0, Formula::new("=nothing").set_result("#NAME?")).unwrap();
    assert!(numbers(&read(sheet).unwrap(), "x")[2].is_nan());
}

#[test]
fn hours_are_fractions_of_a_day_even_beyond_the_first() {
    let with_first = |first: f64, format: &str| {
        let mut sheet = table_at(0, 0);
        let format = Format::new().set_num_format(format);
        for row in 0..8 {
            let days = if row == 0 { 1.0 } else { first + f64::from(row) / 4.0 };
            sheet.write_with_format(row + 1, 0, days, &format).unwrap();
        }
        read(sheet).unwrap().inputs.columns()[0].clone()
    };
    let hours = Values::Numbers(vec![1.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 1.75]);
    assert_eq!(with_first(0.0, "h:mm"), hours);
    assert_eq!(with_first(0.0, "[h]:mm"), hours);
    assert_eq!(with_first(25569.0, "yyyy-mm-dd").as_numbers().unwrap()[..2], [-25567.0, 0.25]);
}

#[test]
fn a_tables_declared_totals_are_left_out() {
    let mut sheet = table_at(0, 0);
    let columns = [
        TableColumn::new().set_total_label("Ergebnis"),
        TableColumn::new().set_total_function(TableFunction::Sum),
    ];
    sheet
        .add_table(
            0,
            0,
            9,
            1,
            &rust_xlsxwriter::Table::new().set_columns(&columns).set_total_row(true),
        )
        .unwrap();
    let training = read(sheet).unwrap();
    assert_eq!(
        (numbers(&training, "x"), &training.notes[..]),
        (&X[..], &[Note::Totals { lines: vec![10] }][..])
    );
}
