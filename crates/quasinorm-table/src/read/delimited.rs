//! Records from delimited text.

use std::io::{BufRead, BufReader, Cursor, Read};

use csv_core::ReadRecordResult;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::limits::{
    MAX_COLUMNS, MAX_FIELD_BYTES, MAX_RECORD_BYTES, field_too_long, too_many_columns,
};
use super::record::{Record, Records};
use super::{Decimal, Options, quotes, separator};
use crate::Error;
use crate::message;
use crate::message::{Flag, Part};

/// The delimiter is chosen on the file's start, which has room for a header and a row of any size.
const SAMPLED_BYTES: u64 = 2 * MAX_RECORD_BYTES as u64;
/// Enough rows that titles and comments are outvoted.
const SAMPLED_ROWS: usize = 200;
/// In a run of blanks each ends a field, so there is room for this many to a column.
const BLANKS_A_COLUMN: usize = 20;
/// Large enough that the calls to the system cost little beside the parsing.
const BUFFER_BYTES: usize = 1 << 16;

pub(super) struct Delimited<R> {
    input: R,
    parser: csv_core::Reader,
    /// A comment ends with its line, whatever quotes it holds.
    comment_parser: csv_core::Reader,
    pub(super) delimiter: u8,
    /// Whether the first line ends in CRLF.
    pub(super) has_returns: bool,
    /// A decoder marks bad bytes with U+FFFD, where plain UTF-8 passes them on.
    is_decoded: bool,
    lines: Lines,
    /// The most cells in a record so far.
    widest: usize,
    /// The latest record, as the file has it.
    raw: Vec<u8>,
    fields: Vec<u8>,
    ends: Vec<usize>,
}

/// A record that is in the reader's buffers.
struct Parsed {
    line: u64,
    /// Its number of fields.
    count: usize,
    is_comment: bool,
}

/// Counts LF, CRLF and CR alike.
struct Lines {
    current: u64,
    after_return: bool,
}

