//! Two-stage training: least squares, and then p = 0.75, on a sine with every fifth label wrong.

use fnn_model::{Matrix, Network, Quasinorm, Risk};
use prox_solver::{ProximalPoint, Stop};

fn main() -> Result<(), fnn_model::Error> {
    let x: Vec<f64> = (0..200).map(|i| f64::from(i) / 40.0 - 2.5).collect();
    let truth: Vec<f64> = x.iter().map(|&x| libm::sin(x)).collect();
    let mut y = truth.clone();
    y.iter_mut().step_by(5).for_each(|label| *label += 4.0);

    let network = Network::new(&[1, 6, 1])?;
    let solver = ProximalPoint::new().stop(Stop::default().max_iterations(8));
    let mut parameters = network.initial_parameters(1);
    for p in [2.0, 0.75] {
        let mut risk =
            Risk::new(&network, Matrix::column(&x), Matrix::column(&y), Quasinorm::new(p)?)?;
        parameters = solver.minimize(&mut risk, parameters)?.point;
        let predicted = network.predict(&parameters, Matrix::column(&x))?;
        let error: f64 = predicted.iter().zip(&truth).map(|(a, b)| (a - b).abs()).sum();
        println!("p = {p}: mean error {:.4}", error / 200.0);
    }
    Ok(())
}
