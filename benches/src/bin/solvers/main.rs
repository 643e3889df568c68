//! The Rust side of the solver comparison: `solvers FOLDER` runs each solver on NIST's files there,
//! and prints the problems and the runs as JSON.

mod dual;
mod models;
mod peers;
mod problem;

use std::cell::Cell;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use gn_solver::{Damping, GaussNewton, Squared, StopReason, residuals_from_values};
use problem::Problem;
use serde_json::{Value, json};

/// Each run is timed this often, and its least time counts.
const ROUNDS: usize = 7;
/// The peers run at each of these, so that they can be compared at the same accuracy.
const TOLERANCES: [f64; 5] = [1e-8, 1e-10, 1e-12, 1e-14, 1e-15];

type Solver = Box<dyn Fn(&Problem, &[f64]) -> (Vec<f64>, bool)>;

fn ours(
    residuals: &mut dyn gn_solver::Residuals,
    start: &[f64],
    damping: Damping,
) -> (Vec<f64>, bool) {
    match GaussNewton::new(Squared).damping(damping).minimize(residuals, start) {
        Ok(solution) => (solution.point, solution.reason == StopReason::Converged),
        Err(_) => (start.to_vec(), false),
    }
}

fn ours_by_differences(problem: &Problem, start: &[f64]) -> (Vec<f64>, bool) {
    let mut residuals = residuals_from_values(start.len(), problem.labels.len(), |point, row| {
        problem.passes[0].update(|count| count + usize::from(row == 0));
        (problem.model.value)(point, problem.inputs[row]) - problem.labels[row]
    });
    ours(&mut residuals, start, Damping::Scaled)
}

fn solvers() -> Vec<(&'static str, Option<f64>, Solver)> {
    let mut solvers: Vec<(_, _, Solver)> = vec![
        (
            "gn-solver",
            None,
            Box::new(|mut problem, start| ours(&mut problem, start, Damping::Scaled)),
        ),
        (
            "gn-solver, uniform damping",
            None,
            Box::new(|mut problem, start| ours(&mut problem, start, Damping::Uniform)),
        ),
        ("gn-solver, finite differences", None, Box::new(ours_by_differences)),
    ];
    for tolerance in TOLERANCES {
        let minpack = move |problem: &Problem, start: &[f64]| {
            peers::levenberg_marquardt(problem, start, tolerance)
        };
        let argmin =
            move |problem: &Problem, start: &[f64]| peers::argmin(problem, start, tolerance);
        solvers.push(("levenberg-marquardt", Some(tolerance), Box::new(minpack)));
        solvers.push(("argmin", Some(tolerance), Box::new(argmin)));
    }
    solvers
}

fn describe(mut problem: &Problem) -> Result<Value> {
    let mut runs = Vec::new();
    for (name, tolerance, solver) in solvers() {
        for (index, start) in problem.starts.iter().chain([&problem.certified]).enumerate() {
            let (mut point, mut claims, mut seconds) = (Vec::new(), false, f64::INFINITY);
            for _ in 0..ROUNDS {
                problem.passes.iter().for_each(|count| count.set(0));
                let clock = Instant::now();
                (point, claims) = solver(problem, start);
                seconds = seconds.min(clock.elapsed().as_secs_f64());
            }
            let [values, jacobians] = problem.passes.each_ref().map(Cell::get);
            runs.push(json!({
                "solver": name, "tolerance": tolerance, "start": index, "point": point,
                "claims": claims, "values": values, "jacobians": jacobians, "seconds": seconds,
            }));
        }
    }
    let start = &problem.starts[1];
    let (solution, _) = ours(&mut problem, start, Damping::Scaled);
    let errors = GaussNewton::new(Squared).covariance(&mut problem, &solution)?.standard_errors;
    Ok(json!({
        "name": problem.name, "inputs": problem.inputs, "labels": problem.labels, "starts": problem.starts,
        "certified": problem.certified, "certified_errors": problem.standard_errors, "errors": errors, "runs": runs,
    }))
}

fn main() -> Result<()> {
    let folder = std::env::args().nth(1).context("usage: solvers FOLDER")?;
    let mut problems = Vec::new();
    for entry in std::fs::read_dir(&folder).context(folder.clone())? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "dat") {
            problems.push(describe(
                &Problem::read(&path).with_context(|| path.display().to_string())?,
            )?);
        }
    }
    ensure!(!problems.is_empty(), "{folder} has no .dat file; name the folder with NIST's");
    println!("{}", Value::from(problems));
    Ok(())
}
