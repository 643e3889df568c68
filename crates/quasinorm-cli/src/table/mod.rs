//! Tables as people save them. Bytes become records (`delimited`, `sheet`), records become named
//! columns of cells (`layout`, `reader`), and cells become numbers (`learn`, `encode`).

mod cell;
mod delimited;
mod encode;
#[cfg(test)]
mod fuzz;
mod layout;
mod learn;
mod names;
mod reader;
mod record;
mod roles;
mod sheet;
mod tally;
mod totals;

pub(crate) use cell::is_number;
pub(crate) use encode::Encoder;
pub(crate) use learn::Training;
pub(crate) use reader::Table;
pub(crate) use record::Record;
pub(crate) use roles::Roles;

use anyhow::{Context, Result, bail};
use cell::Decimal;
use encoding_rs::Encoding;

/// Limits, well above real use. docs/command-line.md lists them.
const MAX_COLUMNS: usize = 10_000;
const MAX_FIELD_BYTES: usize = 65_536;
const MAX_RECORD_BYTES: usize = 1 << 20;
const MAX_CATEGORIES: usize = 1000;
const MAX_VALUES: usize = 500_000_000;

/// The flags that settle what a file leaves ambiguous.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Reading (found from the file unless given)")]
pub(crate) struct Options {
    /// The separator: one character, `tab`, or `space` for runs of blanks
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The decimal mark
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// The text encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// Another cell that means "missing", such as -999; may be repeated
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub(crate) missing: Vec<String>,
    /// The first row is data, and columns are named 1, 2, ...
    #[arg(long)]
    no_header: bool,
    /// The first row holds names, even if they look like numbers
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The sheet of an .xlsx file [default: the first visible one]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

fn delimiter(text: &str) -> Result<u8> {
    Ok(match text.as_bytes() {
        b"tab" | b"\\t" => b'\t',
        b"space" | b"whitespace" => b' ',
        b"comma" => b',',
        b"semicolon" => b';',
        &[byte] if !b"\"\r\n".contains(&byte) => byte,
        _ => bail!("give one ASCII character, `tab` or `space`"),
    })
}

fn encoding(label: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .context("try utf-8, utf-16le, windows-1252, latin1 or shift_jis")
}
