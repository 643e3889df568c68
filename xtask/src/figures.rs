use anyhow::Result;
use harness::{DEFAULT_RUN, figures, select};

use crate::common::write;
use crate::reproduce::outcomes;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Rerun the study of the exponent, the controls and the other readings instead, which takes minutes
    #[arg(long)]
    studies: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let (seed, replicates) = DEFAULT_RUN;
    let files = if arguments.studies {
        figures::studies::generate()?
    } else {
        figures::generate(&outcomes(&select(&[])?, seed, replicates)?)?
    };
    for (path, contents) in files {
        write(&path, contents)?;
        eprintln!("wrote {}", path.display());
    }
    Ok(())
}
