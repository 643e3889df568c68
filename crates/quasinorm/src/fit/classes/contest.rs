//! One class against the rest, as a lesson for the learners of numbers.

use quasinorm_judge::LabelScale;
use quasinorm_stats::weighted_mean;

use crate::dataset::Dataset;
use crate::fit::state::Candidate;
use crate::fit::survey::Context;
use crate::learners::lesson::{Lesson, Relevance};
use crate::policy::GivenLoss;

pub(crate) struct Contest {
    /// They are 1 in its rows, and −1 in the others.
    pub(super) labels: Vec<f64>,
    /// Their deviation.
    deviation: f64,
    pub(super) relevance: Relevance,
    pub(super) candidates: Vec<Candidate>,
}

/// A class's noise is at least this share of its labels' deviation. The typical residual says less, since most
/// rows of a rare class's contest are plain, and a ridge that followed it would be far too weak.
const LEAST_NOISE: f64 = 0.7;

impl Contest {
    pub(crate) fn new(dataset: &Dataset<'_>, class: usize) -> Self {
        let sign = |&label: &f64| if label == class as f64 { 1.0 } else { -1.0 };
        let labels: Vec<f64> = dataset.labels.iter().map(sign).collect();
        let mean = weighted_mean(dataset.rows.shuffled.iter().map(|&row| (labels[row], 1.0)));
        let deviation = (1.0 - mean * mean).max(1.0 / dataset.size() as f64).sqrt();
        let relevance =
            Relevance { inputs: (0..dataset.inputs.len()).collect(), by_fold: Vec::new() };
        Self { labels, deviation, relevance, candidates: Vec::new() }
    }

    pub(crate) fn lesson<'a>(&'a self, context: Context<'a>, weights: &'a [f64]) -> Lesson<'a> {
        let Context { dataset, policy, report, .. } = context;
        Lesson {
            dataset,
            labels: &self.labels,
            weights,
            is_clean: true,
            scale: LabelScale::IDENTITY,
            given_loss: GivenLoss { exponent: Some(2.0), ..policy.loss },
            noise: self.deviation,
            least_noise: LEAST_NOISE * self.deviation,
            relevance: &self.relevance,
            seed: policy.seed,
            report,
        }
    }

    pub(super) fn chosen(&self) -> impl Iterator<Item = &Candidate> {
        self.candidates.iter().filter(|candidate| candidate.share > 0.0)
    }
}
