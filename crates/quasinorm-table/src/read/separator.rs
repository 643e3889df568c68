//! Choosing the delimiter of a text.

use super::cell::{is_missing, is_number};
use super::dates::Readings;
use super::layout::commonest;
use super::record::Record;
use super::units;

/// The last of equals wins: a comma that is a decimal mark also splits evenly.
const CANDIDATES: [u8; 5] = *b" ,|\t;";
/// Unlike spaces and commas, these seldom stand inside a cell.
const RARE_IN_CELLS: [char; 3] = ['|', '\t', ';'];
/// Spaces also stand inside text and dates, so rows that they split evenly count for less.
const SPACE_DISCOUNT: f64 = 0.7;
/// Numbers beside a cell that holds a rarer delimiter are likely halves of decimals, so they only
/// break a tie.
const FRAGMENT_DISCOUNT: f64 = 0.01;

/// How well one delimiter splits the first rows.
struct Split {
    delimiter: u8,
    /// Whether the first of the rows with the usual width has names, and a later one has values.
    has_header: bool,
    /// The share of the cells that are numbers, in rows of the usual width.
    numbers: f64,
    /// The share of the rows that have the usual width.
    regularity: f64,
}

/// The delimiter that splits the header and the rows alike, and most of their cells into numbers.
/// `sample` gives the first records under a delimiter.
pub(super) fn likeliest(sample: impl Fn(u8) -> Vec<Record>, may_be_comma: bool) -> u8 {
    let best = CANDIDATES
        .into_iter()
        .filter(|&delimiter| may_be_comma || delimiter != b',')
        .map(|delimiter| Split::of(&sample(delimiter), delimiter))
        .max_by(|a, b| a.merit().total_cmp(&b.merit()));
    let Some(best) = best.filter(|best| best.merit() > 0.0) else {
        return if may_be_comma { b',' } else { b';' };
    };
    if b" ,".contains(&best.delimiter) && !best.has_header {
        let lines = sample(b';');
        let is_titled = sample(best.delimiter).first().is_some_and(|first| first.len() == 1);
        let is_prose = best.delimiter == b' ' && best.numbers == 0.0;
        if is_titled && (is_prose || lines.iter().skip(1).all(is_one_value)) {
            // It is a single column, so any delimiter that does not occur will do.
            let has_comma = lines.iter().any(|line| line.get(0).contains(','));
            return if has_comma || !may_be_comma { b';' } else { b',' };
        }
    }
    best.delimiter
}

fn is_one_value(line: &Record) -> bool {
    let cell = line.get(0);
    let is_dressed = || units::split(cell).is_some() || Readings::of(cell).is_some();
    line.len() == 1 && (is_number(cell) || is_missing(cell) || is_dressed())
}

fn has_value(row: &Record) -> bool {
    row.cells().any(|cell| cell.starts_with(|c: char| c.is_ascii_digit()) || is_number(cell))
}

impl Split {
    fn of(rows: &[Record], delimiter: u8) -> Self {
        let width = commonest(rows.iter().map(Record::len));
        let regular: Vec<&Record> =
            rows.iter().filter(|row| row.len() == width && width > 1).collect();
        let mut numbers = 0.0;
        for row in &regular {
            let is_fragmented =
                b" ,".contains(&delimiter) && row.cells().any(|cell| cell.contains(RARE_IN_CELLS));
            let count = row.cells().filter(|cell| is_number(cell)).count() as f64;
            numbers += if is_fragmented { FRAGMENT_DISCOUNT * count } else { count };
        }
        let cells: usize = rows.iter().map(Record::filled_len).sum();
        Self {
            delimiter,
            has_header: regular.iter().position(|row| has_value(row)).is_some_and(|row| row > 0),
            numbers: numbers / cells.max(1) as f64,
            regularity: regular.len() as f64 / rows.len().max(1) as f64,
        }
    }

    fn merit(&self) -> f64 {
        let discount = if self.delimiter == b' ' { SPACE_DISCOUNT } else { 1.0 };
        self.numbers + discount * self.regularity * if self.has_header { 2.0 } else { 1.0 }
    }
}
