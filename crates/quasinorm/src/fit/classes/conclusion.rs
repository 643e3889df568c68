//! From the stack of the classes to their model and its diagnosis.

use quasinorm_judge::ClassLabels;
use quasinorm_stats::weighted_mean;

use crate::dataset::Dataset;
use crate::diagnosis::{Diagnosis, ExpectedError, Stage};
use crate::error::Result;
use crate::finding::Readings;
use crate::fit::classes::plan::Stack;
use crate::fit::conclusion::{groups, is_constant};
use crate::fit::importance::importances;
use crate::model::classes::{Blends, Classes, shares};
use crate::settings::TargetScale;

pub(super) fn conclude(
    stack: &Stack<'_>,
    labels: ClassLabels<'_>,
    all_weights: &[f64],
) -> Result<(Classes, Diagnosis)> {
    let (dataset, count) = (stack.context.dataset, labels.names.len());
    let (judge, judgement) = labels.judge(&stack.held_out())?;
    let sound = |(row, weight): (usize, &f64)| weight * judgement.weight(row);
    let sound_weights: Vec<f64> = dataset.rows.weights.iter().enumerate().map(sound).collect();
    let expected_error = error(dataset, |row| judgement.predictions[row], &sound_weights);

    let mut sizes = vec![0.0; count];
    dataset
        .rows
        .shuffled
        .iter()
        .for_each(|&row| sizes[dataset.labels[row] as usize] += sound_weights[row]);
    let commonest = greatest(count, |class| sizes[class]);

    let mut stages = Vec::new();
    for (kind, first) in
        stack.contests[0].candidates.iter().enumerate().filter(|own| !is_constant(own.1))
    {
        let own = shares(
            stack.contests.iter().map(|own| own.candidates[kind].held_out.clone()).collect(),
        );
        let error = error(dataset, |row| greatest(count, |class| own[class][row]), &sound_weights);
        stages.push(Stage { name: first.ensemble.component(1.0).to_string(), error });
    }

    let folds: Blends = stack.fold_blends();
    let importances =
        importances(stack.context, &sound_weights, &folds.0, |fold, rows, inputs, places| {
            let probabilities =
                judge.probabilities(&folds.shares(Some(fold), inputs, places)?)?;
            let miss = |(&row, own): (&usize, &[f64])| 1.0 - own[dataset.labels[row] as usize];
            Ok(rows.iter().zip(probabilities.chunks_exact(count)).map(miss).collect())
        })?;

    let mut findings = Vec::new();
    let readings = Readings { error_if_real: expected_error, error_if_wrong: expected_error };
    let own = ExpectedError {
        rows: dataset.folds.validation,
        columns: Vec::new(),
        horizon: None,
        error: expected_error,
    };
    let flagged_share = judgement.flagged.len() as f64 / dataset.size() as f64;
    let diagnosis = Diagnosis {
        outliers: judgement.outliers(),
        expected_error,
        errors: vec![own],
        constant_error: error(dataset, |_| commonest, &sound_weights),
        all_rows_error: error(dataset, |row| judgement.predictions[row], all_weights),
        median_total: None,
        scale: TargetScale::Linear,
        groups: groups(&judgement, readings, &mut findings),
        findings,
        stages,
        importances,
        held_out: judgement.predictions.clone(),
        weights: dataset.rows.weights.clone(),
        second_opinion: None,
        predictions: judgement.predictions,
        scores: judgement.scores,
        wrong_probabilities: judgement.wrong_probabilities,
        rows_to_check: judgement.proposals,
        verdicts: judgement.flagged,
    };
    Ok((Classes { blends: stack.finish()?, judge, flagged_share }, diagnosis))
}

/// The weighted share of the rows that are `predicted` to have another class than their label, among those whose error
/// is of the reported kind.
fn error(dataset: &Dataset<'_>, predicted: impl Fn(usize) -> f64, weights: &[f64]) -> f64 {
    let rows = (0..weights.len()).filter(|&row| dataset.folds.counts(row));
    weighted_mean(rows.map(|row| (f64::from(predicted(row) != dataset.labels[row]), weights[row])))
}

/// The one of this many classes that has the greatest `value`.
fn greatest(count: usize, value: impl Fn(usize) -> f64) -> f64 {
    (0..count).max_by(|&a, &b| value(a).total_cmp(&value(b))).unwrap_or(0) as f64
}
