//! What a caller can set. `policy` resolves it into what it implies.

use std::fmt;

use fnn_model::Activation;
use quasinorm_table::Decision;

/// How much time a fit may spend. The budget is counted in arithmetic, never by a clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// About half of the normal time.
    Quick,
    /// A few seconds for a thousand rows.
    #[default]
    Normal,
    /// Several times the normal time.
    Thorough,
}

/// What trains the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// Linear fits, networks and trees, blended by held-out error.
    #[default]
    Auto,
    /// Damped Gauss-Newton, on networks of at most 3,000 parameters.
    GaussNewton,
    /// Adam on minibatches.
    Adam,
    /// One network under the quasinorm with a falling ε, by the thesis's proximal point method.
    Proximal,
    /// The same by Frank-Wolfe on an ℓ1 ball, which gives sparse networks.
    FrankWolfe,
    /// Boosted trees, and no networks.
    Trees,
}

impl fmt::Display for Solver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Auto => "automatic",
            Self::GaussNewton => "Gauss-Newton",
            Self::Adam => "Adam",
            Self::Proximal => "proximal point",
            Self::FrankWolfe => "Frank-Wolfe",
            Self::Trees => "boosting",
        })
    }
}

/// The scale on which labels are fitted and judged. Results are in the labels' own units on any scale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TargetScale {
    /// Whichever makes the held-out labels likelier. It is linear if the loss is set, or if there
    /// are no hidden layers.
    #[default]
    Auto,
    /// Labels are judged by differences.
    Linear,
    /// Labels are judged by ratios. Close to 0 the scale turns linear, so any label has a place on it.
    Log,
}

/// The settings as they were given. [`Regressor`](crate::Regressor) describes them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub(crate) seed: u64,
    pub(crate) effort: Effort,
    pub(crate) solver: Solver,
    pub(crate) hidden: Option<Vec<usize>>,
    pub(crate) activation: Option<Activation>,
    pub(crate) p: Option<f64>,
    pub(crate) loss_scale: Option<f64>,
    pub(crate) ridge: Option<f64>,
    pub(crate) radius: Option<f64>,
    pub(crate) restarts: Option<usize>,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) target_scale: TargetScale,
    pub(crate) valid: Vec<f64>,
    /// Each with its target and its row.
    pub(crate) decisions: Vec<(usize, usize, Decision)>,
    pub(crate) group: Option<String>,
    pub(crate) time: Option<String>,
    /// Whether the time only orders the rows.
    pub(crate) is_time_hidden: bool,
}
