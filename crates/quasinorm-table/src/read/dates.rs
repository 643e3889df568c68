//! Dates and times, as people write them.

use std::fmt;
use std::ops::RangeInclusive;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, ISOWeekDate, Time, Weekday};
use jiff::fmt::temporal::Pieces;

use crate::DateOrder;

pub(super) const SECONDS_A_DAY: f64 = 86_400.0;
/// The years that two digits stand for, as in POSIX.
pub(super) const SHORT_YEARS: RangeInclusive<i16> = 1969..=2068;
/// Outside ISO's own spelling, other numbers of four digits are more likely parts of a code.
const YEARS: RangeInclusive<i16> = 1600..=2400;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// The fewest letters that tell the months apart.
const SHORTEST_NAME: usize = 3;

/// A time on some clock, and how far that clock is ahead of UTC, if that is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Moment {
    pub(crate) local: DateTime,
    pub(crate) offset_seconds: Option<i32>,
}

pub(crate) const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// A length of time, in days.
pub(crate) fn in_days(length: SignedDuration) -> f64 {
    length.as_secs_f64() / SECONDS_A_DAY
}

impl Moment {
    /// The moment this long after the start of 1970, on a clock with this offset. There is none
    /// beyond the year 9999.
    pub(super) fn after_epoch(since: SignedDuration, offset_seconds: Option<i32>) -> Option<Self> {
        let ahead = SignedDuration::from_secs(offset_seconds.unwrap_or(0).into());
        Some(Self { local: EPOCH.checked_add(since.checked_add(ahead)?).ok()?, offset_seconds })
    }

    /// In days since 1970. A time without an offset counts as UTC.
    pub(crate) fn instant(self) -> f64 {
        let ahead = SignedDuration::from_secs(self.offset_seconds.unwrap_or(0).into());
        in_days(self.local.duration_since(EPOCH) - ahead)
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.local.date(), self.local.time())?;
        match self.offset_seconds {
            None => Ok(()),
            Some(0) => formatter.write_str("Z"),
            Some(offset) => {
                let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60);
                write!(formatter, "{sign}{:02}:{:02}", minutes / 60, minutes % 60)
            }
        }
    }
}

/// What a cell that is a date can mean. Most spellings mean the same in either order.
#[derive(Clone, Copy, Debug)]
pub(super) struct Readings {
    pub(super) day_first: Option<Moment>,
    pub(super) month_first: Option<Moment>,
    /// What a date with a year of two digits would mean if the year came first.
    pub(super) year_first: Option<Moment>,
    pub(super) has_short_year: bool,
}

impl Readings {
    /// There are some if the cell is a date in either order.
    pub(super) fn of(cell: &str) -> Option<Self> {
        let readings =
            iso(cell).or_else(|| period(cell)).map(Self::only).or_else(|| spelt(cell))?;
        readings.day_first.or(readings.month_first).and(Some(readings))
    }

    fn only(moment: Moment) -> Self {
        let moment = Some(moment);
        Self { day_first: moment, month_first: moment, year_first: None, has_short_year: false }
    }

    pub(super) fn needs_order(&self) -> bool {
        self.day_first != self.month_first
    }

    pub(super) fn under(&self, order: Option<DateOrder>) -> Option<Moment> {
        match order {
            Some(DateOrder::DayFirst) => self.day_first,
            Some(DateOrder::MonthFirst) => self.month_first,
            None => self.day_first.filter(|_| !self.needs_order()),
        }
    }
}

/// A month or a date in ISO order, perhaps with a time and an offset.
pub(super) fn iso(cell: &str) -> Option<Moment> {
    if !matches!(cell.as_bytes().get(4), Some(b'-' | b'/')) {
        return None;
    }
    let day = if cell.len() == "2024-01".len() { "-01" } else { "" };
    let text = cell.trim_end_matches('Z').replace('/', "-") + day;
    let pieces = Pieces::parse(&text).ok()?;
    Some(Moment {
        local: pieces.date().to_datetime(pieces.time().unwrap_or_default()),
        offset_seconds: (pieces.to_numeric_offset().map(|offset| offset.seconds()))
            .or(cell.ends_with('Z').then_some(0)),
    })
}

