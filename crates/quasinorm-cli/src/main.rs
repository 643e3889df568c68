//! The `quasinorm` command: tables in, tables and reports out.

mod commands;
mod errors;
mod interrupt;
mod lists;
mod outliers;
mod output;
mod reading;
mod rereading;
mod settings;
mod sorter;
mod text;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use commands::{apply, audit, fit, generate, predict, score};

const EXAMPLES: &str = "Examples:
  quasinorm generate -o demo.csv
  quasinorm fit demo.csv --review review.xlsx --report report.html
  quasinorm apply review.xlsx -o clean.csv
  quasinorm audit demo.csv --cells cells.csv
  quasinorm predict model.ron demo.csv --interval 0.9
  quasinorm score model.ron demo.csv";

/// Regression and classification when many of the labels are wrong.
#[derive(Parser)]
#[command(name = "quasinorm", version, after_help = EXAMPLES)]
enum Command {
    /// Fit a model to a table, and find its wrong rows
    Fit(Box<fit::Arguments>),
    /// Find the wrong cells in every column of a table
    Audit(audit::Arguments),
    /// Carry out a review's decisions, and write the clean table
    Apply(apply::Arguments),
    /// Add a model's predictions to a table
    Predict(predict::Arguments),
    /// Measure a model's error on a labelled table
    Score(score::Arguments),
    /// Write a demonstration table with many wrong labels
    Generate(generate::Arguments),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(quasinorm completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    interrupt::clean_up_on_interrupt()?;
    silence_caught_panics();
    match command {
        Command::Fit(arguments) => fit::run(&arguments),
        Command::Audit(arguments) => return audit::run(&arguments),
        Command::Apply(arguments) => apply::run(&arguments),
        Command::Predict(arguments) => predict::run(&arguments),
        Command::Score(arguments) => score::run(&arguments),
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "quasinorm", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }?;
    Ok(ExitCode::SUCCESS)
}

/// Whether the reader of our output has gone away, as `head` does.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let kind = |cause: &(dyn std::error::Error + 'static)| {
        if let Some(quasinorm_table::Error::Io { kind, .. }) = cause.downcast_ref() {
            return Some(*kind);
        }
        let io = cause.downcast_ref::<std::io::Error>();
        let csv = cause.downcast_ref::<csv::Error>().or_else(|| io?.get_ref()?.downcast_ref());
        match csv.map(csv::Error::kind) {
            Some(csv::ErrorKind::Io(io)) => Some(io.kind()),
            _ => io.map(std::io::Error::kind),
        }
    };
    error.chain().any(|cause| kind(cause) == Some(ErrorKind::BrokenPipe))
}

/// The readers and writers report some panics of other libraries as errors of their own.
fn silence_caught_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !quasinorm_table::is_panic_caught() {
            usual(panic);
        }
    }));
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Err(error) if !is_broken_pipe(&error) => {
            text::tell("error", format_args!("{error:#}"));
            ExitCode::FAILURE
        }
        outcome => outcome.unwrap_or(ExitCode::SUCCESS),
    }
}
