//! One table, saved in many ways.

use std::sync::LazyLock;

use super::{Desk, by_line, clean, mentions};

#[track_caller]
fn predictions(desk: &Desk, flags: &str) -> Vec<f64> {
    desk.run(&format!("fit data.csv --effort quick --outliers bad.csv {flags}"));
    desk.predictions(&format!("data.csv {flags}"))
}

/// The file gives the clean file's predictions, and has its wrong row on this line.
#[track_caller]
fn reads_as_clean(contents: impl AsRef<[u8]>, flags: &str, wrong_line: usize) {
    static EXPECTED: LazyLock<Vec<f64>> = LazyLock::new(|| predictions(&Desk::new(clean()), ""));
    let desk = Desk::new(contents);
    assert_eq!(predictions(&desk, flags), *EXPECTED);
    let list = desk.read("bad.csv");
    assert!(
        list.starts_with(&format!("line,label,prediction,score\n{wrong_line},48.0,")),
        "{list}"
    );
}

fn quote_cells(line: &str) -> String {
    format!("\"{}\"", line.replace(',', "\",\""))
}

#[test]
fn separators_and_decimal_marks() {
    for separator in [";", "\t", "|", " ", "    ", " \t ", " , "] {
        reads_as_clean(clean().replace(',', separator), "", 9);
    }
    reads_as_clean(clean().replace(',', ";").replace('.', ","), "", 9);
    reads_as_clean(clean().replace(',', "\t").replace('.', ","), "", 9);
    reads_as_clean(by_line(|_, line| quote_cells(line).replace('.', ",")), "", 9);
    reads_as_clean(clean().replace(',', "~"), "--delimiter ~", 9);
}

#[test]
fn line_ends_quotes_and_padding() {
    reads_as_clean(clean().replace('\n', "\r\n"), "", 9);
    reads_as_clean(clean().replace('\n', "\r"), "", 9);
    reads_as_clean(clean().trim_end(), "", 9);
    reads_as_clean(by_line(|_, line| quote_cells(line)), "", 9);
    reads_as_clean(
        by_line(|_, line| format!("  {} ", quote_cells(line).replace(',', ", "))),
        "",
        9,
    );
    reads_as_clean(clean().replace('\n', ",,\n"), "", 9);
}

#[test]
fn titles_and_empty_rows() {
    reads_as_clean(clean().replace('\n', "\n\n"), "", 17);
    reads_as_clean(clean().replace('\n', "\n,,\n"), "", 17);
    reads_as_clean(format!("Trial 7\n\n{}", clean()), "", 11);
    reads_as_clean(format!("Trial 7,,\nExported 2024-01-31,,\n{}", clean()), "", 11);
    reads_as_clean(clean().replacen('\n', "\nmm,kg,s\n", 1), "", 10);
}

#[test]
fn encodings() {
    let accented = clean().replace('a', "größe");
    reads_as_clean(format!("\u{feff}{accented}"), "", 9);
    let units = || "\u{feff}".encode_utf16().chain(accented.encode_utf16());
    reads_as_clean(units().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "", 9);
    reads_as_clean(units().flat_map(u16::to_be_bytes).collect::<Vec<_>>(), "", 9);

    let unmarked: Vec<u8> = units().skip(1).flat_map(u16::to_le_bytes).collect();
    let windows: Vec<u8> = accented.chars().map(|c| c as u8).collect();
    for (bytes, encoding) in [(windows, "windows-1252"), (unmarked, "utf-16le")] {
        Desk::new(&bytes).refuses("fit data.csv", &["line 1", &format!("--encoding {encoding}")]);
        reads_as_clean(bytes, &format!("--encoding {encoding}"), 9);
    }
}

#[test]
fn a_missing_header_is_noticed() {
    let bare = clean().replace("a,b,y\n", "");
    reads_as_clean(&bare, "", 8);
    reads_as_clean(&bare, "--no-header", 8);
    let (summary, notes) = Desk::new(bare).run("fit data.csv --target 1");
    mentions(&(summary + &notes), &["40 rows", "no header", "`2`, `3`"]);
}

