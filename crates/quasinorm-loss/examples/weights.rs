//! Prints how much each loss listens to residuals of growing size.

use quasinorm_loss::{Error, Huber, Loss, ScaledQuasinorm, Squared, Tukey};

fn main() -> Result<(), Error> {
    let losses: [(&str, &dyn Loss); 6] = [
        ("squared", &Squared),
        ("Huber", &Huber::new(1.0)?),
        ("p = 0.75", &ScaledQuasinorm::new(0.75)?),
        ("Cauchy", &ScaledQuasinorm::cauchy(1.0)?),
        ("Geman-McClure", &ScaledQuasinorm::geman_mcclure(1.0)?),
        ("Tukey", &Tukey::new(4.0)?),
    ];
    let residuals = [0.0, 1.0, 3.0, 10.0, 100.0];
    println!("{:14}{residuals:8.0?}", "residual");
    for (name, loss) in losses {
        println!("{name:14}{:8.4?}", residuals.map(|r| loss.weight(r)));
    }
    Ok(())
}
