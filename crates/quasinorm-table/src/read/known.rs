//! Finding a new file's cells among the categories of a schema.

use std::collections::HashMap;

use super::Decimal;
use super::cell::{Cell, date, may_be_code, number};
use super::stored::Stored;
use crate::Schema;
use crate::schema::Lookup;

/// One column's categories in training.
#[derive(Debug)]
pub(super) struct Known {
    lookup: Lookup,
    /// The names that are numbers or dates, by the bits of their values. `None` if several have one.
    by_value: HashMap<u64, Option<String>>,
    is_version_1: bool,
}

/// What a cell is to a model.
pub(super) enum Match<'a> {
    Gap,
    /// A spelling of one of its categories.
    Seen(&'a str),
    /// It joins the rare categories.
    Pooled,
    Unseen,
}

impl Known {
    pub(super) fn new<'a>(
        column: &str,
        names: impl ExactSizeIterator<Item = &'a String> + Clone,
        schema: &Schema,
    ) -> Self {
        let decimal = schema.notations.get(column).and_then(|notation| notation.decimal);
        let mut by_value = HashMap::new();
        for name in names.clone() {
            let value = number(name, decimal.unwrap_or(Decimal::Point)).or_else(|| date(name));
            if let Some(value) = value {
                let entry = by_value.entry(value.to_bits());
                entry.and_modify(|name| *name = None).or_insert_with(|| Some(name.clone()));
            }
        }
        Self { lookup: Lookup::new(names), by_value, is_version_1: schema.is_version_1 }
    }

    /// A cell is found by its text, and failing that by its value, so that `1.0` finds `1`.
    pub(super) fn find<'a>(&'a self, cell: Cell, text: &'a str, stored: Stored) -> Match<'a> {
        let is_named = self.lookup.position(text).is_some();
        let by_value = |value: f64| self.by_value.get(&value.to_bits())?.as_deref();
        let name = match cell {
            Cell::Missing if !(is_named && may_be_code(text)) => return Match::Gap,
            _ if is_named => Some(text),
            _ if self.lookup.pool().is_some() => return Match::Pooled,
            // As releases, 2.1 and 2.10 differ.
            Cell::Number(value)
                if value.fract() != 0.0 && !stored.is_number() && !self.is_version_1 =>
            {
                by_value(value).filter(|name| name.replace(',', ".") == text.replace(',', "."))
            }
            Cell::Number(value) => by_value(value),
            Cell::Date(moment) => by_value(moment.instant()),
            Cell::Missing | Cell::Text => None,
        };
        name.map_or(Match::Unseen, Match::Seen)
    }
}
