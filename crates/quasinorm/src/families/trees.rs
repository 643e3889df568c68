//! Boosted trees. The folds grow side by side, and all stop where their joint held-out error is least.

use quasinorm_trees::{Bins, Booster, Edges, Forest, Run};
use rayon::prelude::*;

use super::{Candidate, Ensemble, Family, Phase, Relevance, Round};
use crate::folds::Fold;
use crate::prepare::Inputs;
use crate::random::Stream;
use crate::statistics::head;
use crate::{Error, Validation};

/// How inputs become bins: each input, with its edges unless it is a category.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Binning(pub(crate) Vec<(usize, Option<Edges>)>);

/// The rows from which the edges are taken.
const EDGE_ROWS: usize = 50_000;

impl Binning {
    fn learn(round: &Round<'_>, most_bins: u8) -> Self {
        let (inputs, rows) = (round.problem.inputs, head(round.problem.rows, EDGE_ROWS));
        let of_input = |&input: &usize| {
            let is_number = inputs.list[input].level_count().is_none();
            (input, is_number.then(|| Edges::of(&inputs.numbers(input, rows), most_bins)))
        };
        Self(round.relevance.inputs.par_iter().map(of_input).collect())
    }

    /// The levels from 255 on, which are the rarest, share a bin. Saved models depend on that.
    pub(crate) fn bins(&self, inputs: Inputs<'_>, rows: &[usize]) -> Result<Bins, Error> {
        let mut bins = Bins::new(rows.len());
        for (input, edges) in &self.0 {
            bins = match edges {
                Some(edges) => bins
                    .ordered(inputs.numbers(*input, rows).iter().map(|&z| edges.bin(z)).collect()),
                None => {
                    let bin = |&level: &usize| u8::try_from(level).unwrap_or(u8::MAX);
                    bins.categorical(inputs.levels(*input, rows).iter().map(bin).collect())
                }
            }?;
        }
        Ok(bins)
    }
}

/// The sizes of one run of boosting.
struct Plan {
    booster: Booster,
    most_trees: usize,
    most_rows: usize,
    most_bins: u8,
}

/// The folds compare notes after this many trees.
const TREES_A_CHECK: usize = 10;
/// They stop once a quarter more trees, and at least this many, have gained less than `LEAST_GAIN`.
const LEAST_PATIENCE: usize = 30;
const LEAST_GAIN: f64 = 0.001;
/// The loss turns from a square into an absolute value at the typical residual, but not below this
/// share of the least noise, where its steps would stall.
const LEAST_LOSS_SCALE: f64 = 0.3;

/// The leaves of a tree, and the least weight of a leaf, grow as these multiples of the root of the
/// rows. A small table overfits large trees, but needs its few rows to count.
const LEAVES_A_ROOT: f64 = 0.4;
const LEAST_LEAVES: usize = 4;
const LEAF_WEIGHT_A_ROOT: f64 = 0.2;
const LEAF_WEIGHT_RANGE: (f64, f64) = (1.5, 8.0);
/// A tree sees this multiple of the root of the inputs, as a random forest's do, within these shares.
const INPUTS_A_ROOT: f64 = 2.5;
const INPUT_SHARE_RANGE: (f64, f64) = (0.2, 0.8);

fn booster(rows: usize, inputs: usize, rate: f64, most_leaves: usize) -> Result<Booster, Error> {
    let root = (rows as f64).sqrt();
    let leaves = ((LEAVES_A_ROOT * root) as usize).clamp(LEAST_LEAVES, most_leaves);
    let least_weight = (LEAF_WEIGHT_A_ROOT * root).clamp(LEAF_WEIGHT_RANGE.0, LEAF_WEIGHT_RANGE.1);
    let input_share =
        (INPUTS_A_ROOT / (inputs as f64).sqrt()).clamp(INPUT_SHARE_RANGE.0, INPUT_SHARE_RANGE.1);
    Ok(Booster::new()
        .rate(rate)?
        .leaves(leaves)?
        .least_weight(least_weight)?
        .feature_share(input_share)?)
}

/// The trees take no larger label. One that is this many scales out is wrong in any case.
const LABEL_LIMIT: f64 = 1e18;

