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
    /// Whether each class's probability is.
    pub probabilities: bool,
}

impl Wanted {
    /// The coverage of the narrowest interval that holds every bound and quantile, if there is any.
    pub fn coverage(&self) -> Option<f64> {
        let of_quantiles = self.quantiles.iter().map(|share| (2.0 * share - 1.0).abs());
        of_quantiles.chain(self.interval).reduce(f64::max)
    }

    /// Refuses a figure that no target has.
    fn check(&self, schema: &Schema) -> Result<(), Error> {
        if self.probabilities && schema.classes.is_empty() {
            return Err(Error::NoSuchFigure(
                "only classes have probabilities, and the model predicts numbers",
            ));
        }
        if (self.mean || self.coverage().is_some()) && schema.classes.len() == schema.targets.len()
        {
            return Err(Error::NoSuchFigure(
                "classes have no interval, mean or quantile; ask for their probabilities",
            ));
        }
        Ok(())
    }
}

/// Each target's predictions, and then its bounds, its mean and its quantiles, or its classes' probabilities.
/// Without a batch, the columns
/// are empty. A row of totals has gaps.
pub fn predictions(
    model: &Model,
    schema: &Schema,
    batch: Option<&Batch>,
    wanted: &Wanted,
) -> Result<Vec<(String, Added)>, Error> {
    wanted.check(schema)?;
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
    let inputs = inputs.filter(|_| wanted.probabilities);
    let probabilities =
        inputs.map(|inputs| model.predict_frame_probabilities(inputs)).transpose()?;

    // One of the `width` values that each row has.
    let column = |values: &[f64], place: usize, width: usize| -> Vec<f64> {
        let is_total = |row: usize| batch.is_some_and(|batch| batch.is_total(row));
        let own = values.iter().skip(place).step_by(width).enumerate();
        own.map(|(row, &value)| if is_total(row) { f64::NAN } else { value }).collect()
    };
    let mut columns = Vec::new();
    for (target, name) in schema.targets.iter().enumerate() {
        let classes = schema.classes_of(target).unwrap_or_default();
        for (suffix, values) in &figures[..if classes.is_empty() { figures.len() } else { 1 }] {
            let own = column(values, target, model.targets());
            columns.push((format!("{name}_{suffix}"), of_target(schema, target, own)));
        }
        let values =
            probabilities.as_ref().and_then(|all| all.get(target)).map_or(&[][..], Vec::as_slice);
        for (place, class) in classes.iter().enumerate().filter(|_| wanted.probabilities) {
            let own = column(values, place, classes.len());
            columns.push((format!("{name}_probability_{class}"), Added::Numbers(own)));
        }
    }
    Ok(columns)
}

/// A column of a target's values: numbers, or the classes at those positions.
pub(crate) fn of_target(
    schema: &Schema,
    target: usize,
    values: impl IntoIterator<Item = f64>,
) -> Added {
    if schema.classes_of(target).is_none() {
        return Added::Numbers(values.into_iter().collect());
    }
    let name =
        |value: f64| schema.label(target, value).map(|class| class.to_string()).unwrap_or_default();
    Added::Texts(values.into_iter().map(name).collect())
}
