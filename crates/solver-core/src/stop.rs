use std::time::Duration;

use crate::Error;
use crate::driver::require;

/// What a run does when no trial step is acceptable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailedSearch {
    /// End with [`StopReason::SearchFailed`](crate::StopReason::SearchFailed).
    #[default]
    Stop,
    /// Count a step of length zero, and go on. The next batch may do better.
    Continue,
}

/// When a run ends. The rules are checked between outer iterations.
///
/// ```
/// let stop = solver_core::Stop::default().max_iterations(500).absolute_tolerance(1e-6)?;
/// # Ok::<(), solver_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    pub(crate) tolerance: Tolerance,
    pub(crate) min_gradient: f64,
    pub(crate) min_step: f64,
    pub(crate) max_iterations: usize,
    pub(crate) max_gradients: usize,
    pub(crate) max_time: Option<Duration>,
    pub(crate) failed_search: FailedSearch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tolerance {
    /// Relative, at a point that has stopped moving.
    Settled,
    Relative(f64),
    Absolute(f64),
}

impl Default for Stop {
    fn default() -> Self {
        Self {
            tolerance: Tolerance::Settled,
            min_gradient: 0.0,
            min_step: 0.0,
            max_iterations: 100_000,
            max_gradients: usize::MAX,
            max_time: None,
            failed_search: FailedSearch::Stop,
        }
    }
}

impl Stop {
    /// Converges when the certificate is at most this share of its first value: at least 0.
    ///
    /// By default the share is `1e-10`, and the point must also have all but stopped moving, since
    /// the first certificate of a far start can be enormous. A run that can go no further has also converged if
    /// its certificate is no more than the rounding of the point would cause. That suits a problem
    /// of any scale, from any start. Gauss-Newton has a default test of its own.
    pub fn relative_tolerance(self, tolerance: f64) -> Result<Self, Error> {
        let tolerance = Tolerance::Relative(require::non_negative("the tolerance", tolerance)?);
        Ok(Self { tolerance, ..self })
    }

    /// Converges when the certificate is at most this: at least 0. It replaces the relative
    /// tolerance.
    pub fn absolute_tolerance(self, tolerance: f64) -> Result<Self, Error> {
        let tolerance = Tolerance::Absolute(require::non_negative("the tolerance", tolerance)?);
        Ok(Self { tolerance, ..self })
    }

    /// Ends when the gradient, exact or not, is shorter than this. The default is 0: never.
    pub fn min_gradient(self, norm: f64) -> Result<Self, Error> {
        Ok(Self { min_gradient: require::non_negative("the least gradient", norm)?, ..self })
    }

    /// Ends when two steps in a row are shorter than this. The default is 0: never.
    pub fn min_step(self, length: f64) -> Result<Self, Error> {
        Ok(Self { min_step: require::non_negative("the least step", length)?, ..self })
    }

    /// Ends after this many outer iterations. The default is 100,000; 0 returns the start.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Starts no iteration once this many gradients are spent. By default there is no limit.
    pub fn max_gradients(self, max_gradients: usize) -> Self {
        Self { max_gradients, ..self }
    }

    /// Starts no iteration after this long. By default the clock is never read.
    pub fn max_time(self, max_time: Duration) -> Self {
        Self { max_time: Some(max_time), ..self }
    }

    /// Sets what a failed line search does. The default is to stop.
    pub fn failed_search(self, failed_search: FailedSearch) -> Self {
        Self { failed_search, ..self }
    }
}
