//! Fills in a matrix of rank two from a third of its entries.
//!
//! `cargo run --release -p fw-solver --features nuclear --example matrix_completion`

use fw_solver::{Error, FrankWolfe, NuclearBall, Stop, objective};

const ROWS: usize = 40;
const COLUMNS: usize = 30;
/// About the sum of the true matrix's singular values. On real data, choose it on held-out entries.
const RADIUS: f64 = 34.5;

fn truth(index: usize) -> f64 {
    let (row, column) = ((index / COLUMNS) as f64, (index % COLUMNS) as f64);
    libm::sin(0.7 * row + 1.3 * column)
}

fn main() -> Result<(), Error> {
    let is_seen = |&index: &usize| libm::sin((index * index) as f64) > 0.5;
    let (seen, hidden): (Vec<usize>, Vec<usize>) = (0..ROWS * COLUMNS).partition(is_seen);
    let squares = |matrix: &[f64], entries: &[usize]| -> f64 {
        entries.iter().map(|&i| (matrix[i] - truth(i)) * (matrix[i] - truth(i))).sum()
    };
    let mut misfit = objective(
        ROWS * COLUMNS,
        |matrix| 0.5 * squares(matrix, &seen),
        |matrix, gradient| {
            gradient.fill(0.0);
            seen.iter().for_each(|&i| gradient[i] = matrix[i] - truth(i));
        },
    );

    let ball = NuclearBall::new((ROWS, COLUMNS), RADIUS)?;
    let solver = FrankWolfe::new(ball).stop(Stop::default().max_iterations(1000));
    let zero = vec![0.0; ROWS * COLUMNS];
    let solution = solver.minimize(&mut misfit, &zero[..])?;
    let error = (squares(&solution.point, &hidden) / squares(&zero, &hidden)).sqrt();
    println!(
        "{} entries seen; the {} others are off by {:.1}%",
        seen.len(),
        hidden.len(),
        100.0 * error
    );
    Ok(())
}
