//! The importances and the formula in the JSON.

use serde_json::json;

use super::{Desk, by_line, clean, mentions};

#[test]
fn the_json_gives_a_formula_in_the_tables_units() {
    let desk = Desk::new(by_line(|number, line| {
        let (inputs, label) = line.rsplit_once(',').unwrap();
        match label.parse::<f64>() {
            Ok(label) if number % 3 == 0 => format!("{inputs},ash,{}", label + 13.0),
            Ok(label) => format!("{inputs},oak,{}", label + 10.0),
            Err(_) => "a,b,kind,y".into(),
        }
    }));
    let summary = desk.json("fit data.csv --hidden 0");
    mentions(&summary["notes"].to_string(), &["`kind` is encoded"]);
    let target = &summary["targets"][0];
    assert!((target["intercept"].as_f64().unwrap() - 10.0).abs() < 0.2, "{target}");

    let terms = target["coefficients"].as_array().unwrap();
    let rounded = |term: &serde_json::Value| {
        let tenths = (10.0 * term["coefficient"].as_f64().unwrap()).round();
        json!([term["input"], term["term"], term["level"], tenths / 10.0])
    };
    assert_eq!(
        json!(terms.iter().map(rounded).collect::<Vec<_>>()),
        json!([
            ["a", "value", null, 2.0],
            ["b", "value", null, -1.0],
            ["kind", "category", "ash", 3.0]
        ])
    );
}

#[test]
fn a_model_that_is_not_linear_has_importances_and_no_formula() {
    let target = &Desk::new(clean()).json("fit data.csv --solver trees")["targets"][0];
    assert_eq!([target.get("intercept"), target.get("coefficients")], [Some(&json!(null)); 2]);
    let [a, b] = [0, 1].map(|input| &target["importances"][input]);
    assert!(a["input"] == "a" && b["input"] == "b");
    assert!(a["importance"].as_f64().unwrap() > b["importance"].as_f64().unwrap());
}
