//! A logistic output, rounded, tells whether a point is in a disc. One label in nine is flipped.

use fnn_model::{Activation, Matrix, Network, Quasinorm, Risk};
use prox_solver::{ProximalPoint, Stop};

fn main() -> Result<(), fnn_model::Error> {
    let grid: Vec<f64> =
        (0..400).flat_map(|i| [i / 20, i % 20]).map(|k| f64::from(k) / 5.0 - 1.9).collect();
    let truth: Vec<f64> =
        grid.chunks(2).map(|x| f64::from(x[0] * x[0] + x[1] * x[1] < 2.0)).collect();
    let mut labels = truth.clone();
    labels.iter_mut().step_by(9).for_each(|label| *label = 1.0 - *label);
    let points = Matrix::row_major(&grid, 400, 2)?;

    let network = Network::new(&[2, 5, 1])?.output_activation(Activation::Logistic);
    let solver = ProximalPoint::new().stop(Stop::default().max_iterations(10));
    let mut parameters = network.initial_parameters(1);
    for p in [2.0, 0.75] {
        let risk = Risk::new(&network, points, Matrix::column(&labels), Quasinorm::new(p)?)?;
        parameters =
            solver.minimize(&mut risk.penalty(1e-4, Quasinorm::new(2.0)?)?, parameters)?.point;
        let predicted = network.predict(&parameters, points)?;
        let right = predicted.iter().zip(&truth).filter(|(a, b)| a.round() == **b).count();
        println!("p = {p}: {right} of 400 points are classified rightly");
    }
    Ok(())
}
