//! One module for each subcommand.

pub(crate) mod fit;
pub(crate) mod generate;
pub(crate) mod predict;
pub(crate) mod score;

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use quasinorm::Model;

use crate::table::{Encoder, Options, Table};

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

/// A model, and a table to use it on.
#[derive(clap::Args)]
struct Application {
    /// A model from `quasinorm fit`
    model: PathBuf,
    /// The table: delimited text or .xlsx, or - for standard input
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

    fn open(&self) -> Result<(Model, Encoder)> {
        self.threads.start()?;
        let model = self.load_model().with_context(|| self.model.display().to_string())?;
        let encoder = self.in_data(
            Table::open(&self.data, &self.reading).and_then(|table| Encoder::new(table, &model)),
        )?;
        Ok((model, encoder))
    }

    /// Names the table in an error.
    fn in_data<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.with_context(|| self.data.display().to_string())
    }
}
