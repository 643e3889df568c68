//! Learning what one column holds.

use std::collections::HashSet;

use super::Reason;
use super::cell::{Cell, number_category, resembles_date};
use super::columns::{not_a_date, not_a_number};
use super::limits::MAX_CATEGORIES;
use super::roles::bad_role;
use crate::categories::Dictionary;
use crate::text::quoted;
use crate::{Categories, Error, Values};

/// More distinct values than this are too many to be a short list of codes or choices.
const FEW_VALUES: usize = 10;
/// A file has a way or two of saying "missing", and more words than that are something else.
const MOST_MARKERS: usize = 2;

/// What the caller has said of an input column.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hint {
    /// Its cells decide what it is.
    None,
    /// Its name or its place suggests that it numbers the rows.
    MayBeId,
    Categorical,
    /// Categories, however many.
    Group,
    /// Numbers or dates.
    Time,
}

impl Hint {
    fn most_categories(self) -> usize {
        if self == Self::Group { usize::MAX } else { MAX_CATEGORIES }
    }
}

/// What has been seen of one input column.
///
/// `values` and `codes` grow only as far as their last entry, so a column pays only for the one it uses.
pub(super) struct Tally {
    name: String,
    hint: Hint,
    rows: usize,
    /// Each row's number or date, or NaN.
    values: Vec<f64>,
    /// Each row's word, or a gap.
    codes: Vec<u32>,
    /// The first words, up to one more than the limit of categories.
    words: Dictionary,
    /// How many cells are numbers, dates, one of `words`, and missing.
    numbers: usize,
    dates: usize,
    coded: usize,
    gaps: usize,
    first_non_number: Option<Stray>,
    first_non_date: Option<Stray>,
}

/// A cell that would be an error, if the column turned out to be of another type.
struct Stray {
    line: u64,
    text: String,
}

pub(super) enum Verdict {
    Use(Values),
    LeaveOut(Reason),
}

impl Tally {
    pub(super) fn new(name: String, hint: Hint) -> Self {
        Self {
            name,
            hint,
            rows: 0,
            values: Vec::new(),
            codes: Vec::new(),
            words: Dictionary::default(),
            numbers: 0,
            dates: 0,
            coded: 0,
            gaps: 0,
            first_non_number: None,
            first_non_date: None,
        }
    }

    pub(super) fn add(&mut self, cell: Cell, text: &str, line: u64) {
        let stray = || Stray { line, text: text.to_owned() };
        match cell {
            Cell::Missing => self.gaps += 1,
            Cell::Number(value) => {
                self.numbers += 1;
                self.first_non_date.get_or_insert_with(stray);
                self.add_value(value);
            }
            Cell::Date(days) => {
                self.dates += 1;
                self.first_non_number.get_or_insert_with(stray);
                self.add_value(days);
            }
            Cell::Text => {
                self.first_non_number.get_or_insert_with(stray);
                self.first_non_date.get_or_insert_with(stray);
                self.add_word(text);
            }
        }
        self.rows += 1;
    }

    fn add_value(&mut self, value: f64) {
        self.values.resize(self.rows, f64::NAN);
        self.values.push(value);
    }

    fn add_word(&mut self, word: &str) {
        // Past the limit, the column is left out or refused, so its further words are not needed.
        if self.words.len() <= self.hint.most_categories() || self.words.contains(word) {
            self.codes.resize(self.rows, Categories::GAP);
            self.codes.push(self.words.code(word));
            self.coded += 1;
        }
    }

    pub(super) fn verdict(self) -> Result<Verdict, Error> {
        match self.hint {
            Hint::Group => self.into_categories().map(Verdict::Use),
            Hint::Time => self.into_times().map(Verdict::Use),
            _ if self.gaps == self.rows => Ok(Verdict::LeaveOut(Reason::Empty)),
            Hint::Categorical => self.into_categories().map(Verdict::Use),
            Hint::None | Hint::MayBeId => self.infer(),
        }
    }

    /// The verdict of the cells themselves, some of which are present.
    fn infer(self) -> Result<Verdict, Error> {
        let present = self.rows - self.gaps;
        let distinct_values = self.distinct_values();
        if self.hint == Hint::MayBeId && self.is_id(distinct_values) {
            return Ok(Verdict::LeaveOut(Reason::Identifier));
        }
        // A word or two among many different numbers is a mark of absence, however often it stands.
        let has_few_words = self.words.len() <= MOST_MARKERS && distinct_values > FEW_VALUES;
        if 2 * self.numbers >= present || (has_few_words && self.numbers > self.dates) {
            self.require_numbers("use --drop or --categorical")?;
            return Ok(Verdict::Use(Values::Numbers(self.into_values())));
        }
        if 2 * self.dates >= present || has_few_words {
            self.require_dates("use --drop")?;
            return Ok(Verdict::Use(Values::Timestamps(self.into_values())));
        }
        if 2 * self.words.names().filter(|word| resembles_date(word)).count() > self.words.len() {
            return Ok(Verdict::LeaveOut(Reason::AmbiguousDates));
        }
        if self.has_one_unit() {
            self.require_numbers("remove the unit from its cells, or use --drop or --categorical")?;
        }
        let kinds = self.words.len() + distinct_values;
        let cells = self.coded + self.numbers;
        if (kinds == cells && kinds > 1) || (2 * kinds > cells && kinds > FEW_VALUES) {
            return Ok(Verdict::LeaveOut(Reason::FreeText));
        }
        self.into_categories().map(Verdict::Use)
    }

