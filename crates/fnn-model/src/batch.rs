use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// How minibatches are drawn. No batch holds a row twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sampling {
    /// Each batch is drawn afresh from all the rows.
    Independent,
    /// No row returns until too few are left for a batch. The noise of an epoch then cancels.
    Epochs,
}

/// A window of a list of rows that is shuffled as far as it is needed.
pub(crate) struct Batch {
    order: Vec<usize>,
    end: usize,
    pub(crate) size: usize,
    sampling: Sampling,
    random: ChaCha8Rng,
}

impl Batch {
    pub(crate) fn new(order: Vec<usize>, size: usize, sampling: Sampling, seed: u64) -> Self {
        let mut batch =
            Self { order, end: 0, size, sampling, random: ChaCha8Rng::seed_from_u64(seed) };
        batch.redraw();
        batch
    }

    pub(crate) fn rows(&self) -> &[usize] {
        &self.order[self.end - self.size..self.end]
    }

    pub(crate) fn redraw(&mut self) {
        let goes_on = self.sampling == Sampling::Epochs && self.end + self.size <= self.order.len();
        let start = if goes_on { self.end } else { 0 };
        self.end = start + self.size;
        for i in start..self.end {
            // Drawn as `u32`, whose stream is the same on every platform.
            let other = self.random.random_range(i as u32..self.order.len() as u32);
            self.order.swap(i, other as usize);
        }
    }
}
