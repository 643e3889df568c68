//! The inverse of the normal equations' matrix, as far as it has one.

use quasinorm_loss::Loss;
use solver_core::Error;
use solver_core::driver::require;
use solver_core::driver::vector::add_scaled;

use crate::normal::NormalEquations;

/// A variable is aliased if the others explain all but this share of its curvature. The matrix
/// itself is rounded at about a hundredth of that.
const ALIASED: f64 = 1e-13;

pub(crate) struct Inverse {
    /// Row by row. A fixed variable's entries are 0. An undetermined one has ∞ on the diagonal, and NaN beside it.
    pub(crate) entries: Vec<f64>,
    pub(crate) rank: usize,
    pub(crate) undetermined: Vec<usize>,
}

impl Inverse {
    /// By the sweep operator (Goodnight, 1979), with the largest pivot first, on the matrix scaled
    /// to a unit diagonal.
    pub(crate) fn of(equations: &NormalEquations<'_, impl Loss>) -> Result<Self, Error> {
        let n = equations.ridge.len();
        let scale = |j: usize| match equations.curvature(j) {
            curvature if curvature == 0.0 || equations.is_fixed(j) => 0.0,
            curvature => curvature.sqrt().recip(),
        };
        let scales: Vec<f64> = (0..n).map(scale).collect();
        let scaled_row =
            |i: usize| (0..n).map(|j| scales[i] * equations.entry(i, j) * scales[j]).collect();
        let mut rows: Vec<Vec<f64>> = (0..n).map(scaled_row).collect();
        for j in 0..n {
            require::finite("the square of a column of the Jacobian", equations.curvature(j))?;
        }

        let mut aliased: Vec<usize> = (0..n).filter(|&j| !equations.is_fixed(j)).collect();
        let free = aliased.len();
        while let Some(&k) = aliased.iter().max_by(|&&a, &&b| rows[a][a].total_cmp(&rows[b][b]))
            && rows[k][k] > ALIASED
        {
            sweep(&mut rows, k);
            aliased.retain(|&j| j != k);
        }

        // A swept row now holds minus the inverse, and the coefficients with which the aliased variables lean on it.
        let is_undetermined = |j: usize| {
            aliased.iter().any(|&k| k == j || rows[j][k] * rows[j][k] > ALIASED * rows[j][j].abs())
        };
        let is_undetermined: Vec<bool> = (0..n).map(is_undetermined).collect();
        let entry = |i: usize, j: usize| match is_undetermined[i] || is_undetermined[j] {
            true if i == j => f64::INFINITY,
            true => f64::NAN,
            false => 0.0 - scales[i] * rows[i][j] * scales[j],
        };
        Ok(Self {
            entries: (0..n * n).map(|index| entry(index / n, index % n)).collect(),
            rank: free - aliased.len(),
            undetermined: (0..n).filter(|&j| is_undetermined[j]).collect(),
        })
    }

    pub(crate) fn diagonal(&self) -> Vec<f64> {
        self.entries.iter().step_by(self.entries.len().isqrt() + 1).copied().collect()
    }
}

fn sweep(rows: &mut [Vec<f64>], k: usize) {
    let pivot = rows[k][k];
    let mut pivot_row: Vec<f64> = rows[k].iter().map(|entry| entry / pivot).collect();
    for row in rows.iter_mut() {
        let entry = row[k];
        add_scaled(row, -entry, &pivot_row);
        row[k] = entry / pivot;
    }
    pivot_row[k] = -pivot.recip();
    rows[k] = pivot_row;
}
