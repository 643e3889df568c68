use std::path::PathBuf;

use anyhow::{Result, ensure};
use quasinorm_report::{
    UnusualRows, Wanted, coverage_warning, predictions, unusual_in, unusual_inputs,
};
use quasinorm_table::{Batch, Batches, Style, Writer};

use super::{Application, tell_notes};
use crate::output::{self, Output};
use crate::text::{counted, tell};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quasinorm predict model.ron new.csv\n  quasinorm predict model.ron new.csv --interval 0.9 -o predicted.csv"
)]
pub(crate) struct Arguments {
    /// Where the table goes, as .csv, .tsv, .csv.gz, .xlsx or .parquet [default: CSV on standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Add NAME_lower and NAME_upper, which hold this share of sound labels, such as 0.9
    #[arg(long, value_name = "SHARE")]
    interval: Option<f64>,
    /// Add NAME_mean. Means add up to a total, which the predictions, being medians, may not
    #[arg(long)]
    mean: bool,
    /// Add NAME_qSHARE, which this share of sound labels stay below, such as 0.95. Repeat it for several
    #[arg(long, value_name = "SHARE")]
    quantile: Vec<f64>,
    /// For classes, add NAME_probability_CLASS for each
    #[arg(long)]
    probabilities: bool,
    /// Add unusual_inputs, which names those that are outside the training data, unseen or missing
    #[arg(long)]
    check_inputs: bool,
    /// In text, keep the table's own separator, decimal mark and header
    #[arg(long)]
    keep_dialect: bool,
    /// Put no ' before cells that a spreadsheet would run as formulas
    #[arg(long)]
    no_formula_guard: bool,
    #[command(flatten)]
    application: Application,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments {
        output,
        interval,
        check_inputs,
        keep_dialect,
        no_formula_guard,
        application,
        ..
    } = arguments;
    ensure!(
        interval.is_none_or(|share| share > 0.0 && share < 1.0),
        "--interval must be above 0 and below 1, such as 0.9"
    );
    let Arguments { mean, probabilities, .. } = *arguments;
    let mut wanted = Wanted { interval: *interval, mean, quantiles: Vec::new(), probabilities };
    for &share in &arguments.quantile {
        ensure!(share > 0.0 && share < 1.0, "--quantile must be above 0 and below 1, such as 0.95");
        if !wanted.quantiles.contains(&share) {
            wanted.quantiles.push(share);
        }
    }
    let mut style = Style::of_path(output.clone().unwrap_or_default())?;
    (style.is_plain, style.allows_formulas) = (!keep_dialect, *no_formula_guard);
    output::check(
        &[&application.model, &application.data],
        [&output.clone().unwrap_or("-".into())],
    )?;
    let (model, schema, mut batches) = application.open()?;

    let mut unusual_rows = UnusualRows::default();
    let mut added = |batch: Option<&Batch>| {
        let mut columns = predictions(&model, &schema, batch, &wanted)?;
        let unusual = batch.map(|batch| unusual_in(&model, batch)).transpose()?.unwrap_or_default();
        batch.inspect(|batch| unusual_rows.count(batch.inputs(), &unusual));
        let unreadable = batch.map_or(&[][..], Batch::unreadable);
        columns.extend(check_inputs.then(|| unusual_inputs(&schema, &unusual, unreadable)));
        anyhow::Ok(columns)
    };
    // A table that cannot be read at all prints nothing, and nor does a model that lacks a figure.
    let header = added(None)?;
    let mut next_rows = |batches: &mut Batches<'_>| {
        let Some(batch) = application.in_data(batches.next().transpose())? else { return Ok(None) };
        let columns = added(Some(&batch))?;
        anyhow::Ok(Some((batch, columns)))
    };
    let mut next = next_rows(&mut batches)?;
    let mut output = Output::create(output.as_ref())?;
    let mut writer = Writer::new(&mut output, style, &batches, &header)?;
    while let Some((batch, columns)) = next {
        writer.write(&batch, &columns)?;
        next = next_rows(&mut batches)?;
    }
    writer.finish()?;
    output.finish()?;

    tell_notes(&batches, &unusual_rows, &schema);
    if unusual_rows.rows() > 0 && !check_inputs {
        let rows = counted(unusual_rows.rows(), "row");
        tell(
            "note",
            format_args!(
                "{rows} with an input that is outside the training data, unseen or missing; --check-inputs names them"
            ),
        );
    }
    if let Some(warning) = wanted.coverage().and_then(|share| coverage_warning(&model, share)) {
        tell("warning", warning);
    }
    Ok(())
}
