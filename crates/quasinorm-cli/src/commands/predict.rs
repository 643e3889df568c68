use std::path::PathBuf;

use anyhow::{Result, ensure};
use quasinorm_report::{UnusualRows, coverage_warning};

use super::{Application, tell_notes};
use crate::output::{self, Output, inert};
use crate::text::{quoted, tell};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quasinorm predict model.ron new.csv\n  quasinorm predict model.ron new.csv --interval 0.9 -o predicted.csv"
)]
pub(crate) struct Arguments {
    /// Where the CSV goes [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Add NAME_lower and NAME_upper, which hold this share of sound labels, such as 0.9
    #[arg(long, value_name = "SHARE")]
    interval: Option<f64>,
    #[command(flatten)]
    application: Application,
}

pub(crate) fn run(Arguments { output, interval, application }: &Arguments) -> Result<()> {
    ensure!(
        interval.is_none_or(|share| share > 0.0 && share < 1.0),
        "--interval must be above 0 and below 1, such as 0.9"
    );
    output::check(&[&application.model, &application.data], output)?;
    let (model, schema, mut batches) = application.open()?;

    let suffixes = &["predicted", "lower", "upper"][..if interval.is_some() { 3 } else { 1 }];
    let added: Vec<String> = schema
        .targets
        .iter()
        .flat_map(|name| suffixes.iter().map(move |suffix| format!("{name}_{suffix}")))
        .collect();
    for name in &added {
        ensure!(
            !batches.names().contains(name),
            "the table already has a column {}; rename or remove it",
            quoted(name)
        );
    }
    // A table that cannot be read at all prints nothing.
    let mut next = application.in_data(batches.next().transpose())?;
    let mut output = Output::create(output.as_ref())?;
    let mut writer = csv::Writer::from_writer(&mut output);
    writer
        .write_record(batches.names().iter().chain(&added).map(|name| inert(name).into_owned()))?;

    let mut extrapolation = UnusualRows::default();
    while let Some(batch) = next {
        let inputs = batch.inputs();
        let predictions = model.predict_frame(inputs)?;
        extrapolation.count(inputs, &model.unusual_inputs(inputs)?);
        let bounds =
            interval.map(|share| model.predict_frame_interval(inputs, share)).transpose()?;
        for row in 0..inputs.rows() {
            for cell in (0..).map_while(|column| batch.cell(row, column)) {
                writer.write_field(inert(cell).as_bytes())?;
            }
            for index in row * model.targets()..(row + 1) * model.targets() {
                let range = bounds.iter().flat_map(|bounds| <[f64; 2]>::from(bounds[index]));
                [predictions[index]]
                    .into_iter()
                    .chain(range)
                    .try_for_each(|value| writer.write_field(format!("{value:?}")))?;
            }
            writer.write_record(None::<&[u8]>)?;
        }
        next = application.in_data(batches.next().transpose())?;
    }
    writer.flush()?;
    drop(writer);
    tell_notes(&batches);
    if let Some(warning) = extrapolation.warning(&schema) {
        tell("warning", warning);
    }
    if let Some(warning) = interval.and_then(|share| coverage_warning(&model, share)) {
        tell("warning", warning);
    }
    output.finish()
}
