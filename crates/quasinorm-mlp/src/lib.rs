#![doc = include_str!("../README.md")]
#![allow(clippy::redundant_closure, reason = "only a closure can be marked for inlining")]

mod activation;
mod adam;
mod buffer;
mod network;
mod pass;
mod product;
mod shape;
mod trainer;

pub use fnn_model::{Activation, Error, Loss, ScaledQuasinorm, Squared};
pub use network::{Mlp, Rows};
pub use shape::{Embedding, Shape};
pub use trainer::Trainer;
