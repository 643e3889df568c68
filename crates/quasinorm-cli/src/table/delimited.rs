//! Records from delimited text.

use std::io::{BufRead, BufReader, Cursor, Read};

use anyhow::{Result, bail, ensure};
use csv_core::ReadRecordResult;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cell::{Decimal, is_number};
use super::record::{Record, Records};
use super::{MAX_COLUMNS, MAX_FIELD_BYTES, MAX_RECORD_BYTES, Options};

pub(super) struct Delimited<R> {
    input: R,
    parser: csv_core::Reader,
    pub(super) delimiter: u8,
    /// A decoder marks bad bytes with U+FFFD, where plain UTF-8 passes them on.
    is_decoded: bool,
    lines: Lines,
    fields: Vec<u8>,
    ends: Vec<usize>,
}

/// Counts LF, CRLF and CR alike.
struct Lines {
    current: u64,
    after_return: bool,
}

impl Lines {
    fn pass(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.current += u64::from(byte == b'\r' || (byte == b'\n' && !self.after_return));
            self.after_return = byte == b'\r';
        }
    }
}

/// Turns tabs into spaces, if it is told to.
struct Blanks<R>(R, bool);

impl<R: Read> Read for Blanks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.0.read(buffer)?;
        if self.1 {
            buffer[..count].iter_mut().filter(|byte| **byte == b'\t').for_each(|byte| *byte = b' ');
        }
        Ok(count)
    }
}

pub(super) fn open(
    input: impl Read + 'static,
    options: &Options,
) -> Result<Delimited<impl BufRead + 'static>> {
    let mut text = DecodeReaderBytesBuilder::new()
        .encoding(options.encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input);
    let mut head = Vec::new();
    text.by_ref().take(2 * MAX_RECORD_BYTES as u64).read_to_end(&mut head)?;
    // A decimal comma can share a file with separating commas only inside quotes.
    let may_be_comma = options.decimal != Some(Decimal::Comma) || head.contains(&b'"');
    let delimiter = options.delimiter.unwrap_or_else(|| likeliest_delimiter(&head, may_be_comma));
    Ok(Delimited {
        is_decoded: options.encoding.is_some(),
        ..records(Cursor::new(head).chain(text), delimiter)
    })
}

fn records<R: Read>(input: R, delimiter: u8) -> Delimited<BufReader<Blanks<R>>> {
    Delimited {
        input: BufReader::with_capacity(1 << 16, Blanks(input, delimiter == b' ')),
        parser: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
        delimiter,
        is_decoded: false,
        lines: Lines { current: 1, after_return: false },
        fields: vec![0; MAX_RECORD_BYTES],
        // In a run of blanks, each ends a field.
        ends: vec![0; 20 * MAX_COLUMNS],
    }
}

/// The delimiter under which the first rows have one width, and most of their cells are numbers.
fn likeliest_delimiter(head: &[u8], may_be_comma: bool) -> u8 {
    // Bad bytes are reported later, by the reader.
    let head = String::from_utf8_lossy(head).into_owned();
    let merit = |delimiter: u8| {
        let (mut source, mut record, mut rows) =
            (records(head.as_bytes(), delimiter), Record::default(), Vec::new());
        while rows.len() < 200 && source.read(&mut record).unwrap_or(false) {
            rows.push((
                record.len(),
                record.cells().filter(|cell| is_number(cell)).count(),
                record.filled_len(),
            ));
        }
        let width = super::layout::commonest(rows.iter().map(|row| row.0));
        let regular = || rows.iter().filter(|row| row.0 == width && width > 1);
        let numbers = regular().map(|row| row.1).sum::<usize>() as f64
            / rows.iter().map(|row| row.2).sum::<usize>().max(1) as f64;
        let regularity = regular().count() as f64 / rows.len().max(1) as f64;
        // Spaces also stand inside text and dates.
        numbers + regularity * if delimiter == b' ' { 0.7 } else { 1.0 }
    };
    // The last of equals wins: a comma that is a decimal mark also splits evenly.
    let merits = b" ,|\t;".map(|delimiter| (merit(delimiter), delimiter));
    merits
        .into_iter()
        .filter(|&(_, delimiter)| may_be_comma || delimiter != b',')
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|best| best.0 > 0.0)
        .map_or(if may_be_comma { b',' } else { b';' }, |best| best.1)
}

impl<R: BufRead> Delimited<R> {
    /// Parses one record into `fields` and `ends`, and returns its line and its number of fields.
    fn parse(&mut self) -> Result<Option<(u64, usize)>> {
        // The parser would skip line ends silently, and the record's line would be wrong.
        while let &[end @ (b'\r' | b'\n'), ..] = self.input.fill_buf()? {
            self.lines.pass(&[end]);
            self.input.consume(1);
        }
        let (line, mut written, mut count, mut quotes) = (self.lines.current, 0, 0, 0);
        loop {
            let input = self.input.fill_buf()?;
            let (result, read, bytes, fields) = self.parser.read_record(
                input,
                &mut self.fields[written..],
                &mut self.ends[count..],
            );
            self.lines.pass(&input[..read]);
            quotes += input[..read].iter().filter(|&&byte| byte == b'"').count();
            self.input.consume(read);
            (written, count) = (written + bytes, count + fields);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::End => return Ok(None),
                ReadRecordResult::OutputFull => bail!(
                    "line {line} is over the limit of {MAX_RECORD_BYTES} bytes for a row, or {MAX_FIELD_BYTES} for a field; is a quote left open?"
                ),
                ReadRecordResult::OutputEndsFull => {
                    bail!("line {line} is over the limit of {MAX_COLUMNS} columns")
                }
                ReadRecordResult::Record => {
                    ensure!(
                        quotes % 2 == 0 || self.lines.current <= line + 1,
                        "line {line} opens a quote that is never closed; close or remove it"
                    );
                    return Ok(Some((line, count)));
                }
            }
        }
    }
}

impl<R: BufRead> Records for Delimited<R> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        while let Some((line, count)) = self.parse()? {
            let undecodable = || {
                anyhow::anyhow!(
                    "line {line} is not valid text in this encoding; name the right one, as in --encoding windows-1252 or --encoding utf-16le"
                )
            };
            let ends = &self.ends[..count];
            let text = std::str::from_utf8(&self.fields[..ends.last().copied().unwrap_or(0)])
                .map_err(|_| undecodable())?;
            let is_garbled = text.contains('\0') || (self.is_decoded && text.contains('\u{fffd}'));
            ensure!(!is_garbled, undecodable());

            record.start(line);
            for (&start, &end) in [0].iter().chain(ends).zip(ends) {
                ensure!(
                    end - start <= MAX_FIELD_BYTES,
                    "line {line} has a field over the limit of {MAX_FIELD_BYTES} bytes; is a quote left open?"
                );
                if end > start || self.delimiter != b' ' {
                    record.push(text.get(start..end).ok_or_else(undecodable)?);
                }
            }
            ensure!(
                record.len() <= MAX_COLUMNS,
                "line {line} is over the limit of {MAX_COLUMNS} columns"
            );
            // Old Windows programs end a file with Ctrl-Z.
            if !record.is_blank() && text != "\u{1a}" {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
