//! From the final stack to a target's model and its diagnosis.

use quasinorm_judge::{Conversion, Evidence, Judgement, Pattern};
use quasinorm_stats::{weighted_mean, weighted_median};

use crate::blend::Blend;
use crate::budget::AMPLE_ROWS;
use crate::dataset::Dataset;
use crate::diagnosis::{Diagnosis, ExpectedError, Group, Stage};
use crate::error::Result;
use crate::finding::{Finding, Readings};
use crate::fit::importance::{doubts, importances};
use crate::fit::outlooks::Outlooks;
use crate::fit::shift::late_shift;
use crate::fit::state::{Candidate, State};
use crate::fit::unseen::trial::Main;
use crate::fit::{offsets, opinion, pardon};
use crate::folds::{Fold, Validation};
use crate::model::target::Target;
use crate::parallel;
use crate::settings::TargetScale;

/// `all_weights` weigh every row that the caller wants counted, trained on or not.
pub(super) fn conclude(mut state: State<'_>, all_weights: &[f64]) -> Result<(Target, Diagnosis)> {
    let dataset = state.context.dataset;
    let finish = |candidate: &Candidate| Ok((candidate.share, state.finish(candidate)?));
    let chosen = || state.candidates.iter().filter(|candidate| candidate.share > 0.0);
    let mut blend = Blend(parallel::each(chosen(), finish)?);
    let offsets = offsets::finish(&state, &blend)?;
    blend.0.extend(offsets.map(|offsets| (1.0, offsets)));
    let (relevant, doubts) =
        (state.relevance.in_order(), doubts(dataset, &blend, state.context.budget)?);
    state.case = state.case.centred(&state.held_out, &state.screening);
    let odd_levels = pardon::odd_levels(&state);
    let evidence = Evidence {
        doubts: &doubts,
        odd_levels: &odd_levels,
        ..Evidence::new(&state.held_out, &dataset.inputs, &relevant)
    };
    let (judge, mut judgement) = state.case.judge(&evidence)?;
    let mut findings = Vec::new();
    let second_opinion = opinion::seek(&state, &mut judgement, &mut findings)?;

    let in_units =
        |held_out: &[f64]| held_out.iter().map(|&z| judge.in_units(z)).collect::<Vec<f64>>();
    let mut predictions = in_units(&state.held_out);
    let sound_weights: Vec<f64> = (dataset.rows.weights.iter().enumerate())
        .map(|(row, weight)| weight * judgement.weight(row))
        .collect();
    let expected_error = error(dataset, &predictions, &sound_weights);
    let is_flat = state.candidates.iter().all(|one| one.share == 0.0 || is_constant(one));
    let constant_error =
        if is_flat { expected_error } else { error_of_the_median(dataset, &sound_weights) };
    let stage = |candidate: &Candidate| Stage {
        name: candidate.ensemble.component(1.0).to_string(),
        error: error(dataset, &in_units(&candidate.held_out), &sound_weights),
    };

    let error_if = |are_real: bool| {
        let mut weights = sound_weights.clone();
        for &row in &judgement.undecided {
            weights[row] = if are_real { dataset.rows.weights[row] } else { 0.0 };
        }
        error(dataset, &predictions, &weights)
    };
    let readings = Readings { error_if_real: error_if(true), error_if_wrong: error_if(false) };
    let groups = groups(&judgement, readings, &mut findings);
    let tried = state.candidates.iter().filter(|candidate| !is_constant(candidate));
    let all_rows_error = error(dataset, &predictions, all_weights);
    let median_total = median_total(dataset, &predictions, &sound_weights);
    let main =
        Main { state: &state, judge: &judge, sound_weights: &sound_weights, doubts: &doubts };
    let outlooks = Outlooks::fit(main, expected_error)?;
    let time = outlooks.forecast.as_ref().map(|forecast| forecast.later.drift.clock.column);
    let shift = shifted_rows(&state, &judgement, time).map(|rows| {
        findings.push(Finding::LateShift { rows: rows.len(), first_row: rows[0] });
        let miss = |&row: &usize| {
            ((dataset.labels[row] - predictions[row]).abs(), dataset.rows.weights[row])
        };
        weighted_mean(rows.iter().map(miss)).min(f64::MAX)
    });
    let own = ExpectedError {
        rows: dataset.folds.validation,
        columns: Vec::new(),
        horizon: None,
        error: expected_error,
    };
    let mut errors: Vec<ExpectedError> = std::iter::once(own).chain(outlooks.errors()).collect();
    for later in errors.iter_mut().filter(|own| own.rows == Validation::Later) {
        later.error = later.error.max(shift.unwrap_or(0.0));
    }
    // The headline is for the rows that the caller has asked about.
    let [expected_error, all_rows_error, constant_error] = match &outlooks.forecast {
        Some(own) if state.context.forecast.is_some() => {
            [errors[errors.len() - 1].error, own.all_rows_error, own.constant_error]
        }
        _ => [errors[0].error, all_rows_error, constant_error],
    };
    if let Some(opinion) = &second_opinion {
        for row in (0..predictions.len()).filter(|&row| opinion.speaks_for[row]) {
            predictions[row] = opinion.judge.in_units(opinion.held_out[row]);
        }
    }
    let flagged_share = Some(judgement.flagged.len() as f64 / dataset.size() as f64);
    let diagnosis = Diagnosis {
        errors,
        all_rows_error,
        median_total,
        predictions,
        outliers: judgement.outliers(),
        expected_error,
        constant_error,
        scale: if judge.scale().is_log() { TargetScale::Log } else { TargetScale::Linear },
        findings,
        groups,
        rows_to_check: judgement.proposals,
        stages: tried.map(stage).collect(),
        importances: importances_in_units(&state, &sound_weights)?,
        wrong_probabilities: judgement.wrong_probabilities,
        scores: judgement.scores,
        verdicts: judgement.flagged,
        weights: dataset.rows.weights.clone(),
        second_opinion,
        held_out: state.held_out,
    };
    let new_groups = outlooks.new_groups.map(|(model, _)| model);
    let later = outlooks.forecast.map(|forecast| forecast.later);
    Ok((Target { blend, judge, new_groups, later, flagged_share }, diagnosis))
}