/// The first day of a quarter, a month or an ISO week: `1998 Q1`, `Q1 1998`, `1976 Jul`, `1991-W06`.
pub(super) fn period(cell: &str) -> Option<Moment> {
    let (year, part) = match cell.split_at_checked(4).filter(|split| full_year(split.0).is_some()) {
        Some(split) => split,
        None => cell.split_at_checked(2).filter(|_| cell.starts_with('Q')).map(|(a, b)| (b, a))?,
    };
    let [year, part] = [year, part].map(|field| field.trim_start_matches([' ', '-', '/']));
    let year = full_year(year).filter(|_| year.len() == 4)?;
    let date = if let Some(quarter) = part.strip_prefix('Q') {
        Date::new(year, 3 * digits::<i8>(quarter, 1..=1)? - 2, 1).ok()?
    } else if let Some(week) = part.strip_prefix('W') {
        ISOWeekDate::new(year, digits(week, 1..=2)?, Weekday::Monday).ok()?.date()
    } else {
        Date::new(year, named(part, &MONTHS)?, 1).ok()?
    };
    Some(Moment { local: date.into(), offset_seconds: None })
}

/// Any other spelling: `31.1.24`, `2024/1/31 9:05`, `Wed, Jan 31st, 2024 9:05 PM +0100`.
fn spelt(cell: &str) -> Option<Readings> {
    // A time starts with the digits before the first colon.
    let before_time = |colon: usize| cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
    let (date, time) = cell.split_at(cell.find(':').map_or(cell.len(), |at| before_time(at).len()));
    let date = if time.is_empty() { date } else { date.trim_end_matches(['T', ' ']) };
    if !date.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let is_field = |field: &&str| !field.is_empty() && *field != "at";
    let fields = date.split(['-', '/', '.', ',', ' ', '\u{a0}']).filter(is_field);
    let fields: Vec<&str> = fields.skip_while(|field| named(field, &WEEKDAYS).is_some()).collect();
    let (time, offset_seconds) = if time.is_empty() { Default::default() } else { zoned(time)? };
    let moment = |year: &str, month: i8, day: &str| {
        let date = Date::new(full_year(year)?, month, day_or_month(day)?).ok()?;
        Some(Moment { local: date.to_datetime(time), offset_seconds })
    };
    let numeric = |year, month, day| moment(year, day_or_month(month)?, day);
    let is_long = |year: &str| year.len() == 4 && full_year(year).is_some();
    let has_one_separator = ['-', '/', '.'].iter().any(|&mark| date.matches(mark).count() >= 2);

    let (certain, year) = match fields[..] {
        [month, year] if is_long(year) => {
            let number = day_or_month(month).filter(|_| month.len() == 2 && date.contains('/'));
            (moment(year, named(month, &MONTHS).or(number)?, "1"), year)
        }
        [year, month, day] if is_long(year) => {
            let number = day_or_month(month).filter(|_| has_one_separator);
            (moment(year, named(month, &MONTHS).or(number)?, day), year)
        }
        [first, second, year] => match (named(first, &MONTHS), named(second, &MONTHS)) {
            (Some(month), _) => (moment(year, month, second), year),
            (_, Some(month)) => (moment(year, month, first), year),
            _ if has_one_separator => {
                return Some(Readings {
                    day_first: numeric(year, second, first),
                    month_first: numeric(year, first, second),
                    year_first: numeric(first, second, year),
                    has_short_year: !is_long(year),
                });
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(Readings { has_short_year: !is_long(year), ..Readings::only(certain?) })
}

/// The position, from 1, of the name that the word is or abbreviates.
fn named(word: &str, names: &[&str]) -> Option<i8> {
    let fits =
        |name: &&str| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    let position = names.iter().position(fits).filter(|_| word.len() >= SHORTEST_NAME)?;
    Some(position as i8 + 1)
}

fn digits<T: std::str::FromStr>(text: &str, lengths: RangeInclusive<usize>) -> Option<T> {
    let is_digits = lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| is_digits)
}

fn day_or_month(field: &str) -> Option<i8> {
    let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|ending| field.strip_suffix(ending));
    digits(ordinal.unwrap_or(field), 1..=2)
}

fn full_year(field: &str) -> Option<i16> {
    match digits::<i16>(field, 2..=2) {
        Some(short) => SHORT_YEARS.into_iter().find(|year| year % 100 == short),
        None => digits(field, 4..=4).filter(|year| YEARS.contains(year)),
    }
}

/// The length of time that starts the text, as `9:05`, `26:05:30.5` or `9:05 PM`, and the rest.
fn clock(text: &str) -> Option<(SignedDuration, &str)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len());
    let (hours, rest) = text[..end].split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let (seconds, fraction) = seconds.split_once(['.', ',']).unwrap_or((seconds, "0"));
    let sixtieths = |field| digits::<i64>(field, 2..=2).filter(|&count| count < 60);
    let nanoseconds = digits::<i32>(fraction, 1..=9)? * 10_i32.pow(9 - fraction.len() as u32);

    let mut hours: i64 = digits(hours, 1..=7)?;
    let mut rest = text[end..].trim_start();
    for (half, start) in [("am", 0), ("pm", 12), ("a.m.", 0), ("p.m.", 12)] {
        if rest.get(..half.len()).is_some_and(|word| word.eq_ignore_ascii_case(half)) && hours <= 12
        {
            hours = start + hours % 12;
            rest = rest[half.len()..].trim_start();
        }
    }
    let seconds = 3600 * hours + 60 * sixtieths(minutes)? + sixtieths(seconds)?;
    Some((SignedDuration::new(seconds, nanoseconds), rest))
}

