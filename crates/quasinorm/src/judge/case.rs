//! Judging every row of a target by its held-out prediction.

use rayon::prelude::*;

use super::estimate::{DEFAULT_THRESHOLD, Estimate, MOST_BINS, ROWS_A_BIN, TASK_ROWS};
use super::noise::Verdict;
use super::spread::Search;
use super::{Atom, Curve, LabelScale, Noise, Shared};
use crate::fit::Problem;
use crate::statistics::{head, pick, sorted, weighted_mean};

/// The labels that are to be judged, and what is already settled about them.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub(crate) problem: &'a Problem<'a>,
    pub(crate) scale: &'a LabelScale,
    pub(crate) shared: &'a Shared,
}

/// The noise, and what it says of every row.
pub(crate) struct Judgement {
    pub(crate) noise: Noise,
    /// The deviation of a typical sound residual, standardised.
    pub(crate) deviation: f64,
    pub(crate) soundness: Vec<f64>,
    pub(crate) scores: Vec<f64>,
    /// The rows that are all but certainly slips, each with its standardised label undone.
    pub(crate) repairs: Vec<(usize, f64)>,
}

/// The estimate has settled by this many iterations: three times as many changed no benchmark.
const ITERATIONS: usize = 14;
/// Comparing scales needs no more than these.
const EVEN_ITERATIONS: usize = 8;
/// Below this many rows, the spread is taken to be even.
const LEAST_SPREAD_ROWS: usize = 50;
/// The spread may depend on this many inputs, the most relevant first.
const MOST_SPREAD_INPUTS: usize = 24;
/// Once a standard error more than this share of the labels is wrong, one may be flagged at `NEAR_DISTANCE` deviations.
const MANY_WRONG: f64 = 0.125;
const NEAR_DISTANCE: f64 = 2.0;
/// A slip this probable is undone for training.
const CERTAIN_SLIP: f64 = 0.9;

impl Case<'_> {
    /// The sample's rows whose label is neither a shared value nor stuck; or all of them, if there is none.
    pub(crate) fn ordinary_rows(&self) -> Vec<usize> {
        let is_ordinary = |&row: &usize| self.shared.is_ordinary(row, self.problem.labels[row]);
        let rows: Vec<usize> = self.problem.sample.iter().copied().filter(is_ordinary).collect();
        if rows.is_empty() { self.problem.sample.to_vec() } else { rows }
    }

    /// The log-likelihood of these rows' labels under an even spread, given predictions in the labels' units.
    pub(super) fn even_likelihood(&self, rows: &[usize], predictions: &[f64]) -> f64 {
        let predictions = rows.iter().map(|&row| self.scale.forward(predictions[row])).collect();
        let mut estimate = Estimate::new(self, rows, predictions, Vec::new());
        for iteration in 0..EVEN_ITERATIONS {
            estimate.iterate(iteration, None);
        }
        estimate.likelihood(|_| true)
    }

    /// Judges every row by its standardised held-out prediction. The spread may depend on the `relevant`
    /// inputs, and grows by the `doubts`.
    pub(crate) fn judge(
        &self,
        predictions: &[f64],
        relevant: &[usize],
        doubts: Vec<(usize, f64)>,
    ) -> Judgement {
        let (problem, rows) = (self.problem, self.ordinary_rows());
        let mut estimate = Estimate::new(self, &rows, pick(predictions, &rows), doubts);
        let mut search = (rows.len() >= LEAST_SPREAD_ROWS).then(|| {
            Search::new(
                problem.inputs,
                head(relevant, MOST_SPREAD_INPUTS),
                &rows,
                &estimate.predictions,
            )
        });
        for iteration in 0..ITERATIONS {
            estimate.iterate(iteration, search.as_mut());
        }
        let deviation = estimate.deviation();
        let mut noise = estimate.noise;
        noise.spread.terms = search.map(Search::into_terms).unwrap_or_default();
        let wrong_share = 1.0 - noise.wrong.sound_share();
        let has_many_wrong = wrong_share - (wrong_share / rows.len() as f64).sqrt() > MANY_WRONG;
        // A line is seldom the whole truth, so a near miss may well be its own.
        if has_many_wrong && !problem.settings.asks_for_a_line() {
            noise.least_distance = NEAR_DISTANCE;
        }

        let all: Vec<usize> = (0..predictions.len()).collect();
        let judge_chunk = |rows: &[usize]| {
            let expected = noise.expect(self.scale, problem.inputs, rows, &pick(predictions, rows));
            noise.verdicts(self.scale, &pick(problem.labels, rows), &expected)
        };
        let mut verdicts: Vec<Verdict> =
            all.par_chunks(TASK_ROWS).flat_map_iter(judge_chunk).collect();
        for &row in &self.shared.stuck {
            verdicts[row] =
                Verdict { soundness: 0.0, is_flagged: true, repair: None, ..verdicts[row] };
        }
        noise.threshold = threshold(&pick(&verdicts, &rows), noise.least_distance);
        let soundness: Vec<f64> = verdicts.iter().map(|verdict| verdict.soundness).collect();
        noise.atoms = self.atoms(predictions, &soundness);

        let repair = |(row, verdict): (usize, &Verdict)| {
            verdict.repair.filter(|repair| repair.1 > CERTAIN_SLIP).map(|repair| (row, repair.0))
        };
        Judgement {
            scores: verdicts.iter().map(|verdict| noise.score(verdict)).collect(),
            repairs: verdicts.iter().enumerate().filter_map(repair).collect(),
            noise,
            deviation,
            soundness,
        }
    }

    /// Each atom's share of the sound labels, by the prediction.
    fn atoms(&self, predictions: &[f64], soundness: &[f64]) -> Vec<Atom> {
        let (rows, labels) = (self.problem.sample, self.problem.labels);
        let atom = |value: f64| {
            let share = |bin: &[usize]| {
                weighted_mean(
                    bin.iter().map(|&i| (f64::from(labels[rows[i]] == value), soundness[rows[i]])),
                )
            };
            Atom {
                value,
                share: Curve::by_bins(
                    &pick(predictions, rows),
                    (rows.len() / ROWS_A_BIN).min(2 * MOST_BINS),
                    share,
                ),
            }
        };
        sorted(self.shared.atoms()).into_iter().map(atom).collect()
    }
}

/// The distance that as many rows exceed as are flagged, so that few scores need moving.
fn threshold(verdicts: &[Verdict], least: f64) -> f64 {
    let distances = sorted(verdicts.iter().map(|verdict| verdict.distance));
    let unflagged = verdicts.iter().filter(|verdict| !verdict.is_flagged).count();
    let reach =
        distances[..unflagged].last().map_or(DEFAULT_THRESHOLD, |last| last.max(DEFAULT_THRESHOLD));
    distances
        .get(unflagged)
        .map_or(reach, |first_flagged| first_flagged.next_down().clamp(least, reach))
}
