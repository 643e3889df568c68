//! A first look at a target, by quick trees on the labels' ranks, which no scale and no outlier can mislead.

use quasinorm_judge::{Data, Evidence, Exclusion, LabelScale, Leads};
use quasinorm_stats::{interpolate, ranks, sorted};

use crate::budget::Budget;
use crate::cross_validation::{Validated, cross_validate};
use crate::dataset::Dataset;
use crate::error::Result;
use crate::folds::Fold;
use crate::learners::lesson::{LEAST_NOISE, Lesson, Relevance, Reporter};
use crate::learners::trees::Trees;
use crate::policy::{GivenLoss, Policy};
use crate::prepare::Kind;
use crate::prepare::calendar::Part;

/// What stays the same throughout the fit of one target.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) dataset: &'a Dataset<'a>,
    pub(crate) policy: &'a Policy,
    pub(crate) budget: &'a Budget,
    pub(crate) report: &'a Reporter<'a>,
    /// The column of a time whose later rows the caller has asked about, where the folds do not follow it.
    pub(crate) forecast: Option<usize>,
}

pub(crate) struct Survey<'a> {
    pub(crate) data: &'a Data<'a>,
    /// What is known against some labels before training.
    pub(crate) leads: Leads,
    /// The caller's weights, less the rows that those leads set aside.
    pub(crate) weights: Vec<f64>,
    /// Rough held-out predictions, in the labels' units.
    pub(crate) predictions: Vec<f64>,
    pub(crate) relevance: Relevance,
}

/// Ranks from 0 to 1 are stretched by this, which gives them a deviation of 1.
const RANK_STRETCH: f64 = 3.46;
/// The time itself is an input only if it lowers the error on later rows by this many standard
/// errors. A model memorises its past by it, whether or not that tells anything of the future.
const TIME_EVIDENCE: f64 = 2.0;

impl<'a> Survey<'a> {
    pub(crate) fn take(context: Context<'_>, data: &'a Data<'a>) -> Result<Self> {
        let dataset = context.dataset;
        let all: Vec<usize> = (0..dataset.inputs.len()).collect();
        let without = |mut weights: Vec<f64>, rows: &[usize]| {
            rows.iter().for_each(|&row| weights[row] = 0.0);
            trainable(dataset, weights)
        };
        let doubted = without(dataset.rows.weights.clone(), &data.doubtful_rows());
        let (predictions, relevance) = predict_ranks(context, &doubted, &all)?;
        let relevant = relevance.in_order();
        let evidence = Evidence::new(&predictions, &dataset.inputs, &relevant);
        let leads = data.leads(&evidence, |Exclusion { rows, covariates }| {
            let inputs: Vec<usize> =
                all.iter().copied().filter(|input| !covariates.contains(input)).collect();
            predict_ranks(context, &without(doubted.clone(), rows), &inputs).map(|found| found.0)
        })?;

        let mut set_aside = dataset.rows.shuffled.clone();
        set_aside.retain(|&row| leads.sets_aside(row, dataset.labels[row]));
        let weights = without(dataset.rows.weights.clone(), &set_aside);
        // The trees have missed a common value that has proved real, or have learnt a fault.
        let (predictions, relevance) = if weights == doubted {
            (predictions, relevance)
        } else {
            predict_ranks(context, &weights, &all)?
        };
        Ok(Self { data, leads, weights, predictions, relevance })
    }
}

/// These weights, unless they would leave some fold nothing to train on. Then the caller's.
pub(crate) fn trainable(dataset: &Dataset<'_>, weights: Vec<f64>) -> Vec<f64> {
    let trains = |fold: usize, row: usize| {
        weights[row] > 0.0 && dataset.folds.trains(Fold::Without(fold), row)
    };
    let has_rows = |fold| dataset.sample().iter().any(|&row| trains(fold, row));
    if (0..dataset.folds.count).all(has_rows) { weights } else { dataset.rows.weights.clone() }
}

/// The inputs' importances in each fold's forest.
pub(crate) fn relevance(forests: &Validated<Trees>) -> Relevance {
    Relevance {
        inputs: forests.members[0].binning.0.iter().map(|feature| feature.0).collect(),
        by_fold: forests.members.iter().map(|forest| forest.importances.clone()).collect(),
    }
}

/// Held-out predictions in the labels' units, from those of the `inputs` that help.
pub(crate) fn predict_ranks(
    context: Context<'_>,
    weights: &[f64],
    inputs: &[usize],
) -> Result<(Vec<f64>, Relevance)> {
    let dataset = context.dataset;
    let known = sorted(
        dataset.sample().iter().filter(|&&row| weights[row] > 0.0).map(|&row| dataset.labels[row]),
    );
    let labels: Vec<f64> =
        ranks(&known, dataset.labels).iter().map(|rank| RANK_STRETCH * (rank - 0.5)).collect();
    let boost =
        |inputs: Vec<usize>| quick_trees(context, &labels, weights, inputs, GivenLoss::default());
    let is_the_time = |&input: &usize| {
        let input = &dataset.inputs.list[input];
        Some(input.column) == dataset.time
            && matches!(input.kind, Kind::Number { part: Part::Whole, .. })
    };
    let all = inputs.iter().copied();
    let mut best = boost(all.clone().collect())?;
    if all.clone().any(|input| is_the_time(&input)) {
        let timeless = boost(all.filter(|input| !is_the_time(input)).collect())?;
        let rows = dataset.counted_sample();
        let miss = |trees: &Validated<Trees>, row: usize| (labels[row] - trees.held_out[row]).abs();
        let gains: Vec<f64> = rows
            .iter()
            .map(|&row| weights[row] * (miss(&timeless, row) - miss(&best, row)))
            .collect();
        if lane_math::sum(&gains)
            <= TIME_EVIDENCE * dataset.folds.clusters().standard_error(&rows, &gains)
        {
            best = timeless;
        }
    }
    let label = |z: &f64| interpolate(&known, (z / RANK_STRETCH + 0.5) * known.len() as f64 - 0.5);
    Ok((best.held_out.iter().map(label).collect(), relevance(&best)))
}

pub(crate) fn quick_trees(
    context: Context<'_>,
    labels: &[f64],
    weights: &[f64],
    inputs: Vec<usize>,
    given_loss: GivenLoss,
) -> Result<Validated<Trees>> {
    let Context { dataset, policy, report, .. } = context;
    let lesson = Lesson {
        dataset,
        labels,
        weights,
        is_clean: false,
        scale: LabelScale::IDENTITY,
        given_loss,
        noise: 1.0,
        least_noise: LEAST_NOISE,
        relevance: &Relevance { inputs, by_fold: Vec::new() },
        seed: policy.seed,
        report,
    };
    cross_validate(Trees::quick(dataset.sample().len()), &lesson)
}