/// A cell that is a length of time or a time of day: `9:05 PM`, `-0:30`, `2 days 01:00:00` or `PT1H30M`.
pub(super) fn duration(cell: &str) -> Option<SignedDuration> {
    if cell.starts_with("PT") {
        return cell.parse().ok();
    }
    let (days, time) = match cell.split_once(" day") {
        Some((days, time)) => {
            (days.parse::<i32>().ok()?, time.trim_start_matches(['s', ',', ' ', '+']))
        }
        None => (0, cell),
    };
    let (sign, time) = time.strip_prefix('-').map_or((1, time), |size| (-1, size));
    let (length, "") = clock(time)? else { return None };
    Some(SignedDuration::from_hours(24 * i64::from(days)) + sign * length)
}

/// A time of day, and its offset in seconds. A zone's name other than UTC does not give one.
fn zoned(text: &str) -> Option<(Time, Option<i32>)> {
    let (since_midnight, zone) = clock(text)?;
    let time = Time::midnight().checked_add(since_midnight).ok()?;
    let offset =
        ["UTC", "GMT", "Z"].iter().find_map(|name| zone.strip_prefix(name)).unwrap_or(zone);
    if offset.is_empty() {
        return Some((time, (!zone.is_empty()).then_some(0)));
    }
    let offset = offset.trim_end_matches(" UTC");
    let sign = if offset.starts_with('+') { 1 } else { -1 };
    let size = offset.strip_prefix(['+', '-', '−'])?;
    let unseparated = || size.split_at_checked(2).filter(|_| size.len() == 4);
    let (hours, minutes) = size.split_once(':').or_else(unseparated).unwrap_or((size, "00"));
    let seconds = 3600 * digits::<i32>(hours, 1..=2)? + 60 * digits::<i32>(minutes, 2..=2)?;
    Some((time, Some(sign * seconds)))
}

#[test]
fn a_quarter_a_month_and_a_week_are_their_first_days() {
    let day = |cell| Some(Readings::of(cell)?.under(None)?.local.date().to_string());
    for cell in ["1998 Q3", "1998Q3", "1998-Q3", "Q3 1998", "1998 Jul", "1998-July"] {
        assert_eq!(day(cell).unwrap(), "1998-07-01", "{cell}");
    }
    assert_eq!(
        ["1991 W06", "1992-W01"].map(|cell| day(cell).unwrap()),
        ["1991-02-04", "1991-12-30"]
    );
    assert_eq!(["1998 Q5", "1991 W54", "Q1", "1998 Ju", "1998"].map(day), [const { None }; 5]);
}
