//! A file as named columns of cells, one row at a time.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::cell::{Cell, Decimal, date, evident_decimal, is_missing, is_number, number};
use super::layout::Layout;
use super::names::column_names;
use super::record::{Record, Records};
use super::{MAX_RECORD_BYTES, Options, delimited, sheet};
use crate::text::{counted, listed, quoted};

/// How many records decide the layout and the decimal mark.
const HEAD: usize = 1000;

pub(crate) struct Table {
    pub(crate) names: Vec<String>,
    /// What kind of file it is, in words.
    pub(crate) format: String,
    /// What was skipped or assumed.
    pub(crate) notes: Vec<String>,
    pub(super) header: Option<Record>,
    /// Whether the first column has no name of its own, as a column of row names has not.
    pub(super) has_row_names: bool,
    pub(super) missing: Vec<String>,
    /// Each column's decimal mark, where it is known.
    decimals: Vec<Option<Decimal>>,
    /// Whether a point may stand between thousands, in each column whose mark is not known.
    doubts_points: Vec<bool>,
    head: VecDeque<Record>,
    rest: Box<dyn Records>,
    skipped: usize,
}

impl Table {
    /// `-` is standard input.
    pub(crate) fn open(path: &Path, options: &Options) -> Result<Self> {
        if path == Path::new("-") {
            Self::new(std::io::stdin(), options)
        } else {
            Self::new(File::open(path)?, options)
        }
    }

    pub(super) fn new(mut input: impl Read + 'static, options: &Options) -> Result<Self> {
        let mut magic = Vec::new();
        input.by_ref().take(4).read_to_end(&mut magic)?;
        ensure!(
            magic != b"\xD0\xCF\x11\xE0",
            "this is an old or encrypted Excel file; save it as .xlsx or CSV"
        );
        let is_workbook = magic == b"PK\x03\x04";
        let input = Cursor::new(magic).chain(input);
        if is_workbook {
            let sheet = sheet::open(input, options.sheet.as_deref())?;
            return Self::of_records(
                format!("sheet {}", quoted(&sheet.name)),
                Box::new(sheet),
                None,
                options,
            );
        }
        ensure!(options.sheet.is_none(), "--sheet applies only to an .xlsx file");
        let text = delimited::open(input, options)?;
        let delimiter = text.delimiter;
        let separator = match delimiter {
            b',' => "comma".into(),
            b';' => "semicolon".into(),
            b'\t' => "tab".into(),
            b' ' => "space".into(),
            other => quoted(&char::from(other).to_string()),
        };
        Self::of_records(format!("{separator}-separated"), Box::new(text), Some(delimiter), options)
    }

    fn of_records(
        mut format: String,
        mut rest: Box<dyn Records>,
        delimiter: Option<u8>,
        options: &Options,
    ) -> Result<Self> {
        let (mut head, mut record, mut size) = (Vec::new(), Record::default(), 0);
        while head.len() < HEAD && size < 8 * MAX_RECORD_BYTES && rest.read(&mut record)? {
            size += record.size();
            head.push(record.clone());
        }
        ensure!(
            !head.is_empty(),
            "the file has no rows; a fit needs at least {}",
            quasinorm::Regressor::MIN_ROWS
        );

        let layout = Layout::find(&head, options);
        let header = layout.header.map(|index| head[index].clone());
        let mut notes = Vec::new();
        let skipped: Vec<String> = (0..layout.first_data)
            .filter(|&index| layout.header != Some(index))
            .map(|index| head[index].cells().collect::<Vec<_>>().join(" ").trim().to_owned())
            .collect();
        if !skipped.is_empty() {
            notes.push(format!("skipped above the data, as titles or units: {}", listed(skipped)));
        }
        head.drain(..layout.first_data);
        let (names, has_row_names) = column_names(header.as_ref(), &head, delimiter, &mut notes);

        let of_column = |column| evident_decimal(head.iter().map(|record| record.get(column)));
        let evident: Vec<Option<Decimal>> = (0..names.len()).map(of_column).collect();
        let shared = evident
            .iter()
            .flatten()
            .next()
            .copied()
            .filter(|mark| evident.iter().flatten().all(|other| other == mark));
        let decimals: Vec<_> =
            evident.iter().map(|own| options.decimal.or(*own).or(shared)).collect();
        if decimals.contains(&Some(Decimal::Comma)) {
            format.push_str(", decimal commas");
        }
        // Files with semicolons often group by points, and so does a column that goes 900, 1.000.
        let is_hundreds =
            |cell: &str| cell.len() == 3 && cell.bytes().all(|byte| byte.is_ascii_digit());
        let is_doubtful = |column| {
            delimiter == Some(b';') || head.iter().any(|record| is_hundreds(record.get(column)))
        };
        let doubts_points = (0..names.len()).map(is_doubtful).collect();
        let missing = options.missing.clone();
        Ok(Self {
            names,
            format,
            notes,
            header,
            has_row_names,
            missing,
            decimals,
            doubts_points,
            head: head.into(),
            rest,
            skipped: 0,
        })
    }

