//! A misplaced decimal point, or a unit's prefix.

use crate::digits::{Decimal, power_of_ten};
use crate::wrong::Origin;
use crate::wrong::unit::Conversion;

/// A prefix may be off by three steps of a thousand.
const MOST_POWER: i32 = 9;
/// This share of such labels were measured in the other unit, and rounded in it, as "in thousands" are.
const ROUNDED: f64 = 0.1;

/// Each power, with how common it is among slips.
pub(super) fn powers() -> impl Iterator<Item = (i32, f64)> {
    let commonness = |power: i32| match power.abs() {
        1 => 0.12,
        2 | 3 => 0.05,
        _ => 0.002,
    };
    let powers = (-MOST_POWER..=MOST_POWER).filter(|&power| power != 0);
    powers.map(move |power| (power, commonness(power)))
}

pub(super) fn origins(label: Decimal, power: i32, found: &mut impl FnMut(Origin)) {
    // A 0 is no slip of anything.
    if label.mantissa == 0 {
        return;
    }
    found(Origin::Digits(label.shifted(-power), 1.0));
    // One misplaced point is a slip of the hand, which keeps the digits.
    if power != 1 {
        found(Origin::Converted(Conversion::times(power_of_ten(power)), ROUNDED));
    }
}