/// A sample of the rows, in the table's order, as the trees take them.
struct Table {
    rows: Vec<usize>,
    bins: Bins,
    labels: Vec<f64>,
}

impl Table {
    fn new(round: &Round<'_>, binning: &Binning, most_rows: usize) -> Result<Self, Error> {
        let mut rows = head(round.problem.rows, most_rows).to_vec();
        rows.sort_unstable();
        Ok(Self {
            bins: binning.bins(round.problem.inputs, &rows)?,
            labels: rows
                .iter()
                .map(|&row| round.labels[row].clamp(-LABEL_LIMIT, LABEL_LIMIT))
                .collect(),
            rows,
        })
    }

    /// A run that trains on a fold's rows, and keeps predicting the `watched` positions.
    fn start(
        &self,
        round: &Round<'_>,
        booster: &Booster,
        fold: Fold,
        watched: &[usize],
    ) -> Result<Run<'_>, Error> {
        let folds = round.problem.folds;
        let weight = |&row: &usize| if folds.trains(fold, row) { round.weights[row] } else { 0.0 };
        let weights: Vec<f64> = self.rows.iter().map(weight).collect();
        let user = if let Fold::Without(fold) = fold { fold } else { folds.count };
        let booster = booster.clone().seed(Stream::Trees.seed(round.problem.settings.seed, user));
        Ok(booster.start(&self.bins, &self.labels, &weights, watched)?)
    }
}

struct Boosted {
    forests: Vec<Forest>,
    relevance: Relevance,
    /// The loss's scale in each stretch of `TREES_A_CHECK` trees, up to the best.
    loss_scales: Vec<f64>,
}

