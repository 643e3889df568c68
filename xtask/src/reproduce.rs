use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::builder::RangedU64ValueParser;
use harness::{DEFAULT_RUN, Experiment, Outcome, beyond, report};
use indicatif::{ProgressBar, ProgressFinish};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// prox, fw, unchosen, an id such as fw-3, or a FILE.ron [default: all eleven]
    experiments: Vec<String>,
    /// How often each experiment is repeated on fresh problems [default: 20, or 1 with --beyond]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1000))]
    replicates: Option<usize>,
    /// The seed of all the problems
    #[arg(long, value_name = "S", default_value_t = DEFAULT_RUN.0)]
    seed: u64,
    /// The number of threads, which changes no result [default: one a core]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1024))]
    threads: Option<usize>,
    /// Print only JSON, with no times
    #[arg(long)]
    json: bool,
    /// Also write one row for each problem
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Fail if a cell does not match the published one
    #[arg(long)]
    check: bool,
    /// Fit the thesis's problems with the default Regressor instead
    #[arg(long, conflicts_with_all = ["experiments", "csv", "check"])]
    beyond: bool,
}

fn progress(experiments: &[Experiment], replicates: usize) -> ProgressBar {
    let problems: usize = experiments.iter().map(Experiment::problems).sum();
    ProgressBar::new((replicates * problems) as u64).with_finish(ProgressFinish::AndClear)
}

pub(crate) fn outcomes(
    experiments: &[Experiment],
    seed: u64,
    replicates: usize,
) -> Result<Vec<Outcome>> {
    let bar = progress(experiments, replicates);
    experiments
        .iter()
        .map(|experiment| harness::run(experiment, seed, replicates, &|| bar.inc(1)))
        .collect()
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.unwrap_or(0)).build_global()?;
    if arguments.beyond {
        return run_beyond(arguments);
    }
    let csv_is_experiment =
        arguments.csv.as_ref().is_some_and(|path| path.extension().is_some_and(|end| end == "ron"));
    ensure!(!csv_is_experiment, "--csv would write over a .ron file; name a .csv file");

    let clock = Instant::now();
    let outcomes = outcomes(
        &harness::select(&arguments.experiments)?,
        arguments.seed,
        arguments.replicates.unwrap_or(DEFAULT_RUN.1),
    )?;
    let text =
        if arguments.json { report::json(&outcomes) } else { report::tables(&outcomes, true) };
    let printed = std::io::stdout().write_all(text.as_bytes());
    if !arguments.json {
        eprintln!(
            "Took {:.1} s. docs/reproduction.md says what a match does and does not prove.",
            clock.elapsed().as_secs_f64()
        );
    }
    if let Some(path) = &arguments.csv {
        let write = |file| report::csv(&outcomes, file);
        std::fs::File::create(path)
            .map_err(Into::into)
            .and_then(write)
            .with_context(|| path.display().to_string())?;
    }
    let failed: Vec<&str> =
        outcomes.iter().filter(|outcome| !outcome.passes()).map(Outcome::id).collect();
    ensure!(
        !arguments.check || failed.is_empty(),
        "these do not match the published figures: {}",
        failed.join(", ")
    );
    Ok(printed?)
}

fn run_beyond(arguments: &Arguments) -> Result<()> {
    let replicates = arguments.replicates.unwrap_or(1);
    let bar = progress(&beyond::experiments()?, replicates);
    let comparisons = beyond::run(arguments.seed, replicates, &|| bar.inc(1))?;
    drop(bar);
    let text =
        if arguments.json { beyond::json(&comparisons)? } else { beyond::table(&comparisons) };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
