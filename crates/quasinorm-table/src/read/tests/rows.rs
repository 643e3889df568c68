//! Which lines are rows, and where their cells end.

use super::*;

#[test]
fn the_separator_splits_header_and_rows_alike() {
    for separator in [";", "\t", "|"] {
        for header in ["area;site;kind;soil;y", "area, m2;site;kind;soil;y, t", ""] {
            let text = text(header, 9, |i| format!("10{i},25;oak;a;b;{i},5"));
            let training = train(&text.replace(';', separator)).unwrap();
            assert_eq!(training.inputs.columns()[0].as_numbers().unwrap()[1], 101.25);
            assert_eq!(training.labels.columns()[0].as_numbers().unwrap()[8], 8.5);
        }
    }
    for header in ["x,tags,y", ""] {
        assert_eq!(open(&text(header, 9, |i| format!("{i},a;b,{i}"))).names().len(), 3);
    }
}

#[test]
fn a_single_column_is_not_split() {
    for cells in ["1,5\n2,25", "North field\nOld orchard", "1 200\n1 300"] {
        assert_eq!(open(&format!("x\n{cells}\n")).names(), ["x"], "{cells}");
    }
}

#[test]
fn a_stray_quote_is_an_error_at_its_line() {
    for (row, closing) in [(4, "\"ash"), (7, "\"ash"), (4, "ash\""), (7, "ash\""), (7, "ash")] {
        let kind = |i| {
            if i == 3 {
                "\"ash"
            } else if i == row {
                closing
            } else {
                "oak"
            }
        };
        let outcome = train(&text("x,kind,y", 20, |i| format!("{i},{},{i}", kind(i))));
        assert!(matches!(outcome, Err(Error::BadLine { line: 5, .. })), "{row} {closing}");
    }
}

#[test]
fn a_quoted_field_may_have_line_breaks() {
    let text = text("address,y", 9, |i| format!("\"12 \"\"Main\"\" St,\nTown\",{i}"));
    assert_eq!(train(&text).unwrap().inputs.line(8), Some(18));
}

#[test]
fn a_comment_is_skipped_wherever_it_stands() {
    for comment in ["# north, two, spring", "# 3,4,5", "# a,\"b", "#"] {
        for (place, separator) in [(0, ","), (1, ","), (5, ","), (10, ","), (5, " ")] {
            let text = text("x,z,y", 9, |i| format!("{i},{},{i}", i % 2));
            let mut lines: Vec<&str> = text.lines().collect();
            lines.insert(place, comment);
            let training = train(&lines.join("\r\n").replace(',', separator)).unwrap();
            assert_eq!(numbers(&training, "x"), [0., 1., 2., 3., 4., 5., 6., 7., 8.]);
        }
    }
}

#[test]
fn a_hash_may_start_a_header_or_a_cell() {
    for cell in ["#1", "\"# 1\""] {
        let training = train(&text("# kind,x,y", 9, |i| format!("{cell},{i},{i}"))).unwrap();
        assert_eq!(training.inputs.names(), ["kind", "x"]);
        assert_eq!(training.inputs.rows(), 9);
    }
}

#[test]
fn a_category_called_total_keeps_its_rows() {
    let binary = text("sex,x,y", 30, |i| format!("Total,{i},{}", i / 5 % 2));
    let by_chance =
        text("sex,x,y", 30, |i| format!("{},{i},{}", ["f", "m", "Total"][i % 3], i + 1));
    for text in [binary, by_chance] {
        let training = train(&text).unwrap();
        assert_eq!(numbers(&training, "x"), (0..30).map(f64::from).collect::<Vec<_>>());
    }
}

#[test]
fn a_byte_order_mark_overrides_the_given_encoding() {
    let options = Options { encoding: Some("windows-1252".parse().unwrap()), ..Options::default() };
    let table = Table::from_reader("\u{feff}größe,y\n1,2\n".as_bytes(), &options).unwrap();
    mentions(&table.names()[0], &["größe"]);
}

#[test]
fn a_table_with_too_many_values_is_refused_without_being_read() {
    // Rows are only counted, so the short ones stand in for long ones.
    let wide =
        text(&(0..=5000).map(|column| format!("c{column},")).collect::<String>(), 200, |_| {
            "1,".repeat(5001)
        });
    let check =
        |more: usize| open(&(wide.clone() + &"1\n".repeat(more))).check_size(&Roles::default());
    assert_eq!(check(99_800), Ok(()));
    mentions(check(99_801).unwrap_err(), &["limit of 500000000 values"]);
}
