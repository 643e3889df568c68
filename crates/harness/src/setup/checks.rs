//! Limits that several settings share.

use anyhow::{Context, Result, ensure};
use solver_core::driver::require;

pub(crate) fn within(field: &str, value: usize, least: usize, most: usize) -> Result<usize> {
    ensure!(
        (least..=most).contains(&value),
        "{field}: it is {value}, but must be from {least} to {most}"
    );
    Ok(value)
}

/// The bound keeps the risk far from overflow.
pub(crate) fn size(field: &'static str, value: f64) -> Result<f64> {
    require::that("it", value, value > 0.0 && value <= 1e12, "above 0 and at most 1e12")
        .context(field)
}
