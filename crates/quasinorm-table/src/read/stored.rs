//! The values that typed files hold. Delimited text has none.

use std::fmt;
use std::ops::Range;

use jiff::SignedDuration;

use super::dates::Moment;

/// What a file itself says that a cell is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stored {
    /// It may spell anything, in any dialect.
    Text,
    Gap,
    Number(f64),
    Truth(bool),
    Moment(Moment),
    /// A length of time, or a time of day.
    Duration(SignedDuration),
    /// A formula that was saved without its result. It is an error only if its value is needed.
    Uncalculated,
}

impl Stored {
    /// NaN is a gap.
    pub(super) fn of_number(number: f64) -> Self {
        if number.is_nan() { Self::Gap } else { Self::Number(number) }
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Number(_) | Self::Duration(_))
    }
}

/// Beyond these sizes, a number's zeros are too many to count.
const PLAIN_SIZES: Range<f64> = 1e-7..1e21;

/// The value as delimited text would have it, in a spelling that the readers take.
impl fmt::Display for Stored {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text | Self::Gap => Ok(()),
            Self::Number(number) if number == 0.0 || PLAIN_SIZES.contains(&number.abs()) => {
                write!(formatter, "{number}")
            }
            Self::Number(number) => write!(formatter, "{number:e}"),
            Self::Truth(truth) => formatter.write_str(if truth { "TRUE" } else { "FALSE" }),
            Self::Moment(moment) => moment.fmt(formatter),
            Self::Duration(length) => {
                let sign = if length.is_negative() { "-" } else { "" };
                let length = length.unsigned_abs();
                let [hours, minutes, seconds] = [3600, 60, 1].map(|unit| length.as_secs() / unit);
                let fraction = format!(".{:09}", length.subsec_nanos());
                let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
                write!(
                    formatter,
                    "{sign}{hours:02}:{:02}:{:02}{fraction}",
                    minutes % 60,
                    seconds % 60
                )
            }
            Self::Uncalculated => formatter.write_str("#N/A"),
        }
    }
}

/// How a workbook shows a cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NumberFormat {
    /// One that each spreadsheet program shows in its user's own way, such as the short date.
    BuiltIn(u8),
    Code(std::sync::Arc<str>),
}

/// A workbook's cell that has a number format.
#[derive(Clone, Debug)]
pub(crate) struct Formatted {
    pub(crate) format: NumberFormat,
    /// The number behind it, which for a date counts days from 1900.
    pub(crate) number: Option<f64>,
}
