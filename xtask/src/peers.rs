use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// What to compare [default: all that apply, but large]
    #[arg(value_parser = ["kernel", "trees", "threads", "teacher", "tables", "classes", "large", "solvers"])]
    suites: Vec<String>,
    /// A folder of CSV files with a header and the target last, for `tables` and `threads`
    #[arg(long, value_name = "FOLDER", required_if_eq("suites", "tables"))]
    data: Option<PathBuf>,
    /// A folder of such files whose target is a class, for `classes`
    #[arg(long, value_name = "FOLDER", required_if_eq("suites", "classes"))]
    classes: Option<PathBuf>,
    /// A folder with the .dat files of NIST's nonlinear regression problems, for `solvers`
    #[arg(long, value_name = "FOLDER")]
    nist: Option<PathBuf>,
    /// The number of teacher problems
    #[arg(long, value_name = "N", default_value_t = 20)]
    seeds: u16,
    /// The number of splits of each table
    #[arg(long, value_name = "N", default_value_t = 3)]
    splits: u16,
    /// The sizes of the generated table, for `large`. The peer runs on the first
    #[arg(long, value_name = "N,…", value_delimiter = ',', default_value = "1000000")]
    rows: Vec<usize>,
    /// Draw error against time, for `teacher` or `tables`
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
}

fn execute(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let root = harness::root();
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or(root.join("target"), PathBuf::from);
    let (scripts, environment) = (root.join("benches/peers"), target.join("peers-venv"));
    let python = environment.join("bin/python");
    if !python.exists() {
        execute(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    }
    execute(
        Command::new(&python)
            .args(["-m", "pip", "install", "--quiet", "-r"])
            .arg(scripts.join("requirements.txt")),
    )?;
    let build = |flags: &str| {
        execute(Command::new(env!("CARGO")).args(["build", "--release"]).args(flags.split(' ')))
    };
    build("--workspace --bin quasinorm --bin kernel --bin trees --bin constrained --bin xtask")?;
    if arguments.nist.is_some() {
        build("--package quasinorm-benches --features solvers --bin solvers")?;
    }

    let mut compare = Command::new(python);
    compare.arg(scripts.join("compare.py")).arg(target.join("release")).args(&arguments.suites);
    compare.args([
        "--seeds",
        &arguments.seeds.to_string(),
        "--splits",
        &arguments.splits.to_string(),
    ]);
    compare.arg("--rows").args(arguments.rows.iter().map(usize::to_string));
    for (flag, path) in [
        ("--data", &arguments.data),
        ("--classes", &arguments.classes),
        ("--nist", &arguments.nist),
        ("--plot", &arguments.plot),
    ] {
        if let Some(path) = path {
            compare.arg(flag).arg(path);
        }
    }
    execute(&mut compare)
}
