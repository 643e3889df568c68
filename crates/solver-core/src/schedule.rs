use std::fmt;
use std::sync::Arc;

use crate::Error;
use crate::driver::require;

/// A setting that varies with the iteration t, counted from 0.
///
/// The solver that uses a term checks its range, and ends with an error if it is out of range.
///
/// ```
/// // f(u₀)/2 · 2⁻ᵗ
/// let slack = solver_core::Schedule::geometric(0.5, 0.5)?.times_initial_value();
/// assert_eq!(slack.at(2, 80.0), 10.0);
/// # Ok::<(), solver_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Schedule {
    term: Arc<dyn Fn(usize) -> f64 + Send + Sync>,
    relative: bool,
}

impl Schedule {
    /// Always 0.
    pub fn zero() -> Self {
        Self::from_fn(|_| 0.0)
    }

    /// Always `value`, which is finite and at least 0.
    pub fn constant(value: f64) -> Result<Self, Error> {
        require::non_negative("the schedule's value", value)?;
        Ok(Self::from_fn(move |_| value))
    }

    /// `first · ratioᵗ`, both finite and at least 0.
    pub fn geometric(first: f64, ratio: f64) -> Result<Self, Error> {
        require::non_negative("the schedule's first term", first)?;
        require::non_negative("the schedule's ratio", ratio)?;
        Ok(Self::from_fn(move |t| first * libm::pow(ratio, t as f64)))
    }

    /// `first · (t + 1)^exponent`, with `first` at least 0. It is summable if the exponent is below −1.
    pub fn power(first: f64, exponent: f64) -> Result<Self, Error> {
        require::non_negative("the schedule's first term", first)?;
        require::finite("the schedule's exponent", exponent)?;
        Ok(Self::from_fn(move |t| first * libm::pow(t as f64 + 1.0, exponent)))
    }

    /// Half a cosine wave, from `first` down to 0 at iteration `length`, and 0 from then on.
    pub fn cosine(first: f64, length: usize) -> Result<Self, Error> {
        require::non_negative("the schedule's first term", first)?;
        let angle = move |t| std::f64::consts::PI * (t as f64 / length as f64).min(1.0);
        Ok(Self::from_fn(move |t| first * 0.5 * (1.0 + libm::cos(angle(t)))))
    }

    /// Any function of t.
    pub fn from_fn(term: impl Fn(usize) -> f64 + Send + Sync + 'static) -> Self {
        Self { term: Arc::new(term), relative: false }
    }

    /// Multiplies each term by `|f(u₀)|`, the size of the objective at the start of the run.
    pub fn times_initial_value(self) -> Self {
        Self { relative: true, ..self }
    }

    /// The term at `iteration`, in a run that started at `initial_value`.
    pub fn at(&self, iteration: usize, initial_value: f64) -> f64 {
        (self.term)(iteration) * if self.relative { initial_value.abs() } else { 1.0 }
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Schedule").field("relative", &self.relative).finish_non_exhaustive()
    }
}
