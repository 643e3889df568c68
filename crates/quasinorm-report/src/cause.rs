//! Why a label looks wrong, in words.

use quasinorm::{Cause, Conversion, Decision, Schema};
use quasinorm_table::{Message, message};

use crate::text::rounded;

/// The cause of a row with a cell that is not of its column's type.
pub(crate) const UNREADABLE: &str = "unreadable";

/// The kind of a cause.
pub(crate) fn kind_of(cause: Cause) -> &'static str {
    match cause {
        Cause::PowerOfTen(_) => "power of ten",
        Cause::Sign => "wrong sign",
        Cause::WrongDigit => "one wrong digit",
        Cause::TransposedDigits => "transposed digits",
        Cause::LostDigit => "lost digit",
        Cause::DoubledDigit => "doubled digit",
        Cause::Unit(_) => "other unit",
        Cause::CommonFactor(_) => "common factor",
        Cause::Neighbour => "value of a neighbouring row",
        Cause::Swap { .. } => "swapped",
        Cause::Confusion { .. } => "confusion",
        Cause::Misspelling { .. } => "misspelling",
        Cause::Placeholder => "placeholder",
        Cause::StuckRun => "stuck run",
        Cause::Input { .. } => Decision::MISTYPED_INPUT,
    }
}

/// How far off a label is, if its cause is a conversion.
pub(crate) fn how_far(cause: Cause) -> Option<String> {
    let times = |factor: f64| match factor {
        1.0.. => format!("{} times too large", rounded(factor)),
        _ => format!("{} times too small", rounded(factor.recip())),
    };
    match cause {
        Cause::PowerOfTen(power) => {
            let zeros = "0".repeat(power.unsigned_abs() as usize);
            Some(format!("1{zeros} times too {}", if power > 0 { "large" } else { "small" }))
        }
        Cause::Unit(unit) => {
            let names = format!("like {} for {}", unit.written(), unit.meant());
            let Conversion { factor, offset } = unit.conversion();
            Some(if offset == 0.0 { format!("{} ({names})", times(factor)) } else { names })
        }
        Cause::CommonFactor(factor) => Some(format!("about {}", times(factor))),
        _ => None,
    }
}

/// A cause in a target, as a phrase that needs no context. `name` shows the name of an input or a class.
pub(crate) fn in_words(
    cause: Cause,
    schema: &Schema,
    target: usize,
    name: fn(&str) -> Message,
) -> Message {
    let kind = kind_of(cause);
    let input = |column: usize| name(schema.inputs.get(column).map_or("", |input| &input.name));
    let class = |class: usize| name(class_name(schema, target, class));
    match (cause, how_far(cause)) {
        (Cause::Confusion { class: other }, _) => message![kind, " with ", class(other)],
        (Cause::Misspelling { class: meant }, _) => message![kind, " of ", class(meant)],
        (Cause::Input { column, value }, _) => {
            message![kind, ": ", input(column), format!(" is probably {value}")]
        }
        (Cause::Swap { column }, _) => message![kind, " with ", input(column)],
        (_, Some(how_far)) => message![kind, ": ", how_far],
        (_, None) => kind.into(),
    }
}

/// A cause as a review's cell has it, with any name in full and without backticks.
pub(crate) fn as_cell(cause: Cause, schema: &Schema, target: usize) -> String {
    in_words(cause, schema, target, |name| name.to_owned().into()).to_string()
}

/// One of a target's classes, by its position.
pub(crate) fn class_name(schema: &Schema, target: usize, class: usize) -> &str {
    schema.classes_of(target).and_then(|classes| classes.get(class)).map_or("", String::as_str)
}
