//! The model of one target.

use super::Assessment;
use crate::Error;
use crate::blend::mix;
use crate::families::Ensemble;
use crate::judge::{Expectation, LabelScale, Limits, Noise, Quantiles};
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
    /// The blend's output on each row.
    pub(crate) fn standardised(&self, inputs: Inputs<'_>) -> Result<Vec<f64>, Error> {
        let rows: Vec<usize> = (0..inputs.rows).collect();
        let parts = self
            .blend
            .iter()
            .map(|(share, ensemble)| Ok((*share, ensemble.predict(inputs, &rows)?)));
        Ok(mix(rows.len(), parts.collect::<Result<Vec<_>, Error>>()?))
    }

    /// The prediction that an output of the blend stands for.
    pub(crate) fn in_units(&self, z: f64) -> f64 {
        self.limits.apply(self.scale.backward(z))
    }

    /// Where each row's label should lie, given the blend's `outputs`.
    pub(crate) fn expect(&self, inputs: Inputs<'_>, outputs: &[f64]) -> Vec<Expectation> {
        self.noise.expect(&self.scale, inputs, &(0..inputs.rows).collect::<Vec<_>>(), outputs)
    }

    /// The bounds leave out as many sound labels below as above, and always hold the prediction.
    pub(crate) fn intervals(&self, expected: &[Expectation], coverage: f64) -> Vec<(f64, f64)> {
        let tail = (1.0 - coverage) / 2.0;
        let bounds = expected.iter().map(|expected| {
            let bound = |share| {
                self.limits.apply(self.quantiles.bound(&self.noise, &self.scale, expected, share))
            };
            let prediction = self.in_units(expected.prediction);
            (bound(tail).min(prediction), bound(1.0 - tail).max(prediction))
        });
        bounds.collect()
    }

    /// The labels are finite.
    pub(crate) fn assess(&self, expected: &[Expectation], labels: &[f64]) -> Vec<Assessment> {
        let noise = Noise { wrong: self.noise.wrong.with_every_slip(), ..self.noise.clone() };
        let verdicts = noise.verdicts(&self.scale, labels, expected);
        let assessments = verdicts.iter().zip(expected).map(|(verdict, expected)| Assessment {
            prediction: self.in_units(expected.prediction),
            score: self.noise.score(verdict),
            wrong_probability: Some(1.0 - verdict.soundness),
            is_flagged: verdict.is_flagged,
        });
        assessments.collect()
    }
}
