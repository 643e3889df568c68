//! Records from delimited text.

use std::io::{BufRead, BufReader, Cursor, Read};

use csv_core::ReadRecordResult;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::cell::is_number;
use super::limits::{
    MAX_COLUMNS, MAX_FIELD_BYTES, MAX_RECORD_BYTES, field_too_long, too_many_columns,
};
use super::record::{Record, Records};
use super::{Decimal, Options};
use crate::Error;

/// The delimiter is chosen on the file's start, which has room for a header and a row of any size.
const SAMPLED_BYTES: u64 = 2 * MAX_RECORD_BYTES as u64;
/// Enough rows that titles and comments are outvoted.
const SAMPLED_ROWS: usize = 200;
/// Spaces also stand inside text and dates, so rows that they split evenly count for less.
const SPACE_DISCOUNT: f64 = 0.7;
/// In a run of blanks each ends a field, so there is room for this many to a column.
const BLANKS_A_COLUMN: usize = 20;
/// Large enough that the calls to the system cost little beside the parsing.
const BUFFER_BYTES: usize = 1 << 16;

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

pub(super) fn open<R: Read>(
    input: R,
    options: &Options,
) -> Result<Delimited<impl BufRead + use<R>>, Error> {
    if options.delimiter.is_some_and(|byte| !byte.is_ascii() || b"\"\r\n".contains(&byte)) {
        let problem = "the delimiter must be an ASCII character, and no quote or line end".into();
        return Err(Error::BadOption { problem });
    }
    let mut text = DecodeReaderBytesBuilder::new()
        .encoding(options.encoding.map(|encoding| encoding.0))
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input);
    let mut head = Vec::new();
    text.by_ref().take(SAMPLED_BYTES).read_to_end(&mut head)?;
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
        input: BufReader::with_capacity(BUFFER_BYTES, Blanks(input, delimiter == b' ')),
        parser: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
        delimiter,
        is_decoded: false,
        lines: Lines { current: 1, after_return: false },
        fields: vec![0; MAX_RECORD_BYTES],
        ends: vec![0; BLANKS_A_COLUMN * MAX_COLUMNS],
    }
}

/// The delimiter under which the first rows have one width, and most of their cells are numbers.
fn likeliest_delimiter(head: &[u8], may_be_comma: bool) -> u8 {
    // Bad bytes are reported later, by the reader.
    let head = String::from_utf8_lossy(head).into_owned();
    let merit = |delimiter: u8| {
        let (mut source, mut record, mut rows) =
            (records(head.as_bytes(), delimiter), Record::default(), Vec::new());
        while rows.len() < SAMPLED_ROWS && source.read(&mut record).unwrap_or(false) {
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
        numbers + regularity * if delimiter == b' ' { SPACE_DISCOUNT } else { 1.0 }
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
    fn parse(&mut self) -> Result<Option<(u64, usize)>, Error> {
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
                ReadRecordResult::OutputFull => {
                    let message = format!(
                        "line {line} is over the limit of {MAX_RECORD_BYTES} bytes for a row, or {MAX_FIELD_BYTES} for a field; is a quote left open?"
                    );
                    return Err(Error::OverLimit {
                        limit: MAX_RECORD_BYTES,
                        line: Some(line),
                        message,
                    });
                }
                ReadRecordResult::OutputEndsFull => return Err(too_many_columns(line)),
                ReadRecordResult::Record => {
                    if quotes % 2 == 1 && self.lines.current > line + 1 {
                        let problem = "opens a quote that is never closed; close or remove it";
                        return Err(Error::BadLine { line, problem: problem.into() });
                    }
                    return Ok(Some((line, count)));
                }
            }
        }
    }
}

impl<R: BufRead> Records for Delimited<R> {
    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        while let Some((line, count)) = self.parse()? {
            let undecodable = || {
                let problem = "is not valid text in this encoding; name the right one, as in --encoding windows-1252 or --encoding utf-16le";
                Error::BadLine { line, problem: problem.into() }
            };
            let ends = &self.ends[..count];
            let text = std::str::from_utf8(&self.fields[..ends.last().copied().unwrap_or(0)])
                .map_err(|_| undecodable())?;
            let is_garbled = text.contains('\0') || (self.is_decoded && text.contains('\u{fffd}'));
            if is_garbled {
                return Err(undecodable());
            }

            record.start(line);
            for (&start, &end) in [0].iter().chain(ends).zip(ends) {
                if end - start > MAX_FIELD_BYTES {
                    return Err(field_too_long(line, "; is a quote left open?"));
                }
                if end > start || self.delimiter != b' ' {
                    record.push(text.get(start..end).ok_or_else(undecodable)?);
                }
            }
            if record.len() > MAX_COLUMNS {
                return Err(too_many_columns(line));
            }
            // Old Windows programs end a file with Ctrl-Z.
            if !record.is_blank() && text != "\u{1a}" {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
