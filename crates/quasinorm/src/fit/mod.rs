//! From a caller's table to a fit. Start at `plan`, which is the whole recipe for a target of
//! numbers. `classes` has that for classes.

mod classes;
mod codes;
mod conclusion;
mod decisions;
pub(crate) mod entry;
mod importance;
mod offsets;
mod opinion;
mod outlooks;
mod pardon;
mod plan;
mod probe;
mod shift;
mod state;
mod survey;
#[cfg(test)]
mod tests;
mod unseen;
