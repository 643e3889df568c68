//! A linear model's formula, in the names and units of its table.

use crate::text::rounded;
use quasinorm::{Coefficient, Encoding, Schema, Term};
use quasinorm_table::message;
use quasinorm_table::message::{Message, counted, quoted};

use super::Summary;

const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// The category or the weekday on which a term is 1, if it is of that kind.
pub(super) fn level<'a>(coefficient: &Coefficient, schema: &'a Schema) -> Option<&'a str> {
    match (coefficient.term, &schema.inputs.get(coefficient.column)?.encoding) {
        (Term::Category(place), Encoding::Categories(categories)) => {
            Some(&categories.get(place)?.0)
        }
        (Term::Weekday(day), _) => WEEKDAYS.get(day.checked_sub(1)?).copied(),
        _ => None,
    }
}

/// The intercept, and then up to `most` terms, those of the most important inputs first. A model
/// without a formula has no lines.
pub(super) fn lines(summary: &Summary<'_>, target: usize, most: usize) -> Vec<Message> {
    let Some(mut formula) = summary.fit.model.coefficients(target) else {
        return Vec::new();
    };
    let importances = &summary.fit.targets[target].importances;
    let importance = |term: &Coefficient| importances.get(term.column).copied().unwrap_or(0.0);
    formula.terms.sort_by(|a, b| importance(b).total_cmp(&importance(a)));

    let name = quoted(&summary.schema.targets[target]);
    let mut lines = vec![message![name, " ≈ ", rounded(formula.intercept)]];
    lines.extend(formula.terms.iter().take(most).map(|term| in_words(term, summary.schema)));
    if formula.terms.len() > most {
        lines.push(message!["and ", counted(formula.terms.len() - most, "more term")]);
    }
    lines
}

fn in_words(coefficient: &Coefficient, schema: &Schema) -> Message {
    let column = &schema.inputs[coefficient.column];
    let name = quoted(&column.name);
    let level = level(coefficient, schema).unwrap_or_default();
    let term = match (coefficient.term, &column.encoding) {
        (Term::Category(_), _) => message!["if ", name, " is ", quoted(level)],
        (Term::Weekday(_), _) => message!["if ", name, format!(" is a {level}")],
        (Term::TimeOfDay, _) => message!["× the time of day of ", name, " (0 to 1)"],
        (Term::TimeOfYear, _) => message!["× the time of year of ", name, " (0 to 1)"],
        (_, Encoding::Date(_)) => message!["× ", name, " in days since 1970-01-01"],
        _ => message!["× ", name],
    };
    let sign = if coefficient.value < 0.0 { '-' } else { '+' };
    message![format!("{sign} {} ", rounded(coefficient.value.abs())), term]
}
