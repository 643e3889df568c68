use std::path::PathBuf;

use anyhow::{Context, Result};
use data_gen::{Network, Noise, Teacher};

use crate::output::Output;
use crate::text::tell;

#[derive(clap::Args)]
#[command(
    after_help = "A random tanh network labels random inputs. Each label gets a little noise, and some get a gross error.

Example:
  quasinorm generate --rows 2000 --corrupted 0.4 -o demo.csv"
)]
pub(crate) struct Arguments {
    /// Where the CSV goes [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The number of rows
    #[arg(long, value_name = "N", default_value_t = 1000)]
    rows: usize,
    /// The number of input columns
    #[arg(long, value_name = "N", default_value_t = 2)]
    inputs: usize,
    /// The share of labels that are grossly wrong
    #[arg(long, value_name = "SHARE", default_value_t = 0.25)]
    corrupted: f64,
    /// The seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

pub(crate) fn run(
    &Arguments { ref output, rows, inputs, corrupted, seed }: &Arguments,
) -> Result<()> {
    let noise =
        Noise::gaussian(0.01)?.then(Noise::gross().corrupting(corrupted).context("--corrupted")?);
    let teacher = Teacher::new(Network::new(&[inputs, 10, 1]).context("--inputs")?).noise(noise);
    let problem = teacher.train_rows(rows).context("--rows")?.generate(seed)?;

    let mut output = Output::create(output.as_ref())?;
    let mut writer = csv::Writer::from_writer(&mut output);
    writer.write_record((1..=inputs).map(|number| format!("x{number}")).chain(["y".into()]))?;
    let matrix = problem.train.inputs();
    for (row, &label) in problem.train.label_values().iter().enumerate() {
        let values = (0..inputs).filter_map(|column| matrix.get(row, column)).chain([label]);
        writer.write_record(values.map(|value| format!("{value:.6}")))?;
    }
    writer.flush()?;
    drop(writer);
    tell(
        "note",
        format_args!(
            "{} of the {rows} labels are wrong",
            problem.corrupted.iter().filter(|&&wrong| wrong).count()
        ),
    );
    output.finish()
}
