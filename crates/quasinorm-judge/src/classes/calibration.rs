//! From a model's rough share of each class to the probability of each true class.
//!
//! This is matrix scaling (Guo and others, 2017). Saved models depend on all of this file.

/// The logarithm of a class's odds is its offset, plus its own share times a slope, plus what the other
/// shares add.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    /// One for each class.
    pub offsets: Vec<f64>,
    /// The slopes on a class's own share, and on the logarithm of that.
    pub slopes: [f64; 2],
    /// For each class in turn, what its share adds to every class. It tells which classes lie near each other.
    pub couplings: Vec<f64>,
}

/// A smaller share adds nothing to the other classes. That makes a row's work linear in their number.
const LEAST_COUPLED_SHARE: f64 = 0.05;
/// A rough share is off by about this much, so a smaller one is no nearer to impossible.
const LEAST_TOLD_SHARE: f64 = 0.03;

/// One row's rough shares, in the forms that a calibration takes.
pub(super) struct Features {
    /// For each class, its share and the logarithm of that.
    pub(super) own: Vec<[f64; 2]>,
    /// The classes that add to the others, with their shares.
    pub(super) coupled: Vec<(usize, f64)>,
}

impl Features {
    pub(super) fn new(shares: impl Iterator<Item = f64>) -> Self {
        let own: Vec<[f64; 2]> = shares.map(Self::of_share).collect();
        let coupled = own.iter().map(|own| own[0]).enumerate();
        Self { coupled: coupled.filter(|own| own.1 > LEAST_COUPLED_SHARE).collect(), own }
    }

    pub(super) fn of_share(share: f64) -> [f64; 2] {
        // A line goes on beyond 0 and 1, where it still tells which rows are the surest.
        const MOST_OVERSHOOT: f64 = 0.5;
        let share =
            if share.is_nan() { 0.0 } else { share.clamp(-MOST_OVERSHOOT, 1.0 + MOST_OVERSHOOT) };
        [share, libm::log(share.max(0.0) + LEAST_TOLD_SHARE)]
    }
}

impl Calibration {
    /// The probability of each class, one row after another.
    pub(super) fn probabilities(&self, rows: &[Features]) -> Vec<f64> {
        let count = self.offsets.len();
        let mut values = vec![0.0; rows.len() * count];
        for (logits, features) in values.chunks_exact_mut(count).zip(rows) {
            for ((logit, offset), own) in logits.iter_mut().zip(&self.offsets).zip(&features.own) {
                *logit = offset + self.slopes[0] * own[0] + self.slopes[1] * own[1];
            }
            for &(class, share) in &features.coupled {
                for (logit, coupling) in logits.iter_mut().zip(&self.couplings[class * count..]) {
                    *logit += share * coupling;
                }
            }
        }
        softmax(&mut values, count);
        values
    }
}

/// Turns each row of `count` logits into probabilities.
pub(super) fn softmax(values: &mut [f64], count: usize) {
    for logits in values.chunks_exact_mut(count) {
        let greatest = logits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        logits.iter_mut().for_each(|logit| *logit -= greatest);
    }
    lane_math::exp(values);
    for odds in values.chunks_exact_mut(count) {
        let total: f64 = odds.iter().sum();
        odds.iter_mut().for_each(|own| *own /= total);
    }
}
