//! What the tasks that run experiments share.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::builder::RangedU64ValueParser;
use harness::{DEFAULT_RUN, Experiment};
use indicatif::{ProgressBar, ProgressFinish};

#[derive(clap::Args)]
pub(crate) struct Common {
    /// The seed of all the problems
    #[arg(long, value_name = "S", default_value_t = DEFAULT_RUN.0)]
    pub(crate) seed: u64,
    /// The number of threads, which changes no result [default: one a core]
    #[arg(long, value_name = "N", value_parser = up_to(1024))]
    threads: Option<usize>,
}

impl Common {
    pub(crate) fn start_threads(&self) -> Result<()> {
        Ok(rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0)).build_global()?)
    }
}

pub(crate) fn up_to(most: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most)
}

/// Says how any tables were read, and starts a bar over the problems.
pub(crate) fn progress(experiments: &[Experiment], replicates: usize) -> ProgressBar {
    let mut notes: Vec<&[String]> = experiments.iter().map(Experiment::notes).collect();
    notes.dedup();
    for note in notes.concat() {
        eprintln!("note: {note}");
    }
    let problems: usize = experiments.iter().map(Experiment::problems).sum();
    ProgressBar::new((replicates * problems) as u64).with_finish(ProgressFinish::AndClear)
}

/// Refuses, before any work, an output that would replace an input or has nowhere to go.
pub(crate) fn check_output(flag: &str, path: &Path, experiments: &[Experiment]) -> Result<()> {
    ensure!(!has_extension(path, "ron"), "{flag} would write over a .ron file; name another");
    if let Ok(existing) = path.canonicalize() {
        let mut tables = experiments.iter().filter_map(|one| one.table()?.canonicalize().ok());
        ensure!(
            !tables.any(|table| table == existing),
            "{flag} would write over the experiment's table; name another file"
        );
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    ensure!(
        folder.is_none_or(Path::is_dir) && !path.is_dir(),
        "{flag} {}: name a file in a folder that exists",
        path.display()
    );
    Ok(())
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case(extension))
}

pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    std::fs::write(path, contents).with_context(|| path.display().to_string())
}
