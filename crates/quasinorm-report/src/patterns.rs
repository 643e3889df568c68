//! Findings about many labels at once. They stand in the summary itself, and not among the notes.

use quasinorm::{Finding, Fit, Readings, Values};
use quasinorm_table::message::{Flag, Message, Part, counted, quoted};
use quasinorm_table::{Training, message};
use serde_json::{Value, json};

use crate::cause::{how_far, kind_of};
use crate::text::rounded;

/// One such finding, in words and for programs.
pub(crate) struct Pattern {
    pub(crate) heading: &'static str,
    pub(crate) words: Message,
    pub(crate) fields: Value,
}

/// The heading of what the data cannot decide.
pub(crate) const UNDECIDED: &str = "Undecided";

/// A target's patterns.
pub(crate) fn of(training: &Training, fit: &Fit, target: usize) -> Vec<Pattern> {
    let classes = fit.model.classes(target).unwrap_or_default();
    fit.targets[target]
        .findings
        .iter()
        .filter_map(|&finding| pattern(training, classes, finding))
        .collect()
}

fn pattern(training: &Training, classes: &[String], finding: Finding) -> Option<Pattern> {
    let name = |column: usize| training.inputs.names()[column].as_str();
    Some(match finding {
        Finding::OtherUnit { cause, column, rows, first_row, .. } => {
            let line = training.inputs.line(first_row).unwrap_or_default();
            let source = column.map(|column| (name(column), level(training, column, first_row)));
            let which = match source {
                Some((name, level)) => message![" where ", quoted(name), " is ", quoted(level)],
                None => message![" in a stretch from ", Part::Line(line)],
            };
            let how_far = how_far(cause).unwrap_or_default();
            Pattern {
                heading: "Other unit",
                words: message![counted(rows, "label"), which, " are ", how_far.clone()],
                fields: json!({
                    "kind": "other unit", "rows": rows, "first_line": line,
                    "cause": format!("{}: {how_far}", kind_of(cause)),
                    "input": source.map(|source| source.0), "level": source.map(|source| source.1),
                }),
            }
        }
        Finding::Misspelling { written, meant, rows, .. } => {
            let (written, meant) = (classes.get(written)?, classes.get(meant)?);
            Pattern {
                heading: "Misspelt",
                words: message![
                    quoted(written),
                    ", in ",
                    counted(rows, "row"),
                    ", is taken for ",
                    quoted(meant)
                ],
                fields: json!({ "kind": "misspelling", "rows": rows, "written": written, "meant": meant }),
            }
        }
        Finding::Giveaway { column, hidden_rows, .. } => {
            let hidden = match hidden_rows {
                0 => String::new(),
                rows => format!(", and hid {} that are flagged without it", counted(rows, "slip")),
            };
            let advice =
                message![". If new rows will lack it, give ", Flag::Drop.column(name(column))];
            Pattern {
                heading: "Giveaway",
                words: message![quoted(name(column)), " gives the label away", hidden, advice],
                fields: json!({ "kind": "giveaway", "rows": hidden_rows, "input": name(column) }),
            }
        }
        Finding::FaultySource { column, rows, first_row, .. } => {
            let level = level(training, column, first_row);
            Pattern {
                heading: "Source",
                words: message![
                    "the decisions show a fault where ",
                    quoted(name(column)),
                    " is ",
                    quoted(level),
                    format!(
                        ", so its {} are judged by the other rows' rule",
                        counted(rows, "label")
                    )
                ],
                fields: json!({ "kind": "faulty source", "rows": rows, "input": name(column), "level": level }),
            }
        }
        Finding::SecondPopulation {
            factor,
            offset,
            rows,
            is_flagged,
            is_settled,
            readings,
            ..
        } => {
            let words = message![
                counted(rows, "label"),
                " ",
                how_apart(factor, offset),
                ", and no input says which"
            ];
            let fields = json!({
                "kind": "second population", "rows": rows, "factor": factor, "offset": offset, "settled": is_settled,
            });
            let pattern = undecided(words.clone(), fields, is_flagged, readings);
            if !is_settled {
                return Some(pattern);
            }
            let taken = if is_flagged { "wrong" } else { "real" };
            let words =
                message![words, ". Going by the decisions on others like them, they are ", taken];
            Pattern { heading: "Settled", words, ..pattern }
        }
        Finding::LongTail { rows, readings, .. } => {
            let words =
                message![counted(rows, "label"), " lie far out, but join the others without a gap"];
            undecided(words, json!({ "kind": "long tail", "rows": rows }), false, readings)
        }
        Finding::UndecidedValue { value, rows, readings, .. } => {
            let words = message![
                counted(rows, "label"),
                format!(" are {value}, apart from all the others")
            ];
            let fields = json!({ "kind": "undecided value", "rows": rows, "value": value });
            let mut pattern = undecided(words, fields, false, readings);
            let [missing, valid] = [Flag::Missing, Flag::Valid].map(|flag| flag.number(value));
            pattern.words =
                message![pattern.words, ". Settle it with ", valid, ", or with ", missing];
            pattern
        }
        _ => return None,
    })
}

/// What the labels of a second population do.
pub(crate) fn how_apart(factor: f64, offset: f64) -> String {
    let side = if offset > 0.0 { "above" } else { "below" };
    match (factor, offset) {
        (-1.0, _) => "have the other sign".into(),
        (1.0, _) => format!("lie about {} {side} the others", rounded(offset.abs())),
        _ => format!("are about {} times the others", rounded(factor)),
    }
}

/// The pattern, with how it is taken, and the error under each reading.
fn undecided(words: Message, mut fields: Value, is_flagged: bool, readings: Readings) -> Pattern {
    fields["flagged"] = is_flagged.into();
    fields["error_if_real"] = readings.error_if_real.into();
    fields["error_if_wrong"] = readings.error_if_wrong.into();
    let taken = if is_flagged { "Being few, they are flagged" } else { "They are taken as real" };
    let [real, wrong] = [readings.error_if_real, readings.error_if_wrong].map(rounded);
    let errors =
        format!(". {taken}. If they are real, expect an error of {real}, and otherwise {wrong}");
    Pattern { heading: UNDECIDED, words: message![words, errors], fields }
}

/// A row's category in a column. A gap has no name.
pub(crate) fn level(training: &Training, column: usize, row: usize) -> &str {
    let Values::Categories(categories) = &training.inputs.columns()[column] else { return "" };
    categories.names().get(categories.codes()[row] as usize).map_or("", String::as_str)
}
