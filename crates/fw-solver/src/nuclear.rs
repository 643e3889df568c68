//! The nuclear-norm ball, whose oracle needs only the largest singular pair.

use faer::{Mat, MatRef};
use solver_core::Error;
use solver_core::driver::require;
use solver_core::driver::vector::{add_scaled, dot, norm, scale, set_scaled};
use solver_core::sets::{LinearOracle, Membership};

/// The singular pair is found when its residual is this share of its value. The value's own error
/// is about the square of that, unless the next one is close.
const TOLERANCE: f64 = 1e-9;
/// A new Lanczos vector this short, in a matrix whose largest entry is 1, is rounding.
const BREAKDOWN: f64 = 1e-13;

/// The matrices, stored row by row, whose singular values sum to at most a radius.
///
/// Its extreme points have rank one, so t steps of Frank-Wolfe from 0 give a rank of at most t.
/// Unlike the other sets it allocates, and its last bits depend on the CPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NuclearBall {
    rows: usize,
    columns: usize,
    radius: f64,
}

impl NuclearBall {
    /// The ball of this shape, neither side 0, with a finite radius above 0.
    pub fn new((rows, columns): (usize, usize), radius: f64) -> Result<Self, Error> {
        let entries = rows.checked_mul(columns).map_or(f64::INFINITY, |entries| entries as f64);
        require::positive("the number of entries", entries)?;
        Ok(Self { rows, columns, radius: require::positive("the radius", radius)? })
    }

    /// `A · right`.
    fn times(&self, matrix: &[f64], right: &[f64]) -> Vec<f64> {
        matrix.chunks_exact(self.columns).map(|row| dot(row, right)).collect()
    }

    /// `Aᵀ · left`.
    fn transpose_times(&self, matrix: &[f64], left: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.columns];
        for (row, &factor) in matrix.chunks_exact(self.columns).zip(left) {
            add_scaled(&mut product, factor, row);
        }
        product
    }

    /// The right singular vector of the largest singular value, by the bidiagonalisation of Golub
    /// and Kahan (1965), with full reorthogonalisation.
    fn largest_right_vector(&self, matrix: &[f64]) -> Option<Vec<f64>> {
        let (mut lefts, mut rights) = (Vec::new(), Vec::new());
        let (mut diagonal, mut above) = (Vec::new(), Vec::new());
        extend_basis(&mut rights, (0..self.columns).map(scattered).collect());
        let mut next_test = 4;
        loop {
            let size = rights.len();
            diagonal.push(extend_basis(&mut lefts, self.times(matrix, &rights[size - 1])));
            let next = lefts.get(size - 1).map(|left| self.transpose_times(matrix, left));
            above.push(next.map_or(0.0, |next| extend_basis(&mut rights, next)));
            if size < next_test && rights.len() > size {
                continue;
            }
            next_test += next_test / 2;

            let entry = |i: usize, j: usize| {
                if j == i {
                    diagonal[i]
                } else if j == i + 1 {
                    above[i]
                } else {
                    0.0
                }
            };
            let small = Mat::from_fn(size, size, entry).svd().ok()?;
            if above[size - 1] * small.U()[(size - 1, 0)].abs() <= TOLERANCE * small.S()[0] {
                let mut vector = vec![0.0; self.columns];
                for (right, &share) in rights.iter().zip(small.V().col(0).iter()) {
                    add_scaled(&mut vector, share, right);
                }
                return Some(vector);
            }
        }
    }
}

/// Adds what is new in `vector` to an orthonormal basis, and returns its length, or 0 if nothing is.
fn extend_basis(basis: &mut Vec<Vec<f64>>, mut vector: Vec<f64>) -> f64 {
    // A second pass of Gram-Schmidt removes the first one's rounding.
    for known in basis.iter().chain(basis.iter()) {
        let overlap = dot(known, &vector);
        add_scaled(&mut vector, -overlap, known);
    }
    let length = norm(&vector);
    if length <= BREAKDOWN || basis.len() == vector.len() {
        return 0.0;
    }
    scale(&mut vector, length.recip());
    basis.push(vector);
    length
}

/// An entry of a fixed vector without a pattern, so that no singular vector is likely to be orthogonal to it.
fn scattered(index: usize) -> f64 {
    let place = index as f64 + 1.0;
    libm::sin(place * place)
}

impl Membership for NuclearBall {
    fn contains(&self, point: &[f64]) -> bool {
        if Some(point.len()) != self.dimension() || !point.iter().all(|entry| entry.is_finite()) {
            return false;
        }
        // The Frobenius norm bounds the nuclear one, which spares a start near 0 the decomposition.
        if norm(point) * (self.rows.min(self.columns) as f64).sqrt() <= self.radius {
            return true;
        }
        let values = MatRef::from_row_major_slice(point, self.rows, self.columns).singular_values();
        values.is_ok_and(|values| values.iter().sum::<f64>() <= self.radius * (1.0 + TOLERANCE))
    }

    fn dimension(&self) -> Option<usize> {
        Some(self.rows * self.columns)
    }
}

impl LinearOracle for NuclearBall {
    /// A gradient of the wrong length, or that is not finite, gives NaN.
    fn minimize_linear(&self, gradient: &[f64], _error: f64, output: &mut [f64]) {
        output.fill(f64::NAN);
        let is_valid = gradient.iter().all(|entry| entry.is_finite());
        if !is_valid || Some(gradient.len()) != self.dimension() || output.len() != gradient.len() {
            return;
        }
        let largest = gradient.iter().fold(0.0, |most: f64, entry| most.max(entry.abs()));
        if largest == 0.0 {
            return output.fill(0.0);
        }
        // The output first holds the gradient, scaled so that no product overflows.
        output.iter_mut().zip(gradient).for_each(|(scaled, entry)| *scaled = entry / largest);
        let Some(right) = self.largest_right_vector(output) else { return output.fill(f64::NAN) };
        let left = self.times(output, &right);
        let value = norm(&left);
        for (row, entry) in output.chunks_exact_mut(self.columns).zip(left) {
            set_scaled(row, -self.radius * (entry / value), &right);
        }
    }
}
