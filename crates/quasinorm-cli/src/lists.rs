//! The flags that ask for lists of rows.

use std::path::PathBuf;

use anyhow::{Context, Result};
use quasinorm_table::Style;

#[derive(clap::Args)]
pub(crate) struct Lists {
    /// Write your table with each row's prediction, flag, cause and suggestion, as .csv, .xlsx or .parquet
    #[arg(long, value_name = "FILE")]
    pub(crate) review: Option<PathBuf>,
    /// Write the rows that look wrong as CSV, worst first
    #[arg(long, value_name = "FILE")]
    pub(crate) outliers: Option<PathBuf>,
    /// In a review as text, put no ' before cells that a spreadsheet would run as formulas
    #[arg(long, requires = "review")]
    no_formula_guard: bool,
}

impl Lists {
    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.review.iter().chain(&self.outliers)
    }

    pub(crate) fn review_style(&self) -> Result<Style> {
        let mut style =
            Style::of_path(self.review.clone().unwrap_or_default()).context("--review")?;
        style.allows_formulas = self.no_formula_guard;
        Ok(style)
    }
}
