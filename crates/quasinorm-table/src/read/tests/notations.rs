//! Decimal marks, dates and units, and what a model remembers of them.

use super::*;
use crate::DateOrder;

/// 31 January 2024.
const DAY: f64 = 19_753.0;

/// A table whose column `x` goes round these cells.
fn table(cells: &[&str]) -> String {
    text("x|y", cells.len().max(6), |i| format!("{}|{i}", cells[i % cells.len()]))
}

fn first(cells: &[&str]) -> f64 {
    numbers(&train(&table(cells)).unwrap_or_else(|error| panic!("{cells:?}: {error}")), "x")[0]
}

fn later(training: &Training, new: &str) -> Vec<f64> {
    first_input(training, new).unwrap().as_numbers().unwrap().to_vec()
}

#[test]
fn the_decimal_mark_is_remembered_unless_the_file_shows_another() {
    let training = train(&text("x;y", 9, |i| format!("1.{i}00;{i},5"))).unwrap();
    assert_eq!(later(&training, "x\n1.600\n2.200\n"), [1600.0, 2200.0]);
    assert_eq!(later(&training, "x\n1.600\n2.25\n"), [1.6, 2.25]);
    assert_eq!(later(&training, "x,y\n1.600,2.5\n"), [1.6]);
    let mut batches = open("x;y\n1;1.500\n").batches(&training.schema()).unwrap();
    let labels = batches.next().unwrap().unwrap().labels().unwrap();
    assert_eq!(labels.columns()[0], Values::Numbers(vec![1500.0]));

    let grouped = train(&table(&["1,200.5", "900"])).unwrap();
    assert_eq!(later(&grouped, "x\n\"1,600\"\n"), [1600.0]);
    let plain = train(&table(&["1200.5", "900"])).unwrap();
    assert!(plain.schema().notations.is_empty());
    mentions(first_input(&plain, "x;z\n1.600;a\n").unwrap_err(), &["--decimal"]);
}

#[test]
fn a_timestamp_is_its_instant() {
    let spellings = [
        "2024-01-31T12:00:00Z",
        "2024-01-31 12:00:00.000Z",
        "2024-01-31T21:00:00+09:00",
        "2024-01-31 04:00:00-08",
        "2024-01-31 17:30:00 +0530",
        "2024-01-31 12:00:00 UTC",
        "2024/1/31 7:00 GMT-5",
        "31.01.2024 12:00",
        "1/31/2024 12:00:00 PM",
        "Wed, 31 Jan 2024 13:00:00 +0100",
    ];
    for cell in spellings {
        assert_eq!(first(&[cell]), DAY + 0.5, "{cell}");
    }
    assert_eq!(first(&["1970-01-01 00:00:00.5"]), 0.5 / 86_400.0);
}

#[test]
fn dates_are_read_in_many_spellings() {
    let spellings = "31/01/2024;1/31/2024;31.01.2024;31. 1. 2024;31-01-24;31-Jan-2024;31-JAN-24;\
                     31 January 2024;Jan 31st, 2024;2024.01.31;2024-Jan-31";
    for cell in spellings.split(';') {
        assert_eq!(first(&[cell]), DAY, "{cell}");
    }
    assert_eq!(first(&["Feb 2024"]), DAY + 1.0);
    mentions(&train(&table(&["31.01.24"])).unwrap().notes[1], &["1969 to 2068"]);
}

#[test]
fn any_cell_settles_the_order_and_the_model_remembers_it() {
    let text = text("x,y", 1500, |i| format!("{}/02/2024,{i}", if i < 1499 { 1 } else { 13 }));
    let training = train(&text).unwrap();
    assert_eq!(numbers(&training, "x")[0], DAY + 1.0);
    assert_eq!(later(&training, "x\n03/02/2024\n2024-01-31\n"), [DAY + 3.0, DAY]);
    assert_eq!(later(&training, "x\n02/03/2024\n01/31/2024\n"), [DAY + 3.0, DAY]);
}

