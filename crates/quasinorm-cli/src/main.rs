//! The `quasinorm` command: tables in, tables and reports out.

mod commands;
mod output;
mod reading;
mod text;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use commands::{fit, generate, predict, score};

const EXAMPLES: &str = "Examples:
  quasinorm generate -o demo.csv
  quasinorm fit demo.csv --outliers bad-rows.csv --report report.html
  quasinorm predict model.ron demo.csv --interval 0.9
  quasinorm score model.ron demo.csv";

/// Regression with neural networks when many of the labels are wrong.
#[derive(Parser)]
#[command(name = "quasinorm", version, after_help = EXAMPLES)]
enum Command {
    /// Fit a model to a table, and find its wrong rows
    Fit(Box<fit::Arguments>),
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

fn run(command: Command) -> anyhow::Result<()> {
    output::clean_up_on_interrupt()?;
    match command {
        Command::Fit(arguments) => fit::run(&arguments),
        Command::Predict(arguments) => predict::run(&arguments),
        Command::Score(arguments) => score::run(&arguments),
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "quasinorm", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}

/// Whether the reader of our output has gone away, as `head` does.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let io = match error.downcast_ref::<csv::Error>().map(csv::Error::kind) {
        Some(csv::ErrorKind::Io(io)) => Some(io),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    io.is_some_and(|io| io.kind() == ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Err(error) if !is_broken_pipe(&error) => {
            text::tell("error", format_args!("{error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
