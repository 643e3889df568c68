#![doc = include_str!("../README.md")]

pub mod beyond;
pub mod bounds;
mod catalogue;
mod chart;
mod experiment;
pub mod figures;
mod file;
mod outcome;
mod published;
pub mod report;
mod setup;
mod statistics;
pub mod sweep;
mod times;
mod trace;
mod trial;

pub use experiment::{Experiment, select};
pub use outcome::{Cell, DEFAULT_RUN, Outcome, Verdict, run};
pub use published::root;
pub use trace::Trace;
