//! What columns and cells mean.

use serde_json::json;

use super::{Desk, by_line, clean, mentions, with_cells, with_column};

fn markers(column: usize) -> String {
    let markers = ["", "NA", "NaN", "?", "null", "#N/A", "-999"];
    with_cells(
        &markers.into_iter().zip(20..).map(|(cell, line)| (line, column, cell)).collect::<Vec<_>>(),
    )
}

#[test]
fn missing_inputs_are_counted() {
    let desk = Desk::new(markers(1));
    mentions(&desk.run("fit data.csv").0, &["6 missing input cells"]);
    let summary = desk.json("fit data.csv --missing -999");
    assert_eq!((&summary["rows"], &summary["filled_cells"]), (&json!(40), &json!(7)));
    // The model remembers the marker. With a gap, it predicts what a typical b would give.
    desk.write("new.csv", "a,b\n1,-999\n1,\n1,1.5\n");
    let predictions = desk.predictions("new.csv");
    assert_eq!(predictions[0], predictions[1]);
    assert!(
        (predictions[0] + 3.5).abs() < 2.0 && (predictions[2] - 0.5).abs() < 0.1,
        "{predictions:?}"
    );
}

#[test]
fn rows_without_a_label_are_left_out_and_counted() {
    let desk = Desk::new(markers(2));
    mentions(&desk.run("fit data.csv --missing -999").0, &["7 rows with no label", "33 used"]);
    assert_eq!(desk.predictions("data.csv").len(), 40);
}

#[test]
fn a_stray_word_is_a_gap_that_is_counted_and_flagged() {
    let desk = Desk::new(with_cells(&[(12, 1, "oops"), (14, 2, "ask")]));
    let (summary, notes) = desk.run("fit data.csv --review review.csv");
    mentions(&(summary + &notes), &["Unreadable  2 cells", "`ask` on line 14"]);
    desk.run("score model.ron data.csv --review scored.csv");
    for review in ["review.csv", "scored.csv"].map(|name| desk.read(name)) {
        let lines: Vec<&str> = review.lines().collect();
        assert!(
            lines[11].contains(",oops,")
                && lines[11].ends_with(",true,unreadable,,b (unreadable),"),
            "{review}"
        );
        assert!(
            lines[13].contains(",ask,") && lines[13].ends_with(",,,true,unreadable,,,"),
            "{review}"
        );
    }
    mentions(&desk.run("predict model.ron data.csv").1, &["warning", "`oops` on line 12"]);
    desk.write("new.csv", "a,b\noops,eh\n");
    desk.refuses("predict model.ron new.csv", &["new.csv", "line 2", "`a`", "`oops`", "`eh`"]);
}

#[test]
fn a_label_with_only_ids_beside_it_is_judged_alone() {
    let row = |i: u32| format!("k{i},{i},{}\n", if i == 7 { 5030 } else { 490 + i * 7 % 23 });
    let desk = Desk::new(format!("key,id,y\n{}", (0..60).map(row).collect::<String>()));
    let summary = desk.json("fit data.csv --review review.xlsx --report report.html");
    assert_eq!(
        (&summary["inputs"], &summary["targets"][0]["flagged_rows"]),
        (&json!([]), &json!(1))
    );
    assert!((desk.predictions("data.csv")[0] - 501.0).abs() < 3.0);
    assert_eq!(desk.json("score model.ron data.csv")["targets"][0]["flagged_rows"], 1);
}

#[test]
fn text_becomes_categories() {
    let row = |i: usize| format!("{},{i},{}\n", ["red", "green", "blue"][i % 3], 10 * (i % 3) + i);
    let desk = Desk::new(format!("colour,x,y\n{}", (0..30).map(row).collect::<String>()));
    mentions(&desk.run("fit data.csv --verbose").1, &["`colour` is encoded as 3 categories"]);
    desk.write("new.csv", "colour,x\nred,1\nblue,1\npink,1\n");
    mentions(&desk.run("predict model.ron new.csv").1, &["warning", "`pink` on line 4"]);
    let errors = desk.predictions("new.csv").into_iter().zip([1.0, 21.0, 11.0]).map(|(a, b)| a - b);
    assert!(errors.map(f64::abs).sum::<f64>() < 1e-4);
}

