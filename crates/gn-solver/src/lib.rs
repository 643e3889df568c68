#![doc = include_str!("../README.md")]

mod convergence;
mod covariance;
mod curve;
mod damped;
mod inverse;
mod method;
mod normal;
mod plateau;
mod session;
mod settings;
mod system;

pub use covariance::Covariance;
pub use curve::CurveFit;
pub use quasinorm_loss::{Huber, Loss, Quasinorm, ScaledQuasinorm, Squared, Tukey};
pub use session::Session;
pub use settings::{Damping, GaussNewton};
pub use solver_core::{Error, Evaluations, FailedSearch, Iteration, Solution, Stop, StopReason};
pub use solver_core::{Failure, IntoValue, JacobianCheck, Residuals, check_jacobian};
pub use solver_core::{residuals, residuals_from_values, try_residuals};
