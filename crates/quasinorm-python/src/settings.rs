//! The estimator's parameters, as the libraries take them.

use pyo3::prelude::*;
use quasinorm_request::{Choice, Request};
use quasinorm_table::{Options, Roles};

use crate::worker::Refusal;

/// How cells are read.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Reading {
    missing: Vec<String>,
    decimal: Option<String>,
    date_order: Option<String>,
}

/// What the columns are for, and how to train.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Settings {
    targets: Vec<String>,
    drop: Vec<String>,
    categorical: Vec<String>,
    keep: Vec<String>,
    weights: Option<String>,
    group: Option<String>,
    time: Option<String>,
    /// Whether new rows will have the time too.
    is_time_an_input: bool,
    /// Whether a target may prove to be classes.
    pub(crate) takes_classes: bool,
    pub(crate) seed: u64,
    effort: String,
    target_scale: String,
    valid: Vec<f64>,
    solver: String,
    hidden: Option<Vec<usize>>,
    activation: Option<String>,
    p: Option<f64>,
    loss_scale: Option<f64>,
    ridge: Option<f64>,
    radius: Option<f64>,
    restarts: Option<usize>,
}

fn choose<T: Choice>(parameter: &str, given: &str) -> Result<T, Refusal> {
    T::named(given).ok_or_else(|| {
        let names: Vec<&str> = T::ALL.iter().map(|choice| choice.0).collect();
        Refusal(format!("{parameter} is {given:?}, but must be one of {names:?}").into())
    })
}

impl Reading {
    pub(crate) fn options(self) -> Result<Options, Refusal> {
        let mut options = Options::default();
        options.missing = self.missing;
        options.decimal = self.decimal.map(|given| choose("decimal", &given)).transpose()?;
        options.date_order =
            self.date_order.map(|given| choose("date_order", &given)).transpose()?;
        Ok(options)
    }
}

impl Settings {
    pub(crate) fn request(self) -> Result<Request, Refusal> {
        let mut roles = Roles::default();
        roles.targets = self.targets;
        roles.drop = self.drop;
        roles.categorical = self.categorical;
        roles.keep = self.keep;
        roles.weights = self.weights;
        roles.group = self.group;
        roles.time = self.time;
        Ok(Request {
            roles,
            time_only_orders: !self.is_time_an_input,
            seed: self.seed,
            effort: choose("effort", &self.effort)?,
            target_scale: choose("target_scale", &self.target_scale)?,
            valid: self.valid,
            solver: choose("solver", &self.solver)?,
            hidden: self.hidden,
            activation: self.activation.map(|given| choose("activation", &given)).transpose()?,
            p: self.p,
            loss_scale: self.loss_scale,
            ridge: self.ridge,
            radius: self.radius,
            restarts: self.restarts,
        })
    }
}
