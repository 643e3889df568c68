//! One module for each subcommand.

pub(crate) mod apply;
pub(crate) mod audit;
pub(crate) mod fit;
pub(crate) mod generate;
pub(crate) mod predict;
pub(crate) mod score;

use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use quasinorm::{Column, Encoding, Model, Schema};
use quasinorm_report::UnusualRows;
use quasinorm_table::{Batches, Table};

use crate::reading::Options;
use crate::text::{counted, tell};

const MAX_MODEL_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
struct Threads {
    /// The number of threads, which changes no result [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    fn start(&self) -> Result<()> {
        Ok(rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, usize::from))
            .use_current_thread()
            .build_global()?)
    }
}

/// A line on a terminal that shows how the work goes, until it is dropped.
fn spinner() -> Result<ProgressBar> {
    let spinner = ProgressBar::new_spinner()
        .with_style(ProgressStyle::with_template("{spinner} {elapsed} {msg}")?);
    let spinner = spinner.with_message("reading").with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    Ok(spinner)
}

/// The files that were asked for, each with its heading in a summary.
fn named_files<const N: usize>(
    files: [(&'static str, Option<&PathBuf>); N],
) -> Vec<(&'static str, String)> {
    files
        .into_iter()
        .filter_map(|(heading, path)| Some((heading, path?.display().to_string())))
        .collect()
}

/// A model, and a table to use it on.
#[derive(clap::Args)]
struct Application {
    /// A model from `quasinorm fit`
    model: PathBuf,
    /// The table: delimited text, a workbook, Parquet or a folder of it, or - for standard input
    data: PathBuf,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    reading: Options,
}

impl Application {
    fn load_model(&self) -> Result<Model> {
        let (file, mut bytes) = (std::fs::File::open(&self.model)?, Vec::new());
        ensure!(
            file.metadata()?.len() <= MAX_MODEL_BYTES,
            "it is over the limit of 256 MiB for a model file"
        );
        file.take(MAX_MODEL_BYTES).read_to_end(&mut bytes)?;
        Ok(Model::from_ron(&String::from_utf8_lossy(&bytes))?)
    }

    /// The model, its columns, and the table's rows as its inputs.
    fn open(&self) -> Result<(Model, Schema, Batches<'static>)> {
        self.threads.start()?;
        let model = self.load_model().with_context(|| self.model.display().to_string())?;
        let table = self.in_data(self.reading.open(&self.data))?;
        let schema = match model.schema() {
            Some(schema) => schema.clone(),
            None => self.in_data(by_position(&table, &model))?,
        };
        let batches = self.in_data(table.batches(&schema))?;
        Ok((model, schema, batches))
    }

    /// Names the table in an error.
    fn in_data<T>(&self, outcome: Result<T, impl Into<anyhow::Error>>) -> Result<T> {
        outcome.map_err(|error| error.into().context(self.data.display().to_string()))
    }
}

/// A model saved by the library knows no names: the table holds its inputs in order, and then perhaps its targets.
fn by_position(table: &Table<'_>, model: &Model) -> Result<Schema> {
    let (names, inputs, targets) = (table.names(), model.inputs(), model.targets());
    ensure!(
        [inputs, inputs + targets].contains(&names.len()),
        "the model names no columns, so the table must have just its {}, in order",
        counted(inputs, "input")
    );
    let columns = names[..inputs].iter().map(|name| Column::new(name, Encoding::Number(f64::NAN)));
    let target = |index: usize| {
        names.get(inputs + index).cloned().unwrap_or_else(|| format!("y{}", index + 1))
    };
    Ok(Schema::new(columns.collect(), (0..targets).map(target).collect()))
}

/// Tells what was skipped, missing, unseen or outside the training data.
fn tell_notes(batches: &Batches<'_>, unusual: &UnusualRows, schema: &Schema) {
    for note in batches.notes() {
        tell(if note.is_warning() { "warning" } else { "note" }, note);
    }
    if let Some(warning) = unusual.warning(schema) {
        tell("warning", warning);
    }
}
