//! The user's table, with what is known of each label.

use calamine::{Data, Reader};

use super::{Desk, clean, mentions, with_cells};

const ADDED: &str = "y_predicted,y_lower,y_upper,y_score,y_p_wrong,y_flagged,y_cause,y_suggested,unusual_inputs,y_decision";

/// The clean table behind an id, with a slip on line 30 and no label on line 12.
fn table() -> String {
    let text = with_cells(&[(30, 2, "450"), (12, 2, "")]);
    let id = |line: usize| {
        if line == 1 {
            "id".into()
        } else if line == 2 {
            "=A1".into()
        } else {
            format!("{line:03}x")
        }
    };
    text.lines().zip(1..).map(|(row, line)| format!("{},{row}\n", id(line))).collect()
}

fn cells(review: &str, line: usize) -> Vec<&str> {
    review.lines().nth(line - 1).unwrap().split(',').collect()
}

#[test]
fn a_fit_reviews_every_row_in_order() {
    let total: f64 =
        table().lines().filter_map(|row| row.rsplit(',').next()?.parse::<f64>().ok()).sum();
    let desk = Desk::new(format!("{}sum,Total,,{total}\n", table()));
    desk.run("fit data.csv --review review.csv --outliers outliers.csv");
    let review = desk.read("review.csv");
    assert_eq!(review.lines().next().unwrap(), format!("id,a,b,y,{ADDED}"));
    for (own, written) in table().lines().zip(review.lines()) {
        assert!(written.trim_start_matches('\'').starts_with(own), "{written}");
    }
    assert_eq!(
        cells(&review, 30)[9..],
        ["true", "power of ten: 100 times too large", "4.5", "", ""]
    );
    let (gross, sound, unlabelled) = (cells(&review, 9), cells(&review, 5), cells(&review, 12));
    assert_eq!((gross[9], gross[10], gross[11]), ("true", "", ""));
    assert!(sound[9] == "false" && sound[8].parse::<f64>().unwrap() < 0.05);
    assert!(
        unlabelled[7..11] == [""; 4] && (unlabelled[4].parse::<f64>().unwrap() - 0.5).abs() < 0.1
    );
    assert_eq!(cells(&review, 42)[4..], [""; 10]);
    // The figures are the held-out ones of the list.
    assert_eq!(cells(&desk.read("outliers.csv"), 3)[2..], [gross[4], gross[7]]);
    desk.write("own.csv", super::with_column("y_predicted", |line| (line % 7).to_string()));
    desk.refuses("fit own.csv --review again.csv", &["already has a column `y_predicted`"]);
    desk.refuses("fit data.csv --review review.ods", &["--review", ".xlsx"]);
}

#[cfg(unix)]
#[test]
fn a_stream_is_reviewed_as_its_file_is() {
    let desk = Desk::new(table());
    desk.run("fit data.csv --review review.csv");
    assert_eq!(desk.shell("cat data.csv | $0 fit - --review -"), desk.read("review.csv"));
}

#[test]
fn a_review_is_fitted_as_its_table_was_and_is_replaced() {
    let desk = Desk::new(clean());
    for review in ["review.csv", "review.xlsx", "review.parquet"] {
        let first = desk.json(&format!("fit data.csv --hidden 0 --review {review}"));
        let again = desk.json(&format!("fit {review} --hidden 0 --review again.csv"));
        assert_eq!((&again["inputs"], &again["targets"]), (&first["inputs"], &first["targets"]));
        mentions(&again["notes"].to_string(), &["`y_score`", "come from a review"]);
        assert_eq!(cells(&desk.read("again.csv"), 1), cells(&desk.read("review.csv"), 1));
    }
    desk.run("score model.ron review.csv --review again.csv");
    assert_eq!(cells(&desk.read("again.csv"), 1), cells(&desk.read("review.csv"), 1));
}

/// The sample is never edited.
#[test]
fn a_review_of_version_0_1_is_fitted_again() {
    let desk = Desk::new(include_str!("../samples/review-0.1.csv"));
    let summary = desk.json("fit data.csv");
    assert_eq!(summary["inputs"], serde_json::json!(["area", "town"]));
    let target = &summary["targets"][0];
    assert_eq!((&target["name"], &target["flagged_rows"]), (&"rent".into(), &1.into()));
}

