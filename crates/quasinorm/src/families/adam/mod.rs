//! Networks in single precision, trained by Adam in rounds that double while the held-out error falls.

mod style;

use std::ops::ControlFlow;

use quasinorm_mlp::{Rows, Shape, Trainer};
pub(super) use style::Style;

use super::{AdamNetwork, Candidate, Ensemble, Family, Phase, Round};
use crate::Error;
use crate::folds::Fold;
use crate::random::Stream;
use crate::statistics::pick;

pub(super) struct Adam {
    style: Style,
    /// Each fold's network as of the last round, with its embeddings' paces.
    members: Vec<(AdamNetwork, Vec<f64>)>,
    /// The held-out error after each round.
    errors: Vec<f64>,
}

const STAGE: &str = "networks";
/// The most features that a member holds in memory. A larger table is sampled.
const MOST_VALUES: usize = 6_000_000;
/// Trees whose error is this much above the blend's have fallen behind, which is a sign of smooth effects.
const TREES_BEHIND: f64 = 1.1;
/// With fewer inputs, the grown network does a gentle one's work better.
const LEAST_GENTLE_INPUTS: usize = 12;
/// Networks whose error is more than this multiple of the blend's get no further round.
const MOST_LAG: f64 = 1.3;
/// A given network has this multiple of the budget, as no other family runs beside it.
const GIVEN_LENGTH: f64 = 2.0;
/// The last round, on all the rows, has this multiple of the first's budget, times the share in the blend.
const LAST_LENGTH: f64 = 2.0;
/// The greatest rate, and that of the last round, which should not undo what was cross-validated.
const RATE: f64 = 0.006;
const LAST_RATE: f64 = 0.003;
/// Small batches regularise a small table. Large ones spread the cost of an update over more rows.
const SMALL_BATCH: usize = 48;
const LARGE_BATCH: usize = 128;
const ROWS_FOR_LARGE_BATCH: usize = 3000;
/// The loss turns from a square into an absolute value at this many deviations of the noise.
const LOSS_SCALE: f64 = 0.7;
/// This share of the categories is hidden in training, which teaches a network the unseen ones.
const CATEGORY_DROPOUT: f64 = 0.03;

impl Adam {
    pub(super) fn new(style: Style) -> Self {
        Self { style, members: Vec::new(), errors: Vec::new() }
    }

    /// A number of its own for each style, round and fold, to pick a random stream by.
    fn user(&self, fold: usize) -> usize {
        (self.style as usize) << 16 | self.errors.len() << 8 | fold
    }

    /// Trains a fold's member on these rows, for this multiple of the first round's budget.
    fn train(
        &self,
        round: &Round<'_>,
        member: &mut AdamNetwork,
        paces: &[f64],
        fold: usize,
        rows: Fold,
        length: f64,
    ) -> Result<(), Error> {
        let (problem, settings) = (round.problem, round.problem.settings);
        let AdamNetwork { numbers, positions, network } = member;
        let rate = if rows == Fold::All { LAST_RATE } else { RATE };
        let rows = round.rows(rows, MOST_VALUES / (numbers.width() + positions.width()));
        let batch = if rows.len() > ROWS_FOR_LARGE_BATCH { LARGE_BATCH } else { SMALL_BATCH };
        let steps =
            length * problem.budget.adam / step_cost(network.shape(), batch.min(rows.len()));
        // More rows need less regularisation.
        let decay = self.style.decay() * (1000.0 / rows.len() as f64).sqrt().min(1.0);
        let trainer = Trainer::new(steps as usize + 1)
            .batch(batch)?
            .rate(rate)?
            .weight_decay(if settings.ridge.is_some() { 0.0 } else { decay })?
            .ridge(settings.ridge.unwrap_or(0.0))?
            .category_dropout(CATEGORY_DROPOUT)?
            .paces(paces)?
            .seed(Stream::MlpBatches.seed(settings.seed, self.user(fold)));

        let numbers = numbers.single_rows(problem.inputs, &rows);
        let positions = positions.single_rows(problem.inputs, &rows);
        let table = Rows { count: rows.len(), numbers: &numbers, positions: &positions };
        let (labels, weights) = (pick(round.labels, &rows), pick(round.weights, &rows));
        let loss = round.loss(1.0, LOSS_SCALE * round.noise)?;
        let observer =
            |_| problem.report(STAGE).map_or(ControlFlow::Break(()), ControlFlow::Continue);
        trainer.train_observed(network, table, &labels, &weights, &loss, observer)?;
        problem.report(STAGE)
    }

