//! One target's standardised data, and the samples that trainers take from it.

use fnn_model::Matrix;
use quasinorm_loss::ScaledQuasinorm;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::Observer;
use crate::ensemble::Family;
use crate::features::Features;
use crate::scaling::{Affine, Inputs};
use crate::statistics::{quantile, sorted, weighted_mean};
use crate::{Effort, Error, Progress, Regressor};

/// Lists by row cover all the rows of the inputs, unless they belong to a `Sample`.
pub(super) struct Problem<'a> {
    pub(super) settings: &'a Regressor,
    pub(super) inputs: Inputs<'a>,
    /// The rows to train on, shuffled.
    pub(super) rows: &'a [usize],
    pub(super) units: Affine,
    pub(super) labels: Vec<f64>,
    /// The caller's weights, with a mean of 1 over `rows`, and 0 elsewhere.
    pub(super) weights: Vec<f64>,
    /// No noise is taken to be smaller than this.
    pub(super) least_noise: f64,
    target: usize,
    observer: &'a Observer<'a>,
}

/// The first rows of a problem, encoded.
pub(super) struct Sample<'a> {
    pub(super) rows: &'a [usize],
    pub(super) features: Vec<f64>,
    pub(super) labels: Vec<f64>,
}

/// A family, with its prediction for each row from networks that did not train on that row.
pub(super) struct Candidate {
    pub(super) family: Family,
    pub(super) held_out: Vec<f64>,
}

impl Sample<'_> {
    /// The sample's part of a list by row.
    pub(super) fn pick(&self, by_row: &[f64]) -> Vec<f64> {
        self.rows.iter().map(|&row| by_row[row]).collect()
    }
}

impl<'a> Problem<'a> {
    pub(super) fn new(
        settings: &'a Regressor,
        inputs: Inputs<'a>,
        labels: Matrix<'_>,
        target: usize,
        rows: &'a [usize],
        observer: &'a Observer<'a>,
    ) -> Result<Self, Error> {
        let mut labels: Vec<f64> =
            (0..labels.rows()).filter_map(|row| labels.get(row, target)).collect();
        let units = Affine::of_labels(
            &rows.iter().map(|&row| labels[row]).collect::<Vec<_>>(),
            settings.scaling,
        )?;
        labels.iter_mut().for_each(|label| *label = units.forward(*label));

        let given = |row: usize| settings.weights.as_ref().map_or(1.0, |weights| weights[row]);
        let greatest = rows.iter().map(|&row| given(row)).fold(0.0, f64::max);
        let mean = weighted_mean(rows.iter().map(|&row| (given(row) / greatest, 1.0)));
        let mut weights = vec![0.0; labels.len()];
        rows.iter().for_each(|&row| weights[row] = given(row) / greatest / mean);

        let least_noise = least_noise(sorted(rows.iter().map(|&row| labels[row])));
        Ok(Self { settings, inputs, rows, units, labels, weights, least_noise, target, observer })
    }

    pub(super) fn sample(&self, features: &Features, most_rows: usize) -> Sample<'a> {
        let rows = &self.rows[..most_rows.min(self.rows.len())];
        Sample {
            rows,
            features: features.encode(self.inputs, rows),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
        }
    }

    /// Completes the held-out predictions of a sample with those of the rows outside it.
    pub(super) fn candidate(
        &self,
        family: Family,
        sample: &Sample<'_>,
        of_sample: &[f64],
    ) -> Result<Candidate, Error> {
        let (mut held_out, mut outside) =
            (vec![0.0; self.labels.len()], vec![true; self.labels.len()]);
        for (&row, &prediction) in sample.rows.iter().zip(of_sample) {
            (held_out[row], outside[row]) = (prediction, false);
        }
        let others: Vec<usize> = (0..outside.len()).filter(|&row| outside[row]).collect();
        others
            .iter()
            .zip(family.predict(self.inputs, &others)?)
            .for_each(|(&row, prediction)| held_out[row] = prediction);
        if !held_out.iter().all(|prediction| prediction.is_finite()) {
            return Err(Error::Diverged);
        }
        Ok(Candidate { family, held_out })
    }

    /// The loss with this shape and scale, unless the caller has set them.
    pub(super) fn loss(&self, p: f64, scale: f64) -> Result<ScaledQuasinorm, Error> {
        let scale = self.settings.loss_scale.map_or(scale, |scale| scale / self.units.scale);
        Ok(ScaledQuasinorm::new(self.settings.p.unwrap_or(p))?.scale(scale.clamp(1e-12, 1e30))?)
    }

    /// The budget, as a multiple of the normal one for a thousand rows.
    pub(super) fn budget(&self) -> f64 {
        let effort = match self.settings.effort {
            Effort::Quick => 0.2,
            Effort::Normal => 1.0,
            Effort::Thorough => 4.0,
        };
        let root = (self.rows.len() as f64 / 1000.0).sqrt();
        // A small table needs nearly as many steps as a middling one.
        effort * root.max(root.sqrt()).min(12.0)
    }

    /// The random stream of one purpose.
    pub(super) fn random(&self, purpose: u64) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(self.settings.seed);
        random.set_stream(1 + purpose);
        random
    }

    /// Tells the observer, who may interrupt.
    pub(super) fn report(&self, stage: &str) -> Result<(), Error> {
        let request = (self.observer)(&Progress { target: self.target, stage });
        if request.is_break() { Err(Error::Interrupted) } else { Ok(()) }
    }
}

/// Labels on a coarse grid, such as grades, carry the noise of their rounding, even where a
/// prediction hits most of them exactly.
fn least_noise(mut labels: Vec<f64>) -> f64 {
    let tied_gaps: Vec<f64> =
        labels.windows(3).filter(|w| w[0] == w[1] && w[1] < w[2]).map(|w| w[2] - w[1]).collect();
    let count = labels.len();
    let ties = labels.chunk_by(|a, b| a == b).filter(|run| run.len() > 2).count();
    labels.dedup();
    // One gap may be that between a constant and its outlier, unless both sides are common.
    let coarse =
        2 * labels.len() <= count && (tied_gaps.len() >= 2 || (labels.len() == 2 && ties == 2));
    if coarse { (0.3 * quantile(&sorted(tied_gaps), 0.25)).clamp(1e-6, 1.0) } else { 1e-6 }
}
