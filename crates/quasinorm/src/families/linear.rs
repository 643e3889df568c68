//! A linear fit, with a ridge for each feature that follows the evidence.

use solver_core::driver::require;

use super::newton::{Descent, Fitted, Sample};
use super::trimmed::Regression;
use super::{Candidate, Dense, DenseNetwork, Design, Ensemble, Family, Phase, Round, Transform};
use crate::folds::Fold;
use crate::random::Stream;
use crate::statistics::{head, pick, sound_deviation};
use crate::{Activation, Error, Solver};

pub(super) struct Linear {
    /// Whether it takes every input, as the caller has asked for a linear model.
    is_complete: bool,
}

const STAGE: &str = "a linear fit";
const MOST_ROWS: usize = 10_000;
/// The most values in memory for one member.
const MOST_VALUES: usize = 4_000_000;
/// The features are limited so that one step's products, rows × features², stay under this.
const MOST_PRODUCTS: f64 = 6e6;
const LEAST_ROOM: usize = 32;
const MOST_ROOM: usize = 128;
/// Gauss-Newton's limit on parameters, less the intercept.
const COMPLETE_ROOM: usize = 2999;
/// The rows that the trimmed start looks at.
const TRIMMED_ROWS: usize = 1000;
const MOST_STEPS: usize = 40;

impl Linear {
    pub(super) fn complete() -> Self {
        Self { is_complete: true }
    }

    pub(super) fn screened() -> Self {
        Self { is_complete: false }
    }

    fn design(&self, round: &Round<'_>, fold: Fold) -> Result<Design, Error> {
        let rows = round.rows(fold, MOST_ROWS);
        if self.is_complete {
            let inputs = round.relevance.inputs.len();
            require::count(
                "the number of parameters",
                inputs + 1,
                inputs <= COMPLETE_ROOM,
                "at most 3000 for Gauss-Newton",
            )?;
            return Ok(Design::dense(round, fold, &rows, COMPLETE_ROOM, &Transform::Plain));
        }
        let room =
            ((MOST_PRODUCTS / rows.len() as f64).sqrt() as usize).clamp(LEAST_ROOM, MOST_ROOM);
        // On a log scale, following a far input in a straight line would multiply the prediction.
        let number = if round.scale.is_log() { Transform::Softened } else { Transform::Plain };
        Ok(Design::dense(round, fold, &rows, room, &number))
    }

    fn train(&self, round: &Round<'_>, fold: Fold) -> Result<Dense, Error> {
        let design = self.design(round, fold)?;
        let mut rows = round.rows(fold, MOST_ROWS.min(MOST_VALUES / design.width()));
        let mut network = DenseNetwork::new(design.width(), &[], Activation::Identity)?;
        let is_judged = round.phase != Phase::Scouting;
        let mut temperature = if is_judged { round.noise } else { 1.0 };

        let first = Sample::new(round, &design, head(&rows, TRIMMED_ROWS));
        let regression = Regression { columns: &first.columns, labels: &first.labels };
        let mut random = Stream::TrimmedStarts.generator(round.problem.settings.seed, 0);
        let is_robust = round.problem.settings.p.is_none_or(|p| p < 2.0);
        // In a blend, far rows are left to the other families. A lone line must not be turned by them.
        let trim = if self.is_complete {
            Regression::agreeing_with_the_near
        } else {
            Regression::agreeing_rows
        };
        if !is_judged
            && is_robust
            && let Some(agreeing) = trim(&regression, &mut random)
            && let Some(coefficients) = regression.least_squares(&agreeing)
        {
            temperature = sound_deviation(pick(&regression.residuals(&coefficients), &agreeing)).0;
            network.parameters = coefficients;
            if !round.problem.settings.has_own_loss() {
                rows = pick(&rows, &agreeing);
            }
        }

        let descent = Descent {
            round,
            sample: &Sample::new(round, &design, &rows),
            stage: STAGE,
            loss: if is_judged { Descent::JUDGED } else { Descent::UNJUDGED },
            least_noise: round.least_noise,
        };
        let network = descent.descend(Fitted::start(network), temperature, MOST_STEPS)?.network;
        Ok(Dense { design, network })
    }
}

impl Family for Linear {
    fn waits(&self, phase: Phase) -> bool {
        phase != Phase::Main
    }

    fn cross_validate(&mut self, round: &Round<'_>) -> Result<Option<Candidate>, Error> {
        if matches!(round.phase, Phase::Refining(_)) {
            return Ok(None);
        }
        let members = round.each_fold(|fold| self.train(round, Fold::Without(fold)))?;
        round.candidate(Ensemble::Dense { solver: Solver::GaussNewton, members }).map(Some)
    }

    /// A fit with few rows for each feature is unsteady, so the folds' mean is better than one more.
    fn finish(&self, round: &Round<'_>, ensemble: Ensemble, _: f64) -> Result<Ensemble, Error> {
        if self.is_complete || ensemble.is_simple(round.problem.rows.len()) {
            return Ok(Ensemble::Dense {
                solver: Solver::GaussNewton,
                members: vec![self.train(round, Fold::All)?],
            });
        }
        Ok(round.without_early_members(ensemble))
    }
}
