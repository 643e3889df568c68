//! Limits, well above real use, that keep a damaged file from taking all the memory.
//! docs/command-line.md lists them.

use std::io::Read;

use crate::Error;
use crate::message;
use crate::message::Part;

pub(super) const MAX_COLUMNS: usize = 10_000;
pub(super) const MAX_INPUT_COLUMNS: usize = 5000;
pub(super) const MAX_FIELD_BYTES: usize = 65_536;
pub(super) const MAX_RECORD_BYTES: usize = 1 << 20;
/// In a column. Those that first occur after so many others are pooled.
pub(super) const MAX_CATEGORIES: usize = 1_000_000;
/// Rows times input columns, in a table for training.
pub(super) const MAX_VALUES: usize = 500_000_000;

/// The fewest rows that the estimator fits. The reader can say better why there are too few.
pub(super) const MIN_ROWS: usize = 5;

pub(super) fn too_many_columns(line: u64) -> Error {
    let message =
        message![Part::Line(line), format!(" is over the limit of {MAX_COLUMNS} columns")];
    Error::OverLimit { limit: MAX_COLUMNS, line: Some(line), message }
}

/// The message ends with `advice`.
pub(super) fn field_too_long(line: u64, advice: &str) -> Error {
    let message = message![
        Part::Line(line),
        format!(" has a field over the limit of {MAX_FIELD_BYTES} bytes{advice}")
    ];
    Error::OverLimit { limit: MAX_FIELD_BYTES, line: Some(line), message }
}

pub(super) fn too_many_values(line: Option<u64>) -> Error {
    let message =
        format!("the table is over the limit of {MAX_VALUES} values; fit a sample of it").into();
    Error::OverLimit { limit: MAX_VALUES, line, message }
}

pub(super) fn out_of_memory(line: u64) -> Error {
    let message =
        message!["the memory is full at ", Part::Line(line), "; fit a sample of the table"];
    Error::OverLimit { limit: MAX_VALUES, line: Some(line), message }
}

/// All of a stream, unless it has more bytes than the `limit`.
pub(super) fn read_up_to(
    input: impl Read,
    limit: usize,
    message: &'static str,
) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    input.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limit {
        return Err(Error::OverLimit { limit, line: None, message: message.into() });
    }
    Ok(bytes)
}
