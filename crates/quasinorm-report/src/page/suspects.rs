//! The table of the rows that look most wrong.

use std::collections::HashSet;

use quasinorm::{Value, Values};
use quasinorm_table::message;
use quasinorm_table::message::{MOST_CHARACTERS, Message, Part, counted, quoted, shortened};

use super::dates;
use crate::cause::in_words;
use crate::groups::Together;
use crate::summary::{Listed, Summary};
use crate::text::{as_typed, is_like_a_year, rounded, separated};

/// The id columns and the inputs that fit on one screen.
const MOST_IDS: usize = 3;
const MOST_INPUTS: usize = 4;

pub(super) struct Suspects {
    pub(super) id_names: Vec<String>,
    pub(super) input_names: Vec<String>,
    pub(super) rows: Vec<Suspect>,
    /// The flagged rows that are not shown, alone or in a group, and that have no decision.
    pub(super) omitted: usize,
}

pub(super) struct Suspect {
    pub(super) line: String,
    pub(super) ids: Vec<String>,
    pub(super) label: String,
    pub(super) prediction: String,
    pub(super) cause: Option<Message>,
    pub(super) suggestion: String,
    /// The run or the group that it stands for.
    pub(super) together: Option<Message>,
    pub(super) inputs: Vec<String>,
}

impl Suspects {
    pub(super) fn of(summary: &Summary<'_>, target: usize, labels: &[f64]) -> Self {
        let frame = &summary.training.inputs;
        let id_names: Vec<_> =
            summary.id_names.iter().take(MOST_IDS).map(|name| short(name)).collect();
        let inputs = summary.main_inputs(target, MOST_INPUTS);
        let shown = |value: f64, write: fn(f64) -> String| match summary.schema.label(target, value)
        {
            Some(Value::Number(number)) => separated(&write(number)),
            Some(Value::Text(class)) => short(&class),
            None => String::new(),
        };
        let suspect = |listed: &Listed| {
            let Listed { row, review, ref group } = *listed;
            let line = |row: usize| frame.line(row).unwrap_or_default();
            let together = group.as_ref().map(|Together { words, rows }| {
                let span = [rows[0], rows[rows.len() - 1]].map(|row| Part::Line(line(row)));
                let [first, last] = span;
                message![
                    format!("One of {}, from ", counted(rows.len(), "row")),
                    first,
                    " to ",
                    last,
                    ": ",
                    shortened(words, 2 * MOST_CHARACTERS)
                ]
            });
            let id = |place| summary.ids.get(&row)?.get(place).map(|cell: &String| short(cell));
            let input = |name: &str| cell(frame.column(name)?, row);
            Suspect {
                line: line(row).to_string(),
                ids: (0..id_names.len()).map(|place| id(place).unwrap_or_default()).collect(),
                label: shown(labels[row], as_typed),
                prediction: shown(review.prediction, rounded),
                cause: review.cause.map(|cause| in_words(cause, summary.schema, target, quoted)),
                suggestion: shown(review.suggestion.unwrap_or(f64::NAN), as_typed),
                together,
                inputs: inputs.iter().map(|main| input(&main.0.name).unwrap_or_default()).collect(),
            }
        };
        let listed = &summary.listed[target];
        let shown = listed.iter().flat_map(|own| {
            own.group.as_ref().map_or(std::slice::from_ref(&own.row), |group| &group.rows)
        });
        let decided = summary.training.decisions[target].iter().map(|(row, _)| row);
        let known: HashSet<&usize> = shown.chain(decided).collect();
        let outliers = &summary.fit.targets[target].outliers;
        Self {
            rows: listed.iter().map(suspect).collect(),
            input_names: inputs.iter().map(|main| short(&main.0.name)).collect(),
            id_names,
            omitted: outliers.iter().filter(|row| !known.contains(row)).count(),
        }
    }
}

fn short(text: &str) -> String {
    shortened(text, MOST_CHARACTERS)
}

/// The cell as text, unless it is a gap.
fn cell(values: &Values, row: usize) -> Option<String> {
    match values {
        _ if values.is_gap(row) => None,
        Values::Numbers(numbers) if is_like_a_year(numbers[row]) => Some(as_typed(numbers[row])),
        Values::Numbers(numbers) => Some(separated(&as_typed(numbers[row]))),
        Values::Timestamps(days) => dates::in_full(days[row]),
        Values::Categories(categories) => {
            Some(short(&categories.names()[categories.codes()[row] as usize]))
        }
        _ => None,
    }
}
