//! The kinds of model that compete for a share of the blend. One file each, and one list: `chosen`.

mod adam;
mod constant;
mod design;
mod ensemble;
mod linear;
mod newton;
mod relevance;
mod round;
mod sparse;
mod trees;
mod trimmed;
mod two_stage;

use adam::{Adam, Style};
pub(crate) use constant::held_out_medians;
pub(crate) use design::{Design, Feature, Transform};
pub(crate) use ensemble::{AdamNetwork, Dense, DenseNetwork, Ensemble};
pub(crate) use relevance::Relevance;
pub(crate) use round::{NEARLY_EXACT, Phase, Round};
pub(crate) use trees::{Binning, pilot_trees};

use crate::{Activation, Error, Regressor, Solver};

/// A kind of model, and what it remembers from round to round.
pub(crate) trait Family: Send + Sync {
    /// Whether it needs to see what the families before it have found in this phase. If not, it
    /// trains beside them.
    fn waits(&self, _: Phase) -> bool {
        true
    }

    /// Trains one member for each fold, if the family has work to do in this round's phase.
    fn cross_validate(&mut self, round: &Round<'_>) -> Result<Option<Candidate>, Error>;

    /// Turns a candidate that has won this `share` of the blend into a part of the final model,
    /// which has seen every row.
    fn finish(&self, round: &Round<'_>, ensemble: Ensemble, share: f64) -> Result<Ensemble, Error>;
}

/// What a round of training gave.
pub(crate) struct Candidate {
    /// `None` if the predictions are only an estimate of held-out ones. They may then help to judge
    /// the rows for a while, but never reach the final blend or a reported figure.
    pub(crate) ensemble: Option<Ensemble>,
    /// Each row's prediction, by a member that did not train on it.
    pub(crate) held_out: Vec<f64>,
    /// Which inputs matter, if the family has found that out.
    pub(crate) relevance: Option<Relevance>,
}

impl Candidate {
    fn new(ensemble: Ensemble, held_out: Vec<f64>) -> Self {
        Self { ensemble: Some(ensemble), held_out, relevance: None }
    }
}

/// Up to this many parameters, Gauss-Newton trains a given network better than Adam does.
const MOST_NEWTON_PARAMETERS: usize = 500;

/// The families that the settings allow, the simplest first, for a table with this many inputs.
pub(crate) fn chosen(settings: &Regressor, inputs: usize) -> Result<Vec<Box<dyn Family>>, Error> {
    let Regressor { solver, activation, restarts, .. } = *settings;
    if inputs == 0 {
        return Ok(vec![Box::new(linear::Linear::complete())]);
    }
    if let Solver::Proximal | Solver::FrankWolfe = solver {
        return Ok(vec![Box::new(two_stage::TwoStage)]);
    }
    if let Some(hidden) = &settings.hidden {
        let size = DenseNetwork::new(inputs, hidden, Activation::Tanh)?.parameters.len();
        let is_smooth_and_small =
            size <= MOST_NEWTON_PARAMETERS && activation != Some(Activation::Relu);
        let suits_newton = hidden.is_empty() || restarts.is_some() || is_smooth_and_small;
        let family: Box<dyn Family> = match solver {
            Solver::Adam => Box::new(Adam::new(Style::Given)),
            Solver::Auto if !suits_newton => Box::new(Adam::new(Style::Given)),
            _ if hidden.is_empty() => Box::new(linear::Linear::complete()),
            _ => Box::new(newton::Given::new(hidden)),
        };
        return Ok(vec![family]);
    }

    // A given activation asks for networks, and for nothing else.
    let is_free = solver == Solver::Auto && activation.is_none();
    let list: [(bool, Box<dyn Family>); 8] = [
        (is_free, Box::new(constant::Constant)),
        (is_free || solver == Solver::GaussNewton, Box::new(linear::Linear::screened())),
        (is_free, Box::new(sparse::Sparse)),
        (is_free || solver == Solver::Trees, Box::new(trees::Trees::default())),
        (matches!(solver, Solver::Auto | Solver::Adam), Box::new(Adam::new(Style::Stepped))),
        (matches!(solver, Solver::Auto | Solver::Adam), Box::new(Adam::new(Style::Smooth))),
        (is_free, Box::new(Adam::new(Style::Gentle))),
        (matches!(solver, Solver::Auto | Solver::GaussNewton), Box::new(newton::Grown::default())),
    ];
    Ok(list.into_iter().filter(|(is_allowed, _)| *is_allowed).map(|(_, family)| family).collect())
}

/// The one family for labels that are all equal.
pub(crate) fn constant() -> Vec<Box<dyn Family>> {
    vec![Box::new(constant::Constant)]
}

/// A linear fit to all the rows, which is too stiff to memorise any of them.
pub(crate) fn linear_fit(round: &Round<'_>) -> Result<Ensemble, Error> {
    linear::Linear::screened().finish(round, Ensemble::Constant(0.0), 1.0)
}
