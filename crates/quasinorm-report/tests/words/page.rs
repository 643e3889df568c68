//! The HTML report.

use quasinorm::TargetScale;
use quasinorm_report::Summary;

use super::{Case, linear, mentions_in_order, quick, slips, table, wiggle};

#[test]
fn suspects_stand_near_the_top_with_their_ids_and_main_inputs() {
    let case = Case::linear(&slips());
    let summary = case.summary();
    let ids = summary.suspects().into_iter().map(|row| (row, vec![format!("lot-{row}")])).collect();
    let page = summary.with_ids(vec!["lot".into()], ids).html("the recipe", 0).unwrap();
    let headings = ["<code>lot</code>", "<code>strong</code>", "<code>weak</code>", "lot-130"];
    let later = ["--review FILE", "How far to trust it", "a linear fit", "the recipe", "200 rows"];
    mentions_in_order(&page, &[&headings[..], &later].concat());

    let label = case.training.labels.columns()[0].as_numbers().unwrap()[130];
    let row = page.lines().find(|line| line.contains("lot-130")).unwrap();
    mentions_in_order(
        row,
        &[">132<", &format!(">{label}<"), "wrong sign", &format!(">{}<", -label)],
    );
    assert!(!page.contains('`'));
}

#[test]
fn the_commonest_categories_are_named_in_the_order_of_their_effects() {
    // The rare kinds come first in the alphabet, and the effects of the others run against it.
    let rows = table("kind,day,y", 600, |i| {
        let (kind, effect) = match i % 50 {
            rare @ 0..2 => (format!("a{rare}"), 0.0),
            common => (format!("k{:02}", common % 12), -((common % 12) as f64)),
        };
        let year = i * 7 % 9;
        format!("{kind},{}-03-01,{}", 2010 + year, effect + year as f64 + 0.05 * wiggle(i))
    });
    let page = Case::linear(&rows).page();
    let names: Vec<_> = (0..12).rev().map(|kind| format!(">k{kind:02}</text>")).collect();
    mentions_in_order(&page, &names.iter().map(String::as_str).collect::<Vec<_>>());
    mentions_in_order(&page, &["12 commonest of 14", "How the table was read", "encoded as 14"]);
    assert!(!page.contains(">a0</text>") && page.contains(">2014</text>"));
}

#[test]
fn the_axes_are_logarithmic_where_the_fit_is() {
    let rows = table("x,y", 200, |i| {
        format!("{},{}", wiggle(i), libm::exp10(3.0 + 2.5 * wiggle(i) + 0.05 * wiggle(i + 300)))
    });
    let page = |scale| Case::new(&rows, &[], quick().target_scale(scale)).page();
    mentions_in_order(&page(TargetScale::Log), &["label (log scale)", ">10<", ">100<", ">1,000<"]);
    assert!(!page(TargetScale::Linear).contains("log scale"));
}

#[test]
fn a_users_text_stays_text() {
    let (text, escaped) = ("<script>&\"'`", "&#60;script&#62;&#38;&#34;&#39;`");
    let cell = |suffix: usize| format!("\"{}{suffix}\"", text.replace('"', "\"\""));
    let rows = table(&format!("{},x,{}", cell(7), cell(8)), 90, |i| {
        let label = (i % 3) as f64 + wiggle(i) + 0.05 * wiggle(i + 300) + 70.0 * f64::from(i == 4);
        format!("{},{},{label}", cell(i % 3), wiggle(i))
    });
    let case = Case::linear(&rows);
    let summary = Summary::new(text, &case.training, &case.fit).unwrap();
    let summary =
        summary.with_ids(vec![format!("{text}5")], [(4, vec![format!("{text}6")])].into());
    let page = summary.html(text, 0).unwrap();
    assert!(!page.contains("<script"));
    assert_eq!(page.matches('`').count(), page.matches(escaped).count());
    let places = [
        "Fit of @</h1>",
        "<code>@8</code></h2>",
        "<code>@5</code></th>",
        ">@6</td>",
        ">@1</td>",
        "<figcaption><code>@7</code></figcaption>",
        ">@2</text>",
        "<pre>@</pre>",
        "<code>@7</code> is encoded as 3 categories: <code>@0</code>, <code>@1</code>",
    ];
    let places = places.map(|place| place.replace('@', escaped));
    mentions_in_order(&page, &places.each_ref().map(String::as_str));
}

#[track_caller]
fn is_drawn_and_small(case: &Case) {
    let page = case.page();
    assert!(page.contains("<circle") && page.len() < 2_000_000);
    assert!(!page.contains("NaN") && !page.contains("inf%") && !page.contains("=\"-0."), "{page}");
}

#[test]
fn awkward_labels_and_inputs_are_drawn() {
    let rows: [fn(usize) -> (f64, f64); 7] = [
        |i| (wiggle(i), 0.0),
        |i| (wiggle(i), 5.0),
        |i| (3.0, wiggle(i)),
        |i| (1e300 * wiggle(i), 1e300 * wiggle(i)),
        |i| (1e-300 * wiggle(i), 1e-300 * wiggle(i)),
        |i| (wiggle(i), if i == 3 { f64::MAX } else { wiggle(i) }),
        |i| (if i == 3 { f64::MIN } else { wiggle(i) }, 1e15 + wiggle(i)),
    ];
    for row in rows {
        let rows = table("x,y", 40, |i| format!("{:e},{:e}", row(i).0, row(i).1));
        for scale in [TargetScale::Linear, TargetScale::Log] {
            is_drawn_and_small(&Case::new(&rows, &[], quick().target_scale(scale)));
        }
    }
}

#[test]
fn a_thousand_long_names_and_five_targets_make_a_small_page() {
    let names: Vec<_> = (0..1005).map(|j| format!("{j}{}", "&".repeat(500))).collect();
    let rows = table(&names.join(","), 30, |i| {
        (0..1005).map(|j| wiggle(i + 30 * (j % 1000)).to_string()).collect::<Vec<_>>().join(",")
    });
    let targets: Vec<_> = names[1000..].iter().map(String::as_str).collect();
    let case = Case::new(&rows, &targets, linear());
    is_drawn_and_small(&case);
    assert!(case.page().contains("does not show: 1."));
}
