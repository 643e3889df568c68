#![doc = include_str!("../README.md")]

mod added;
mod categories;
mod error;
mod frame;
#[cfg(any(feature = "csv", feature = "xlsx"))]
mod read;
mod schema;
mod text;
mod values;

pub use added::Added;
pub use categories::Categories;
pub use error::Error;
pub use frame::Frame;
#[cfg(any(feature = "csv", feature = "xlsx"))]
pub use read::{
    Batch, Batches, Note, Options, Reason, Roles, Table, TextEncoding, Training, is_number,
};
pub use schema::{Column, DateOrder, Decimal, Encoding, Notation, Schema};
pub use values::Values;
