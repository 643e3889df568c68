//! Telling a stray quote from a quoted field that has line breaks.

use super::cell::is_number;

/// Whether a record of `width` fields, as the file has it, runs on only because of a stray quote.
pub(super) fn swallow_rows(raw: &[u8], delimiter: u8, width: usize) -> bool {
    let mut rest = raw.trim_ascii_end();
    if !rest.iter().any(is_line_end) {
        return false;
    }
    loop {
        if let Some(opened) = rest.strip_prefix(b"\"") {
            let Some(end) = closing_quote(opened) else { return true };
            let field = &opened[..end];
            rest = &opened[end + 1..];
            let tail = rest.split(|&byte| byte == delimiter).next().unwrap_or_default();
            let ends_at_quote = tail.trim_ascii().is_empty();
            if field.iter().any(is_line_end)
                && (!ends_at_quote || holds_rows(field, delimiter, width))
            {
                return true;
            }
        }
        match rest.iter().position(|&byte| byte == delimiter) {
            Some(end) => rest = &rest[end + 1..],
            None => return false,
        }
    }
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// The position of the first quote that is not doubled.
fn closing_quote(text: &[u8]) -> Option<usize> {
    let mut position = 0;
    loop {
        position += text[position..].iter().position(|&byte| byte == b'"')?;
        if text.get(position + 1) != Some(&b'"') {
            return Some(position);
        }
        position += 2;
    }
}

/// Whether the field has, for each line break, just a row's delimiters and at least one number.
/// That is what lies between two stray quotes in one column.
fn holds_rows(field: &[u8], delimiter: u8, width: usize) -> bool {
    let lines = field.split(is_line_end).filter(|line| !line.is_empty());
    let breaks = lines.clone().count().saturating_sub(1);
    let cells = lines.flat_map(|line| line.split(|&byte| byte == delimiter));
    let numbers = cells.filter(|cell| str::from_utf8(cell.trim_ascii()).is_ok_and(is_number));
    let delimiters = field.iter().filter(|&&byte| byte == delimiter).count();
    delimiters > 0 && delimiters == breaks * (width - 1) && numbers.count() >= breaks
}
