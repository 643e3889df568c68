//! Audits of whole tables.

use super::*;

/// Invoices with a row of totals. The `net` on line 9 is ten times too large, and the `fee` on line 12 is no number.
fn invoices() -> String {
    let row = |i: usize| {
        let (net, fee) = (100 + i * 37 % 101, 20 + i * 17 % 23);
        let (shown_net, shown_fee) = (
            if i == 7 { 10 * net } else { net },
            if i == 10 { "=ask".into() } else { fee.to_string() },
        );
        format!("A-{i},{shown_net},{shown_fee},{}\n", net + fee)
    };
    let total: usize = (0..100).map(|i| 120 + i * 37 % 101 + i * 17 % 23).sum();
    format!("invoice,<net>,fee,sum\n{}Total,,,{total}\n", (0..100).map(row).collect::<String>())
}

#[test]
fn an_audit_goes_from_the_raw_table_to_the_clean_one() {
    let desk = Desk::new(invoices());
    let (summary, _) =
        desk.run("audit data.csv --cells cells.csv --review review.csv --report page.html");
    mentions(
        &summary,
        &["2 of 300 look wrong", "`sum` = `<net>` + `fee`", "but for line 9", "should be `157`"],
    );
    let cells = desk.read("cells.csv");
    let lines: Vec<&str> = cells.lines().collect();
    assert_eq!(
        lines[..2],
        [
            "line,column,value,p_wrong,score,flagged,cause,suggested",
            "12,fee,'=ask,1,,true,unreadable,"
        ]
    );
    mentions(lines[2], &["9,<net>,1570,", ",true,power of ten: 10 times too large,157"]);
    mentions(&desk.read("page.html"), &["Where they are", "A-7", "class=\"flagged\" d=\"M7 0"]);
    assert!(!desk.read("page.html").contains("<net>"));

    desk.run("apply review.csv -o clean.csv");
    assert_eq!(desk.read("clean.csv"), invoices());
    let decide = |(index, line): (usize, &str)| match index + 1 {
        9 => format!("{}accept,,\n", line.strip_suffix(",,").unwrap()),
        12 => format!("{}29,\n", line.strip_suffix(",").unwrap()),
        _ => format!("{line}\n"),
    };
    desk.write(
        "decided.csv",
        desk.read("review.csv").lines().enumerate().map(decide).collect::<String>(),
    );
    desk.run("apply decided.csv -o clean.csv");
    assert_eq!(desk.read("clean.csv"), invoices().replace(",1570,", ",157,").replace("=ask", "29"));
    desk.run("audit clean.csv --max-flagged 0");
    assert_eq!(desk.json("audit decided.csv --review again.csv")["decided_cells"], 2);
    desk.run("apply again.csv -o twice.csv");
    assert_eq!(desk.read("twice.csv"), desk.read("clean.csv"));
}

#[test]
fn every_kind_of_review_gives_the_table_back() {
    let desk = Desk::new(invoices());
    for ending in ["xlsx", "parquet"] {
        desk.run(&format!("audit data.csv --review review.{ending}"));
        desk.run(&format!("apply review.{ending} --accept-all -o clean.csv --no-formula-guard"));
        assert_eq!(desk.read("clean.csv"), invoices().replace(",1570,", ",157,"));
    }
}

#[test]
fn a_pipeline_is_told_by_the_status_and_columns_can_be_chosen() {
    let desk = Desk::new(invoices());
    let status = |flags: &str| {
        desk.command(&format!("audit data.csv {flags}")).output().unwrap().status.code()
    };
    assert_eq!(
        ["--max-flagged 0.001", "--max-flagged 0.01", "--max-flagged 5"].map(status),
        [3, 0, 2].map(Some)
    );
    let only = desk.json("audit data.csv --only sum");
    assert_eq!((&only["checked_cells"], &only["flagged_cells"]), (&100.into(), &0.into()));
    assert_eq!(desk.json("audit data.csv --drop fee")["rules"], serde_json::json!([]));
    desk.refuses("audit data.csv --only invoice", &["`invoice`", "cannot be checked"]);
    desk.refuses("audit data.csv --cells data.csv", &["also an input"]);
}
