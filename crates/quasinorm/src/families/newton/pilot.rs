//! The pilot: a network that is grown without the last fold, which then tests it.

use rayon::prelude::*;

use super::descent::step_cost;
use super::growth::Growth;
use super::{Descent, Fitted, MOST_ROWS, Sample};
use crate::families::{Candidate, Dense, DenseNetwork, Design, Ensemble, Round, Transform};
use crate::folds::Fold;
use crate::random::Stream;
use crate::statistics::sound_deviation;
use crate::{Activation, Error, Solver};

pub(super) struct Pilot {
    /// The most features that it, and the networks that imitate it, may have.
    room: usize,
    design: Design,
    /// The rows that it was last trained on.
    rows: Vec<usize>,
    pub(super) fitted: Fitted,
    /// Its prediction of every row, of which only the last fold's are held out.
    pub(super) predictions: Vec<f64>,
}

const STAGE: &str = "a grown network";
/// The pilot is trained on a sample of this many rows. At first it gets fewer, since most tables
/// will not repay it.
const PILOT_ROWS: usize = 4000;
const FIRST_ROWS: usize = 1500;
/// It needs two rows for each feature and a few more, or else this many.
const AMPLE_ROWS: usize = 48;
/// Its leave-one-out estimate is believed if the last fold's noise is within this factor of it.
const MOST_FLATTERY: f64 = 1.6;
/// The same for refitted networks, whose noise is compared on as few as a handful of rows.
const MOST_REFIT_FLATTERY: f64 = 3.0;
/// The multiples of one growth's budget for all the folds' networks, and for the pilot's last growth.
const FOLDS_BUDGET: f64 = 2.5;
const LAST_BUDGET: f64 = 0.5;
/// An average of networks can afford wider ones than the pilot.
const WIDENING: f64 = 1.3;
/// A fold's network may claim a noise down to this share of the pilot's. Less would be overfitting.
const LEAST_NOISE_SHARE: f64 = 0.7;
/// The steps of a network whose size is settled.
const STEPS: usize = 60;
/// The random streams of a growth that goes on from a trained network, beyond those of any start.
const LATER_STREAMS: usize = 1000;

fn descent<'a>(round: &'a Round<'a>, sample: &'a Sample) -> Descent<'a> {
    Descent { round, sample, stage: STAGE, loss: Descent::UNJUDGED, least_noise: round.least_noise }
}

fn growth<'a>(descent: &'a Descent<'a>, activation: Activation, user: usize) -> Growth<'a> {
    let settings = descent.round.problem.settings;
    let random = Stream::Growth.generator(settings.seed, user);
    Growth { descent, activation: settings.activation.unwrap_or(activation), random }
}

fn without_last(round: &Round<'_>) -> Fold {
    Fold::Without(round.problem.folds.last())
}

/// The trusted rows of the last fold, or else of all the others.
pub(super) fn tested_rows(round: &Round<'_>, is_last: bool) -> Vec<usize> {
    let folds = round.problem.folds;
    let is_tested =
        |&row: &usize| (folds.of(row) == folds.last()) == is_last && round.weights[row] > 0.0;
    round.problem.sample.iter().copied().filter(is_tested).collect()
}

/// The deviation of the sound residuals on these rows, which is infinite if there are none.
pub(super) fn noise(round: &Round<'_>, rows: &[usize], predictions: &[f64]) -> f64 {
    let deviation = sound_deviation(rows.iter().map(|&row| round.labels[row] - predictions[row])).0;
    if rows.is_empty() { f64::INFINITY } else { deviation.max(round.least_noise) }
}

impl Pilot {
    /// A small network on at most `room` features, unless the rows are too few for one.
    pub(super) fn first(round: &Round<'_>, room: usize) -> Result<Option<Self>, Error> {
        let fold = without_last(round);
        let design = Design::dense(
            round,
            fold,
            &round.distinct_rows(fold, PILOT_ROWS),
            room,
            &Transform::Softened,
        );
        let rows = round.distinct_rows(fold, FIRST_ROWS);
        if rows.len() < (2 * (design.width() + 4)).min(AMPLE_ROWS) {
            return Ok(None);
        }
        let fitted =
            growth(&descent(round, &Sample::new(round, &design, &rows)), Activation::Tanh, 0)
                .first()?;
        Self::new(round, room, design, rows, fitted).map(Some)
    }

    fn new(
        round: &Round<'_>,
        room: usize,
        design: Design,
        rows: Vec<usize>,
        fitted: Fitted,
    ) -> Result<Self, Error> {
        let inputs = round.problem.inputs;
        let members = vec![Dense { design: design.clone(), network: fitted.network.clone() }];
        let all: Vec<usize> = (0..inputs.rows).collect();
        let predictions =
            Ensemble::Dense { solver: Solver::GaussNewton, members }.predict(inputs, &all)?;
        Ok(Self { room, design, rows, fitted, predictions })
    }

    /// Adds units, on the same rows.
    pub(super) fn grow(self, round: &Round<'_>) -> Result<Self, Error> {
        let sample = Sample::new(round, &self.design, &self.rows);
        let descent = descent(round, &sample);
        let grown = growth(&descent, Activation::Tanh, LATER_STREAMS)
            .grow(self.fitted, round.problem.budget.newton)?;
        Self::new(round, self.room, self.design, self.rows, grown)
    }

