//! What one cell means.

use unicode_normalization::UnicodeNormalization;

use super::Decimal;
use super::dates::Moment;

/// The currencies that any number may carry.
pub(super) const CURRENCY_SIGNS: [char; 4] = ['$', '€', '£', '¥'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Missing,
    Number(f64),
    Date(Moment),
    Text,
}

/// A spreadsheet runs a cell that starts with one of these as a formula.
const FORMULA_SIGNS: [char; 4] = ['=', '+', '-', '@'];

/// Whether the cell starts like a formula, but for any blanks and `'` before it.
pub(crate) fn starts_like_formula(cell: &str) -> bool {
    cell.trim_start_matches('\'').trim_start().starts_with(FORMULA_SIGNS)
}

/// A cell without its padding, the quotes that padding hides from a parser, and any `'` that guards a formula.
pub(super) fn cleaned(cell: &str) -> &str {
    if let [first, .., last] = cell.as_bytes()
        && (first.is_ascii_alphanumeric() || *first == b'-')
        && last.is_ascii_alphanumeric()
    {
        return cell;
    }
    let cell = if starts_like_formula(cell) { cell.trim_start_matches('\'') } else { cell };
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}' || c == '\u{200b}');
    let inner = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|inner| !inner.contains('"')).unwrap_or(cell)
}

/// The limit of a censored reading, such as `<0.5` or `85+`.
pub(super) fn limit(cell: &str) -> Option<&str> {
    let after_sign =
        cell.strip_prefix(['<', '>', '≤', '≥']).map(|rest| rest.trim_start_matches(['=', ' ']));
    after_sign.or_else(|| cell.strip_suffix('+'))
}

const MISSING: [&str; 24] = [
    "", "na", "n/a", "n.a.", "nan", "-nan", "?", "null", "<na>", "nat", "\\n", "-", "–", "—", ".",
    "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "#spill!", "#calc!",
];

pub(super) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|marker| cell.eq_ignore_ascii_case(marker))
}

/// Whether it is the one marker of a gap that is also a common code: North America, Namibia, sodium.
pub(super) fn may_be_code(cell: &str) -> bool {
    cell.eq_ignore_ascii_case("na")
}

/// Whether the readers can take this cell for a number, under either decimal mark.
///
/// It may have grouped thousands, a currency or percent sign, or an accountant's brackets.
pub fn is_number(cell: &str) -> bool {
    number(cell, Decimal::Point).or_else(|| number(cell, Decimal::Comma)).is_some()
}

/// A finite number. It may have grouped thousands, a currency or percent sign, or an accountant's
/// brackets. A censored reading is its limit.
pub(super) fn number(cell: &str, decimal: Decimal) -> Option<f64> {
    let is_plain = decimal == Decimal::Point || !cell.contains('.');
    match cell.parse::<f64>() {
        Ok(value) if is_plain => Some(value),
        _ if !cell.contains(char::is_numeric) => None,
        // East Asian keyboards type digits at full width.
        _ if cell.contains(|c| ('０'..='９').contains(&c)) => {
            number(&cell.nfkc().collect::<String>(), decimal)
        }
        _ => dressed_number(limit(cell).unwrap_or(cell), decimal),
    }
    .filter(|value| value.is_finite())
}

fn dressed_number(cell: &str, decimal: Decimal) -> Option<f64> {
    let bare =
        |text| str::trim_matches(text, |c: char| c.is_whitespace() || CURRENCY_SIGNS.contains(&c));
    let (text, exponent) = cell.strip_suffix('%').map_or((cell, 0), |rest| (rest, -2));
    let text = bare(text);
    let negative =
        text.strip_prefix(['-', '−']).or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let text = bare(negative.or_else(|| text.strip_prefix('+')).unwrap_or(text));

    let (mark, group) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (digits, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
    let mut groups = whole.split([group, ' ', '\'', '’', '\u{a0}', '\u{202f}']);
    let (first, rest) = (groups.next()?, groups);
    // India groups by two digits, but for the last three.
    let is_grouped_by = |size: usize| {
        let sizes = || rest.clone().map(str::len);
        (1..=size).contains(&first.len())
            && sizes().next_back() == Some(3)
            && sizes().rev().skip(1).all(|own| own == size)
    };
    let is_grouped_well = rest.clone().next().is_none()
        || (!first.starts_with('0') && (is_grouped_by(3) || is_grouped_by(2)));
    let groups = std::iter::once(first).chain(rest);
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if !(is_grouped_well && groups.clone().all(is_digits) && is_digits(fraction)) {
        return None;
    }
    let whole: String = groups.collect();
    let sign = if negative.is_some() { "-" } else { "" };
    format!("{sign}{whole}.{fraction}e{}", power.parse::<i16>().ok()?.saturating_add(exponent))
        .parse()
        .ok()
}

/// The instant of a month or a date in ISO order, perhaps with a time and an offset.
pub(super) fn date(cell: &str) -> Option<f64> {
    super::dates::iso(cell).map(|moment| moment.instant())
}

/// Whether text starts as `31/01/2024`, `1.2.24`, `31-Jan-2024` or `12:30` do.
pub(super) fn resembles_date(cell: &str) -> bool {
    let parts: Vec<&str> =
        cell.split(' ').next().unwrap_or("").split(['/', '.', '-', ':']).collect();
    let is_digits = |part: &str| {
        (1..=4).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit())
    };
    match parts[..] {
        [first, _, last] => is_digits(first) && is_digits(last),
        [hour, minute] => cell.contains(':') && is_digits(hour) && is_digits(minute),
        _ => false,
    }
}

/// The decimal mark that most of these cells can only be read with.
pub(super) fn evident_decimal<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    let lead: i64 = cells
        .map(|cell| {
            i64::from(number(cell, Decimal::Point).is_some())
                - i64::from(number(cell, Decimal::Comma).is_some())
        })
        .sum();
    (lead != 0).then_some(if lead > 0 { Decimal::Point } else { Decimal::Comma })
}

/// Whether it is a whole number with a leading zero, as codes are written.
pub(super) fn is_padded(text: &str) -> bool {
    text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
}

#[test]
fn numbers_are_read_as_people_write_them() {
    let readings = [
        ("1,234.5", Some(1234.5), None),
        ("1.234,5", None, Some(1234.5)),
        ("1,234", Some(1234.0), Some(1.234)),
        ("0,234", None, Some(0.234)),
        ("−1 234", Some(-1234.0), Some(-1234.0)),
        ("-1,5E-03", None, Some(-0.0015)),
        ("($12.50)", Some(-12.5), None),
        ("12,5 %", None, Some(0.125)),
        ("11,72,350.5", Some(1_172_350.5), None),
        ("１２．５", Some(12.5), None),
        ("< 0.5", Some(0.5), None),
        ("85+", Some(85.0), Some(85.0)),
    ];
    for (cell, point, comma) in readings {
        assert_eq!(
            (number(cell, Decimal::Point), number(cell, Decimal::Comma)),
            (point, comma),
            "{cell}"
        );
    }
    assert!(
        !["", "inf", "1e999", "1,2,3", "--1", "e5", "$", "1 2", "12 kg"].into_iter().any(is_number)
    );
    assert_eq!(date("1970-01-02 12:00"), Some(1.5));
}
