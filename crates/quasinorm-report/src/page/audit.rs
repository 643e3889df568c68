//! An audit's page, with its map of the suspect cells.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use askama::Template;
use quasinorm::Value;
use quasinorm_table::message::{MOST_CHARACTERS, Message, shortened};

use super::{Origin, Result};
use crate::audit::Cell;
use crate::summary::Line;
use crate::text::{as_typed, rounded, separated};
use crate::{Audience, AuditSummary, Error};

/// These keep the page short enough to read, however large the table.
const MOST_SUSPECTS: usize = 30;
const MOST_STRIPS: usize = 60;
/// A strip has at most this many places, so that a mark is a few pixels wide.
const MOST_PLACES: usize = 200;
/// The map shows a cell that is not flagged from this probability on.
const LEAST_SHOWN: f64 = 0.1;
const TICKS: usize = 5;

#[derive(Template)]
#[template(path = "audit.html")]
struct Page {
    origin: Origin,
    findings: Vec<Line>,
    row_word: &'static str,
    id_names: Vec<String>,
    suspects: Vec<Suspect>,
    omitted_cells: usize,
    strips: Vec<Strip>,
    omitted_columns: usize,
    places: usize,
    ticks: Vec<u64>,
    notes: Vec<Message>,
    table: Vec<Line>,
    routine_notes: Vec<Message>,
    audience: Audience,
}

struct Suspect {
    line: u64,
    ids: Vec<String>,
    column: String,
    value: String,
    prediction: String,
    chance: String,
    cause: Option<Message>,
    suggestion: String,
    /// The other cells of its group.
    others: usize,
}

/// One column of the map.
struct Strip {
    name: String,
    flagged: String,
    /// Each class of mark, with its places. The later is drawn over the earlier.
    marks: [(&'static str, BTreeSet<usize>); 2],
}

pub(crate) fn page(summary: &AuditSummary, recipe: &str, seed: u64) -> Result<String> {
    let (frame, worst) = (&summary.table.inputs, summary.worst());
    let places = frame.rows().min(MOST_PLACES);
    let strips = strips(summary, places);
    let notes = |is_routine: bool| {
        summary
            .table
            .notes
            .iter()
            .filter(|note| note.is_routine() == is_routine)
            .map(|note| note.message())
            .collect()
    };
    let page = Page {
        origin: Origin::new(&summary.source, recipe, seed),
        findings: summary.finding_lines(),
        row_word: if summary.audience == Audience::Python { "Row" } else { "Line" },
        id_names: summary.id_names.iter().map(|name| short(name)).collect(),
        suspects: worst
            .iter()
            .take(MOST_SUSPECTS)
            .map(|&(cell, count)| suspect(summary, cell, count))
            .collect(),
        omitted_cells: worst.iter().skip(MOST_SUSPECTS).map(|own| own.1).sum(),
        omitted_columns: summary.checked_columns().len() - strips.len(),
        strips,
        places,
        ticks: (0..TICKS)
            .filter_map(|tick| frame.line(tick * (frame.rows() - 1) / (TICKS - 1)))
            .collect(),
        notes: notes(false),
        table: summary.table_lines(),
        routine_notes: notes(true),
        audience: summary.audience,
    };
    page.render().map_err(|error| Error::Drawing(error.to_string()))
}

fn short(text: &str) -> String {
    shortened(text, MOST_CHARACTERS)
}

fn suspect(summary: &AuditSummary, cell: &Cell, count: usize) -> Suspect {
    let schema = &summary.audit.schema;
    let shown = |value: Option<Value>, write: fn(f64) -> String| match value {
        Some(Value::Number(number)) => separated(&write(number)),
        Some(Value::Text(class)) => short(&class),
        None => String::new(),
    };
    Suspect {
        line: cell.line,
        ids: summary.ids.get(&cell.line).into_iter().flatten().map(|id| short(id)).collect(),
        column: short(&schema.targets[cell.column]),
        value: short(&cell.text),
        prediction: shown(
            cell.suspect.and_then(|own| schema.label(cell.column, own.prediction)),
            rounded,
        ),
        chance: match cell.wrong_probability() {
            0.99.. => "over 99%".into(),
            chance => format!("{:.0}%", 100.0 * chance),
        },
        cause: cell.cause(schema),
        suggestion: shown(cell.suggestion(schema), as_typed),
        others: count - 1,
    }
}

/// The columns with the most flags, in the table's order.
fn strips(summary: &AuditSummary, places: usize) -> Vec<Strip> {
    let (frame, flagged) = (&summary.table.inputs, summary.flagged_by_column());
    let mut columns = summary.checked_columns();
    columns.sort_by_key(|&column| Reverse(flagged[column]));
    columns.truncate(MOST_STRIPS);
    columns.sort_unstable();

    let lines: Vec<u64> = (0..frame.rows()).filter_map(|row| frame.line(row)).collect();
    let place = |cell: &Cell| {
        (lines.partition_point(|&line| line < cell.line) * places / lines.len()).min(places - 1)
    };
    let strip = |column: usize| {
        let own = || summary.cells.iter().filter(|cell| cell.column == column);
        let doubtful =
            own().filter(|cell| cell.wrong_probability() >= LEAST_SHOWN).map(place).collect();
        Strip {
            name: short(&frame.names()[column]),
            flagged: separated(&flagged[column].to_string()),
            marks: [
                ("doubtful", doubtful),
                ("flagged", own().filter(|cell| cell.is_flagged()).map(place).collect()),
            ],
        }
    };
    columns.into_iter().map(strip).collect()
}
