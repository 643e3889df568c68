//! Training on minibatches.

use std::ops::ControlFlow;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use solver_core::driver::require;

use crate::adam::{Adam, Step};
use crate::pass::Pass;
use crate::{Error, Loss, Mlp, Rows};

/// AdamW for a fixed number of steps. The rate rises for the first twentieth of them, and then
/// falls in a straight line to 0.
#[derive(Clone, Debug)]
pub struct Trainer {
    steps: usize,
    batch: usize,
    rate: f64,
    decay: f64,
    ridge: f64,
    category_dropout: f64,
    paces: Option<Vec<f32>>,
    seed: u64,
}

/// The share of the steps over which the rate rises.
const WARM_UP: f64 = 0.05;

impl Trainer {
    /// A run of this many steps.
    pub fn new(steps: usize) -> Self {
        Self {
            steps,
            batch: 64,
            rate: 0.006,
            decay: 0.0,
            ridge: 0.0,
            category_dropout: 0.0,
            paces: None,
            seed: 0,
        }
    }

    /// Sets the rows of a step, at least 1. The default is 64.
    pub fn batch(self, batch: usize) -> Result<Self, Error> {
        require::some("the batch", batch)?;
        Ok(Self { batch, ..self })
    }

    /// Sets the greatest rate, finite and above 0. The default is 0.006.
    pub fn rate(self, rate: f64) -> Result<Self, Error> {
        Ok(Self { rate: require::positive("the rate", rate)?, ..self })
    }

    /// Shrinks the parameters by `rate · decay` of themselves at each step: finite and at least 0.
    /// The default is 0.
    pub fn weight_decay(self, decay: f64) -> Result<Self, Error> {
        Ok(Self { decay: require::non_negative("the weight decay", decay)?, ..self })
    }

    /// Adds `ridge · ‖u‖²/2` to the mean loss: finite and at least 0. The default is 0.
    pub fn ridge(self, ridge: f64) -> Result<Self, Error> {
        Ok(Self { ridge: require::non_negative("the ridge", ridge)?, ..self })
    }

    /// Shows this share of the categories as "unknown", from 0 to 1, so that the network learns what
    /// to do without them. It is rounded to 2/k for a whole k. The default is 0.
    pub fn category_dropout(self, share: f64) -> Result<Self, Error> {
        let is_share = (0.0..=1.0).contains(&share);
        Ok(Self {
            category_dropout: require::that("the dropout", share, is_share, "from 0 to 1")?,
            ..self
        })
    }

    /// Multiplies each embedding's rate by its pace, finite and at least 0. The default is 1 for all.
    pub fn paces(self, paces: &[f64]) -> Result<Self, Error> {
        require::all_non_negative("a pace", paces)?;
        Ok(Self { paces: Some(paces.iter().map(|&pace| pace as f32).collect()), ..self })
    }

    /// Sets the seed of the batches. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Trains on rows with these labels and weights. A run that diverges leaves NaN in the network.
    pub fn train(
        &self,
        network: &mut Mlp,
        rows: Rows<'_>,
        labels: &[f64],
        weights: &[f64],
        loss: &dyn Loss,
    ) -> Result<(), Error> {
        self.train_observed(network, rows, labels, weights, loss, |_| ControlFlow::Continue(()))
    }

    /// Trains, and shows each batch's mean loss to `observer`, which may end the run.
    pub fn train_observed(
        &self,
        network: &mut Mlp,
        rows: Rows<'_>,
        labels: &[f64],
        weights: &[f64],
        loss: &dyn Loss,
        mut observer: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        network.check(rows)?;
        require::some("the number of rows", rows.count)?;
        require::length("the list of labels", labels.len(), rows.count)?;
        require::length("the list of weights", weights.len(), rows.count)?;
        require::all_non_negative("a weight", weights)?;
        let embeddings = network.shape.embeddings().len();
        let paces = self.paces.clone().unwrap_or_else(|| vec![1.0; embeddings]);
        require::length("the list of paces", paces.len(), embeddings)?;

        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let (mut pass, mut adam) = (Pass::new(&network.shape), Adam::new(network));
        let mut order: Vec<usize> = (0..rows.count).collect();
        let size = self.batch.min(rows.count);
        let mut categories = Lottery::new(self.category_dropout, &mut random);
        for step in 0..self.steps {
            let first = step % (rows.count / size) * size;
            // Fisher and Yates's shuffle, a batch at a time.
            for index in first..first + size {
                order.swap(index, random.random_range(index as u64..rows.count as u64) as usize);
            }
            let batch = &order[first..first + size];
            pass.load(&network.shape, rows, batch, || categories.draw(&mut random));
            pass.forward(network);
            pass.transpose(network);
            let label_and_weight =
                |index: usize| (labels[batch[index]], weights[batch[index]] / size as f64);
            let value = pass.differentiate(network, label_and_weight, loss, &mut adam.gradient);

            let done = (step as f64 + 0.5) / self.steps as f64;
            let rate = self.rate * (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP));
            let step =
                Step { rate: rate as f32, decay: self.decay as f32, ridge: self.ridge as f32 };
            adam.step(network, step, &paces);
            if observer(value).is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// A rare event, drawn by the waits between its occurrences so that most draws cost nothing.
struct Lottery {
    /// The waits are uniform below this.
    longest_wait: u64,
    wait: u64,
}

impl Lottery {
    fn new(chance: f64, random: &mut ChaCha8Rng) -> Self {
        let longest_wait = (2.0 / chance - 1.0).round() as u64;
        Self { longest_wait, wait: random.random_range(0..longest_wait) }
    }

    fn draw(&mut self, random: &mut ChaCha8Rng) -> bool {
        let is_drawn = self.wait == 0;
        self.wait =
            if is_drawn { random.random_range(0..self.longest_wait) } else { self.wait - 1 };
        is_drawn
    }
}
