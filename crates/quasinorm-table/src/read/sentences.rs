//! The notes, in words.

use std::fmt;

use super::columns::give_the_order;
use super::dates::SHORT_YEARS;
use super::limits::MAX_CATEGORIES;
use super::units::is_time;
use super::{Note, Reason};
use crate::message;
use crate::message::{Flag, Message, Part, counted, first_few, listed, quoted};

impl Note {
    /// The note, as a sentence.
    pub fn message(&self) -> Message {
        match self {
            Self::SkippedTitles { rows } => {
                message!["skipped above the data, as titles or units: ", listed(rows)]
            }
            Self::SkippedLines { count } => {
                message![counted(*count, "line"), " of comments or repeated headers skipped"]
            }
            Self::SkippedSheets { skipped, read } => message![
                "sheet ",
                quoted(read),
                " is read, since no table was found in ",
                listed(skipped),
                "; else give ",
                Flag::Sheet
            ],
            Self::Hidden { lines, columns } => hidden(lines, *columns),
            Self::LostDecisions { rows } => message!["the sheet ", quoted(crate::checklist::SHEET), " decides on ", counted(*rows, "row"), " that the first sheet no longer has"],
            Self::NoHeader => "no header was found, so the columns are named by number".into(),
            Self::RowNames => {
                "the header is one name short, so the first column is taken for row names".into()
            }
            Self::Totals { lines } => message![
                "the totals are left out: ",
                first_few(lines.iter().map(|&line| Part::Line(line).into()))
            ],
            Self::Renamed { columns } => renamed(columns),
            Self::LeftOut { columns, reason } => left_out(columns, *reason),
            Self::Categories { columns } => categories(columns),
            Self::Dates { columns } => {
                subject(columns, "holds", "hold").then(" dates, which are converted to days")
            }
            Self::UnknownDateOrder { columns, first, line } => message![
                subject(columns, "is", "are"),
                " left out: no cell settles the order of a date such as ",
                quoted(first),
                " on ",
                Part::Line(*line),
                "; ",
                give_the_order()
            ],
            Self::ShortYears { columns } => subject(columns, "has", "have").then(format!(
                " years of two digits, which are read as {} to {}",
                SHORT_YEARS.start(),
                SHORT_YEARS.end()
            )),
            Self::Units { columns } => units(columns),
            Self::Spellings { columns } => cell_counts(columns, "cell")
                .then(" with another case or spacing of a category, read as its commonest spelling"),
            Self::Pooled { columns } => cell_counts(columns, "cell").then(format!(
                " in rare categories, which are pooled as one: a column keeps at most {MAX_CATEGORIES} categories"
            )),
            Self::Gaps { columns } => cell_counts(columns, "missing cell"),
            Self::Censored { columns } => cell_counts(columns, "cell").then(" beyond a limit, such as <0.5, read at that limit"),
            Self::Unreadable { columns, first, line } => as_gaps(columns, " that cannot be read (", first, *line),
            Self::UnseenClasses { columns, first, line } => message![
                cell_counts(columns, "label"),
                " of a class unseen in training, such as ",
                quoted(first),
                " on ",
                Part::Line(*line),
                ", which the model can never predict"
            ],
            Self::UnseenCategories { columns, first, line } => as_gaps(columns, " with a category unseen in training (", first, *line),
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(formatter)
    }
}

/// The columns, and the form of a verb that agrees with them: ``2 columns (`a`, `b`) have``.
fn subject(columns: &[String], singular: &'static str, plural: &'static str) -> Message {
    match columns {
        [column] => message![quoted(column), " ", singular],
        _ => message![counted(columns.len(), "column"), " (", listed(columns), ") ", plural],
    }
}

fn names<T>(columns: &[(String, T)]) -> Vec<String> {
    columns.iter().map(|(name, _)| name.clone()).collect()
}

fn hidden(lines: &[u64], columns: usize) -> Message {
    let mut parts = Vec::new();
    if let Some(&first) = lines.first() {
        parts.push(message![counted(lines.len(), "hidden row"), " (from ", Part::Line(first), ")"]);
    }
    if columns > 0 {
        parts.push(counted(columns, "hidden column").into());
    }
    let parts = Message::join(parts, " and ");
    message!["the sheet has ", parts, ", read like the rest; delete what should not be used"]
}

fn renamed(columns: &[(usize, String)]) -> Message {
    if let [(number, name)] = columns {
        return message![format!("column {number} repeats a name, and is called "), quoted(name)];
    }
    let names = listed(columns.iter().map(|(_, name)| name));
    message![format!("{} columns repeat a name, and are called ", columns.len()), names]
}

fn left_out(columns: &[String], reason: Reason) -> Message {
    let (of_one, of_several) = match reason {
        Reason::Empty => ("it is empty", "they are empty"),
        Reason::Identifier => (
            "it only names or numbers the rows, as an id does",
            "they only name or number the rows, as ids do",
        ),
        Reason::AmbiguousDates => (
            "its dates or times are not written as 2024-01-31",
            "their dates or times are not written as 2024-01-31",
        ),
        Reason::Review => (
            "it comes from a review, and would give the labels away",
            "they come from a review, and would give the labels away",
        ),
        Reason::FreeText => (
            "it is text that hardly repeats (names or ids)",
            "they are text that hardly repeats (names or ids)",
        ),
    };
    let why = if columns.len() == 1 { of_one } else { of_several };
    let note = message![subject(columns, "is", "are"), " left out: ", why];
    if matches!(reason, Reason::Identifier | Reason::Review) {
        message![note, "; else use ", Flag::Keep]
    } else {
        note
    }
}

fn categories(columns: &[(String, Vec<String>)]) -> Message {
    let encoded = subject(&names(columns), "is", "are").then(" encoded as ");
    match columns {
        [(_, names)] if names.len() == 1 => message![encoded, listed(names), " or not"],
        [(_, names)] => message![encoded, format!("{} categories: ", names.len()), listed(names)],
        _ => encoded.then("categories"),
    }
}

fn units(columns: &[(String, String)]) -> Message {
    let mut units: Vec<&str> =
        columns.iter().map(|(_, unit)| if is_time(unit) { "days" } else { unit }).collect();
    if units.iter().all(|unit| *unit == units[0]) {
        units.truncate(1);
    }
    message![subject(&names(columns), "is", "are"), " read as numbers, in ", listed(units)]
}

/// Says that the columns have so many of `noun` between them.
fn cell_counts(columns: &[(String, usize)], noun: &str) -> Message {
    let cells = counted(columns.iter().map(|(_, cells)| cells).sum(), noun);
    message![subject(&names(columns), "has", "have"), " ", cells]
}

/// Says that the columns have cells of this `kind`, which are treated as missing.
fn as_gaps(columns: &[(String, usize)], kind: &'static str, first: &str, line: u64) -> Message {
    message![
        cell_counts(columns, "cell"),
        kind,
        if columns.len() == 1 { "first " } else { "such as " },
        quoted(first),
        " on ",
        Part::Line(line),
        "), treated as missing"
    ]
}
