//! Targets of classes.

use super::*;

/// 150 rows whose `size` tells which of three `names` their `kind` is. Those on the lines 2, 17, 32 and so on have the next.
fn kinds(names: [&str; 3]) -> String {
    let row = |i: usize| {
        let class = (i + i / 15) % 3;
        let size = 10.0 * class as f64 + libm::sin(i as f64);
        format!("{size:.2},{}\n", names[(class + usize::from(i.is_multiple_of(15))) % 3])
    };
    std::iter::once("size,kind\n".into()).chain((0..150).map(row)).collect()
}

fn with_decisions(review: &str, decisions: &[(usize, &str)]) -> String {
    let decision = |line: usize| decisions.iter().find(|own| own.0 == line).map_or("", |own| own.1);
    review.lines().zip(1..).map(|(text, line)| format!("{text}{}\n", decision(line))).collect()
}

const FIT: &str = "fit data.csv --effort quick --review review.csv";

#[test]
fn classes_go_from_the_fit_to_the_clean_table_and_to_new_rows() {
    let desk = Desk::new(kinds(["<ash>", "=birch", "NA1"]));
    let (summary, _) = desk.run(&format!("{FIT} --report page.html --outliers outliers.csv"));
    mentions(&summary, &["10 of 150 look wrong", "confusion (10)", "Accuracy", "commonest class"]);
    mentions(&desk.read("page.html"), &["Confusions", "<b>(4)</b>"]);
    assert!(!desk.read("page.html").contains("<ash>"));
    mentions(&desk.read("outliers.csv"), &[",'=birch,<ash>,"]);
    let review = desk.read("review.csv");
    let header = "size,kind,kind_predicted,kind_score,kind_p_wrong,kind_flagged,kind_cause,kind_suggested,unusual_inputs,kind_decision";
    assert_eq!(review.lines().next(), Some(header));

    desk.write(
        "decided.csv",
        with_decisions(&review, &[(2, "accept"), (17, "wrong"), (32, "na1")]),
    );
    desk.run("apply decided.csv -o clean.csv");
    let clean = desk.read("clean.csv");
    let kinds: Vec<&str> = clean.lines().map(|line| line.split_once(',').unwrap().1).collect();
    assert_eq!([kinds[1], kinds[2], kinds[16], kinds[31]], ["<ash>", "=birch", "", "NA1"]);
    assert_eq!(
        desk.json("fit decided.csv --effort quick -o again.ron")["targets"][0]["decided_rows"],
        3
    );

    let (predicted, _) = desk.run("predict model.ron data.csv --probabilities");
    mentions(
        &predicted,
        &["kind_predicted,kind_probability_<ash>,kind_probability_=birch,kind_probability_NA1\n"],
    );
    desk.refuses("predict model.ron data.csv --interval 0.9", &["classes have no interval"]);
    let scored = &desk.json("score model.ron data.csv")["targets"][0];
    assert_eq!((&scored["flagged_rows"], &scored["sound_accuracy"]), (&10.into(), &1.0.into()));
    desk.write("new.csv", "size,kind\n0,oak\n0,<ASH>\n");
    let (summary, warnings) = desk.run("score model.ron new.csv");
    mentions(&(summary + &warnings), &["50.0%", "unseen in training, such as `oak` on line 2"]);
}

/// The sample is never edited.
#[test]
fn a_stored_model_of_classes_predicts_the_same_bits() {
    let expected = include_str!("../samples/predicted-v3-classes.csv");
    let desk = Desk::new(String::from_iter(
        expected.lines().map(|line| format!("{}\n", line.split(',').next().unwrap())),
    ));
    desk.write("model.ron", include_str!("../../../quasinorm/tests/samples/model-v3-classes.ron"));
    assert_eq!(desk.run("predict model.ron data.csv --probabilities").0, expected);
}

#[test]
fn codes_and_truths_are_classes_and_keep_their_spelling() {
    for (names, flags) in [
        (["007", "010", "3"], "--categorical kind"),
        (["true", "false", "false"], ""),
        (["NA", "EU", "AS"], ""),
    ] {
        let desk = Desk::new(kinds(names));
        let summary = desk.json(&format!("{FIT} {flags}"));
        assert_eq!(summary["rows"], 150);
        assert!(summary["targets"][0]["classes"].as_array().unwrap().contains(&names[0].into()));
        desk.write("decided.csv", with_decisions(&desk.read("review.csv"), &[(2, names[0])]));
        desk.run("apply decided.csv -o clean.csv");
        assert_eq!(desk.read("clean.csv").lines().nth(1).unwrap(), format!("0.00,{}", names[0]));
    }
}

#[test]
fn a_class_that_is_named_like_a_decision_is_never_guessed() {
    let desk = Desk::new(kinds(["real", "fake", "unsure"]));
    desk.run(FIT);
    let review = desk.read("review.csv");
    desk.write("decided.csv", with_decisions(&review, &[(2, "real"), (5, "real")]));
    desk.refuses(
        "apply decided.csv -o clean.csv",
        &["`real` on line 2, which is both", "`class real`"],
    );
    desk.write("decided.csv", with_decisions(&review, &[(2, "Class real"), (5, "real")]));
    mentions(&desk.run("apply decided.csv -o clean.csv").0, &["1 cell corrected"]);
}

#[test]
fn free_text_is_refused_and_numbers_with_stray_words_stay_numbers() {
    let desk = Desk::new(with_column("note", |line| format!("note on {line}")));
    desk.refuses("fit data.csv --target note", &["`note` is free text or an id"]);
    desk.refuses("fit data.csv --categorical y", &["`y` is free text or an id"]);
    desk.write("data.csv", with_cells(&[(3, 2, "ask"), (4, 2, "tbd")]));
    assert!(desk.json("fit data.csv")["targets"][0]["classes"].is_null());
    desk.refuses(
        "predict model.ron data.csv --probabilities",
        &["only classes have probabilities"],
    );
}

#[test]
fn a_near_name_that_no_other_column_supports_gets_no_suggestion() {
    let row = |row: usize| {
        let clerk = match row {
            40 => "Mario",
            80 => "Daniela",
            120 => "Julain",
            _ => ["Maria", "Daniel", "Julian"][row * row / 7 % 3],
        };
        format!("{},{clerk}\n", row * 37 % 101)
    };
    let desk = Desk::new(String::from("amount,clerk\n") + &String::from_iter((0..900).map(row)));
    for command in ["fit data.csv --effort quick", "audit data.csv"] {
        desk.run(&format!("{command} --review review.csv"));
        desk.run("apply review.csv --accept-all -o clean.csv --log log.csv");
        assert_eq!(desk.read("log.csv"), "line,column,old,new\n122,clerk,Julain,Julian\n");
    }
}
