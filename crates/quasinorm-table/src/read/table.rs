//! A file as named columns of cells, one row at a time.

use std::collections::VecDeque;
use std::fmt;
use std::io::Read;
use std::path::Path;

use super::columns::{Columns, Mark};
use super::conventions::OrderEvidence;
use super::format::{self, Source};
use super::layout::Layout;
use super::limits::{MAX_RECORD_BYTES, MIN_ROWS};
use super::names::{Names, column_names, declared_names};
use super::old_review::OldReview;
use super::record::{Record, Records};
use super::{Decimal, Note, Options};
use crate::message;
use crate::message::{Flag, Message, counted};
use crate::{Decision, Error, Notation};

/// The first records decide the layout and the decimal mark: this many, unless they are huge.
const HEAD_RECORDS: usize = 1000;
const HEAD_BYTES: usize = 8 * MAX_RECORD_BYTES;
/// Sorted dates may keep their order open for twelve days, so rows are read ahead until one settles
/// it, as far as this much memory allows.
const LOOKAHEAD_BYTES: usize = 128 << 20;

/// An open file of delimited text or Parquet, or a workbook, whose header has been found.
///
/// It is read once: [for training](Self::read_training), or against a model's schema, either
/// [whole](Self::read_frame) or [in batches](Self::batches).
///
/// ```
/// # #[cfg(feature = "csv")] {
/// use quasinorm_table::{Options, Roles, Table};
///
/// let text = "size;kind;price\n1,5;a;3\nNA;b;4\n2,5;a;5\n3;b;6\n4;a;8\n";
/// let table = Table::from_reader(text.as_bytes(), &Options::default())?;
/// let training = table.read_training(&Roles::default())?;
/// assert_eq!(training.inputs.names(), ["size", "kind"]);
/// assert!(training.inputs.columns()[0].is_gap(1));
///
/// let new = Table::from_reader("kind,size\nb,7\n".as_bytes(), &Options::default())?;
/// let schema = training.schema();
/// let (frame, _notes) = new.read_frame(&schema)?;
/// assert_eq!(schema.encode(&frame)?, [7.0, 0.0, 1.0]);
/// # }
/// # Ok::<(), quasinorm_table::Error>(())
/// ```
#[derive(Debug)]
pub struct Table<'a> {
    pub(super) columns: Columns,
    pub(super) rows: Rows<'a>,
    /// What kind of file it is, in words.
    pub(super) format: Message,
    options: Options,
}

impl<'a> Table<'a> {
    /// Opens a file, or a folder of Parquet files. Its contents tell its format, and its name does not matter.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        Self::from_source(format::open_path(path.as_ref(), options)?, options)
    }

    /// Opens a file's bytes. The input needs no buffer.
    pub fn from_reader(input: impl Read + 'a, options: &Options) -> Result<Self, Error> {
        Self::from_source(format::open(input, options)?, options)
    }

    pub(super) fn from_source(source: Source<'a>, options: &Options) -> Result<Self, Error> {
        let Source { mut records, format, dialect, names: declared } = source;
        let mut head = read_head(records.as_mut())?;
        let mut notes = records.notes();
        let is_declared = declared.is_some();
        let header = if is_declared { None } else { take_header(&mut head, options, &mut notes)? };
        let comments = head.extract_if(.., |record| record.is_comment).count();
        let Names { names, written } = match declared {
            Some(written) => declared_names(written, &mut notes),
            None => column_names(header.as_ref(), &head, dialect.delimiter, &mut notes),
        };
        let mut rows = Rows {
            notes,
            header,
            width: names.len(),
            head: head.into(),
            rest: records,
            skipped: comments,
            is_declared,
        };
        let is_word =
            |cell: &str| Decision::WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word));
        let columns = Columns {
            review: OldReview::find(&names, |column| {
                rows.head().any(|record| is_word(record.word(column)))
            }),
            names,
            has_header: is_declared || rows.header.is_some(),
            written,
            missing: options.missing.clone(),
            dialect,
            marks: Vec::new(),
            notations: Vec::new(),
            orders: rows.weigh_date_orders(options.date_order.is_none())?,
            is_training: true,
            ignores_offsets: false,
            is_before_version_3: false,
        };
        let mut table = Self { columns, rows, format, options: options.clone() };
        table.settle(None);
        if table.columns.marks.contains(&Mark::Known(Decimal::Comma)) {
            table.format = table.format.then(", decimal commas");
        }
        Ok(table)
    }

    /// Settles how the columns are read, given each one's notation in training if there was one.
    pub(super) fn settle(&mut self, trained: Option<&[Notation]>) {
        let head: Vec<&Record> = self.rows.head().filter(|record| !record.is_total).collect();
        self.columns.settle(&head, &self.options, trained);
    }

    /// The columns' names, which are distinct. A column without one is named by its number, from 1.
    pub fn names(&self) -> &[String] {
        &self.columns.names
    }
}

