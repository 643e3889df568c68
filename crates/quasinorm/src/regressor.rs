use std::ops::ControlFlow;

use fnn_model::{Activation, Matrix, Network};
use quasinorm_loss::ScaledQuasinorm;
use quasinorm_table::{Decision, Frame};
use solver_core::driver::require;

use crate::budget::{MAX_CLASSES, MAX_INPUTS, MAX_PARAMETERS};
use crate::dataset::MIN_ROWS;
use crate::diagnosis::{Fit, Progress};
use crate::error::Error;
use crate::fit::entry::{fit_frame, fit_matrix};
use crate::model::Model;
use crate::settings::{Effort, Settings, Solver, TargetScale};

/// The settings of a fit. Whatever is not set is chosen from the training data.
///
/// ```
/// use quasinorm::{Effort, Regressor, Solver};
/// let regressor = Regressor::new().solver(Solver::Adam).hidden(&[32, 32])?.effort(Effort::Quick);
/// # Ok::<(), quasinorm::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Regressor(Settings);

impl Regressor {
    /// The fewest rows that a fit takes.
    pub const MIN_ROWS: usize = MIN_ROWS;
    /// The most inputs that a fit takes.
    pub const MAX_INPUTS: usize = MAX_INPUTS;
    /// The most classes of one target.
    pub const MAX_CLASSES: usize = MAX_CLASSES;
    /// The most parameters in one network.
    pub const MAX_PARAMETERS: usize = MAX_PARAMETERS;

