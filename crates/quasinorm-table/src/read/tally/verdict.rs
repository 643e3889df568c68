//! Deciding what one column holds.

use std::collections::HashSet;

use super::{Hint, Tally};
use crate::categories::POOL;
use crate::message;
use crate::message::{Flag, Message};
use crate::read::cell::{is_number, resembles_date};
use crate::read::columns::{lacks_offset, not_a_date, not_a_number};
use crate::read::dates::{Readings, period};
use crate::read::roles::bad_role;
use crate::read::units::{self, FEW_VALUES};
use crate::read::words::{is_prefixed_code, is_suffixed_code};
use crate::{Error, Note, Reason, Values};

/// One quantity is measured in a few units. More endings than this make codes or addresses.
const MOST_UNITS: usize = 4;
/// A file has a way or two of saying "missing", and more words than that are something else.
const MOST_MARKERS: usize = 2;
/// Up to this many whole numbers, such as floors or lines, lose little by being categories.
const MOST_NUMBERED_LEVELS: usize = 30;

pub(in crate::read) enum Verdict {
    Use(Values),
    LeaveOut(Reason),
    /// It is left out for want of the order of its dates, such as this one on this line.
    NeedsDateOrder(String, u64),
}

impl Tally {
    /// Refuses a cell that no reading avoids, and an ambiguous one among numbers.
    fn check(&mut self) -> Result<(), Error> {
        let present = self.rows - self.gaps;
        let is_categorical = matches!(self.hint, Hint::Categorical | Hint::Group);
        let is_fatal = |(count, _): &(usize, Error)| {
            !is_categorical && 2 * (self.numbers.count + count) >= present
        };
        let ambiguous = self.ambiguous.take().filter(is_fatal).map(|(_, error)| error);
        self.failure.take().or(ambiguous).map_or(Ok(()), Err)
    }

    /// A target's labels: numbers, or classes. The notes on its cells are added to `notes`.
    pub(in crate::read) fn into_labels(mut self, notes: &mut Vec<Note>) -> Result<Values, Error> {
        self.check()?;
        let (name, present) = (self.name.clone(), self.rows - self.gaps);
        let is_measured =
            |word: &str| is_number(word) || units::split(word).is_some() || resembles_date(word);
        let verdict = match self.hint {
            Hint::Categorical if 2 * self.words.len() > present.max(2 * FEW_VALUES) => {
                Verdict::LeaveOut(Reason::FreeText)
            }
            Hint::Categorical => Verdict::Use(self.into_categories(notes)),
            // What is mostly numbers or dates is no classes, however many its strays.
            _ if 2 * (self.numbers.count + self.dates.count) >= present
                || self.has_mostly(is_measured) =>
            {
                return self.into_numbers(notes);
            }
            _ => self.infer(notes)?,
        };
        match verdict {
            Verdict::Use(labels @ (Values::Numbers(_) | Values::Categories(_))) => Ok(labels),
            Verdict::LeaveOut(Reason::FreeText | Reason::Identifier) => Err(bad_role(
                &name,
                "free text or an id: its cells hardly repeat, so they are no classes; choose another column",
            )),
            _ => Err(bad_role(
                &name,
                "a column of dates, which are neither numbers nor classes; choose another",
            )),
        }
    }

    /// What an input holds, with such notes.
    pub(in crate::read) fn verdict(mut self, notes: &mut Vec<Note>) -> Result<Verdict, Error> {
        self.check()?;
        let present = self.rows - self.gaps;
        match self.hint {
            Hint::Group => Ok(Verdict::Use(self.into_categories(notes))),
            Hint::Time if present == 0 => {
                Err(bad_role(&self.name, "the time column, but it is empty"))
            }
            Hint::Time if self.numbers.count > self.dates.count => {
                self.into_numbers(notes).map(Verdict::Use)
            }
            Hint::Time => self.into_dates(notes).map(Verdict::Use),
            _ if present == 0 => Ok(Verdict::LeaveOut(Reason::Empty)),
            Hint::Categorical => Ok(Verdict::Use(self.into_categories(notes))),
            Hint::None | Hint::MayBeId | Hint::RowNames | Hint::Target => self.infer(notes),
        }
    }

