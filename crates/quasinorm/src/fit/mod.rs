//! From a caller's table to a fit. Start at `plan`, which is the whole recipe for a target of
//! numbers. `classes` has that for classes.

pub(crate) mod classes;
mod codes;
pub(crate) mod conclusion;
pub(crate) mod decisions;
pub(crate) mod entry;
pub(crate) mod importance;
mod offsets;
mod opinion;
mod outlooks;
mod pardon;
mod plan;
mod probe;
mod shift;
mod state;
pub(crate) mod survey;
#[cfg(test)]
mod tests;
mod unseen;
