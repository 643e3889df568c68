use std::io::Write;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Application, tell_notes};
use crate::reading::labels_of;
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
    let (model, schema, mut batches) = application.open()?;
    let mut errors = vec![Errors::default(); model.targets()];
    for batch in &mut batches {
        let batch = application.in_data(batch)?;
        let labels = application.in_data(batch.labels())?;
        let assessments = model.assess_frame(batch.inputs(), &labels)?;
        for (row, assessments) in assessments.chunks(errors.len()).enumerate() {
            for (target, assessment) in assessments.iter().enumerate() {
                let Some(assessment) = assessment else { continue };
                let Errors { sound, wrong } = &mut errors[target];
                let list = if assessment.is_flagged { wrong } else { sound };
                list.push((labels_of(&labels, target)[row] - assessment.prediction).abs());
            }
        }
    }
    tell_notes(&batches);

    let (mut text, mut objects) = (String::new(), Vec::new());
    for (name, Errors { sound, wrong }) in schema.targets.iter().zip(errors) {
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
