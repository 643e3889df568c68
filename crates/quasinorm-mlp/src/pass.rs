//! One batch of rows on its way through a network, and back.

use lane_math::vectorize;

use crate::buffer::Buffer;
use crate::product::{TILE_COLUMNS, TILE_ROWS, add_product, add_scaled, add_transposed_product};
use crate::{Embedding, Loss, Mlp, Rows, Shape, activation};

/// One row of an embedding's weights, and its share of a table row's first sums.
#[derive(Clone, Copy)]
struct Lookup {
    /// Where the weights start among the parameters.
    start: u32,
    share: f32,
}

/// The memory of a pass.
pub(crate) struct Pass {
    /// The rows in hand.
    count: usize,
    /// The plain inputs, and then each hidden layer's outputs, one padded row after another.
    units: Vec<Buffer>,
    /// The same number for each row.
    lookups: Vec<Lookup>,
    /// For each hidden layer, the derivatives by its outputs, and its weights transposed.
    derivatives: Vec<Buffer>,
    transposed: Vec<Buffer>,
    /// The network's outputs, which become residuals in `differentiate`.
    pub(crate) outputs: Vec<f64>,
    losses: Vec<f64>,
    slopes: Vec<f64>,
}

impl Pass {
    pub(crate) fn new(shape: &Shape) -> Self {
        Self {
            count: 0,
            units: vec![Buffer::default(); shape.layers.len() + 1],
            lookups: Vec::new(),
            derivatives: vec![Buffer::default(); shape.layers.len()],
            transposed: vec![Buffer::default(); shape.layers.len()],
            outputs: Vec::new(),
            losses: Vec::new(),
            slopes: Vec::new(),
        }
    }

    /// Takes in the chosen rows. A category becomes "unknown" whenever `hides` says so.
    pub(crate) fn load(
        &mut self,
        shape: &Shape,
        rows: Rows<'_>,
        chosen: &[usize],
        mut hides: impl FnMut() -> bool,
    ) {
        let (first, embeddings) = (&shape.layers[0], shape.embeddings());
        self.count = chosen.len();
        let numbers = &mut self.units[0];
        numbers.reshape(chosen.len().next_multiple_of(TILE_ROWS) * first.padded_inputs);
        numbers.fill(0.0);
        for (&row, numbers) in chosen.iter().zip(numbers.chunks_exact_mut(first.padded_inputs)) {
            numbers[..first.inputs]
                .copy_from_slice(&rows.numbers[row * first.inputs..][..first.inputs]);
        }

        let lookups_of =
            |embedding: &Embedding| if let Embedding::Knots(_) = embedding { 2 } else { 1 };
        let (each, mut place) = (embeddings.iter().map(lookups_of).sum::<usize>(), 0);
        self.lookups.resize(each * chosen.len(), Lookup { start: 0, share: 0.0 });
        for (column, (embedding, &start)) in
            embeddings.iter().zip(&shape.embedding_starts).enumerate()
        {
            let (last, width) = (embedding.size() as u32 - 1, first.padded_units as u32);
            let lookup = |index: u32, share| Lookup { start: start as u32 + index * width, share };
            for (&row, lookups) in chosen.iter().zip(self.lookups.chunks_exact_mut(each)) {
                let position = rows.positions[row * embeddings.len() + column];
                let below = (position as u32).min(last);
                if let Embedding::Knots(_) = embedding {
                    let fraction = (position - below as f32).clamp(0.0, 1.0);
                    lookups[place..][..2].copy_from_slice(&[
                        lookup(below, 1.0 - fraction),
                        lookup(last.min(below + 1), fraction),
                    ]);
                } else {
                    lookups[place] = lookup(if hides() { 0 } else { below }, 1.0);
                }
            }
            place += lookups_of(embedding);
        }
    }

