//! Numbers that carry a unit: `800 CC`, `CHF 12`, `9:30`.

use std::collections::{BTreeMap, HashSet};

use super::Decimal;
use super::cell::{CURRENCY_SIGNS, is_number, number};
use super::dates::{Readings, duration, in_days};

/// More distinct values than this are too many to be a short list of codes or choices.
pub(super) const FEW_VALUES: usize = 10;
/// Room for `kg/m3` or `square feet`. Anything longer is prose.
const LONGEST_UNIT: usize = 16;
/// The units of times. They differ because `59:30` beside `1:02:03` is in minutes, not in hours.
const TIMES: [&str; 2] = ["h:mm", FULL_TIME];
pub(super) const FULL_TIME: &str = "h:mm:ss";
pub(super) const PERCENT: &str = "%";
/// Only money has its unit in front. Any other word there makes a name, as in `plot 12`.
const CURRENCIES: [&str; 26] = [
    "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "BRL", "SEK", "NOK", "DKK",
    "PLN", "US$", "R$", "A$", "C$", "Rs.", "Rs", "kr", "₹", "₩", "₽", "₺", "₱",
];

pub(super) fn is_time(unit: &str) -> bool {
    TIMES.contains(&unit)
}

/// Whether amounts in this unit are read as days.
pub(super) fn counts_days(unit: &str) -> bool {
    is_time(unit) || unit == "days"
}

pub(super) fn is_currency_sign(unit: &str) -> bool {
    unit.strip_prefix(CURRENCY_SIGNS) == Some("")
}

/// The currency sign in a cell.
pub(super) fn currency_sign(cell: &str) -> Option<&str> {
    cell.matches(CURRENCY_SIGNS).next()
}

/// A cell's amount and its unit, if it is more than a number, and no date.
pub(super) fn split(cell: &str) -> Option<(&str, &str)> {
    // Most cells are plain numbers or words, which this passes over cheaply.
    if !cell.contains(char::is_numeric) || cell.parse::<f64>().is_ok() {
        return None;
    }
    if duration(cell).is_some() {
        return Some((cell, TIMES[usize::from(cell.matches(':').count() != 1)]));
    }
    let in_front = |&unit: &&'static str| Some((cell.strip_prefix(unit)?.trim_start(), unit));
    let (amount, unit) = CURRENCIES.iter().find_map(in_front).or_else(|| split_ending(cell))?;
    (is_number(amount) && !is_number(cell) && Readings::of(cell).is_none())
        .then_some((amount, unit))
}

fn split_ending(cell: &str) -> Option<(&str, &str)> {
    let starts_unit = |&(at, c): &(usize, char)| {
        let is_exponent = "eE".contains(c)
            && cell[at + 1..].starts_with(|c: char| c.is_ascii_digit() || "+-".contains(c));
        (c.is_alphabetic() || "°℃‰/\"″₹₩₽₺₱".contains(c)) && !is_exponent
    };
    let (amount, unit) = cell.split_at(cell.char_indices().find(starts_unit)?.0);
    // Only a power can be a digit, as in `m2`.
    let has_digits =
        unit.strip_suffix(['2', '3']).unwrap_or(unit).contains(|c: char| c.is_ascii_digit());
    let is_ordinal = ["st", "nd", "rd", "th"].contains(&unit) && !amount.ends_with(' ');
    let is_fraction = unit.starts_with('/') && !unit.contains(char::is_alphabetic);
    let is_unit =
        unit.chars().count() <= LONGEST_UNIT && !has_digits && !is_ordinal && !is_fraction;
    is_unit.then_some((amount.trim_end(), unit))
}

/// The value of an amount that [`split`] gave. A time is in days, as in a spreadsheet.
pub(super) fn value(amount: &str, decimal: Decimal) -> Option<f64> {
    number(amount, decimal).or_else(|| duration(amount).map(in_days))
}

/// The unit of a column with these cells. All must have it; or most, if they are too many to be
/// categories, and then the others are strays. Failing that, it is the first currency sign.
pub(super) fn of_column<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let mut counts = BTreeMap::new();
    let mut amounts = HashSet::new();
    for (amount, unit) in cells.clone().filter_map(split) {
        *counts.entry(unit).or_insert(0) += 1;
        amounts.insert(amount);
    }
    let present = cells.clone().count();
    let is_shared = |count: usize| {
        (count == present && amounts.len() > 1)
            || (2 * count > present && amounts.len() > FEW_VALUES)
    };
    let shared = counts.into_iter().find(|&(_, count)| is_shared(count)).map(|(unit, _)| unit);
    shared
        .or_else(|| cells.filter_map(|cell| currency_sign(cell).filter(|_| is_number(cell))).next())
}
