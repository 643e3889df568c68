//! The columns of a prediction.

use quasinorm::{Frame, Model, Schema};
use quasinorm_table::Added;

use crate::Error;

/// Each target's predictions, and their bounds. Without inputs, the columns are empty.
pub fn predictions(
    model: &Model,
    schema: &Schema,
    inputs: Option<&Frame>,
    interval: Option<f64>,
) -> Result<Vec<(String, Added)>, Error> {
    let predicted = inputs.map(|inputs| model.predict_frame(inputs)).transpose()?;
    let mut figures = vec![("predicted", predicted.unwrap_or_default())];
    if let Some(share) = interval {
        let bounds =
            inputs.map(|inputs| model.predict_frame_interval(inputs, share)).transpose()?;
        let (lower, upper) = bounds.into_iter().flatten().unzip();
        figures.extend([("lower", lower), ("upper", upper)]);
    }
    let mut columns = Vec::new();
    for (target, name) in schema.targets.iter().enumerate() {
        for (suffix, values) in &figures {
            let own = values.iter().skip(target).step_by(model.targets()).copied().collect();
            columns.push((format!("{name}_{suffix}"), Added::Numbers(own)));
        }
    }
    Ok(columns)
}
