//! What a reader skipped, assumed or converted.

use std::fmt;

use crate::text::{counted, listed, quoted};

/// Something about a file that its owner should know. `Display` says it in a sentence.
///
/// One note covers all the columns of its kind, in their order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Note {
    /// Rows above the data were taken for titles or units.
    #[non_exhaustive]
    SkippedTitles {
        /// Their text.
        rows: Vec<String>,
    },
    /// Comments, or copies of the header, stood among the data.
    #[non_exhaustive]
    SkippedLines {
        /// How many.
        count: usize,
    },
    /// A workbook's first sheets hold no table, so a later one was read.
    #[non_exhaustive]
    SkippedSheets {
        /// Their names.
        skipped: Vec<String>,
        /// The name of the one that was read.
        read: String,
    },
    /// A sheet has hidden rows or columns, which were read like the others.
    #[non_exhaustive]
    Hidden {
        /// The rows' lines.
        lines: Vec<u64>,
        /// The number of columns.
        columns: usize,
    },
    /// There is no header, so the columns are named by number.
    NoHeader,
    /// The header is one name short, so the first column was taken for row names.
    RowNames,
    /// Rows of totals were left out.
    #[non_exhaustive]
    Totals {
        /// Their lines.
        lines: Vec<u64>,
    },
    /// Columns repeat earlier ones' names.
    #[non_exhaustive]
    Renamed {
        /// Each one's number, from 1, and its new name.
        columns: Vec<(usize, String)>,
    },
    /// Columns are of no use as inputs, for one reason.
    #[non_exhaustive]
    LeftOut {
        /// Their names.
        columns: Vec<String>,
        /// Why.
        reason: Reason,
    },
    /// Columns were read as categories.
    #[non_exhaustive]
    Categories {
        /// Each one's name, and its categories.
        columns: Vec<(String, Vec<String>)>,
    },
    /// Columns were read as timestamps.
    #[non_exhaustive]
    Dates {
        /// Their names.
        columns: Vec<String>,
    },
    /// Columns have missing cells.
    #[non_exhaustive]
    Gaps {
        /// Each one's name, and how many it has.
        columns: Vec<(String, usize)>,
    },
    /// Columns have categories that the schema lacks.
    #[non_exhaustive]
    UnseenCategories {
        /// Each one's name, and how many of its cells hold one.
        columns: Vec<(String, usize)>,
        /// The first such cell in the first of them.
        first: String,
        /// That cell's line.
        line: u64,
    },
}

/// Why a column is of no use as an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// All its cells are missing.
    Empty,
    /// It only names or numbers the rows.
    Identifier,
    /// Its dates are not in ISO order, so their days and months could be confused.
    AmbiguousDates,
    /// It is text that hardly repeats.
    FreeText,
}

impl Note {
    /// Whether it tells of data that could not be used as given, so that results may suffer.
    pub fn is_warning(&self) -> bool {
        matches!(self, Self::UnseenCategories { .. })
    }

    /// Takes over the other's columns if it is of the same kind, and says whether it was.
    fn absorb(&mut self, other: &mut Self) -> bool {
        match (self, other) {
            (Self::Renamed { columns }, Self::Renamed { columns: more }) => columns.append(more),
            (Self::LeftOut { columns, reason }, Self::LeftOut { columns: more, reason: other })
                if reason == other =>
            {
                columns.append(more)
            }
            (Self::Categories { columns }, Self::Categories { columns: more }) => {
                columns.append(more)
            }
            (Self::Dates { columns }, Self::Dates { columns: more }) => columns.append(more),
            (Self::Gaps { columns }, Self::Gaps { columns: more })
            | (
                Self::UnseenCategories { columns, .. },
                Self::UnseenCategories { columns: more, .. },
            ) => {
                columns.append(more);
            }
            _ => return false,
        }
        true
    }
}

/// One note for each kind, where the first of that kind stood.
pub(super) fn merge(notes: Vec<Note>) -> Vec<Note> {
    let mut merged: Vec<Note> = Vec::new();
    for mut note in notes {
        if !merged.iter_mut().any(|earlier| earlier.absorb(&mut note)) {
            merged.push(note);
        }
    }
    merged
}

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
    match columns {
        [column] => format!("{} holds dates, which are converted to days", quoted(column)),
        _ => format!("{} hold dates, which are converted to days", several(columns.iter())),
    }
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
