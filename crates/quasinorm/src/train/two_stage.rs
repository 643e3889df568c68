//! The thesis's recipe: least squares, and then the p-quasinorm from where that ended.

use fnn_model::{Objective, Quasinorm};
use fw_solver::{FrankWolfe, L1Ball, Projection, Stop};
use prox_solver::ProximalPoint;

use super::spell::{Run, finished};
use crate::{Error, Solver};

/// Frank-Wolfe counts the first layer's parameters in units this large. It moves only the steepest
/// parameter, and would hardly ever choose those of a sharp unit, which are large and flat.
const STRETCH: f64 = 10.0;

impl Run<'_> {
    pub(super) fn two_stages(&self, solver: Solver) -> Result<Vec<f64>, Error> {
        let (settings, units) = (self.problem.settings, self.problem.units);
        // One wild label would ruin the least-squares stage.
        let clipped: Vec<f64> =
            self.sample.labels.iter().map(|label| label.clamp(-2.0, 2.0)).collect();
        let scale = settings.loss_scale.map_or(0.05, |scale| (scale / units.scale).min(1e30));
        let robust = Quasinorm::new(settings.p.unwrap_or(0.75))?.smoothing(scale * scale)?;
        let steps = self.spell.steps;
        let stages =
            [(&clipped, Quasinorm::new(2.0)?, steps / 50), (&self.sample.labels, robust, steps)];

        let mut point = self.member.parameters.clone();
        let ball = L1Ball::new(settings.radius.unwrap_or(0.5 * point.len() as f64))?;
        let stretch = if solver == Solver::FrankWolfe { STRETCH } else { 1.0 };
        let first_layer = self.member.network.layout().next().map_or(0, |(_, biases)| biases.end);
        point[..first_layer].iter_mut().for_each(|u| *u /= stretch);
        for (labels, loss, steps) in stages {
            let (risk, stop) = (self.risk(labels, loss)?, Stop::default().max_gradients(steps));
            let mut risk = Stretched { risk, first_layer, stretch, parameters: point.clone() };
            point = finished(if solver == Solver::FrankWolfe {
                ball.project(&mut point);
                let solver = FrankWolfe::new(ball).pairwise().stop(stop);
                solver.minimize_observed(&mut risk, point, self.observer())
            } else {
                let solver = ProximalPoint::new().max_inner_iterations(30)?.stop(stop);
                solver.minimize_observed(&mut risk, point, self.observer())
            })?;
        }
        point[..first_layer].iter_mut().for_each(|u| *u *= stretch);
        Ok(point)
    }
}

/// The risk, with the first layer's parameters in units of `stretch`.
struct Stretched<O> {
    risk: O,
    first_layer: usize,
    stretch: f64,

    parameters: Vec<f64>,
}

impl<O> Stretched<O> {
    fn place(&mut self, point: &[f64]) {
        self.parameters.copy_from_slice(point);
        self.parameters[..self.first_layer].iter_mut().for_each(|u| *u *= self.stretch);
    }
}

impl<O: Objective> Objective for Stretched<O> {
    fn dimension(&self) -> usize {
        self.parameters.len()
    }

    fn value(&mut self, point: &[f64]) -> f64 {
        self.place(point);
        self.risk.value(&self.parameters)
    }

    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) {
        self.place(point);
        self.risk.gradient(&self.parameters, gradient);
        gradient[..self.first_layer].iter_mut().for_each(|slope| *slope *= self.stretch);
    }
}
