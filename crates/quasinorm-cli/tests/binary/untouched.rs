//! The user's own cells leave as they came.

use calamine::{Data, Reader, Xlsx};
use proptest::prelude::*;
use rust_xlsxwriter::{Format, Workbook};

use super::{Desk, clean, seeded, with_column};

fn records(text: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn text_reads_back_the_same(cells in prop::collection::vec("[ \"',=+@#\\-a1é\n]{0,6}", 40)) {
        let mut table = records(&clean());
        for (row, cell) in table.iter_mut().zip(["note ".to_owned()].into_iter().chain(cells)) {
            row.insert(1, cell);
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        table.iter().for_each(|row| writer.write_record(row).unwrap());
        let desk = Desk::new(writer.into_inner().unwrap());
        // The guard against formulas comes off again, when a review is read.
        desk.run("fit data.csv --hidden 0 --drop note --review guarded.csv");
        for source in ["data.csv", "guarded.csv"] {
            desk.run(&format!("score model.ron {source} --review review.csv --no-formula-guard"));
            let own: Vec<_> = records(&desk.read("review.csv")).iter().map(|row| row[..4].to_vec()).collect();
            prop_assert_eq!(&own, &table);
        }
    }
}

#[test]
fn a_guarded_number_is_read_again() {
    let desk = Desk::new(with_column("temp", |line| format!("{} C", line as i32 - 20)));
    let first = desk.json("fit data.csv --hidden 0 --review review.csv");
    assert!(desk.read("review.csv").contains("\n'-15 C,"));
    assert_eq!(desk.json("fit review.csv --hidden 0")["targets"], first["targets"]);
}

#[test]
fn a_workbook_keeps_its_values_and_number_formats() {
    let formats = ["h:mm", "[h]:mm", "0%", "00000", "dd/mm/yyyy", "#,##0.00 [$€-407]"];
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet
        .write_row(0, 0, ["start", "took", "share", "zip", "day", "cost", "code", "ok", "y"])
        .unwrap();
    for row in 1..30 {
        let number = f64::from(row);
        let numbers = [
            number / 37.0,
            number / 7.0,
            number / 50.0,
            500.0 + number,
            45_000.123456789 + number,
            number,
        ];
        for ((number, format), column) in numbers.into_iter().zip(formats).zip(0..) {
            sheet
                .write_with_format(row, column, number, &Format::new().set_num_format(format))
                .unwrap();
        }
        sheet.write(row, 6, [" 10", "20"][row as usize % 2]).unwrap();
        sheet.write(row, 7, row % 3 == 0).unwrap().write(row, 8, row * row % 17).unwrap();
    }
    let desk = Desk::new(workbook.save_to_buffer().unwrap());
    desk.run("fit data.csv --hidden 0 --review review.xlsx");
    desk.run("apply review.xlsx -o clean.xlsx");
    let [given, written, clean] = ["data.csv", "review.xlsx", "clean.xlsx"].map(|name| {
        let mut book = Xlsx::new(std::io::Cursor::new(desk.bytes(name))).unwrap();
        let (values, styles) =
            (book.worksheet_range("Sheet1").unwrap(), book.worksheet_style("Sheet1").unwrap());
        let code = |place| {
            Some(styles.get(place)?.number_format.clone()?.format_code)
                .filter(|code| code != "General")
        };
        let places = (1..30).flat_map(|row| (0..9).map(move |column| (row, column)));
        places
            .map(|place| (values.get_value(place).unwrap().clone(), code(place)))
            .collect::<Vec<(Data, _)>>()
    });
    assert_eq!(given, written);
    assert_eq!(given, clean);
    assert_eq!(written[3], (Data::Float(501.0), Some("00000".into())));
}
