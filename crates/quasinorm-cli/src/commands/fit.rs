use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use quasinorm::{Fit, Progress};
use quasinorm_report::Summary;
use quasinorm_request::Outcome;
use quasinorm_table::Training;

use super::{MAX_MODEL_BYTES, Threads, named_files, spinner};
use crate::lists::Lists;
use crate::outliers::{Outlier, Outliers};
use crate::output::{self, Contents};
use crate::reading::{Options, Roles};
use crate::rereading::Data;
use crate::settings::Settings;
use crate::text::{command, tell};

const EXAMPLES: &str = "Examples:
  quasinorm fit data.csv
  quasinorm fit data.xlsx --target price --drop address --review review.xlsx --report fit.html
  quasinorm fit data.csv --solver adam --hidden 32,32 --effort thorough -o wide.ron";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The table: delimited text, a workbook, Parquet or a folder of it, or - for standard input
    data: PathBuf,
    #[command(flatten)]
    roles: Roles,
    /// Where the model goes
    #[arg(long, short, value_name = "MODEL", default_value = "model.ron")]
    output: PathBuf,
    #[command(flatten)]
    lists: Lists,
    /// Write a self-contained page about the fit
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Also tell how each column was read, and what was trained
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reading: Options,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { data, output, lists, report, json, verbose, .. } = arguments;
    let job = arguments.settings.request(arguments.roles.to_library()).check()?;
    let style = lists.review_style()?;
    let is_standard_taken =
        output::check(&[data], [output].into_iter().chain(lists.paths()).chain(report))?;
    let mut summary_stream = output::summary_stream(is_standard_taken, *json)?;
    arguments.threads.start()?;

    let spinner = spinner()?;
    let source = data.display().to_string();
    let mut data = Data::new(data, &arguments.reading, &arguments.roles.to_library())
        .context(source.clone())?;
    let training = data.open().and_then(|table| Ok(job.read(table)?)).context(source.clone())?;
    if lists.review.is_some() {
        data.check_review(&training, style).context("--review")?;
    }
    let Outcome { training, fit } = job.fit(training, |progress| show(progress, &spinner))?;
    drop(spinner);

    let (summary, model) =
        rayon::join(|| Summary::new(&source, &training, &fit), || fit.model.to_ron());
    let mut summary = summary?;
    ensure!(
        model.len() as u64 <= MAX_MODEL_BYTES,
        "the model is over the limit of 256 MiB for a model file; use smaller --hidden layers"
    );
    if report.is_some() {
        let names = summary.id_columns();
        let cells = data.ids(&training, &names, &summary.suspects())?;
        summary = summary.with_ids(names, cells);
    }
    let mut results: Vec<(&PathBuf, Contents<'_>)> =
        vec![(output, Box::new(|file| Ok(file.write_all(model.as_bytes())?)))];
    if let Some(path) = &lists.review {
        results.push((
            path,
            Box::new(|file| data.write_review(&training, &fit, summary.to_check(), style, file)),
        ));
    }
    if let Some(path) = &lists.outliers {
        results.push((path, Box::new(|file| write_outliers(file, &training, &fit))));
    }
    if let Some(path) = report {
        let page = summary.html(&command(), arguments.settings.seed);
        results.push((path, Box::new(move |file| Ok(file.write_all(page?.as_bytes())?))));
    }
    output::write_all(results)?;

    summary.notes(*verbose).iter().for_each(|note| tell("note", note));
    let files = named_files([
        ("Review", lists.review.as_ref()),
        ("Outliers", lists.outliers.as_ref()),
        ("Report", report.as_ref()),
        ("Model", Some(output)),
    ]);
    let text = if *json {
        summary.json(&output.display().to_string())
    } else {
        summary.text(&files, *verbose)
    };
    Ok(summary_stream.write_all(text.as_bytes())?)
}

fn show(progress: &Progress<'_>, spinner: &ProgressBar) -> ControlFlow<()> {
    if !spinner.is_hidden() {
        spinner.set_message(format!("target {}: training {}", progress.target + 1, progress.stage));
    }
    ControlFlow::Continue(())
}

fn write_outliers(file: impl Write, training: &Training, fit: &Fit) -> Result<()> {
    let mut outliers = Outliers::default();
    for (target, diagnosis) in fit.targets.iter().enumerate() {
        for &row in &diagnosis.outliers {
            let (prediction, score) = (diagnosis.predictions[row], diagnosis.scores[row]);
            outliers.push(&training.labels, Outlier { row, target, prediction, score })?;
        }
    }
    Ok(outliers.write(file, fit.model.schema().context("a model of a frame has a schema")?)?)
}
