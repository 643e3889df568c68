use std::collections::BTreeSet;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use quasinorm::Progress;
use quasinorm_report::AuditSummary;
use quasinorm_request::AuditRequest;
use quasinorm_table::{Added, Roles, Style, Value, inert};

use super::{Threads, named_files, spinner};
use crate::lists::ReviewWriter;
use crate::output::{self, Contents};
use crate::reading::Options;
use crate::rereading::Data;
use crate::text::{command, tell};

const EXAMPLES: &str = "Examples:
  quasinorm audit data.csv
  quasinorm audit data.xlsx --review review.xlsx --report audit.html
  quasinorm audit data.parquet --cells cells.csv --max-flagged 0.001";

/// The exit status when too many cells are flagged. An error has 1, and a misused flag 2.
const TOO_MANY_FLAGGED: u8 = 3;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The table: delimited text, a workbook, Parquet or a folder of it, or - for standard input
    data: PathBuf,
    /// A column to check, to the exclusion of those not named, which still help; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// A column to leave out altogether; may be repeated
    #[arg(long, value_name = "NAME")]
    drop: Vec<String>,
    /// A column to treat as categories, even if it holds numbers; may be repeated
    #[arg(long, value_name = "NAME")]
    categorical: Vec<String>,
    /// A column to use, even if it looks like an id or like a review's; may be repeated
    #[arg(long, value_name = "NAME")]
    keep: Vec<String>,
    /// A value that is real, and never a placeholder, such as 0; may be repeated
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    valid: Vec<f64>,
    /// Write the suspect cells as CSV, worst first
    #[arg(long, value_name = "FILE")]
    cells: Option<PathBuf>,
    /// Write your table with its suspect cells marked, and room for your decisions, as .csv, .xlsx or .parquet
    #[arg(long, value_name = "FILE")]
    review: Option<PathBuf>,
    /// In a review as text, put no ' before cells that a spreadsheet would run as formulas
    #[arg(long, requires = "review")]
    no_formula_guard: bool,
    /// Write a self-contained page, with a map of the suspect cells
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// End with status 3 if more than this share of the checked cells are flagged
    #[arg(long, value_name = "SHARE", value_parser = share)]
    max_flagged: Option<f64>,
    /// The seed; the same one gives the same result
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Also tell how each column was read
    #[arg(long, short)]
    verbose: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    reading: Options,
}

fn share(text: &str) -> Result<f64> {
    let share = text.parse().unwrap_or(f64::NAN);
    ensure!((0.0..=1.0).contains(&share), "give a share from 0 to 1, such as 0.01 for 1%");
    Ok(share)
}

impl Arguments {
    fn request(&self) -> AuditRequest {
        let mut roles = Roles::default();
        roles.targets = self.only.clone();
        roles.drop = self.drop.clone();
        roles.categorical = self.categorical.clone();
        roles.keep = self.keep.clone();
        AuditRequest { roles, seed: self.seed, valid: self.valid.clone() }
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { data, cells, review, report, json, .. } = arguments;
    let job = arguments.request().check()?;
    let mut style = Style::of_path(review.clone().unwrap_or_default()).context("--review")?;
    (style.allows_formulas, style.marks_cells) = (arguments.no_formula_guard, true);
    let is_standard_taken = output::check(&[data], cells.iter().chain(review).chain(report))?;
    let mut summary_stream = output::summary_stream(is_standard_taken, *json)?;
    arguments.threads.start()?;

    let (spinner, source) = (spinner()?, data.display().to_string());
    let mut data = Data::of_any_size(data, &arguments.reading).context(source.clone())?;
    let whole = data.open().and_then(|table| Ok(job.read(table)?)).context(source.clone())?;
    style.format.check_rows(whole.table.inputs.rows()).context("--review")?;
    let steps = Steps { spinner, columns: whole.table.inputs.width(), begun: Mutex::default() };
    let audit = job.audit(&whole, |progress| steps.show(progress))?;
    let summary = AuditSummary::new(&source, whole.table, audit, data.open()?)?;
    drop(steps);

    let mut results: Vec<(&PathBuf, Contents<'_>)> = Vec::new();
    if let Some(path) = cells {
        results.push((path, Box::new(|file| write_cells(file, &summary.cells()))));
    }
    if let Some(path) = report {
        results.push((
            path,
            Box::new(|file| {
                Ok(file.write_all(summary.html(&command(), arguments.seed)?.as_bytes())?)
            }),
        ));
    }
    if let Some(path) = review {
        results.push((path, Box::new(|file| write_review(file, style, &mut data, &summary))));
    }
    output::write_all(results)?;

    summary.notes(arguments.verbose).iter().for_each(|note| tell("note", note));
    let files = named_files([
        ("Cells", cells.as_ref()),
        ("Review", review.as_ref()),
        ("Report", report.as_ref()),
    ]);
    let written = summary_stream
        .write_all(if *json { summary.json() } else { summary.text(&files) }.as_bytes());
    // A pipeline's gate must stay shut even if the summary's reader has left.
    if let Some(most) = arguments.max_flagged.filter(|&most| summary.flagged_share() > most) {
        tell("failed", format_args!("more cells are flagged than --max-flagged {most} allows"));
        return Ok(ExitCode::from(TOO_MANY_FLAGGED));
    }
    Ok(written.map(|()| ExitCode::SUCCESS)?)
}

/// Shows the stage of an audit, and how many columns have reached it.
struct Steps {
    spinner: ProgressBar,
    columns: usize,
    begun: Mutex<(String, BTreeSet<usize>)>,
}

impl Steps {
    fn show(&self, progress: &Progress<'_>) -> ControlFlow<()> {
        if !self.spinner.is_hidden() {
            let (stage, begun) = &mut *self.begun.lock().unwrap_or_else(PoisonError::into_inner);
            if stage != progress.stage {
                (*stage, *begun) = (progress.stage.into(), BTreeSet::new());
            }
            begun.insert(progress.target);
            self.spinner.set_message(match begun.len() {
                1 => stage.clone(),
                count => format!("{stage}: column {count} of {}", self.columns),
            });
        }
        ControlFlow::Continue(())
    }
}

fn write_cells(output: impl Write, columns: &[(String, Added)]) -> Result<()> {
    let mut writer = csv::Writer::from_writer(output);
    writer.write_record(columns.iter().map(|column| &column.0))?;
    for row in 0..columns[0].1.rows() {
        writer.write_record(columns.iter().map(|(_, cells)| match (cells, cells.get(row)) {
            (Added::Truths(truths), _) => (truths[row] == Some(true)).to_string(),
            (_, Some(Value::Text(text))) => inert(&text).into_owned(),
            (_, value) => value.map(|own| own.to_string()).unwrap_or_default(),
        }))?;
    }
    Ok(writer.flush()?)
}

fn write_review(
    output: impl Write + Send,
    style: Style,
    data: &mut Data<'_>,
    summary: &AuditSummary,
) -> Result<()> {
    let review = summary.review();
    let added = review.columns(None);
    let batches = summary.second_pass(data.open()?)?.replacing_review(&added);
    let mut writer = ReviewWriter::new(output, style, &batches, &added, summary.to_check())?;
    for batch in batches {
        let batch = batch?;
        writer.write(&batch, &review.columns(Some(&batch)))?;
    }
    writer.finish()
}
