//! The numbers that a network sees of the inputs. Saved models depend on `Feature::values`, and on
//! `SOFT_LIMIT`.

use super::Round;
use crate::folds::Fold;
use crate::prepare::Inputs;
use crate::statistics::{position, soften};

/// A list of features.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Design(pub(crate) Vec<Feature>);

/// `offset + gain · transform(input)`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Feature {
    pub(crate) input: usize,
    pub(crate) transform: Transform,
    pub(crate) gain: f64,
    pub(crate) offset: f64,
}

/// A gap in a number counts as the standardised value 0, except to `Gap`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Transform {
    /// The standardised number.
    Plain,
    /// The same, with far values pulled in.
    Softened,
    /// Its fractional index among these ascending knots, of which there is at least one.
    Position(Vec<f64>),
    /// 1 where the number is missing, and else 0.
    Gap,
    /// 1 at this level, `at_gap` at a gap that is not this level, and else 0.
    Level { level: usize, at_gap: f64 },
    /// One value for each level, and 0 beyond the list.
    ByLevel(Vec<f64>),
}

/// Standardised inputs are pulled in beyond this.
const SOFT_LIMIT: f64 = 5.0;

impl Feature {
    pub(crate) fn new(input: usize, transform: Transform) -> Self {
        Self { input, transform, gain: 1.0, offset: 0.0 }
    }

    /// A feature that is 1 in this `share` of the rows, and 0 in the rest, made to vary as much as
    /// a standardised number does when the share is a half. A rarer one varies less, and is shrunk more.
    pub(crate) fn indicator(input: usize, transform: Transform, share: f64) -> Self {
        Self { input, transform, gain: 2.0, offset: -2.0 * share }
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        Self { gain: factor * self.gain, offset: factor * self.offset, ..self }
    }

    pub(crate) fn values(&self, inputs: Inputs<'_>, rows: &[usize]) -> Vec<f64> {
        let numbers = |of: &dyn Fn(f64) -> f64| -> Vec<f64> {
            inputs.numbers(self.input, rows).into_iter().map(of).collect()
        };
        let levels = |of: &dyn Fn(usize) -> f64| -> Vec<f64> {
            inputs.levels(self.input, rows).into_iter().map(of).collect()
        };
        let filled = |z: f64| if z.is_nan() { 0.0 } else { z };
        let mut values = match &self.transform {
            Transform::Plain => numbers(&filled),
            Transform::Softened => numbers(&|z| soften(filled(z), SOFT_LIMIT)),
            Transform::Position(knots) => numbers(&|z| position(knots, filled(z))),
            Transform::Gap => numbers(&|z| f64::from(z.is_nan())),
            &Transform::Level { level, at_gap } => {
                levels(&|own| if own == 0 && level != 0 { at_gap } else { f64::from(own == level) })
            }
            Transform::ByLevel(values) => levels(&|own| values.get(own).copied().unwrap_or(0.0)),
        };
        for value in &mut values {
            *value = self.offset + self.gain * *value;
        }
        values
    }
}

/// A level or a gap needs this many training rows to be a feature. One row would only be memorised.
pub(super) const LEAST_LEVEL_ROWS: usize = 2;

/// How many of the rows are at each level of an input.
pub(super) fn level_counts(inputs: Inputs<'_>, input: usize, rows: &[usize]) -> Option<Vec<usize>> {
    let mut counts = vec![0; inputs.list[input].level_count()?];
    for level in inputs.levels(input, rows) {
        counts[level] += 1;
    }
    Some(counts)
}

/// A feature that says where a number is missing, if that is often. Among a few such rows, it would
/// fit the two that happen to agree, and the others would look wrong.
pub(super) fn gap_flag(inputs: Inputs<'_>, input: usize, rows: &[usize]) -> Option<Feature> {
    let gaps = inputs.numbers(input, rows).iter().filter(|z| z.is_nan()).count();
    (inputs.list[input].knows_gaps && gaps >= LEAST_LEVEL_ROWS)
        .then(|| Feature::indicator(input, Transform::Gap, gaps as f64 / rows.len() as f64))
}

