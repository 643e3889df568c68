//! How the effort and the table's size become amounts of work. Budgets count arithmetic, never time.

use solver_core::driver::require;

use crate::error::Result;
use crate::settings::Effort;

/// The most inputs that a fit takes, and the most parameters in one network.
pub(crate) const MAX_INPUTS: usize = 5000;
pub(crate) const MAX_PARAMETERS: usize = 1_000_000;
/// The most classes of one target, and the most rows times classes. Each class has its own members, and its own
/// prediction for each row.
pub(crate) const MAX_CLASSES: usize = 200;
pub(crate) const MAX_CLASS_VALUES: usize = 50_000_000;

/// A median, a quantile or a scale is precise enough from a sample of this many rows.
pub(crate) const AMPLE_ROWS: usize = 20_000;
/// The most feature values that one member holds in memory. A larger table is sampled.
pub(crate) const MOST_VALUES: usize = 6_000_000;
/// Each step of Gauss-Newton takes every row, so it samples a table with more than these.
pub(crate) const NEWTON_ROWS: usize = 10_000;

pub(crate) fn check_parameters(count: usize) -> Result<()> {
    let is_within = count <= MAX_PARAMETERS;
    require::count("the number of parameters", count, is_within, "at most a million")?;
    Ok(())
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    /// The number of folds.
    pub(crate) folds: usize,
    /// The rows from which the quick trees, the judge and the stack are estimated.
    pub(crate) sample_rows: usize,
    /// The multiply-adds for growing one Gauss-Newton network.
    pub(crate) newton: f64,
    /// On noisy data, the folds get such networks only if the probe's error is within this factor
    /// of the other learners' stack.
    pub(crate) newton_lag: f64,
    /// The most trees in a forest.
    pub(crate) trees: usize,
    /// The share of the rows that a tree sees.
    pub(crate) tree_row_share: f64,
    /// The multiply-adds of one Adam network.
    pub(crate) adam: f64,
    /// Whether the kinds of network that seldom win are tried too.
    pub(crate) tries_long_shots: bool,
    /// The gradients of one stage of the thesis's solvers.
    pub(crate) thesis_gradients: f64,
    /// The rows that are predicted to measure the columns' importance, over all of them.
    pub(crate) importance_trials: usize,
}

/// Up to this many rows, each fold needs all that it can get, and six folds and long forests cost little.
pub(crate) const SMALL_TABLE: usize = 2000;
/// The sample is one row of so many, within this range. A larger table has rarer oddities to find, and can pay for that.
const ROWS_A_SAMPLED_ONE: usize = 5;
const SAMPLE_RANGE: (usize, usize) = (4000, 10_000);
/// Beyond this many rows, three folds train nearly as well as six in under half the time, and forests
/// begin to make do with fewer, bolder trees on a smaller share of the rows.
const LARGE_TABLE: usize = 50_000;
/// Forests shrink to no less than this share.
const LEAST_FOREST: f64 = 0.4;
/// The networks' work stops growing at these multiples of that for a thousand rows. They see a
/// sample of a huge table, which more steps would only memorise.
const MOST_ADAM_GROWTH: f64 = 12.0;
const MOST_NEWTON_GROWTH: f64 = 6.0;

impl Budget {
    /// The normal amounts are where doubling one stopped lowering the benchmarks' errors by a hundredth.
    pub(crate) fn new(effort: Effort, rows: usize) -> Self {
        Self::for_labels(effort, rows, rows <= SMALL_TABLE)
    }

    /// Labels that `say_little` get more folds and longer forests.
    fn for_labels(effort: Effort, rows: usize, say_little: bool) -> Self {
        // Work grows as the root of the rows. A small table needs nearly as many steps as a middling one.
        let root = (rows as f64 / 1000.0).sqrt();
        let growth = root.max(root.sqrt()).min(MOST_ADAM_GROWTH);
        let forest = (LARGE_TABLE as f64 / rows as f64).sqrt().clamp(LEAST_FOREST, 1.0);
        let normal = Self {
            folds: if rows > LARGE_TABLE {
                3
            } else if say_little {
                6
            } else {
                4
            },
            sample_rows: (rows / ROWS_A_SAMPLED_ONE).clamp(SAMPLE_RANGE.0, SAMPLE_RANGE.1),
            newton: 9e9 * growth.clamp(1.0, MOST_NEWTON_GROWTH),
            newton_lag: 1.1,
            trees: (if say_little { 600.0 } else { 400.0 } * forest) as usize,
            tree_row_share: 0.7 * forest,
            adam: 3.6e8 * growth,
            tries_long_shots: true,
            thesis_gradients: 1000.0 * growth,
            importance_trials: 16_000,
        };
        // Quick effort divides the normal work by these. Labels that say little have little to spare.
        let (newton_cut, tree_cut, adam_cut) =
            if say_little { (1.7, 3, 1.5) } else { (5.0, 4, 3.3) };
        match effort {
            Effort::Quick => Self {
                folds: 3,
                sample_rows: normal.sample_rows / 2,
                newton: normal.newton / newton_cut,
                newton_lag: 0.8,
                trees: normal.trees / tree_cut,
                adam: normal.adam / adam_cut,
                tries_long_shots: false,
                thesis_gradients: 0.4 * normal.thesis_gradients,
                importance_trials: normal.importance_trials / 4,
                ..normal
            },
            Effort::Normal => normal,
            Effort::Thorough => Self {
                folds: if rows > LARGE_TABLE { 3 } else { 6 },
                sample_rows: SAMPLE_RANGE.1,
                newton: 3.0 * normal.newton,
                trees: (1800.0 * forest) as usize,
                adam: 5.0 * normal.adam,
                thesis_gradients: 4.0 * normal.thesis_gradients,
                ..normal
            },
        }
    }

    /// The work for each of this many classes. Beyond a few, each has fewer rows to learn, and gets less.
    pub(crate) fn for_classes(effort: Effort, rows: usize, count: usize) -> Self {
        const FEW_CLASSES: f64 = 4.0;
        /// Beyond this many, the folds are as few as at quick effort.
        const MANY_CLASSES: usize = 20;
        // A label of a class says little, in a table of any size, so the judge also needs its largest sample.
        let whole = Self::for_labels(effort, rows, true);
        let sample_rows = if effort == Effort::Quick { SAMPLE_RANGE.0 } else { SAMPLE_RANGE.1 };
        let share = (FEW_CLASSES / count as f64).sqrt().min(1.0);
        Self {
            folds: if count > MANY_CLASSES { 3 } else { whole.folds },
            trees: (share * whole.trees as f64) as usize,
            // It says too little to pay for a long training.
            adam: whole.adam / (2 * count.saturating_sub(1).max(1)) as f64,
            importance_trials: (share * whole.importance_trials as f64) as usize,
            sample_rows,
            ..whole
        }
    }
}