    /// Reads the next row of data, and says whether there was one.
    pub(crate) fn read(&mut self, record: &mut Record) -> Result<bool> {
        loop {
            match self.head.pop_front() {
                Some(next) => *record = next,
                None if self.rest.read(record)? => {}
                None => break,
            }
            let width = self.names.len();
            let is_comment = width > 1 && record.len() != width && record.get(0).starts_with("# ");
            if is_comment
                || self.header.as_ref().is_some_and(|header| header.cells().eq(record.cells()))
            {
                self.skipped += 1;
                continue;
            }
            ensure!(
                record.len() >= width && record.filled_len() <= width,
                "line {} has {}, but the table has {width}; mend or remove that line, or give the right --delimiter",
                record.line,
                counted(
                    if record.len() < width { record.len() } else { record.filled_len() },
                    "column"
                ),
            );
            return Ok(true);
        }
        if self.skipped > 0 {
            self.notes.push(format!(
                "{} of comments or repeated headers skipped",
                counted(std::mem::take(&mut self.skipped), "line")
            ));
        }
        Ok(false)
    }

    pub(super) fn cell(&self, record: &Record, column: usize) -> Result<Cell> {
        let text = record.get(column);
        let decimal = self.decimals[column];
        let value = match decimal {
            Some(decimal) => number(text, decimal),
            None if !text.contains(',') && !self.doubts_points[column] => {
                number(text, Decimal::Point)
            }
            None => match (number(text, Decimal::Point), number(text, Decimal::Comma)) {
                (Some(a), Some(b)) if a != b => bail!(
                    "{} could be {a} or {b}; settle it with --decimal point or --decimal comma",
                    self.locate(record, column)
                ),
                (a, b) => a.or(b),
            },
        };
        let is_marker = |marker: &String| {
            marker == text || (value.is_some() && number(marker, Decimal::Point) == value)
        };
        Ok(match value {
            _ if self.missing.iter().any(is_marker) => Cell::Missing,
            Some(value) => Cell::Number(value),
            None if is_missing(text) => Cell::Missing,
            None => date(text).map_or(Cell::Text, Cell::Date),
        })
    }

    /// A number, or `None` if it is missing.
    pub(super) fn number(&self, record: &Record, column: usize) -> Result<Option<f64>> {
        match self.cell(record, column)? {
            Cell::Missing => Ok(None),
            Cell::Number(value) => Ok(Some(value)),
            _ => bail!(self.stray(record, column, "a number")),
        }
    }

    pub(super) fn stray(&self, record: &Record, column: usize, expected: &str) -> String {
        let remedy = if expected == "a number" && is_number(record.get(column)) {
            "give the right --decimal"
        } else {
            "name it with --missing"
        };
        format!("{} is not {expected}; mend it, or {remedy}", self.locate(record, column))
    }

    fn locate(&self, record: &Record, column: usize) -> String {
        format!(
            "line {}, column {}: {}",
            record.line,
            quoted(&self.names[column]),
            quoted(record.get(column))
        )
    }

    pub(super) fn find(&self, name: &str) -> Result<usize> {
        let found = super::names::find(&self.names, name);
        if self.header.is_some() {
            found
        } else {
            found.context("no header was found, so the columns are named by number (if that is wrong, give --header or --delimiter)")
        }
    }
}
