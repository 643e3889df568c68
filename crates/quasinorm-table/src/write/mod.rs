//! Writing a table again, every row and column in order, with columns of results beside it.

#[cfg(feature = "csv")]
mod delimited;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "xlsx")]
mod workbook;

use std::fmt;
use std::io::Write;
use std::mem::{Discriminant, discriminant};
use std::path::Path;

#[cfg(feature = "csv")]
pub use delimited::inert;

use crate::message;
use crate::message::quoted;
use crate::read::form::Form;
use crate::{Added, Batch, Batches, Checklist, Error};

/// A kind of file to write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Text with the table's own separator. A tab stands in for runs of blanks, and a comma where
    /// the table was not text.
    #[default]
    Text,
    /// Text with tabs as separators.
    TabbedText,
    /// An `.xlsx` workbook with a frozen header and a filter. A row in which an added truth holds is marked.
    Workbook,
    /// Parquet. A Parquet table's columns are copied as they are. Any other column is text, unless a
    /// type holds all that its cells say.
    Parquet,
}

impl Format {
    /// Refuses a number of rows that this format cannot hold.
    pub fn check_rows(self, rows: usize) -> Result<(), Error> {
        /// A sheet's rows, less the header.
        const SHEET_ROWS: usize = (1 << 20) - 1;
        if self == Self::Workbook && rows > SHEET_ROWS {
            let message = format!(
                "the table is over a workbook's limit of {SHEET_ROWS} rows; write .csv or .parquet"
            );
            return Err(Error::OverLimit {
                limit: SHEET_ROWS,
                line: None,
                message: message.into(),
            });
        }
        Ok(())
    }
}

/// How a table is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Style {
    /// The kind of file.
    pub format: Format,
    /// In text, a cell that a spreadsheet would run as a formula gets a leading `'`, unless this is set.
    pub allows_formulas: bool,
    /// Whether text is compressed by gzip.
    pub is_packed: bool,
    /// Whether text has commas as its own separator, decimal points and distinct names, whatever the table had.
    pub is_plain: bool,
    /// Whether a workbook marks just the cell `NAME` where an added `NAME_flagged` holds, and not its whole row.
    pub marks_cells: bool,
}

impl Style {
    /// The style that the ending of a file's name asks for. A name without one is text.
    pub fn of_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let unpacked = name.strip_suffix(".gz");
        let is_packed = unpacked.is_some();
        let extension =
            Path::new(unpacked.unwrap_or(&name)).extension().unwrap_or_default().to_string_lossy();
        let format = match &*extension {
            "tsv" | "tab" => Format::TabbedText,
            "xlsx" if !is_packed => Format::Workbook,
            "parquet" | "pq" if !is_packed => Format::Parquet,
            other if OTHER_FORMATS.contains(&other) => {
                let advice = "; end its name in .csv, .tsv, .csv.gz, .xlsx or .parquet";
                return Err(Error::BadOption {
                    problem: message!["a table cannot be written as ", quoted(&name), advice],
                });
            }
            _ => Format::Text,
        };
        Ok(Self { format, is_packed, ..Self::default() })
    }
}

/// Endings under which text would mislead other programs.
const OTHER_FORMATS: [&str; 19] = [
    "arrow", "bz2", "db", "feather", "html", "json", "jsonl", "ods", "parquet", "pdf", "pkl", "pq",
    "xls", "xlsb", "xlsm", "xlsx", "xz", "zip", "zst",
];

/// Writes a table's batches as they are read, each with added columns.
///
/// ```
/// # #[cfg(feature = "csv")] {
/// use quasinorm_table::{Added, Options, Schema, Style, Table, Writer};
///
/// let table = Table::from_reader("id;size\n007;1,5\n".as_bytes(), &Options::default())?;
/// let batches = table.batches(&Schema::new(Vec::new(), Vec::new()))?;
/// let half = |cells| [("half".to_owned(), Added::Numbers(cells))];
///
/// let mut text = Vec::new();
/// let mut writer = Writer::new(&mut text, Style::default(), &batches, &half(Vec::new()))?;
/// for batch in batches {
///     writer.write(&batch?, &half(vec![0.75]))?;
/// }
/// writer.finish()?;
/// assert_eq!(text, b"id;size;half\n007;1,5;0,75\n");
/// # }
/// # Ok::<(), quasinorm_table::Error>(())
/// ```
pub struct Writer<'a> {
    sink: Box<dyn Sink + 'a>,
    format: Format,
    form: Form,
    added: Vec<Discriminant<Added>>,
    rows: usize,
}

