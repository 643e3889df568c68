//! A network of one hidden layer that is grown to the size that its rows support.

use fnn_model::Activation;
use quasinorm_stats::pick;

use crate::budget::NEWTON_ROWS;
use crate::error::{Error, Result};
use crate::folds::Fold;
use crate::learners::features::{Sample, dense_design};
use crate::learners::lesson::{Lesson, Task};
use crate::learners::newton::descent::{Descent, Fitted, gain};
use crate::learners::newton::growth::{Growth, SAMPLE_ROWS};
use crate::learners::{Finish, Learner};
use crate::members::dense::Dense;
use crate::members::design::{Design, Transform};
use crate::parallel;
use crate::random::Stream;
use crate::settings::Solver;

const STAGE: &str = "a grown network";
/// It needs two rows for each feature and a few more, or else this many.
const AMPLE_ROWS: usize = 48;

/// How networks are grown.
#[derive(Clone)]
pub(crate) struct Grown {
    /// The most features.
    pub(crate) room: usize,
    pub(crate) activation: Activation,
    /// The arithmetic of one growth.
    pub(crate) budget: f64,
    /// A noise that is known to be as low as these labels allow, or 0.
    pub(crate) goal: f64,
    /// A fold's network that has been grown already.
    pub(crate) known: Option<(Fold, Dense)>,
}

/// A network that can grow further.
#[derive(Clone)]
pub(crate) struct Seedling {
    design: Design,
    /// The rows that it was last trained on.
    rows: Vec<usize>,
    pub(crate) fitted: Fitted,
}

impl Seedling {
    pub(crate) fn member(&self) -> Dense {
        Dense {
            design: self.design.clone(),
            network: self.fitted.network.clone(),
            solver: Solver::GaussNewton,
        }
    }

    /// Whether it predicts left-out rows better than another that was trained on the same ones.
    pub(crate) fn beats(&self, other: &Self, lesson: &Lesson<'_>) -> bool {
        gain(&other.fitted, &self.fitted, &pick(lesson.weights, &self.rows)) > 0.0
    }
}

impl Grown {
    /// A small network, from the random start with this number, unless the rows are too few for one.
    pub(crate) fn sow(&self, task: Task<'_>, start: usize) -> Result<Option<Seedling>> {
        let seedling = |design: Design, rows: Vec<usize>| self.first(task, design, rows, start);
        let (design, rows) = self.design_and_rows(task);
        let has_enough = rows.len() >= (2 * (design.width() + 4)).min(AMPLE_ROWS);
        has_enough.then(|| seedling(design, rows)).transpose()
    }

    fn design_and_rows(&self, task: Task<'_>) -> (Design, Vec<usize>) {
        let rows = task.distinct_rows(SAMPLE_ROWS);
        (dense_design(task, &rows, self.room, &Transform::Softened), rows)
    }

    fn first(
        &self,
        task: Task<'_>,
        design: Design,
        rows: Vec<usize>,
        start: usize,
    ) -> Result<Seedling> {
        let sample = Sample::new(task.lesson, &design, &rows);
        let descent = Descent::new(task.lesson, &sample, STAGE);
        let random = Stream::FirstUnits.generator(task.lesson.seed, start);
        let fitted =
            Growth { descent: &descent, activation: self.activation, random }.first(self.budget)?;
        Ok(Seedling { design, rows, fitted })
    }

    /// Adds units, on the same rows.
    pub(crate) fn grow(&self, lesson: &Lesson<'_>, seedling: Seedling) -> Result<Seedling> {
        let sample = Sample::new(lesson, &seedling.design, &seedling.rows);
        let descent = Descent::new(lesson, &sample, STAGE);
        let random = Stream::LaterUnits.generator(lesson.seed, 0);
        let mut growth = Growth { descent: &descent, activation: self.activation, random };
        Ok(Seedling { fitted: growth.grow(seedling.fitted, self.budget, self.goal)?, ..seedling })
    }

    /// Trains again on a task's rows, and then adds units.
    pub(crate) fn go_on(&self, task: Task<'_>, seedling: Seedling) -> Result<Seedling> {
        let rows = task.distinct_rows(SAMPLE_ROWS);
        self.grow(task.lesson, settle(task.lesson, &seedling.design, seedling.fitted, rows)?)
    }
}

/// Trains a network on these rows, at the size that it has.
fn settle(
    lesson: &Lesson<'_>,
    design: &Design,
    start: Fitted,
    rows: Vec<usize>,
) -> Result<Seedling> {
    let sample = Sample::new(lesson, design, &rows);
    let fitted = Descent::new(lesson, &sample, STAGE).descend(start, 0.0, Descent::STEPS)?;
    Ok(Seedling { design: design.clone(), rows, fitted })
}

impl Learner for Grown {
    type Member = Dense;

    fn fit(&self, task: Task<'_>) -> Result<Dense> {
        if let Some((fold, member)) = &self.known
            && *fold == task.fold
        {
            return Ok(member.clone());
        }
        let (design, rows) = self.design_and_rows(task);
        let first = self.first(task, design, rows, task.number())?;
        Ok(self.grow(task.lesson, first)?.member())
    }

    /// Such networks are all but exact, or else miss a feature, and a mean would keep every miss. So the
    /// best goes on alone, on all the rows.
    fn finish(&self, lesson: &Lesson<'_>, members: &[Dense], _: f64) -> Result<Finish<Dense>> {
        let rows = lesson.task(Fold::All).distinct_rows(NEWTON_ROWS);
        let settled = parallel::each(members, |Dense { design, network, .. }| {
            settle(lesson, design, Fitted::start(network.clone()), rows.clone())
        })?;
        let better =
            |best: Seedling, other: Seedling| if other.beats(&best, lesson) { other } else { best };
        let best = settled.into_iter().reduce(better).ok_or(Error::Diverged)?;
        let last = Self { goal: 0.0, ..self.clone() }.grow(lesson, best)?;
        Ok(Finish::With(vec![last.member()]))
    }
}
