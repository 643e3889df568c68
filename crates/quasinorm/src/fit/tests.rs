//! What the plan trains, on tables that call for one of its gates.

use std::ops::ControlFlow;
use std::sync::Mutex;

use crate::testing::columns;
use crate::{Effort, Matrix, Regressor, Solver};

/// The learners that train on `truth(x₀, x₁)` plus this much noise, in the order in which they first do.
fn trained(
    regressor: Regressor,
    inputs: usize,
    truth: fn(f64, f64) -> f64,
    noise: f64,
) -> Vec<String> {
    let x = columns(inputs + 1);
    let labels: Vec<f64> =
        (0..240).map(|row| truth(x[0][row], x[1][row]) + noise * x[inputs][row]).collect();
    let (values, stages) = (x[..inputs].concat(), Mutex::new(Vec::new()));
    let inputs = Matrix::column_major(&values, 240, inputs).unwrap();
    // On one thread, the learners of a wave start in order.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let fit = pool.install(|| {
        regressor.effort(Effort::Quick).diagnose_observed(
            inputs,
            Matrix::column(&labels),
            |progress| {
                let mut stages = stages.lock().unwrap();
                if !stages.iter().any(|stage| stage == progress.stage) {
                    stages.push(progress.stage.to_owned());
                }
                ControlFlow::Continue(())
            },
        )
    });
    fit.unwrap();
    stages.into_inner().unwrap()
}

#[test]
fn the_plan_trains_only_what_the_table_and_the_settings_call_for() {
    let (auto, plane) = (Regressor::new, |a, b| a - 2.0 * b);
    let scouts = ["quick trees", "a linear fit", "a grown network"];
    assert_eq!(trained(auto(), 2, plane, 0.0), scouts);
    assert_eq!(trained(auto(), 2, |a, b| libm::tanh(3.0 * a - b), 0.0), scouts);
    assert_eq!(
        trained(auto(), 2, plane, 1.0),
        [&scouts[..], &["boosted trees", "networks"]].concat()
    );
    assert_eq!(trained(auto(), 31, plane, 1.0)[1..3], ["a linear fit", "a sparse linear fit"]);
    assert_eq!(trained(auto(), 2, |_, _| 7.0, 0.0), ["quick trees"]);
    assert_eq!(trained(auto().solver(Solver::Trees), 2, plane, 0.0)[1..], ["boosted trees"]);
    for (widths, learner) in
        [(&[][..], "a linear fit"), (&[4], "the given network"), (&[30, 30], "networks")]
    {
        assert_eq!(trained(auto().hidden(widths).unwrap(), 2, plane, 1.0)[1..], [learner]);
    }
}
