//! The model of one target.

use super::Assessment;
use crate::Error;
use crate::blend::mix;
use crate::families::Ensemble;
use crate::judge::{LabelScale, Limits, Noise, Quantiles};
use crate::prepare::Inputs;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Target {
    pub(crate) scale: LabelScale,
    /// The ensembles, with shares that sum to 1.
    pub(crate) blend: Vec<(f64, Ensemble)>,
    pub(crate) limits: Limits,
    pub(crate) noise: Noise,
    pub(crate) quantiles: Quantiles,
}

impl Target {
    pub(super) fn predict(&self, inputs: Inputs<'_>) -> Result<Vec<f64>, Error> {
        Ok(self.standardised(inputs)?.1.into_iter().map(|z| self.in_units(z)).collect())
    }

    /// The bounds leave out as many sound labels below as above, and always hold the prediction.
    pub(super) fn intervals(
        &self,
        inputs: Inputs<'_>,
        coverage: f64,
    ) -> Result<Vec<(f64, f64)>, Error> {
        let (rows, predictions) = self.standardised(inputs)?;
        let tail = (1.0 - coverage) / 2.0;
        let expected = self.noise.expect(&self.scale, inputs, &rows, &predictions);
        let bounds = expected.iter().map(|expected| {
            let bound = |share| {
                self.limits.apply(self.quantiles.bound(&self.noise, &self.scale, expected, share))
            };
            let prediction = self.in_units(expected.prediction);
            (bound(tail).min(prediction), bound(1.0 - tail).max(prediction))
        });
        Ok(bounds.collect())
    }

    /// The labels are finite.
    pub(super) fn assess(
        &self,
        inputs: Inputs<'_>,
        labels: &[f64],
    ) -> Result<Vec<Assessment>, Error> {
        let (rows, predictions) = self.standardised(inputs)?;
        let expected = self.noise.expect(&self.scale, inputs, &rows, &predictions);
        let verdicts = self.noise.verdicts(&self.scale, labels, &expected);
        let assessments = verdicts.iter().zip(predictions).map(|(verdict, z)| Assessment {
            prediction: self.in_units(z),
            score: self.noise.score(verdict),
            wrong_probability: Some(1.0 - verdict.soundness),
            is_flagged: verdict.is_flagged,
        });
        Ok(assessments.collect())
    }

    /// All the rows, and the blend's output on each.
    fn standardised(&self, inputs: Inputs<'_>) -> Result<(Vec<usize>, Vec<f64>), Error> {
        let rows: Vec<usize> = (0..inputs.rows).collect();
        let parts = self
            .blend
            .iter()
            .map(|(share, ensemble)| Ok((*share, ensemble.predict(inputs, &rows)?)));
        let predictions = mix(rows.len(), parts.collect::<Result<Vec<_>, Error>>()?);
        Ok((rows, predictions))
    }

    fn in_units(&self, z: f64) -> f64 {
        self.limits.apply(self.scale.backward(z))
    }
}