fn importances_in_units(state: &State<'_>, sound_weights: &[f64]) -> Result<Vec<f64>> {
    let (stack, labels) = ([state.fold_blend()], state.context.dataset.labels);
    importances(state.context, sound_weights, &stack, |fold, rows, inputs, places| {
        let miss = |(&row, z): (&usize, f64)| (labels[row] - state.case.scale().backward(z)).abs();
        Ok(rows.iter().zip(stack[0].predict(Some(fold), inputs, places)?).map(miss).collect())
    })
}

/// Adds a finding for each of the judge's patterns, and gives those that have rows.
pub(crate) fn groups(
    judgement: &Judgement,
    readings: Readings,
    findings: &mut Vec<Finding>,
) -> Vec<Group> {
    let mut groups = Vec::new();
    for (pattern, mut rows) in judgement.patterns.clone() {
        let finding = finding(pattern, readings);
        findings.push(finding);
        rows.sort_unstable();
        groups.extend((!rows.is_empty()).then_some(Group { finding, rows }));
    }
    groups
}

fn finding(pattern: Pattern, readings: Readings) -> Finding {
    match pattern {
        Pattern::Real { value, rows } => Finding::RealValue { value, rows },
        Pattern::Placeholder { value, rows } => Finding::Placeholder { value, rows },
        Pattern::Stuck { value, rows, first_row } => Finding::StuckRun { value, rows, first_row },
        Pattern::UndecidedValue { value, rows } => {
            Finding::UndecidedValue { value, rows, readings }
        }
        Pattern::Misspelling { written, meant, rows } => {
            Finding::Misspelling { written, meant, rows }
        }
        Pattern::LongTail { rows } => Finding::LongTail { rows, readings },
        Pattern::OtherUnit { cause, column, rows, first_row } => {
            Finding::OtherUnit { cause, column, rows, first_row }
        }
        Pattern::SecondPopulation {
            conversion: Conversion { factor, offset },
            rows,
            is_flagged,
            is_settled,
        } => Finding::SecondPopulation { factor, offset, rows, is_flagged, is_settled, readings },
    }
}

