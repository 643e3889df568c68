//! From the final blend to a target's model and its diagnosis.

use rayon::prelude::*;

use super::importance::importances;
use super::search::{Entry, Search};
use super::shift::late_shift;
use super::{Problem, dependence};
use crate::blend::mix;
use crate::families::{Ensemble, Phase, held_out_medians};
use crate::judge::{Limits, Quantiles};
use crate::model::Target;
use crate::prepare::Inputs;
use crate::statistics::{head, weighted_mean};
use crate::{Component, Diagnosis, Error, Finding, Stage, TargetScale};

/// A row that is less likely than this to be sound has no part in the expected error. Its own error
/// may be so vast that even a tiny probability would dominate the mean.
const LEAST_SOUNDNESS: f64 = 0.05;

pub(super) fn conclude(mut search: Search<'_>) -> Result<(Target, Diagnosis), Error> {
    let problem = search.problem;
    search.settle()?;
    prefer_a_better_constant(&mut search);
    let round = search.round(Phase::Main);
    let finish = |entry: &Entry| {
        let family = &search.families[entry.family];
        Ok((entry.share, family.finish(&round, entry.ensemble.clone(), entry.share)?))
    };
    let chosen = search.entries.par_iter().with_max_len(1).filter(|entry| entry.share > 0.0);
    let (blend, dependences) = rayon::join(
        || chosen.map(finish).collect::<Result<Vec<_>, Error>>(),
        || dependence::findings(&round),
    );
    let blend = blend?;
    search.centre_on_the_median();
    search.judge(doubts(problem, &blend)?);

    let Search { scale, judgement, held_out, .. } = &search;
    let limits = Limits::find(&search.case(), judgement, &scale.backward_all(held_out));
    let in_units = |held_out: &[f64]| {
        held_out.iter().map(|&z| limits.apply(scale.backward(z))).collect::<Vec<f64>>()
    };
    let (predictions, sound_weights) = (in_units(held_out), sound_weights(&search));
    let mut expected_error = error(problem, &predictions, &sound_weights);
    let constant_error = match blend[..] {
        [(_, Ensemble::Constant(_))] => expected_error,
        _ => error(
            problem,
            &held_out_medians(problem, problem.labels, &sound_weights),
            &sound_weights,
        ),
    };
    let stages =
        search.entries.iter().filter(|entry| !matches!(entry.ensemble, Ensemble::Constant(_))).map(
            |entry| Stage {
                name: Component::of(1.0, &entry.ensemble).to_string(),
                error: error(problem, &in_units(&entry.held_out), &sound_weights),
            },
        );
    let scores = judgement.scores.clone();
    let mut outliers: Vec<usize> =
        (0..scores.len()).filter(|&row| scores[row] > judgement.noise.threshold).collect();
    outliers.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let mut findings = search.case().shared.findings.clone();
    findings.extend(dependences?);
    if let Some(rows) = shifted_rows(&search) {
        let miss =
            |&row: &usize| ((problem.labels[row] - predictions[row]).abs(), problem.weights[row]);
        expected_error = expected_error.max(weighted_mean(rows.iter().map(miss)).min(f64::MAX));
        findings.push(Finding::LateShift { rows: rows.len(), first_row: rows[0] });
    }

    let diagnosis = Diagnosis {
        all_rows_error: error(problem, &predictions, &all_weights(problem)),
        predictions,
        scores,
        wrong_probabilities: judgement.soundness.iter().map(|soundness| 1.0 - soundness).collect(),
        outliers,
        expected_error,
        constant_error,
        scale: if scale.is_log() { TargetScale::Log } else { TargetScale::Linear },
        findings,
        stages: stages.collect(),
        importances: importances(&search, &sound_weights)?,
        stuck: search.case().shared.stuck.clone(),
        held_out: Vec::new(),
    };
    let quantiles = Quantiles::estimate(&search.case(), held_out, judgement);
    Ok((
        Target { scale: search.scale, blend, limits, noise: search.judgement.noise, quantiles },
        Diagnosis { held_out: search.held_out, ..diagnosis },
    ))
}