/// The first records.
fn read_head(records: &mut dyn Records) -> Result<Vec<Record>, Error> {
    let mut head = Vec::new();
    let mut record = Record::default();
    let mut size = 0;
    while head.len() < HEAD_RECORDS && size < HEAD_BYTES && records.read(&mut record)? {
        size += record.size();
        head.push(record.clone());
    }
    Ok(head)
}

/// Takes the header, and any titles and units, from the first records.
fn take_header(
    head: &mut Vec<Record>,
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<Option<Record>, Error> {
    if head.is_empty() {
        let problem = format!("the file has no rows; a fit needs at least {MIN_ROWS}").into();
        return Err(Error::BadFile { problem });
    }
    let layout = Layout::find(head, options);
    let mut above: Vec<Record> = head.drain(..layout.first_data).collect();
    let header = layout.header.map(|index| above.remove(index));
    if !above.is_empty() {
        let text = |record: &Record| record.cells().collect::<Vec<_>>().join(" ").trim().to_owned();
        notes.push(Note::SkippedTitles { rows: above.iter().map(text).collect() });
    }
    Ok(header)
}

/// The records that are data.
pub(super) struct Rows<'a> {
    /// What was skipped or assumed so far.
    pub(super) notes: Vec<Note>,
    header: Option<Record>,
    width: usize,
    head: VecDeque<Record>,
    rest: Box<dyn Records + 'a>,
    skipped: usize,
    /// Whether the file says that every record is a row.
    is_declared: bool,
}

impl Rows<'_> {
    /// The number of rows, if the file states it.
    pub(super) fn declared_count(&self) -> Option<usize> {
        self.rest.declared_rows()
    }

    /// Whether there are more rows than this, for which it may pass over them all.
    pub(super) fn are_more_than(&mut self, most: usize) -> Result<bool, Error> {
        let mut count = self.declared_count().unwrap_or(self.head.len());
        while !self.is_declared && count <= most && self.rest.skip()? {
            count += 1;
        }
        Ok(count > most)
    }

    /// The first rows that have not been read.
    pub(super) fn head(&self) -> impl Iterator<Item = &Record> {
        self.head.iter().filter(|record| !self.is_skipped(record)).take(HEAD_RECORDS)
    }

    pub(super) fn note_total(&mut self, line: u64) {
        match self.notes.last_mut() {
            Some(Note::Totals { lines }) => lines.push(line),
            _ => self.notes.push(Note::Totals { lines: vec![line] }),
        }
    }

    /// Whether it is a comment, or a copy of the header.
    fn is_skipped(&self, record: &Record) -> bool {
        let is_header =
            self.header.as_ref().is_some_and(|header| header.cells().eq(record.cells()));
        record.is_comment || is_header
    }

    /// What each column's first rows show of the order of its dates. With `looks_ahead`, later rows
    /// are asked about the columns that those leave open.
    fn weigh_date_orders(&mut self, looks_ahead: bool) -> Result<Vec<OrderEvidence>, Error> {
        let mut orders = vec![OrderEvidence::default(); self.width];
        for record in &self.head {
            orders.iter_mut().zip(0..).for_each(|(order, column)| order.add(record.word(column)));
        }
        let mut open: Vec<usize> =
            (0..self.width).filter(|&column| orders[column].is_open()).collect();
        let mut record = Record::default();
        let mut size = 0;
        while looks_ahead
            && !open.is_empty()
            && size < LOOKAHEAD_BYTES
            && self.rest.read(&mut record)?
        {
            if !record.is_comment {
                open.iter().for_each(|&column| orders[column].add(record.word(column)));
                open.retain(|&column| orders[column].is_open());
            }
            size += size_of::<Record>() + record.size();
            self.head.push_back(record.clone());
        }
        Ok(orders)
    }

    /// Reads the next row of data, and says whether there was one.
    pub(super) fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        let width = self.width;
        loop {
            match self.head.pop_front() {
                Some(next) => *record = next,
                None if self.rest.read(record)? => {}
                None => break,
            }
            if self.is_declared {
                return Ok(true);
            }
            if self.is_skipped(record) {
                self.skipped += 1;
                continue;
            }
            if record.len() < width || (record.len() > width && record.filled_len() > width) {
                let found = if record.len() < width { record.len() } else { record.filled_len() };
                let problem = message![
                    format!("has {}, but the table has {width}", counted(found, "column")),
                    "; mend or remove that line, or give the right ",
                    Flag::Delimiter
                ];
                return Err(Error::BadLine { line: record.line, problem });
            }
            return Ok(true);
        }
        if self.skipped > 0 {
            self.notes.push(Note::SkippedLines { count: std::mem::take(&mut self.skipped) });
        }
        Ok(false)
    }
}

impl fmt::Debug for Rows<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Rows").field("notes", &self.notes).finish_non_exhaustive()
    }
}