#[test]
fn names_ids_and_dates_are_left_out_or_converted() {
    let cases = [
        (with_column("", |line| line.to_string()), "`1` is left out"),
        (with_column("sample_id", |line| (line * 17).to_string()), "`sample_id` is left out"),
        (with_column("name", |line| format!("plot {line}")), "`name` is left out"),
        (with_column("day", |line| format!("{}/01/2024", line % 12 + 1)), "--date-order"),
        (with_column("day", |line| format!("{}/01/2024", line % 28 + 1)), "converted to days"),
        (with_column("day", |line| format!("2024-01-{:02}", line % 28 + 1)), "converted to days"),
    ];
    for (table, note) in cases {
        let desk = Desk::new(table);
        let summary = desk.json("fit data.csv");
        mentions(&summary["notes"].to_string(), &[note]);
        assert_eq!(summary["left_out"] == json!([]), note.contains("converted"));
        assert_eq!(desk.predictions("data.csv").len(), 40);
    }
}

#[test]
fn prediction_matches_columns_by_name() {
    let desk = Desk::new(clean());
    desk.run("fit data.csv");
    let reorder = |_, line: &str| {
        let cells: Vec<&str> = line.split(',').collect();
        format!("{},extra,{}", cells[1], cells[0])
    };
    desk.write("new.csv", by_line(reorder));
    assert_eq!(desk.predictions("new.csv"), desk.predictions("data.csv"));
    desk.write("new.csv", "a,y\n1,2\n");
    desk.refuses("predict model.ron new.csv", &["needs the column `b`"]);
}

#[test]
fn a_target_is_matched_loosely_or_its_neighbours_listed() {
    let desk = Desk::new(clean().replace("a,b,y", "Price,size,SIZE"));
    assert_eq!(desk.json("fit data.csv --target price")["targets"][0]["name"], "Price");
    desk.refuses("fit data.csv --target prise", &["`prise`", "nearest names are `Price`"]);
    desk.refuses("fit data.csv --target Size", &["`size`, `SIZE`"]);
}

#[test]
fn columns_take_the_roles_that_flags_give_them() {
    let desk = Desk::new(with_column("w", |line| (line % 3).to_string()));
    assert_eq!(desk.json("fit data.csv --weights w --drop b")["inputs"], json!(["a"]));
    mentions(&desk.run("fit data.csv --categorical w --verbose").1, &["3 categories"]);
    desk.run("fit data.csv -t y -t b --outliers bad.csv");
    assert!(
        desk.run("predict model.ron data.csv").0.starts_with("w,a,b,y,y_predicted,b_predicted\n")
    );
    assert!(desk.read("bad.csv").starts_with("line,label,prediction,score,target\n"));
    desk.refuses("fit data.csv --weights y -t a", &["line 2", "weight"]);
}

#[test]
fn too_few_rows_are_refused_with_the_number_needed() {
    for lines in 0..5 {
        let head: String = clean().split_inclusive('\n').take(lines).collect();
        Desk::new(head).refuses("fit data.csv", &["at least 5"]);
    }
}

#[test]
fn a_tick_is_an_input_and_an_id_can_be_kept() {
    let row = |i: usize| format!("{},{i},{}\n", ["", "x"][i % 2], 90 * (i % 2) + i);
    let desk = Desk::new(format!("tick,ID,y\n{}", (0..30).map(row).collect::<String>()));
    desk.run("fit data.csv --keep ID");
    desk.write("new.csv", "tick,ID\n,5\nX,5\n");
    assert_eq!(
        desk.predictions("new.csv").iter().map(|y| y.round()).collect::<Vec<_>>(),
        [5.0, 95.0]
    );
}

#[test]
fn doubtful_columns_are_not_guessed_at() {
    let desk = Desk::new(with_column("mass", |line| format!("{line}.5 {}", ["kg", "g"][line % 2])));
    desk.refuses("fit data.csv", &["line 2", "`2.5 kg`", "unit"]);
    Desk::new(by_line(|number, line| format!("{line},{}", if number > 1 { "7" } else { "" })))
        .refuses("fit data.csv", &["no name", "--target"]);
    mentions(
        &Desk::new(clean()).run("fit data.csv --target b --drop y").1,
        &["better than a constant"],
    );
}
