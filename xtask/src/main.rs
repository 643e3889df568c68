//! The workspace's tasks: `cargo xtask --help`.

mod common;
mod figures;
mod peers;
mod reproduce;
mod sweep;

use std::process::ExitCode;

use clap::Parser;

/// The quasinorm workspace's tasks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the thesis's experiments, and print our tables beside the published ones
    Reproduce(reproduce::Arguments),
    /// Run an experiment under every combination of some settings, and compare them in pairs
    Sweep(sweep::Arguments),
    /// Redraw docs/figures, and rewrite the generated tables in docs/
    Figures(figures::Arguments),
    /// Time and score the peers beside us (needs Python 3.11 or later)
    Peers(peers::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Reproduce(arguments) => reproduce::run(&arguments),
        Task::Sweep(arguments) => sweep::run(&arguments),
        Task::Figures(arguments) => figures::run(&arguments),
        Task::Peers(arguments) => peers::run(&arguments),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}
