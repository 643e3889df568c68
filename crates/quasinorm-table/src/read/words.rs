//! Gathering a column's cells as text, and making categories of them.

use std::collections::TryReserveError;
use std::ops::RangeInclusive;

use super::{Note, units};
use crate::Categories;
use crate::categories::Dictionary;

/// The distinct cells of a column, up to a limit, and the rows that hold them.
pub(super) struct Words {
    dictionary: Dictionary,
    limit: usize,
    /// Each row's word, or a gap. It grows only as far as its last word.
    codes: Vec<u32>,
    /// How many rows hold one.
    pub(super) cells: usize,
}

impl Words {
    pub(super) fn new(limit: usize) -> Self {
        Self { dictionary: Dictionary::default(), limit, codes: Vec::new(), cells: 0 }
    }

    /// Adds a later row's word, unless it is a new one beyond the limit. Says whether it did.
    pub(super) fn add(&mut self, row: usize, word: &str) -> Result<bool, TryReserveError> {
        if self.is_full() && !self.dictionary.contains(word) {
            return Ok(false);
        }
        self.codes.try_reserve(row + 1 - self.codes.len())?;
        self.codes.resize(row, Categories::GAP);
        self.codes.push(self.dictionary.code(word));
        self.cells += 1;
        Ok(true)
    }

    pub(super) fn is_full(&self) -> bool {
        self.len() >= self.limit
    }

    /// The number of distinct words.
    pub(super) fn len(&self) -> usize {
        self.dictionary.len()
    }

    /// The words, in no particular order.
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.dictionary.names()
    }

    /// Gives a row a word, whatever the limit and the order.
    pub(super) fn set(&mut self, row: usize, word: &str) {
        self.codes.resize(self.codes.len().max(row + 1), Categories::GAP);
        self.codes[row] = self.dictionary.code(word);
    }

    /// Gives the other's words to their rows.
    pub(super) fn absorb(&mut self, other: Self) {
        let names = other.dictionary.into_names();
        for (row, code) in other.codes.into_iter().enumerate() {
            if code != Categories::GAP {
                self.set(row, &names[code as usize]);
            }
        }
    }

    /// Whether its words are short codes in the same letter case as this one, as `EU` is to `NA`
    /// and `Cl` to `Na`. Only codes in capitals are commonly longer than two letters.
    pub(super) fn are_codes_like(&self, code: &str) -> bool {
        /// As in `LATAM`.
        const LONGEST_CODE: usize = 5;
        let is_capitals = |word: &str| word.bytes().all(|byte| byte.is_ascii_uppercase());
        let is_alike = |word: &str| {
            let same_case = |(a, b): (u8, u8)| {
                a.is_ascii_alphabetic() && a.is_ascii_uppercase() == b.is_ascii_uppercase()
            };
            if is_capitals(code) {
                is_capitals(word) && word.len() <= LONGEST_CODE
            } else {
                word.len() <= code.len() && word.bytes().zip(code.bytes()).all(same_case)
            }
        };
        let is_answer = |word: &str| ["TRUE", "FALSE", "YES"].contains(&word);
        self.names().all(|word| is_alike(word) && !is_answer(word))
            && self.names().any(|word| word.len() > 1)
    }

    /// The column's categories, each under one spelling, and the note if any had several.
    pub(super) fn into_categories(
        mut self,
        column: &str,
        rows: usize,
    ) -> (Categories, Option<Note>) {
        self.codes.resize(rows, Categories::GAP);
        let written = Categories::unchecked(self.dictionary.into_names(), self.codes);
        let categories = written.with_one_spelling();
        let is_dropped = |&(name, _): &(&str, usize)| {
            categories.names().binary_search_by(|kept| kept.as_str().cmp(name)).is_err()
        };
        let cells: usize =
            written.counts().into_iter().filter(is_dropped).map(|(_, cells)| cells).sum();
        let note = (cells > 0).then(|| Note::Spellings { columns: vec![(column.into(), cells)] });
        (categories, note)
    }
}

/// Whether a number's text is surely how Rust prints its value. It is cheaper than printing it.
pub(super) fn prints_as_written(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "1"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let has_spare_zero = (whole.len() > 1 && whole.starts_with('0')) || fraction.ends_with('0');
    is_digits(whole)
        && is_digits(fraction)
        && !has_spare_zero
        && unsigned.len() <= f64::DIGITS as usize
}

/// Whether a word is like `136A`, beside numbers in a range that holds 136.
pub(super) fn is_suffixed_code(word: &str, numbers: RangeInclusive<f64>) -> bool {
    let stem = word.strip_suffix(|c: char| c.is_ascii_alphabetic());
    stem.and_then(|stem| stem.parse().ok()).is_some_and(|stem| numbers.contains(&stem))
}

/// Whether a word is like `C536`, and no amount of money.
pub(super) fn is_prefixed_code(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.ends_with(|c: char| c.is_ascii_digit())
        && !word.contains(char::is_lowercase)
        && units::split(word).is_none()
}
