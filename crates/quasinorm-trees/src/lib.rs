#![doc = include_str!("../README.md")]

mod bins;
mod booster;
mod grower;
mod histogram;
mod partition;
mod routing;
mod search;
mod tree;

pub use bins::{Bins, Edges};
pub use booster::{Booster, Run};
pub use quasinorm_loss::{Huber, Loss, ScaledQuasinorm, Squared};
pub use solver_core::Error;
pub use tree::{Forest, Rule, Split, Tree};
