#![doc = include_str!("../README.md")]

mod armijo;
mod check;
mod differences;
pub mod driver;
mod error;
mod failure;
mod objective;
mod residuals;
mod schedule;
pub mod sets;
mod solution;
mod stop;

pub use armijo::Armijo;
pub use check::{GradientCheck, JacobianCheck, check_gradient, check_jacobian};
pub use differences::central_differences;
pub use error::Error;
pub use failure::{Failure, IntoValue};
pub use objective::{Objective, objective, objective_from_values, try_objective};
pub use residuals::{Residuals, residuals, residuals_from_values, try_residuals};
pub use schedule::Schedule;
pub use solution::{Evaluations, Iteration, Solution, StopReason};
pub use stop::{FailedSearch, Stop};
