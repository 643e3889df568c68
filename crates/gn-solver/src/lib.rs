#![doc = include_str!("../README.md")]

mod method;
mod normal;
mod session;
mod settings;

pub use quasinorm_loss::{Huber, Loss, Quasinorm, ScaledQuasinorm, Squared, Tukey};
pub use session::Session;
pub use settings::{Damping, GaussNewton};
pub use solver_core::{
    Error, Evaluations, FailedSearch, Iteration, Residuals, Solution, Stop, StopReason, residuals,
};
