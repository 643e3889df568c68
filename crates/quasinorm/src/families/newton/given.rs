//! A network of the caller's shape.

use rayon::prelude::*;
use solver_core::driver::require;

use super::descent::step_cost;
use super::{Descent, Fitted, MOST_ROWS, Sample};
use crate::families::{
    Candidate, Dense, DenseNetwork, Design, Ensemble, Family, Phase, Round, Transform,
};
use crate::folds::Fold;
use crate::random::Stream;
use crate::{Activation, Error, Solver};

pub(crate) struct Given {
    hidden: Vec<usize>,
}

const STAGE: &str = "the given network";
/// Each step solves equations in this many unknowns.
const MOST_PARAMETERS: usize = 3000;
const DEFAULT_RESTARTS: usize = 3;
/// A descent takes what the budget affords, within these numbers of steps.
const STEP_RANGE: (f64, f64) = (25.0, 500.0);

impl Given {
    pub(crate) fn new(hidden: &[usize]) -> Self {
        Self { hidden: hidden.to_vec() }
    }

    /// The best of several random starts on a fold's rows.
    fn train(&self, round: &Round<'_>, fold: Fold, user: usize) -> Result<Dense, Error> {
        let (settings, rows) = (round.problem.settings, round.rows(fold, MOST_ROWS));
        // Categories are spelt out as far as the limit on parameters allows.
        let room = (MOST_PARAMETERS / (2 * self.hidden[0])).max(round.relevance.inputs.len());
        let design = Design::dense(round, fold, &rows, room, &Transform::Softened);
        let blank = DenseNetwork::new(
            design.width(),
            &self.hidden,
            settings.activation.unwrap_or(Activation::Tanh),
        )?;
        let size = blank.parameters.len();
        require::count(
            "the number of parameters",
            size,
            size <= MOST_PARAMETERS,
            "at most 3000 for Gauss-Newton",
        )?;

        let sample = Sample::new(round, &design, &rows);
        let descent = Descent {
            round,
            sample: &sample,
            stage: STAGE,
            loss: Descent::UNJUDGED,
            least_noise: round.least_noise,
        };
        let steps = (round.problem.budget.newton / step_cost(rows.len(), size))
            .clamp(STEP_RANGE.0, STEP_RANGE.1);
        let restarts = settings.restarts.unwrap_or(DEFAULT_RESTARTS);
        let start = |index: usize| {
            let network = blank
                .clone()
                .seeded(Stream::NewtonStart.seed(settings.seed, user * restarts + index));
            descent.descend(Fitted::start(network), 1.0, steps as usize)
        };
        let fits: Vec<Fitted> =
            (0..restarts).into_par_iter().map(start).collect::<Result<_, _>>()?;
        Ok(Dense { network: descent.best(fits)?.network, design })
    }
}

impl Family for Given {
    fn cross_validate(&mut self, round: &Round<'_>) -> Result<Option<Candidate>, Error> {
        if round.phase != Phase::Scouting {
            return Ok(None);
        }
        let members = round.each_fold(|fold| self.train(round, Fold::Without(fold), fold))?;
        round.candidate(Ensemble::Dense { solver: Solver::GaussNewton, members }).map(Some)
    }

    fn finish(&self, round: &Round<'_>, _: Ensemble, _: f64) -> Result<Ensemble, Error> {
        let member = self.train(round, Fold::All, round.problem.folds.count)?;
        Ok(Ensemble::Dense { solver: Solver::GaussNewton, members: vec![member] })
    }
}
