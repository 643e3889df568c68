use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use quasinorm_table::{Edit, Style, Writer, inert};

use crate::output::{self, Contents};
use crate::reading::Options;
use crate::rereading::Data;
use crate::text::{counted, tell};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quasinorm apply review.xlsx -o clean.xlsx\n  quasinorm apply review.csv -o clean.csv --accept-all --log changes.csv"
)]
pub(crate) struct Arguments {
    /// A review, with your decisions in it
    review: PathBuf,
    /// Where the clean table goes, as .csv, .tsv, .csv.gz, .xlsx or .parquet, or - for standard output
    #[arg(long, short, value_name = "CLEAN")]
    output: PathBuf,
    /// Also take each suggestion that has no decision
    #[arg(long)]
    accept_all: bool,
    /// List each changed cell as CSV, with its old value
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// In text, put no ' before cells that a spreadsheet would run as formulas
    #[arg(long)]
    no_formula_guard: bool,
    #[command(flatten)]
    reading: Options,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { review, output, accept_all, log, no_formula_guard, reading } = arguments;
    let mut style = Style::of_path(output)?;
    style.allows_formulas = *no_formula_guard;
    let is_standard_taken = output::check(&[review], [output].into_iter().chain(log))?;
    let source = review.display().to_string();
    let mut data = Data::of_any_size(review, reading).context(source.clone())?;
    let table = data.open().context(source.clone())?;
    let names = table.names().to_vec();
    let (edits, notes) = table.read_edits(*accept_all).context(source)?;

    let clean = |file: &mut output::Output| {
        let batches = data.open()?.edited(edits.clone())?;
        let mut writer = Writer::new(file, style, &batches, &[])?;
        for batch in batches {
            writer.write(&batch?, &[])?;
        }
        Ok(writer.finish()?)
    };
    let mut results: Vec<(&PathBuf, Contents<'_>)> = vec![(output, Box::new(clean))];
    if let Some(path) = log {
        results.push((path, Box::new(|file| write_log(file, &edits, &names))));
    }
    output::write_all(results)?;

    notes.iter().filter(|note| !note.is_routine()).for_each(|note| tell("note", note));
    let blanked = edits.iter().filter(|edit| edit.new.is_none()).count();
    let corrected = counted(edits.len() - blanked, "cell");
    let mut summary = output::summary_stream(is_standard_taken, false)?;
    Ok(writeln!(summary, "{}: {corrected} corrected, and {blanked} left blank", output.display())?)
}

fn write_log(output: impl Write, edits: &[Edit], names: &[String]) -> Result<()> {
    let mut writer = csv::Writer::from_writer(output);
    writer.write_record(["line", "column", "old", "new"])?;
    for Edit { line, column, old, text, .. } in edits {
        writer.serialize((line, [&names[*column], old, text].map(|cell| inert(cell))))?;
    }
    Ok(writer.flush()?)
}
