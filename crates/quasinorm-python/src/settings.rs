//! The estimator's parameters, as the libraries take them.

use pyo3::prelude::*;
use quasinorm::{Activation, Effort, Regressor, Solver, TargetScale};
use quasinorm_table::{DateOrder, Decimal, Options, Roles};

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
    pub(crate) is_time_an_input: bool,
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

fn choose<T: Copy>(parameter: &str, given: &str, choices: &[(&str, T)]) -> Result<T, Refusal> {
    let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
    let chosen = choices.iter().find(|choice| choice.0 == given).map(|choice| choice.1);
    Ok(chosen.ok_or(format!("{parameter} is {given:?}, but must be one of {names:?}"))?)
}

impl Reading {
    pub(crate) fn options(self) -> Result<Options, Refusal> {
        let mut options = Options::default();
        options.missing = self.missing;
        if let Some(given) = self.decimal {
            let marks = [("point", Decimal::Point), ("comma", Decimal::Comma)];
            options.decimal = Some(choose("decimal", &given, &marks)?);
        }
        if let Some(given) = self.date_order {
            let orders = [("dmy", DateOrder::DayFirst), ("mdy", DateOrder::MonthFirst)];
            options.date_order = Some(choose("date_order", &given, &orders)?);
        }
        Ok(options)
    }
}

impl Settings {
    pub(crate) fn roles(&self) -> Roles {
        let mut roles = Roles::default();
        roles.targets = self.targets.clone();
        roles.drop = self.drop.clone();
        roles.categorical = self.categorical.clone();
        roles.keep = self.keep.clone();
        roles.weights = self.weights.clone();
        roles.group = self.group.clone();
        roles.time = self.time.clone();
        roles
    }

    pub(crate) fn regressor(&self) -> Result<Regressor, Refusal> {
        let efforts =
            [("quick", Effort::Quick), ("normal", Effort::Normal), ("thorough", Effort::Thorough)];
        let scales = [
            ("auto", TargetScale::Auto),
            ("linear", TargetScale::Linear),
            ("log", TargetScale::Log),
        ];
        let solvers = [
            ("auto", Solver::Auto),
            ("gn", Solver::GaussNewton),
            ("adam", Solver::Adam),
            ("prox", Solver::Proximal),
            ("fw", Solver::FrankWolfe),
            ("trees", Solver::Trees),
        ];
        let activations = [
            ("tanh", Activation::Tanh),
            ("softplus", Activation::Softplus),
            ("logistic", Activation::Logistic),
            ("relu", Activation::Relu),
        ];
        let mut regressor = Regressor::new()
            .seed(self.seed)
            .effort(choose("effort", &self.effort, &efforts)?)
            .target_scale(choose("target_scale", &self.target_scale, &scales)?)
            .solver(choose("solver", &self.solver, &solvers)?);
        if let Some(given) = &self.activation {
            regressor = regressor.activation(choose("activation", given, &activations)?);
        }
        if let Some(widths) = self.hidden.as_deref() {
            regressor = regressor.hidden(if widths == [0] { &[] } else { widths })?;
        }
        if let Some(restarts) = self.restarts {
            regressor = regressor.restarts(restarts)?;
        }
        type Setter = fn(Regressor, f64) -> Result<Regressor, quasinorm::Error>;
        let numbers: [(Setter, &[f64]); 5] = [
            (Regressor::p, self.p.as_slice()),
            (Regressor::loss_scale, self.loss_scale.as_slice()),
            (Regressor::ridge, self.ridge.as_slice()),
            (Regressor::radius, self.radius.as_slice()),
            (Regressor::valid, &self.valid),
        ];
        for (set, values) in numbers {
            for &value in values {
                regressor = set(regressor, value)?;
            }
        }
        Ok(regressor)
    }
}
