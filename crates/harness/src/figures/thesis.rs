//! The thesis's computed figures.

use anyhow::Result;
use data_gen::{Noise, uniform};
use fnn_model::{Activation, Loss, Matrix, Network, Objective, Quasinorm, Risk};
use gd_solver::{GradientDescent, StepRule};
use plotters::chart::SeriesLabelPosition::{UpperLeft, UpperMiddle};
use prox_solver::ProximalPoint;

use crate::bounds::{iterations, record};
use crate::chart::{Chart, Mark, draw, surface};

pub(super) fn figures() -> Result<Vec<(&'static str, String)>> {
    let [far, near, trace] =
        [descent("3.2", 40.0, 0.0)?, descent("3.3", 2.0, 0.0)?, descent("3.6", 2.0, 1e-4)?];
    Ok(vec![
        ("losses", draw(&losses()?)?),
        ("robustness", draw(&[lines()?, constants()?])?),
        ("square-root", draw(&[newton()?, far.0, near.0, near.1("3.4"), trace.0, trace.1("3.7")])?),
        ("risk-surface", neuron()?),
    ])
}

fn power(p: f64) -> Result<Quasinorm> {
    Ok(Quasinorm::new(p)?.smoothing(0.0)?)
}

fn losses() -> Result<[Chart; 2]> {
    let mut values = Chart::new("2.2: the loss", "r", "|r|^p").legend(UpperMiddle);
    let mut densities = Chart::new("2.3: the noise that it assumes (η = 1)", "r", "density");
    for p in [2.0, 1.0, 0.75, 0.5] {
        let (loss, name) = (power(p)?, format!("p = {p}"));
        values = values.curve(&name, (-2.0, 2.0), |r| loss.value(r));
        densities = densities.curve(&name, (-4.0, 4.0), |r| {
            p / (2.0 * libm::tgamma(1.0 / p)) * libm::exp(-loss.value(r))
        });
    }
    Ok([values, densities])
}

fn lines() -> Result<Chart> {
    let x: Vec<f64> = uniform(5.0, 1).take(100).map(|x| x + 5.0).collect();
    let mut y: Vec<f64> = x.iter().map(|x| 3.0 * x).collect();
    Noise::misplaced_decimal().apply(&mut y, 1, 2);
    let mut chart = Chart::new("2.4: lines fitted to y = 3x", "x", "y").legend(UpperLeft).add(
        "",
        Mark::Dots,
        x.iter().copied().zip(y.iter().copied()),
    );
    let (line, mut u) = (Network::new(&[1, 1])?, vec![0.0; 2]);
    for p in [2.0, 1.0, 0.5] {
        let mut risk =
            Risk::new(&line, Matrix::column(&x), Matrix::column(&y), Quasinorm::new(p)?)?;
        u = ProximalPoint::new().minimize(&mut risk, u)?.point;
        chart = chart.add(
            &format!("p = {p}: slope {:.2}", u[0]),
            Mark::Line,
            [0.0, 10.0].map(|x| (x, u[0] * x + u[1])),
        );
    }
    Ok(chart)
}

fn constants() -> Result<Chart> {
    [2.0, 1.0, 0.5, 0.1].into_iter().try_fold(
        Chart::new("4.3: the risk of a constant, on 2.5, 5 and 6", "u", "mean of |u − c|^p"),
        |chart, p| {
            let loss = power(p)?;
            Ok(chart.legend(UpperMiddle).curve(&format!("p = {p}"), (2.0, 7.0), |u| {
                [2.5, 5.0, 6.0].iter().map(|c| loss.value(u - c) / 3.0).sum()
            }))
        },
    )
}

fn newton() -> Result<Chart> {
    let root = power(0.5)?;
    // The curvature of |u|^p is (p − 1) times its weight.
    let iterates =
        std::iter::successors(Some(2.0), |&u| Some(u - root.slope(u) / (-0.5 * root.weight(u))));
    let chart = Chart::new("3.1: Newton's method on √|u|, from 2", "u", "f")
        .legend(UpperLeft)
        .curve("", (-20.0, 180.0), |u| root.value(u));
    Ok(chart.add("iterates", Mark::Dots, iterates.take(5).map(|u| (u, root.value(u)))))
}

/// The iterates on the function, and a maker of the chart of their sequence.
fn descent(
    number: &str,
    start: f64,
    smoothing: f64,
) -> Result<(Chart, impl FnOnce(&str) -> Chart + use<>)> {
    let (root, mut visits) = (Quasinorm::new(0.5)?.smoothing(smoothing)?, Vec::new());
    let mut objective =
        gd_solver::objective(1, |u| root.value(u[0]), |u, gradient| gradient[0] = root.slope(u[0]));
    let solver = GradientDescent::new().step_rule(StepRule::fixed(0.1)?).stop(iterations(200)?);
    solver.minimize_observed(&mut objective, [start], record(&mut visits))?;

    let reach = 1.1 * visits.iter().map(|visit| visit.point[0].abs()).fold(0.0, f64::max);
    let chart = Chart::new(
        &format!("{number}: 200 gradient steps from {start}, ε = {smoothing}"),
        "u",
        "f",
    )
    .curve("", (-reach, reach), |u| root.value(u));
    let chart = chart.add("", Mark::Dots, visits.iter().map(|visit| (visit.point[0], visit.value)));
    let sequence = move |number: &str| {
        let points = visits.iter().enumerate().map(|(t, visit)| (t as f64, visit.point[0]));
        Chart::new(&format!("{number}: the same iterates in order"), "t", "u").add(
            "",
            Mark::Line,
            points,
        )
    };
    Ok((chart, sequence))
}

fn neuron() -> Result<String> {
    let x: Vec<f64> = (-5..=5).map(f64::from).collect();
    let y = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0];
    let (neuron, loss) =
        (Network::new(&[1, 1])?.output_activation(Activation::Logistic), power(0.5)?);
    let risk =
        std::cell::RefCell::new(Risk::new(&neuron, Matrix::column(&x), Matrix::column(&y), loss)?);
    surface(
        "3.5: a logistic neuron's risk at p = 0.5, on 11 points of our own",
        30.0,
        |weight, bias| risk.borrow_mut().value(&[weight, bias]),
    )
}