#[test]
fn a_workbook() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().set_name("Notes").unwrap().write(0, 0, "nothing").unwrap();
    let sheet = workbook.add_worksheet().set_name("Runs").unwrap();
    sheet.write_row(2, 0, ["a", "b", "y"]).unwrap();
    for (line, row) in clean().lines().skip(1).zip(3..) {
        sheet.write_row(row, 0, line.split(',').map(|cell| cell.parse::<f64>().unwrap())).unwrap();
    }
    let bytes = workbook.save_to_buffer().unwrap();
    reads_as_clean(&bytes, "--sheet runs", 11);
    Desk::new(&bytes).refuses("fit data.csv --sheet run", &["`Notes`, `Runs`"]);
    Desk::new(&bytes[..500]).refuses("fit data.csv", &["no readable .xlsx"]);
}

#[test]
fn standard_input() {
    let desk = Desk::new(clean());
    let input = std::fs::File::open(desk.0.path().join("data.csv")).unwrap();
    assert!(desk.command("fit - -o piped.ron").stdin(input).output().unwrap().status.success());
    desk.run("fit data.csv");
    assert_eq!(desk.read("piped.ron"), desk.read("model.ron"));
}

#[test]
fn a_thousand_or_a_decimal_is_asked_about() {
    let rows: String = (1..=9).map(|i| format!("{i};{i},000\n")).collect();
    let desk = Desk::new(format!("x;y\n{rows}"));
    desk.refuses("fit data.csv", &["line 2", "`1,000`", "--decimal"]);
    for (mark, first) in [("comma", 1.0), ("point", 1000.0)] {
        desk.run(&format!("fit data.csv --decimal {mark}"));
        assert!((desk.predictions("data.csv")[0] / first - 1.0).abs() < 1e-6);
    }
}

#[test]
fn a_broken_row_is_named() {
    let broken = |text: &str| by_line(|number, line| if number == 30 { text } else { line }.into());
    Desk::new(broken("1,2")).refuses("fit data.csv", &["line 30", "2 columns"]);
    Desk::new(broken("1,2,3,4")).refuses("fit data.csv", &["line 30", "4 columns"]);
    Desk::new(broken("1,\"2,3")).refuses("fit data.csv", &["line 30", "quote"]);
}

#[test]
fn no_comma_or_point_is_taken_for_what_it_is_not() {
    reads_as_clean(clean().replace(',', " ").replace('.', ","), "", 9);
    let rows: String = (1..=9).map(|i| format!("{i},{i},5\n")).collect();
    Desk::new(format!("x,y\n{rows}")).refuses("fit data.csv", &["line 2", "3 columns"]);
    let desk = Desk::new("x\ty\n1\t700\n2\t800\n3\t900\n4\t1.000\n5\t1.100\n");
    desk.refuses("fit data.csv", &["line 5", "`1.000`", "--decimal"]);
}

#[test]
fn totals_are_left_out() {
    let desk = Desk::new(
        "kind,x,y\na,1,3\na,2,5\na,3,7\na Total,6,15\nb,4,9\nb,5,11\nb Total,9,20\nTotal,15,35\n",
    );
    mentions(&desk.run("fit data.csv").1, &["totals", "line 5, line 8, line 9"]);
    assert_eq!(desk.json("score model.ron data.csv")["targets"][0]["rows"], 5);
    mentions(&desk.run("predict model.ron data.csv").0, &["\nTotal,15,35,\n"]);
    desk.write("new.csv", "kind,x\na,1\n");
    assert!((desk.predictions("new.csv")[0] - 3.0).abs() < 1e-3);
}

#[test]
fn years_can_be_names_and_a_bad_first_row_is_no_header() {
    let desk = Desk::new(clean().replace("a,b,y", "2021,2022,2023"));
    assert_eq!(desk.json("fit data.csv --effort quick")["targets"][0]["name"], "2023");
    let censored = Desk::new(clean().replacen('\n', "\n<1,<1,<1\n", 1));
    assert_eq!(censored.json("fit data.csv --effort quick")["rows"], 41);
}
