#![doc = include_str!("../README.md")]

mod audit;
mod choice;

use std::fmt;
use std::ops::ControlFlow;

pub use audit::{AuditJob, AuditRequest};
pub use choice::Choice;
use quasinorm::{Activation, Effort, Fit, Progress, Regressor, Solver, TargetScale};
use quasinorm_table::message::Flag;
use quasinorm_table::{Message, Roles, Table, Training, message};

/// The options of a fit. Each one that is not described here is the [`Regressor`]'s of that name.
///
/// A front end lists every field, so a new option does not compile until both offer it.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the regressor's setters describe them")]
pub struct Request {
    /// What the table's columns are for.
    pub roles: Roles,
    /// Whether the time column only orders the rows, so that new rows need not have it.
    pub time_only_orders: bool,
    pub seed: u64,
    pub effort: Effort,
    pub target_scale: TargetScale,
    pub valid: Vec<f64>,
    pub solver: Solver,
    /// The hidden widths. A lone 0 asks for a linear model.
    pub hidden: Option<Vec<usize>>,
    pub activation: Option<Activation>,
    pub p: Option<f64>,
    pub loss_scale: Option<f64>,
    pub ridge: Option<f64>,
    pub radius: Option<f64>,
    pub restarts: Option<usize>,
}

/// A request whose values are in range.
#[derive(Clone, Debug)]
pub struct Job {
    roles: Roles,
    time_only_orders: bool,
    regressor: Regressor,
}

/// A table, and its fit.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The rows that were fitted.
    pub training: Training,
    /// The model, and what was found.
    pub fit: Fit,
}

/// An option whose value is out of range.
#[derive(Clone, Debug, PartialEq)]
pub struct BadOption {
    /// The option.
    pub flag: Flag,
    /// What is wrong with its value.
    pub cause: quasinorm::Error,
}

impl Request {
    /// Checks each value, which needs no table.
    pub fn check(self) -> Result<Job, BadOption> {
        let in_option = |flag: Flag| move |cause| BadOption { flag, cause };
        let mut regressor = Regressor::new()
            .seed(self.seed)
            .effort(self.effort)
            .solver(self.solver)
            .target_scale(self.target_scale);
        if let Some(activation) = self.activation {
            regressor = regressor.activation(activation);
        }
        if let Some(widths) = self.hidden.as_deref() {
            let widths = if widths == [0] { &[] } else { widths };
            regressor = regressor.hidden(widths).map_err(in_option(Flag::Hidden))?;
        }
        if let Some(restarts) = self.restarts {
            regressor = regressor.restarts(restarts).map_err(in_option(Flag::Restarts))?;
        }
        type Setter = fn(Regressor, f64) -> Result<Regressor, quasinorm::Error>;
        let numbers: [(Flag, Setter, &[f64]); 5] = [
            (Flag::P, Regressor::p, self.p.as_slice()),
            (Flag::LossScale, Regressor::loss_scale, self.loss_scale.as_slice()),
            (Flag::Ridge, Regressor::ridge, self.ridge.as_slice()),
            (Flag::Radius, Regressor::radius, self.radius.as_slice()),
            (Flag::Valid, Regressor::valid, &self.valid),
        ];
        for (flag, set, values) in numbers {
            for &value in values {
                regressor = set(regressor, value).map_err(in_option(flag))?;
            }
        }
        Ok(Job { roles: self.roles, time_only_orders: self.time_only_orders, regressor })
    }
}

impl Job {
    /// Reads the table's rows, with each column in its role.
    pub fn read(&self, table: Table<'_>) -> Result<Training, quasinorm_table::Error> {
        table.read_training(&self.roles)
    }

    /// Fits them. The observer is that of [`Regressor::diagnose_observed`].
    pub fn fit(
        &self,
        training: Training,
        observer: impl Fn(&Progress<'_>) -> ControlFlow<()> + Sync,
    ) -> Result<Outcome, quasinorm::Error> {
        let mut regressor = self.regressor.clone();
        if let Some(weights) = &training.weights {
            regressor = regressor.weights(weights.clone())?;
        }
        for (target, decisions) in training.decisions.iter().enumerate() {
            for (row, decision) in decisions.iter().cloned() {
                regressor = regressor.decision(target, row, decision);
            }
        }
        if let Some(name) = &training.group {
            regressor = regressor.group(name);
        }
        if let Some(name) = &training.time {
            regressor =
                if self.time_only_orders { regressor.order_by(name) } else { regressor.time(name) };
        }
        let fit =
            regressor.diagnose_frame_observed(&training.inputs, &training.labels, observer)?;
        Ok(Outcome { training, fit })
    }
}

impl BadOption {
    /// The error, as a sentence.
    pub fn message(&self) -> Message {
        message!["in ", self.flag, ", ", self.cause.message()]
    }
}

impl fmt::Display for BadOption {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(formatter)
    }
}

impl std::error::Error for BadOption {}
