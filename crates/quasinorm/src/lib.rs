#![doc = include_str!("../README.md")]

mod diagnosis;
mod ensemble;
mod error;
mod features;
mod file;
mod model;
mod noise;
mod regressor;
mod scaling;
mod statistics;
mod train;

pub use diagnosis::{Diagnosis, Fit, Note, Progress, Stage};
pub use error::Error;
pub use fnn_model::{Activation, Error as ArgumentError, Matrix};
pub use model::{Component, Model};
pub use quasinorm_table::{Categories, Column, Encoding, Frame, Schema, Values};
pub use regressor::{Effort, Regressor, Scaling, Solver};
