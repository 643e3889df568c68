use std::fmt;
use std::ops::ControlFlow;

use fnn_model::{Activation, Matrix, Network};
use quasinorm_loss::ScaledQuasinorm;
use solver_core::driver::require;

use crate::{Error, Fit, Model, Progress, train};

/// How much time a fit may spend. The budget is counted in arithmetic, never by a clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// About a fifth of the normal time. A small given network is quick at any effort.
    Quick,
    /// A few seconds for a thousand rows.
    #[default]
    Normal,
    /// About four times the normal time.
    Thorough,
}

/// What trains the networks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// Gauss-Newton and Adam, with their networks blended by held-out error.
    #[default]
    Auto,
    /// Damped Gauss-Newton, on networks of at most 3,000 parameters.
    GaussNewton,
    /// Adam on minibatches.
    Adam,
    /// The thesis's two stages, `p = 2` and then `p = 0.75`, by the proximal point method.
    Proximal,
    /// The same two stages by Frank-Wolfe on an ℓ1 ball, which gives sparse networks.
    FrankWolfe,
}

impl fmt::Display for Solver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Auto => "automatic",
            Self::GaussNewton => "Gauss-Newton",
            Self::Adam => "Adam",
            Self::Proximal => "proximal point",
            Self::FrankWolfe => "Frank-Wolfe",
        })
    }
}

/// How the inputs and the labels are brought to a common scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scaling {
    /// By statistics that outliers cannot spoil.
    #[default]
    Robust,
    /// Not at all: the caller has brought them to about `0 ± 1`.
    None,
}

/// The settings of a fit. Whatever is not set is chosen from the training data.
///
/// ```
/// use quasinorm::{Effort, Regressor, Solver};
/// let regressor = Regressor::new().solver(Solver::Adam).hidden(&[32, 32])?.effort(Effort::Quick);
/// # Ok::<(), quasinorm::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Regressor {
    pub(crate) seed: u64,
    pub(crate) effort: Effort,
    pub(crate) solver: Solver,
    pub(crate) scaling: Scaling,
    pub(crate) hidden: Option<Vec<usize>>,
    pub(crate) activation: Option<Activation>,
    pub(crate) p: Option<f64>,
    pub(crate) loss_scale: Option<f64>,
    pub(crate) ridge: Option<f64>,
    pub(crate) radius: Option<f64>,
    pub(crate) restarts: Option<usize>,
    pub(crate) weights: Option<Vec<f64>>,
}

impl Regressor {
    /// The fewest rows that a fit takes.
    pub const MIN_ROWS: usize = 5;
    /// The most inputs that a fit takes.
    pub const MAX_INPUTS: usize = 5000;
    /// The most parameters in one network.
    pub const MAX_PARAMETERS: usize = 1_000_000;

    /// Nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the seed. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the budget.
    pub fn effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// Sets the solver.
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Sets the scaling.
    pub fn scaling(self, scaling: Scaling) -> Self {
        Self { scaling, ..self }
    }

    /// Trains only networks with these hidden widths, each at least 1. No widths give a linear model.
    pub fn hidden(self, widths: &[usize]) -> Result<Self, Error> {
        Network::new(&[&[1], widths, &[1]].concat())?;
        Ok(Self { hidden: Some(widths.to_vec()), ..self })
    }

    /// Trains only networks with this hidden activation.
    pub fn activation(self, activation: Activation) -> Self {
        Self { activation: Some(activation), ..self }
    }

    /// Sets the exponent of the loss, from −100 to 2: 2 is least squares, and 0 the Cauchy loss. No row
    /// is then set aside as wrong, so this loss alone decides. The two-stage solvers need `p > 0`.
    pub fn p(self, p: f64) -> Result<Self, Error> {
        ScaledQuasinorm::new(p)?;
        Ok(Self { p: Some(p), ..self })
    }

    /// Sets the residual, in the labels' units, at which the loss turns from a square into a power:
    /// finite and above 0. By default it follows the residuals as they shrink.
    pub fn loss_scale(self, scale: f64) -> Result<Self, Error> {
        Ok(Self { loss_scale: Some(require::positive("the loss's scale", scale)?), ..self })
    }

    /// Adds `ridge · ‖u‖²/2` to the mean loss of the standardised data: finite and at least 0. By
    /// default Gauss-Newton follows the evidence, and Adam decays its weights. Not for Frank-Wolfe.
    pub fn ridge(self, ridge: f64) -> Result<Self, Error> {
        Ok(Self { ridge: Some(require::non_negative("the ridge", ridge)?), ..self })
    }

    /// Sets the radius of Frank-Wolfe's ℓ1 ball, finite and above 0. A smaller one gives a sparser
    /// network. The first layer's parameters count a tenth. The default is half the number of parameters.
    pub fn radius(self, radius: f64) -> Result<Self, Error> {
        Ok(Self { radius: Some(require::positive("the radius", radius)?), ..self })
    }

    /// Sets the number of random starts of Gauss-Newton, from 1 to 100. Not for the other solvers.
    pub fn restarts(self, restarts: usize) -> Result<Self, Error> {
        require::that(
            "the number of restarts",
            restarts as f64,
            (1..=100).contains(&restarts),
            "from 1 to 100",
        )?;
        Ok(Self { restarts: Some(restarts), ..self })
    }

    /// Sets one weight for each row, finite and at least 0. Only their ratios matter, and a row of
    /// weight 0 is not trained on.
    pub fn weights(self, weights: impl Into<Vec<f64>>) -> Result<Self, Error> {
        let weights = weights.into();
        require::all_non_negative("a weight", &weights)?;
        Ok(Self { weights: Some(weights), ..self })
    }

    /// Fits finite `labels`, one column for each target, to finite `inputs`.
    pub fn fit(&self, inputs: Matrix<'_>, labels: Matrix<'_>) -> Result<Model, Error> {
        Ok(self.diagnose(inputs, labels)?.model)
    }

    /// Fits, and also reports the wrong rows and the error to expect.
    pub fn diagnose(&self, inputs: Matrix<'_>, labels: Matrix<'_>) -> Result<Fit, Error> {
        self.diagnose_observed(inputs, labels, |_| ControlFlow::Continue(()))
    }

    /// As [`diagnose`](Self::diagnose). Each training step calls `observer`, from any thread, and
    /// it may end the fit with [`Error::Interrupted`].
    pub fn diagnose_observed(
        &self,
        inputs: Matrix<'_>,
        labels: Matrix<'_>,
        observer: impl Fn(&Progress<'_>) -> ControlFlow<()> + Sync,
    ) -> Result<Fit, Error> {
        let solver = self.solver;
        let two_stage = matches!(solver, Solver::Proximal | Solver::FrankWolfe);
        let misfits = [
            (self.radius.is_some() && solver != Solver::FrankWolfe, "a radius"),
            (self.ridge.is_some() && solver == Solver::FrankWolfe, "a ridge"),
            (
                self.restarts.is_some() && (two_stage || solver == Solver::Adam),
                "a number of restarts",
            ),
            (self.p.is_some_and(|p| p <= 0.0) && two_stage, "a p of 0 or less"),
        ];
        match misfits.into_iter().find(|(applies, _)| *applies) {
            Some((_, setting)) => Err(Error::NotApplicable { setting, solver }),
            None => train::fit(self, inputs, labels, &observer),
        }
    }
}
