//! Telling what kind of file some bytes are, and opening its records.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use super::Options;
use super::limits::{MAX_COLUMNS, too_many_columns};
use super::record::Records;
use crate::Error;
use crate::message;
use crate::message::{Flag, Message, quoted};

/// How a zip archive starts, and so an `.xlsx` or `.ods` workbook.
const ZIP: &[u8] = b"PK\x03\x04";
/// How an `.xls` workbook starts, and an encrypted `.xlsx`.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
const GZIP: &[u8] = b"\x1F\x8B";
/// Its last byte opens the first page, and tells it from a column named `PAR1`.
const PARQUET: &[u8] = b"PAR1\x15";
/// Other kinds of file that people keep tables in.
const UNREAD: [(&[u8], &str); 8] = [
    (b"BZh91AY&", "a bzip2 file"),
    (b"\xFD7zXZ\0", "an xz file"),
    (b"\x28\xB5\x2F\xFD", "a Zstandard file"),
    (b"7z\xBC\xAF", "a 7-Zip archive"),
    (b"Rar!\x1A", "a RAR archive"),
    (b"ARROW1\0", "an Arrow or Feather file"),
    (b"SQLite f", "an SQLite database"),
    (b"%PDF-", "a PDF document"),
];
const SIGNATURE_BYTES: u64 = 8;

/// A file's records, and what kind of file it is.
pub(super) struct Source<'a> {
    pub(super) records: Box<dyn Records + 'a>,
    /// The kind, in words.
    pub(super) format: Message,
    pub(super) dialect: Dialect,
    /// The columns' names, if the file declares them. Every record is then a row.
    pub(super) names: Option<Vec<String>>,
}

/// How a file is written, so that another can be written alike.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dialect {
    /// Only delimited text has one.
    pub(crate) delimiter: Option<u8>,
    /// Whether it has a byte-order mark, or another encoding than UTF-8.
    pub(crate) needs_mark: bool,
    /// Whether its lines end in CRLF.
    pub(crate) has_returns: bool,
    /// For each of a Parquet file's columns of durations, how many of its units make a second.
    pub(super) ticks_a_second: Vec<Option<u32>>,
    /// Where a Parquet table's columns can be copied from.
    #[cfg(feature = "parquet")]
    pub(crate) dataset: Option<std::sync::Arc<super::parquet::Dataset>>,
}

impl<'a> Source<'a> {
    pub(super) fn new(records: impl Records + 'a, format: impl Into<Message>) -> Self {
        Self {
            records: Box::new(records),
            format: format.into(),
            dialect: Dialect::default(),
            names: None,
        }
    }

    /// The source of a table that declares its columns.
    pub(super) fn declared(
        records: impl Records + 'a,
        format: &'static str,
        names: Vec<String>,
    ) -> Result<Self, Error> {
        match names.len() {
            0 => Err(Error::BadFile { problem: "the table has no columns".into() }),
            1..=MAX_COLUMNS => Ok(Self { names: Some(names), ..Self::new(records, format) }),
            _ => Err(too_many_columns(1)),
        }
    }

    /// The same, from inside an archive of this kind.
    pub(super) fn within(self, archive: &'static str) -> Self {
        Self { format: message![archive, ", ", self.format], ..self }
    }
}

/// Parquet is read in place, and anything else as a stream.
pub(super) fn open_path<'a>(path: &Path, options: &Options) -> Result<Source<'a>, Error> {
    #[cfg(feature = "parquet")]
    if path.is_dir() || (path.is_file() && signature(&mut File::open(path)?)?.starts_with(PARQUET))
    {
        refuse_sheet(options)?;
        return super::parquet::open_path(path);
    }
    open(File::open(path)?, options)
}

pub(super) fn open<'a>(mut input: impl Read + 'a, options: &Options) -> Result<Source<'a>, Error> {
    let signature = signature(&mut input)?;
    let is_packed = signature.starts_with(GZIP);
    let input = Cursor::new(signature).chain(input);
    if !is_packed {
        return open_unpacked(Box::new(input), options, true);
    }
    #[cfg(feature = "gzip")]
    return Ok(
        open_unpacked(Box::new(super::gzip::Unpacked::new(input)), options, false)?.within("gzip")
    );
    #[cfg(not(feature = "gzip"))]
    Err(needs_feature("gzip"))
}

