use std::io::Write;

use anyhow::{Result, ensure};
use quasinorm::Matrix;
use serde_json::json;

use super::Application;
use crate::text::{counted, quoted, rounded};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  quasinorm score model.ron test.csv --json")]
pub(crate) struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    application: Application,
}

/// One target's absolute errors, on the rows that look sound and on those that look wrong.
#[derive(Clone, Default)]
struct Errors {
    sound: Vec<f64>,
    wrong: Vec<f64>,
}

fn mean(errors: &[f64]) -> f64 {
    errors.iter().map(|error| error / errors.len() as f64).sum()
}

pub(crate) fn run(Arguments { json, application }: &Arguments) -> Result<()> {
    let (model, mut encoder) = application.open()?;
    let (targets, thresholds) = (model.targets(), model.outlier_thresholds());
    let mut errors = vec![Errors::default(); targets];
    while application.in_data(encoder.advance())? {
        let (inputs, labels) = (encoder.inputs()?, application.in_data(encoder.labels())?);
        let filled: Vec<f64> = labels.iter().map(|label| label.unwrap_or(0.0)).collect();
        let scores =
            model.outlier_scores(inputs, Matrix::row_major(&filled, inputs.rows(), targets)?)?;
        for (index, prediction) in model.predict(inputs)?.into_iter().enumerate() {
            let Errors { sound, wrong } = &mut errors[index % targets];
            let list = if scores[index] > thresholds[index % targets] { wrong } else { sound };
            list.extend(labels[index].map(|label| (label - prediction).abs()));
        }
    }
    encoder.tell_notes();

    let (mut text, mut objects) = (String::new(), Vec::new());
    for (name, Errors { sound, wrong }) in encoder.schema.targets.iter().zip(errors) {
        let mut all = [&sound[..], &wrong].concat();
        ensure!(!all.is_empty(), "no row has a label in {}", quoted(name));
        all.sort_unstable_by(f64::total_cmp);
        let median = all[(all.len() - 1) / 2].midpoint(all[all.len() / 2]);
        let root_mean_square =
            all.iter().copied().fold(0.0, libm::hypot) / (all.len() as f64).sqrt();
        let on_sound = (!sound.is_empty()).then(|| mean(&sound));
        let lines = [
            format!("{}, on {}", quoted(name), counted(all.len(), "labelled row")),
            format!("  mean absolute error     {}", rounded(mean(&all))),
            format!("  median absolute error   {}", rounded(median)),
            format!("  root mean square error  {}", rounded(root_mean_square)),
            format!("  rows that look wrong    {}", wrong.len()),
            format!("  mean error on the rest  {}\n", on_sound.map_or("none left".into(), rounded)),
        ];
        text += &lines.join("\n");
        objects.push(json!({
            "name": name,
            "rows": all.len(),
            "mean_absolute_error": mean(&all),
            "median_absolute_error": median,
            "root_mean_square_error": root_mean_square,
            "flagged_rows": wrong.len(),
            "sound_mean_absolute_error": on_sound,
        }));
    }
    let text = if *json { format!("{:#}\n", json!({ "targets": objects })) } else { text };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
