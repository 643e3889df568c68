//! Learning a schema from a frame.

use crate::{Categories, Column, Encoding, Frame, Schema, Values};

impl Schema {
    /// The schema with one input for each column of the frame, in order.
    ///
    /// Numbers and timestamps are filled with their median. The categories that occur are sorted
    /// by name, each under its commonest spelling. If the frame was read from a file, the schema
    /// also records how.
    pub fn describe(inputs: &Frame, targets: Vec<String>) -> Self {
        let mut schema = Self::new(Vec::new(), targets);
        for (name, values) in inputs.names().iter().zip(inputs.columns()) {
            let encoding = match values {
                Values::Numbers(numbers) => Encoding::Number(median(numbers)),
                Values::Timestamps(days) => Encoding::Date(median(days)),
                Values::Categories(categories) => Encoding::Categories(shares(categories)),
            };
            schema.inputs.push(Column::new(name, encoding));
        }
        if let Some(origin) = inputs.origin() {
            schema.missing = origin.missing.clone();
            schema.unnamed_columns = origin.unnamed_columns;
            schema.notations = origin.notations.clone();
            let is_used =
                |name: &String| inputs.column(name).is_some() || schema.targets.contains(name);
            schema.notations.retain(|name, _| is_used(name));
        }
        schema
    }
}

/// The upper median, which is a value that occurs; or 0 if there are only gaps.
fn median(values: &[f64]) -> f64 {
    let mut present: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    if present.is_empty() {
        return 0.0;
    }
    let middle = present.len() / 2;
    *present.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// Each category's share of the rows that have one.
fn shares(categories: &Categories) -> Vec<(String, f64)> {
    let categories = categories.with_one_spelling();
    let counts = categories.counts();
    // A lone category is a tick, and a cell without it means "no".
    if let [(name, _)] = counts[..] {
        return vec![(name.to_owned(), 0.0)];
    }
    let present: usize = counts.iter().map(|&(_, count)| count).sum();
    counts.iter().map(|&(name, count)| (name.to_owned(), count as f64 / present as f64)).collect()
}
