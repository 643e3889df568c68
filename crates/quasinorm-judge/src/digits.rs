//! Labels as they were typed. A slip moves digits, so the digits are evidence: in a column of whole
//! numbers, only one that ends in 0 can be ten times too large.

/// A label is taken to this many digits, as in a spreadsheet, so that no trace is left of the
/// arithmetic that made it.
const MOST_DIGITS: i32 = 15;

/// The powers of ten that fit a mantissa.
const TENS: [i64; 19] = {
    let (mut tens, mut power) = ([1; 19], 1);
    while power < tens.len() {
        tens[power] = 10 * tens[power - 1];
        power += 1;
    }
    tens
};

/// The powers of ten that are exact as doubles.
const EXACT_TENS: [f64; 23] = {
    let (mut tens, mut power) = ([1.0; 23], 1);
    while power < tens.len() {
        tens[power] = 10.0 * tens[power - 1];
        power += 1;
    }
    tens
};

/// The number `mantissa × 10^place`. The mantissa does not end in 0, unless it is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Decimal {
    pub(crate) mantissa: i64,
    /// That of the last digit: 0 for units, and −1 for tenths.
    pub(crate) place: i32,
}

impl Decimal {
    #[inline]
    pub(crate) fn new(mut mantissa: i64, mut place: i32) -> Self {
        while mantissa != 0 && mantissa % 10_000 == 0 {
            (mantissa, place) = (mantissa / 10_000, place + 4);
        }
        while mantissa != 0 && mantissa % 10 == 0 {
            (mantissa, place) = (mantissa / 10, place + 1);
        }
        Self { mantissa, place }
    }

    /// The digits of a finite value.
    pub(crate) fn of(value: f64) -> Self {
        // With an exact power of ten, one product is near enough to its digits. Printing is ten times slower.
        let is_whole =
            |&power: &i64| value.abs() * power as f64 >= TENS[MOST_DIGITS as usize - 1] as f64;
        if let Some(decimals @ 1..) = TENS.iter().position(is_whole) {
            return Self::new((value * TENS[decimals] as f64).round() as i64, -(decimals as i32));
        }
        let text = format!("{value:.*e}", MOST_DIGITS as usize - 1).replace('.', "");
        let (digits, power) = text.split_once('e').unwrap_or_default();
        let power: i32 = power.parse().unwrap_or(0);
        Self::new(digits.parse().unwrap_or(0), power + 1 - MOST_DIGITS)
    }

    /// The nearest double.
    #[inline]
    pub(crate) fn value(self) -> f64 {
        // With an exact power of ten, one operation rounds rightly.
        match EXACT_TENS.get(self.place.unsigned_abs() as usize) {
            Some(power) if self.place < 0 => self.mantissa as f64 / power,
            Some(power) => self.mantissa as f64 * power,
            None => self.parsed(),
        }
    }

    #[cold]
    fn parsed(self) -> f64 {
        format!("{}e{}", self.mantissa, self.place).parse().unwrap_or(f64::NAN)
    }

    /// The same digits, with the point moved to the right.
    pub(crate) fn shifted(self, places: i32) -> Self {
        Self { place: self.place.saturating_add(places), ..self }
    }

    /// The digits that were typed, unless there are none or too many.
    pub(crate) fn typed(self) -> Option<Typed> {
        let zeros = self.place.max(0);
        let length = self.mantissa.unsigned_abs().checked_ilog10()? as i32 + 1 + zeros;
        (length <= MOST_DIGITS).then(|| Typed {
            sign: self.mantissa.signum(),
            digits: self.mantissa.abs() * TENS[zeros as usize],
            length: length as u32,
            last_place: self.place - zeros,
        })
    }
}

/// The value with its decimal point moved `places` to the right, to fifteen digits.
pub fn shifted(value: f64, places: i32) -> f64 {
    if value.is_finite() { Decimal::of(value).shifted(places).value() } else { value }
}

/// A label's digits, from the first that is not 0, to the units or the last decimal.
#[derive(Clone, Copy)]
pub(crate) struct Typed {
    sign: i64,
    digits: i64,
    pub(crate) length: u32,
    last_place: i32,
}

/// A slip beyond this many digits is too small to be seen.
const VISIBLE_DIGITS: u32 = 4;

impl Typed {
    /// How many digits, from the first, a slip may be seen in.
    pub(crate) fn visible(self) -> u32 {
        self.length.min(VISIBLE_DIGITS)
    }

    /// The digit at an index, which counts from the first.
    pub(crate) fn digit(self, index: u32) -> i64 {
        self.digits / TENS[(self.length - 1 - index) as usize] % 10
    }

    /// The number with `removed` digits, from an index on, replaced by the `inserted` ones. The
    /// point stays between the same digits.
    #[inline]
    pub(crate) fn spliced(self, index: u32, removed: u32, inserted: &[i64]) -> Decimal {
        let after = self.length - index - removed;
        let before = self.digits / TENS[(self.length - index) as usize];
        let head = inserted.iter().fold(before, |head, digit| 10 * head + digit);
        let digits = head * TENS[after as usize] + self.digits % TENS[after as usize];
        let is_in_decimals = self.last_place + (after as i32) < 0;
        let added_decimals =
            if is_in_decimals { inserted.len() as i32 - removed as i32 } else { 0 };
        Decimal::new(self.sign * digits, self.last_place - added_decimals)
    }
}

/// How finely a column's labels are written: to some decimal places, or to some significant digits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Precision {
    /// Places of the last digit that is not 0, in ascending order, each with its share of the labels.
    /// If there are none, any digits are as likely as any others.
    pub places: Vec<(i32, f64)>,
    /// Whether those places count from a label's first digit, and not from the units.
    pub is_relative: bool,
}

