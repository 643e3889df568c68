//! One iteration of a descent method.

use solver_core::driver::vector::{combine, dot, norm, scale, set_scaled};
use solver_core::driver::{Cursor, Line, Method, Step, require};
use solver_core::sets::{L1Ball, L2Ball, LInfBall, LinearOracle};
use solver_core::{Error, Objective};

use crate::descent::{Geometry, Rule};
use crate::{GradientDescent, Norm};

pub(crate) struct Iterate<'a> {
    solver: &'a GradientDescent,
    /// The move per unit of step size.
    direction: Vec<f64>,
    /// Under a projection, the move behind the certificate.
    scratch: Vec<f64>,
    /// η, or 0 before the first search.
    step_size: f64,
}

impl<'a> Iterate<'a> {
    pub(crate) fn new(solver: &'a GradientDescent, dimension: usize) -> Self {
        Self {
            solver,
            direction: vec![0.0; dimension],
            scratch: vec![0.0; dimension],
            step_size: 0.0,
        }
    }

    fn choose_step_size(&self, cursor: &Cursor<impl Objective>, t: usize) -> Result<f64, Error> {
        let steepness = cursor.gradient_norm();
        let step_size = match &self.solver.step_rule.0 {
            Rule::Armijo(_) if self.step_size > 0.0 => 2.0 * self.step_size,
            // A first guess from whatever has a scale: the fall to f = 0, or the size of u.
            Rule::Armijo(_) => {
                let distance = (cursor.value().abs() / steepness).max(norm(cursor.point()));
                (if distance > 0.0 { distance } else { 1.0 }) / norm(&self.direction)
            }
            Rule::Scheduled(sizes) => {
                require::non_negative("the step size", sizes.at(t, cursor.initial_value()))?
            }
            Rule::Relative(rate) => {
                2.0 * rate * require::non_negative("the objective", cursor.value())?
                    / steepness
                    / steepness
            }
        };
        Ok(if step_size.is_finite() && step_size > 0.0 { step_size } else { f64::MIN_POSITIVE })
    }
}

/// The steepest direction of length 1 is the answer of the unit ball's oracle.
fn steepest(norm: Norm, gradient: &[f64], direction: &mut [f64]) -> Result<(), Error> {
    match norm {
        Norm::L1 => L1Ball::new(1.0)?.minimize_linear(gradient, 0.0, direction),
        Norm::L2 => L2Ball::new(1.0)?.minimize_linear(gradient, 0.0, direction),
        Norm::LInf => LInfBall::new(1.0)?.minimize_linear(gradient, 0.0, direction),
    }
    direction.iter_mut().zip(gradient).filter(|(_, g)| **g == 0.0).for_each(|(d, _)| *d = 0.0);
    Ok(())
}

impl<O: Objective> Method<O> for Iterate<'_> {
    fn certificate(&mut self, cursor: &Cursor<O>, t: usize) -> Result<f64, Error> {
        let (point, gradient) = (cursor.point(), cursor.gradient());
        match self.solver.geometry {
            Geometry::Euclidean | Geometry::Projected(_) => {
                set_scaled(&mut self.direction, -1.0, gradient)
            }
            Geometry::Normalized(norm) => steepest(norm, gradient, &mut self.direction)?,
            Geometry::Penalized(norm) => {
                steepest(norm, gradient, &mut self.direction)?;
                let dual_norm = -dot(gradient, &self.direction);
                scale(&mut self.direction, dual_norm);
            }
        }
        self.step_size = self.choose_step_size(cursor, t)?;

        let Geometry::Projected(set) = &self.solver.geometry else {
            return Ok(cursor.gradient_norm());
        };
        let projected_move = |step_size: f64, output: &mut [f64]| {
            combine(output, point, -step_size, gradient);
            set.project(output);
            output.iter_mut().zip(point).for_each(|(d, u)| *d = (*d - u) / step_size);
            norm(output)
        };
        // A very long step is cut short by the set, and a very short one is lost in rounding. So the
        // certificate has a step of its own: a hundredth of the size of the point, or of the move.
        let reach =
            (self.step_size * projected_move(self.step_size, &mut self.direction)).max(norm(point));
        let own_step = (0.01 * reach / cursor.gradient_norm()).clamp(f64::MIN_POSITIVE, f64::MAX);
        Ok(if cursor.gradient_norm() > 0.0 {
            projected_move(own_step, &mut self.scratch)
        } else {
            0.0
        })
    }

    fn is_at_rounding(&mut self, cursor: &mut Cursor<O>) -> bool {
        match &self.solver.geometry {
            Geometry::Projected(set) => {
                cursor.has_rounded_gradient(Some(&self.scratch), |trial| set.project(trial))
            }
            _ => cursor.has_rounded_gradient(None, |_| {}),
        }
    }

    fn step(&mut self, cursor: &mut Cursor<O>, _t: usize) -> Result<Step, Error> {
        let line =
            Line::new(&self.direction, dot(cursor.gradient(), &self.direction), self.step_size);
        let place = |step, point: &[f64], trial: &mut [f64]| {
            line.place(step, point, trial);
            if let Geometry::Projected(set) = &self.solver.geometry {
                // The segment is feasible; this only undoes rounding.
                set.project(trial);
            }
        };
        if let Rule::Armijo(search) = &self.solver.step_rule.0 {
            let found = search.search(cursor, &line, place);
            self.step_size = found.unwrap_or(0.0);
            return Ok(found.map_or(Step::SearchFailed, |_| cursor.accept()));
        }
        cursor.probe(|point, trial| place(line.first_step, point, trial));
        Ok(cursor.accept())
    }
}