/// The weighted mean absolute error, in the labels' units, on the rows whose error is of the reported kind.
fn error(problem: &Problem<'_>, predictions: &[f64], weights: &[f64]) -> f64 {
    let rows = (0..predictions.len()).filter(|&row| problem.folds.counts(row));
    weighted_mean(rows.map(|row| ((problem.labels[row] - predictions[row]).abs(), weights[row])))
        .min(f64::MAX)
}

/// The latest rows, if the error is for later ones and they have shifted. A stuck run or a
/// placeholder is a known fault, and no shift.
fn shifted_rows<'a>(search: &Search<'a>) -> Option<&'a [usize]> {
    let Search { problem, scale, judgement, held_out, .. } = search;
    let side = |row: usize| {
        let label = problem.labels[row];
        if judgement.scores[row] <= judgement.noise.threshold
            || search.case().shared.is_spoilt(row, label)
        {
            return 0;
        }
        if scale.forward(label) > held_out[row] { 1 } else { -1 }
    };
    problem.time.and_then(|_| late_shift(problem.order, side))
}

/// The weights, with an average one for each row that was left out for its wild input.
fn all_weights(problem: &Problem<'_>) -> Vec<f64> {
    let is_wanted =
        |row: usize| problem.settings.weights.as_ref().is_none_or(|given| given[row] > 0.0);
    let weight =
        |(row, &weight): (usize, &f64)| if weight == 0.0 && is_wanted(row) { 1.0 } else { weight };
    problem.weights.iter().enumerate().map(weight).collect()
}

fn sound_weights(search: &Search<'_>) -> Vec<f64> {
    let weight = |(&soundness, weight): (&f64, &f64)| {
        if soundness > LEAST_SOUNDNESS { soundness * weight } else { 0.0 }
    };
    search.judgement.soundness.iter().zip(search.problem.weights).map(weight).collect()
}

/// The blend minimises a smoothed error on its own scale. By the reported one, it may still lose to a constant.
fn prefer_a_better_constant(search: &mut Search<'_>) {
    let weights = sound_weights(search);
    let error =
        |held_out: &[f64]| error(search.problem, &search.scale.backward_all(held_out), &weights);
    let constant =
        search.entries.iter().position(|entry| matches!(entry.ensemble, Ensemble::Constant(_)));
    if let Some(index) =
        constant.filter(|&index| error(&search.entries[index].held_out) < error(&search.held_out))
        && !search.problem.settings.has_own_loss()
    {
        search.choose(index);
    }
}

/// For each input, how far the prediction moves when its column is missing: the error to add where
/// a row's value is unfamiliar.
fn doubts(problem: &Problem<'_>, blend: &[(f64, Ensemble)]) -> Result<Vec<(usize, f64)>, Error> {
    /// The rows that are tried for each column, fewer where there are many columns.
    const TRIALS: usize = 4000;
    const ROW_RANGE: (usize, usize) = (32, 200);
    let inputs = problem.inputs;
    let rows = head(problem.sample, (TRIALS / inputs.len().max(1)).clamp(ROW_RANGE.0, ROW_RANGE.1));
    // One member of each ensemble is enough for a size.
    let predict = |inputs: Inputs<'_>| {
        let parts = blend
            .iter()
            .map(|(share, ensemble)| Ok((*share, ensemble.predict_by(0..1, inputs, rows)?)));
        Ok::<_, Error>(mix(rows.len(), parts.collect::<Result<Vec<_>, Error>>()?))
    };
    let whole = predict(inputs)?;
    let is_tried = |&index: &usize| {
        let column = inputs.list[index].column;
        let is_first_of_column = index == 0 || inputs.list[index - 1].column != column;
        is_first_of_column
            && blend.iter().any(|(_, ensemble)| {
                ensemble.uses(0..1, |other| inputs.list[other].column == column)
            })
    };
    let doubt = |index: usize| {
        let without = predict(Inputs { blanked: Some(inputs.list[index].column), ..inputs })?;
        let squares = whole.iter().zip(without).map(|(a, b)| ((a - b) * (a - b), 1.0));
        Ok((index, weighted_mean(squares).sqrt()))
    };
    let mut doubts: Vec<_> = (0..inputs.len())
        .into_par_iter()
        .filter(is_tried)
        .map(doubt)
        .collect::<Result<_, Error>>()?;
    doubts.retain(|&(_, deviation)| deviation > 0.0);
    Ok(doubts)
}
