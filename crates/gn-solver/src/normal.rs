//! The objective, whose gradient comes with the matrix `JᵀWJ`.

use std::cell::RefCell;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatMut, Par};
use quasinorm_loss::Loss;
use solver_core::driver::vector::dot;
use solver_core::{Failure, Objective, Residuals};

/// Residuals per block: enough for a matrix product at full speed.
pub(crate) const BLOCK: usize = 256;

pub(crate) struct NormalEquations<'a, L> {
    pub(crate) loss: L,
    pub(crate) ridge: Vec<f64>,
    /// A fixed variable's two are equal.
    pub(crate) bounds: Vec<(f64, f64)>,
    /// The length of the weighted residuals, the ridge's among them, as of the last gradient. A row
    /// counts by its pull, `w·r`, so that one wild label under a robust loss cannot swell it.
    pub(crate) length: f64,
    /// Whether the loss then gave no weight to any of the rows that count.
    pub(crate) rejects_all: bool,
    /// The lower triangle of `JᵀWJ`, as of the last gradient.
    pub(crate) matrix: Mat<f64>,
    /// Whether that matrix belongs to the current loss.
    pub(crate) has_matrix: bool,
    /// Scratch space, which the leverages also borrow without outdating the matrix.
    pub(crate) blocks: RefCell<Blocks<'a>>,
}

pub(crate) struct Blocks<'a> {
    source: &'a mut dyn Residuals,
    row_weights: Option<&'a [f64]>,
    /// The variables whose columns are taken as 0.
    fixed: Vec<usize>,
    residuals: [f64; BLOCK],
    values: [f64; BLOCK],
    weights: [f64; BLOCK],
    jacobian: Vec<f64>,
}

impl Blocks<'_> {
    pub(crate) fn count(&self) -> usize {
        self.source.count()
    }

    /// The first residual and the length of each block.
    fn spans(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let count = self.count();
        (0..count).step_by(BLOCK).map(move |first| (first, BLOCK.min(count - first)))
    }

    /// Finds the weights of a block's residuals, and returns its loss.
    fn weigh(&mut self, loss: &dyn Loss, first: usize, length: usize) -> f64 {
        loss.values_and_weights(&self.residuals[..length], &mut self.values, &mut self.weights);
        if let Some(row_weights) = self.row_weights {
            for (i, &row_weight) in row_weights[first..first + length].iter().enumerate() {
                for entry in [&mut self.values[i], &mut self.weights[i]] {
                    *entry = if row_weight > 0.0 { row_weight * *entry } else { 0.0 };
                }
            }
        }
        lane_math::sum(&self.values[..length])
    }

    /// Calls `visit(first, √W·r, √W·J)` for each block, and returns `Σw` and `Σ(w·r)²`.
    pub(crate) fn for_each(
        &mut self,
        loss: &dyn Loss,
        point: &[f64],
        mut visit: impl FnMut(usize, &[f64], &mut [f64]),
    ) -> (f64, f64) {
        let (mut weight, mut pulls) = (0.0, 0.0);
        for (first, length) in self.spans() {
            let size = length * point.len();
            self.source.jacobian(
                point,
                first,
                &mut self.residuals[..length],
                &mut self.jacobian[..size],
            );
            self.weigh(loss, first, length);
            for &j in &self.fixed {
                self.jacobian[j * length..][..length].fill(0.0);
            }
            let roots = &mut self.weights[..length];
            weight += lane_math::sum(roots);
            let scratch = &mut self.values[..length];
            scratch.copy_from_slice(&self.residuals[..length]);
            scale_rows(scratch, roots);
            pulls += dot(scratch, scratch);
            lane_math::map(roots, f64::sqrt);
            scale_rows(&mut self.residuals[..length], roots);
            scale_rows(&mut self.jacobian[..size], roots);
            visit(first, &self.residuals[..length], &mut self.jacobian[..size]);
        }
        (weight, pulls)
    }
}

/// A row with no weight becomes 0 even if it is not finite. So does an entry too small to matter,
/// whose products would be subnormal, and slow.
fn scale_rows(columns: &mut [f64], factors: &[f64]) {
    lane_math::vectorize(
        columns,
        #[inline(always)]
        |columns| {
            for column in columns.chunks_exact_mut(factors.len()) {
                for (entry, &factor) in column.iter_mut().zip(factors) {
                    let scaled = factor * *entry;
                    *entry = if (factor == 0.0) | (scaled.abs() < 1e-150) { 0.0 } else { scaled };
                }
            }
        },
    );
}

