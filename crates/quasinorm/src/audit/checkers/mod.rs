//! A column's model with its judge, which can weigh any of its cells beside any version of that cell's row.

pub(super) mod answer;
mod classes;
mod numbers;
pub(super) mod panel;
mod trained;
