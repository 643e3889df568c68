//! Least trimmed squares: the linear fit to the half of the rows that it fits best (Rousseeuw and
//! Van Driessen's FAST-LTS). A cluster of far rows can capture a robust loss's descent, but not this.

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::Solve;
use faer::{Accum, Mat, Par, Side};
use quasinorm_stats::{SOUND_REACH, pick, sound_deviation};
use rand_chacha::ChaCha8Rng;

use crate::random::shuffle;

/// Rows of features that lie one feature after another, with their labels.
#[derive(Clone, Copy)]
pub(crate) struct Regression<'a> {
    pub(crate) columns: &'a [f64],
    pub(crate) labels: &'a [f64],
}

/// Random starts, each through as few rows as determine a fit. With a fifth of the rows bad and five
/// features, at least one is clean in all but one table of a thousand. More features lean on the other starts.
const RANDOM_STARTS: usize = 25;
/// Beyond this many features, a random start is hardly ever clean.
const MOST_RANDOM_FEATURES: usize = 15;
/// Concentration steps for each start, and then for the best.
const FIRST_STEPS: usize = 2;
const LAST_STEPS: usize = 6;
/// A feature is far beyond this many deviations, as hardly one normal value in a thousand is.
const FAR: f64 = 3.5;
/// Keeps the equations solvable when features repeat each other, and is too small to matter otherwise.
pub(crate) const RIDGE: f64 = 1e-8;

impl Regression<'_> {
    fn width(&self) -> usize {
        self.columns.len() / self.labels.len()
    }

    fn column(&self, feature: usize) -> &[f64] {
        &self.columns[feature * self.labels.len()..][..self.labels.len()]
    }

    /// The coefficients, and then the intercept, of least squares on these rows.
    pub(crate) fn least_squares(&self, rows: &[usize]) -> Option<Vec<f64>> {
        let size = self.width() + 1;
        let entry = |row: usize, j: usize| match j {
            _ if j < size - 1 => self.column(j)[row],
            _ if j == size - 1 => 1.0,
            _ => self.labels[row],
        };
        let table = Mat::from_fn(rows.len(), size + 1, |i, j| entry(rows[i], j));
        let mut products = Mat::zeros(size, size + 1);
        let features = table.subcols(0, size).transpose();
        matmul(&mut products, Accum::Replace, features, &table, 1.0, Par::Seq);
        for j in 0..size {
            products[(j, j)] += RIDGE * (1.0 + products[(j, j)]);
        }
        let solution = products.subcols(0, size).llt(Side::Lower).ok()?.solve(products.col(size));
        solution.iter().all(|u| u.is_finite()).then(|| solution.iter().copied().collect())
    }

    pub(crate) fn residuals(&self, coefficients: &[f64]) -> Vec<f64> {
        let intercept = coefficients[self.width()];
        let mut residuals: Vec<f64> = self.labels.iter().map(|label| label - intercept).collect();
        for (feature, coefficient) in coefficients[..self.width()].iter().enumerate() {
            for (residual, value) in residuals.iter_mut().zip(self.column(feature)) {
                *residual -= coefficient * value;
            }
        }
        residuals
    }

    /// The rows that agree with the trimmed fit, or `None` if they are too few to determine one.
    pub(crate) fn agreeing_rows(&self, random: &mut ChaCha8Rng) -> Option<Vec<usize>> {
        self.agreeing_with(&self.trimmed_fit(random)?)
    }

    /// The same, where rows with a far feature have no say in the trimmed fit, and count only if they
    /// agree with it. Otherwise a tight cluster of them, with a few other rows, can be the best half.
    pub(crate) fn agreeing_with_the_near(&self, random: &mut ChaCha8Rng) -> Option<Vec<usize>> {
        let near = self.near_rows();
        let columns: Vec<f64> =
            (0..self.width()).flat_map(|feature| pick(self.column(feature), &near)).collect();
        let is_majority = 2 * near.len() > self.labels.len();
        let inner = Regression { columns: &columns, labels: &pick(self.labels, &near) };
        match is_majority.then(|| inner.agreeing_rows(random)).flatten() {
            Some(agreeing) => self.agreeing_with(&inner.least_squares(&agreeing)?),
            None => self.agreeing_rows(random),
        }
    }

    /// The rows none of whose features is far from its median. A feature that is mostly one value has no far ones.
    fn near_rows(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.labels.len()).collect();
        for column in (0..self.width()).map(|feature| self.column(feature)) {
            let centre = quasinorm_loss::median(column).unwrap_or(0.0);
            let deviation = sound_deviation(column.iter().map(|value| value - centre)).0;
            rows.retain(|&row| deviation == 0.0 || (column[row] - centre).abs() <= FAR * deviation);
        }
        rows
    }

    /// The coefficients that fit half of the rows best.
    fn trimmed_fit(&self, random: &mut ChaCha8Rng) -> Option<Vec<f64>> {
        let (count, width) = (self.labels.len(), self.width());
        if count < 3 * (width + 1) {
            return None;
        }
        let mut rows: Vec<usize> = (0..count).collect();
        let mut starts = vec![self.best_half(self.labels), self.best_half(&self.distances())];
        for _ in 0..if width <= MOST_RANDOM_FEATURES { RANDOM_STARTS } else { 0 } {
            shuffle(&mut rows, random);
            starts.push(rows[..=width].to_vec());
        }
        let tried = starts.into_iter().filter_map(|rows| self.concentrate(rows, FIRST_STEPS));
        let (_, half) = tried.min_by(|a, b| a.0.total_cmp(&b.0))?;
        self.least_squares(&self.concentrate(half, LAST_STEPS)?.1)
    }

    /// A half's own residuals are too small, so the fit is taken again over all the rows that agree.
    pub(crate) fn agreeing_with(&self, coefficients: &[f64]) -> Option<Vec<usize>> {
        let (count, width) = (self.labels.len(), self.width());
        let mut residuals = self.residuals(coefficients);
        let mut agreeing = Vec::new();
        for _ in 0..2 {
            let (deviation, sound) = sound_deviation(residuals.iter().copied());
            let freedom = (1.0 - (width + 1) as f64 / sound as f64).max(0.25);
            let agrees =
                |&row: &usize| residuals[row].abs() <= SOUND_REACH * deviation / freedom.sqrt();
            agreeing = self.with_outvoted_categories((0..count).map(|row| agrees(&row)).collect());
            residuals = self.residuals(&self.least_squares(&agreeing)?);
        }
        Some(agreeing)
    }

    /// Refits to the best half, again and again. It returns that half's sum of squares, and its rows.
    fn concentrate(&self, mut rows: Vec<usize>, steps: usize) -> Option<(f64, Vec<usize>)> {
        let mut residuals = Vec::new();
        for _ in 0..steps {
            residuals = self.residuals(&self.least_squares(&rows)?);
            rows = self.best_half(&residuals);
        }
        Some((rows.iter().map(|&row| residuals[row] * residuals[row]).sum(), rows))
    }

    /// The rows with the smallest of these values: the number that withstands the most bad ones.
    fn best_half(&self, values: &[f64]) -> Vec<usize> {
        let half = (values.len() + self.width() + 2) / 2;
        let mut rows: Vec<usize> = (0..values.len()).collect();
        rows.select_nth_unstable_by(half - 1, |&a, &b| {
            values[a].abs().total_cmp(&values[b].abs()).then(a.cmp(&b))
        });
        rows.truncate(half);
        rows
    }

    /// Each row's squared distance from the features' medians.
    fn distances(&self) -> Vec<f64> {
        let mut distances = vec![0.0; self.labels.len()];
        for column in (0..self.width()).map(|feature| self.column(feature)) {
            let centre = quasinorm_loss::median(column).unwrap_or(0.0);
            for (distance, value) in distances.iter_mut().zip(column) {
                *distance += (value - centre) * (value - centre);
            }
        }
        distances
    }

    /// The best half may lack a whole category, whose rows then all disagree. They are no cluster
    /// of far rows, only a minority, and are taken back.
    fn with_outvoted_categories(&self, mut agrees: Vec<bool>) -> Vec<usize> {
        for column in (0..self.width()).map(|feature| self.column(feature)) {
            let Some(&other) = column.iter().find(|&&value| value != column[0]) else { continue };
            if column.iter().any(|&value| value != column[0] && value != other) {
                continue;
            }
            for level in [column[0], other] {
                let rows: Vec<usize> =
                    (0..column.len()).filter(|&row| column[row] == level).collect();
                if rows.len() > 1 && rows.iter().all(|&row| !agrees[row]) {
                    rows.iter().for_each(|&row| agrees[row] = true);
                }
            }
        }
        (0..agrees.len()).filter(|&row| agrees[row]).collect()
    }
}