type Output<'a> = Box<dyn Write + Send + 'a>;

/// One format's part of the work. The columns that it is given have been checked.
trait Sink {
    fn write(&mut self, form: &Form, batch: &Batch, added: &[(String, Added)])
    -> Result<(), Error>;
    /// Only a workbook has a place for it.
    fn list(&mut self, _: &Form, _: &Checklist) -> Result<(), Error> {
        Ok(())
    }
    fn finish(self: Box<Self>) -> Result<(), Error>;
}

impl<'a> Writer<'a> {
    /// Starts a file for these `batches`. Of `added`, only the names and the types count.
    pub fn new(
        output: impl Write + Send + 'a,
        style: Style,
        batches: &Batches<'_>,
        added: &[(String, Added)],
    ) -> Result<Self, Error> {
        let form = batches.form();
        if let Some((name, _)) = added.iter().find(|(name, _)| form.names.contains(name)) {
            let problem =
                message!["the table already has a column ", quoted(name), "; rename or remove it"];
            return Err(Error::BadRole { column: name.clone(), problem });
        }
        let output: Output<'a> = Box::new(output);
        let sink: Box<dyn Sink + 'a> = match (style.format, style.is_packed) {
            #[cfg(feature = "csv")]
            (Format::Text | Format::TabbedText, false) => {
                Box::new(delimited::Text::new(output, style, &form, added, Ok)?)
            }
            #[cfg(feature = "gzip")]
            (Format::Text | Format::TabbedText, true) => {
                let packer = flate2::write::GzEncoder::new(output, flate2::Compression::default());
                Box::new(delimited::Text::new(
                    packer,
                    style,
                    &form,
                    added,
                    flate2::write::GzEncoder::finish,
                )?)
            }
            #[cfg(feature = "xlsx")]
            (Format::Workbook, _) => {
                Box::new(workbook::Workbook::new(output, style, &form, added)?)
            }
            #[cfg(feature = "parquet")]
            (Format::Parquet, _) => parquet::sink(output, &form, added)?,
            #[allow(unreachable_patterns, reason = "it is reached only without some feature")]
            _ => {
                return Err(Error::BadOption {
                    problem: "this kind of file needs another cargo feature".into(),
                });
            }
        };
        let added = added.iter().map(|(_, cells)| discriminant(cells)).collect();
        Ok(Self { sink, format: style.format, form, added, rows: 0 })
    }

    /// Writes the next rows. The `added` columns are like the first ones, and as long as the batch.
    pub fn write(&mut self, batch: &Batch, added: &[(String, Added)]) -> Result<(), Error> {
        let rows = batch.inputs().rows();
        let is_alike =
            added.iter().map(|(_, cells)| discriminant(cells)).eq(self.added.iter().copied());
        if !is_alike || !self.form.suits(batch) {
            return Err(Error::BadOption {
                problem: "the columns are not those that the file began with".into(),
            });
        }
        if let Some((name, cells)) = added.iter().find(|(_, cells)| cells.rows() != rows) {
            return Err(Error::WrongLength {
                column: name.clone(),
                found: cells.rows(),
                expected: rows,
            });
        }
        self.rows += rows;
        self.format.check_rows(self.rows)?;
        self.sink.write(&self.form, batch, added)
    }

    /// Gives a workbook the sheet "To check", on which it then opens. Its rows must have been written.
    pub fn list(&mut self, checklist: &Checklist) -> Result<(), Error> {
        self.sink.list(&self.form, checklist)
    }

    /// Ends the file, which is not whole until then.
    pub fn finish(self) -> Result<(), Error> {
        self.sink.finish()
    }
}

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Writer").field("format", &self.format).finish_non_exhaustive()
    }
}

/// The error of a temporary file.
fn no_temporary_room(cause: impl fmt::Display) -> Error {
    let folder = std::env::temp_dir();
    let message = format!(
        "the temporary folder {} has no room for the rows ({cause}); free some, or set TMPDIR",
        folder.display()
    );
    Error::Io { kind: std::io::ErrorKind::StorageFull, message }
}
