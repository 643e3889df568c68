use std::ops::ControlFlow;

use quasinorm_loss::Loss;
use solver_core::driver::{Cursor, require, run};
use solver_core::{Error, Iteration, Residuals, Solution, Stop};

use crate::Session;
use crate::method::DampedStep;
use crate::normal::NormalEquations;

/// The shape of the term that shortens a step which went too far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Damping {
    /// Each variable in proportion to its own curvature, so that their units do not matter.
    #[default]
    Scaled,
    /// All variables alike. This suits a network, whose saturated units have no curvature.
    Uniform,
}

/// Damped, reweighted Gauss-Newton under the loss `L`.
///
/// The certificate is the norm of the gradient, each entry over the root of its variable's curvature.
#[derive(Clone, Debug)]
pub struct GaussNewton<L> {
    loss: L,
    weights: Option<Vec<f64>>,
    ridge: Option<Vec<f64>>,
    damping: Damping,
    stop: Stop,
}

impl<L: Loss + Clone> GaussNewton<L> {
    /// The method under `loss`. [`Squared`](crate::Squared) gives ordinary least squares.
    pub fn new(loss: L) -> Self {
        Self {
            loss,
            weights: None,
            ridge: None,
            damping: Damping::default(),
            stop: Stop::default(),
        }
    }

    /// Sets wᵢ, one for each residual, finite and at least 0. By default all are 1.
    pub fn weights(self, weights: impl Into<Vec<f64>>) -> Result<Self, Error> {
        let weights = weights.into();
        require::all_non_negative("a weight", &weights)?;
        Ok(Self { weights: Some(weights), ..self })
    }

    /// Sets λⱼ, one for each variable, finite and at least 0. By default all are 0.
    pub fn ridge(self, ridge: impl Into<Vec<f64>>) -> Result<Self, Error> {
        let ridge = ridge.into();
        require::all_non_negative("a ridge", &ridge)?;
        Ok(Self { ridge: Some(ridge), ..self })
    }

    /// Sets the shape of the damping. The default is [`Damping::Scaled`].
    pub fn damping(self, damping: Damping) -> Self {
        Self { damping, ..self }
    }

    /// Sets when the run ends.
    pub fn stop(self, stop: Stop) -> Self {
        Self { stop, ..self }
    }

    /// Minimises the loss of `residuals` from `start`.
    pub fn minimize(
        &self,
        residuals: &mut dyn Residuals,
        start: impl Into<Vec<f64>>,
    ) -> Result<Solution, Error> {
        self.minimize_observed(residuals, start, |_| ControlFlow::Continue(()))
    }

    /// Minimises, and shows each iterate to `observer`, which may stop the run.
    pub fn minimize_observed(
        &self,
        residuals: &mut dyn Residuals,
        start: impl Into<Vec<f64>>,
        observer: impl FnMut(&Iteration<'_>) -> ControlFlow<()>,
    ) -> Result<Solution, Error> {
        let Session { mut cursor, mut method } = self.start(residuals, start)?;
        run(&mut method, &mut cursor, &self.stop, observer)
    }

    /// Sets up a run that the caller steps through. The stop rules do not apply to it.
    pub fn start<'a>(
        &'a self,
        residuals: &'a mut dyn Residuals,
        start: impl Into<Vec<f64>>,
    ) -> Result<Session<'a, L>, Error> {
        let dimension = residuals.dimension();
        require::that("the dimension", dimension as f64, dimension <= 10_000, "at most 10000")?;
        let ridge = self.ridge.clone().unwrap_or_else(|| vec![0.0; dimension]);
        require::length("the ridge", ridge.len(), dimension)?;
        if let Some(weights) = &self.weights {
            require::length("the list of weights", weights.len(), residuals.count())?;
        }
        let equations =
            NormalEquations::new(residuals, self.loss.clone(), self.weights.as_deref(), ridge);
        let cursor = Cursor::new(equations, start.into())?;
        Ok(Session { cursor, method: DampedStep::new(dimension, self.damping) })
    }
}
