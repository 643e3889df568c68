//! From the final blend to a target's model and its diagnosis.

use super::mixture::Mixture;
use super::problem::{Candidate, Problem};
use crate::ensemble::Family;
use crate::model::Target;
use crate::noise::Noise;
use crate::statistics::{quantile, sorted};
use crate::{Component, Diagnosis, Stage};

/// A candidate's name and held-out predictions, kept until the sound rows are known.
pub(super) struct Step(String, Vec<f32>);

impl Step {
    pub(super) fn of(candidate: &Candidate) -> Self {
        Self(
            Component::of(1.0, &candidate.family).to_string(),
            candidate.held_out.iter().map(|&z| z as f32).collect(),
        )
    }
}

pub(super) fn conclude(
    problem: &Problem<'_>,
    blend: Vec<(f64, Family)>,
    held_out: &[f64],
    mixture: Mixture,
    steps: Vec<Step>,
) -> (Target, Diagnosis) {
    let units = problem.units;
    let scores: Vec<f64> = (0..held_out.len())
        .map(|row| (problem.labels[row] - held_out[row]).abs() / mixture.spreads[row])
        .collect();

    // As many rows are flagged as are more likely wrong than sound, but none within three
    // deviations. Beyond six, only the sound rows' own tail excuses a score.
    let ranked = sorted(problem.rows.iter().map(|&row| scores[row]));
    let sound = problem.rows.iter().filter(|&&row| mixture.soundness[row] >= 0.5).count();
    let tail = ranked[..sound].last().map_or(6.0, |last_sound| last_sound.max(6.0));
    let threshold =
        ranked.get(sound).map_or(tail, |first_wrong| first_wrong.next_down().clamp(3.0, tail));
    let mut outliers: Vec<usize> =
        (0..scores.len()).filter(|&row| scores[row] > threshold).collect();
    outliers.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));

    let unflagged = &ranked[..ranked.partition_point(|&score| score <= threshold)];
    let quantiles = (0..=200).map(|i| quantile(unflagged, f64::from(i) / 200.0)).collect();
    let error = |predictions: &[f64]| units.scale * mixture.error(problem, predictions);
    let sound_labels = sorted(
        problem
            .rows
            .iter()
            .filter(|&&row| scores[row] <= threshold)
            .map(|&row| problem.labels[row]),
    );
    let stage = |Step(name, predictions)| Stage {
        name,
        error: error(&predictions.into_iter().map(f64::from).collect::<Vec<_>>()),
    };
    let diagnosis = Diagnosis {
        predictions: held_out.iter().map(|&z| units.backward(z)).collect(),
        expected_error: error(held_out),
        constant_error: error(&vec![quantile(&sound_labels, 0.5); scores.len()]),
        stages: steps.into_iter().map(stage).collect(),
        scores,
        outliers,
    };
    (
        Target {
            labels: units,
            blend,
            noise: Noise { spread: mixture.spread, threshold, quantiles },
        },
        diagnosis,
    )
}
