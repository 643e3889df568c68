#![doc = include_str!("../README.md")]

pub mod beyond;
pub mod bounds;
mod catalogue;
mod experiment;
pub mod figures;
mod objective;
mod outcome;
pub mod report;
mod trial;

pub use catalogue::{root, select};
pub use experiment::Experiment;
pub use outcome::{Cell, Outcome, Verdict, run};

/// The seed and the number of replicates behind the snapshots and the docs.
pub const DEFAULT_RUN: (u64, usize) = (0, 20);
