//! Arrow's types, as stored values and as text.

use std::fmt::Write;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::cast::AsArray;
use arrow_array::timezone::Tz;
use arrow_array::types::{
    Decimal128Type, Float32Type, Float64Type, Int64Type, IntervalMonthDayNanoType,
};
use arrow_array::{Array, ArrayRef, LargeStringArray};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{DataType, Field, IntervalUnit, TimeUnit};
use chrono::{DateTime, Offset, TimeZone};
use jiff::SignedDuration;

use crate::read::dates::Moment;
use crate::read::stored::Stored;

/// The days in a month of an interval, as databases count them.
const MONTH_DAYS: i64 = 30;

pub(super) fn holds_text(kind: &DataType) -> bool {
    match kind {
        DataType::Dictionary(_, values) => holds_text(values),
        DataType::Union(fields, _) => fields.iter().any(|(_, field)| holds_text(field.data_type())),
        _ => kind.is_string(),
    }
}

/// Each cell's value. Whatever has none, such as a list or a key of bytes, is text.
pub(super) fn values(array: &dyn Array) -> Vec<Stored> {
    let values = typed_values(array).unwrap_or_else(|| vec![Stored::Text; array.len()]);
    let Some(nulls) = array.logical_nulls() else { return values };
    values
        .into_iter()
        .zip(&nulls)
        .map(|(value, is_valid)| if is_valid { value } else { Stored::Gap })
        .collect()
}

/// As [`values`], but a null may be anything.
fn typed_values(array: &dyn Array) -> Option<Vec<Stored>> {
    let as_type = |kind: DataType| cast(array, &kind).ok();
    let times = |unit: TimeUnit, value: &dyn Fn(SignedDuration) -> Option<Stored>| {
        let length = match unit {
            TimeUnit::Second => SignedDuration::from_secs,
            TimeUnit::Millisecond => SignedDuration::from_millis,
            TimeUnit::Microsecond => SignedDuration::from_micros,
            TimeUnit::Nanosecond => SignedDuration::from_nanos,
        };
        // Arrow gives the ticks of a narrow type only in that width.
        let narrow = (array.data_type().primitive_width() == Some(4))
            .then(|| as_type(DataType::Int32))
            .flatten();
        let ticks = cast(narrow.as_deref().unwrap_or(array), &DataType::Int64).ok()?;
        let ticks = ticks.as_primitive::<Int64Type>().values().iter();
        // Databases write "infinity" as a date beyond every calendar.
        Some(ticks.map(|&count| value(length(count)).unwrap_or(Stored::Gap)).collect())
    };
    match array.data_type() {
        DataType::Dictionary(_, kind) => typed_values(&as_type((**kind).clone())?),
        DataType::Union(..) => Some(by_variant(array, values, |values, row| values[row])),
        DataType::Boolean => Some(array.as_boolean().values().iter().map(Stored::Truth).collect()),
        DataType::Float16 | DataType::Float32 => {
            let singles = as_type(DataType::Float32)?;
            let singles = singles.as_primitive::<Float32Type>().values().iter();
            Some(singles.map(|&single| Stored::of_number(as_typed(single))).collect())
        }
        &(DataType::Decimal32(_, scale)
        | DataType::Decimal64(_, scale)
        | DataType::Decimal128(_, scale)) => {
            let decimals = as_type(DataType::Decimal128(38, scale))?;
            let decimals = decimals.as_primitive::<Decimal128Type>().values().iter();
            Some(decimals.map(|&digits| Stored::Number(decimal(digits, scale))).collect())
        }
        kind if kind.is_numeric() => {
            let numbers = as_type(DataType::Float64)?;
            Some(
                numbers
                    .as_primitive::<Float64Type>()
                    .values()
                    .iter()
                    .copied()
                    .map(Stored::of_number)
                    .collect(),
            )
        }
        DataType::Date32 | DataType::Date64 => {
            typed_values(&as_type(DataType::Timestamp(TimeUnit::Second, None))?)
        }
        DataType::Timestamp(unit, zone) => {
            let zone = zone.as_ref().map(|name| name.parse::<Tz>().ok());
            times(*unit, &|since| {
                let offset =
                    zone.map(|zone| zone.and_then(|zone| offset_at(since, zone)).unwrap_or(0));
                Moment::after_epoch(since, offset).map(Stored::Moment)
            })
        }
        &(DataType::Time32(unit) | DataType::Time64(unit) | DataType::Duration(unit)) => {
            times(unit, &|length| Some(Stored::Duration(length)))
        }
        DataType::Interval(_) => {
            let intervals = as_type(DataType::Interval(IntervalUnit::MonthDayNano))?;
            let lengths =
                intervals.as_primitive::<IntervalMonthDayNanoType>().values().iter().map(|own| {
                    let days = MONTH_DAYS * i64::from(own.months) + i64::from(own.days);
                    SignedDuration::from_hours(24 * days)
                        + SignedDuration::from_nanos(own.nanoseconds)
                });
            Some(lengths.map(Stored::Duration).collect())
        }
        _ => None,
    }
}