    /// Each style but the first is tried only where the earlier families point to it.
    fn is_called_for(&self, round: &Round<'_>) -> bool {
        let (Some(linear), Some(trees)) = (round.linear_error, round.trees_error) else {
            return self.style != Style::Gentle;
        };
        match self.style {
            Style::Given | Style::Stepped => true,
            _ if !round.problem.budget.has_all_styles => false,
            Style::Smooth => trees > TREES_BEHIND * round.best_error() && linear >= trees,
            Style::Gentle => linear < trees && round.relevance.inputs.len() >= LEAST_GENTLE_INPUTS,
        }
    }

    /// Whether another round may pay: the last one helped, and the networks are not far behind.
    fn is_promising(&self, round: &Round<'_>) -> bool {
        let has_gained = !matches!(self.errors[..], [.., before, last] if last > before);
        let most = round.problem.budget.refining_error.min(MOST_LAG * round.best_error());
        has_gained && self.errors.last().is_some_and(|&last| last < most)
    }
}

impl Family for Adam {
    /// The first style needs the trees' choice of inputs, and the others its error.
    fn waits(&self, phase: Phase) -> bool {
        phase == Phase::Main && self.style != Style::Gentle
    }

    fn cross_validate(&mut self, round: &Round<'_>) -> Result<Option<Candidate>, Error> {
        let length = match round.phase {
            Phase::Main if self.is_called_for(round) => 1.0,
            Phase::Refining(number) if self.is_promising(round) => f64::from(1 << number),
            _ => return Ok(None),
        };
        let length = if self.style == Style::Given { GIVEN_LENGTH * length } else { length };
        let start = |fold: usize| {
            let rows = round.rows(Fold::Without(fold), MOST_VALUES / round.problem.inputs.len());
            self.style.start(
                round,
                fold,
                &rows,
                Stream::MlpStart.seed(round.problem.settings.seed, self.user(fold)),
            )
        };
        self.members = round.each_fold(|fold| {
            let (mut member, paces) =
                self.members.get(fold).cloned().map_or_else(|| start(fold), Ok)?;
            self.train(round, &mut member, &paces, fold, Fold::Without(fold), length)?;
            Ok((member, paces))
        })?;
        let candidate = round.candidate(Ensemble::Adam(
            self.members.iter().map(|(member, _)| member.clone()).collect(),
        ))?;
        self.errors.push(round.error(round.problem.sample, |row| candidate.held_out[row]));
        Ok(Some(candidate))
    }

    fn finish(&self, round: &Round<'_>, ensemble: Ensemble, share: f64) -> Result<Ensemble, Error> {
        let Ensemble::Adam(members) = ensemble else { return Ok(ensemble) };
        let members = round.each_fold(|fold| {
            let mut member = members[fold].clone();
            self.train(
                round,
                &mut member,
                &self.members[fold].1,
                fold,
                Fold::All,
                LAST_LENGTH * share,
            )?;
            Ok(member)
        })?;
        Ok(Ensemble::Adam(members))
    }
}

/// The multiply-adds of one step, forwards.
fn step_cost(shape: &Shape, batch: usize) -> f64 {
    /// Looking a weight up, and Adam's update of one, cost as much as these many.
    const LOOKUP_COST: usize = 3;
    const UPDATE_COST: usize = 6;
    /// So do gathering a row and evaluating its loss.
    const ROW_COST: usize = 500;
    /// A huge network still needs its steps, whatever they cost.
    const DEAREST_STEP: usize = 2_000_000;
    let hidden = shape.hidden();
    let first = (shape.numbers() + LOOKUP_COST * shape.embeddings().len()) * hidden[0];
    let later: usize = hidden.windows(2).map(|pair| pair[0] * pair[1]).sum();
    (batch * (ROW_COST + first + later) + UPDATE_COST * shape.parameter_count()).min(DEAREST_STEP)
        as f64
}
