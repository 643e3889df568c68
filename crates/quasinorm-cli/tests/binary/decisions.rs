//! A reviewer's decisions, through `fit` and `apply`.

use calamine::{Data, Reader, Xlsx};
use rust_xlsxwriter::Workbook;

use super::{Desk, clean, mentions, with_cells};

/// A desk with `review.csv`, of a table with a gross error on line 9 and a slip on line 30.
fn reviewed() -> Desk {
    let desk = Desk::new(with_cells(&[(30, 2, "450")]));
    desk.run("fit data.csv --review review.csv");
    desk
}

/// Writes `decided.csv`: the review with these decisions on these lines.
fn decide(desk: &Desk, decisions: &[(usize, &str)]) {
    let decision = |line| decisions.iter().find(|own| own.0 == line).map_or("", |own| own.1);
    let review = desk.read("review.csv");
    let lines = review.lines().zip(1..).map(|(row, line)| format!("{row}{}\n", decision(line)));
    desk.write("decided.csv", lines.collect::<String>());
}

fn flagged_lines(review: &str) -> Vec<usize> {
    review.lines().zip(1..).filter(|(row, _)| row.contains(",true,")).map(|own| own.1).collect()
}

#[test]
fn a_fit_honours_decisions_and_keeps_them() {
    let desk = reviewed();
    decide(&desk, &[(9, "REAL"), (12, " Wrong"), (30, "accept")]);
    let summary = desk.json("fit decided.csv --review again.csv");
    assert_eq!(summary["targets"][0]["decided_rows"], 3);
    let again = desk.read("again.csv");
    assert_eq!(flagged_lines(&again), [12, 30]);
    let last = |line: usize| again.lines().nth(line - 1).unwrap().rsplit(',').next().unwrap();
    assert_eq!([9, 12, 30, 31].map(last), ["real", "wrong", "accept", ""]);

    desk.run("apply again.csv -o clean.csv");
    assert_eq!(desk.read("clean.csv"), with_cells(&[(12, 2, ""), (30, 2, "4.5")]));
}

#[test]
fn what_is_no_decision_is_refused_with_its_lines() {
    let desk = reviewed();
    decide(&desk, &[(4, "ok"), (9, "accept"), (20, "maybe")]);
    for command in ["fit decided.csv", "apply decided.csv -o clean.csv"] {
        desk.refuses(command, &["`ok` on line 4", "`maybe` on line 20", "suggested, on line 9"]);
    }
}

#[test]
fn apply_changes_only_what_was_decided() {
    let desk = reviewed();
    desk.run("apply review.csv -o clean.csv");
    assert_eq!(desk.read("clean.csv"), desk.read("data.csv"));

    decide(&desk, &[(9, "-1.25")]);
    desk.run("apply decided.csv -o clean.csv --accept-all --log log.csv");
    assert_eq!(desk.read("clean.csv"), with_cells(&[(9, 2, "-1.25"), (30, 2, "4.5")]));
    let old = clean().lines().nth(8).unwrap().rsplit(',').next().unwrap().to_owned();
    assert_eq!(
        desk.read("log.csv"),
        format!("line,column,old,new\n9,y,{old},-1.25\n30,y,450,4.5\n")
    );

    desk.refuses("apply decided.csv -o decided.csv", &["also an input"]);
    desk.refuses("apply data.csv -o clean.csv", &["no review"]);
}

/// Copies `review.xlsx` to `edited.xlsx`, with the first sheet upside down, and these decisions: by
/// the row of the first sheet, and on the first entry of the second.
fn edit(desk: &Desk, on_row: (usize, &str), on_entry: &str) {
    let mut given = Xlsx::new(std::io::Cursor::new(desk.bytes("review.xlsx"))).unwrap();
    let mut edited = Workbook::new();
    for (index, (name, range)) in given.worksheets().into_iter().enumerate() {
        let mut rows: Vec<Vec<Data>> = range.rows().map(<[Data]>::to_vec).collect();
        let column = rows[0].iter().position(|name| name.to_string().ends_with("decision"));
        if index == 0 {
            rows[on_row.0][column.unwrap()] = Data::String(on_row.1.into());
            rows[1..].reverse();
        } else if index == 1 {
            rows[1][column.unwrap()] = Data::String(on_entry.into());
        }
        let sheet = edited.add_worksheet().set_name(name).unwrap();
        for (cells, row) in rows.iter().zip(0..) {
            for (cell, column) in cells.iter().zip(0..) {
                match cell {
                    Data::Float(number) => sheet.write(row, column, *number),
                    Data::Bool(truth) => sheet.write(row, column, *truth),
                    other => sheet.write(row, column, other.to_string()),
                }
                .unwrap();
            }
        }
    }
    desk.write("edited.xlsx", edited.save_to_buffer().unwrap());
}

