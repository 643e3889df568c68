//! The labels are the inputs: points on a curve in space pass through a single unit.

use fnn_model::{Matrix, Network, Quasinorm, Risk};
use prox_solver::{ProximalPoint, Stop};

fn main() -> Result<(), fnn_model::Error> {
    let curve = (0..100).map(|i| f64::from(i) / 50.0 - 1.0).flat_map(|t| [t, t * t, t * t * t]);
    let values: Vec<f64> = curve.collect();
    let points = Matrix::row_major(&values, 100, 3)?;

    let network = Network::new(&[3, 6, 1, 6, 3])?;
    let mut risk = Risk::new(&network, points, points, Quasinorm::new(1.0)?)?;
    let solver = ProximalPoint::new().stop(Stop::default().max_iterations(20));
    let solution = solver.minimize(&mut risk, network.initial_parameters(1))?;

    let rebuilt = network.predict(&solution.point, points)?;
    let error: f64 = rebuilt.iter().zip(&values).map(|(a, b)| (a - b).abs()).sum();
    println!("mean error of a rebuilt coordinate: {:.4}", error / 300.0);
    Ok(())
}
