//! Boosted trees, which grow in stages of a few trees each.

use std::sync::Arc;

use quasinorm_stats::{head, weighted_mean};
use quasinorm_trees::{Bins, Booster, Edges};

use crate::budget::{AMPLE_ROWS, Budget};
use crate::error::Result;
use crate::learners::lesson::{Lesson, Task};
use crate::learners::{Stages, Stagewise};
use crate::members::forest::{Binning, Forest};
use crate::parallel;
use crate::random::Stream;

pub(crate) struct Trees {
    name: &'static str,
    rate: f64,
    most_trees: usize,
    most_bins: u8,
    /// The rows to train on, and the share of them that a tree sees, if it is not the usual one.
    rows: usize,
    row_share: Option<f64>,
    starts_at_the_mean: bool,
    /// Whether each tree has one split.
    are_stumps: bool,
}

/// The folds compare their error after this many trees, and stop after this many such stages without a gain.
const TREES_A_STAGE: usize = 10;
const PATIENCE: usize = 3;
/// The leaves of a tree, and the least weight of a leaf, grow as these multiples of the root of the
/// rows. A small table overfits large trees, but needs its few rows to count.
const LEAVES_A_ROOT: f64 = 0.4;
const LEAF_RANGE: (usize, usize) = (4, 128);
const LEAF_WEIGHT_A_ROOT: f64 = 0.2;
const LEAF_WEIGHT_RANGE: (f64, f64) = (1.5, 8.0);
/// A tree sees this multiple of the root of the inputs, as a random forest's do, within these shares.
const INPUTS_A_ROOT: f64 = 2.5;
const INPUT_SHARE_RANGE: (f64, f64) = (0.2, 0.8);
/// The trees take no larger label. One that is this many scales out is wrong in any case.
const LABEL_LIMIT: f64 = 1e18;

/// Quick trees are few, coarse and bold. They need only tell the gross errors from the rest.
const QUICK_TREES: usize = 60;
const QUICK_RATE: f64 = 0.25;
const QUICK_BINS: u8 = 64;
/// The others' rate is this over the root of their number, so that a longer forest goes both further and more gently.
const RATE_A_ROOT: f64 = 2.0;

/// Stumps have this multiple of that rate, and each sees at most this share of the inputs.
const STUMP_BOLDNESS: f64 = 1.8;
const STUMP_INPUT_SHARE: f64 = 0.5;

impl Trees {
    /// For a first look at this many rows.
    pub(crate) fn quick(rows: usize) -> Self {
        Self {
            name: "quick trees",
            rate: QUICK_RATE,
            most_trees: QUICK_TREES,
            most_bins: QUICK_BINS,
            rows,
            row_share: None,
            starts_at_the_mean: false,
            are_stumps: false,
        }
    }

    pub(crate) fn new(rows: usize, budget: &Budget) -> Self {
        Self {
            name: "boosted trees",
            rate: (RATE_A_ROOT / (budget.trees as f64).sqrt()).min(QUICK_RATE),
            most_trees: budget.trees,
            most_bins: u8::MAX,
            rows,
            row_share: Some(budget.tree_row_share),
            starts_at_the_mean: false,
            are_stumps: false,
        }
    }

    /// For labels that say only whether a row has a class, whose median tells nothing.
    pub(crate) fn of_a_class(self) -> Self {
        Self { starts_at_the_mean: true, ..self }
    }

    /// Trees of one split each, which add up to a curve in each input. Being so weak, they take bolder steps.
    pub(crate) fn stumps(self) -> Self {
        Self { rate: (STUMP_BOLDNESS * self.rate).min(QUICK_RATE), are_stumps: true, ..self }
    }

    fn booster(&self, inputs: usize) -> Result<Booster> {
        let root = (self.rows as f64).sqrt();
        let leaves = ((LEAVES_A_ROOT * root) as usize).clamp(LEAF_RANGE.0, LEAF_RANGE.1);
        let least_weight =
            (LEAF_WEIGHT_A_ROOT * root).clamp(LEAF_WEIGHT_RANGE.0, LEAF_WEIGHT_RANGE.1);
        let input_share = (INPUTS_A_ROOT / (inputs as f64).sqrt())
            .clamp(INPUT_SHARE_RANGE.0, INPUT_SHARE_RANGE.1);
        let booster = Booster::new().rate(self.rate)?.leaves(leaves)?.least_weight(least_weight)?;
        let booster = match self.are_stumps {
            true => booster.leaves(2)?.feature_share(input_share.min(STUMP_INPUT_SHARE))?,
            false => booster.feature_share(input_share)?,
        };
        Ok(if let Some(share) = self.row_share { booster.row_share(share)? } else { booster })
    }
}