#[test]
fn a_decision_on_either_sheet_counts_and_a_conflict_is_refused() {
    let desk = Desk::new(clean());
    desk.run("fit data.csv --review review.xlsx");
    edit(&desk, (3, "wrong"), "7");
    desk.run("apply edited.xlsx -o clean.csv --log log.csv");
    let log = desk.read("log.csv");
    let changes: Vec<Vec<&str>> = log.lines().skip(1).map(|row| row.split(',').collect()).collect();
    assert_eq!(
        Vec::from_iter(changes.iter().map(|own| (own[0], own[3]))),
        [("34", "7"), ("39", "")]
    );

    edit(&desk, (8, "real"), "wrong");
    desk.refuses("fit edited.xlsx", &["To check", "line 34"]);
}

/// LibreOffice has edited both sheets of the sample, sorted them, and saved it. It is never edited.
#[test]
fn a_workbook_of_version_0_2_is_fitted_and_applied() {
    let desk = Desk::new(include_bytes!("../samples/review-0.2.xlsx"));
    mentions(&desk.run("fit data.csv --effort quick").0, &["14 real, 1 wrong and 2 corrected"]);
    desk.run("apply data.csv -o clean.csv --log log.csv");
    assert_eq!(desk.read("log.csv").lines().count(), 4);
    mentions(&desk.read("log.csv"), &[",230.05\n", ",109.9\n"]);
}

#[test]
fn a_clean_table_has_the_line_ends_that_came() {
    let desk = Desk::new(clean().replace('\n', "\r\n"));
    desk.run("fit data.csv --review review.csv");
    desk.run("apply review.csv -o clean.csv");
    assert_eq!(desk.bytes("clean.csv"), desk.bytes("data.csv"));
}

#[test]
fn a_value_that_would_spoil_a_label_is_refused() {
    let review = |cause: &str, suggested: &str, decision: &str| {
        let rest = "2,1:10,0,,,\n3,2:20,0,,,\n";
        format!(
            "x,t,t_p_wrong,t_cause,t_suggested,t_decision\n1,7:44,1,{cause},{suggested},{decision}\n{rest}"
        )
    };
    let apply = "apply data.csv -o clean.csv";
    Desk::new(review("", "", "2.44")).refuses(apply, &["the right time", "`2.44` on line 2"]);
    for (suggested, decision) in [("", "6:00"), ("0.25", "0.25")] {
        let desk = Desk::new(review("", suggested, decision));
        desk.run(apply);
        mentions(&desk.read("clean.csv"), &["\n1,06:00:00\n"]);
    }

    let mistyped =
        "x,y,y_p_wrong,y_cause,y_decision\n578,9,1,mistyped input: x is probably 57.8,57.8\n";
    Desk::new(mistyped).refuses(apply, &["`57.8` on line 2", "mistyped input"]);
}

#[test]
fn the_right_value_of_an_unreadable_label_counts_as_a_correction() {
    let desk = Desk::new(with_cells(&[(30, 2, "ask")]));
    desk.run("fit data.csv --review review.csv");
    decide(&desk, &[(30, "4.5")]);
    mentions(&desk.run("fit decided.csv").0, &["0 real, 0 wrong and 1 corrected"]);
}

#[test]
fn an_entry_names_its_unreadable_input() {
    let desk = Desk::new(with_cells(&[(30, 0, "ask")]));
    desk.run("fit data.csv --review review.xlsx");
    let mut book = Xlsx::new(std::io::Cursor::new(desk.bytes("review.xlsx"))).unwrap();
    let sheet = book.worksheet_range("To check").unwrap();
    assert!(sheet.cells().any(|cell| cell.2 == "a (unreadable)"));
}
