#![doc = include_str!("../README.md")]
// The formats share their types of cell, and each uses only some of them.
#![cfg_attr(not(all(feature = "xlsx", feature = "parquet")), allow(dead_code, unused_imports))]

mod added;
mod categories;
mod caught;
mod checklist;
mod decision;
mod error;
mod frame;
pub mod message;
#[cfg(any(feature = "csv", feature = "xlsx"))]
mod read;
mod schema;
mod values;
#[cfg(any(feature = "csv", feature = "xlsx"))]
mod write;

pub use added::Added;
pub use categories::Categories;
pub use caught::is_panic_caught;
pub use checklist::{Checklist, Entry};
pub use decision::{Decision, UNUSUAL_INPUTS, Value};
pub use error::Error;
pub use frame::Frame;
pub use message::Message;
#[cfg(any(feature = "csv", feature = "xlsx"))]
pub use read::{
    Batch, Batches, Decided, Edit, Note, Options, Reason, Roles, Table, TextEncoding, Training,
    Unreadable, Whole, is_number,
};
pub use schema::{Column, DateOrder, Decimal, Encoding, Notation, Schema, Zone};
pub use values::Values;
#[cfg(feature = "csv")]
pub use write::inert;
#[cfg(any(feature = "csv", feature = "xlsx"))]
pub use write::{Format, Style, Writer};
