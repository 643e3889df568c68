//! The terminal's summary, and the notes.

use quasinorm::TargetScale;
use quasinorm_table::Roles;

use super::{Case, linear, mentions_in_order, quick, slips, table, wiggle};

#[test]
fn findings_come_first_then_trust_and_then_the_method() {
    let text = Case::linear(&slips()).text();
    let phrases = [
        "4 of 200 look wrong (2.0%)",
        "power of ten: 1000 times too large (3), wrong sign (1)\n",
        "Importance  `strong` ",
        "`weak` ",
        "`y` ≈ ",
        " × `strong`",
        " × `weak`",
        "expected on new sound rows like these",
        "over all held-out rows",
        "Method      a linear fit\n",
    ];
    mentions_in_order(&text, &phrases);
}

#[test]
fn shapes_and_lesser_inputs_are_for_the_verbose_summary() {
    let names: Vec<_> = (0..14).map(|j| format!("a_rather_long_name_for_input_{j}")).collect();
    let rows = table(&(names.join(",") + ",y"), 150, |i| {
        let cells: Vec<f64> = (0..14).map(|j| wiggle(i + 200 * j)).collect();
        cells.iter().map(|x| format!("{x},")).collect::<String>()
            + &cells.iter().sum::<f64>().to_string()
    });
    let case = Case::new(&rows, &[], quick().hidden(&[3]).unwrap());
    let (short, verbose) = (case.text(), case.summary().text(&[], true));
    assert!(short.contains("and 9 more") && short.contains("neural network"), "{short}");
    assert!(!short.contains("-3-1") && !short.contains("Formula"), "{short}");
    assert!(
        verbose.contains("-3-1") && names.iter().all(|name| verbose.contains(&format!("`{name}`")))
    );
    assert!(
        short.lines().chain(verbose.lines()).all(|line| line.chars().count() <= 100),
        "{verbose}"
    );
}

#[test]
fn there_is_one_note_of_a_kind_unless_verbose() {
    let rows = table("x,kind,y,z", 120, |i| {
        let label = |placeholder| if i % 4 == 0 { placeholder } else { 9.0 + 3.0 * wiggle(i) };
        format!("{},{},{},{}", wiggle(i), ["oak", "ash", "elm"][i % 3], label(0.0), label(-99.0))
    });
    let case = Case::new(&rows, &["y", "z"], linear());
    let [short, verbose] =
        [false, true].map(|is_verbose| case.summary().notes(is_verbose).join("\n"));
    let counts = |notes: &str| {
        ["placeholder", "categories", "1 more like it"].map(|word| notes.matches(word).count())
    };
    assert_eq!([counts(&short), counts(&verbose)], [[1, 0, 1], [2, 1, 0]], "{verbose}");
}

#[test]
fn a_count_of_only_the_worst_rows_says_so() {
    let rows = table("x,y", 42_000, |i| {
        format!(
            "{},{}",
            wiggle(i),
            if i % 4 == 0 { -999.0 } else { wiggle(i) + 0.1 * wiggle(i + 7) }
        )
    });
    mentions_in_order(&Case::linear(&rows).text(), &["among the worst 10000, placeholder (10000)"]);
}

#[test]
fn an_error_that_allows_for_a_shift_is_not_called_that_of_sound_rows() {
    let rows = table("tick,x,y", 400, |i| {
        format!(
            "{i},{},{}",
            wiggle(i),
            wiggle(i) + 0.1 * wiggle(i + 500) + 5.0 * f64::from(i >= 370)
        )
    });
    let mut roles = Roles::default();
    roles.time = Some("tick".into());
    let case =
        Case::with_roles(&rows, &roles, linear().time("tick").target_scale(TargetScale::Linear));
    mentions_in_order(
        &case.text(),
        &["on rows with a later `tick`", "shift", "predicted from earlier ones"],
    );
    assert!(!case.summary().notes(true).concat().contains("better than a constant"));
}

#[test]
fn findings_about_many_rows_stand_in_the_summary_the_json_and_the_page() {
    let sound = |i: usize| 50.0 + 20.0 * wiggle(i) + wiggle(i + 700);
    let in_grams = |i: usize| sound(i) * if i % 8 == 3 { 1000.0 } else { 1.0 };
    let surcharged = |i: usize| sound(i) + 12.0 * f64::from(wiggle(i + 1500) > 0.6);
    let cases: [(&dyn Fn(usize) -> f64, _, _); 2] = [
        (
            &in_grams,
            "other unit",
            ["50 of 400 look wrong", "`lab` is `L3`", "1000 times too large"],
        ),
        (&surcharged, "second population", ["cannot decide", "above the others", "taken as real"]),
    ];
    for (label, kind, phrases) in cases {
        let rows = table("x,lab,y", 400, |i| format!("{},L{},{:.2}", wiggle(i), i % 8, label(i)));
        let case = Case::new(&rows, &[], quick());
        mentions_in_order(&case.text(), &phrases);
        assert!(case.page().contains(&phrases[2].replace("1000", "1,000")));
        let json: serde_json::Value = serde_json::from_str(&case.summary().json("m")).unwrap();
        assert_eq!(json["targets"][0]["findings"][0]["kind"], kind);
    }
}

#[test]
fn medians_that_fall_short_of_the_total_are_owned_up_to() {
    let rows = table("x,y", 400, |i| {
        format!("{},{:.2}", wiggle(i), libm::exp(5.0 + wiggle(i) + 1.5 * wiggle(i + 700)))
    });
    mentions_in_order(&Case::new(&rows, &[], quick()).text(), &["Totals", "medians", "--mean"]);
    assert!(!Case::linear(&slips()).text().contains("Totals"));
}
