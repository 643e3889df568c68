//! A new solver is one step: here, greedy coordinate descent.

use std::ops::ControlFlow;

use solver_core::driver::{Cursor, Line, Method, Step, run};
use solver_core::{Armijo, Error, Objective, Stop, objective};

struct Greedy {
    direction: Vec<f64>,
}

impl<O: Objective> Method<O> for Greedy {
    fn step(&mut self, cursor: &mut Cursor<O>, _iteration: usize) -> Result<Step, Error> {
        let gradient = cursor.gradient().iter().copied().enumerate();
        let (i, slope) =
            gradient.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).unwrap_or_default();
        self.direction.fill(0.0);
        self.direction[i] = -slope;
        let line = Line::new(&self.direction, -slope * slope, 1.0);
        let found =
            Armijo::default().search(cursor, &line, |step, u, trial| line.place(step, u, trial));
        Ok(found.map_or(Step::SearchFailed, |_| cursor.accept()))
    }
}

fn main() -> Result<(), Error> {
    let bowl = objective(
        2,
        |u| u[0] * u[0] + u[0] * u[1] + u[1] * u[1] - 3.0 * u[0],
        |u, gradient| gradient.copy_from_slice(&[2.0 * u[0] + u[1] - 3.0, u[0] + 2.0 * u[1]]),
    );
    let mut cursor = Cursor::new(bowl, vec![0.0; 2])?;
    let mut method = Greedy { direction: vec![0.0; 2] };
    let solution = run(&mut method, &mut cursor, &Stop::default(), |_| ControlFlow::Continue(()))?;
    println!("{} at {:.6?}", solution.reason, solution.point);
    Ok(())
}
