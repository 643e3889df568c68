use std::fmt;
use std::sync::Arc;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Cauchy, Distribution, StandardNormal, Weibull};
use solver_core::Error;
use solver_core::driver::require;

/// Spoils the labels of one row, and says whether the row now counts as corrupted.
type Spoil = dyn Fn(&mut [f64], &mut ChaCha8Rng) -> bool + Send + Sync;

/// Label noise, built from parts.
#[derive(Clone)]
pub struct Noise(Arc<Spoil>);

impl Noise {
    /// No noise.
    pub fn none() -> Self {
        Self(Arc::new(|_, _| false))
    }

    /// Adds a draw to each label.
    pub fn additive(distribution: impl Distribution<f64> + Send + Sync + 'static) -> Self {
        Self::drawn(distribution, |label, draw| label + draw)
    }

    /// Multiplies each label by a draw.
    pub fn multiplicative(distribution: impl Distribution<f64> + Send + Sync + 'static) -> Self {
        Self::drawn(distribution, |label, draw| label * draw)
    }

    /// Adds normal noise with this standard deviation, finite and at least 0.
    pub fn gaussian(deviation: f64) -> Result<Self, Error> {
        require::non_negative("the noise's deviation", deviation)?;
        Ok(Self::normal(deviation))
    }

    /// Adds `Cauchy(10, 4) + 100 · Weibull(1, 1.5)`: the thesis's gross error.
    pub fn gross() -> Self {
        let cauchy = Cauchy::new(10.0, 4.0).expect("the scale is positive");
        let weibull = Weibull::new(100.0, 1.5).expect("the scale and the shape are positive");
        Self::additive(cauchy).then(Self::additive(weibull))
    }

    /// The noise of the thesis's experiments: `N(0, 0.01²)`, and [`gross`](Self::gross) errors on a
    /// quarter of the rows.
    pub fn thesis() -> Self {
        Self::normal(0.01).then(Self::gross().on_share(0.25))
    }

    /// The noise of the thesis's Figure 2.4: a variance of 2, and then a factor of 1, 10 or 0.1 with
    /// probabilities 0.7, 0.18 and 0.12.
    pub fn misplaced_decimal() -> Self {
        let factor = rand::distr::StandardUniform.map(|u: f64| if u < 0.6 { 10.0 } else { 0.1 });
        Self::normal(std::f64::consts::SQRT_2).then(Self::multiplicative(factor).on_share(0.3))
    }

    /// This noise, and then `next`.
    pub fn then(self, next: Self) -> Self {
        Self(Arc::new(move |row, random| self.0(row, random) | next.0(row, random)))
    }

    /// Applies this noise to each row with a probability from 0 to 1, and records those rows as corrupted.
    pub fn corrupting(self, probability: f64) -> Result<Self, Error> {
        require::that(
            "the probability",
            probability,
            (0.0..=1.0).contains(&probability),
            "from 0 to 1",
        )?;
        Ok(self.on_share(probability))
    }

    /// Spoils `labels`, which hold `width` values for each row. Returns which rows were corrupted.
    pub fn apply(&self, labels: &mut [f64], width: usize, seed: u64) -> Vec<bool> {
        let mut random = crate::stream(seed, 0);
        labels.chunks_mut(width.max(1)).map(|row| self.0(row, &mut random)).collect()
    }

    fn normal(deviation: f64) -> Self {
        Self::drawn(StandardNormal, move |label, draw| label + deviation * draw)
    }

    fn drawn(
        distribution: impl Distribution<f64> + Send + Sync + 'static,
        combine: impl Fn(f64, f64) -> f64 + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(move |row, random| {
            for label in row {
                let draw = distribution.sample(random);
                let rounded = f64::from(draw as f32);
                *label = combine(*label, if rounded.is_normal() { rounded } else { draw });
            }
            false
        }))
    }

    fn on_share(self, probability: f64) -> Self {
        Self(Arc::new(move |row, random| {
            let chosen = random.random::<f64>() < probability;
            if chosen {
                self.0(row, random);
            }
            chosen
        }))
    }
}

impl fmt::Debug for Noise {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Noise").finish_non_exhaustive()
    }
}
