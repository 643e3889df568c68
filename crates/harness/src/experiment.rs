//! The experiment file.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::catalogue::{Published, published};
use crate::trial::Plan;

const VERSION: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// An experiment whose settings have all been checked.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub(crate) file: File,
    pub(crate) plan: Plan,
    pub(crate) published: Option<Published>,
}

impl Experiment {
    /// Reads and checks an experiment file. An error names the file and the field.
    pub fn read(path: &Path) -> Result<Self> {
        let checked = |file: File| {
            let row = |id: &String| {
                published()?
                    .into_iter()
                    .find(|row| row.id == *id)
                    .with_context(|| format!("published: no row has the id `{id}`"))
            };
            Ok(Self {
                published: file.published.as_ref().map(row).transpose()?,
                plan: Plan::new(&file)?,
                file,
            })
        };
        read_versioned(path).and_then(checked).with_context(|| path.display().to_string())
    }

    /// The number of problems in one replicate.
    pub fn problems(&self) -> usize {
        self.file.problems
    }
}

pub(crate) fn read_versioned<T: DeserializeOwned>(path: &Path) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let mut text = String::new();
    std::fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_string(&mut text)?;
    ensure!(text.len() as u64 <= MAX_FILE_BYTES, "the file is over the limit of 1 MiB");
    let text = text.trim_start_matches('\u{feff}');
    let located = |error: ron::error::SpannedError| {
        let number = error.span.start.line;
        let line: String = text
            .lines()
            .nth(number.saturating_sub(1))
            .unwrap_or("")
            .trim()
            .chars()
            .take(60)
            .collect();
        anyhow!("line {number}, `{line}`: {}", error.code)
    };
    let Header { version } = ron::from_str(text).map_err(located)?;
    ensure!(version == VERSION, "version: this release reads version {VERSION}, not {version}");
    ron::from_str(text).map_err(located)
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct File {
    #[serde(rename = "version")]
    _version: u32,
    pub(crate) id: String,
    pub(crate) title: String,
    #[serde(default)]
    pub(crate) published: Option<String>,
    pub(crate) problems: usize,
    pub(crate) data: Data,
    pub(crate) training: Training,
    pub(crate) solver: Solver,
    pub(crate) reading: Reading,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Data {
    pub(crate) widths: Vec<usize>,
    pub(crate) activation: Activation,
    pub(crate) parameter_bound: f64,
    pub(crate) input_bound: f64,
    pub(crate) train_rows: usize,
    pub(crate) test_rows: usize,
    pub(crate) noise_deviation: f64,
    pub(crate) corrupted_share: f64,
    pub(crate) cauchy: Cauchy,
    pub(crate) weibull: Weibull,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) enum Activation {
    Tanh,
    Softplus,
    Logistic,
    Relu,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cauchy {
    pub(crate) location: f64,
    pub(crate) scale: f64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Weibull {
    pub(crate) scale: f64,
    pub(crate) shape: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Training {
    pub(crate) hidden: Vec<usize>,
    pub(crate) exponents: [f64; 2],
    pub(crate) smoothing: f64,
    pub(crate) sufficient_decrease: f64,
    pub(crate) batch: usize,
    pub(crate) min_step: f64,
    pub(crate) min_gradient: f64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) enum Solver {
    Proximal {
        shrink_factor: f64,
        slack: Slack,
        max_inner_iterations: usize,
        step_size_range: (f64, f64),
    },
    FrankWolfe {
        radius: f64,
        slack: Slack,
        start: Start,
    },
}

/// `share · f(u₀) · ratioᵗ`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Slack {
    pub(crate) share: f64,
    pub(crate) ratio: f64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) enum Start {
    Rescaled,
    Projected,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reading {
    pub(crate) batch_use: BatchUse,
    pub(crate) batch_draw: BatchDraw,
    pub(crate) start_bound: f64,
    pub(crate) max_halvings: usize,
    pub(crate) failed_search: FailedSearch,
    pub(crate) differentiated_rows: usize,
    pub(crate) gradient: Gradient,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
pub(crate) enum BatchUse {
    Gradients,
    GradientsAndValues,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
pub(crate) enum BatchDraw {
    EachOuterIteration,
    EachGradient,
    OncePerStage,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) enum FailedSearch {
    Continue,
    Stop,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
pub(crate) enum Gradient {
    Backpropagation,
    FiniteDifferences,
}