    fn present_values(&self) -> impl Iterator<Item = f64> {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    fn distinct_values(&self) -> usize {
        let mut values: Vec<f64> = self.present_values().collect();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        values.len()
    }

    /// Whether it holds whole numbers and words, none of them twice.
    fn is_id(&self, distinct_values: usize) -> bool {
        distinct_values == self.numbers
            && self.present_values().all(|value| value.fract() == 0.0)
            && self.coded == self.words.len()
    }

    /// Whether its words are many numbers with the same ending, as `2.5 kg` and `3 kg` are.
    fn has_one_unit(&self) -> bool {
        let is_numeral = |c: char| c.is_numeric() || ".,".contains(c);
        let units: HashSet<Option<&str>> = self
            .words
            .names()
            .map(|word| Some(word.strip_prefix(char::is_numeric)?.trim_start_matches(is_numeral)))
            .collect();
        self.words.len() > FEW_VALUES && units.len() == 1 && !units.contains(&None)
    }

    /// Refuses the first cell that is not a number, and offers one more way out.
    fn require_numbers(&self, remedy: &str) -> Result<(), Error> {
        let Some(stray) = &self.first_non_number else { return Ok(()) };
        Err(self.bad_cell(stray, format!("{}; or {remedy}", not_a_number(&stray.text))))
    }

    /// Refuses the first cell that is not a date, and offers one more way out.
    fn require_dates(&self, remedy: &str) -> Result<(), Error> {
        let Some(stray) = &self.first_non_date else { return Ok(()) };
        Err(self.bad_cell(stray, format!("{}; or {remedy}", not_a_date())))
    }

    fn bad_cell(&self, Stray { line, text }: &Stray, problem: String) -> Error {
        Error::BadCell { line: *line, column: self.name.clone(), cell: text.clone(), problem }
    }

    fn into_values(mut self) -> Vec<f64> {
        self.values.resize(self.rows, f64::NAN);
        self.values.shrink_to_fit();
        self.values
    }

    /// Numbers or dates, whichever it has more of. Any other cell is an error.
    fn into_times(self) -> Result<Values, Error> {
        if self.gaps == self.rows {
            return Err(bad_role(&self.name, "the time column, but it is empty"));
        }
        let is_numeric = self.numbers > self.dates;
        let stray = if is_numeric { &self.first_non_number } else { &self.first_non_date };
        if let Some(stray) = stray {
            let problem = "does not suit the time column, which must hold only dates such as 2024-01-31, or only numbers";
            return Err(self.bad_cell(stray, problem.into()));
        }
        let values = self.into_values();
        Ok(if is_numeric { Values::Numbers(values) } else { Values::Timestamps(values) })
    }

    /// Its words, and its numbers and dates as further words.
    fn into_categories(self) -> Result<Values, Error> {
        let Self { name, hint, rows, values, mut codes, mut words, .. } = self;
        let limit = hint.most_categories();
        codes.resize(rows, Categories::GAP);
        codes.shrink_to_fit();
        for (code, &value) in codes.iter_mut().zip(&values) {
            if !value.is_nan() && words.len() <= limit {
                *code = words.code(&number_category(value));
            }
        }
        if words.len() > limit {
            let message = format!(
                "column {} is over the limit of {limit} categories; --drop it",
                quoted(&name)
            );
            return Err(Error::OverLimit { limit, line: None, message });
        }
        Ok(Values::Categories(sorted(words.into_names(), codes)))
    }
}

/// The same cells, with their names in a schema's order.
fn sorted(names: Vec<String>, mut codes: Vec<u32>) -> Categories {
    let mut names: Vec<(String, usize)> = names.into_iter().zip(0..).collect();
    names.sort_unstable();
    let mut new_codes = vec![0; names.len()];
    for (&(_, old), new) in names.iter().zip(0..) {
        new_codes[old] = new;
    }
    for code in codes.iter_mut().filter(|code| **code != Categories::GAP) {
        *code = new_codes[*code as usize];
    }
    Categories::unchecked(names.into_iter().map(|(name, _)| name).collect(), codes)
}