#[test]
fn each_target_uses_all_its_own_labels() {
    // `p` is known in the even rows and `q` in the odd ones. Every twentieth `p` is ten times too large.
    let row = |i: u32| {
        let (x, noise) = (f64::from(i * 37 % 101), libm::sin(f64::from(i * i)));
        let p = (50.0 + 2.0 * x + noise) * if i % 40 == 10 { 10.0 } else { 1.0 };
        if i.is_multiple_of(2) {
            format!("{x},{p:.2},\n")
        } else {
            format!("{x},,{:.2}\n", noise - x)
        }
    };
    let desk = Desk::new(format!("x,p,q\n{}", (0..200).map(row).collect::<String>()));
    let summary = desk.json("fit data.csv -t p -t q --review review.csv --report report.html");
    let figures = |field: &str| [0, 1].map(|target| summary["targets"][target][field].as_u64());
    assert_eq!((figures("rows"), figures("flagged_rows")), ([Some(100); 2], [Some(5), Some(0)]));
    mentions(&desk.read("report.html"), &["5 of 100 look wrong", "none of 100 looks wrong"]);
    assert!(!desk.read("report.html").contains("NaN"));
    // A row without `p` is still given a prediction of it, and no verdict.
    let review = desk.read("review.csv");
    let odd = cells(&review, 3);
    assert!(
        (odd[3].parse::<f64>().unwrap() - 124.0).abs() < 1.0 && odd[6..10] == [""; 4],
        "{odd:?}"
    );
}

#[test]
fn a_workbook_keeps_types_and_text() {
    let desk = Desk::new(table());
    desk.run("fit data.csv --review review.xlsx");
    let mut book = calamine::Xlsx::new(std::io::Cursor::new(desk.bytes("review.xlsx"))).unwrap();
    let sheet = book.worksheet_range_at(0).unwrap().unwrap();
    assert_eq!(sheet.get_size(), (41, 14));
    assert_eq!(sheet[(1, 0)], Data::String("=A1".into()));
    assert!(book.worksheet_formula("Sheet1").unwrap().is_empty());
    assert_eq!(
        [3, 9, 11].map(|column| sheet[(29, column)].clone()),
        [Data::Float(450.0), Data::Bool(true), Data::Float(4.5)]
    );
}

#[test]
fn score_names_the_rows_of_a_new_batch() {
    let desk = Desk::new(clean());
    desk.run("fit data.csv");
    desk.write("new.csv", "b,a,y\n1,3,5\n1,4,0.007\n1,5,\n,2,1\n1,300,599\n2,9,-16\n");
    let summary = desk.json("score model.ron new.csv --review review.csv --outliers outliers.csv");
    let review = desk.read("review.csv");
    assert_eq!(cells(&review, 1).join(","), format!("b,a,y,{ADDED}"));
    assert_eq!(cells(&review, 3)[8..11], ["true", "power of ten: 1000 times too small", "7.0"]);
    assert_eq!(cells(&review, 7)[8..11], ["true", "wrong sign", "16.0"]);
    assert_eq!(
        [5, 6].map(|line| cells(&review, line)[11]),
        ["b (missing)", "a (outside the training data)"]
    );
    assert!(desk.read("outliers.csv").starts_with("line,label,prediction,score\n7,-16.0,"));
    assert_eq!(summary, desk.json("score model.ron new.csv"));
    assert_eq!(summary["targets"][0]["model_fits"], true);

    let (plain, notes) = desk.run("predict model.ron new.csv");
    assert!(plain.starts_with("b,a,y,y_predicted\n"));
    mentions(&notes, &["2 rows with an input", "--check-inputs"]);
    let checked = desk.run("predict model.ron new.csv --check-inputs").0;
    assert_eq!(
        [1, 2, 5].map(|line| cells(&checked, line)[4]),
        ["unusual_inputs", "", "b (missing)"]
    );
}

#[test]
fn a_batch_with_far_more_flags_than_training_had_blames_the_model() {
    let desk = Desk::new(clean());
    desk.run("fit data.csv");
    for (every, model_fits) in [(3, false), (8, true)] {
        let spoilt = Vec::from_iter((2..42).step_by(every).map(|line| (line, 2, "77")));
        desk.write("new.csv", with_cells(&spoilt));
        assert_eq!(desk.json("score model.ron new.csv")["targets"][0]["model_fits"], model_fits);
    }
}

#[test]
fn a_batch_that_is_mostly_flagged_blames_the_model() {
    let desk = Desk::new(clean());
    desk.run("fit data.csv");
    desk.write("new.csv", clean().replacen("a,b", "b,a", 1));
    let (summary, warning) = desk.run("score model.ron new.csv");
    assert!(summary.contains("does not fit this batch") && !summary.contains("look wrong"));
    mentions(&warning, &["does not fit this batch"]);
    assert_eq!(desk.json("score model.ron new.csv")["targets"][0]["model_fits"], false);
}