    /// Runs the loaded rows forward.
    pub(crate) fn forward(&mut self, network: &Mlp) {
        let Mlp { shape, parameters } = network;
        let rows = self.count.next_multiple_of(TILE_ROWS);
        for (index, layer) in shape.layers.iter().enumerate() {
            let (earlier, later) = self.units.split_at_mut(index + 1);
            let sums = &mut later[0];
            sums.reshape(rows * layer.padded_units);
            fill_rows(sums, &parameters[layer.biases()], |_| 1.0);
            if index == 0 && !self.lookups.is_empty() {
                let each = self.lookups.len() / self.count;
                add_embeddings(sums, layer.padded_units, &self.lookups, each, parameters);
            }
            add_product(sums, &earlier[index], &parameters[layer.weights()], layer.padded_units);
            activation::apply(shape.activation(), sums);
            if layer.units < layer.padded_units {
                for row in sums.chunks_exact_mut(layer.padded_units) {
                    row[layer.units..].fill(0.0);
                }
            }
        }
        self.outputs.resize(self.count, 0.0);
        let (weights, bias) = (&parameters[shape.output.clone()], parameters[shape.output.end]);
        row_dots(&mut self.outputs, &self.units[shape.layers.len()], weights, bias);
    }

    /// Takes the weights that `differentiate` goes back through. It is needed whenever they have changed.
    pub(crate) fn transpose(&mut self, Mlp { shape, parameters }: &Mlp) {
        for (layer, transposed) in shape.layers.iter().zip(&mut self.transposed).skip(1) {
            transpose(transposed, &parameters[layer.weights()], layer.padded_units);
        }
    }

    /// Adds the gradient of the rows' weighted losses, and returns their sum.
    pub(crate) fn differentiate(
        &mut self,
        network: &Mlp,
        label_and_weight: impl Fn(usize) -> (f64, f64),
        loss: &dyn Loss,
        gradient: &mut [f32],
    ) -> f64 {
        for (index, output) in self.outputs.iter_mut().enumerate() {
            *output -= label_and_weight(index).0;
        }
        self.losses.resize(self.count, 0.0);
        self.slopes.clear();
        self.slopes.resize(self.count.next_multiple_of(TILE_ROWS), 0.0);
        loss.values_and_slopes(&self.outputs, &mut self.losses, &mut self.slopes);
        let mut value = 0.0;
        for index in 0..self.count {
            let weight = label_and_weight(index).1;
            value += weight * self.losses[index];
            self.slopes[index] *= weight;
        }
        self.backward(network, gradient);
        value
    }

    fn backward(&mut self, Mlp { shape, parameters }: &Mlp, gradient: &mut [f32]) {
        let slope = |row: usize| self.slopes[row] as f32;
        let last_units = &self.units[shape.layers.len()];
        add_rows(&mut gradient[shape.output.clone()], last_units, slope);
        gradient[shape.output.end] += self.slopes.iter().sum::<f64>() as f32;
        let last = &mut self.derivatives[shape.layers.len() - 1];
        last.reshape(last_units.len());
        fill_rows(last, &parameters[shape.output.clone()], slope);

        for (index, layer) in shape.layers.iter().enumerate().rev() {
            let (inputs, width) = (&self.units[index], layer.padded_units);
            let (earlier, own) = self.derivatives.split_at_mut(index);
            let derivatives = &mut own[0];
            activation::chain(shape.activation(), derivatives, &self.units[index + 1]);
            add_transposed_product(&mut gradient[layer.weights()], inputs, derivatives, width);
            add_rows(&mut gradient[layer.biases()], derivatives, |_| 1.0);
            if let Some(earlier) = earlier.last_mut() {
                earlier.reshape(inputs.len());
                earlier.fill(0.0);
                add_product(earlier, derivatives, &self.transposed[index], layer.padded_inputs);
            } else if !self.lookups.is_empty() {
                scatter(
                    gradient,
                    derivatives,
                    width,
                    &self.lookups,
                    self.lookups.len() / self.count,
                );
            }
        }
    }
}

type Strip = [f32; TILE_COLUMNS];

fn strips(values: &[f32]) -> &[Strip] {
    values.as_chunks().0
}

/// Sets row i of `matrix` to `factor(i) · pattern`.
fn fill_rows(matrix: &mut [f32], pattern: &[f32], factor: impl Fn(usize) -> f32) {
    vectorize(
        matrix,
        #[inline(always)]
        |matrix| {
            for (index, row) in matrix.chunks_exact_mut(pattern.len()).enumerate() {
                let factor = factor(index);
                for (value, &pattern) in row.iter_mut().zip(pattern) {
                    *value = factor * pattern;
                }
            }
        },
    );
}

/// Adds `factor(i)` times row i of `matrix` to `sums`, for each row.
fn add_rows(sums: &mut [f32], matrix: &[f32], factor: impl Fn(usize) -> f32) {
    vectorize(
        sums,
        #[inline(always)]
        |sums| {
            for (index, row) in matrix.chunks_exact(sums.len()).enumerate() {
                let factor = factor(index);
                // Over strips, the compiler would gather one lane from each.
                for (sum, &value) in sums.iter_mut().zip(row) {
                    *sum = factor.mul_add(value, *sum);
                }
            }
        },
    );
}

