//! The summary for a terminal.

use super::lines::headed;
use super::{Line, Summary};
use crate::Audience;
use crate::text::rounded;
use quasinorm_table::message::{quoted, shortened};

/// The columns that a line may fill, and those of them that its heading takes.
const WIDTH: usize = 100;
const HEADING_WIDTH: usize = 12;
/// The inputs, and the terms of a formula, that a short summary names. More would not be read at a glance.
const MOST_INPUTS: usize = 5;
const MOST_TERMS: usize = 8;

pub(super) fn text(summary: &Summary<'_>, files: &[(&str, String)], is_verbose: bool) -> String {
    let mut text = String::new();
    for (target, name) in summary.schema.targets.iter().enumerate() {
        let lines = [
            vec![("Target", quoted(name))],
            summary.wrong_row_lines(target),
            importance_lines(summary, target, is_verbose),
            summary.formula_lines(target, if is_verbose { usize::MAX } else { MOST_TERMS }),
            summary.error_lines(target),
            summary.method_lines(target, is_verbose),
        ];
        text.extend(lines.iter().flatten().map(|line| wrapped(summary.audience, line)));
        text.push('\n');
    }
    text + &footer(summary.audience, summary.source, &summary.table_lines(is_verbose), files)
}

/// The lines on the table, and on the `files` that were written. A file's name stays on one line, to be copied.
pub(crate) fn footer(
    audience: Audience,
    source: &str,
    table: &[Line],
    files: &[(&str, String)],
) -> String {
    let file = |(heading, name): &(&str, String)| beside(heading, &shortened(name, usize::MAX));
    let mut text = file(&("Table", source.into()));
    text.extend(table.iter().map(|line| wrapped(audience, line)));
    text.extend(files.iter().map(file));
    text
}

fn importance_lines(summary: &Summary<'_>, target: usize, is_verbose: bool) -> Vec<Line> {
    let shown = if is_verbose {
        summary.ranked_inputs(target)
    } else {
        summary.main_inputs(target, MOST_INPUTS)
    };
    if shown.is_empty() {
        return vec![("Importance", "no input raises the error when it is shuffled".into())];
    }
    let mut inputs: Vec<String> = shown
        .iter()
        .map(|(column, importance)| format!("{} {}", quoted(&column.name), rounded(*importance)))
        .collect();
    let others = summary.schema.inputs.len() - shown.len();
    if others > 0 {
        inputs.push(format!("and {others} more"));
    }
    let meaning = match summary.schema.classes_of(target) {
        Some(_) => "(how far the right class's probability falls when that input is shuffled)",
        None => "(how far the error rises when that input is shuffled)",
    };
    headed("Importance", vec![inputs.join(", ").into(), meaning.into()])
}

fn beside(heading: &str, text: &str) -> String {
    format!("{heading:HEADING_WIDTH$}{}\n", text.trim_end())
}

/// The line, broken after commas so that a name stays with its figure.
pub(crate) fn wrapped(audience: Audience, (heading, message): &Line) -> String {
    let text = audience.text(message);
    let mut rows: Vec<String> = Vec::new();
    for clause in text.split_inclusive(", ") {
        let length = clause.trim_end().chars().count();
        match rows.last_mut() {
            Some(row) if HEADING_WIDTH + row.chars().count() + length <= WIDTH => *row += clause,
            _ => rows.push(clause.into()),
        }
    }
    headed(heading, rows).iter().map(|(heading, row)| beside(heading, row)).collect()
}
