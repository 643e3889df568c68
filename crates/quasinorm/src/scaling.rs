//! Bringing columns to a common scale, whatever their units and outliers.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};

use fnn_model::Matrix;
use quasinorm_loss::{median, robust_scale};

use crate::statistics::{quantile, sorted};
use crate::{Error, Note, Scaling};

/// `z = (x − centre) / scale`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Affine {
    pub(crate) centre: f64,
    pub(crate) scale: f64,
}

/// No standardised value is larger, so that its square is far from overflow.
const LIMIT: f64 = 1e30;

impl Affine {
    const IDENTITY: Self = Self { centre: 0.0, scale: 1.0 };

    /// For labels: the median and the median deviation. The scale is 0 if they are all equal.
    pub(crate) fn of_labels(labels: &[f64], scaling: Scaling) -> Result<Self, Error> {
        Ok(match scaling {
            Scaling::Robust => Self { centre: median(labels)?, scale: robust_scale(labels)? },
            Scaling::None => Self::IDENTITY,
        })
    }

    /// For an input that is not constant: the mean and the deviation, with far values pulled in.
    /// Unlike the median's, these suit a column that is mostly zeros.
    fn of_input(values: &[f64]) -> Result<Self, Error> {
        let rough = Self::of_labels(values, Scaling::Robust)?;
        let sizes =
            sorted(values.iter().map(|&x| rough.forward(x).abs()).filter(|&size| size > 0.0));
        let reach = 3.0 * quantile(&sizes, 0.75);
        let held = || values.iter().map(|&x| rough.forward(x).clamp(-reach, reach));
        let mean = held().sum::<f64>() / values.len() as f64;
        let variance = held().map(|z| (z - mean) * (z - mean)).sum::<f64>() / values.len() as f64;
        // A rare category would otherwise become a huge input.
        let scale = rough.scale * variance.sqrt().max(reach / 12.0);
        Ok(Self { centre: rough.backward(mean), scale: scale.clamp(f64::MIN_POSITIVE, f64::MAX) })
    }

    pub(crate) fn forward(&self, x: f64) -> f64 {
        if x == self.centre { 0.0 } else { ((x - self.centre) / self.scale).clamp(-LIMIT, LIMIT) }
    }

    pub(crate) fn backward(&self, z: f64) -> f64 {
        (self.centre + self.scale * z).clamp(f64::MIN, f64::MAX)
    }
}

/// The inputs in use, each with its column and its scale.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InputScaling(pub(crate) Vec<(usize, Affine)>);

/// A row with a standardised input beyond this is left out of training.
const WILD: f64 = 1e4;

impl InputScaling {
    /// Learns the scales from `rows`, and notes the columns that carry nothing.
    pub(crate) fn learn(
        inputs: Matrix<'_>,
        rows: &[usize],
        scaling: Scaling,
        notes: &mut Vec<Note>,
    ) -> Result<Self, Error> {
        let column = |j| rows.iter().filter_map(move |&i| inputs.get(i, j));
        let (mut used, mut seen) = (Vec::new(), HashMap::new());
        for j in 0..inputs.columns() {
            let values: Vec<f64> = column(j).collect();
            let mut hasher = DefaultHasher::new();
            values.iter().for_each(|x| hasher.write_u64(x.to_bits()));
            let twin = *seen.entry(hasher.finish()).or_insert(j);
            if values.iter().all(|&x| x == values[0]) {
                notes.push(Note::ConstantInput(j));
            } else if twin < j && column(twin).eq(values.iter().copied()) {
                notes.push(Note::RepeatedInput(j, twin));
            } else {
                used.push((
                    j,
                    if scaling == Scaling::None {
                        Affine::IDENTITY
                    } else {
                        Affine::of_input(&values)?
                    },
                ));
            }
        }
        Ok(Self(used))
    }

    /// One row's standardised inputs.
    pub(crate) fn row(&self, inputs: Matrix<'_>, row: usize) -> impl Iterator<Item = f64> {
        self.0.iter().map(move |(column, affine)| {
            affine.forward(inputs.get(row, *column).unwrap_or(f64::NAN))
        })
    }

    pub(crate) fn is_wild(&self, inputs: Matrix<'_>, row: usize) -> bool {
        self.row(inputs, row).any(|z| z.abs() > WILD)
    }
}

/// A matrix of inputs, seen through its scaling.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(crate) matrix: Matrix<'a>,
    pub(crate) scaling: &'a InputScaling,
}

impl Inputs<'_> {
    pub(crate) fn width(&self) -> usize {
        self.scaling.0.len()
    }

    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        self.scaling.row(self.matrix, row)
    }
}
