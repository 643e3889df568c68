//! A linear fit, with a ridge that follows the evidence.

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, Mat, MatRef, Par, Side};
use fnn_model::Activation;
use quasinorm_stats::{NEARLY_EXACT, head, pick, sound_deviation};

use crate::budget::{MOST_VALUES, SMALL_TABLE};
use crate::error::{Error, Result};
use crate::learners::features::{Sample, dense_design, with_rare_rows};
use crate::learners::lesson::{Lesson, Task};
use crate::learners::newton::descent::{Descent, Fitted, Prior, check_size};
use crate::learners::trimmed::{RIDGE, Regression};
use crate::learners::{Finish, Learner};
use crate::members::Member;
use crate::members::dense::{Dense, DenseNetwork};
use crate::members::design::{Design, Transform};
use crate::random::Stream;
use crate::settings::Solver;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Linear {
    /// On the inputs that matter most and a sample of the rows, which is enough beside other learners.
    Screened,
    /// On every input and row, for a caller who has asked for a linear model.
    Complete,
}

/// A screened fit sees these multiples of the dataset's sample, as a scout and once the labels are clean.
const SAMPLE_MULTIPLES: (f64, f64) = (0.5, 1.5);
/// Its features are limited so that one step's products, rows × features², stay under this many for each row of that sample.
const PRODUCTS_A_SAMPLED_ROW: f64 = 700.0;
/// On a small table they may be this many, which leaves room for each level of a category.
const SMALL_TABLE_PRODUCTS: f64 = 6e6;
const ROOM_RANGE: (usize, usize) = (32, 128);
/// The rows that the trimmed start looks at. A screened fit's looks at half as many.
const TRIMMED_ROWS: usize = 1000;
const MOST_STEPS: usize = 40;
/// Beside other learners, a line gets only these steps, unless it is nearly exact: only then do its last digits matter.
const SCREENED_STEPS: usize = 20;

impl Learner for Linear {
    type Member = Dense;

    fn fit(&self, task: Task<'_>) -> Result<Dense> {
        let lesson = task.lesson;
        let (design, rows) = self.design_and_rows(task);
        let mut sample = Sample::new(lesson, &design, &rows);
        let mut network = DenseNetwork::new(design.width(), &[], Activation::Identity)?;
        let mut temperature = if lesson.is_clean { lesson.noise } else { 1.0 };

        let is_robust = lesson.given_loss.exponent.is_none_or(|p| p < 2.0);
        if is_robust
            && !lesson.is_clean
            && let Some(start) = trimmed_start(*self, lesson, &design, &rows, &sample)
        {
            (network.parameters, temperature) = (start.coefficients, start.noise);
            // A loss of the caller's is left to decide what the other rows count for.
            if lesson.given_loss.exponent.is_none() {
                sample = Sample::new(lesson, &design, &start.rows);
            }
        }
        let steps = if *self == Self::Complete { MOST_STEPS } else { SCREENED_STEPS };
        let descend = |sample: &Sample, network: DenseNetwork, prior: Prior| {
            check_size(&network)?;
            let loss = if lesson.is_clean { Descent::CLEAN } else { Descent::ROBUST };
            let descent = Descent { loss, prior, ..Descent::new(lesson, sample, "a linear fit") };
            let mut fitted = descent.descend(Fitted::start(network), temperature, steps)?;
            if steps < MOST_STEPS && fitted.noise < NEARLY_EXACT {
                fitted = descent.descend(fitted, 0.0, MOST_STEPS - steps)?;
            }
            Ok::<_, Error>(fitted.network)
        };
        if *self == Self::Complete && design.width() > sample.labels.len() {
            let (coordinates, basis) = row_space(sample)?;
            let start = DenseNetwork::new(basis.nrows(), &[], Activation::Identity)?;
            let fitted = descend(&coordinates, start, Prior::Pooled)?.parameters;
            let (weights, bias) = fitted.split_at(basis.nrows());
            let weight = |direction: faer::ColRef<'_, f64>| {
                direction.iter().zip(weights).map(|(a, b)| a * b).sum()
            };
            network.parameters = basis.col_iter().map(weight).chain([bias[0]]).collect();
        } else {
            network = descend(&sample, network, Prior::ByInput)?;
        }
        Ok(Dense { design, network, solver: Solver::GaussNewton })
    }

    /// A fit with few rows for each feature is unsteady, so the folds' mean is better than one more.
    fn finish(&self, lesson: &Lesson<'_>, members: &[Dense], _: f64) -> Result<Finish<Dense>> {
        let is_steady = *self == Self::Complete || members[0].is_simple(lesson.dataset.size());
        Ok(if is_steady { Finish::Refit } else { Finish::Average })
    }
}

