//! The lists of rows: the flags that ask for them, and the writer of a review.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use quasinorm_report::ToCheck;
use quasinorm_table::{Added, Batch, Batches, Format, Style, Writer};

#[derive(clap::Args)]
pub(crate) struct Lists {
    /// Write your table with each row's prediction, flag, cause and suggestion, and room for your decision, as .csv, .xlsx or .parquet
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

/// Writes a review. A workbook also gets the list of what to check.
pub(crate) struct ReviewWriter<'a> {
    writer: Writer<'a>,
    list: Option<ToCheck>,
}

impl<'a> ReviewWriter<'a> {
    pub(crate) fn new(
        output: impl Write + Send + 'a,
        style: Style,
        batches: &Batches<'_>,
        added: &[(String, Added)],
        list: ToCheck,
    ) -> Result<Self> {
        let writer = Writer::new(output, style, batches, added)?;
        Ok(Self { writer, list: (style.format == Format::Workbook).then_some(list) })
    }

    pub(crate) fn write(&mut self, batch: &Batch, added: &[(String, Added)]) -> Result<()> {
        if let Some(list) = &mut self.list {
            list.add(batch, added);
        }
        Ok(self.writer.write(batch, added)?)
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        if let Some(list) = self.list {
            self.writer.list(&list.finish())?;
        }
        Ok(self.writer.finish()?)
    }
}
