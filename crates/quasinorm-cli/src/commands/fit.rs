use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use quasinorm::{Fit, Regressor};
use quasinorm_report::Summary;
use quasinorm_table::Training;

use super::{MAX_MODEL_BYTES, Threads};
use crate::output::{self, Output, inert};
use crate::reading::{Options, Roles};
use crate::text::{command, tell};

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
    /// Judge labels by differences (linear) or by ratios (log)
    #[arg(long, value_name = "SCALE", default_value = "auto")]
    target_scale: TargetScale,
    /// A value that is real, and never a placeholder, such as 0; may be repeated
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    valid: Vec<f64>,
    /// What trains the model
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
enum TargetScale {
    Auto,
    Linear,
    Log,
}

#[derive(Clone, Copy, ValueEnum)]
enum Solver {
    /// Linear fits, networks and trees, blended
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
    /// Boosted trees alone
    Trees,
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
            Solver::Trees => quasinorm::Solver::Trees,
        };
        let activation = self.activation.map(|activation| match activation {
            Activation::Tanh => quasinorm::Activation::Tanh,
            Activation::Softplus => quasinorm::Activation::Softplus,
            Activation::Logistic => quasinorm::Activation::Logistic,
            Activation::Relu => quasinorm::Activation::Relu,
        });
        let target_scale = match self.target_scale {
            TargetScale::Auto => quasinorm::TargetScale::Auto,
            TargetScale::Linear => quasinorm::TargetScale::Linear,
            TargetScale::Log => quasinorm::TargetScale::Log,
        };
        let mut regressor = Regressor::new()
            .seed(self.seed)
            .effort(effort)
            .solver(solver)
            .target_scale(target_scale);
        if let Some(activation) = activation {
            regressor = regressor.activation(activation);
        }
        if let Some(widths) = self.hidden.as_deref() {
            regressor =
                regressor.hidden(if widths == [0] { &[] } else { widths }).context("--hidden")?;
        }
        if let Some(restarts) = self.restarts {
            regressor = regressor.restarts(restarts).context("--restarts")?;
        }
        type Setter = fn(Regressor, f64) -> Result<Regressor, quasinorm::Error>;
        let numbers: [(&str, Setter, &[f64]); 5] = [
            ("--p", Regressor::p, self.p.as_slice()),
            ("--loss-scale", Regressor::loss_scale, self.loss_scale.as_slice()),
            ("--ridge", Regressor::ridge, self.ridge.as_slice()),
            ("--radius", Regressor::radius, self.radius.as_slice()),
            ("--valid", Regressor::valid, &self.valid),
        ];
        for (flag, set, values) in numbers {
            for &value in values {
                regressor = set(regressor, value).context(flag)?;
            }
        }
        Ok(regressor)
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { data, output, outliers, report, .. } = arguments;
    let mut regressor = arguments.settings.regressor()?;
    output::check(&[data], [output].into_iter().chain(outliers).chain(report))?;
    arguments.threads.start()?;

    let spinner = ProgressBar::new_spinner()
        .with_style(ProgressStyle::with_template("{spinner} {elapsed} {msg}")?);
    let spinner = spinner.with_message("reading").with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    let in_data = || data.display().to_string();
    let table = arguments.reading.open(data).with_context(in_data)?;
    let mut training = table.read_training(&arguments.roles.to_library()).with_context(in_data)?;

    if let Some(weights) = training.weights.take() {
        regressor = regressor.weights(weights)?;
    }
    if let Some(name) = &training.group {
        regressor = regressor.group(name);
    }
    if let Some(name) = &training.time {
        regressor = regressor.time(name);
    }
    let fit =
        regressor.diagnose_frame_observed(&training.inputs, &training.labels, |progress| {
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
    let source = in_data();
    let summary = Summary::new(&source, &training, &fit)?;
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
            summary.html(&command(), arguments.settings.seed)?.as_bytes(),
        )?);
    }
    drafts.into_iter().try_for_each(Output::finish)?;

    summary.notes(true).iter().for_each(|note| tell("note", note));
    let output = output.display().to_string();
    let text = if arguments.json {
        summary.json(&output)
    } else {
        summary.text(&[("Model", output)], true)
    };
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
            crate::reading::labels_of(&training.labels, target)[row],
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
