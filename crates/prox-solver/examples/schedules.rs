//! Algorithm 2 with a growing γ on a robust location problem, watched by an observer.

use std::ops::ControlFlow;

use prox_solver::{Error, ProximalPoint, Schedule, objective};

fn main() -> Result<(), Error> {
    let readings = [4.9, 5.0, 5.2, 5.1, 60.0];
    let length = |residual: f64| (residual * residual + 0.01).sqrt();
    let mut distance = objective(
        1,
        |u| readings.iter().map(|y| length(u[0] - y)).sum(),
        |u, gradient| gradient[0] = readings.iter().map(|y| (u[0] - y) / length(u[0] - y)).sum(),
    );
    let solver = ProximalPoint::inexact(Schedule::geometric(0.5, 2.0)?);
    let solution = solver.minimize_observed(&mut distance, [40.0], |iteration| {
        println!(
            "{:2}  u = {:9.6}  f = {:.6}",
            iteration.index, iteration.point[0], iteration.value
        );
        ControlFlow::Continue(())
    })?;
    println!("{}", solution.reason);
    Ok(())
}
