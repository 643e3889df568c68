//! Exact rules between columns: a total, a product or a change of unit, to within the rounding of their cells.

pub(crate) mod rule;
pub(super) mod search;
