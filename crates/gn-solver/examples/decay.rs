//! Fits an exponential decay through readings of which a fifth are wild, under two losses.

use gn_solver::{GaussNewton, ScaledQuasinorm, Squared, residuals};

fn main() -> Result<(), gn_solver::Error> {
    let mut decay = residuals(2, 50, |u, i, gradient| {
        let time = 0.1 * i as f64;
        let reading = 5.0 * libm::exp(-0.7 * time) + if i % 5 == 3 { 4.0 } else { 0.0 };
        let remaining = libm::exp(-u[1] * time);
        gradient.copy_from_slice(&[remaining, -time * u[0] * remaining]);
        u[0] * remaining - reading
    });
    println!("true     [5.000, 0.700]");
    println!("squared  {:.3?}", GaussNewton::new(Squared).minimize(&mut decay, [3.0, 1.0])?.point);
    let robust = GaussNewton::new(ScaledQuasinorm::cauchy(0.1)?);
    println!("Cauchy   {:.3?}", robust.minimize(&mut decay, [3.0, 1.0])?.point);
    Ok(())
}