fn signature(input: &mut impl Read) -> Result<Vec<u8>, Error> {
    let mut signature = Vec::new();
    input.take(SIGNATURE_BYTES).read_to_end(&mut signature)?;
    Ok(signature)
}

/// Only the outermost file may be an archive, since one can be made to hold itself.
fn open_unpacked<'a>(
    mut input: Box<dyn Read + 'a>,
    options: &Options,
    is_outermost: bool,
) -> Result<Source<'a>, Error> {
    let signature = signature(&mut input)?;
    if let Some((_, kind)) = UNREAD.iter().find(|(start, _)| signature.starts_with(start)) {
        let problem =
            message!["this is ", *kind, ", which is not read; give CSV, .xlsx or Parquet"];
        return Err(Error::BadFile { problem });
    }
    let input = Cursor::new(signature.clone()).chain(input);
    if signature.starts_with(ZIP) || signature.starts_with(COMPOUND_FILE) {
        return open_container(input, options, is_outermost);
    }
    refuse_sheet(options)?;
    if signature.starts_with(PARQUET) {
        #[cfg(feature = "parquet")]
        return super::parquet::open_stream(input);
        #[cfg(not(feature = "parquet"))]
        return Err(needs_feature("parquet"));
    }
    let mut source = open_text(input, options)?;
    source.dialect.needs_mark =
        options.encoding.is_some_and(|encoding| encoding.0 != encoding_rs::UTF_8)
            || encoding_rs::Encoding::for_bom(&signature).is_some();
    Ok(source)
}

fn refuse_sheet(options: &Options) -> Result<(), Error> {
    match options.sheet {
        Some(_) => Err(Error::BadOption {
            problem: message![Flag::Sheet, " applies only to a workbook, such as an .xlsx file"],
        }),
        None => Ok(()),
    }
}

#[cfg(not(all(feature = "gzip", feature = "parquet", feature = "xlsx")))]
fn needs_feature(feature: &'static str) -> Error {
    Error::BadFile {
        problem: message!["this kind of file needs the cargo feature `", feature, "`"],
    }
}

/// A workbook, or a zip archive of one table.
#[cfg(feature = "xlsx")]
fn open_container<'a>(
    input: impl Read,
    options: &Options,
    is_outermost: bool,
) -> Result<Source<'a>, Error> {
    let bytes = super::archive::read_whole(input)?;
    if is_outermost && let Some(table) = super::archive::only_file(&bytes)? {
        return Ok(open_unpacked(Box::new(Cursor::new(table)), options, false)?.within("zip"));
    }
    let sheet = super::sheet::open(&bytes, options.sheet.as_deref())?;
    let format = message!["sheet ", quoted(&sheet.name)];
    Ok(Source::new(sheet, format))
}

#[cfg(not(feature = "xlsx"))]
fn open_container<'a>(_: impl Read, _: &Options, _: bool) -> Result<Source<'a>, Error> {
    Err(needs_feature("xlsx"))
}

#[cfg(feature = "csv")]
fn open_text<'a>(input: impl Read + 'a, options: &Options) -> Result<Source<'a>, Error> {
    let text = super::delimited::open(input, options)?;
    let (delimiter, has_returns) = (text.delimiter, text.has_returns);
    let separator = match delimiter {
        b',' => "comma".into(),
        b';' => "semicolon".into(),
        b'\t' => "tab".into(),
        b' ' => "space".into(),
        other => quoted(&char::from(other).to_string()),
    };
    let mut source = Source::new(text, separator.then("-separated"));
    source.dialect = Dialect { delimiter: Some(delimiter), has_returns, ..source.dialect };
    Ok(source)
}

#[cfg(not(feature = "csv"))]
fn open_text<'a>(_: impl Read, _: &Options) -> Result<Source<'a>, Error> {
    Err(needs_feature("csv"))
}