/// A place that no label ends at has this share.
const UNSEEN_PLACE: f64 = 3e-4;
/// Significant digits must describe the labels better than decimal places by this much entropy.
const RELATIVE_GAIN: f64 = 0.1;

pub(crate) fn power_of_ten(place: i32) -> f64 {
    Decimal { mantissa: 1, place }.value()
}

impl Precision {
    /// That of some finite labels.
    pub fn of(labels: impl Iterator<Item = f64>) -> Self {
        let labels: Vec<Decimal> = labels.filter(|&label| label != 0.0).map(Decimal::of).collect();
        let [absolute, relative] = [false, true].map(|is_relative| {
            let empty = Self { places: Vec::new(), is_relative };
            let mut places: Vec<i32> =
                labels.iter().map(|&label| label.place - empty.origin(label)).collect();
            places.sort_unstable();
            let share = |tied: &[i32]| (tied[0], tied.len() as f64 / places.len() as f64);
            Self { places: places.chunk_by(|a, b| a == b).map(share).collect(), is_relative }
        });
        if relative.entropy() + RELATIVE_GAIN < absolute.entropy() { relative } else { absolute }
    }

    fn entropy(&self) -> f64 {
        self.places.iter().map(|&(_, share)| -share * libm::log(share)).sum()
    }

    /// The place from which those of a label count.
    fn origin(&self, label: Decimal) -> i32 {
        let first = label.mantissa.unsigned_abs().checked_ilog10().unwrap_or(0) as i32;
        if self.is_relative { label.place + first } else { 0 }
    }

    /// The finest place that a fair share of the labels of this size use.
    pub(crate) fn usual_place(&self, label: Decimal) -> Option<i32> {
        const FAIR_SHARE: f64 = 0.1;
        let usual = self.places.iter().find(|place| place.1 >= FAIR_SHARE)?;
        Some(usual.0.saturating_add(self.origin(label)))
    }

    /// The size of the last digit to which a value like this one is written.
    pub fn step(&self, value: f64) -> f64 {
        let digits = Decimal::of(if self.is_relative { value } else { 1.0 });
        self.usual_place(digits).map_or(0.0, power_of_ten)
    }

    /// A value as it would be written.
    pub fn rounded(&self, value: f64) -> f64 {
        match self.usual_place(Decimal::of(value)) {
            Some(place) => shifted(shifted(value, place.saturating_neg()).round(), place),
            None => value,
        }
    }

    /// The size of a last digit that all labels share, to which none is known better; or else 0.
    pub(crate) fn last_digit(&self) -> f64 {
        let place = self.usual_place(Decimal::of(1.0)).filter(|_| !self.is_relative);
        place.map_or(0.0, power_of_ten)
    }

    /// What turns a density at this label into its probability: the width of the values that are written so.
    pub(crate) fn width(&self, label: Decimal) -> f64 {
        let place = match label.mantissa {
            0 => self.usual_place(label).unwrap_or(0),
            _ => label.place,
        };
        let origin = self.origin(label);
        // A tenth of the labels that could end at one place end at the next, by chance.
        let all = self.places.iter().map(|&(own, share)| (own.saturating_add(origin), share));
        let widths = all.filter(|own| own.0 <= place).map(|(own, share)| share * power_of_ten(own));
        let width = widths.reduce(f64::max).unwrap_or(UNSEEN_PLACE * power_of_ten(place));
        width.max(f64::MIN_POSITIVE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moving_the_point_gives_the_digits_that_were_meant() {
        assert_eq!(shifted(450_000.0 * 0.001 * 1.1 / 1.1, 3), 450_000.0);
        assert_eq!([shifted(0.07, 2), shifted(-12.3, -1), shifted(1.0, -3)], [7.0, -1.23, 0.001]);
        assert_eq!([shifted(1.5e-300, 30), shifted(0.0, 2)], [1.5e-270, 0.0]);
    }

    #[test]
    fn digits_are_spliced_on_their_own_side_of_the_point() {
        let splice = |value: f64, index, removed, inserted: &[i64]| {
            Decimal::of(value).typed().unwrap().spliced(index, removed, inserted).value()
        };
        assert_eq!([splice(-552.3, 0, 1, &[]), splice(0.0552, 0, 1, &[])], [-52.3, 0.052]);
        assert_eq!([splice(16.56, 1, 0, &[0]), splice(1.25, 2, 0, &[7])], [106.56, 1.275]);
        assert_eq!([splice(1200.0, 1, 2, &[0, 2]), splice(1.0665, 2, 1, &[8])], [1020.0, 1.0865]);
    }

    #[test]
    fn among_whole_numbers_a_round_one_is_no_likelier_and_a_decimal_is_unlikely() {
        let precision = Precision::of((1..=1000).map(f64::from));
        let width = |label: f64| precision.width(Decimal::of(label));
        assert!((width(120.0) / width(123.0) - 1.0).abs() < 1e-9 && width(0.0) == width(123.0));
        assert!(width(12.3) < 1e-4 * width(123.0));
    }

    #[test]
    fn among_labels_of_four_significant_digits_a_large_one_has_fewer_decimals() {
        let label = |i: i32| shifted(f64::from(1000 + 7 * i), i % 10 / 4 - 3);
        let precision = Precision::of((0..1000).map(label));
        let width = |label: f64| precision.width(Decimal::of(label));
        assert!((width(123.4) / width(1.234) - 100.0).abs() < 1e-9);
    }
}
