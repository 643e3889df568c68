//! The values that a label can take: an amount has a floor, and a grade a grid.

use quasinorm_stats::{NEARLY_EXACT, quantile, sorted};

use crate::Case;
use crate::real::Real;

/// What predictions and bounds are held to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    /// The least value.
    pub floor: Option<f64>,
    /// The greatest value.
    pub cap: Option<f64>,
    /// The labels' grid, to which bounds are rounded.
    pub grid: Option<Grid>,
    /// Whether predictions are better left between its points.
    pub rounds_only_bounds: bool,
}

/// The values `origin + k · step`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// One of the values.
    pub origin: f64,
    /// The distance between neighbours.
    pub step: f64,
}

impl Grid {
    fn nearest(&self, value: f64) -> f64 {
        let nearest = self.origin + ((value - self.origin) / self.step).round() * self.step;
        if nearest.is_finite() { nearest } else { value }
    }
}

/// This share of the real labels may break a limit or lie off the grid, as wrong ones that were missed do.
const MOST_EXCEPTIONS: f64 = 0.005;
/// Rounding must lower the error by this share, and by two standard errors. It hides the differences
/// between rows, which a small gain would not pay for.
const LEAST_ROUNDING_GAIN: f64 = 0.02;

/// A prediction within this share of a step of its label needs no rounding.
const HIT: f64 = 0.1;

impl Limits {
    /// What the real labels keep to. They have this `deviation` about their held-out `predictions`,
    /// which are on the scale, and a weight of 1.
    pub(crate) fn find(
        case: &Case<'_>,
        real: &Real,
        deviation: f64,
        weights: &[f64],
        predictions: &[f64],
    ) -> Self {
        let (data, labels) = (case.data, case.data.labels);
        // A caller who asks for a straight line gets one.
        if data.rules.is_line {
            return Self::default();
        }
        let rows: Vec<usize> =
            data.sample.iter().copied().filter(|&row| weights[row] == 1.0).collect();
        let predictions = case.scale.backward_all(predictions);
        let is_kept = |breaks: &dyn Fn(f64) -> bool| {
            rows.iter().filter(|&&row| breaks(labels[row])).count() as f64
                <= MOST_EXCEPTIONS * rows.len() as f64
        };
        let is_real = |value: &f64| rows.iter().any(|&row| labels[row] == *value);
        let ends = || real.masses.iter().map(|mass| mass.value).filter(is_real);
        let floor = ends().find(|&value| is_kept(&|label| label < value));
        let cap = ends().rfind(|&value| is_kept(&|label| label > value));
        // An exact law may well go on through 0, and between the points of a grid.
        let is_law = deviation < NEARLY_EXACT && !case.scale.is_log();
        let hits_the_grid =
            rows.iter().all(|&row| (predictions[row] - labels[row]).abs() < HIT * data.step);
        let is_amount = !is_law && rows.iter().all(|&row| labels[row] >= 0.0);
        let mut limits = Self { floor: floor.or(is_amount.then_some(0.0)), cap, ..Self::default() };

        let grid = Grid {
            origin: quantile(&sorted(rows.iter().map(|&row| labels[row])), 0.5),
            step: data.step,
        };
        if grid.step > 0.0
            && !hits_the_grid
            && !data.rules.takes_labels_as_given
            // A bound that missed a label by its last bit would not cover it.
            && is_kept(&|label| grid.nearest(label) != label)
        {
            let rounded = Self { grid: Some(grid), ..limits };
            let error = |limits: &Self, row: usize| {
                (limits.prediction(predictions[row]) - labels[row]).abs() * data.weights[row]
            };
            let gains: Vec<f64> =
                rows.iter().map(|&row| error(&limits, row) - error(&rounded, row)).collect();
            let least =
                LEAST_ROUNDING_GAIN * rows.iter().map(|&row| error(&limits, row)).sum::<f64>();
            let chance = 2.0 * data.clusters.standard_error(&rows, &gains);
            let is_gain = lane_math::sum(&gains) > least.max(chance);
            limits = Self { rounds_only_bounds: !is_gain, ..rounded };
        }
        limits
    }

    pub(crate) fn prediction(&self, value: f64) -> f64 {
        if self.rounds_only_bounds { self.cut(value) } else { self.bound(value) }
    }

    /// Tied labels lie on the grid, so a bound that fell a little short of one would miss them all.
    pub(crate) fn bound(&self, value: f64) -> f64 {
        self.cut(self.grid.map_or(value, |grid| grid.nearest(value)))
    }

    /// The value, held to the floor and the cap.
    pub(crate) fn cut(&self, value: f64) -> f64 {
        let value = self.floor.map_or(value, |floor| value.max(floor));
        self.cap.map_or(value, |cap| value.min(cap))
    }
}

/// The step of a coarse grid that the sorted labels lie on, such as grades do, or 0. They carry the
/// noise of their rounding, even where a prediction hits most of them exactly.
pub(crate) fn rounding_step(labels: &[f64]) -> f64 {
    let values: Vec<&[f64]> = labels.chunk_by(|a, b| a == b).collect();
    let tied: Vec<f64> =
        values.iter().filter(|value| value.len() > 1).map(|value| value[0]).collect();
    let gaps = sorted(tied.windows(2).map(|pair| pair[1] - pair[0]));
    // One gap may be that between a constant and its outliers, unless there is nothing else.
    let has_gaps =
        gaps.len() >= 2 || (values.len() == 2 && values.iter().all(|value| value.len() > 2));
    let step = quantile(&gaps, 0.25);
    // The levels of an exact design are tied too, but lie on no grid.
    let is_on_grid = |gap: &&f64| (*gap / step - (*gap / step).round()).abs() < 0.01;
    let is_grid = 2 * gaps.iter().filter(is_on_grid).count() > gaps.len();
    if 2 * values.len() <= labels.len() && has_gaps && is_grid && step.is_finite() {
        step
    } else {
        0.0
    }
}

#[test]
fn only_tied_labels_on_a_grid_have_a_step() {
    let step = |values: &[f64]| rounding_step(&sorted(values.repeat(5)));
    assert_eq!((step(&[3.0, 3.5, 4.0, 5.0]), step(&[0.0, 1.0])), (0.5, 1.0));
    assert_eq!(
        (step(&[0.1, 1.7, 2.4, 6.2, 9.0]), rounding_step(&[1.0, 2.0, 3.0, 4.0])),
        (0.0, 0.0)
    );
}
