//! AdamW's step, in one pass over the parameters (Loshchilov and Hutter, 2019).

use std::ops::Range;

use lane_math::vectorize;

use crate::buffer::Buffer;
use crate::product::TILE_COLUMNS;
use crate::{Embedding, Mlp};

const MOMENTUM: f32 = 0.9;
/// Shorter than the usual 0.999, since a run has only thousands of steps.
const SQUARE_MOMENTUM: f32 = 0.99;
/// Added to both moments. Those of a rare category would otherwise decay into subnormal numbers,
/// which are slow. It also keeps the division finite.
const TINY: f32 = 1e-20;

/// The moments, and the gradient that the next step takes.
pub(crate) struct Adam {
    pub(crate) gradient: Buffer,
    means: Buffer,
    squares: Buffer,
    /// The two momenta to the power of the number of steps.
    powers: [f32; 2],
}

/// One step's factors.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) rate: f32,
    pub(crate) decay: f32,
    pub(crate) ridge: f32,
}

/// Takes the slope into the moments, and returns the direction to go against.
#[inline(always)]
fn direction(slope: f32, mean: &mut f32, square: &mut f32) -> f32 {
    let new_mean = mean.mul_add(MOMENTUM, slope.mul_add(1.0 - MOMENTUM, TINY));
    let new_square =
        square.mul_add(SQUARE_MOMENTUM, (slope * slope).mul_add(1.0 - SQUARE_MOMENTUM, TINY));
    (*mean, *square) = (new_mean, new_square);
    if *square > 1e3 * TINY { new_mean / new_square.sqrt() } else { 0.0 * new_square }
}

impl Adam {
    pub(crate) fn new(network: &Mlp) -> Self {
        let zeros = Buffer::zeros(network.parameters.len());
        Self { gradient: zeros.clone(), means: zeros.clone(), squares: zeros, powers: [1.0; 2] }
    }

    /// Moves the parameters, and clears the gradient. Each embedding's rate is multiplied by its pace.
    pub(crate) fn step(&mut self, network: &mut Mlp, step: Step, paces: &[f32]) {
        let Mlp { shape, parameters } = network;
        self.powers =
            [self.powers[0] * MOMENTUM, self.powers[1] * SQUARE_MOMENTUM].map(|x| x.max(TINY));
        let rate = step.rate * (1.0 - self.powers[1]).sqrt() / (1.0 - self.powers[0]);
        let kept = 1.0 - step.rate * step.decay;
        if step.ridge > 0.0 {
            for (slope, parameter) in self.gradient.iter_mut().zip(parameters.iter()) {
                *slope += step.ridge * parameter;
            }
        }

        let layers = 0..shape.layers[shape.layers.len() - 1].biases().end;
        self.plain(parameters, layers, rate, kept);
        self.plain(parameters, shape.output.start..shape.padded_length(), rate, kept);
        for (index, (embedding, pace)) in shape.embeddings().iter().zip(paces).enumerate() {
            let span = shape.embedding(index);
            match embedding {
                Embedding::Categories(_) => self.plain(parameters, span, rate * pace, kept),
                Embedding::Knots(_) => {
                    self.ramps(parameters, span, shape.layers[0].padded_units, rate * pace, kept)
                }
            }
        }
    }

    fn plain(&mut self, parameters: &mut [f32], span: Range<usize>, rate: f32, kept: f32) {
        let (gradient, means) = (&mut self.gradient[span.clone()], &mut self.means[span.clone()]);
        let squares = &mut self.squares[span.clone()];
        vectorize(
            &mut parameters[span],
            #[inline(always)]
            |parameters| {
                let moments = means.iter_mut().zip(squares);
                for ((parameter, slope), (mean, square)) in
                    parameters.iter_mut().zip(gradient).zip(moments)
                {
                    *parameter = direction(*slope, mean, square).mul_add(-rate, kept * *parameter);
                    *slope = 0.0;
                }
            },
        );
    }

    /// The weights are stored at the knots, where a row needs only two of them, but the step is
    /// taken on the ramps between the knots. Ramp i is ½ from knot i on, and −½ before it.
    fn ramps(
        &mut self,
        parameters: &mut [f32],
        span: Range<usize>,
        width: usize,
        rate: f32,
        kept: f32,
    ) {
        type Strip = [f32; TILE_COLUMNS];
        let gradient: &mut [Strip] = self.gradient[span.clone()].as_chunks_mut().0;
        let means: &mut [Strip] = self.means[span.clone()].as_chunks_mut().0;
        let squares: &mut [Strip] = self.squares[span.clone()].as_chunks_mut().0;
        let strips = width / TILE_COLUMNS;
        let knots = gradient.len() / strips;
        vectorize(
            parameters[span].as_chunks_mut::<TILE_COLUMNS>().0,
            #[inline(always)]
            |weights| {
                for strip in 0..strips {
                    let at = |knot: usize| knot * strips + strip;
                    // The slope of ramp i is half of the knots' slopes, less those before knot i.
                    let mut slope = [0.0; TILE_COLUMNS];
                    for knot in 0..knots {
                        crate::product::add_scaled(&mut slope, 0.5, &gradient[at(knot)]);
                    }
                    // The gradient's place is reused for the sum of the directions so far.
                    let mut climb = [0.0; TILE_COLUMNS];
                    for knot in 1..knots {
                        let before = std::mem::replace(&mut gradient[at(knot - 1)], climb);
                        let (mut mean, mut square) = (means[at(knot)], squares[at(knot)]);
                        for lane in 0..TILE_COLUMNS {
                            slope[lane] -= before[lane];
                            climb[lane] +=
                                direction(slope[lane], &mut mean[lane], &mut square[lane]);
                        }
                        (means[at(knot)], squares[at(knot)]) = (mean, square);
                    }
                    gradient[at(knots - 1)] = climb;
                    for knot in 0..knots {
                        let (so_far, weights) =
                            (std::mem::take(&mut gradient[at(knot)]), &mut weights[at(knot)]);
                        for lane in 0..TILE_COLUMNS {
                            let direction = climb[lane].mul_add(-0.5, so_far[lane]);
                            weights[lane] = direction.mul_add(-rate, kept * weights[lane]);
                        }
                    }
                }
            },
        );
    }
}