impl Lines {
    fn pass(&mut self, bytes: &[u8]) {
        // The search is quick, and a record seldom has a line end before its last byte.
        let (body, last) = bytes.split_at(bytes.len().saturating_sub(1));
        let is_one_line = !body.is_empty() && !body.contains(&b'\r') && !body.contains(&b'\n');
        self.after_return &= !is_one_line;
        for &byte in if is_one_line { last } else { bytes } {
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
    // Passing UTF-8 through would keep its byte-order mark from overriding a given encoding.
    let mut text = DecodeReaderBytesBuilder::new()
        .encoding(options.encoding.map(|encoding| encoding.0))
        .bom_override(true)
        .utf8_passthru(options.encoding.is_none())
        .strip_bom(true)
        .build(input);
    let mut head = Vec::new();
    text.by_ref().take(SAMPLED_BYTES).read_to_end(&mut head)?;
    // A decimal comma can share a file with separating commas only inside quotes.
    let may_be_comma = options.decimal != Some(Decimal::Comma) || head.contains(&b'"');
    let delimiter = options.delimiter.unwrap_or_else(|| {
        // Bad bytes are reported later, by the reader.
        let head = String::from_utf8_lossy(&head);
        separator::likeliest(|delimiter| sample(&head, delimiter), may_be_comma)
    });
    Ok(Delimited {
        is_decoded: options.encoding.is_some(),
        has_returns: head
            .split(|&byte| byte == b'\n')
            .next()
            .is_some_and(|line| line.len() < head.len() && line.ends_with(b"\r")),
        ..records(Cursor::new(head).chain(text), delimiter)
    })
}

fn records<R: Read>(input: R, delimiter: u8) -> Delimited<BufReader<Blanks<R>>> {
    Delimited {
        input: BufReader::with_capacity(BUFFER_BYTES, Blanks(input, delimiter == b' ')),
        parser: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
        comment_parser: csv_core::ReaderBuilder::new().delimiter(delimiter).quoting(false).build(),
        delimiter,
        raw: Vec::new(),
        is_decoded: false,
        has_returns: false,
        widest: 0,
        lines: Lines { current: 1, after_return: false },
        fields: vec![0; MAX_RECORD_BYTES],
        ends: vec![0; BLANKS_A_COLUMN * MAX_COLUMNS],
    }
}

/// The first records under this delimiter, without comments.
fn sample(head: &str, delimiter: u8) -> Vec<Record> {
    let mut source = records(head.as_bytes(), delimiter);
    let mut record = Record::default();
    let mut rows = Vec::new();
    while rows.len() < SAMPLED_ROWS && source.read(&mut record).unwrap_or(false) {
        if !record.is_comment {
            rows.push(record.clone());
        }
    }
    rows
}

impl<R: BufRead> Delimited<R> {
    /// Parses one record into `fields` and `ends`.
    fn parse(&mut self) -> Result<Option<Parsed>, Error> {
        // The parser would skip line ends silently, and the record's line would be wrong.
        while let &[end @ (b'\r' | b'\n'), ..] = self.input.fill_buf()? {
            self.lines.pass(&[end]);
            self.input.consume(1);
        }
        let line = self.lines.current;
        // The byte after a `#` may lie beyond the buffer, so the `#` is taken out first.
        let has_hash = self.input.fill_buf()?.starts_with(b"#");
        self.input.consume(usize::from(has_hash));
        let is_comment =
            has_hash && matches!(self.input.fill_buf()?, [] | [b' ' | b'\r' | b'\n', ..]);
        let parser = if is_comment { &mut self.comment_parser } else { &mut self.parser };
        let (mut written, mut count) = (0, 0);
        self.raw.clear();
        loop {
            let is_at_hash = has_hash && self.raw.is_empty();
            let input = if is_at_hash { b"#" } else { self.input.fill_buf()? };
            let (result, read, bytes, fields) =
                parser.read_record(input, &mut self.fields[written..], &mut self.ends[count..]);
            self.lines.pass(&input[..read]);
            self.raw.extend_from_slice(&input[..read]);
            self.input.consume(if is_at_hash { 0 } else { read });
            (written, count) = (written + bytes, count + fields);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::End => return Ok(None),
                ReadRecordResult::OutputFull => {
                    let message = message![
                        Part::Line(line),
                        format!(" is over the limit of {MAX_RECORD_BYTES} bytes for a row"),
                        format!(", or {MAX_FIELD_BYTES} for a field; is a quote left open?")
                    ];
                    return Err(Error::OverLimit {
                        limit: MAX_RECORD_BYTES,
                        line: Some(line),
                        message,
                    });
                }
                ReadRecordResult::OutputEndsFull => return Err(too_many_columns(line)),
                ReadRecordResult::Record => {
                    let may_span_lines = self.lines.current > line && !is_comment;
                    if may_span_lines && quotes::swallow_rows(&self.raw, self.delimiter, count) {
                        let problem = "opens a quote that is not closed, and takes in the next rows; close or remove it";
                        return Err(Error::BadLine { line, problem: problem.into() });
                    }
                    return Ok(Some(Parsed { line, count, is_comment }));
                }
            }
        }
    }
}

impl<R: BufRead> Records for Delimited<R> {
    fn skip(&mut self) -> Result<bool, Error> {
        Ok(self.parse()?.is_some())
    }

    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        while let Some(Parsed { line, count, is_comment }) = self.parse()? {
            let undecodable = || {
                let problem = message![
                    "is not valid text in this encoding; name the right one, as in ",
                    Flag::Encoding.choice("windows-1252"),
                    " or ",
                    Flag::Encoding.choice("utf-16le")
                ];
                Error::BadLine { line, problem }
            };
            let ends = &self.ends[..count];
            let text = std::str::from_utf8(&self.fields[..ends.last().copied().unwrap_or(0)])
                .map_err(|_| undecodable())?;
            let is_garbled = text.contains('\0') || (self.is_decoded && text.contains('\u{fffd}'));
            if is_garbled {
                return Err(undecodable());
            }

            record.start(line);
            record.is_comment = is_comment;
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
            // In a table of one column, `""` is how a gap is told from an empty line.
            let is_lone_gap = self.widest == 1 && count == 1 && self.raw.starts_with(b"\"");
            // Old Windows programs end a file with Ctrl-Z.
            if (record.filled_len() > 0 || is_lone_gap) && text != "\u{1a}" {
                self.widest = self.widest.max(record.len());
                return Ok(true);
            }
        }
        Ok(false)
    }
}
