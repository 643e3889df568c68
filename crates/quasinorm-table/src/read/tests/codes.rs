//! Which cells are one category.

use super::*;
use crate::{Column, Encoding, Schema};

const GAP: u32 = Categories::GAP;

/// A column `c` that goes round these cells.
fn cycle(cells: &[&str], roles: &Roles) -> Training {
    let text = text("c,x,y", 24, |i| format!("{},{i},{i}", cells[i % cells.len()]));
    open(&text).read_training(roles).unwrap()
}

fn categorical() -> Roles {
    Roles { categorical: vec!["c".into()], ..Roles::default() }
}

fn names(training: &Training) -> &[String] {
    categories(&training.inputs.columns()[0]).names()
}

fn codes_of(training: &Training, cells: &[&str]) -> Vec<u32> {
    let new = text("c,x", cells.len(), |i| format!("{},1", cells[i]));
    categories(&first_input(training, &new).unwrap()).codes().to_vec()
}

#[test]
fn a_category_is_its_text() {
    let training = cycle(&["2.1", "2.10", "2.2", "007", "1"], &categorical());
    assert_eq!(names(&training), ["007", "1", "2.1", "2.10", "2.2"]);
    assert_eq!(codes_of(&training, &["2.10", "2.1", "2.20", "1.0"]), [3, 2, GAP, 1]);
    let mixed = cycle(&["2.1", "2.10", "alpha", "beta", "rc", "rc"], &Roles::default());
    assert_eq!(names(&mixed), ["2.1", "2.10", "alpha", "beta", "rc"]);
}

#[test]
fn a_version_1_model_finds_categories_by_value_and_ignores_offsets() {
    let known = ["1", "19753", "2.5"].map(|name| (name.to_owned(), 0.0));
    let inputs = vec![
        Column::new("c", Encoding::Categories(known.into())),
        Column::new("t", Encoding::Date(0.0)),
    ];
    let schema = Schema { is_version_1: true, ..Schema::new(inputs, Vec::new()) };
    let new = "c,t\n1.0,1970-01-02T12:00+09:00\n2.50,\n2024-01-31,\n";
    let (frame, _) = open(new).read_frame(&schema).unwrap();
    assert_eq!(categories(&schema.conform(&frame).unwrap()[0]).codes(), [0, 2, 1]);
    assert_eq!(frame.columns()[1].as_numbers().unwrap()[0], 1.5);
}

#[test]
fn na_is_a_category_among_codes_or_on_request() {
    let regions = cycle(&["EU", "NA", "APAC", ""], &Roles::default());
    assert_eq!(codes_of(&regions, &["NA", "EU", "", "null"]), [2, 1, GAP, GAP]);
    assert_eq!(names(&cycle(&["K", "Na", "Cl"], &Roles::default())), ["Cl", "K", "Na"]);
    assert_eq!(names(&cycle(&["oak", "NA"], &categorical())), ["NA", "oak"]);
    for others in [["oak", "ash"], ["M", "F"], ["TRUE", "FALSE"]] {
        let training = cycle(&[others[0], others[1], "NA"], &Roles::default());
        assert_eq!((names(&training).len(), codes_of(&training, &["NA"])), (2, vec![GAP]));
    }
    let options = Options { missing: vec!["NA".into()], ..Options::default() };
    let text = text("c,y", 9, |i| format!("{},{i}", ["EU", "NA", "US"][i % 3]));
    let table = Table::from_reader(text.as_bytes(), &options).unwrap();
    assert_eq!(names(&table.read_training(&categorical()).unwrap()), ["EU", "US"]);
}

#[test]
fn spellings_are_one_category_in_fitting_and_in_predicting() {
    let cells = ["Île nord", "Île\u{a0}nord", "îLE  NORD", "Île nord", "sud", "sud"];
    let training = cycle(&cells, &Roles::default());
    assert_eq!(names(&training), ["sud", "Île nord"]);
    assert_eq!(training.notes[0], Note::Spellings { columns: vec![("c".into(), 8)] });
    assert_eq!(codes_of(&training, &["ÎLE\u{202f}NORD", "Sud.", "ｓｕｄ"]), [1, 0, 0]);
}

#[test]
fn thousands_of_categories_are_all_kept_and_an_old_models_pool_takes_the_unseen() {
    let many = text("c,y", 9000, |i| format!("k{},{i}", i % 3000));
    let training = train(&many).unwrap();
    assert_eq!(names(&training).len(), 3000);
    assert!(first_input(&training, &many).unwrap() == training.inputs.columns()[0]);

    let pooled = train(&text("c,y", 10, |i| format!("{},{i}", ["(rare categories)", "k"][i % 2])));
    assert_eq!(codes_of(&pooled.unwrap(), &["k", "new"]), [1, 0]);
}

#[test]
fn many_categories_take_no_more_memory_than_their_cells() {
    let header = (0..=40).map(|column| format!("c{column}")).collect::<Vec<_>>().join(",");
    let text = text(&header, 2000, |i| format!("k{},", i % 1000).repeat(40) + "1");
    let training = train(&text).unwrap();
    let schema = training.schema();
    assert_eq!(schema.conform(&training.inputs).unwrap().len(), 40);
    // One-hot rows would be 320 kB each, and fill 150 batches.
    assert_eq!(open(&text).batches(&schema).unwrap().count(), 1);
}

#[test]
fn years_among_quarters_are_categories() {
    let training = cycle(&["2014", "2014Q1", "2014Q2", "2014Q3"], &Roles::default());
    assert_eq!(names(&training), ["2014", "2014Q1", "2014Q2", "2014Q3"]);
}
