//! What the caller's settings imply. They are resolved here, once, and nothing later reads them.

use fnn_model::Activation;
use quasinorm_judge::Rules;

use crate::error::{Error, Result};
use crate::settings::{Effort, Settings, Solver, TargetScale};

pub(crate) struct Policy {
    pub(crate) seed: u64,
    pub(crate) effort: Effort,
    pub(crate) roster: Roster,
    pub(crate) loss: GivenLoss,
    /// The activation of every hidden layer, and the number of Gauss-Newton's starts, if they are given.
    pub(crate) activation: Option<Activation>,
    pub(crate) restarts: Option<usize>,
    /// It is `Auto` only if the fit may choose.
    pub(crate) scale: TargetScale,
    /// Whether rows that look wrong lose their weight. If not, the caller's loss alone decides what they count for.
    pub(crate) sets_rows_aside: bool,
    /// What the judge is told.
    pub(crate) rules: Rules,
}

/// The learners that may train.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Roster {
    /// The plan chooses among these, and their shapes.
    Open(Allowed),
    /// A linear model of every input.
    Line,
    /// Networks with these hidden widths. If the solver is `Auto`, their size decides it.
    Given { hidden: Vec<usize>, solver: Solver },
    /// A network under a sharpening quasinorm, by this one of the thesis's methods.
    Thesis { hidden: Option<Vec<usize>>, solver: Solver, radius: Option<f64> },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Allowed {
    /// The constant and the lasso, which no solver asks for by name.
    pub(crate) baselines: bool,
    pub(crate) linear: bool,
    pub(crate) trees: bool,
    pub(crate) adam: bool,
    pub(crate) grown: Grow,
}

/// When the folds get networks that Gauss-Newton has grown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Grow {
    #[default]
    Never,
    IfPromising,
    Always,
}

/// The parts of the objective that the caller has set. A learner chooses the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct GivenLoss {
    pub(crate) exponent: Option<f64>,
    /// In the units of the labels that it goes with.
    pub(crate) scale: Option<f64>,
    pub(crate) ridge: Option<f64>,
}

impl Policy {
    /// It refuses a setting that means nothing to the solver.
    pub(crate) fn resolve(settings: &Settings) -> Result<Self> {
        check(settings)?;
        let Settings { p: exponent, loss_scale: scale, ridge, .. } = *settings;
        let has_own_loss = exponent.is_some();
        let is_line = settings.hidden.as_ref().is_some_and(Vec::is_empty);
        // A loss or a line that is asked for is meant in the labels' own units.
        let is_in_own_units = has_own_loss || scale.is_some() || is_line;
        Ok(Self {
            seed: settings.seed,
            effort: settings.effort,
            roster: roster(settings),
            loss: GivenLoss { exponent, scale, ridge },
            activation: settings.activation,
            restarts: settings.restarts,
            scale: match settings.target_scale {
                TargetScale::Auto if is_in_own_units => TargetScale::Linear,
                given => given,
            },
            sets_rows_aside: !has_own_loss,
            rules: Rules {
                valid: settings.valid.clone(),
                takes_labels_as_given: has_own_loss,
                is_line,
                ..Rules::default()
            },
        })
    }

    /// Whether the caller has left the kind of model, and its loss, to the fit.
    pub(crate) fn chooses_the_model(&self) -> bool {
        self.sets_rows_aside && matches!(self.roster, Roster::Open(allowed) if allowed.baselines)
    }
}

fn roster(settings: &Settings) -> Roster {
    let Settings { solver, activation, restarts, radius, .. } = *settings;
    let none = Allowed::default();
    let grown = if restarts.is_some() { Grow::Always } else { Grow::IfPromising };
    match (solver, settings.hidden.clone()) {
        (Solver::Proximal | Solver::FrankWolfe, hidden) => {
            Roster::Thesis { hidden, solver, radius }
        }
        (Solver::Auto | Solver::GaussNewton, Some(hidden)) if hidden.is_empty() => Roster::Line,
        // Only Gauss-Newton restarts, and it needs a smooth activation.
        (Solver::Auto, Some(hidden)) if restarts.is_some() => {
            Roster::Given { hidden, solver: Solver::GaussNewton }
        }
        (Solver::Auto, Some(hidden)) if activation == Some(Activation::Relu) => {
            Roster::Given { hidden, solver: Solver::Adam }
        }
        (_, Some(hidden)) => Roster::Given { hidden, solver },
        (Solver::Trees, None) => Roster::Open(Allowed { trees: true, ..none }),
        (Solver::Adam, None) => Roster::Open(Allowed { adam: true, ..none }),
        (Solver::GaussNewton, None) => {
            Roster::Open(Allowed { linear: true, grown: Grow::Always, ..none })
        }
        // A given activation asks for networks, and for nothing else.
        (Solver::Auto, None) if activation.is_some() => {
            Roster::Open(Allowed { adam: true, grown, ..none })
        }
        (Solver::Auto, None) => {
            Roster::Open(Allowed { baselines: true, linear: true, trees: true, adam: true, grown })
        }
    }
}

fn check(settings: &Settings) -> Result<()> {
    let solver = settings.solver;
    let is_thesis = matches!(solver, Solver::Proximal | Solver::FrankWolfe);
    let takes_restarts = matches!(solver, Solver::Auto | Solver::GaussNewton);
    let is_trees = solver == Solver::Trees;
    let misfits = [
        (settings.radius.is_some() && solver != Solver::FrankWolfe, "a radius"),
        (settings.ridge.is_some() && (is_trees || solver == Solver::FrankWolfe), "a ridge"),
        (settings.restarts.is_some() && !takes_restarts, "a number of restarts"),
        (settings.p.is_some_and(|p| p <= 0.0) && is_thesis, "a p of 0 or less"),
        (settings.hidden.is_some() && is_trees, "a list of hidden layers"),
        (settings.activation.is_some() && is_trees, "an activation"),
    ];
    match misfits.into_iter().find(|(applies, _)| *applies) {
        Some((_, setting)) => Err(Error::NotApplicable { setting, solver }),
        None => Ok(()),
    }
}
