//! What a network sees of the standardised inputs. Saved models depend on all of it, constants included.

use crate::scaling::Inputs;
use crate::statistics::{quantile, soften, sorted};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Features {
    /// The inputs as they are.
    Linear,
    /// The inputs, with far values pulled in.
    Softened,
    /// Those, and each input's rank among its knots, which straightens a skewed column.
    Ranks(Vec<Vec<f64>>),
    /// Those, and a ramp between each two neighbouring knots. Ramps let a network learn the kinks
    /// and steps that trees are good at (Gorishniy, Rubachev and Babenko, 2022).
    Ramps(Vec<Vec<f64>>),
}

/// Standardised inputs are pulled in beyond this.
const SOFT_LIMIT: f64 = 5.0;
/// Ranks run between ± this, which gives them a deviation of 1.
const RANK_REACH: f64 = 1.7;
/// Ramps run between ± this: they are many, and move together.
const RAMP_REACH: f64 = 0.5;

/// Up to `intervals + 1` quantiles of each input. One with two values only gets none.
pub(crate) fn knots(inputs: Inputs<'_>, rows: &[usize], intervals: usize) -> Vec<Vec<f64>> {
    let table: Vec<f64> = rows.iter().take(20_000).flat_map(|&row| inputs.row(row)).collect();
    let of_column = |j: usize| {
        let values = sorted(table[j..].iter().step_by(inputs.width()).copied());
        let mut knots: Vec<f64> =
            (0..=intervals).map(|i| quantile(&values, i as f64 / intervals as f64)).collect();
        knots.dedup();
        if knots.len() > 2 { knots } else { Vec::new() }
    };
    (0..inputs.width()).map(of_column).collect()
}

/// From −1 at the lower knot to 1 at the upper.
fn ramps(z: f64, knots: &[f64]) -> impl ExactSizeIterator<Item = f64> {
    knots
        .windows(2)
        .map(move |ends| (2.0 * (z - ends[0]) / (ends[1] - ends[0]) - 1.0).clamp(-1.0, 1.0))
}

impl Features {
    /// The number of features of `inputs` inputs. With no inputs there is one, always 0.
    pub(crate) fn width(&self, inputs: usize) -> usize {
        let added = match self {
            Self::Linear | Self::Softened => 0,
            Self::Ranks(knots) => knots.iter().filter(|knots| !knots.is_empty()).count(),
            Self::Ramps(knots) => knots.iter().map(|knots| knots.len().saturating_sub(1)).sum(),
        };
        (inputs + added).max(1)
    }

    /// The features of the given rows, one row after another.
    pub(crate) fn encode(&self, inputs: Inputs<'_>, rows: &[usize]) -> Vec<f64> {
        let size = rows.len() * self.width(inputs.width());
        let mut features = Vec::with_capacity(size);

        for &row in rows {
            for (j, z) in inputs.row(row).enumerate() {
                features.push(if matches!(self, Self::Linear) { z } else { soften(z, SOFT_LIMIT) });
                match self {
                    Self::Ranks(knots) if !knots[j].is_empty() => {
                        let ramps = ramps(z, &knots[j]);
                        features.push(RANK_REACH / ramps.len() as f64 * ramps.sum::<f64>());
                    }
                    Self::Ramps(knots) => {
                        features.extend(ramps(z, &knots[j]).map(|ramp| RAMP_REACH * ramp))
                    }
                    _ => {}
                }
            }
        }
        features.resize(size, 0.0);
        features
    }
}