    /// The best of the pilot and of one new network for each of these activations, grown on the same rows.
    pub(super) fn or_better(
        self,
        round: &Round<'_>,
        activations: &[Activation],
    ) -> Result<Self, Error> {
        if activations.is_empty() {
            return Ok(self);
        }
        let sample = Sample::new(round, &self.design, &self.rows);
        let descent = descent(round, &sample);
        let grow = |(index, &activation): (usize, &Activation)| {
            let mut growth = growth(&descent, activation, 1 + index);
            let first = growth.first()?;
            growth.grow(first, round.problem.budget.newton)
        };
        let rivals: Vec<Fitted> =
            activations.par_iter().enumerate().map(grow).collect::<Result<_, _>>()?;
        let best = descent.best([self.fitted].into_iter().chain(rivals))?;
        Self::new(round, self.room, self.design, self.rows, best)
    }

    /// Whether there are more rows than it has been trained on.
    pub(super) fn has_more_rows(&self) -> bool {
        self.rows.len() == FIRST_ROWS
    }

    /// Trains and grows on a full sample of the round's rows.
    pub(super) fn mature(self, round: &Round<'_>) -> Result<Self, Error> {
        let rows = round.distinct_rows(without_last(round), PILOT_ROWS);
        let grown = self.go_on(round, &rows, 1.0)?;
        Self::new(round, self.room, self.design, rows, grown)
    }

    /// The final network. A row that the folds missed may be a feature that only all the rows reveal,
    /// so none is set aside.
    pub(super) fn finish(&self, round: &Round<'_>) -> Result<Dense, Error> {
        let round = &Round { weights: round.unjudged_weights, ..*round };
        let grown = self.go_on(round, &round.distinct_rows(Fold::All, MOST_ROWS), LAST_BUDGET)?;
        Ok(Dense { design: self.design.clone(), network: grown.network })
    }

    fn go_on(&self, round: &Round<'_>, rows: &[usize], share: f64) -> Result<Fitted, Error> {
        let sample = Sample::new(round, &self.design, rows);
        let descent = descent(round, &sample);
        let start = descent.descend(self.fitted.clone(), 0.0, STEPS)?;
        growth(&descent, start.network.activation, LATER_STREAMS + 1)
            .grow(start, share * round.problem.budget.newton)
    }

    /// Its leave-one-out estimates, as a help to the judge, if the last fold bears them out.
    pub(super) fn hint(&self, round: &Round<'_>) -> Option<Candidate> {
        let estimated = sound_deviation(self.fitted.residuals.iter().copied()).0;
        let mut held_out = self.predictions.clone();
        for (&row, residual) in self.rows.iter().zip(&self.fitted.residuals) {
            held_out[row] = round.labels[row] - residual;
        }
        let is_borne_out =
            noise(round, &tested_rows(round, true), &self.predictions) <= MOST_FLATTERY * estimated;
        is_borne_out.then_some(Candidate { ensemble: None, held_out, relevance: None })
    }

    /// The pilot, trained again without each other fold. These networks began from one that had
    /// seen their held-out rows, so they are refused if they do much better than the pilot did on its own.
    pub(super) fn refit(&self, round: &Round<'_>) -> Result<Option<Candidate>, Error> {
        let members = round.each_fold(|fold| {
            let mut fitted = self.fitted.clone();
            if fold != round.problem.folds.last() {
                let rows = round.distinct_rows(Fold::Without(fold), PILOT_ROWS);
                fitted = descent(round, &Sample::new(round, &self.design, &rows))
                    .descend(fitted, 0.0, STEPS)?;
            }
            Ok(Dense { design: self.design.clone(), network: fitted.network })
        })?;
        let candidate =
            round.candidate(Ensemble::Dense { solver: Solver::GaussNewton, members })?;
        let noise_on = |is_last| noise(round, &tested_rows(round, is_last), &candidate.held_out);
        Ok((noise_on(true) <= MOST_REFIT_FLATTERY * noise_on(false)).then_some(candidate))
    }

    /// Networks like the pilot, each trained afresh on its own fold's features.
    pub(super) fn imitate(&self, round: &Round<'_>) -> Result<Candidate, Error> {
        let problem = round.problem;
        let members = round.each_fold(|fold| {
            let rows = round.distinct_rows(Fold::Without(fold), MOST_ROWS);
            let design =
                Design::dense(round, Fold::Without(fold), &rows, self.room, &Transform::Softened);
            let steps = (problem.folds.count * STEPS) as f64;
            let is_affordable = |&units: &usize| {
                steps * step_cost(rows.len(), units * (design.width() + 2))
                    <= FOLDS_BUDGET * problem.budget.newton
            };
            let widest = (WIDENING * self.fitted.network.hidden[0] as f64) as usize;
            let units = (1..=widest).rev().find(is_affordable).unwrap_or(1);
            let network =
                DenseNetwork::new(design.width(), &[units], self.fitted.network.activation)?;
            let mut start = Fitted::start(
                network.seeded(Stream::NewtonStart.seed(problem.settings.seed, fold)),
            );
            // The pilot's priors carry over, but an input that it shut off gets another chance.
            if design.width() == self.design.width() {
                start.precisions =
                    self.fitted.precisions.iter().map(|precision| precision.min(1.0)).collect();
            }
            let sample = Sample::new(round, &design, &rows);
            let least_noise = LEAST_NOISE_SHARE * self.fitted.noise;
            let descent = Descent { loss: Descent::JUDGED, least_noise, ..descent(round, &sample) };
            Ok(Dense { network: descent.descend(start, 0.0, STEPS)?.network, design })
        })?;
        round.candidate(Ensemble::Dense { solver: Solver::GaussNewton, members })
    }
}
