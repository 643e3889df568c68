//! One block of rows on its way through a network, and back.

use std::ops::{Deref, DerefMut};

use lane_math::PANEL_STEP;

use crate::layer::Layer;
use crate::matrix::Rows;
use crate::{Matrix, Network};

/// Rows in a block: a small network's block stays in the first-level cache.
pub(crate) const BLOCK_ROWS: usize = 128;

/// Values that start on a cache line, so that no vector load straddles two.
pub(crate) struct Aligned(Vec<f64>);

impl Aligned {
    const SPARE: usize = 7;

    /// Room for `lanes` lanes of a block.
    pub(crate) fn lanes(lanes: usize) -> Self {
        Self(vec![0.0; lanes * BLOCK_ROWS + Self::SPARE])
    }

    fn start(&self) -> usize {
        self.0.as_ptr().align_offset(64).min(Self::SPARE)
    }
}

impl Deref for Aligned {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.0[self.start()..]
    }
}

impl DerefMut for Aligned {
    fn deref_mut(&mut self) -> &mut [f64] {
        let start = self.start();
        &mut self.0[start..]
    }
}

/// The output of every unit, the inputs included, on each row of a block.
pub(crate) struct Tape {
    units: Aligned,
    /// The length of a lane: the block's rows, and padding.
    pub(crate) stride: usize,
}

impl Tape {
    pub(crate) fn new(network: &Network) -> Self {
        Self { units: Aligned::lanes(network.unit_count()), stride: PANEL_STEP }
    }

    /// Runs the rows forward. With `portable`, a row's bits depend on nothing but that row.
    pub(crate) fn record(
        &mut self,
        network: &Network,
        parameters: &[f64],
        inputs: Matrix<'_>,
        rows: Rows<'_>,
        portable: bool,
    ) {
        let stride = rows.count().next_multiple_of(PANEL_STEP);
        self.stride = stride;
        inputs.gather(rows, &mut self.units, stride);
        for layer in network.layers() {
            let (inputs, rest) =
                self.units[layer.first_unit * stride..].split_at_mut(layer.inputs * stride);
            layer.forward(
                parameters,
                inputs,
                &mut rest[..layer.outputs * stride],
                stride,
                layer.is_wide() && !portable,
            );
        }
    }

    fn lanes(&self, first: usize, count: usize) -> &[f64] {
        &self.units[first * self.stride..(first + count) * self.stride]
    }

    pub(crate) fn outputs(&self, network: &Network) -> &[f64] {
        self.lanes(network.unit_count() - network.outputs(), network.outputs())
    }
}

/// The derivatives by the units of one layer, and room for those of the layer before.
pub(crate) struct Deltas([Aligned; 2]);

impl Deltas {
    pub(crate) fn new(network: &Network) -> Self {
        let widest = network.layers().iter().map(|layer| layer.outputs).max().unwrap_or(0);
        Self([Aligned::lanes(widest), Aligned::lanes(widest)])
    }

    /// Where the derivatives by the network's outputs go, before `propagate`.
    pub(crate) fn of_outputs(&mut self, network: &Network, tape: &Tape) -> &mut [f64] {
        &mut self.0[0][..network.outputs() * tape.stride]
    }

    /// Backpropagates, and calls `visit(layer, its inputs, the derivatives by its sums)` on the way.
    pub(crate) fn propagate(
        &mut self,
        network: &Network,
        parameters: &[f64],
        tape: &Tape,
        mut visit: impl FnMut(&Layer, &[f64], &[f64]),
    ) {
        let [current, earlier] = &mut self.0;
        let (mut current, mut earlier) = (&mut **current, &mut **earlier);
        for layer in network.layers().iter().rev() {
            let deltas = &mut current[..layer.outputs * tape.stride];
            layer
                .activation
                .chain(tape.lanes(layer.first_unit + layer.inputs, layer.outputs), deltas);
            visit(layer, tape.lanes(layer.first_unit, layer.inputs), deltas);
            if layer.first_unit > 0 {
                layer.backward(
                    parameters,
                    deltas,
                    &mut earlier[..layer.inputs * tape.stride],
                    tape.stride,
                );
                std::mem::swap(&mut current, &mut earlier);
            }
        }
    }
}
