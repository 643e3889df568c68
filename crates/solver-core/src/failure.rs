//! A caller's own error, carried out of a run.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// The error with which a caller's function ended a run. It equals only its own clones.
#[derive(Clone, Debug)]
pub struct Failure(Arc<dyn std::error::Error + Send + Sync>);

impl Failure {
    /// Wraps any error, or a message.
    pub fn new(error: impl Into<AnyError>) -> Self {
        Self(error.into().into())
    }

    /// The caller's error, if it is an `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.0.downcast_ref()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl PartialEq for Failure {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

// The error is only ever read, so a panic cannot leave it half changed.
impl UnwindSafe for Failure {}
impl RefUnwindSafe for Failure {}

/// What a caller's function may return: an `f64`, or a `Result<f64, E>` whose error ends the run.
pub trait IntoValue {
    /// The value, or the error.
    fn into_value(self) -> Result<f64, Failure>;
}

impl IntoValue for f64 {
    fn into_value(self) -> Result<f64, Failure> {
        Ok(self)
    }
}

impl<E: Into<AnyError>> IntoValue for Result<f64, E> {
    fn into_value(self) -> Result<f64, Failure> {
        self.map_err(Failure::new)
    }
}

/// Holds a function's first error until the solver takes it.
#[derive(Default)]
pub(crate) struct Guard(Option<Failure>);

impl Guard {
    /// The function's value. Once it has failed, this is NaN, and it is not called again.
    pub(crate) fn call<V: IntoValue>(&mut self, function: impl FnOnce() -> V) -> f64 {
        if self.0.is_some() {
            return f64::NAN;
        }
        function().into_value().unwrap_or_else(|failure| {
            self.0 = Some(failure);
            f64::NAN
        })
    }

    pub(crate) fn take(&mut self) -> Option<Failure> {
        self.0.take()
    }
}
