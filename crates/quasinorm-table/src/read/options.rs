//! What a caller can say about a file.

use std::str::FromStr;

use crate::{DateOrder, Decimal, Error};

/// Settles what a file leaves ambiguous. What is not given is found from the file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The separator of delimited text: an ASCII character, but no quote or line end.
    /// A space stands for any run of blanks.
    pub delimiter: Option<u8>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The order of dates that end with the year, such as `01/02/2024`.
    pub date_order: Option<DateOrder>,
    /// The encoding of delimited text, if it is not UTF-8 and has no byte-order mark.
    pub encoding: Option<TextEncoding>,
    /// Cells that mean "missing", such as `-999`, beyond the usual ones.
    pub missing: Vec<String>,
    /// Whether the first row holds names. If it does not, the columns are named 1, 2, and so on.
    pub header: Option<bool>,
    /// The sheet of a workbook, if it is not the first visible one with a table.
    pub sheet: Option<String>,
}

/// A text encoding, parsed from its name: `"windows-1252".parse()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextEncoding(pub(super) &'static encoding_rs::Encoding);

impl FromStr for TextEncoding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let encoding = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        let problem = "no such encoding; try utf-8, utf-16le, windows-1252, latin1 or shift_jis";
        encoding.map(Self).ok_or_else(|| Error::BadOption { problem: problem.into() })
    }
}
