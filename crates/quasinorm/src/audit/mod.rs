//! Auditing a whole table: each column is predicted from the others, and each row's oddity is laid on the fewest cells.
//!
//! `plan` is the recipe. A first look (`screening`) hides the gross errors from the models of the other columns, which
//! are `checkers`. Then `blame` and `swaps` weigh the odd cells of each row against each other.

pub(crate) mod auditor;
mod blame;
mod checkers;
mod neighbours;
pub(crate) mod outcome;
mod plan;
pub(crate) mod rules;
mod screening;
mod series;
mod sheet;
mod swaps;
mod view;
