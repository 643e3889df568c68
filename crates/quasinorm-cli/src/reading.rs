//! The flags that say how to read a table.

use std::path::Path;

use anyhow::{Result, bail};
use quasinorm_table::{DateOrder, Decimal, Table, TextEncoding};

use crate::settings::choice;

/// The flags that settle what a file leaves ambiguous.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading (found from the file unless given)")]
pub(crate) struct Options {
    /// The separator: one character, `tab`, or `space` for runs of blanks
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The decimal mark
    #[arg(long, value_name = "MARK", value_parser = choice::<Decimal>())]
    decimal: Option<Decimal>,
    /// The order of dates such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = choice::<DateOrder>())]
    date_order: Option<DateOrder>,
    /// The text encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<TextEncoding>,
    /// Another cell that means "missing", such as -999; may be repeated
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The first row is data, and columns are named 1, 2, ...
    #[arg(long)]
    no_header: bool,
    /// The first row holds names, even if they look like numbers
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The sheet of a workbook [default: the first visible one with a table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

fn delimiter(text: &str) -> Result<u8> {
    Ok(match text.as_bytes() {
        b"tab" => b'\t',
        b"space" => b' ',
        &[byte] if !b"\"\r\n".contains(&byte) => byte,
        _ => bail!("give one ASCII character, `tab` or `space`"),
    })
}

impl Options {
    /// `-` is standard input.
    pub(crate) fn open(&self, path: &Path) -> Result<Table<'static>, quasinorm_table::Error> {
        if path == Path::new("-") {
            Table::from_reader(std::io::stdin(), &self.to_library())
        } else {
            Table::open(path, &self.to_library())
        }
    }

    pub(crate) fn to_library(&self) -> quasinorm_table::Options {
        let mut options = quasinorm_table::Options::default();
        options.delimiter = self.delimiter;
        options.decimal = self.decimal;
        options.date_order = self.date_order;
        options.encoding = self.encoding;
        options.missing = self.missing.clone();
        options.header = (self.header || self.no_header).then_some(self.header);
        options.sheet = self.sheet.clone();
        options
    }
}

/// The flags that say what the columns are for.
#[derive(clap::Args)]
pub(crate) struct Roles {
    /// The column to predict, of numbers or classes; may be repeated [default: the last, or the one that the table is a review of]
    #[arg(long, short, value_name = "NAME")]
    target: Vec<String>,
    /// A column to leave out; may be repeated
    #[arg(long, value_name = "NAME")]
    drop: Vec<String>,
    /// A column to treat as categories, or a target as classes, even if it holds numbers; may be repeated
    #[arg(long, value_name = "NAME")]
    categorical: Vec<String>,
    /// A column to use, even if it looks like an id or like a review's; may be repeated
    #[arg(long, value_name = "NAME")]
    keep: Vec<String>,
    /// A column of row weights
    #[arg(long, value_name = "NAME")]
    weights: Option<String>,
    /// A column of subjects, sites or the like: measure the error on new ones
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// A column of dates or counters: measure the error on later rows
    #[arg(long, value_name = "NAME")]
    time: Option<String>,
}

impl Roles {
    pub(crate) fn to_library(&self) -> quasinorm_table::Roles {
        let mut roles = quasinorm_table::Roles::default();
        roles.targets = self.target.clone();
        roles.drop = self.drop.clone();
        roles.categorical = self.categorical.clone();
        roles.keep = self.keep.clone();
        roles.weights = self.weights.clone();
        roles.group = self.group.clone();
        roles.time = self.time.clone();
        roles
    }
}