    /// Nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the seed. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self(Settings { seed, ..self.0 })
    }

    /// Sets the budget.
    pub fn effort(self, effort: Effort) -> Self {
        Self(Settings { effort, ..self.0 })
    }

    /// Sets the solver.
    pub fn solver(self, solver: Solver) -> Self {
        Self(Settings { solver, ..self.0 })
    }

    /// Trains only networks with these hidden widths, each at least 1. No widths give a linear model.
    pub fn hidden(self, widths: &[usize]) -> Result<Self, Error> {
        Network::new(&[&[1], widths, &[1]].concat())?;
        Ok(Self(Settings { hidden: Some(widths.to_vec()), ..self.0 }))
    }

    /// Trains only networks with this hidden activation.
    pub fn activation(self, activation: Activation) -> Self {
        Self(Settings { activation: Some(activation), ..self.0 })
    }

    /// Sets the exponent of the loss, from −100 to 2: 2 is least squares, and 0 the Cauchy loss. No row
    /// is then set aside as wrong, so this loss alone decides. The two-stage solvers need `p > 0`.
    pub fn p(self, p: f64) -> Result<Self, Error> {
        ScaledQuasinorm::new(p)?;
        Ok(Self(Settings { p: Some(p), ..self.0 }))
    }

    /// Sets the residual, in the labels' units, at which the loss turns from a square into a power:
    /// finite and above 0. By default it follows the residuals as they shrink.
    pub fn loss_scale(self, scale: f64) -> Result<Self, Error> {
        let loss_scale = Some(require::positive("the loss's scale", scale)?);
        Ok(Self(Settings { loss_scale, ..self.0 }))
    }

    /// Adds `ridge · ‖u‖²/2` to the mean loss of the standardised data: finite and at least 0. By
    /// default Gauss-Newton follows the evidence, and Adam decays its weights. Not for Frank-Wolfe.
    pub fn ridge(self, ridge: f64) -> Result<Self, Error> {
        Ok(Self(Settings { ridge: Some(require::non_negative("the ridge", ridge)?), ..self.0 }))
    }

    /// Sets the radius of Frank-Wolfe's ℓ1 ball, finite and above 0. A smaller one gives a sparser
    /// network. The first layer's parameters count a tenth. The default is half the number of parameters.
    pub fn radius(self, radius: f64) -> Result<Self, Error> {
        Ok(Self(Settings { radius: Some(require::positive("the radius", radius)?), ..self.0 }))
    }

    /// Sets the number of random starts of Gauss-Newton, from 1 to 100. Not for the other solvers.
    pub fn restarts(self, restarts: usize) -> Result<Self, Error> {
        let is_within = (1..=100).contains(&restarts);
        require::count("the number of restarts", restarts, is_within, "from 1 to 100")?;
        Ok(Self(Settings { restarts: Some(restarts), ..self.0 }))
    }

    /// Sets one weight for each row, finite and at least 0. Only their ratios matter, and a row of
    /// weight 0 is not trained on. If a handful of rows would carry the whole fit, their weights are
    /// lowered, and a [`Finding`](crate::Finding) says so.
    pub fn weights(self, weights: impl Into<Vec<f64>>) -> Result<Self, Error> {
        let weights = weights.into();
        require::all_non_negative("a weight", &weights)?;
        Ok(Self(Settings { weights: Some(weights), ..self.0 }))
    }

    /// Sets the labels' scale.
    pub fn target_scale(self, target_scale: TargetScale) -> Self {
        Self(Settings { target_scale, ..self.0 })
    }

    /// Adds a finite value that is real wherever it stands, and never a placeholder or a stuck reading.
    pub fn valid(mut self, value: f64) -> Result<Self, Error> {
        self.0.valid.push(require::finite("a valid value", value)?);
        Ok(self)
    }

    /// Adds a reviewer's decision on the label of a `target` in a `row`, both from 0. A real label is not
    /// flagged, a wrong one is not trained on, and a correction is trained on in its place. A dozen on one
    /// kind of oddity settle the others of that kind, in new rows too.
    pub fn decision(mut self, target: usize, row: usize, decision: Decision) -> Self {
        self.0.decisions.push((target, row, decision));
        self
    }

    /// Names a column of the frame of inputs whose groups are held out whole. The errors and the
    /// intervals are then for new groups, and the column is not an input of the model.
    pub fn group(self, column: impl Into<String>) -> Self {
        Self(Settings { group: Some(column.into()), ..self.0 })
    }

    /// Names a column of the frame of inputs, of timestamps or numbers, that orders the rows. The headline
    /// error is then for later rows than were trained on; with a [group](Self::group), for later rows of new groups.
    pub fn time(self, column: impl Into<String>) -> Self {
        Self(Settings { time: Some(column.into()), is_time_hidden: false, ..self.0 })
    }

    /// As [`time`](Self::time), but the column is not an input of the model, so new rows need not have it. Not with a group.
    pub fn order_by(self, column: impl Into<String>) -> Self {
        Self(Settings { is_time_hidden: true, ..self.time(column).0 })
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
        fit_matrix(&self.0, inputs, labels, &observer)
    }

    /// Fits each column of `labels`, which are numbers or classes, to typed `inputs`. Both may have gaps, and each
    /// target is fitted to the rows that have its label. The model's [`schema`](Model::schema) describes those inputs.
    pub fn fit_frame(&self, inputs: &Frame, labels: &Frame) -> Result<Model, Error> {
        Ok(self.diagnose_frame(inputs, labels)?.model)
    }

    /// As [`fit_frame`](Self::fit_frame), and also reports the wrong rows and the error to expect.
    /// Findings count the columns of `inputs`.
    pub fn diagnose_frame(&self, inputs: &Frame, labels: &Frame) -> Result<Fit, Error> {
        self.diagnose_frame_observed(inputs, labels, |_| ControlFlow::Continue(()))
    }

    /// As [`diagnose_frame`](Self::diagnose_frame), with the observer of
    /// [`diagnose_observed`](Self::diagnose_observed).
    pub fn diagnose_frame_observed(
        &self,
        inputs: &Frame,
        labels: &Frame,
        observer: impl Fn(&Progress<'_>) -> ControlFlow<()> + Sync,
    ) -> Result<Fit, Error> {
        fit_frame(&self.0, inputs, labels, &observer)
    }
}
