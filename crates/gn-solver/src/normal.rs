//! The objective, whose gradient comes with the matrix `JᵀWJ`.

use std::cell::RefCell;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatMut, Par};
use quasinorm_loss::Loss;
use solver_core::driver::vector::dot;
use solver_core::{Objective, Residuals};

/// Residuals per block: enough for a matrix product at full speed.
const BLOCK: usize = 256;

pub(crate) struct NormalEquations<'a, L> {
    pub(crate) loss: L,
    pub(crate) ridge: Vec<f64>,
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

    /// Calls `visit(first, √W·r, √W·J)` for each block.
    pub(crate) fn for_each(
        &mut self,
        loss: &dyn Loss,
        point: &[f64],
        mut visit: impl FnMut(usize, &[f64], &mut [f64]),
    ) {
        for (first, length) in self.spans() {
            let size = length * point.len();
            self.source.jacobian(
                point,
                first,
                &mut self.residuals[..length],
                &mut self.jacobian[..size],
            );
            self.weigh(loss, first, length);
            let roots = &mut self.weights[..length];
            lane_math::map(roots, f64::sqrt);
            scale_rows(&mut self.residuals[..length], roots);
            scale_rows(&mut self.jacobian[..size], roots);
            visit(first, &self.residuals[..length], &mut self.jacobian[..size]);
        }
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
    ) -> Self {
        let [residuals, values, weights] = [[0.0; BLOCK]; 3];
        let jacobian = vec![0.0; BLOCK * ridge.len()];
        let blocks =
            RefCell::new(Blocks { source, row_weights, residuals, values, weights, jacobian });
        Self {
            loss,
            matrix: Mat::zeros(ridge.len(), ridge.len()),
            has_matrix: false,
            ridge,
            blocks,
        }
    }

    /// The diagonal entry of `JᵀWJ + Λ`.
    pub(crate) fn curvature(&self, j: usize) -> f64 {
        self.matrix[(j, j)] + self.ridge[j]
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
        self.blocks.get_mut().for_each(&self.loss, point, |_, residuals, jacobian| {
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
    }
}
