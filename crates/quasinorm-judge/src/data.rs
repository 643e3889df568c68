//! The labels to judge, and how their rows were drawn.

use quasinorm_stats::{Clusters, head, pick, quantile, sorted};
use solver_core::driver::require;

use crate::common::{self, Common};
use crate::covariates::Place;
use crate::digits::Precision;
use crate::limits::rounding_step;
use crate::precedents::Votes;
use crate::{Covariates, Decided, Error};

/// Which rows there are, and how they relate. The last three lists have an entry for every label.
#[derive(Clone, Debug)]
pub struct Rows {
    /// The rows to learn from, in random order. Any others are only given a verdict.
    pub shuffled: Vec<usize>,
    /// How many of those, from the first, are enough to estimate the noise.
    pub sample_size: usize,
    /// The same rows, in the order in which they were recorded.
    pub order: Vec<usize>,
    /// Each row's weight. The variance of its label may follow it.
    pub weights: Vec<f64>,
    /// Each row's cluster. Rows of different clusters are independent.
    pub clusters: Vec<u32>,
    /// Whether a row's prediction was as hard as a new row's will be, so that it can size the intervals.
    pub is_counted: Vec<bool>,
}

impl Rows {
    /// This many independent rows of equal weight.
    pub fn independent(count: usize) -> Self {
        /// 2⁶⁴ over the golden ratio. Its multiples scatter neighbouring rows as a shuffle would.
        const SCATTER: u64 = 0x9E37_79B9_7F4A_7C15;
        /// More rows would hardly sharpen the estimate.
        const SAMPLE_SIZE: usize = 10_000;
        let order: Vec<usize> = (0..count).collect();
        let mut shuffled = order.clone();
        shuffled.sort_by_key(|&row| (row as u64).wrapping_mul(SCATTER));
        Self {
            shuffled,
            sample_size: SAMPLE_SIZE,
            order,
            weights: vec![1.0; count],
            clusters: (0..count).map(|row| row as u32).collect(),
            is_counted: vec![true; count],
        }
    }
}

/// What the caller has settled beforehand.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Labels that are real wherever they stand.
    pub valid: Vec<f64>,
    /// Values that stand for no reading in some other column, and so may among the labels.
    pub codes: Vec<f64>,
    /// Whether the labels are to be taken as they are: none that many rows share is a placeholder,
    /// and no prediction is rounded to their grid.
    pub takes_labels_as_given: bool,
    /// Whether the model is a straight line by choice. A near miss may then be the line's own, and
    /// its predictions are not held to the labels' range.
    pub is_line: bool,
    /// Whether the caller looks for cells that have changed places, so that the judge need not.
    pub leaves_swaps: bool,
    /// A reviewer's decisions, at most one for each row that has a label.
    pub decided: Vec<Decided>,
    /// Further rows that a model had better not see, such as the rest of a source that was found wrong.
    pub set_aside: Vec<usize>,
}

impl Rules {
    pub(crate) fn votes_on(&self, value: f64) -> Votes {
        self.decided
            .iter()
            .filter(|decided| decided.label == value)
            .map(|decided| decided.is_wrong)
            .collect()
    }

    pub(crate) fn decision(&self, row: usize) -> Option<&Decided> {
        self.decided
            .binary_search_by_key(&row, |decided| decided.row)
            .ok()
            .map(|index| &self.decided[index])
    }

    /// Whether the caller has settled that a common value is real.
    pub(crate) fn settles(&self, value: f64) -> bool {
        self.takes_labels_as_given || self.valid.contains(&value)
    }
}

/// Labels are grades if all but this share at each end lie within this many steps.
const BEYOND_GRADES: f64 = 0.04;
const MOST_GRADES: f64 = 10.0;
/// This many labels show how finely they are written.
const PRECISION_ROWS: usize = 2000;

