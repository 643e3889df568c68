//! The list of flagged rows, worst first.

use std::collections::HashMap;
use std::io::{self, Write};

use quasinorm::Schema;
use quasinorm_table::{Frame, Value, inert};

use crate::sorter::Sorter;

/// One flagged label.
pub(crate) struct Outlier {
    pub(crate) row: usize,
    pub(crate) target: usize,
    pub(crate) prediction: f64,
    pub(crate) score: f64,
}

#[derive(Default)]
pub(crate) struct Outliers {
    rows: Sorter<5>,
    /// The labels that are text, each with the number that stands for it in `rows`.
    words: HashMap<String, u64>,
}

impl Outliers {
    /// Adds a row of these `labels`.
    pub(crate) fn push(&mut self, labels: &Frame, outlier: Outlier) -> io::Result<()> {
        let Outlier { row, target, prediction, score } = outlier;
        let next = self.words.len() as u64;
        let label = match labels.columns()[target].get(row) {
            Some(Value::Number(number)) => number.to_bits(),
            Some(Value::Text(word)) => *self.words.entry(word).or_insert(next),
            None => return Ok(()),
        };
        let line = labels.line(row).unwrap_or_default();
        // A score is not negative, so its inverted bits put the greatest first.
        self.rows.push([!score.to_bits(), line, target as u64, label, prediction.to_bits()])
    }

    /// With several targets, a last column says which label is wrong.
    pub(crate) fn write(self, output: impl Write, schema: &Schema) -> io::Result<()> {
        let words: HashMap<u64, String> =
            self.words.into_iter().map(|(word, key)| (key, word)).collect();
        let mut writer = csv::Writer::from_writer(output);
        let width = if schema.targets.len() > 1 { 5 } else { 4 };
        writer.write_record(&["line", "label", "prediction", "score", "target"][..width])?;
        self.rows.for_each(|[key, line, target, label, prediction]| {
            let (target, score, prediction) =
                (target as usize, f64::from_bits(!key), f64::from_bits(prediction));
            let name = &[inert(&schema.targets[target])][..width - 4];
            match schema.classes_of(target) {
                Some(classes) => {
                    let [label, prediction] =
                        [&words[&label], &classes[prediction as usize]].map(|own| inert(own));
                    writer.serialize((line, label, prediction, score, name))?;
                }
                None => writer.serialize((line, f64::from_bits(label), prediction, score, name))?,
            }
            Ok(())
        })?;
        writer.flush()
    }
}
