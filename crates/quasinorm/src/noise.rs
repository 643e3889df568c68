//! How far a sound label strays from its prediction, and where.

use crate::Error;
use crate::ensemble::{Member, by_chunks};
use crate::scaling::Inputs;
use crate::statistics::soften;

/// The local standard deviation of the sound residuals, in standardised units.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spread {
    /// The deviation where the shape is 0.
    pub(crate) typical: f64,
    /// The least deviation.
    pub(crate) floor: f64,
    /// Predicts the logarithm of the local factor, from `Spread::encode`. `None` if the noise is even.
    pub(crate) shape: Option<Member>,
}

/// With more inputs than this, the shape sees only the prediction.
const MAX_SHAPE_INPUTS: usize = 40;

impl Spread {
    pub(crate) fn shape_width(inputs: usize) -> usize {
        1 + if inputs <= MAX_SHAPE_INPUTS { inputs } else { 0 }
    }

    /// Each row's prediction and inputs. `predictions` covers all the rows of `inputs`.
    pub(crate) fn encode(inputs: Inputs<'_>, predictions: &[f64], rows: &[usize]) -> Vec<f64> {
        let width = Self::shape_width(inputs.width());
        let row =
            |&row: &usize| std::iter::once(predictions[row]).chain(inputs.row(row)).take(width);
        rows.iter().flat_map(row).map(|z| soften(z, 2.0)).collect()
    }

    pub(crate) fn at(&self, inputs: Inputs<'_>, predictions: &[f64]) -> Result<Vec<f64>, Error> {
        let mut factors = vec![0.0; predictions.len()];
        if let Some(shape) = &self.shape {
            let rows: Vec<usize> = (0..predictions.len()).collect();
            factors =
                by_chunks(&rows, |rows| shape.predict(&Self::encode(inputs, predictions, rows)))?;
        }
        lane_math::exp(&mut factors);
        Ok(factors.iter().map(|factor| (self.typical * factor).max(self.floor)).collect())
    }
}

/// All that a model knows of one target's noise.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Noise {
    pub(crate) spread: Spread,
    /// A row with a greater score looks wrong.
    pub(crate) threshold: f64,
    /// Evenly spaced quantiles of the sound rows' scores, from the least to the greatest. Never empty.
    pub(crate) quantiles: Vec<f64>,
}

impl Noise {
    /// The score that this share of the sound rows stay within.
    pub(crate) fn reach(&self, share: f64) -> f64 {
        let position = share * (self.quantiles.len() - 1) as f64;
        let (below, above) =
            (self.quantiles[position.floor() as usize], self.quantiles[position.ceil() as usize]);
        below + position.fract() * (above - below)
    }
}
