//! How well our counts of evaluations explain the thesis's times.
//!
//! The model is `seconds = a · rows valued + b · rows differentiated`, with the same two costs in
//! every stage of every experiment. They are fitted here, and serve only this comparison.

use crate::outcome::Outcome;
use crate::statistics::{mean, percentile};

/// Ratios b/a that are tried, twenty to a decade, from 1 to 10,000. A gradient costs at least a value.
const RATIOS: std::ops::RangeInclusive<i32> = 0..=80;

/// One published time, beside our work in that stage.
pub(crate) struct Timed {
    pub(crate) seconds: f64,
    valued_rows: f64,
    differentiated_rows: f64,
}

/// The two costs, in seconds a row.
#[derive(Clone, Copy)]
pub(crate) struct Costs {
    pub(crate) value: f64,
    pub(crate) gradient: f64,
}

/// The first and the last stage of an outcome, if it is published.
pub(crate) fn stages(outcome: &Outcome) -> Vec<Timed> {
    let (experiment, last) = (&outcome.experiment, outcome.experiment.stages.len() - 1);
    let published = experiment.published.iter().flat_map(|row| row.seconds);
    let timed = |(seconds, index): (f64, usize)| {
        let counts = |count: fn(solver_core::Evaluations) -> usize| {
            outcome.mean(|trial| count(trial.stages[index].evaluations) as f64)
        };
        let stage = &experiment.stages[index];
        Timed {
            seconds,
            valued_rows: counts(|all| all.values) * stage.value_rows as f64,
            differentiated_rows: counts(|all| all.gradients) * stage.batch as f64,
        }
    };
    published.zip([0, last]).map(timed).collect()
}

impl Costs {
    /// The costs with the least mean absolute error in the logarithm of the time, which a stage that
    /// the reading gets quite wrong cannot drag far.
    pub(crate) fn fit(stages: &[Timed]) -> Option<Self> {
        let with_ratio = |step: i32| {
            let unit = Self { value: 1.0, gradient: libm::pow(10.0, f64::from(step) / 20.0) };
            let scale = libm::exp(percentile(&unit.log_misses(stages), 0.5));
            Self { value: scale, gradient: scale * unit.gradient }
        };
        let candidates = RATIOS.filter(|_| !stages.is_empty()).map(with_ratio);
        candidates.min_by(|a, b| a.typical_miss(stages).total_cmp(&b.typical_miss(stages)))
    }

    pub(crate) fn seconds(self, stage: &Timed) -> f64 {
        self.value * stage.valued_rows + self.gradient * stage.differentiated_rows
    }

    /// The geometric mean of the factors by which the times are missed.
    pub(crate) fn typical_miss(self, stages: &[Timed]) -> f64 {
        let sizes: Vec<f64> = self.log_misses(stages).into_iter().map(f64::abs).collect();
        libm::exp(mean(&sizes))
    }

    fn log_misses(self, stages: &[Timed]) -> Vec<f64> {
        stages.iter().map(|stage| libm::log(stage.seconds / self.seconds(stage))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn planted_costs_are_found_in_spite_of_one_wild_time() {
        let stage = |valued_rows: f64, differentiated_rows: f64| Timed {
            seconds: 0.02 * valued_rows + 2.0 * differentiated_rows,
            valued_rows,
            differentiated_rows,
        };
        let mut stages: Vec<Timed> = (1..9).map(|i| stage(100.0 * f64::from(i * i), 9.0)).collect();
        stages[3].seconds *= 50.0;
        let costs = Costs::fit(&stages).unwrap();
        assert!((costs.value - 0.02).abs() < 1e-9 && (costs.gradient - 2.0).abs() < 1e-9);
    }
}