    /// The verdict of the cells themselves, some of which are present.
    fn infer(mut self, notes: &mut Vec<Note>) -> Result<Verdict, Error> {
        let present = self.rows - self.gaps;
        let numbers = self.numbers.distinct();
        let distinct_values = numbers.len() + self.dates.distinct().len();
        if self.is_id(&numbers) {
            return Ok(Verdict::LeaveOut(Reason::Identifier));
        }
        // A word or two among many different numbers is a mark of absence, however often it stands.
        let has_few_words = self.words.len() <= MOST_MARKERS && distinct_values > FEW_VALUES;
        let has_codes = self.has_codes(&numbers);
        let is_numeric = 2 * self.numbers.count >= present
            || (has_few_words && self.numbers.count > self.dates.count);
        if is_numeric && !has_codes {
            return self.into_numbers(notes).map(Verdict::Use);
        }
        let has_unread_dates = self.has_mostly(|word| Readings::of(word).is_some());
        if has_unread_dates && self.notation.date_order.is_none() && !self.dates.has_few_strays() {
            let (line, text) = self.dates.strays.examples.swap_remove(0);
            return Ok(Verdict::NeedsDateOrder(text, line));
        }
        if self.has_mixed_periods() {
            return Ok(Verdict::Use(self.into_categories(notes)));
        }
        if !has_codes && (2 * self.dates.count >= present || has_few_words || has_unread_dates) {
            return self.into_dates(notes).map(Verdict::Use);
        }
        if self.has_mostly(resembles_date) {
            return Ok(Verdict::LeaveOut(Reason::AmbiguousDates));
        }
        let kinds = self.words.len() + distinct_values;
        let cells = self.words.cells + self.numbers.count;
        let is_free_text =
            (kinds == cells && kinds > 1) || (2 * kinds > cells && kinds > FEW_VALUES);
        if !has_codes && self.has_mixed_units(kinds, is_free_text) {
            return self.into_numbers(notes).map(Verdict::Use);
        }
        if is_free_text {
            return Ok(Verdict::LeaveOut(Reason::FreeText));
        }
        Ok(Verdict::Use(self.into_categories(notes)))
    }

    /// Whether its `numbers`, which are distinct and sorted, name things as its other cells do.
    fn has_codes(&self, numbers: &[f64]) -> bool {
        let [least, .., greatest] = *numbers else { return self.limits > 0 };
        // `0`, `1`, `2` and `3+` are bands.
        if self.limits > 0 && numbers.len() <= FEW_VALUES {
            return true;
        }
        if self.words.cells == 0
            || self.notation.unit.is_some()
            || numbers.iter().any(|value| value.fract() != 0.0)
        {
            return false;
        }
        // A typing error, such as `12O`, and an amount, such as `12k`, seldom repeat.
        let is_code =
            |word: &str| is_suffixed_code(word, least..=greatest) || is_prefixed_code(word);
        if 2 * self.words.len() <= self.words.cells && self.has_mostly(is_code) {
            return true;
        }
        let are_levels =
            numbers.len() <= MOST_NUMBERED_LEVELS && 2 * numbers.len() <= self.numbers.count;
        !self.numbers.has_few_strays() && (are_levels || self.has_mostly(is_prefixed_code))
    }

    /// Whether whole years stand among quarters, months or weeks. No one date would tell a year from its first part.
    fn has_mixed_periods(&self) -> bool {
        self.numbers.count > 0
            && self.dates.count > 0
            && self.words.len() == 0
            && self.spellings.names().all(|cell| period(cell).is_some())
    }

