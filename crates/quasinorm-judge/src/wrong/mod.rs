//! How wrong labels come about. Each mechanism has a file, which says what a label may have been.

mod doubled_digit;
mod lost_digit;
pub(crate) mod neighbour;
mod power_of_ten;
mod sign;
mod transposed_digits;
pub(crate) mod unit;
pub(crate) mod unrelated;
mod wrong_digit;

use crate::Cause;
use crate::digits::{Decimal, Precision};
use unit::Conversion;
use unrelated::Histogram;

/// The kinds of wrong label, each with its share of the rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Wrong {
    /// Those that have nothing to do with their rows.
    pub unrelated: Histogram,
    /// Those that a mechanism has made of a real label.
    pub slips: Vec<(Cause, f64)>,
    /// Values that stand for no reading, and are never real.
    pub codes: Vec<(f64, f64)>,
}

/// What a label may have been before a slip.
pub(crate) enum Origin {
    /// These digits, which such a slip turns into the label with this chance.
    Digits(Decimal, f64),
    /// What this conversion turns into the label, but for rounding, with this chance.
    Converted(Conversion, f64),
}

/// The slips that any table may have, each with roughly how common it is among them.
pub(crate) fn common_slips() -> Vec<(Cause, f64)> {
    let mut slips = vec![
        (Cause::WrongDigit, 0.2),
        (Cause::LostDigit, 0.1),
        (Cause::DoubledDigit, 0.1),
        (Cause::TransposedDigits, 0.05),
        (Cause::Neighbour, 0.05),
        (Cause::Sign, 0.05),
    ];
    slips.extend(power_of_ten::powers().map(|(power, share)| (Cause::PowerOfTen(power), share)));
    slips
}

/// Whether a slip is so large and so common that it is worth undoing for training. A digit that was
/// chosen to suit the prediction would teach a model nothing but its own guess.
pub(crate) fn is_gross(cause: Cause) -> bool {
    matches!(cause, Cause::PowerOfTen(-6..=6) | Cause::Sign | Cause::Unit(_))
}

/// Gives `found` each thing that a label may have been, if it has this cause.
pub(crate) fn origins(cause: Cause, label: Decimal, found: &mut impl FnMut(Origin)) {
    match (cause, label.typed()) {
        (Cause::PowerOfTen(power), _) => power_of_ten::origins(label, power, found),
        (Cause::Sign, _) => sign::origins(label, found),
        (Cause::WrongDigit, Some(typed)) => wrong_digit::origins(typed, found),
        (Cause::TransposedDigits, Some(typed)) => transposed_digits::origins(typed, found),
        (Cause::LostDigit, Some(typed)) => lost_digit::origins(typed, found),
        (Cause::DoubledDigit, Some(typed)) => doubled_digit::origins(typed, found),
        (Cause::Unit(unit), _) => found(Origin::Converted(unit.conversion(), 1.0)),
        (Cause::CommonFactor(factor), _) => {
            found(Origin::Converted(Conversion::times(factor), 1.0))
        }
        _ => {}
    }
}

/// What a finite value may have been before a slip in its digits, in ascending order. Each comes with the chance that a
/// slip of any kind turns it into that value.
pub fn digits_undone(value: f64) -> Vec<(f64, f64)> {
    let mut found = Vec::new();
    for (cause, commonness) in common_slips()
        .into_iter()
        .filter(|slip| slip.0 != Cause::Sign && !matches!(slip.0, Cause::PowerOfTen(_)))
    {
        origins(cause, Decimal::of(value), &mut |origin| {
            if let Origin::Digits(digits, chance) = origin {
                found.push((digits.value(), commonness * chance));
            }
        });
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found
        .chunk_by(|a, b| a.0 == b.0)
        .map(|tied| (tied[0].0, tied.iter().map(|own| own.1).sum()))
        .collect()
}

/// The label before a conversion, if the cause says what that was exactly.
pub(crate) fn converted_back(cause: Cause, label: f64, precision: &Precision) -> Option<f64> {
    match cause {
        Cause::PowerOfTen(power) => Some(crate::shifted(label, -power)),
        Cause::Unit(unit) => Some(unit.mend(label, precision)),
        _ => None,
    }
}

impl Wrong {
    /// The same for new rows, which may have slips that the training rows were free of.
    pub(crate) fn for_new_rows(&self) -> Self {
        /// This share of new rows is expected to have one of the common slips.
        const LEAST_SHARE: f64 = 0.015;
        self.with_slips(LEAST_SHARE)
    }

    /// The same, where at least this share of the rows have one of the common slips.
    pub(crate) fn with_slips(&self, share: f64) -> Self {
        let mut wrong = self.clone();
        for (cause, commonness) in common_slips() {
            match wrong.slips.iter_mut().find(|slip| slip.0 == cause) {
                Some(slip) => slip.1 = slip.1.max(share * commonness),
                None => wrong.slips.push((cause, share * commonness)),
            }
        }
        wrong
    }

    /// The share of the rows, codes aside, that are wrong.
    pub(crate) fn share(&self) -> f64 {
        self.unrelated.shares.iter().sum::<f64>()
            + self.slips.iter().map(|slip| slip.1).sum::<f64>()
    }
}

#[test]
fn each_slip_is_undone_among_its_origins() {
    let slips = [
        (Cause::PowerOfTen(-2), 7.76, 776.0),
        (Cause::Sign, -3.5, 3.5),
        (Cause::WrongDigit, 170.53, 140.53),
        (Cause::TransposedDigits, 2143.0, 1243.0),
        (Cause::LostDigit, 43.23, 143.23),
        (Cause::DoubledDigit, 6681.0, 681.0),
    ];
    for (cause, label, right) in slips {
        let mut values = Vec::new();
        origins(cause, Decimal::of(label), &mut |origin| {
            if let Origin::Digits(digits, _) = origin {
                values.push(digits.value());
            }
        });
        assert!(values.contains(&right) && !values.contains(&label), "{cause:?}: {values:?}");
    }
}