/// A column is needed if the misses are this many times as large without it.
const NEEDED_RISE: f64 = 3.0;

/// The columns that the fit to some `rows` needs, and their slopes (backward elimination). Where inputs
/// obey a law among themselves, a fit to all of them has slopes that cancel only until they are rounded.
/// Misses within the `tolerance` count as none.
pub(crate) fn fewest_columns(
    columns: &[Vec<f64>],
    labels: &[f64],
    rows: &[usize],
    tolerance: f64,
) -> Option<(Vec<usize>, Vec<f64>)> {
    let fit = |kept: &[usize]| {
        let columns: Vec<f64> = kept.iter().flat_map(|&own| columns[own].clone()).collect();
        let regression = Regression { columns: &columns, labels };
        let slopes = regression.least_squares(rows)?;
        let deviation = sound_deviation(pick(&regression.residuals(&slopes), rows)).0;
        Some((slopes, deviation))
    };
    let mut kept: Vec<usize> = (0..columns.len()).collect();
    let (mut slopes, deviation) = fit(&kept)?;
    for column in (0..columns.len()).rev() {
        let fewer: Vec<usize> = kept.iter().copied().filter(|&own| own != column).collect();
        if let Some(found) =
            fit(&fewer).filter(|found| found.1 <= tolerance.max(NEEDED_RISE * deviation))
        {
            (kept, slopes) = (fewer, found.0);
        }
    }
    Some((kept, slopes))
}

#[test]
fn a_far_cluster_of_a_third_of_the_rows_is_left_out() {
    let x: Vec<f64> = (0..60)
        .map(|i| if i < 40 { f64::from(i) / 40.0 } else { 9.0 + f64::from(i) / 600.0 })
        .collect();
    let labels: Vec<f64> = (0..60)
        .map(|i| if i < 40 { x[i] } else { -2.0 } + 0.02 * libm::sin(7.0 * i as f64))
        .collect();
    let mut random = crate::random::Stream::TrimmedStarts.generator(0, 0);
    let agreeing = Regression { columns: &x, labels: &labels }.agreeing_rows(&mut random);
    assert_eq!(agreeing, Some((0..40).collect()));
}
