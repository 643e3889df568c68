#![doc = include_str!("../README.md")]

mod classic;
mod power;
mod quasinorm;
mod scale;
mod scaled;

pub use classic::{Huber, Squared, Tukey};
pub use quasinorm::Quasinorm;
pub use scale::{median, robust_scale};
pub use scaled::ScaledQuasinorm;

/// An even function ρ of one residual, least at zero. NaN goes in and comes out as NaN.
///
/// The slice methods stop at the end of their shortest slice.
pub trait Loss: Send + Sync {
    /// ρ(r).
    fn value(&self, residual: f64) -> f64;

    /// ρ′(r).
    fn slope(&self, residual: f64) -> f64;

    /// ρ′(r)/r, and its limit at zero: the weight under which `r²/2` has the slope of the loss.
    fn weight(&self, residual: f64) -> f64;

    /// The value and the slope of each residual.
    fn values_and_slopes(&self, residuals: &[f64], values: &mut [f64], slopes: &mut [f64]) {
        for ((&residual, value), slope) in residuals.iter().zip(values).zip(slopes) {
            (*value, *slope) = (self.value(residual), self.slope(residual));
        }
    }

    /// The value and the weight of each residual.
    fn values_and_weights(&self, residuals: &[f64], values: &mut [f64], weights: &mut [f64]) {
        for ((&residual, value), weight) in residuals.iter().zip(values).zip(weights) {
            (*value, *weight) = (self.value(residual), self.weight(residual));
        }
    }
}

/// A value that breaks a rule.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or an argument is out of range.
    #[error("{name} is {value:?}, but must be {rule}")]
    #[non_exhaustive]
    OutOfRange {
        /// What was given.
        name: &'static str,
        /// Its value.
        value: f64,
        /// The rule that it breaks.
        rule: &'static str,
    },
    /// A statistic was asked of no values.
    #[error("there are no values; give at least one")]
    Empty,
}

fn require(name: &'static str, value: f64, holds: bool, rule: &'static str) -> Result<f64, Error> {
    if holds { Ok(value) } else { Err(Error::OutOfRange { name, value, rule }) }
}

/// The range keeps `c²` and `1/c` normal numbers.
fn checked_scale(scale: f64) -> Result<f64, Error> {
    require("the scale", scale, (1e-150..=1e150).contains(&scale), "between 1e-150 and 1e150")
}
