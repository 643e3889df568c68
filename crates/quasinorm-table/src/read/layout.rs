//! Finding the header and the data among a file's first records.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use super::Options;
use super::cell::{date, is_missing, is_number};
use super::record::Record;

/// Enough rows of data to tell a column of numbers from one of words.
const SAMPLED_ROWS: usize = 50;
/// The numbers that are taken for years, when they stand above columns of other numbers.
const YEARS: RangeInclusive<u16> = 1900..=2100;

/// The commonest value; of several, the greatest.
pub(super) fn commonest(values: impl Iterator<Item = usize>) -> usize {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0usize) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(value, _)| value)
}

/// Indices into the first records.
pub(super) struct Layout {
    pub(super) header: Option<usize>,
    pub(super) first_data: usize,
}

impl Layout {
    /// A comment is the header only if no other row is, as numpy writes it.
    pub(super) fn find(records: &[Record], options: &Options) -> Self {
        let positions: Vec<usize> =
            (0..records.len()).filter(|&index| !records[index].is_comment).collect();
        let others: Vec<&Record> = positions.iter().map(|&index| &records[index]).collect();
        let unprompted = Options { header: None, ..options.clone() };
        let needs_no_comment = !others.is_empty()
            && (options.header == Some(false)
                || Self::among(&others, &unprompted).header.is_some());
        if !needs_no_comment {
            return Self::among(&records.iter().collect::<Vec<_>>(), options);
        }
        let Self { header, first_data } = Self::among(&others, options);
        Self {
            header: header.map(|index| positions[index]),
            first_data: positions.get(first_data).copied().unwrap_or(records.len()),
        }
    }

    fn among(records: &[&Record], options: &Options) -> Self {
        let width = commonest(records.iter().map(|record| record.filled_len()));
        // A table need not start in the first column.
        let is_used = |&column: &usize| records.iter().any(|record| !record.get(column).is_empty());
        let used_width = (0..width).filter(is_used).count();
        let is_value = |cell: &str| is_number(cell) || date(cell).is_some();
        let is_word = |cell: &str| {
            !is_value(cell)
                && !is_missing(cell)
                && !options.missing.iter().any(|marker| marker == cell)
        };
        // A title fills a cell or two. A header, or a row of data, fills more than half.
        let is_full = |record: &Record| {
            2 * record.cells().filter(|cell| !cell.is_empty()).count() > used_width
                || (width == 2 && record.get(0).is_empty())
        };
        let is_comment = |record: &Record| record.get(0).starts_with('#') && record.len() < width;
        let first_full =
            records.iter().position(|record| is_full(record) && !is_comment(record)).unwrap_or(0);
        let with_header = |index: usize| Self { header: Some(index), first_data: index + 1 };

        // The later half of the records is data, whatever stands above it.
        let body = &records[records.len() / 2..];
        let count = |column: usize, test: &dyn Fn(&str) -> bool| {
            body.iter().take(SAMPLED_ROWS).filter(|record| test(record.get(column))).count()
        };
        let numeric: Vec<usize> = (0..width)
            .filter(|&column| count(column, &is_value) > count(column, &is_word))
            .collect();
        let among_numeric = |record: &Record, test: &dyn Fn(&str) -> bool| {
            numeric.iter().filter(|&&column| test(record.get(column))).count()
        };
        let is_data = |record: &Record| {
            is_full(record)
                && among_numeric(record, &is_word) == 0
                && among_numeric(record, &is_value) > 0
        };
        let first_numbers = records.iter().position(|record| is_data(record));

        // pandas names columns 0, 1, 2 and so on.
        let is_numbered = |record: &Record| {
            width > 2
                && record
                    .cells()
                    .take(width)
                    .zip(0..)
                    .all(|(cell, number)| cell == number.to_string())
        };
        let is_year = |cell: &str| cell.parse().is_ok_and(|year: u16| YEARS.contains(&year));
        let names_years = |record: &Record| {
            !numeric.is_empty()
                && numeric
                    .iter()
                    .all(|&column| is_year(record.get(column)) && count(column, &is_year) == 0)
        };
        let is_header = |record: &Record| {
            options.header == Some(true) || is_numbered(record) || names_years(record)
        };
        if options.header == Some(false) {
            return Self { header: None, first_data: first_full };
        }
        let Some(first_numbers) = first_numbers.filter(|_| !is_header(records[first_full])) else {
            return with_header(first_full);
        };

        // The header has the most distinct words. Of equals it is the first, with units below it,
        // unless a gap sets the first apart as a title.
        let merit = |index: usize| {
            let words: HashSet<&str> =
                records[index].cells().filter(|cell| is_word(cell)).collect();
            (
                words.len().min(width),
                records[index + 1].line == records[index].line + 1,
                std::cmp::Reverse(index),
            )
        };
        let candidates = (0..first_numbers).filter(|&index| {
            is_full(records[index])
                && !is_comment(records[index])
                && among_numeric(records[index], &is_word) > 0
        });
        let Some(header) = candidates.max_by_key(|&index| merit(index)) else {
            return Self { header: None, first_data: first_numbers };
        };
        // A row that shares a category with the data is one of them.
        let is_units = |record: &&&Record| {
            let is_category = |column: usize| {
                is_word(record.get(column)) && count(column, &|cell| cell == record.get(column)) > 0
            };
            among_numeric(record, &is_value) == 0
                && among_numeric(record, &is_word) > 0
                && !(0..width).any(is_category)
        };
        Self {
            header: Some(header),
            first_data: header
                + 1
                + records[header + 1..first_numbers].iter().take_while(is_units).count(),
        }
    }
}
