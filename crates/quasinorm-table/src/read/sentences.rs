//! The notes, in words.

use std::fmt;

use super::columns::GIVE_THE_ORDER;
use super::dates::SHORT_YEARS;
use super::limits::MAX_CATEGORIES;
use super::units::is_time;
use super::{Note, Reason};
use crate::text::{counted, listed, quoted};

impl fmt::Display for Note {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sentence = match self {
            Self::SkippedTitles { rows } => {
                format!("skipped above the data, as titles or units: {}", listed(rows))
            }
            Self::SkippedLines { count } => {
                format!("{} of comments or repeated headers skipped", counted(*count, "line"))
            }
            Self::SkippedSheets { skipped, read } => format!(
                "sheet {} is read, since no table was found in {}; else give --sheet",
                quoted(read),
                listed(skipped)
            ),
            Self::Hidden { lines, columns } => hidden(lines, *columns),
            Self::NoHeader => "no header was found, so the columns are named by number".into(),
            Self::RowNames => {
                "the header is one name short, so the first column is taken for row names".into()
            }
            Self::Totals { lines } => {
                let lines = listed(lines.iter().map(u64::to_string));
                format!("the totals on these lines are left out: {lines}")
            }
            Self::Renamed { columns } => renamed(columns),
            Self::LeftOut { columns, reason } => left_out(columns, *reason),
            Self::Categories { columns } => categories(columns),
            Self::Dates { columns } => dates(columns),
            Self::UnknownDateOrder { columns, first, line } => format!(
                "{} left out: no cell settles the order of a date such as {} on line {line}; {GIVE_THE_ORDER}",
                subject(columns, "is", "are"),
                quoted(first)
            ),
            Self::ShortYears { columns } => format!(
                "{} years of two digits, which are read as {} to {}",
                subject(columns, "has", "have"),
                SHORT_YEARS.start(),
                SHORT_YEARS.end()
            ),
            Self::Units { columns } => units(columns),
            Self::Spellings { columns } => format!(
                "{} with another case or spacing of a category, read as its commonest spelling",
                cell_counts(columns, "cell")
            ),
            Self::Pooled { columns } => format!(
                "{} in rare categories, which are pooled as one: a column keeps at most {MAX_CATEGORIES} categories",
                cell_counts(columns, "cell")
            ),
            Self::Gaps { columns } => cell_counts(columns, "missing cell"),
            Self::UnseenCategories { columns, first, line } => unseen(columns, first, *line),
        };
        formatter.write_str(&sentence)
    }
}

/// ``2 columns (`a`, `b`)``, with only the first few names of many.
fn several<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    format!("{} ({})", counted(names.len(), "column"), listed(names))
}

fn hidden(lines: &[u64], columns: usize) -> String {
    let mut parts = Vec::new();
    if let Some(first) = lines.first() {
        parts.push(format!("{} (from line {first})", counted(lines.len(), "hidden row")));
    }
    if columns > 0 {
        parts.push(counted(columns, "hidden column"));
    }
    let parts = parts.join(" and ");
    format!("the sheet has {parts}, read like the rest; delete what should not be used")
}

fn renamed(columns: &[(usize, String)]) -> String {
    if let [(number, name)] = columns {
        return format!("column {number} repeats a name, and is called {}", quoted(name));
    }
    let names = listed(columns.iter().map(|(_, name)| name));
    format!("{} columns repeat a name, and are called {names}", columns.len())
}

fn left_out(columns: &[String], reason: Reason) -> String {
    let (of_one, of_several) = match reason {
        Reason::Empty => ("it is empty", "they are empty"),
        Reason::Identifier => (
            "it only names or numbers the rows (an id; else use --keep)",
            "they only name or number the rows (ids; else use --keep)",
        ),
        Reason::AmbiguousDates => (
            "its dates or times are not written as 2024-01-31",
            "their dates or times are not written as 2024-01-31",
        ),
        Reason::FreeText => (
            "it is text that hardly repeats (names or ids)",
            "they are text that hardly repeats (names or ids)",
        ),
    };
    match columns {
        [column] => format!("{} is left out: {of_one}", quoted(column)),
        _ => format!("{} are left out: {of_several}", several(columns.iter())),
    }
}

fn categories(columns: &[(String, Vec<String>)]) -> String {
    let [(column, names)] = columns else {
        return format!(
            "{} are encoded as categories",
            several(columns.iter().map(|(name, _)| name))
        );
    };
    match names.len() {
        1 => format!("{} is encoded as {} or not", quoted(column), listed(names)),
        count => format!("{} is encoded as {count} categories: {}", quoted(column), listed(names)),
    }
}

fn dates(columns: &[String]) -> String {
    format!("{} dates, which are converted to days", subject(columns, "holds", "hold"))
}

/// The columns, and the form of a verb that agrees with them.
fn subject(columns: &[String], singular: &str, plural: &str) -> String {
    match columns {
        [column] => format!("{} {singular}", quoted(column)),
        _ => format!("{} {plural}", several(columns.iter())),
    }
}

fn units(columns: &[(String, String)]) -> String {
    let names: Vec<String> = columns.iter().map(|(name, _)| name.clone()).collect();
    let units = columns.iter().map(|(_, unit)| if is_time(unit) { "days" } else { unit });
    format!("{} read as numbers, in {}", subject(&names, "is", "are"), listed(units))
}

/// Says that the columns have so many of `noun` between them.
fn cell_counts(columns: &[(String, usize)], noun: &str) -> String {
    let cells = counted(columns.iter().map(|(_, cells)| cells).sum(), noun);
    match columns {
        [(column, _)] => format!("{} has {cells}", quoted(column)),
        _ => format!("{} have {cells}", several(columns.iter().map(|(name, _)| name))),
    }
}

fn unseen(columns: &[(String, usize)], first: &str, line: u64) -> String {
    let which = if columns.len() == 1 { "first" } else { "such as" };
    format!(
        "{} with a category unseen in training ({which} {} on line {line}), treated as missing",
        cell_counts(columns, "cell"),
        quoted(first)
    )
}