#[test]
fn an_open_order_is_asked_for() {
    let open_order = table(&["01/01/2024", "01/02/2024"]);
    mentions(train(&open_order).unwrap_err(), &["`01/02/2024` on line 3", "--date-order"]);
    for (order, day) in [(DateOrder::DayFirst, DAY + 1.0), (DateOrder::MonthFirst, DAY - 29.0)] {
        let options = Options { date_order: Some(order), ..Options::default() };
        let table = Table::from_reader(open_order.as_bytes(), &options).unwrap();
        assert_eq!(numbers(&table.read_training(&Roles::default()).unwrap(), "x")[1], day);
    }
    let year_first = table(&["24-01-05", "24-01-20", "24-02-11"]);
    mentions(train(&year_first).unwrap_err(), &["--date-order"]);
    mentions(train(&table(&["13/01/2024", "01/13/2024"])).unwrap_err(), &["line 3", "order"]);
    let iso = train(&table(&["2024-01-31"])).unwrap();
    mentions(first_input(&iso, "x\n01/02/2024\n").unwrap_err(), &["line 2", "--date-order"]);
}

#[test]
fn one_unit_in_every_cell_is_read_and_remembered() {
    let cases = [
        (["800 CC", "837 CC"], 800.0),
        (["-2,5°C", "3°C"], -2.5),
        (["1,200.5 kg/m3", "7 kg/m3"], 1200.5),
        (["1e3 m²", "2 m²"], 1000.0),
        (["CHF 1'200", "CHF 5"], 1200.0),
        (["6:00 PM", "9:30 AM"], 0.75),
        (["6:00 p.m.", "6:35 a.m."], 0.75),
        (["1 days 06:00:00", "0 days 01:00:00"], 1.25),
        (["-1 day, 18:00:00", "1:00:00"], -0.25),
        (["3,98,239", "11,72,350"], 398_239.0),
    ];
    for (cells, expected) in cases {
        assert_eq!(first(&cells), expected);
    }
    let training = train(&table(&["800 CC", "837 CC", "NA"])).unwrap();
    mentions(&training.notes[1], &["`x`", "`CC`"]);
    assert_eq!(later(&training, "x\n900 CC\n950CC\n1000\n"), [900.0, 950.0, 1000.0]);
    mentions(first_input(&training, "x\n2 L\n").unwrap_err(), &["line 2", "`2 L`", "`CC`"]);
}

#[test]
fn mixed_units_are_an_error() {
    for (usual, other) in [("# kg", "# g"), ("#k", "#"), ("$#", "€#"), ("#:30", "1:#:30")] {
        for period in [2, 5] {
            let cell = |i: usize| if i % period == 1 { other } else { usual };
            let text = text("x,z,y", 20, |i| {
                format!("{},1,{i}", cell(i).replace('#', &(10 + i).to_string()))
            });
            match train(&text) {
                Ok(training) => {
                    assert!(usual.contains(':') && training.left_out == ["x"], "{usual} {period}")
                }
                Err(error) => mentions(error, &["unit"]),
            }
        }
    }
    let codes = train(&table(&["1st", "2nd", "3rd"])).unwrap();
    assert_eq!(categories(&codes.inputs.columns()[0]).names().len(), 3);
}

#[test]
fn percentages_and_bare_numbers_are_never_mixed() {
    let column = |period: usize| {
        text("x,y", 40, |i| format!("{}{},{i}", 10 + i, if i % period == 0 { "%" } else { "" }))
    };
    mentions(train(&column(2)).unwrap_err(), &["`11`", "unit, `%`"]);
    assert!(numbers(&train(&column(40)).unwrap(), "x")[0].is_nan());
    let shares = train(&column(1)).unwrap();
    assert_eq!(later(&shares, "x\n45%\n0.45\n"), [0.45; 2]);
    mentions(first_input(&shares, "x\n45\n").unwrap_err(), &["`45`", "unit, `%`"]);
}

#[test]
fn a_time_without_an_offset_is_on_the_clock_of_the_training_times() {
    let (winter, summer) = ("2024-01-31 21:00+09:00", "2024-07-31 21:00+10:00");
    let local = "x\n2024-01-31 21:00\n";
    assert_eq!(later(&train(&table(&[winter])).unwrap(), local), [DAY + 0.5]);
    let varying = train(&table(&[winter, summer])).unwrap();
    mentions(first_input(&varying, local).unwrap_err(), &["line 2", "no offset", "had several"]);
    mentions(train(&table(&[winter, "2024-01-31 21:00"])).unwrap_err(), &["line 3", "no offset"]);
}