/// Labels that have been checked against their [`Rows`].
#[derive(Clone, Debug)]
pub struct Data<'a> {
    pub(crate) labels: &'a [f64],
    pub(crate) rows: &'a [usize],
    pub(crate) sample: &'a [usize],
    pub(crate) order: &'a [usize],
    pub(crate) weights: &'a [f64],
    pub(crate) clusters: Clusters<'a>,
    pub(crate) is_counted: &'a [bool],
    pub(crate) rules: Rules,
    pub(crate) step: f64,
    /// Whether the labels are a few grades, such as stars, or yes and no.
    pub(crate) is_graded: bool,
    pub(crate) precision: Precision,
    pub(crate) common: Vec<Common>,
    has_weights: bool,
}

impl<'a> Data<'a> {
    /// Takes finite labels, of which at least one is learnt from. Any other row may have NaN for none.
    pub fn new(labels: &'a [f64], rows: &'a Rows, mut rules: Rules) -> Result<Self, Error> {
        let Rows { shuffled, sample_size, order, weights, clusters, is_counted } = rows;
        let count = labels.len();
        for &label in labels.iter().filter(|label| !label.is_nan()) {
            require::finite("a label", label)?;
        }
        require::length("the list of weights", weights.len(), count)?;
        require::all_non_negative("a weight", weights)?;
        require::length("the list of clusters", clusters.len(), count)?;
        require::length("the list of counted rows", is_counted.len(), count)?;
        require::length("the order of the rows", order.len(), shuffled.len())?;
        for &row in shuffled.iter().chain(order) {
            require::count(
                "a row",
                row,
                row < count && !labels[row].is_nan(),
                "one that has a label",
            )?;
        }
        rules.decided.sort_by_key(|decided| decided.row);
        for decided in &rules.decided {
            let has_label = labels.get(decided.row).is_some_and(|label| !label.is_nan());
            require::count("a decided row", decided.row, has_label, "one that has a label")?;
            require::finite("a decided label", decided.label)?;
        }
        let wrong = rules.decided.iter().filter(|own| own.is_wrong && own.label == labels[own.row]);
        rules.set_aside.extend(wrong.map(|decided| decided.row));
        rules.set_aside.sort_unstable();
        for &row in &rules.set_aside {
            require::count("a row to set aside", row, row < count, "one that exists")?;
        }
        let sample = head(shuffled, *sample_size);
        require::some("the size of the sample", sample.len())?;
        let ascending = sorted(pick(labels, shuffled));
        let step = rounding_step(&ascending);
        let span = quantile(&ascending, 1.0 - BEYOND_GRADES) - quantile(&ascending, BEYOND_GRADES);
        let precision = Precision::of(head(sample, PRECISION_ROWS).iter().map(|&row| labels[row]));
        let clusters = Clusters(clusters);
        let mut common = common::find(&ascending, step, &rules);
        for common in &mut common {
            if rules.votes_on(common.value).settle() == Some(false) {
                rules.valid.push(common.value);
                common.is_code = false;
            }
        }
        Ok(Self {
            labels,
            rows: shuffled,
            sample,
            order,
            weights,
            clusters,
            is_counted,
            step,
            is_graded: step > 0.0 && span <= MOST_GRADES * step,
            precision,
            common,
            has_weights: sample.iter().any(|&row| weights[row] != weights[sample[0]]),
            rules,
        })
    }

    /// The step of a coarse grid that the labels lie on, as grades do, or else 0.
    pub fn step(&self) -> f64 {
        self.step
    }

    pub(crate) fn is_common(&self, label: f64) -> bool {
        self.common.iter().any(|common| common.value == label)
    }

    /// These rows, with their `predictions`.
    pub(crate) fn place<'b>(
        &'b self,
        covariates: &'b dyn Covariates,
        rows: &'b [usize],
        predictions: &'b [f64],
    ) -> Place<'b> {
        Place {
            covariates,
            rows,
            predictions,
            weights: if self.has_weights { self.weights } else { &[] },
        }
    }

    /// Requires one finite prediction for each label.
    pub(crate) fn check(&self, predictions: &[f64]) -> Result<(), Error> {
        require::length("the list of predictions", predictions.len(), self.labels.len())?;
        predictions.iter().try_for_each(|&value| require::finite("a prediction", value).map(drop))
    }
}
