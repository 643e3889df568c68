//! What a model remembers of the table that it came from.

mod conform;
mod describe;
mod encode;
mod labels;
mod notation;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub(crate) use conform::Lookup;
pub use notation::{DateOrder, Decimal, Notation, Zone};

/// The columns of a table, and how each became a model's inputs.
///
/// The `quasinorm` command stores one in each model that it writes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Schema {
    /// The input columns, in the order of the model's inputs.
    pub inputs: Vec<Column>,
    /// The names of the targets.
    pub targets: Vec<String>,
    /// The classes of each target that has them, by its name. They are sorted.
    pub classes: BTreeMap<String, Vec<String>>,
    /// Cells that meant "missing", beyond the usual ones.
    pub missing: Vec<String>,
    /// How many columns the table had, if it had no header, so that their names are their numbers.
    pub unnamed_columns: Option<usize>,
    /// How the inputs and the targets were written, by name. A plainly written column has no entry.
    pub notations: BTreeMap<String, Notation>,
    /// Whether it comes from version 1 of the model file, which was fitted to timestamps without
    /// their offsets, and to numeric categories by their values.
    #[doc(hidden)]
    pub is_version_1: bool,
    /// Whether it was fitted for a model file before version 3, which took a Parquet file's
    /// durations in their own ticks, and did not record a percent sign.
    #[doc(hidden)]
    pub is_before_version_3: bool,
}

/// One input column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// Its name.
    pub name: String,
    /// How its cells become numbers.
    pub encoding: Encoding,
}

/// How cells become numbers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Encoding {
    /// One input. It holds the value that fills a missing cell.
    Number(f64),
    /// One input, in days since 1970. It holds the value that fills a missing cell.
    Date(f64),
    /// One input of 0 or 1 for each category. It holds their names, with their shares of the
    /// training rows, which fill a missing or unseen cell.
    Categories(Vec<(String, f64)>),
}

impl Schema {
    /// The schema of a table with a header.
    pub fn new(inputs: Vec<Column>, targets: Vec<String>) -> Self {
        Self {
            inputs,
            targets,
            classes: BTreeMap::new(),
            missing: Vec::new(),
            unnamed_columns: None,
            notations: BTreeMap::new(),
            is_version_1: false,
            is_before_version_3: false,
        }
    }

    /// The schema without the input of exactly this name. If there is none, nothing changes.
    #[must_use]
    pub fn without(mut self, name: &str) -> Self {
        self.inputs.retain(|column| column.name != name);
        if !self.targets.iter().any(|target| target == name) {
            self.notations.remove(name);
        }
        self
    }
}

impl Column {
    /// The column with this name and encoding.
    pub fn new(name: impl Into<String>, encoding: Encoding) -> Self {
        Self { name: name.into(), encoding }
    }

    /// The number of the model's inputs that it fills.
    pub fn width(&self) -> usize {
        match &self.encoding {
            Encoding::Number(_) | Encoding::Date(_) => 1,
            Encoding::Categories(categories) => categories.len(),
        }
    }
}
