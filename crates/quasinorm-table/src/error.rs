use std::io;

use crate::text::{listed, quoted};

/// Why a table was refused. Rows count from 0, and the lines of a file from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A column is not as long as the frame.
    #[error("column {} has {found} rows, but the frame has {expected}", quoted(.column))]
    #[non_exhaustive]
    WrongLength {
        /// The column's name.
        column: String,
        /// Its length.
        found: usize,
        /// The frame's rows.
        expected: usize,
    },
    /// Two columns of a frame, or two categories of a column, have one name.
    #[error("the name {} is given twice", quoted(.name))]
    #[non_exhaustive]
    RepeatedName {
        /// The name.
        name: String,
    },
    /// A number or a timestamp is infinite.
    #[error("row {row} of column {} is infinite; mend it, or mark a gap with NaN", quoted(.column))]
    #[non_exhaustive]
    Infinite {
        /// The column's name.
        column: String,
        /// The first such row.
        row: usize,
    },
    /// A row, or a category's code, points past the end.
    #[error("there is no {what} {index}: there are {count}, counted from 0")]
    #[non_exhaustive]
    OutOfRange {
        /// `row` or `category`.
        what: &'static str,
        /// The one that was asked for.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// A frame or a file lacks one of a schema's inputs.
    #[error("the model needs the column {}{detail}", quoted(.column))]
    #[non_exhaustive]
    MissingColumn {
        /// The input's name.
        column: String,
        /// The rest of the message, on the file's similar names. It may be empty.
        detail: String,
    },
    /// A column holds another type of value than it must.
    #[error("column {} holds {found}, but must hold {expected}", quoted(.column))]
    #[non_exhaustive]
    WrongType {
        /// The column's name.
        column: String,
        /// `numbers`, `timestamps` or `categories`.
        found: &'static str,
        /// What it must hold, in the same words.
        expected: &'static str,
    },
    /// There is no memory for a frame's encoding.
    #[error("{rows} rows of {width} encoded inputs do not fit in memory; encode fewer at a time")]
    #[non_exhaustive]
    OutOfMemory {
        /// The frame's rows.
        rows: usize,
        /// The width of an encoded row.
        width: usize,
    },
    /// No column has this name.
    #[error("{}", unknown_column(.name, .nearest, *.has_header))]
    #[non_exhaustive]
    UnknownColumn {
        /// The name.
        name: String,
        /// A file's most similar names.
        nearest: Vec<String>,
        /// False if a file's columns are only numbered.
        has_header: bool,
    },
    /// The file could not be opened or read.
    #[error("{message}")]
    #[non_exhaustive]
    Io {
        /// The kind of failure.
        kind: io::ErrorKind,
        /// The system's words.
        message: String,
    },
    /// A reading option is not valid, or does not suit the file.
    #[error("{problem}")]
    #[non_exhaustive]
    BadOption {
        /// What is wrong, and what to do about it.
        problem: String,
    },
    /// The file as a whole is no table, or not one of the right shape.
    #[error("{problem}")]
    #[non_exhaustive]
    BadFile {
        /// What is wrong, and what to do about it.
        problem: String,
    },
    /// A line is not a row of the table.
    #[error("line {line} {problem}")]
    #[non_exhaustive]
    BadLine {
        /// The line.
        line: u64,
        /// What is wrong, and what to do about it.
        problem: String,
    },
    /// A cell is ambiguous, or not of its column's type.
    #[error("line {line}, column {}: {} {problem}", quoted(.column), quoted(.cell))]
    #[non_exhaustive]
    BadCell {
        /// The line.
        line: u64,
        /// The column's name.
        column: String,
        /// The cell's text.
        cell: String,
        /// What is wrong, and what to do about it.
        problem: String,
    },
    /// A weight is missing or negative.
    #[error("line {line}: a weight must be a number of at least 0")]
    #[non_exhaustive]
    BadWeight {
        /// The line.
        line: u64,
    },
    /// A column cannot have the role that it was given.
    #[error("{problem}")]
    #[non_exhaustive]
    BadRole {
        /// The column's name.
        column: String,
        /// What is wrong, and what to do about it.
        problem: String,
    },
    /// The error `cause` concerns a target, and not an input.
    #[error("{context}: {cause}")]
    #[non_exhaustive]
    Target {
        /// What the target was read for, in words.
        context: &'static str,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// The file is larger in some way than a reader accepts.
    #[error("{message}")]
    #[non_exhaustive]
    OverLimit {
        /// The limit: a count, or a size in bytes.
        limit: usize,
        /// The line that passed it, if one did.
        line: Option<u64>,
        /// What is over it, and what to do about that.
        message: String,
    },
    /// Too few rows have labels.
    #[error("a fit needs at least {needed} rows with a label in {} (the --target), and there are {found}", listed(.targets))]
    #[non_exhaustive]
    TooFewRows {
        /// The rows that have them.
        found: usize,
        /// The least number.
        needed: usize,
        /// The targets' names.
        targets: Vec<String>,
    },
    /// Every input column was left out.
    #[error("no column is left to predict from: {}", .notes.join("; "))]
    #[non_exhaustive]
    NoInputs {
        /// The notes on the file, which say why.
        notes: Vec<String>,
    },
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io { kind: error.kind(), message: error.to_string() }
    }
}

fn unknown_column(name: &str, nearest: &[String], has_header: bool) -> String {
    let mut message = String::new();
    if !has_header {
        message += "no header was found, so the columns are named by number (if that is wrong, give --header or --delimiter): ";
    }
    message += &format!("no column is named {}", quoted(name));
    if !nearest.is_empty() {
        message += &format!("; the nearest names are {}", listed(nearest));
    }
    message
}
