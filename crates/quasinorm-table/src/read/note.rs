//! What a reader skipped, assumed or converted.

use std::fmt;

use crate::text::{counted, listed, quoted};

/// Something about a file that its owner should know. `Display` says it in a sentence.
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
    /// A column repeats an earlier one's name.
    #[non_exhaustive]
    Renamed {
        /// Its number, from 1.
        number: usize,
        /// Its new name.
        name: String,
    },
    /// A column is of no use as an input.
    #[non_exhaustive]
    LeftOut {
        /// Its name.
        column: String,
        /// Why.
        reason: Reason,
    },
    /// A column was read as categories.
    #[non_exhaustive]
    Categories {
        /// Its name.
        column: String,
        /// The categories.
        names: Vec<String>,
    },
    /// A column was read as timestamps.
    #[non_exhaustive]
    Dates {
        /// Its name.
        column: String,
    },
    /// A column has missing cells.
    #[non_exhaustive]
    Gaps {
        /// Its name.
        column: String,
        /// How many.
        cells: usize,
    },
    /// A column has categories that the schema lacks.
    #[non_exhaustive]
    UnseenCategories {
        /// Its name.
        column: String,
        /// How many cells hold one.
        cells: usize,
        /// The first such cell.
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
            Self::NoHeader => "no header was found, so the columns are named by number".into(),
            Self::RowNames => {
                "the header is one name short, so the first column is taken for row names".into()
            }
            Self::Totals { lines } => {
                let lines = listed(lines.iter().map(u64::to_string));
                format!("the totals on these lines are left out: {lines}")
            }
            Self::Renamed { number, name } => {
                format!("column {number} repeats a name, and is called {}", quoted(name))
            }
            Self::LeftOut { column, reason } => {
                format!("{} is left out: {}", quoted(column), reason.of_one())
            }
            Self::Categories { column, names } => match names.len() {
                1 => format!("{} is encoded as {} or not", quoted(column), listed(names)),
                count => {
                    format!(
                        "{} is encoded as {count} categories: {}",
                        quoted(column),
                        listed(names)
                    )
                }
            },
            Self::Dates { column } => {
                format!("{} holds dates, which are converted to days", quoted(column))
            }
            Self::Gaps { column, cells } => {
                format!("{} has {}, filled in", quoted(column), counted(*cells, "missing cell"))
            }
            Self::UnseenCategories { column, cells, first, line } => format!(
                "{} has {} with a category unseen in training (first {} on line {line}), treated as missing",
                quoted(column),
                counted(*cells, "cell"),
                quoted(first)
            ),
        };
        formatter.write_str(&sentence)
    }
}

impl Reason {
    /// The reason, said of one column.
    fn of_one(self) -> &'static str {
        match self {
            Self::Empty => "it is empty",
            Self::Identifier => "it only names or numbers the rows (an id; else use --keep)",
            Self::AmbiguousDates => "its dates or times are not written as 2024-01-31",
            Self::FreeText => "it is text that hardly repeats (names or ids)",
        }
    }
}
