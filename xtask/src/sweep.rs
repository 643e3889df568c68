use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use harness::sweep::Sweep;

use crate::common::{Common, check_output, has_extension, progress, up_to, write};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// An id such as fw-3, a FILE.ron, prox or fw
    #[arg(required = true)]
    experiments: Vec<String>,
    /// A field of the file, such as training.batch, and its values. The first value of the first
    /// field is the baseline
    #[arg(long, value_name = "FIELD=V1,V2,…", required = true)]
    vary: Vec<String>,
    /// How often each setting is repeated on fresh problems
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = up_to(1000))]
    replicates: usize,
    /// Write one row for each problem in each setting
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Draw the test error against the first field
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    arguments.common.start_threads()?;
    let sweep = Sweep::new(&arguments.experiments, &arguments.vary, arguments.replicates)?;
    if let Some(path) = &arguments.csv {
        check_output("--csv", path, sweep.experiments())?;
    }
    if let Some(path) = &arguments.plot {
        ensure!(has_extension(path, "svg"), "--plot writes SVG; name a .svg file");
        ensure!(arguments.csv.as_ref() != Some(path), "--csv and --plot need a file each");
        check_output("--plot", path, sweep.experiments())?;
    }

    let bar = progress(sweep.experiments(), arguments.replicates);
    let results = sweep.run(arguments.common.seed, &|| bar.inc(1))?;
    drop(bar);
    let printed = std::io::stdout().write_all(results.table().as_bytes());
    if let Some(path) = &arguments.csv {
        write(path, results.csv()?)?;
    }
    if let Some(path) = &arguments.plot {
        write(path, results.svg()?)?;
    }
    Ok(printed?)
}
