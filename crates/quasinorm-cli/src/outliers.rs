//! The list of flagged rows, worst first.

use std::io::{self, Write};

use quasinorm_table::inert;

use crate::sorter::Sorter;

/// One flagged label.
pub(crate) struct Outlier {
    pub(crate) line: u64,
    pub(crate) target: usize,
    pub(crate) label: f64,
    pub(crate) prediction: f64,
    pub(crate) score: f64,
}

#[derive(Default)]
pub(crate) struct Outliers(Sorter<5>);

impl Outliers {
    pub(crate) fn push(
        &mut self,
        Outlier { line, target, label, prediction, score }: Outlier,
    ) -> io::Result<()> {
        // A score is not negative, so its inverted bits put the greatest first.
        self.0.push([!score.to_bits(), line, target as u64, label.to_bits(), prediction.to_bits()])
    }

    /// With several `targets`, a last column says which label is wrong.
    pub(crate) fn write(self, output: impl Write, targets: &[String]) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(output);
        let width = if targets.len() > 1 { 5 } else { 4 };
        writer.write_record(&["line", "label", "prediction", "score", "target"][..width])?;
        self.0.for_each(|[key, line, target, label, prediction]| {
            let numbers = [label, prediction, !key].map(f64::from_bits);
            Ok(writer.serialize((
                line,
                numbers,
                &[inert(&targets[target as usize])][..width - 4],
            ))?)
        })?;
        writer.flush()
    }
}
