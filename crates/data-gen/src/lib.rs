#![doc = include_str!("../README.md")]

mod noise;
mod teacher;

pub use fnn_model::{Activation, Error, Matrix, Network};
pub use noise::Noise;
pub use rand_distr;
pub use teacher::{Dataset, Problem, Teacher};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The seed of one part of a study, such as `[experiment, replicate, problem, purpose]`.
///
/// Each path has a random stream of its own, so no part depends on which others were run.
pub fn derive_seed(seed: u64, path: &[u64]) -> u64 {
    path.iter().fold(seed, |seed, &part| stream(seed, part).random())
}

/// Endless numbers, uniform between `−bound` and `bound`.
pub fn uniform(bound: f64, seed: u64) -> impl Iterator<Item = f64> {
    let mut random = stream(seed, 0);
    std::iter::repeat_with(move || bound * (2.0 * random.random::<f64>() - 1.0))
}

fn stream(seed: u64, number: u64) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(number);
    random
}
