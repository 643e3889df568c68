#![doc = include_str!("../README.md")]

mod adam;
mod descent;
mod method;

pub use adam::Adam;
pub use descent::{GradientDescent, Norm, StepRule};
pub use solver_core::sets::{BoxSet, KSparsePolytope, L1Ball, L2Ball, LInfBall, Simplex};
pub use solver_core::sets::{Membership, Projection};
pub use solver_core::{Armijo, Error, Evaluations, FailedSearch, Iteration, Objective, Schedule};
pub use solver_core::{Failure, IntoValue, objective_from_values, try_objective};
pub use solver_core::{Solution, Stop, StopReason, objective};
