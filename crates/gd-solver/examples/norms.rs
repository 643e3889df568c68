//! Steepest descent in three norms, down a narrow valley.

use gd_solver::{Error, GradientDescent, Norm, objective};

fn main() -> Result<(), Error> {
    let mut valley = objective(
        2,
        |u| u[0] * u[0] + 50.0 * u[1] * u[1],
        |u, gradient| gradient.copy_from_slice(&[2.0 * u[0], 100.0 * u[1]]),
    );
    for norm in [Norm::L1, Norm::L2, Norm::LInf] {
        let solution = GradientDescent::penalized(norm).minimize(&mut valley, [3.0, 1.0])?;
        println!("{norm:?}: {} after {} iterations", solution.reason, solution.iterations);
    }
    Ok(())
}
