#![doc = include_str!("../README.md")]

mod audit;
mod blend;
mod budget;
mod cross_validation;
mod dataset;
mod diagnosis;
mod error;
mod file;
mod finding;
mod fit;
mod folds;
mod learners;
mod members;
mod model;
mod outlook;
mod parallel;
mod policy;
mod prepare;
mod random;
mod regressor;
mod review;
mod settings;
mod stack;
mod stored;
#[cfg(test)]
mod testing;

pub use audit::auditor::Auditor;
pub use audit::outcome::{Audit, AuditedColumn, SuspectCell, Unchecked};
pub use audit::rules::rule::{Form, Rule};
pub use diagnosis::{Diagnosis, ExpectedError, Fit, Group, Progress, Stage};
pub use error::Error;
pub use finding::{Finding, Readings};
pub use fnn_model::{Activation, Error as ArgumentError, Matrix};
pub use folds::Validation;
pub use members::structure::{Component, Features, Structure};
pub use model::Model;
pub use model::coefficients::{Coefficient, Coefficients, Term};
pub use model::committee::Sharing;
pub use model::target::Assessment;
pub use model::unusual::Unusual;
pub use quasinorm_judge::{Cause, Conversion, Unit};
pub use quasinorm_table::{
    Categories, Column, Decision, Encoding, Error as TableError, Frame, Schema, Value, Values,
};
pub use regressor::Regressor;
pub use review::Review;
pub use review::outside::review_predictions;
pub use settings::{Effort, Solver, TargetScale};
