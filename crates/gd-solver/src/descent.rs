//! The settings of the descent methods.

use std::fmt::Debug;
use std::ops::ControlFlow;
use std::sync::Arc;

use solver_core::driver::{Cursor, require, run};
use solver_core::sets::{Membership, Projection};
use solver_core::{Armijo, Error, Iteration, Objective, Schedule, Solution, Stop};

use crate::method::Iterate;

/// The norm in which a direction is steepest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Norm {
    /// Moves one coordinate at a time.
    L1,
    /// Moves against the gradient.
    L2,
    /// Moves against the gradient's signs.
    LInf,
}

/// How the step size η is chosen.
#[derive(Clone, Debug)]
pub struct StepRule(pub(crate) Rule);

#[derive(Clone, Debug)]
pub(crate) enum Rule {
    Armijo(Armijo),
    Scheduled(Schedule),
    Relative(f64),
}

impl StepRule {
    /// Backtracking from twice the last step size.
    pub fn armijo(search: Armijo) -> Self {
        Self(Rule::Armijo(search))
    }

    /// Always this η, finite and above 0.
    pub fn fixed(step_size: f64) -> Result<Self, Error> {
        Ok(Self::scheduled(Schedule::constant(require::positive("the step size", step_size)?)?))
    }

    /// The caller's ηₜ, at least 0.
    pub fn scheduled(step_sizes: Schedule) -> Self {
        Self(Rule::Scheduled(step_sizes))
    }

    /// `η = 2λf/‖∇f‖²` for a rate λ above 0 and `f ≥ 0`: long steps where f is flat, and short ones
    /// where it is steep. In one dimension it is a Gauss-Newton step on `√f`, scaled by λ.
    pub fn relative(rate: f64) -> Result<Self, Error> {
        Ok(Self(Rule::Relative(require::positive("the rate", rate)?)))
    }
}

pub(crate) trait Set: Projection + Membership + Debug + Send + Sync {}
impl<S: Projection + Membership + Debug + Send + Sync> Set for S {}

#[derive(Clone, Debug)]
pub(crate) enum Geometry {
    Euclidean,
    Normalized(Norm),
    Penalized(Norm),
    Projected(Arc<dyn Set>),
}

/// Gradient descent and its variants.
///
/// The certificate is `‖∇f‖`; on a set it is the length of a short projected step, over its η.
///
/// ```
/// use gd_solver::{GradientDescent, Norm, StepRule};
/// let sign_descent = GradientDescent::normalized(Norm::LInf).step_rule(StepRule::fixed(0.01)?);
/// # Ok::<(), gd_solver::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct GradientDescent {
    pub(crate) geometry: Geometry,
    pub(crate) step_rule: StepRule,
    stop: Stop,
}

impl Default for GradientDescent {
    fn default() -> Self {
        Self::new()
    }
}

impl GradientDescent {
    /// Steps of `−η∇f`.
    pub fn new() -> Self {
        let step_rule = StepRule::armijo(Armijo::default());
        Self { geometry: Geometry::Euclidean, step_rule, stop: Stop::default() }
    }

    /// Steepest descent with steps of length η in `norm`.
    pub fn normalized(norm: Norm) -> Self {
        Self { geometry: Geometry::Normalized(norm), ..Self::new() }
    }

    /// Steepest descent with steps that minimise `⟨∇f, d⟩ + ‖d‖²/(2η)` in `norm`.
    pub fn penalized(norm: Norm) -> Self {
        Self { geometry: Geometry::Penalized(norm), ..Self::new() }
    }

    /// Steps of `−η∇f`, projected onto `set`. The start must be in the set.
    pub fn projected(set: impl Projection + Membership + Debug + Send + Sync + 'static) -> Self {
        Self { geometry: Geometry::Projected(Arc::new(set)), ..Self::new() }
    }

    /// Sets how η is chosen. The default is [`StepRule::armijo`].
    pub fn step_rule(self, step_rule: StepRule) -> Self {
        Self { step_rule, ..self }
    }

    /// Sets when the run ends.
    pub fn stop(self, stop: Stop) -> Self {
        Self { stop, ..self }
    }

    /// Minimises `objective` from `start`.
    pub fn minimize(
        &self,
        objective: &mut dyn Objective,
        start: impl Into<Vec<f64>>,
    ) -> Result<Solution, Error> {
        self.minimize_observed(objective, start, |_| ControlFlow::Continue(()))
    }

    /// Minimises, and shows each iterate to `observer`, which may stop the run.
    pub fn minimize_observed(
        &self,
        objective: &mut dyn Objective,
        start: impl Into<Vec<f64>>,
        observer: impl FnMut(&Iteration<'_>) -> ControlFlow<()>,
    ) -> Result<Solution, Error> {
        let start = start.into();
        if let Geometry::Projected(set) = &self.geometry {
            set.check_start(&start)?;
        }
        let mut cursor = Cursor::new(objective, start)?;
        run(&mut Iterate::new(self, cursor.point().len()), &mut cursor, &self.stop, observer)
    }
}