/// The rows in the table's order, as the trees take them.
pub(crate) struct Table {
    binning: Arc<Binning>,
    rows: Vec<usize>,
    bins: Bins,
    labels: Vec<f64>,
}

pub(crate) struct Run<'a> {
    table: &'a Table,
    run: quasinorm_trees::Run<'a>,
    /// The watched rows' places in the table.
    watched: Vec<usize>,
    /// The inputs' importances after each stage, from stage 0.
    importances: Vec<Vec<f64>>,
}

impl Stagewise for Trees {
    type Member = Forest;
    type Shared = Table;
    type Run<'a> = Run<'a>;

    fn stages(&self) -> Stages {
        Stages { most: self.most_trees.div_ceil(TREES_A_STAGE), patience: PATIENCE }
    }

    fn prepare(&self, lesson: &Lesson<'_>) -> Result<Table> {
        let (inputs, shuffled) = (lesson.inputs(), &lesson.dataset.rows.shuffled);
        let with_edges = |&input: &usize| {
            let is_number = inputs.list[input].level_count().is_none();
            let edges =
                || Edges::of(&inputs.numbers(input, head(shuffled, AMPLE_ROWS)), self.most_bins);
            Ok((input, is_number.then(edges)))
        };
        let binning = Arc::new(Binning(parallel::each(&lesson.relevance.inputs, with_edges)?));
        let mut rows = head(shuffled, self.rows).to_vec();
        rows.sort_unstable();
        let labels =
            rows.iter().map(|&row| lesson.labels[row].clamp(-LABEL_LIMIT, LABEL_LIMIT)).collect();
        Ok(Table { bins: binning.bins(inputs, &rows)?, binning, rows, labels })
    }

    fn start<'a>(&self, table: &'a Table, task: Task<'_>, watched: &[usize]) -> Result<Run<'a>> {
        let weights: Vec<f64> = table.rows.iter().map(|&row| task.weight(row)).collect();
        let place = |&row: &usize| table.rows.partition_point(|&other| other < row);
        let watched: Vec<usize> = watched.iter().map(place).collect();
        let mut booster = self
            .booster(table.binning.0.len())?
            .seed(Stream::Trees.seed(task.lesson.seed, task.number()));
        if self.starts_at_the_mean {
            booster = booster
                .base(weighted_mean(table.labels.iter().copied().zip(weights.iter().copied())))?;
        }
        let run = booster.start(&table.bins, &table.labels, &weights, &watched)?;
        Ok(Run { table, importances: vec![run.importances().to_vec()], run, watched })
    }

    fn advance(&self, run: &mut Run<'_>, lesson: &Lesson<'_>, typical: f64) -> Result<()> {
        (lesson.report)(self.name)?;
        // The loss turns from a square into an absolute value at the typical residual.
        let loss = lesson.loss(1.0, typical.max(lesson.least_noise))?;
        for _ in 0..TREES_A_STAGE {
            run.run.add_tree(&loss);
        }
        run.importances.push(run.run.importances().to_vec());
        Ok(())
    }

    fn watch(&self, run: &Run<'_>, _: &Lesson<'_>, _: &[usize]) -> Result<Vec<f64>> {
        Ok(quasinorm_stats::pick(run.run.predictions(), &run.watched))
    }

    fn member(&self, mut run: Run<'_>, stage: usize) -> Result<Forest> {
        let mut trees = run.run.into_forest();
        trees.trees.truncate(stage * TREES_A_STAGE);
        // Even where no tree helps, the first stage is the best guess at which inputs matter.
        run.importances.truncate(1 + stage.max(1));
        let importances = run.importances.pop().unwrap_or_default();
        Ok(Forest { binning: run.table.binning.clone(), trees, importances })
    }
}
