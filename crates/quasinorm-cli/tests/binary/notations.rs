//! What a saved model remembers of how its table was written.

use super::{Desk, mentions};

/// A model of `y = i` on 40 rows, where `cell(i)` is the input `x`.
fn fitted(cell: impl Fn(usize) -> String, flags: &str) -> Desk {
    let rows: String = (0..40).map(|i| format!("{};{i},0\n", cell(i))).collect();
    let desk = Desk::new(format!("x;y\n{rows}"));
    desk.run(&format!("fit data.csv --effort quick {flags}"));
    desk
}

#[track_caller]
fn predicts(desk: &Desk, cells: &str, expected: &[f64]) {
    desk.write("new.csv", format!("x\n{cells}\n"));
    let rounded: Vec<f64> = desk.predictions("new.csv").iter().map(|y| y.round()).collect();
    assert_eq!(rounded, expected);
}

#[test]
fn grouped_thousands_and_a_unit() {
    let desk = fitted(|i| format!("{}.{}00 m2", 1 + i / 10, i % 10), "");
    predicts(&desk, "1.600 m2\n2.200", &[6.0, 12.0]);
    desk.write("new.csv", "x\n1.600 ft2\n");
    desk.refuses("predict model.ron new.csv", &["line 2", "`m2`"]);
}

#[test]
fn the_order_of_dates() {
    let month = |i: usize| format!("01/{:02}/{}", 1 + i % 12, 2020 + i / 12);
    let desk = fitted(month, "--date-order dmy");
    predicts(&desk, "01/06/2020", &[5.0]);
    desk.refuses("fit data.csv", &["line 3", "--date-order"]);
    mentions(&desk.read("model.ron"), &["DayFirst"]);
}

#[test]
fn offsets_from_utc() {
    let desk = fitted(|i| format!("2024-03-0{}T{:02}:00:00Z", 1 + i / 24, i % 24), "");
    let cells = "2024-03-02T05:00:00+09:00\n2024-03-01T12:00:00-08:00\n2024-03-01 20:00:00+00";
    predicts(&desk, cells, &[20.0; 3]);
}

#[test]
fn a_plain_table_gives_one_model_as_text_and_as_a_workbook() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["day", "kind", "x", "y"]).unwrap();
    let date_format = rust_xlsxwriter::Format::new().set_num_format("dd/mm/yyyy");
    let mut text = String::from("day,kind,x,y\n");
    for i in 1..=30 {
        let (kind, x, y) = (["oak", "ash"][i as usize % 2], f64::from(i % 7) / 4.0, f64::from(i));
        text += &format!("2024-01-{i:02},{kind},{x:.2},{y}\n");
        sheet.write_with_format(i, 0, 45_291 + i, &date_format).unwrap();
        sheet.write(i, 1, kind).unwrap().write_row(i, 2, [x, y]).unwrap();
    }
    let desk = Desk::new(text);
    desk.write("data.xlsx", workbook.save_to_buffer().unwrap());
    desk.run("fit data.csv --effort quick");
    desk.run("fit data.xlsx --effort quick -o sheet.ron");
    assert!(desk.read("model.ron") == desk.read("sheet.ron"));
}
