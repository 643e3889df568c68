//! The estimator, on tables that are made here.

mod accuracy;
mod audit;
mod awkward;
mod classes;
mod committee;
mod decisions;
mod faults;
mod files;
mod frames;
mod judging;
mod review;
mod settings;
mod statistics;
mod trust;
mod unseen;

use data_gen::{Network, Problem, Teacher, uniform};
use quasinorm::{Activation, Effort, Error, Fit, Matrix, Model, Regressor, Solver, Structure};
use quasinorm::{Categories, Finding, Frame, TargetScale, Unusual, Validation, Values};

fn line() -> (Vec<f64>, Vec<f64>) {
    (0..40).map(f64::from).map(|x| (x, 2.0 * x + 1.0 + 0.1 * libm::sin(7.0 * x))).unzip()
}

/// `x` holds one row after another.
fn rows(x: &[f64], count: usize) -> Matrix<'_> {
    Matrix::row_major(x, count, x.len() / count).unwrap()
}

fn fit(x: &[f64], y: &[f64]) -> Fit {
    Regressor::new().diagnose(rows(x, y.len()), Matrix::column(y)).unwrap()
}

fn predict(fit: &Fit, x: &[f64]) -> Vec<f64> {
    fit.model.predict(rows(x, x.len() / fit.model.inputs())).unwrap()
}

fn worst_error(a: impl IntoIterator<Item = f64>, b: &[f64]) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}

fn mean_error(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>() / a.len() as f64
}

fn teacher(seed: u64) -> Problem {
    Teacher::new(Network::new(&[2, 10, 1]).unwrap()).generate(seed).unwrap()
}

fn test_error(regressor: &Regressor, Problem { train, test, .. }: &Problem) -> f64 {
    let model = regressor.fit(train.inputs(), train.labels()).unwrap();
    test.mean_error(&model.predict(test.inputs()).unwrap())
}

/// Friedman's first problem: the inputs, the truth, and labels with noise of deviation about 0.5.
fn friedman(count: usize, seed: u64) -> (Vec<f64>, Vec<f64>, Vec<f64>) {
    let x: Vec<f64> = uniform(0.5, seed).take(5 * count).map(|x| x + 0.5).collect();
    let truth = |x: &[f64]| {
        10.0 * libm::sin(std::f64::consts::PI * x[0] * x[1])
            + 20.0 * (x[2] - 0.5) * (x[2] - 0.5)
            + 10.0 * x[3]
            + 5.0 * x[4]
    };
    let truth: Vec<f64> = x.chunks(5).map(truth).collect();
    let labels = truth.iter().zip(bell(count, seed + 1)).map(|(y, z)| y + 0.5 * z).collect();
    (x, truth, labels)
}

/// Nearly normal, with a deviation of 1.
fn bell(count: usize, seed: u64) -> Vec<f64> {
    uniform(0.5, seed)
        .take(12 * count)
        .collect::<Vec<_>>()
        .chunks(12)
        .map(|terms| terms.iter().sum())
        .collect()
}

/// Between 0 and 1.
fn unit(count: usize, seed: u64) -> Vec<f64> {
    uniform(0.5, seed).take(count).map(|u| u + 0.5).collect()
}

fn draws(count: usize, kinds: usize, seed: u64) -> Vec<usize> {
    unit(count, seed).into_iter().map(|u| (u * kinds as f64) as usize).collect()
}

/// The value, written to this many decimals.
fn rounded(value: f64, decimals: usize) -> f64 {
    format!("{value:.decimals$}").parse().unwrap()
}

fn numbers(values: impl IntoIterator<Item = f64>) -> Values {
    Values::Numbers(values.into_iter().collect())
}

fn words(codes: impl IntoIterator<Item = usize>) -> Values {
    Values::Categories(Categories::from_cells(
        codes.into_iter().map(|code| Some(format!("k{code}"))),
    ))
}

fn frame<'a>(columns: impl IntoIterator<Item = (&'a str, Values)>) -> Frame {
    columns
        .into_iter()
        .fold(Frame::new(), |frame, (name, values)| frame.with(name, values).unwrap())
}

fn labels(values: &[f64]) -> Frame {
    frame([("y", numbers(values.to_vec()))])
}
