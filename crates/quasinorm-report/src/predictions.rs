//! The columns of a prediction.

use quasinorm::{Model, Schema};
use quasinorm_table::{Added, Batch};

use crate::Error;

/// The figures that are wanted beside the predictions.
#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// The coverage of an interval.
    pub interval: Option<f64>,
    /// Whether the mean is.
    pub mean: bool,
    /// The share of each quantile.
    pub quantiles: Vec<f64>,
}

impl Wanted {
    /// The coverage of the narrowest interval that holds every bound and quantile, if there is any.
    pub fn coverage(&self) -> Option<f64> {
        let of_quantiles = self.quantiles.iter().map(|share| (2.0 * share - 1.0).abs());
        of_quantiles.chain(self.interval).reduce(f64::max)
    }
}

/// Each target's predictions, and then its bounds, its mean and its quantiles. Without a batch, the columns
/// are empty. A row of totals has gaps.
pub fn predictions(
    model: &Model,
    schema: &Schema,
    batch: Option<&Batch>,
    wanted: &Wanted,
) -> Result<Vec<(String, Added)>, Error> {
    let inputs = batch.map(Batch::inputs);
    let predicted = inputs.map(|inputs| model.predict_frame(inputs)).transpose()?;
    let mut figures = vec![("predicted".to_owned(), predicted.unwrap_or_default())];
    if let Some(share) = wanted.interval {
        let bounds =
            inputs.map(|inputs| model.predict_frame_interval(inputs, share)).transpose()?;
        let (lower, upper) = bounds.into_iter().flatten().unzip();
        figures.extend([("lower".into(), lower), ("upper".into(), upper)]);
    }
    if wanted.mean {
        let means = inputs.map(|inputs| model.predict_frame_mean(inputs)).transpose()?;
        figures.push(("mean".into(), means.unwrap_or_default()));
    }
    for &share in &wanted.quantiles {
        let values =
            inputs.map(|inputs| model.predict_frame_quantile(inputs, share)).transpose()?;
        figures.push((format!("q{share}"), values.unwrap_or_default()));
    }
    let mut columns = Vec::new();
    for (target, name) in schema.targets.iter().enumerate() {
        for (suffix, values) in &figures {
            let own = values.iter().skip(target).step_by(model.targets()).enumerate();
            let is_total = |row: usize| batch.is_some_and(|batch| batch.is_total(row));
            let own =
                own.map(|(row, &value)| if is_total(row) { f64::NAN } else { value }).collect();
            columns.push((format!("{name}_{suffix}"), Added::Numbers(own)));
        }
    }
    Ok(columns)
}