fn cross_boost(
    round: &Round<'_>,
    binning: &Binning,
    plan: &Plan,
    stage: &str,
) -> Result<Boosted, Error> {
    let (problem, table) = (round.problem, Table::new(round, binning, plan.most_rows)?);
    let mut watched = vec![Vec::new(); problem.folds.count];
    let mut checked = Vec::new();
    for &row in problem.sample {
        if let Ok(position) = table.rows.binary_search(&row) {
            watched[problem.folds.of(row)].push(position);
            checked.push(row);
        }
    }
    let mut runs = round
        .each_fold(|fold| table.start(round, &plan.booster, Fold::Without(fold), &watched[fold]))?;
    let importances =
        |runs: &[Run<'_>]| runs.iter().map(|run| run.importances().to_vec()).collect();

    let mut held_out = vec![0.0; round.labels.len()];
    let (mut loss_scales, mut by_fold) = (Vec::new(), importances(&runs));
    let (mut least_error, mut best_count) = (f64::INFINITY, 0);
    let (mut last_gain_error, mut last_gain_count) = (f64::INFINITY, 0);
    for count in (0..=plan.most_trees).step_by(TREES_A_CHECK) {
        problem.report(stage)?;
        for (run, watched) in runs.iter().zip(&watched) {
            for &position in watched {
                held_out[table.rows[position]] = run.predictions()[position];
            }
        }
        let error = round.error(&checked, |row| held_out[row]);
        if error < least_error || count <= TREES_A_CHECK {
            by_fold = importances(&runs);
        }
        if error < least_error {
            (least_error, best_count) = (error, count);
        }
        if error < (1.0 - LEAST_GAIN) * last_gain_error {
            (last_gain_error, last_gain_count) = (error, count);
        }
        if count == plan.most_trees
            || count >= last_gain_count + LEAST_PATIENCE.max(last_gain_count / 4)
        {
            break;
        }

        // Cutting the residuals at their mean size leaves that of the bulk, which ties cannot make 0.
        let typical = round.clipped_error(&checked, |row| held_out[row], error);
        let loss_scale = typical.max(LEAST_LOSS_SCALE * round.least_noise);
        let loss = round.loss(1.0, loss_scale)?;
        runs.par_iter_mut().for_each(|run| (0..TREES_A_CHECK).for_each(|_| run.add_tree(&loss)));
        loss_scales.push(loss_scale);
    }

    loss_scales.truncate(best_count / TREES_A_CHECK);
    let mut forests: Vec<Forest> = runs.into_iter().map(Run::into_forest).collect();
    forests.iter_mut().for_each(|forest| forest.trees.truncate(best_count));
    Ok(Boosted {
        forests,
        relevance: Relevance { inputs: round.relevance.inputs.clone(), by_fold },
        loss_scales,
    })
}

/// The pilot's trees are few, small and bold. They need only tell the gross errors from the rest.
const PILOT_TREES: usize = 60;
const PILOT_RATE: f64 = 0.25;
const PILOT_LEAVES: usize = 16;
const PILOT_BINS: u8 = 64;

/// Quick held-out predictions of the round's labels, and which inputs they drew on.
pub(crate) fn pilot_trees(round: &Round<'_>) -> Result<(Vec<f64>, Relevance), Error> {
    let problem = round.problem;
    let most_rows = problem.sample.len();
    let booster = booster(most_rows, round.relevance.inputs.len(), PILOT_RATE, PILOT_LEAVES)?;
    let plan = Plan { booster, most_trees: PILOT_TREES, most_rows, most_bins: PILOT_BINS };
    let binning = Binning::learn(round, plan.most_bins);
    let Boosted { forests, relevance, .. } = cross_boost(round, &binning, &plan, "pilot trees")?;
    let ensemble = Ensemble::Trees { binning, forests };
    let held_out =
        round.held_out(|fold, rows| ensemble.predict_by(fold..fold + 1, problem.inputs, rows))?;
    Ok((held_out, relevance))
}

#[derive(Default)]
pub(super) struct Trees {
    /// The schedule that cross-validation found, for the forest on all the rows.
    loss_scales: Vec<f64>,
}

const STAGE: &str = "boosted trees";
/// The rate is this over the root of the most trees, so that a longer forest goes both further and more gently.
const RATE_A_ROOT: f64 = 2.0;
const MOST_LEAVES: usize = 128;
/// A number gets a bin for about this many rows. Finer bins cost time, and only fit noise.
const ROWS_A_BIN: usize = 16;
const LEAST_BINS: usize = 32;

fn plan(round: &Round<'_>) -> Result<Plan, Error> {
    let (budget, rows) = (round.problem.budget, round.problem.rows.len());
    let booster = booster(
        rows,
        round.relevance.inputs.len(),
        (RATE_A_ROOT / (budget.trees as f64).sqrt()).min(PILOT_RATE),
        MOST_LEAVES,
    )?
    .row_share(budget.tree_row_share)?;
    let most_bins = u8::try_from((rows / ROWS_A_BIN).max(LEAST_BINS)).unwrap_or(u8::MAX);
    Ok(Plan {
        booster,
        most_trees: budget.trees.next_multiple_of(TREES_A_CHECK),
        most_rows: rows,
        most_bins,
    })
}

impl Family for Trees {
    fn waits(&self, phase: Phase) -> bool {
        phase != Phase::Main
    }

    fn cross_validate(&mut self, round: &Round<'_>) -> Result<Option<Candidate>, Error> {
        if round.phase != Phase::Main {
            return Ok(None);
        }
        let plan = plan(round)?;
        let binning = Binning::learn(round, plan.most_bins);
        let Boosted { forests, relevance, loss_scales } =
            cross_boost(round, &binning, &plan, STAGE)?;
        self.loss_scales = loss_scales;
        let candidate = round.candidate(Ensemble::Trees { binning, forests })?;
        Ok(Some(Candidate { relevance: Some(relevance), ..candidate }))
    }

    /// The folds' forests have seen every row between them, and their mean is the steadier. But
    /// those of early stretches of time know too little, so then one forest is grown on all the rows.
    fn finish(&self, round: &Round<'_>, ensemble: Ensemble, _: f64) -> Result<Ensemble, Error> {
        let binning = match ensemble {
            Ensemble::Trees { binning, .. }
                if round.problem.folds.validation == Validation::Later =>
            {
                binning
            }
            other => return Ok(other),
        };
        let plan = plan(round)?;
        let table = Table::new(round, &binning, plan.most_rows)?;
        let mut run = table.start(round, &plan.booster, Fold::All, &[])?;
        for &scale in &self.loss_scales {
            round.problem.report(STAGE)?;
            let loss = round.loss(1.0, scale)?;
            (0..TREES_A_CHECK).for_each(|_| run.add_tree(&loss));
        }
        let forests = vec![run.into_forest()];
        Ok(Ensemble::Trees { binning, forests })
    }
}
