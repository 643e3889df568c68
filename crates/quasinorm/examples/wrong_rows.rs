//! Finds the wrong labels of a generated table, and predicts with an interval.

use data_gen::{Network, Teacher};
use quasinorm::Regressor;

fn main() -> Result<(), quasinorm::Error> {
    let problem = Teacher::new(Network::new(&[2, 10, 1])?).generate(1)?;
    let fit = Regressor::new().diagnose(problem.train.inputs(), problem.train.labels())?;

    let flagged = &fit.targets[0].outliers;
    let found = flagged.iter().filter(|&&row| problem.corrupted[row]).count();
    println!("{} rows are flagged, and {found} of them are wrong", flagged.len());
    println!("expected error: {:.4}", fit.targets[0].expected_error);

    let (lower, upper) = fit.model.predict_interval(problem.test.inputs(), 0.9)?[0];
    println!("{:.3} is predicted as {lower:.3} to {upper:.3}", problem.test.label_values()[0]);
    Ok(())
}
