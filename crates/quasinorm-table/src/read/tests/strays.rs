//! Cells that are not of their column's type.

use super::*;
use crate::Unreadable;

/// 100 rows, whose `x` is the `odd` cell wherever there is one.
fn table(usual: impl Fn(usize) -> usize, odd: impl Fn(usize) -> Option<String>) -> String {
    text("x|z|y", 100, |i| format!("{}|{}|{i}", odd(i).unwrap_or(usual(i).to_string()), i % 3))
}

fn every(period: usize, cell: &str) -> impl Fn(usize) -> Option<String> {
    move |i| (i % period == 1).then(|| cell.replace('#', &i.to_string()))
}

#[test]
fn a_few_are_gaps_and_many_are_listed() {
    for odd in ["# - 174", "ask", "#O", "2024-01-31", "inf", "# kg"] {
        let training = train(&table(|i| 7 * i, every(25, odd))).unwrap();
        assert_eq!(
            (training.unreadable_cells(), training.inputs.columns()[0].gap_count()),
            (4, 4),
            "{odd}"
        );
        assert_eq!(numbers(&training, "x")[2], 14.0);
    }
    let error = train(&table(|i| 7 * i, every(5, "# - 174"))).unwrap_err();
    mentions(error, &["line 3", "`1 - 174`", "20 such cells", "`6 - 174` on line 8", "--missing"]);
}

#[test]
fn codes_are_categories() {
    let cases = [
        table(|i| i / 4, |i| (i > 95).then(|| "13A".into())),
        table(|i| i % 3, every(4, "3+")),
        table(|i| i % 14, every(4, "1, 5, 8")),
        table(|i| 500 + i / 4, |i| (i > 70).then(|| format!("C{}", i / 4))),
    ];
    for case in cases {
        let training = train(&case).unwrap();
        assert_eq!(training.unreadable_cells(), 0);
        assert!(!categories(&training.inputs.columns()[0]).codes().contains(&Categories::GAP));
    }
}

#[test]
fn a_censored_reading_is_its_limit() {
    let training = train(&text("x,y", 40, |i| match i % 3 {
        0 => "85+,<0.5".into(),
        _ => format!("{i},{i}"),
    }))
    .unwrap();
    assert_eq!(
        (numbers(&training, "x")[0], training.labels.columns()[0].as_numbers().unwrap()[0]),
        (85.0, 0.5)
    );
    mentions(&training.notes[0], &["28 cells", "at that limit"]);
}

#[test]
fn one_run_lists_every_column_that_is_ambiguous() {
    let text = text("a|b|c|y", 40, |i| {
        format!("{},000|{i}|{i} {}|{}", i + 1, ["g", "kg"][i % 2], [&i.to_string(), "?!"][i % 2])
    });
    mentions(
        train(&text).unwrap_err(),
        &["3 columns", "`a`", "--decimal", "`c`", "unit", "`y`", "`?!`"],
    );
}

#[test]
fn a_row_with_an_unreadable_label_is_not_trained_on_and_a_batch_names_its_cells() {
    let text = text("x,y", 30, |i| {
        [format!("{i},{i}"), "n/k,2".into(), "3,ask".into()][if i < 3 { i } else { 0 }].clone()
    });
    let training = train(&text).unwrap();
    assert_eq!(
        (training.inputs.rows(), training.unlabelled, training.inputs.line(2)),
        (29, 1, Some(5))
    );
    let batch = open(&text).batches(&training.schema()).unwrap().next().unwrap().unwrap();
    assert_eq!(
        batch.unreadable(),
        [Unreadable::Input { row: 1, input: 0 }, Unreadable::Label { row: 2, target: 0 }]
    );
}

#[test]
fn row_numbers_are_no_input_even_where_they_repeat() {
    for name in ["", "Unnamed: 0"] {
        let training =
            train(&text(&format!("{name},x,y"), 20, |i| format!("{},{i},{i}", i % 10))).unwrap();
        assert_eq!(training.inputs.names(), ["x"]);
    }
}
