//! A network with its parameters.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use solver_core::driver::require;

use crate::buffer::Buffer;
use crate::pass::Pass;
use crate::{Error, Loss, Shape};

/// A network's inputs, one row after another.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    /// The number of rows.
    pub count: usize,
    /// Each row's plain numbers, best scaled to about `0 ± 1`.
    pub numbers: &'a [f32],
    /// Each row's position in each embedding. One beyond either end counts as that end.
    pub positions: &'a [f32],
}

/// A multilayer perceptron with one output.
#[derive(Clone, Debug, PartialEq)]
pub struct Mlp {
    pub(crate) shape: Shape,
    /// With padding, which is always 0.
    pub(crate) parameters: Buffer,
}

/// Rows in a pass that is not a training batch: whole tiles, and few enough to stay in the cache.
const BLOCK_ROWS: usize = 96;

impl Mlp {
    /// A random start. Each layer keeps the variance of its inputs, and the embeddings start at 0.
    pub fn random(shape: Shape, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut parameters = Buffer::zeros(shape.padded_length());
        let mut draw = |values: &mut [f32], inputs: usize| {
            let bound = (3.0 / inputs.max(1) as f32).sqrt();
            values.fill_with(|| bound * (2.0 * random.random::<f32>() - 1.0));
        };
        let mut inputs = shape.numbers() + shape.embeddings().len();
        for layer in &shape.layers {
            let rows = parameters[layer.weights()].chunks_exact_mut(layer.padded_units);
            for row in rows.take(layer.inputs) {
                draw(&mut row[..layer.units], inputs);
            }
            draw(&mut parameters[layer.biases()][..layer.units], inputs);
            inputs = layer.units;
        }
        draw(&mut parameters[shape.output.clone()][..inputs], inputs);
        Self { shape, parameters }
    }

    /// The network with the values of [`parameters`](Self::parameters).
    pub fn new(shape: Shape, values: &[f32]) -> Result<Self, Error> {
        require::length("the parameter vector", values.len(), shape.parameter_count())?;
        let mut parameters = Buffer::zeros(shape.padded_length());
        for (index, &value) in shape.spans().into_iter().flatten().zip(values) {
            parameters[index] = value;
        }
        Ok(Self { shape, parameters })
    }

    /// Its sizes.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// For each hidden layer, the weights from its first input, from its second and so on, and then
    /// its biases; the weights of each embedding's categories or knots; the output's weights and bias.
    pub fn parameters(&self) -> Vec<f32> {
        self.without_padding(&self.parameters)
    }

    /// The output for each row. It depends on that row alone.
    pub fn predict(&self, rows: Rows<'_>) -> Result<Vec<f64>, Error> {
        let mut outputs = Vec::new();
        self.for_each_block(rows, |_, pass| outputs.extend_from_slice(&pass.outputs))?;
        Ok(outputs)
    }

    /// The mean loss over the rows, and its gradient in the order of [`parameters`](Self::parameters).
    pub fn loss_and_gradient(
        &self,
        rows: Rows<'_>,
        labels: &[f64],
        loss: &dyn Loss,
    ) -> Result<(f64, Vec<f32>), Error> {
        require::length("the list of labels", labels.len(), rows.count)?;
        let (mut value, mut gradient) = (0.0, Buffer::zeros(self.parameters.len()));
        let weight = 1.0 / rows.count as f64;
        self.for_each_block(rows, |block, pass| {
            if block[0] == 0 {
                pass.transpose(self);
            }
            value += pass.differentiate(
                self,
                |index| (labels[block[index]], weight),
                loss,
                &mut gradient,
            );
        })?;
        Ok((value, self.without_padding(&gradient)))
    }

    pub(crate) fn check(&self, rows: Rows<'_>) -> Result<(), Error> {
        let numbers = rows.count.saturating_mul(self.shape.numbers());
        let positions = rows.count.saturating_mul(self.shape.embeddings().len());
        require::length("the list of numbers", rows.numbers.len(), numbers)?;
        require::length("the list of positions", rows.positions.len(), positions)
    }

    /// Runs each block of rows forward, and shows it to `visit`.
    fn for_each_block(
        &self,
        rows: Rows<'_>,
        mut visit: impl FnMut(&[usize], &mut Pass),
    ) -> Result<(), Error> {
        self.check(rows)?;
        let (mut pass, mut block) = (Pass::new(&self.shape), Vec::new());
        for first in (0..rows.count).step_by(BLOCK_ROWS) {
            block.clear();
            block.extend(first..rows.count.min(first + BLOCK_ROWS));
            pass.load(&self.shape, rows, &block, || false);
            pass.forward(self);
            visit(&block, &mut pass);
        }
        Ok(())
    }

    fn without_padding(&self, padded: &[f32]) -> Vec<f32> {
        self.shape.spans().into_iter().flat_map(|span| &padded[span]).copied().collect()
    }
}
