#![doc = include_str!("../README.md")]

mod armijo;
mod check;
pub mod driver;
mod error;
mod objective;
mod residuals;
mod schedule;
pub mod sets;
mod solution;
mod stop;

pub use armijo::Armijo;
pub use check::{GradientCheck, central_differences, check_gradient};
pub use error::Error;
pub use objective::{Objective, objective};
pub use residuals::{Residuals, residuals};
pub use schedule::Schedule;
pub use solution::{Evaluations, Iteration, Solution, StopReason};
pub use stop::{FailedSearch, Stop};
