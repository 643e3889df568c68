//! Numbers for people.

/// Four significant digits, or all those before the point.
pub fn rounded(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-4..1e10 => {
            format!("{value:.*}", (3.0 - libm::log10(size).floor()).max(0.0) as usize)
        }
        _ => format!("{value:.3e}"),
    }
}

/// A number from the user's table: as it was typed if that is short, and otherwise [`rounded`].
pub(crate) fn as_typed(value: f64) -> String {
    /// Enough for ten million with its cents. Longer numbers come from a calculation.
    const MOST_TYPED_CHARACTERS: usize = 12;
    let text = value.to_string();
    if text.len() <= MOST_TYPED_CHARACTERS { text } else { rounded(value) }
}

/// Our own words, with the thousands of each number separated. Digits within a word or a date are left alone.
pub(crate) fn separated(text: &str) -> String {
    let word = |word: &str| {
        let Some(start) = word.find(|c: char| c.is_ascii_digit()) else { return word.into() };
        let (before, rest) = word.split_at(start);
        let (digits, after) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        if before.contains(|c: char| c.is_alphabetic() || c == '.') || after.starts_with(['-', '/'])
        {
            return word.into();
        }
        let mut grouped = String::from(before);
        for (place, digit) in digits.chars().enumerate() {
            if place > 0 && (digits.len() - place) % 3 == 0 {
                grouped.push(',');
            }
            grouped.push(digit);
        }
        grouped + after
    };
    text.split_inclusive(' ').map(word).collect::<Vec<String>>().concat()
}

/// Such a number is written without a separator.
pub(crate) fn is_like_a_year(value: f64) -> bool {
    value.fract() == 0.0 && (1500.0..=2200.0).contains(&value)
}

/// A share of a whole, to one decimal. It reads as none, or as all, only if it is.
pub(crate) fn percentage(part: usize, whole: usize) -> String {
    match format!("{:.1}%", 100.0 * part as f64 / whole as f64).as_str() {
        "0.0%" if part > 0 => "under 0.1%".into(),
        "100.0%" if part < whole => "over 99.9%".into(),
        text => text.into(),
    }
}

/// The share of the rows that get their class, if this share do not.
pub fn accuracy(error: f64) -> String {
    /// Fine enough that no error is rounded away.
    const PARTS: usize = 1_000_000_000;
    percentage(PARTS - (error.clamp(0.0, 1.0) * PARTS as f64).ceil() as usize, PARTS)
}

#[test]
fn a_few_rows_of_many_are_not_rounded_away() {
    let shares = [0, 1, 2600, 9999].map(|part| percentage(part, 10_000));
    assert_eq!(shares, ["0.0%", "under 0.1%", "26.0%", "over 99.9%"]);
}

#[test]
fn thousands_are_separated_in_numbers_alone() {
    assert_eq!(
        separated("999 of 7000 (-1234567.12345), windows-1252 since 1970-01-01, 0.00012"),
        "999 of 7,000 (-1,234,567.12345), windows-1252 since 1970-01-01, 0.00012"
    );
}
