//! The three matrix products of one layer. A block holds one lane of `stride` rows for each unit.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use lane_math::{Panel, add_row_dots, combine_rows};

use crate::Activation;
use crate::tape::BLOCK_ROWS;

/// The input that a bias multiplies.
#[repr(align(64))]
struct Ones([f64; BLOCK_ROWS]);
static ONES: Ones = Ones([1.0; BLOCK_ROWS]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layer {
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    pub(crate) activation: Activation,
    /// Where its weights start among the parameters.
    pub(crate) first_parameter: usize,
    /// Where its inputs start among the units; its outputs follow them.
    pub(crate) first_unit: usize,
}

fn panel(lanes: &[f64], stride: usize) -> Panel<'_> {
    Panel::new(lanes, stride).expect("a block's stride is a multiple of the panel step")
}

/// A block as a matrix with one column for each unit.
fn columns(lanes: &[f64], stride: usize) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(lanes, stride, lanes.len() / stride)
}

impl Layer {
    pub(crate) fn weights(&self) -> Range<usize> {
        self.first_parameter..self.first_parameter + self.inputs * self.outputs
    }

    pub(crate) fn biases(&self) -> Range<usize> {
        self.weights().end..self.weights().end + self.outputs
    }

    /// Whether faer is the faster. It follows from the shape alone, so that results do too.
    pub(crate) fn is_wide(&self) -> bool {
        self.inputs.min(self.outputs) >= 4 && self.inputs * self.outputs >= 512
    }

    fn weight_matrix<'a>(&self, parameters: &'a [f64]) -> MatRef<'a, f64> {
        MatRef::from_row_major_slice(&parameters[self.weights()], self.outputs, self.inputs)
    }

    /// `outputs = σ(W · inputs + b)`.
    pub(crate) fn forward(
        &self,
        parameters: &[f64],
        inputs: &[f64],
        outputs: &mut [f64],
        stride: usize,
        wide: bool,
    ) {
        let (weights, biases, width) =
            (&parameters[self.weights()], &parameters[self.biases()], self.inputs);
        if wide {
            combine_rows(outputs, panel(&[], stride), |j| biases[j], |_, _| 0.0);
            let sums = MatMut::from_column_major_slice_mut(outputs, stride, self.outputs);
            matmul(
                sums,
                Accum::Add,
                columns(inputs, stride),
                self.weight_matrix(parameters).transpose(),
                1.0,
                Par::Seq,
            );
        } else {
            combine_rows(
                outputs,
                panel(inputs, stride),
                move |j| biases[j],
                move |j, i| weights[j * width + i],
            );
        }
        self.activation.apply(outputs);
    }

    /// `earlier = Wᵀ · deltas`.
    pub(crate) fn backward(
        &self,
        parameters: &[f64],
        deltas: &[f64],
        earlier: &mut [f64],
        stride: usize,
    ) {
        if self.is_wide() {
            let earlier = MatMut::from_column_major_slice_mut(earlier, stride, self.inputs);
            matmul(
                earlier,
                Accum::Replace,
                columns(deltas, stride),
                self.weight_matrix(parameters),
                1.0,
                Par::Seq,
            );
        } else {
            let (weights, width) = (&parameters[self.weights()], self.inputs);
            combine_rows(
                earlier,
                panel(deltas, stride),
                |_| 0.0,
                move |i, j| weights[j * width + i],
            );
        }
    }

    /// Adds `deltas · inputsᵀ` to the weights' gradient, and the sums of the deltas to the biases'.
    pub(crate) fn accumulate(
        &self,
        inputs: &[f64],
        deltas: &[f64],
        gradient: &mut [f64],
        stride: usize,
    ) {
        let weights = &mut gradient[self.weights()];
        if self.is_wide() {
            let weights = MatMut::from_column_major_slice_mut(weights, self.inputs, self.outputs);
            matmul(
                weights,
                Accum::Add,
                columns(inputs, stride).transpose(),
                columns(deltas, stride),
                1.0,
                Par::Seq,
            );
        } else {
            add_row_dots(weights, panel(deltas, stride), panel(inputs, stride));
        }
        add_row_dots(
            &mut gradient[self.biases()],
            panel(&ONES.0[..stride], stride),
            panel(deltas, stride),
        );
    }
}
