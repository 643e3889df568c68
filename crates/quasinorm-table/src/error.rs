use std::{fmt, io};

use crate::message;
use crate::message::{Flag, Message, Part, listed, quoted};

/// Why a table was refused. Rows count from 0, and the lines of a file from 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A column is not as long as the frame.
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
    #[non_exhaustive]
    RepeatedName {
        /// The name.
        name: String,
    },
    /// A number or a timestamp is infinite.
    #[non_exhaustive]
    Infinite {
        /// The column's name.
        column: String,
        /// The first such row.
        row: usize,
    },
    /// A row, or a category's code, points past the end.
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
    #[non_exhaustive]
    MissingColumn {
        /// The input's name.
        column: String,
        /// The rest of the message, on the file's similar names. It may be empty.
        detail: Message,
    },
    /// A column holds another type of value than it must.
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
    #[non_exhaustive]
    OutOfMemory {
        /// The frame's rows.
        rows: usize,
        /// The width of an encoded row.
        width: usize,
    },
    /// No column has this name.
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
    #[non_exhaustive]
    Io {
        /// The kind of failure.
        kind: io::ErrorKind,
        /// The system's words.
        message: String,
    },
    /// A reading option is not valid, or does not suit the file.
    #[non_exhaustive]
    BadOption {
        /// What is wrong, and what to do about it.
        problem: Message,
    },
    /// The file as a whole is no table, or not one of the right shape.
    #[non_exhaustive]
    BadFile {
        /// What is wrong, and what to do about it.
        problem: Message,
    },
    /// A line is not a row of the table.
    #[non_exhaustive]
    BadLine {
        /// The line.
        line: u64,
        /// What is wrong, and what to do about it.
        problem: Message,
    },
    /// A cell is ambiguous, or not of its column's type.
    #[non_exhaustive]
    BadCell {
        /// The line.
        line: u64,
        /// The column's name.
        column: String,
        /// The cell's text.
        cell: String,
        /// What is wrong, and what to do about it.
        problem: Message,
    },
    /// A weight is missing or negative.
    #[non_exhaustive]
    BadWeight {
        /// The line.
        line: u64,
    },
    /// A column cannot have the role that it was given.
    #[non_exhaustive]
    BadRole {
        /// The column's name.
        column: String,
        /// What is wrong, and what to do about it.
        problem: Message,
    },
    /// The error `cause` concerns a target, and not an input.
    #[non_exhaustive]
    Target {
        /// What the target was read for, in words.
        context: Message,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// The file is larger in some way than a reader accepts.
    #[non_exhaustive]
    OverLimit {
        /// The limit: a count, or a size in bytes.
        limit: usize,
        /// The line that passed it, if one did.
        line: Option<u64>,
        /// What is over it, and what to do about that.
        message: Message,
    },
    /// Too few rows have labels.
    #[non_exhaustive]
    TooFewRows {
        /// The rows that have them.
        found: usize,
        /// The least number.
        needed: usize,
        /// The target's name.
        target: String,
    },
    /// Several columns cannot be read.
    #[non_exhaustive]
    Several {
        /// One error for each.
        errors: Vec<Error>,
    },
    /// Every input column was left out, some of them for want of an option.
    #[non_exhaustive]
    NoInputs {
        /// The notes on the file, which say why.
        notes: Vec<Message>,
    },
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io { kind: error.kind(), message: error.to_string() }
    }
}

impl Error {
    /// These errors as one, if there are any.
    pub(crate) fn all(mut errors: Vec<Self>) -> Result<(), Self> {
        if errors.len() > 1 {
            Err(Self::Several { errors })
        } else {
            errors.pop().map_or(Ok(()), Err)
        }
    }

    /// The error, as a sentence.
    pub fn message(&self) -> Message {
        match self.clone() {
            Self::WrongLength { column, found, expected } => message![
                "column ",
                quoted(&column),
                format!(" has {found} rows, but the frame has {expected}")
            ],
            Self::RepeatedName { name } => message!["the name ", quoted(&name), " is given twice"],
            Self::Infinite { column, row } => message![
                format!("row {row} of column "),
                quoted(&column),
                " is infinite; mend it, or mark a gap with NaN"
            ],
            Self::OutOfRange { what, index, count } => {
                format!("there is no {what} {index}: there are {count}, counted from 0").into()
            }
            Self::MissingColumn { column, detail } => {
                message!["the model needs the column ", quoted(&column), detail]
            }
            Self::WrongType { column, found, expected } => {
                message!["column ", quoted(&column), " holds ", found, ", but must hold ", expected]
            }
            Self::OutOfMemory { rows, width } => message![
                format!("{rows} rows of {width} encoded inputs do not fit in memory"),
                "; encode fewer at a time"
            ],
            Self::UnknownColumn { name, nearest, has_header } => {
                unknown_column(&name, &nearest, has_header)
            }
            Self::Io { message, .. } => message.into(),
            Self::BadOption { problem }
            | Self::BadFile { problem }
            | Self::BadRole { problem, .. }
            | Self::OverLimit { message: problem, .. } => problem,
            Self::BadLine { line, problem } => message![Part::Line(line), " ", problem],
            Self::BadCell { line, column, cell, problem } => {
                message![
                    Part::Line(line),
                    ", column ",
                    quoted(&column),
                    ": ",
                    quoted(&cell),
                    " ",
                    problem
                ]
            }
            Self::BadWeight { line } => {
                message![Part::Line(line), ": a weight must be a number of at least 0"]
            }
            Self::Target { context, cause } => message![context, ": ", cause.message()],
            Self::TooFewRows { found, needed, target } => message![
                format!("a fit needs at least {needed} rows with a label in "),
                quoted(&target),
                " (the ",
                Flag::Target,
                format!("), and there are {found}")
            ],
            Self::Several { errors } => message![
                format!("{} columns cannot be read:\n  ", errors.len()),
                Message::join(errors.iter().map(Self::message), "\n  ")
            ],
            Self::NoInputs { notes } => {
                message!["no column is left to predict from: ", Message::join(notes, "; ")]
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(formatter)
    }
}

impl std::error::Error for Error {}

fn unknown_column(name: &str, nearest: &[String], has_header: bool) -> Message {
    let mut message = message!["no column is named ", quoted(name)];
    if !has_header {
        message = message![
            "no header was found, so the columns are named by number (if that is wrong, give ",
            Flag::Header,
            " or ",
            Flag::Delimiter,
            "): ",
            message
        ];
    }
    if !nearest.is_empty() {
        message = message![message, "; the nearest names are ", listed(nearest)];
    }
    message
}
