//! Days since 1970, as dates.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
const SECONDS_A_DAY: f64 = 86_400.0;
const DAYS_A_MONTH: f64 = 365.25 / 12.0;

/// The steps between ticks that a calendar and a clock make round.
const STEPS_IN_SECONDS: [u32; 14] =
    [1, 5, 15, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200, 86_400, 172_800, 604_800];
const STEPS_IN_MONTHS: [usize; 12] = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 12_000];
/// A step that makes more ticks than this is not worth trying.
const MOST_TICKS: f64 = 20.0;

/// The time to the nearest second, if the calendar reaches it.
fn civil(days: f64) -> Option<DateTime> {
    let since = SignedDuration::try_from_secs_f64((days * SECONDS_A_DAY).round()).ok()?;
    EPOCH.checked_add(since).ok()
}

/// The date, with as much of the time of day as it has.
pub(super) fn in_full(days: f64) -> Option<String> {
    let time = civil(days)?;
    let format = match (time.hour(), time.minute(), time.second()) {
        (0, 0, 0) => "%Y-%m-%d",
        (_, _, 0) => "%Y-%m-%d %H:%M",
        _ => "%Y-%m-%d %H:%M:%S",
    };
    Some(time.strftime(format).to_string())
}

/// Sets of round times in the range, each with its label, from the finest set to the coarsest.
pub(super) fn ladder(low: f64, high: f64) -> Vec<Vec<(f64, String)>> {
    let mut ladder = Vec::new();
    for seconds in STEPS_IN_SECONDS {
        let step = f64::from(seconds) / SECONDS_A_DAY;
        let format = match seconds {
            ..60 => "%H:%M:%S",
            60..86_400 if high - low < 1.0 => "%H:%M",
            60..86_400 => "%m-%d %H:%M",
            _ => "%Y-%m-%d",
        };
        if (high - low) / step <= MOST_TICKS {
            let tick = |days| Some((days, civil(days)?.strftime(format).to_string()));
            ladder.push(
                super::ticks::multiples(step, low, high).into_iter().filter_map(tick).collect(),
            );
        }
    }
    for months in STEPS_IN_MONTHS {
        if (high - low) / (months as f64 * DAYS_A_MONTH) <= MOST_TICKS {
            ladder.extend(month_starts(low, high, months));
        }
    }
    ladder
}

/// The first days of every `step`th month in the range.
fn month_starts(low: f64, high: f64, step: usize) -> Option<Vec<(f64, String)>> {
    let format = if step < 12 { "%Y-%m" } else { "%Y" };
    let first = i32::from(civil(low)?.year()) * 12;
    let last = (i32::from(civil(high)?.year()) + 1) * 12;
    let mut ticks = Vec::new();
    for month in (first..last).filter(|month| month % step as i32 == 0) {
        let date =
            Date::new(month.div_euclid(12) as i16, month.rem_euclid(12) as i8 + 1, 1).ok()?;
        let days = date.duration_since(EPOCH.date()).as_secs_f64() / SECONDS_A_DAY;
        if (low..=high).contains(&days) {
            ticks.push((days, date.strftime(format).to_string()));
        }
    }
    Some(ticks)
}

#[test]
fn a_date_shows_the_time_that_it_has() {
    assert_eq!(in_full(19_753.0).unwrap(), "2024-01-31");
    assert_eq!(in_full(19_753.0 + 7.0 / 24.0).unwrap(), "2024-01-31 07:00");
    assert_eq!([in_full(1e300), in_full(f64::NAN)], [None, None]);
}