    /// Whether most of its distinct words pass the test.
    fn has_mostly(&self, test: impl Fn(&str) -> bool) -> bool {
        2 * self.words.names().filter(|word| test(word)).count() > self.words.len()
    }

    /// Whether it was suspected of naming the rows, and holds whole numbers and words that do.
    fn is_id(&self, numbers: &[f64]) -> bool {
        let may_repeat = self.hint == Hint::RowNames;
        (may_repeat || (self.hint == Hint::MayBeId && numbers.len() == self.numbers.count))
            && self.dates.count == 0
            && numbers.iter().all(|value| value.fract() == 0.0)
            && self.words.cells == self.words.len()
    }

    /// Whether its words are numbers with a few endings, as `2.5 kg` and `300 g` are. Those that
    /// repeat are taken for codes, like the seat `12A`, unless they are many and have spaces.
    fn has_mixed_units(&self, kinds: usize, is_free_text: bool) -> bool {
        let unit = |word| units::split(word).map(|(_, unit)| unit);
        let Some(units) = self.words.names().map(unit).collect::<Option<HashSet<&str>>>() else {
            return false;
        };
        let is_measured =
            kinds > FEW_VALUES && self.has_mostly(|word| word.contains([' ', '.', ',']));
        units.len() <= MOST_UNITS && (is_free_text || is_measured)
    }

    /// The other ways out of an error about its cells.
    fn remedy(&self) -> Message {
        match self.hint {
            Hint::Time => Message::default(),
            Hint::Target => message!["; or, if it holds classes, use ", Flag::Categorical],
            _ => message!["; or use ", Flag::Drop, " or ", Flag::Categorical],
        }
    }

    /// A few strays are gaps, and many an error.
    fn into_numbers(self, notes: &mut Vec<Note>) -> Result<Values, Error> {
        let strays = &self.numbers.strays;
        if !self.numbers.has_few_strays() {
            strays.refuse(&self.name, |cell| {
                not_a_number(cell, &self.notation).then(self.remedy())
            })?;
        }
        notes.extend(strays.note(&self.name));
        if self.limits > 0 {
            notes.push(Note::Censored { columns: vec![(self.name, self.limits)] });
        }
        Ok(Values::Numbers(self.numbers.into_values(self.rows)))
    }

    /// As with numbers. But even one date in the other order casts doubt on all those that could be in either.
    fn into_dates(self, notes: &mut Vec<Note>) -> Result<Values, Error> {
        let strays = &self.dates.strays;
        if !self.dates.has_few_strays()
            || self.words.names().any(|word| Readings::of(word).is_some())
        {
            strays
                .refuse(&self.name, |cell| not_a_date(cell, &self.notation).then(self.remedy()))?;
        }
        if self.zone().is_some() {
            self.local_times
                .refuse(&self.name, |_| lacks_offset("other times in its column do"))?;
        }
        notes.extend(strays.note(&self.name));
        Ok(Values::Timestamps(self.dates.into_values(self.rows)))
    }

    /// Its words, and its numbers and dates as further words.
    fn into_categories(self, notes: &mut Vec<Note>) -> Values {
        let Self { name, hint, rows, numbers, dates, mut words, doubtful_gaps, .. } = self;
        for (row, value) in
            [numbers, dates].into_iter().flat_map(|series| series.values.into_iter().enumerate())
        {
            if !value.is_nan() {
                words.set(row, &value.to_string());
            }
        }
        words.absorb(self.spellings);
        if hint == Hint::Categorical || doubtful_gaps.names().all(|code| words.are_codes_like(code))
        {
            words.absorb(doubtful_gaps);
        }
        if !self.rare_rows.is_empty() {
            notes.push(Note::Pooled { columns: vec![(name.clone(), self.rare_rows.len())] });
        }
        self.rare_rows.into_iter().for_each(|row| words.set(row, POOL));
        let (categories, spellings) = words.into_categories(&name, rows);
        notes.extend(spellings);
        Values::Categories(categories)
    }
}
