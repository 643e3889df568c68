use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use quasinorm::{Fit, Regressor};
use quasinorm_table::Training;

use super::{MAX_MODEL_BYTES, Threads};
use crate::output::{self, Output, inert};
use crate::reading::{Options, Roles};
use crate::summary::Summary;
use crate::text::tell;
use crate::{estimator, report};

const EXAMPLES: &str = "Examples:
  quasinorm fit data.csv
  quasinorm fit data.xlsx --target price --drop address --outliers bad-rows.csv --report fit.html
  quasinorm fit data.csv --solver adam --hidden 32,32 --effort thorough -o wide.ron";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Arguments {
    /// The table: delimited text or .xlsx, or - for standard input
    data: PathBuf,
    #[command(flatten)]
    roles: Roles,
    /// Where the model goes
    #[arg(long, short, value_name = "MODEL", default_value = "model.ron")]
    output: PathBuf,
    /// Write the rows that look wrong as CSV, worst first
    #[arg(long, value_name = "FILE")]
    outliers: Option<PathBuf>,
    /// Write a self-contained page about the fit
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    reading: Options,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Training (chosen from the data unless given)")]
struct Settings {
    /// How long to train
    #[arg(long, default_value = "normal")]
    effort: Effort,
    /// The seed; the same one gives the same model
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// What trains the networks
    #[arg(long, default_value = "auto")]
    solver: Solver,
    /// The widths of the hidden layers, such as 32,32; 0 for a linear model
    #[arg(long, value_name = "WIDTHS", value_delimiter = ',')]
    hidden: Option<Vec<usize>>,
    /// The hidden layers' activation
    #[arg(long)]
    activation: Option<Activation>,
    /// The loss's exponent: 2 is least squares, 0 the Cauchy loss
    #[arg(long, allow_negative_numbers = true)]
    p: Option<f64>,
    /// The residual, in the target's units, at which the loss turns robust
    #[arg(long, value_name = "SIZE")]
    loss_scale: Option<f64>,
    /// A fixed penalty on the squared parameters (not for fw)
    #[arg(long, value_name = "STRENGTH")]
    ridge: Option<f64>,
    /// The radius of the l1 ball (fw only)
    #[arg(long)]
    radius: Option<f64>,
    /// The number of random starts (auto and gn only)
    #[arg(long, value_name = "N")]
    restarts: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Effort {
    Quick,
    Normal,
    Thorough,
}

#[derive(Clone, Copy, ValueEnum)]
enum Solver {
    /// Gauss-Newton and Adam, blended
    Auto,
    /// Damped Gauss-Newton
    #[value(alias = "gauss-newton")]
    Gn,
    /// Adam on minibatches
    Adam,
    /// Two stages by the proximal point method
    #[value(alias = "proximal")]
    Prox,
    /// Two stages by Frank-Wolfe, for sparse networks
    #[value(alias = "frank-wolfe")]
    Fw,
}

#[derive(Clone, Copy, ValueEnum)]
enum Activation {
    Tanh,
    Softplus,
    Logistic,
    Relu,
}

impl Settings {
    fn regressor(&self) -> Result<Regressor> {
        let effort = match self.effort {
            Effort::Quick => quasinorm::Effort::Quick,
            Effort::Normal => quasinorm::Effort::Normal,
            Effort::Thorough => quasinorm::Effort::Thorough,
        };
        let solver = match self.solver {
            Solver::Auto => quasinorm::Solver::Auto,
            Solver::Gn => quasinorm::Solver::GaussNewton,
            Solver::Adam => quasinorm::Solver::Adam,
            Solver::Prox => quasinorm::Solver::Proximal,
            Solver::Fw => quasinorm::Solver::FrankWolfe,
        };
        let activation = self.activation.map(|activation| match activation {
            Activation::Tanh => quasinorm::Activation::Tanh,
            Activation::Softplus => quasinorm::Activation::Softplus,
            Activation::Logistic => quasinorm::Activation::Logistic,
            Activation::Relu => quasinorm::Activation::Relu,
        });
        let regressor = activation.into_iter().fold(
            Regressor::new().seed(self.seed).effort(effort).solver(solver),
            Regressor::activation,
        );
        let hidden = self.hidden.as_deref().map(|widths| if widths == [0] { &[] } else { widths });
        let regressor =
            hidden.into_iter().try_fold(regressor, Regressor::hidden).context("--hidden")?;
        let regressor = self.p.into_iter().try_fold(regressor, Regressor::p).context("--p")?;
        let regressor = self
            .loss_scale
            .into_iter()
            .try_fold(regressor, Regressor::loss_scale)
            .context("--loss-scale")?;
        let regressor =
            self.ridge.into_iter().try_fold(regressor, Regressor::ridge).context("--ridge")?;
        let regressor =
            self.radius.into_iter().try_fold(regressor, Regressor::radius).context("--radius")?;
        self.restarts.into_iter().try_fold(regressor, Regressor::restarts).context("--restarts")
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { data, output, outliers, report, .. } = arguments;
    let regressor = arguments.settings.regressor()?;
    output::check(&[data], [output].into_iter().chain(outliers).chain(report))?;
    arguments.threads.start()?;

    let spinner = ProgressBar::new_spinner()
        .with_style(ProgressStyle::with_template("{spinner} {elapsed} {msg}")?);
    let spinner = spinner.with_message("reading").with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    let in_data = || data.display().to_string();
    let table = arguments.reading.open(data).with_context(in_data)?;
    let mut training = table.read_training(&arguments.roles.to_library()).with_context(in_data)?;
    let schema = training.schema();
    estimator::check_size(&schema, training.inputs.rows()).with_context(in_data)?;

    let regressor = training.weights.take().into_iter().try_fold(regressor, Regressor::weights)?;
    let fit = estimator::diagnose(&regressor, &schema, &training, |progress| {
        if !spinner.is_hidden() && !spinner.message().ends_with(progress.stage) {
            spinner.set_message(format!(
                "target {}: training {}",
                progress.target + 1,
                progress.stage
            ));
        }
        ControlFlow::Continue(())
    })?;
    drop(spinner);

    // Every file is drafted before any is put in place.
    let summary = Summary::new(data, &training, &schema, &fit);
    let model = fit.model.to_ron();
    ensure!(
        model.len() as u64 <= MAX_MODEL_BYTES,
        "the model is over the limit of 256 MiB for a model file; use smaller --hidden layers"
    );
    let mut drafts = vec![Output::holding(output, model.as_bytes())?];
    if let Some(path) = outliers {
        drafts.push(Output::holding(path, &outlier_list(&training, &fit)?)?);
    }
    if let Some(path) = report {
        drafts.push(Output::holding(
            path,
            report::page(&summary, arguments.settings.seed)?.as_bytes(),
        )?);
    }
    drafts.into_iter().try_for_each(Output::finish)?;

    summary.notes.iter().for_each(|note| tell("note", note));
    let text = if arguments.json { summary.json(output) } else { summary.text(output) };
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}

/// With several targets, a last column says which label is wrong.
fn outlier_list(training: &Training, fit: &Fit) -> Result<Vec<u8>> {
    let targets = training.labels.names();
    let mut flagged: Vec<(usize, usize)> = fit
        .targets
        .iter()
        .enumerate()
        .flat_map(|(target, diagnosis)| diagnosis.outliers.iter().map(move |&row| (target, row)))
        .collect();
    let score = |&(target, row): &(usize, usize)| fit.targets[target].scores[row];
    flagged.sort_by(|a, b| score(b).total_cmp(&score(a)));

    let (mut writer, width) =
        (csv::Writer::from_writer(Vec::new()), if targets.len() > 1 { 5 } else { 4 });
    writer.write_record(&["line", "label", "prediction", "score", "target"][..width])?;
    for place @ (target, row) in flagged {
        let numbers = [
            estimator::labels_of(&training.labels, target)[row],
            fit.targets[target].predictions[row],
            score(&place),
        ];
        writer.serialize((
            training.inputs.line(row),
            numbers,
            &[inert(&targets[target])][..width - 4],
        ))?;
    }
    Ok(writer.into_inner()?)
}
