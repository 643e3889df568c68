//! Learning what one column holds.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Result, bail, ensure};
use quasinorm::Encoding;

use super::cell::{Cell, resembles_date};
use super::encode::category;
use super::{MAX_CATEGORIES, Record, Table};
use crate::text::quoted;

/// What has been seen of one input column.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) column: usize,
    is_categorical: bool,
    /// Each row's number or date, or NaN.
    pub(super) values: Vec<f64>,
    numbers: usize,
    dates: usize,
    /// The rows that hold each word, for the first words up to one more than the limit.
    words: HashMap<String, Vec<usize>>,
    /// The rows whose cell is missing.
    pub(super) gaps: Vec<usize>,
    /// The complaints about the first cell that is not a number, and the first that is not a date.
    strays: [Option<String>; 2],
}

pub(super) enum Verdict {
    Use(Encoding),
    LeaveOut(&'static str),
}

impl Tally {
    pub(super) fn new(column: usize, is_categorical: bool) -> Self {
        Self { column, is_categorical, ..Self::default() }
    }

    pub(super) fn add(&mut self, table: &Table, record: &Record) -> Result<()> {
        let (cell, row) = (table.cell(record, self.column)?, self.values.len());
        for (stray, (fits, expected)) in self.strays.iter_mut().zip([
            (matches!(cell, Cell::Number(_)), "a number"),
            (matches!(cell, Cell::Date(_)), "a date"),
        ]) {
            if stray.is_none() && !fits && cell != Cell::Missing {
                *stray = Some(table.stray(record, self.column, expected));
            }
        }
        self.values.push(if let Cell::Number(value) | Cell::Date(value) = cell {
            value
        } else {
            f64::NAN
        });
        match cell {
            Cell::Missing => self.gaps.push(row),
            Cell::Number(_) => self.numbers += 1,
            Cell::Date(_) => self.dates += 1,
            Cell::Text => {
                let word = record.get(self.column);
                if let Some(rows) = self.words.get_mut(word) {
                    rows.push(row);
                } else if self.words.len() <= MAX_CATEGORIES {
                    self.words.insert(word.to_owned(), vec![row]);
                }
            }
        }
        Ok(())
    }

    fn present(&self) -> usize {
        self.values.len() - self.gaps.len()
    }

    /// Each row's category, if it has one.
    pub(super) fn categories(&self) -> Vec<Option<String>> {
        let mut cells: Vec<_> = self
            .values
            .iter()
            .map(|&value| (!value.is_nan()).then(|| category(Cell::Number(value), "")))
            .collect();
        for (word, rows) in &self.words {
            rows.iter().for_each(|&row| cells[row] = Some(word.clone()));
        }
        cells
    }

    pub(super) fn verdict(&self, name: &str, may_be_id: bool) -> Result<Verdict> {
        let mut values: Vec<f64> =
            self.values.iter().copied().filter(|value| !value.is_nan()).collect();
        values.sort_unstable_by(f64::total_cmp);
        let median = values.get(values.len() / 2).copied().unwrap_or(0.0);
        values.dedup();
        let present = self.present();
        if present == 0 {
            return Ok(Verdict::LeaveOut("it is empty"));
        }
        if self.is_categorical {
            return self.encode_categories(name);
        }
        if may_be_id
            && values.len() == self.numbers
            && values.iter().all(|value| value.fract() == 0.0)
            && self.words.values().all(|rows| rows.len() == 1)
        {
            return Ok(Verdict::LeaveOut(
                "it only names or numbers the rows (an id; else use --keep)",
            ));
        }
        // A word or two among many different numbers is a mark of absence, however often it stands.
        let has_few_words = self.words.len() <= 2 && values.len() > 10;
        let [not_number, not_date] = &self.strays;
        if 2 * self.numbers >= present || (has_few_words && self.numbers > self.dates) {
            return not_number
                .as_ref()
                .map_or(Ok(Verdict::Use(Encoding::Number(median))), |stray| {
                    bail!("{stray}; or use --drop or --categorical")
                });
        }
        if 2 * self.dates >= present || has_few_words {
            return not_date.as_ref().map_or(Ok(Verdict::Use(Encoding::Date(median))), |stray| {
                bail!("{stray}; or use --drop")
            });
        }
        if 2 * self.words.keys().filter(|word| resembles_date(word)).count() > self.words.len() {
            return Ok(Verdict::LeaveOut("its dates or times are not written as 2024-01-31"));
        }
        let unit = |word: &str| {
            Some(
                word.strip_prefix(char::is_numeric)?
                    .trim_start_matches(|c: char| c.is_numeric() || ".,".contains(c))
                    .to_owned(),
            )
        };
        let units: HashSet<Option<String>> = self.words.keys().map(|word| unit(word)).collect();
        if let Some(stray) = not_number
            .as_ref()
            .filter(|_| self.words.len() > 10 && units.len() == 1 && !units.contains(&None))
        {
            bail!("{stray}; or remove the unit from its cells, or use --drop or --categorical");
        }
        let (kinds, cells) = (
            self.words.len() + values.len(),
            self.words.values().map(Vec::len).sum::<usize>() + self.numbers,
        );
        if (kinds == cells && kinds > 1) || (2 * kinds > cells && kinds > 10) {
            return Ok(Verdict::LeaveOut("it is text that hardly repeats (names or ids)"));
        }
        self.encode_categories(name)
    }

    fn encode_categories(&self, name: &str) -> Result<Verdict> {
        let mut counts = BTreeMap::new();
        for category in self.categories().into_iter().flatten() {
            *counts.entry(category).or_insert(0.0) += 1.0;
            ensure!(
                counts.len() <= MAX_CATEGORIES,
                "column {} is over the limit of {MAX_CATEGORIES} categories; --drop it",
                quoted(name)
            );
        }
        // A lone category is a tick, and a cell without it means "no".
        let total = if counts.len() == 1 { f64::INFINITY } else { self.present() as f64 };
        let shares = counts.into_iter().map(|(category, count)| (category, count / total));
        Ok(Verdict::Use(Encoding::Categories(shares.collect())))
    }
}
