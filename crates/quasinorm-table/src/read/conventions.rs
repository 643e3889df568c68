//! Settling each column's decimal mark, order of dates and unit from the first rows.

use super::Options;
use super::cell::{evident_decimal, is_missing};
use super::columns::{Columns, Mark};
use super::dates::Readings;
use super::record::Record;
use super::stored::Stored;
use super::strays::are_few;
use super::units;
use crate::{DateOrder, Decimal, Notation};

/// What a column's dates have shown of their order.
#[derive(Clone, Debug, Default)]
pub(super) struct OrderEvidence {
    /// Whether any cell depends on it.
    is_needed: bool,
    /// That of the first cell that is a date in one order only.
    order: Option<DateOrder>,
    /// Whether any cell cannot start with its year.
    ends_with_year: bool,
    /// Until then, the spans of the dates with the day, the month and the year first.
    spans: [Span; 3],
    pub(super) has_short_years: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Span(Option<(f64, f64)>);

impl Span {
    fn add(&mut self, day: f64) {
        let (first, last) = self.0.unwrap_or((day, day));
        self.0 = Some((first.min(day), last.max(day)));
    }

    fn days(self) -> f64 {
        self.0.map_or(0.0, |(first, last)| last - first)
    }
}

impl OrderEvidence {
    pub(super) fn add(&mut self, cell: &str) {
        // Most cells are plain numbers, which this passes over cheaply.
        let dates = cell.parse::<f64>().is_err().then(|| Readings::of(cell)).flatten();
        let Some(readings) = dates else { return };
        self.has_short_years |= readings.has_short_year;
        if !readings.needs_order() {
            return;
        }
        self.is_needed = true;
        self.ends_with_year |= readings.year_first.is_none();
        let Readings { day_first, month_first, year_first, .. } = readings;
        self.order = self.order.or(match (day_first, month_first) {
            (_, None) => Some(DateOrder::DayFirst),
            (None, _) => Some(DateOrder::MonthFirst),
            _ => None,
        });
        for (span, moment) in self.spans.iter_mut().zip([day_first, month_first, year_first]) {
            moment.into_iter().for_each(|moment| span.add(moment.instant()));
        }
    }

    /// `24-01-31` is a date with the day first, but a run of such dates lies closer together with
    /// the year first. That leaves the order open.
    fn evident(&self) -> Option<DateOrder> {
        let [day_first, month_first, year_first] = self.spans.map(Span::days);
        let span = if self.order? == DateOrder::DayFirst { day_first } else { month_first };
        self.order.filter(|_| self.ends_with_year || span <= year_first)
    }

    /// Whether later rows could tell more.
    pub(super) fn is_open(&self) -> bool {
        self.is_needed && self.evident().is_none()
    }
}

/// A column's cells whose type the file does not store, without their unit if it has one.
fn amounts<'a>(
    head: &'a [&Record],
    column: usize,
    notation: &Notation,
) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
    let has_unit = notation.unit.is_some();
    head.iter().map(move |record| record.word(column)).filter(|cell| !cell.is_empty()).map(
        move |cell| {
            has_unit.then(|| units::split(cell)).flatten().map_or(cell, |(amount, _)| amount)
        },
    )
}

/// The value on which all the votes agree.
fn unanimous<T: Copy + PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
    votes.next().filter(|&first| votes.all(|other| other == first))
}

/// Each column's convention: the given one, or its own evident one, or the one on which the other
/// columns agree. One that it had in training yields only to columns that were not so then.
fn settle<T: Copy + PartialEq>(
    given: Option<T>,
    evident: &[Option<T>],
    trained: &[Option<T>],
) -> Vec<Option<T>> {
    let pairs = || evident.iter().copied().zip(trained.iter().copied());
    let shared = unanimous(evident.iter().flatten().copied());
    let changed = unanimous(pairs().filter(|(now, then)| now != then).filter_map(|(now, _)| now));
    let settled = |(own, trained): (Option<T>, Option<T>)| {
        let by_others = if trained.is_some() { changed.or(trained) } else { shared };
        given.or(own).or(by_others)
    };
    pairs().map(settled).collect()
}

impl Columns {
    /// Settles how each column is read. `trained` has each one's notation in a training file, if
    /// this is a later file.
    pub(super) fn settle(
        &mut self,
        head: &[&Record],
        options: &Options,
        trained: Option<&[Notation]>,
    ) {
        let learnt: Vec<Notation>;
        let notations = match trained {
            Some(trained) => trained,
            None => {
                learnt =
                    (0..self.names.len()).map(|column| self.learn_unit(head, column)).collect();
                &learnt
            }
        };
        let evident_mark = |(column, notation)| evident_decimal(amounts(head, column, notation));
        let evident: Vec<_> = notations.iter().enumerate().map(evident_mark).collect();
        let before: Vec<_> = notations.iter().map(|notation| notation.decimal).collect();
        let decimals = settle(options.decimal, &evident, &before);

        let evident: Vec<_> = self.orders.iter().map(OrderEvidence::evident).collect();
        let before: Vec<_> = notations.iter().map(|notation| notation.date_order).collect();
        let orders = settle(options.date_order, &evident, &before);

        let has_semicolons = self.dialect.delimiter == Some(b';');
        let is_plain_file = options.decimal.is_none()
            && !has_semicolons
            && !decimals.contains(&Some(Decimal::Comma));
        self.is_training = trained.is_none();
        self.marks.clear();
        self.notations.clear();
        for (column, notation) in notations.iter().enumerate() {
            let cells = amounts(head, column, notation);
            // Files with semicolons often group by points, and so does a column that goes 900, 1.000.
            self.marks.push(match decimals[column] {
                Some(decimal) => Mark::Known(decimal),
                None if has_semicolons || cells.clone().any(is_hundreds) => Mark::Doubtful,
                None => Mark::LikelyPoint,
            });
            let is_plain = is_plain_file && !cells.clone().any(|cell| cell.contains(','));
            self.notations.push(Notation {
                decimal: decimals[column].filter(|_| !is_plain),
                date_order: orders[column],
                ..notation.clone()
            });
        }
    }

    fn learn_unit(&self, head: &[&Record], column: usize) -> Notation {
        let count =
            |test: &dyn Fn(&Record) -> bool| head.iter().filter(|record| test(record)).count();
        // A stored value counts as a cell without a unit.
        let cells = head.iter().map(|record| match record.stored(column) {
            Stored::Text | Stored::Gap => record.word(column),
            _ => "0",
        });
        let is_marker = |cell: &str| {
            self.missing.iter().any(|marker| marker == cell)
                || cell.parse().is_ok_and(|value| self.is_marked(value))
        };
        let cells = cells.filter(|cell| !is_missing(cell) && !is_marker(cell));
        let present = cells.clone().count();
        let unit = if !are_few(
            count(&|record| matches!(record.stored(column), Stored::Duration(_))),
            present,
        ) {
            Some(units::FULL_TIME)
        } else if !are_few(count(&|record| record.is_percentage(column)), present) {
            Some(units::PERCENT)
        } else {
            units::of_column(cells)
        };
        Notation { unit: unit.map(String::from), ..Notation::default() }
    }
}

fn is_hundreds(amount: &str) -> bool {
    amount.len() == 3 && amount.bytes().all(|byte| byte.is_ascii_digit())
}
