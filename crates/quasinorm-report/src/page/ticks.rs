//! Round numbers for an axis. Each function gives a ladder of sets, from the finest to the coarsest,
//! and all the labels of a set are in one style.

use crate::text::{is_like_a_year, separated};

/// Values, with their labels.
pub(super) type Ticks = Vec<(f64, String)>;

/// Sizes that are legible without an exponent.
const PLAIN_SIZES: std::ops::Range<f64> = 1e-4..1e9;

/// The multiples of `step` in the range.
pub(super) fn multiples(step: f64, low: f64, high: f64) -> Vec<f64> {
    ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|n| n as f64 * step).collect()
}

fn power_of(size: f64) -> i32 {
    libm::log10(size).floor() as i32
}

/// Evenly spaced ticks, none closer than `least_step`. With an exponent, they all have the same one.
pub(super) fn even(low: f64, high: f64, least_step: f64) -> Vec<Ticks> {
    let size = low.abs().max(high.abs());
    let exponent = if PLAIN_SIZES.contains(&size) { 0 } else { power_of(size) };
    let mut ladder = Vec::new();
    for power in power_of(high - low) - 1..=power_of(high - low) {
        let decimals = (exponent - power).max(0) as usize;
        let label = |value: f64| match exponent {
            0 if is_like_a_year(low.round()) && is_like_a_year(high.round()) => {
                format!("{value:.decimals$}")
            }
            0 => separated(&format!("{value:.decimals$}")),
            _ if value == 0.0 => "0".into(),
            _ => format!("{:.decimals$}e{exponent}", value / libm::exp10(exponent.into())),
        };
        for step in [1.0, 2.0, 5.0].map(|digit| digit * libm::exp10(power.into())) {
            if step >= least_step {
                let values = multiples(step, low, high).into_iter();
                ladder.push(values.map(|value| (value, label(value))).collect());
            }
        }
    }
    ladder
}

/// Ticks at round ratios. Below the `knee` a log axis is all but linear, and has only a tick at 0.
pub(super) fn by_ratios(low: f64, high: f64, knee: f64) -> Vec<Ticks> {
    /// The leading digits, and the step between powers of ten.
    const RUNGS: [(&[i32], usize); 9] = [
        (&[1, 2, 3, 5, 7], 1),
        (&[1, 2, 5], 1),
        (&[1, 3], 1),
        (&[1], 1),
        (&[1], 2),
        (&[1], 3),
        (&[1], 10),
        (&[1], 30),
        (&[1], 100),
    ];
    let powers = power_of(knee)..=power_of(low.abs().max(high.abs()));
    let mut ladder = Vec::new();
    for (digits, stride) in RUNGS {
        let mut values = vec![0.0];
        for power in powers.clone().filter(|power| power % stride as i32 == 0) {
            // Parsing gives the nearest number, which prints without stray digits.
            let sizes = digits.iter().filter_map(|digit| format!("{digit}e{power}").parse().ok());
            values.extend(sizes.filter(|&size: &f64| size >= knee).flat_map(|size| [-size, size]));
        }
        values.retain(|value| (low..=high).contains(value));
        values.sort_by(f64::total_cmp);
        let is_plain =
            values.iter().all(|value| *value == 0.0 || PLAIN_SIZES.contains(&value.abs()));
        let label = |value: f64| {
            if is_plain || value == 0.0 {
                separated(&value.to_string())
            } else {
                format!("{value:e}")
            }
        };
        let ticks: Ticks = values.into_iter().map(|value| (value, label(value))).collect();
        // The tick at 0 may be the only one that lacks room.
        let without_zero = ticks.iter().filter(|tick| tick.0 != 0.0).cloned().collect();
        ladder.extend([ticks, without_zero]);
    }
    ladder
}