/// Sets each output to `bias` plus its row's product with `weights`.
fn row_dots(outputs: &mut [f64], matrix: &[f32], weights: &[f32], bias: f32) {
    vectorize(
        outputs,
        #[inline(always)]
        |outputs| {
            for (output, row) in outputs.iter_mut().zip(matrix.chunks_exact(weights.len())) {
                let mut lanes = [0.0; TILE_COLUMNS];
                for (row, weights) in strips(row).iter().zip(strips(weights)) {
                    for lane in 0..TILE_COLUMNS {
                        lanes[lane] = row[lane].mul_add(weights[lane], lanes[lane]);
                    }
                }
                // Seeing the sum, the compiler would shape the loop above after it.
                *output = f64::from(bias + std::hint::black_box(lanes).iter().sum::<f32>());
            }
        },
    );
}

/// Adds each row's `each` lookups to its sums.
fn add_embeddings(
    sums: &mut [f32],
    width: usize,
    lookups: &[Lookup],
    each: usize,
    parameters: &[f32],
) {
    fn by_strips<const WIDTH: usize>(
        sums: &mut [f32],
        width: usize,
        lookups: &[Lookup],
        each: usize,
        parameters: &[f32],
    ) {
        vectorize(
            sums,
            #[inline(always)]
            |sums| {
                for (row, lookups) in sums.chunks_exact_mut(width).zip(lookups.chunks_exact(each)) {
                    for (index, strip) in row.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate() {
                        let mut sums = *strip;
                        for lookup in lookups {
                            let start = lookup.start as usize + index * WIDTH;
                            if let Some(weights) = parameters[start..].first_chunk() {
                                add_scaled(&mut sums, lookup.share, weights);
                            }
                        }
                        *strip = sums;
                    }
                }
            },
        );
    }
    // A wider strip has more independent sums in flight.
    match width {
        _ if width.is_multiple_of(64) => by_strips::<64>(sums, width, lookups, each, parameters),
        _ if width.is_multiple_of(48) => by_strips::<48>(sums, width, lookups, each, parameters),
        _ => by_strips::<TILE_COLUMNS>(sums, width, lookups, each, parameters),
    }
}

/// Adds each row's derivatives to the gradient of the weights that it looked up.
fn scatter(
    gradient: &mut [f32],
    derivatives: &[f32],
    width: usize,
    lookups: &[Lookup],
    each: usize,
) {
    fn by_strips<const WIDTH: usize>(
        gradient: &mut [f32],
        derivatives: &[f32],
        width: usize,
        lookups: &[Lookup],
        each: usize,
    ) {
        vectorize(
            gradient,
            #[inline(always)]
            |gradient| {
                for (row, lookups) in
                    derivatives.chunks_exact(width).zip(lookups.chunks_exact(each))
                {
                    // The strip is copied, so that it stays in the registers.
                    for (index, &strip) in row.as_chunks::<WIDTH>().0.iter().enumerate() {
                        for &Lookup { start, share } in lookups {
                            if let Some(weights) =
                                gradient[start as usize + index * WIDTH..].first_chunk_mut()
                            {
                                add_scaled(weights, share, &strip);
                            }
                        }
                    }
                }
            },
        );
    }
    match width {
        _ if width.is_multiple_of(64) => {
            by_strips::<64>(gradient, derivatives, width, lookups, each)
        }
        _ => by_strips::<TILE_COLUMNS>(gradient, derivatives, width, lookups, each),
    }
}

fn transpose(transposed: &mut Buffer, matrix: &[f32], columns: usize) {
    let rows = matrix.len() / columns;
    transposed.reshape(matrix.len());
    // Four rows at a time, so that each write is a whole vector.
    for (band, four) in matrix.chunks_exact(TILE_ROWS * columns).enumerate() {
        let (a, rest) = four.split_at(columns);
        let (b, rest) = rest.split_at(columns);
        let (c, d) = rest.split_at(columns);
        for (column, row) in (0..columns).zip(transposed.chunks_exact_mut(rows)) {
            row.as_chunks_mut::<TILE_ROWS>().0[band] = [a[column], b[column], c[column], d[column]];
        }
    }
}
