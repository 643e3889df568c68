#![doc = include_str!("../README.md")]

mod categories;
mod error;
mod frame;
mod schema;
mod text;
mod values;

pub use categories::Categories;
pub use error::Error;
pub use frame::Frame;
pub use schema::{Column, Encoding, Schema};
pub use values::Values;
