//! Telling what kind of file some bytes are, and opening its records.

use std::io::{Cursor, Read};

use super::Options;
use super::record::{Records, Stored};
use crate::Error;
use crate::text::quoted;

/// How an `.xlsx` workbook starts, as any zip archive does.
const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
/// How an `.xls` workbook starts, and an encrypted `.xlsx`.
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0";

/// A file's records, and what kind of file it is.
pub(super) struct Source<'a> {
    pub(super) records: Box<dyn Records + 'a>,
    /// The kind, in words.
    pub(super) format: String,
    pub(super) dialect: Dialect,
}

/// How a file is written, so that another can be written alike.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dialect {
    /// Only delimited text has one.
    pub(crate) delimiter: Option<u8>,
    /// Whether it has a byte-order mark, or another encoding than UTF-8.
    pub(crate) needs_mark: bool,
    /// Each column's type, if the file declares them. Its first record is then the header, and
    /// every other one is a row.
    pub(crate) declared: Option<Vec<Stored>>,
}

pub(super) fn open<'a>(mut input: impl Read + 'a, options: &Options) -> Result<Source<'a>, Error> {
    let mut signature = Vec::new();
    input.by_ref().take(ZIP_SIGNATURE.len() as u64).read_to_end(&mut signature)?;
    if signature == COMPOUND_FILE_SIGNATURE {
        let problem = "this is an old or encrypted Excel file; save it as .xlsx or CSV".into();
        return Err(Error::BadFile { problem });
    }
    let is_workbook = signature == ZIP_SIGNATURE;
    let input = Cursor::new(signature).chain(input);
    if is_workbook {
        return open_workbook(input, options);
    }
    if options.sheet.is_some() {
        return Err(Error::BadOption { problem: "--sheet applies only to an .xlsx file".into() });
    }
    open_text(input, options)
}

#[cfg(feature = "xlsx")]
fn open_workbook<'a>(input: impl Read, options: &Options) -> Result<Source<'a>, Error> {
    let sheet = super::sheet::open(input, options.sheet.as_deref())?;
    let format = format!("sheet {}", quoted(&sheet.name));
    Ok(Source { records: Box::new(sheet), format, dialect: Dialect::default() })
}

#[cfg(not(feature = "xlsx"))]
fn open_workbook<'a>(_: impl Read, _: &Options) -> Result<Source<'a>, Error> {
    Err(Error::BadFile { problem: "a workbook needs the cargo feature `xlsx`".into() })
}

#[cfg(feature = "csv")]
fn open_text<'a>(input: impl Read + 'a, options: &Options) -> Result<Source<'a>, Error> {
    let text = super::delimited::open(input, options)?;
    let delimiter = text.delimiter;
    let separator = match delimiter {
        b',' => "comma".into(),
        b';' => "semicolon".into(),
        b'\t' => "tab".into(),
        b' ' => "space".into(),
        other => quoted(&char::from(other).to_string()),
    };
    let format = format!("{separator}-separated");
    Ok(Source {
        records: Box::new(text),
        format,
        dialect: Dialect { delimiter: Some(delimiter), ..Dialect::default() },
    })
}

#[cfg(not(feature = "csv"))]
fn open_text<'a>(_: impl Read, _: &Options) -> Result<Source<'a>, Error> {
    Err(Error::BadFile { problem: "delimited text needs the cargo feature `csv`".into() })
}