/// A fit that wrong labels have not captured, the rows that agree with it, and their deviation.
struct Start {
    coefficients: Vec<f64>,
    rows: Vec<usize>,
    noise: f64,
}

impl Linear {
    fn design_and_rows(self, task: Task<'_>) -> (Design, Vec<usize>) {
        if self == Self::Complete {
            let rows = task.rows(usize::MAX);
            let room = task.lesson.relevance.inputs.len().max(Descent::MOST_PARAMETERS - 1);
            let design = dense_design(task, &rows, room, &Transform::Plain);
            let rows =
                with_rare_rows(task.lesson.inputs(), &design, rows, MOST_VALUES / design.width());
            return (design, rows);
        }
        let (sample, (scouting, clean)) =
            (task.lesson.dataset.rows.sample_size as f64, SAMPLE_MULTIPLES);
        let rows =
            task.rows((sample * if task.lesson.is_clean { clean } else { scouting }) as usize);
        let is_small = task.lesson.dataset.size() <= SMALL_TABLE;
        let products =
            if is_small { SMALL_TABLE_PRODUCTS } else { PRODUCTS_A_SAMPLED_ROW * sample };
        let room =
            ((products / rows.len() as f64).sqrt() as usize).clamp(ROOM_RANGE.0, ROOM_RANGE.1);
        // On a log scale, following a far input in a straight line would multiply the prediction.
        let number =
            if task.lesson.scale.is_log() { Transform::Softened } else { Transform::Plain };
        (dense_design(task, &rows, room, &number), rows)
    }
}

/// Least trimmed squares on the first rows. `sample` holds all the `rows`.
fn trimmed_start(
    kind: Linear,
    lesson: &Lesson<'_>,
    design: &Design,
    rows: &[usize],
    sample: &Sample,
) -> Option<Start> {
    let most_rows = if kind == Linear::Complete { TRIMMED_ROWS } else { TRIMMED_ROWS / 2 };
    let first = Sample::new(lesson, design, head(rows, most_rows));
    let mut regression = Regression { columns: &first.columns, labels: &first.labels };
    let mut random = Stream::TrimmedStarts.generator(lesson.seed, 0);
    // In a stack, far rows are left to the other learners. A lone line must not be turned by them.
    let mut agreeing = match kind {
        Linear::Screened => regression.agreeing_rows(&mut random),
        Linear::Complete => regression.agreeing_with_the_near(&mut random),
    }?;
    if kind == Linear::Complete && rows.len() > TRIMMED_ROWS {
        let coefficients = regression.least_squares(&agreeing)?;
        regression = Regression { columns: &sample.columns, labels: &sample.labels };
        agreeing = regression.agreeing_with(&coefficients)?;
    }
    let coefficients = regression.least_squares(&agreeing)?;
    let noise = sound_deviation(pick(&regression.residuals(&coefficients), &agreeing)).0;
    Some(Start { coefficients, rows: pick(rows, &agreeing), noise })
}

/// The rows' coordinates in an orthonormal basis of the space that they span, and that basis as rows.
///
/// A ridge fit's weights lie in that space. So with fewer rows than features, it can be found there
/// in a time that is only linear in the features. With `XXᵀ = LLᵀ`, the coordinates are L and the basis is `L⁻¹X`.
fn row_space(sample: Sample) -> Result<(Sample, Mat<f64>)> {
    let count = sample.labels.len();
    let mut basis =
        MatRef::from_column_major_slice(&sample.columns, count, sample.width()).to_owned();
    let mut products = Mat::zeros(count, count);
    matmul(&mut products, Accum::Replace, &basis, basis.transpose(), 1.0, Par::Seq);
    for row in 0..count {
        products[(row, row)] += RIDGE * (1.0 + products[(row, row)]);
    }
    let factor = products.llt(Side::Lower).map_err(|_| Error::Diverged)?;
    solve_lower_triangular_in_place(factor.L(), basis.as_mut(), Par::Seq);
    let columns = factor.L().col_iter().flat_map(|column| column.iter().copied()).collect();
    Ok((Sample { columns, ..sample }, basis))
}
