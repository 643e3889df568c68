use anyhow::Result;
use harness::{DEFAULT_RUN, figures, select};

use crate::common::write;
use crate::reproduce::outcomes;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Rerun one of the slow parts instead
    study: Option<Study>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Study {
    /// The controls and the other readings, in a few minutes
    Controls,
    /// Whether p < 1 beats p = 1, in about half an hour of one core
    Exponent,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let files = match arguments.study {
        Some(Study::Controls) => figures::studies::controls()?,
        Some(Study::Exponent) => figures::studies::exponent()?,
        None => figures::generate(&outcomes(&select(&[])?, DEFAULT_RUN.0, DEFAULT_RUN.1)?)?,
    };
    for (path, contents) in files {
        write(&path, contents)?;
        eprintln!("wrote {}", path.display());
    }
    Ok(())
}
