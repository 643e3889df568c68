//! Recovers 3 coefficients out of 200 from 60 measurements, by least squares over an ℓ1 ball.

use fw_solver::{Error, FrankWolfe, L1Ball, objective};

fn main() -> Result<(), Error> {
    let (rows, columns) = (60, 200);
    let design: Vec<f64> = (0..rows * columns).map(|i| libm::sin((i * i) as f64)).collect();
    let labels: Vec<f64> =
        design.chunks(columns).map(|x| 2.0 * x[7] - x[80] + 0.5 * x[151]).collect();
    let residual =
        |x: &[f64], y: f64, u: &[f64]| x.iter().zip(u).map(|(x, u)| x * u).sum::<f64>() - y;
    let data = || design.chunks(columns).zip(&labels);

    let mut squares = objective(
        columns,
        |u| data().map(|(x, &y)| residual(x, y, u)).map(|r| 0.5 * r * r).sum(),
        |u, gradient| {
            gradient.fill(0.0);
            for (x, &y) in data() {
                let r = residual(x, y, u);
                gradient.iter_mut().zip(x).for_each(|(g, x)| *g += r * x);
            }
        },
    );
    let solver = FrankWolfe::new(L1Ball::new(3.4)?).pairwise();
    let solution = solver.minimize(&mut squares, vec![0.0; columns])?;

    println!(
        "{} after {} iterations, gap {:?}",
        solution.reason, solution.iterations, solution.certificate
    );
    for (index, coefficient) in solution.point.iter().enumerate().filter(|(_, u)| **u != 0.0) {
        println!("u[{index}] = {coefficient:.3}");
    }
    Ok(())
}