impl Design {
    /// At most `room` features of the inputs that matter most in a fold, learnt from its `rows`.
    /// A category is one feature for each level where there is room, and else one in all.
    pub(super) fn dense(
        round: &Round<'_>,
        fold: Fold,
        rows: &[usize],
        room: usize,
        number: &Transform,
    ) -> Self {
        let inputs = round.problem.inputs;
        let mut ranked = round.relevance.ranked(fold);
        ranked.truncate(room);
        let mut spare = room - ranked.len();
        let mut features = Vec::new();
        for (input, _) in ranked {
            let mut own = match level_counts(inputs, input, rows) {
                Some(counts) => one_hot(input, &counts),
                None => [Feature::new(input, number.clone())]
                    .into_iter()
                    .chain(gap_flag(inputs, input, rows))
                    .collect(),
            };
            if own.len() > 1 + spare {
                own = match inputs.list[input].level_count() {
                    Some(count) => vec![level_effects(round, input, count, rows)],
                    None => vec![own.swap_remove(0)],
                };
            }
            spare = spare + 1 - own.len();
            features.extend(own);
        }
        // The table's order, so that every fold has the same design when all the inputs fit.
        features.sort_by_key(|feature| feature.input);
        Self(features)
    }

    /// The length of an encoded row. With no features there is one, always 0.
    pub(crate) fn width(&self) -> usize {
        self.0.len().max(1)
    }

    /// The features of these rows, one feature after another.
    pub(crate) fn columns(&self, inputs: Inputs<'_>, rows: &[usize]) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.width() * rows.len());
        for feature in &self.0 {
            values.extend(feature.values(inputs, rows));
        }
        values.resize(self.width() * rows.len(), 0.0);
        values
    }

    /// The features of these rows in single precision, one row after another.
    pub(crate) fn single_rows(&self, inputs: Inputs<'_>, rows: &[usize]) -> Vec<f32> {
        /// Rows that are filled together, so that they stay in the cache from feature to feature.
        const BLOCK_ROWS: usize = 1024;
        let width = self.0.len();
        let mut table = vec![0.0; width * rows.len()];
        for (block, rows) in
            table.chunks_mut(BLOCK_ROWS * width.max(1)).zip(rows.chunks(BLOCK_ROWS))
        {
            for (column, feature) in self.0.iter().enumerate() {
                for (row, value) in block.chunks_exact_mut(width).zip(feature.values(inputs, rows))
                {
                    row[column] = value as f32;
                }
            }
        }
        table
    }
}

/// One indicator for each level that has been seen enough. If gaps have not, one counts as the average row.
fn one_hot(input: usize, counts: &[usize]) -> Vec<Feature> {
    let total: usize = counts.iter().sum();
    let mut features = Vec::new();
    for (level, &count) in
        counts.iter().enumerate().filter(|&(_, &count)| count >= LEAST_LEVEL_ROWS)
    {
        let share = count as f64 / total as f64;
        let at_gap = if counts[0] >= LEAST_LEVEL_ROWS { 0.0 } else { share };
        features.push(Feature::indicator(input, Transform::Level { level, at_gap }, share));
    }
    // Of two levels that cover every row, the second says nothing new.
    if features.len() == 2 && counts.iter().all(|&count| count == 0 || count >= LEAST_LEVEL_ROWS) {
        features.truncate(1);
    }
    features
}

/// A level's mean label is shrunk to the overall one as if by this many more rows.
const EFFECT_PRIOR_ROWS: f64 = 5.0;
/// Labels are cut at this many of their scales before they are averaged.
const EFFECT_LABEL_LIMIT: f64 = 4.0;

/// Each level's shrunken mean label (target encoding), scaled to a deviation of 1.
fn level_effects(round: &Round<'_>, input: usize, count: usize, rows: &[usize]) -> Feature {
    let label = |row: usize| round.labels[row].clamp(-EFFECT_LABEL_LIMIT, EFFECT_LABEL_LIMIT);
    let mean =
        crate::statistics::weighted_mean(rows.iter().map(|&row| (label(row), round.weights[row])));
    let levels = round.problem.inputs.levels(input, rows);
    let (mut effects, mut weights) = (vec![0.0; count], vec![EFFECT_PRIOR_ROWS; count]);
    for (&row, &level) in rows.iter().zip(&levels) {
        effects[level] += round.weights[row] * (label(row) - mean);
        weights[level] += round.weights[row];
    }
    for (effect, weight) in effects.iter_mut().zip(weights) {
        *effect /= weight;
    }
    let variance = levels.iter().map(|&level| effects[level] * effects[level]).sum::<f64>()
        / rows.len() as f64;
    let gain = if variance > 0.0 { variance.sqrt().recip() } else { 0.0 };
    Feature::new(input, Transform::ByLevel(effects)).times(gain)
}