impl<'a, L: Loss> NormalEquations<'a, L> {
    pub(crate) fn new(
        source: &'a mut dyn Residuals,
        loss: L,
        row_weights: Option<&'a [f64]>,
        ridge: Vec<f64>,
        bounds: Vec<(f64, f64)>,
    ) -> Self {
        let fixed = (0..bounds.len()).filter(|&j| bounds[j].0 == bounds[j].1).collect();
        let [residuals, values, weights] = [[0.0; BLOCK]; 3];
        let jacobian = vec![0.0; BLOCK.min(source.count()) * ridge.len()];
        let blocks = RefCell::new(Blocks {
            source,
            row_weights,
            fixed,
            residuals,
            values,
            weights,
            jacobian,
        });
        Self {
            loss,
            matrix: Mat::zeros(ridge.len(), ridge.len()),
            has_matrix: false,
            ridge,
            bounds,
            length: 0.0,
            rejects_all: false,
            blocks,
        }
    }

    /// The diagonal entry of `JᵀWJ + Λ`.
    pub(crate) fn curvature(&self, j: usize) -> f64 {
        self.matrix[(j, j)] + self.ridge[j]
    }

    /// Any entry of it.
    pub(crate) fn entry(&self, i: usize, j: usize) -> f64 {
        if i == j { self.curvature(j) } else { self.matrix[(i.max(j), i.min(j))] }
    }

    /// `sᵀ(JᵀWJ + Λ)s`.
    pub(crate) fn curvature_along(&self, step: &[f64]) -> f64 {
        let row =
            |i: usize| step.iter().enumerate().map(|(j, s)| self.entry(i, j) * s).sum::<f64>();
        step.iter().enumerate().map(|(i, s)| s * row(i)).sum()
    }

    pub(crate) fn is_fixed(&self, j: usize) -> bool {
        self.bounds[j].0 == self.bounds[j].1
    }
}

impl<L: Loss> Objective for NormalEquations<'_, L> {
    fn dimension(&self) -> usize {
        self.ridge.len()
    }

    fn value(&mut self, point: &[f64]) -> f64 {
        let blocks = self.blocks.get_mut();
        let mut value: f64 =
            point.iter().zip(&self.ridge).map(|(u, ridge)| 0.5 * ridge * u * u).sum();
        for (first, length) in blocks.spans() {
            blocks.source.residuals(point, first, &mut blocks.residuals[..length]);
            value += blocks.weigh(&self.loss, first, length);
        }
        value
    }

    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) {
        for ((slope, u), ridge) in gradient.iter_mut().zip(point).zip(&self.ridge) {
            *slope = ridge * u;
        }
        self.matrix.fill(0.0);
        self.has_matrix = true;
        let (ridge_squares, mut squares) = (dot(gradient, point), 0.0);
        let blocks = self.blocks.get_mut();
        let (weight, pulls) = blocks.for_each(&self.loss, point, |_, residuals, jacobian| {
            squares += dot(residuals, residuals);
            for (slope, column) in gradient.iter_mut().zip(jacobian.chunks_exact(residuals.len())) {
                *slope += dot(column, residuals);
            }
            let jacobian =
                MatMut::from_column_major_slice_mut(jacobian, residuals.len(), point.len());
            let (jacobian, full) = (jacobian.as_ref(), BlockStructure::Rectangular);
            let (matrix, lower) = (self.matrix.as_mut(), BlockStructure::TriangularLower);
            matmul(
                matrix,
                lower,
                Accum::Add,
                jacobian.transpose(),
                full,
                jacobian,
                full,
                1.0,
                Par::Seq,
            );
        });
        let mean_weight = weight / blocks.count() as f64;
        self.length = (ridge_squares + f64::min(squares, pulls / mean_weight)).sqrt();
        self.rejects_all = weight == 0.0
            && blocks
                .row_weights
                .map_or(blocks.count() > 0, |all| all.iter().any(|&weight| weight > 0.0));
    }

    fn take_failure(&mut self) -> Option<Failure> {
        self.blocks.get_mut().source.take_failure()
    }
}
