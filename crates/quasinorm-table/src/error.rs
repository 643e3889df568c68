use crate::text::quoted;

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
    /// A frame lacks one of a schema's inputs.
    #[error("the model needs the column {}", quoted(.column))]
    #[non_exhaustive]
    MissingColumn {
        /// The input's name.
        column: String,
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
}