/// Each row of a union, `taken` from its variant's `converted` cells.
fn by_variant<C, T>(
    array: &dyn Array,
    converted: impl Fn(&dyn Array) -> C,
    taken: impl Fn(&C, usize) -> T,
) -> Vec<T> {
    let union = array.as_union();
    let variants: std::collections::HashMap<i8, C> =
        union.fields().iter().map(|(id, _)| (id, converted(union.child(id)))).collect();
    (0..union.len())
        .map(|row| taken(&variants[&union.type_id(row)], union.value_offset(row)))
        .collect()
}

fn offset_at(since: SignedDuration, zone: Tz) -> Option<i32> {
    let instant = DateTime::from_timestamp(since.as_secs(), 0)?.naive_utc();
    Some(zone.offset_from_utc_datetime(&instant).fix().local_minus_utc())
}

/// `digits / 10^scale`, which is the nearest float whenever it has 15 digits or fewer.
fn decimal(mut digits: i128, mut scale: i8) -> f64 {
    while scale > 0 && digits % 10 == 0 {
        (digits, scale) = (digits / 10, scale - 1);
    }
    shifted(digits as f64, -i32::from(scale))
}

/// `value · 10^power`. Only the positive powers of ten are exact, so it divides by them.
fn shifted(value: f64, power: i32) -> f64 {
    let factor = (0..power.abs()).fold(1.0, |factor, _| 10.0 * factor);
    if power < 0 { value / factor } else { value * factor }
}

/// The shortest decimal that a narrow float stands for: −99.9, and not −99.900001526.
fn as_typed(single: f32) -> f64 {
    let exact = f64::from(single);
    if !single.is_normal() {
        return exact;
    }
    let binary_exponent = (single.abs().to_bits() >> 23) as i32 - 127;
    let leading_place = (f64::from(binary_exponent) * std::f64::consts::LOG10_2).floor() as i32;
    // A narrow float tells any five digits apart, and needs at most nine. The leading place may be one too low.
    let rounded = |digits: i32| {
        let last_place = leading_place + 1 - digits;
        shifted(shifted(exact, -last_place).round_ties_even(), last_place)
    };
    (5..=9).map(rounded).find(|&value| value as f32 == single).unwrap_or(exact)
}

/// Each cell as delimited text would have it.
pub(super) fn texts(array: &dyn Array, field: &Field) -> LargeStringArray {
    let as_type = |kind: &DataType| -> Option<ArrayRef> { cast(array, kind).ok() };
    let kind = array.data_type();
    if let DataType::Dictionary(_, kind) = kind
        && let Some(plain) = as_type(kind)
    {
        return texts(&plain, field);
    }
    if let DataType::Union(..) = kind {
        let text = |texts: &LargeStringArray, row| {
            texts.is_valid(row).then(|| texts.value(row).to_owned())
        };
        return by_variant(array, |variant| texts(variant, field), text).into();
    }
    // Old programs store text as bytes, without saying so.
    if (kind.is_string()
        || matches!(kind, DataType::Binary | DataType::LargeBinary | DataType::BinaryView))
        && let Some(texts) =
            as_type(&DataType::LargeUtf8).filter(|texts| texts.null_count() == array.null_count())
    {
        return texts.as_string().clone();
    }
    // Arrow prints these exactly, with no float between.
    let is_exact = (kind.is_numeric() && !kind.is_floating())
        || matches!(kind, DataType::Date32 | DataType::Date64);
    let is_uuid = field.extension_type_name() == Some("arrow.uuid");
    let formatter = ArrayFormatter::try_new(array, &FormatOptions::new()).ok();
    let mut texts = LargeStringBuilder::new();
    for (row, value) in values(array).into_iter().enumerate() {
        // A builder takes any text, and a cell that Arrow cannot print is left empty.
        let _ = match (value, &formatter) {
            (Stored::Gap, _) if kind.is_temporal() && array.is_valid(row) => {
                texts.write_str("infinity")
            }
            (Stored::Gap, _) => Ok(()),
            (_, Some(formatter)) if is_uuid => {
                texts.write_str(&hyphenated(formatter.value(row).to_string()))
            }
            (_, Some(formatter)) if is_exact || value == Stored::Text => {
                write!(texts, "{}", formatter.value(row))
            }
            _ => write!(texts, "{value}"),
        };
        texts.append_value("");
    }
    texts.finish()
}

/// A UUID's 32 digits, in their usual groups.
fn hyphenated(mut digits: String) -> String {
    for place in [20, 16, 12, 8] {
        digits.insert(place.min(digits.len()), '-');
    }
    digits
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 5000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_narrow_float_is_its_shortest_decimal(size in 1.0f32..10.0, power in -12..12, decimals in 0..9) {
        let single = shifted(shifted(size.into(), decimals).round(), power - decimals) as f32;
        // Halfway between two shortest decimals, programs differ in which they print.
        let typed = as_typed(-single);
        proptest::prop_assert_eq!((typed as f32, typed.to_string().len()), (-single, (-single).to_string().len()));
    }
}