pub(super) fn is_constant(candidate: &Candidate) -> bool {
    let lines = candidate.ensemble.lines();
    lines.is_some_and(|lines| lines.iter().all(|line| line.features.is_empty()))
}

/// The weighted mean absolute error, in the labels' units, on the rows whose error is of the reported kind.
fn error(dataset: &Dataset<'_>, predictions: &[f64], weights: &[f64]) -> f64 {
    let rows = (0..predictions.len()).filter(|&row| dataset.folds.counts(row));
    let misses = rows.map(|row| ((dataset.labels[row] - predictions[row]).abs(), weights[row]));
    weighted_mean(misses).min(f64::MAX)
}

/// That error, if each row is predicted by the median label of the rows that its fold trains on.
fn error_of_the_median(dataset: &Dataset<'_>, weights: &[f64]) -> f64 {
    let Dataset { folds, labels, rows, .. } = dataset;
    let median = |fold: usize| {
        let trained = rows.shuffled.iter().filter(|&&row| folds.trains(Fold::Without(fold), row));
        weighted_median(trained.take(AMPLE_ROWS).map(|&row| (labels[row], weights[row])))
    };
    let medians: Vec<f64> = (0..folds.count).map(median).collect();
    let predictions: Vec<f64> = (0..labels.len()).map(|row| medians[folds.of(row)]).collect();
    error(dataset, &predictions, weights)
}

/// The latest rows, if they have shifted in a `time` column, or in the time that the folds follow. A stuck
/// run or a placeholder is a known fault, and no shift.
fn shifted_rows(
    state: &State<'_>,
    judgement: &Judgement,
    time: Option<usize>,
) -> Option<Vec<usize>> {
    let dataset = state.context.dataset;
    let mut order = dataset.rows.order.clone();
    match time.and_then(|column| dataset.inputs.columns[column].as_numbers()) {
        Some(times) => {
            order.retain(|&row| !times[row].is_nan());
            order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        }
        None if dataset.folds.validation == Validation::Later => {}
        None => return None,
    }
    let side = |row: usize| {
        let label = dataset.labels[row];
        // The latest rows may pass for a second population, which is no reason to overlook them.
        let is_odd =
            judgement.verdict(row).is_some() || judgement.undecided.binary_search(&row).is_ok();
        if !is_odd || state.survey.leads.sets_aside(row, label) {
            return 0;
        }
        if state.case.scale().forward(label) > state.held_out[row] { 1 } else { -1 }
    };
    late_shift(&order, side).map(<[usize]>::to_vec)
}

/// The predictions' sum is worth telling if it is this far from the labels', and this many standard errors.
const NOTABLE_SHORTFALL: f64 = 0.05;
const SIGNIFICANT: f64 = 2.0;

/// The sum of the predictions over that of the sound labels, if they are amounts and it is far from 1.
fn median_total(dataset: &Dataset<'_>, predictions: &[f64], weights: &[f64]) -> Option<f64> {
    let mut rows = dataset.rows.shuffled.clone();
    rows.retain(|&row| weights[row] > 0.0 && dataset.folds.counts(row));
    let total: f64 = rows.iter().map(|&row| weights[row] * dataset.labels[row]).sum();
    let excess = |&row: &usize| weights[row] * (predictions[row] - dataset.labels[row]) / total;
    let excesses: Vec<f64> = rows.iter().map(excess).collect();
    let chance = SIGNIFICANT * dataset.folds.clusters().standard_error(&rows, &excesses);
    let are_amounts = rows.iter().all(|&row| dataset.labels[row] >= 0.0);
    let excess = lane_math::sum(&excesses);
    (are_amounts && excess.abs() > NOTABLE_SHORTFALL.max(chance)).then_some((1.0 + excess).max(0.0))
}
