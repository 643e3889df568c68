//! The columns of a review.

use quasinorm::{Assessment, Decision, Fit, Frame, Model, Review, Schema, Unusual, Value, Values};
use quasinorm_table::{Added, Batch, Training, Unreadable};

use crate::Error;
use crate::cause::{UNREADABLE, as_cell};
use crate::predictions::of_target;
use crate::unusual::{unusual_in, unusual_inputs};

/// The share of the sound labels that a review's intervals hold, unless another is asked for.
pub const REVIEW_COVERAGE: f64 = 0.9;

/// Some rows of a table, reviewed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReviewedRows {
    /// One for each row and target, one row after another. A row of totals has none.
    pub reviews: Vec<Option<Review>>,
    /// Each row's unusual inputs.
    pub unusual: Vec<Vec<Unusual>>,
    /// The cells that could not be read. Their rows are flagged.
    pub unreadable: Vec<Unreadable>,
    /// What the table already had in its columns of decisions, listed as the reviews are.
    decisions: Vec<Option<Value>>,
}

impl ReviewedRows {
    /// New rows, whose labels may have gaps.
    pub fn new(model: &Model, batch: &Batch, coverage: f64) -> Result<Self, Error> {
        Self::held_out(model, batch, &[], coverage)
    }

    /// The same for a committee, where each row has one of these [`shares`](Model::review_held_out).
    pub fn held_out(
        model: &Model,
        batch: &Batch,
        shares: &[usize],
        coverage: f64,
    ) -> Result<Self, Error> {
        let reviews = model.review_held_out(batch.inputs(), &batch.labels()?, shares, coverage)?;
        Self::of_batch(model, batch, reviews.into_iter().map(Some).collect())
    }

    fn of_batch(
        model: &Model,
        batch: &Batch,
        mut reviews: Vec<Option<Review>>,
    ) -> Result<Self, Error> {
        let mut decisions = Vec::new();
        for (index, review) in reviews.iter_mut().enumerate() {
            let (row, target) = (index / model.targets(), index % model.targets());
            let decided = batch.decided(row, target);
            if batch.is_total(row) {
                *review = None;
            }
            if let (Some(review), Some(decided)) = (review, decided) {
                honour(&decided.decision, review, |value| {
                    model.schema()?.label_number(target, value)
                });
            }
            decisions.push(decided.map(|decided| decided.cell.clone()));
        }
        Ok(Self {
            reviews,
            decisions,
            unusual: unusual_in(model, batch)?,
            unreadable: batch.unreadable().to_vec(),
        })
    }

    /// Rows of one target that were reviewed without a model, so that no input is unusual.
    pub fn of(reviews: Vec<Review>) -> Self {
        Self {
            unusual: vec![Vec::new(); reviews.len()],
            decisions: vec![None; reviews.len()],
            reviews: reviews.into_iter().map(Some).collect(),
            unreadable: Vec::new(),
        }
    }

    /// No rows. Their [`columns`](Self::columns) give a review's names and types.
    pub fn empty() -> Self {
        Self::of(Vec::new())
    }

    /// Eight columns for each of the schema's targets, or six for classes, then `unusual_inputs`, and last one for each target's decisions.
    pub fn columns(&self, schema: &Schema) -> Vec<(String, Added)> {
        let mut columns = Vec::new();
        for (target, name) in schema.targets.iter().enumerate() {
            let reviews =
                || self.reviews.iter().skip(target).step_by(schema.targets.len()).copied();
            let assessments = || reviews().map(|review| review?.assessment);
            let figure = |of: fn(Review) -> f64| {
                of_target(schema, target, reviews().map(|review| review.map_or(f64::NAN, of)))
            };
            let judged = |of: fn(Assessment) -> Option<f64>| {
                Added::Numbers(
                    assessments()
                        .map(|assessment| assessment.and_then(of).unwrap_or(f64::NAN))
                        .collect(),
                )
            };
            let mut flags: Vec<_> =
                assessments().map(|assessment| Some(assessment?.is_flagged)).collect();
            let mut causes: Vec<_> = reviews()
                .map(|review| review?.cause)
                .map(|cause| cause.map_or(String::new(), |cause| as_cell(cause, schema, target)))
                .collect();
            let real = Some(Value::Text(Decision::WORDS[0].into()));
            let is_open = |row: &usize| self.decisions[row * schema.targets.len() + target] != real;
            for row in self.unreadable_rows(target).filter(is_open) {
                flags[row] = Some(true);
                if causes[row].is_empty() {
                    causes[row] = UNREADABLE.into();
                }
            }
            let own = [
                ("predicted", figure(|review| review.prediction)),
                ("lower", figure(|review| review.lower)),
                ("upper", figure(|review| review.upper)),
                ("score", judged(|assessment| Some(assessment.score))),
                ("p_wrong", judged(|assessment| assessment.wrong_probability)),
                ("flagged", Added::Truths(flags)),
                ("cause", Added::Texts(causes)),
                ("suggested", figure(|review| review.suggestion.unwrap_or(f64::NAN))),
            ];
            let has_bounds = schema.classes_of(target).is_none();
            let own =
                own.into_iter().filter(|own| has_bounds || !["lower", "upper"].contains(&own.0));
            columns.extend(own.map(|(suffix, cells)| (format!("{name}_{suffix}"), cells)));
        }
        columns.push(unusual_inputs(schema, &self.unusual, &self.unreadable));
        for (target, name) in schema.targets.iter().enumerate() {
            let own =
                self.decisions.iter().skip(target).step_by(schema.targets.len()).cloned().collect();
            columns.push((name.clone() + Decision::ENDING, Added::Decisions(own)));
        }
        columns
    }

    /// The rows in which an input, or this target's label, could not be read.
    fn unreadable_rows(&self, target: usize) -> impl Iterator<Item = usize> {
        self.unreadable.iter().filter_map(move |cell| match *cell {
            Unreadable::Input { row, .. } => Some(row),
            Unreadable::Label { row, target: own } => (own == target).then_some(row),
        })
    }
}

/// A correction becomes the suggestion, so that a decision to accept it keeps its meaning.
fn honour(decision: &Decision, review: &mut Review, number: impl Fn(&Value) -> Option<f64>) {
    review.assessment = review.assessment.map(|assessment| assessment.after(decision));
    match decision {
        Decision::Real => (review.cause, review.suggestion) = (None, None),
        Decision::Corrected(value) => review.suggestion = number(value),
        Decision::Wrong => {}
    }
}

/// The review of the table that was fitted, on a second pass over its rows.
#[derive(Clone, Debug)]
pub struct TrainingReview<'a> {
    training: &'a Training,
    fit: &'a Fit,
    coverage: f64,
    /// The training row that is expected next.
    next: usize,
}

impl<'a> TrainingReview<'a> {
    /// Its intervals hold a share `coverage` of the sound labels.
    pub fn new(training: &'a Training, fit: &'a Fit, coverage: f64) -> Self {
        Self { training, fit, coverage, next: 0 }
    }

    /// Reviews the table's next rows, which are known by their lines. Those that were fitted get
    /// held-out figures, and the others, which lack a label, the model's predictions.
    pub fn next_rows(&mut self, batch: &Batch) -> Result<ReviewedRows, Error> {
        let inputs = batch.inputs();
        let Self { training, fit, coverage, .. } = *self;
        let (mut fitted, mut unlabelled, first) = (Vec::new(), Vec::new(), self.next);
        for row in 0..inputs.rows() {
            let line = inputs.line(row);
            if line.is_some() && line == training.inputs.line(self.next) {
                fitted.push(row);
                self.next += 1;
            } else {
                unlabelled.push(row);
            }
        }
        let mut gaps = Frame::new();
        for name in training.labels.names() {
            gaps = gaps.with(name, Values::Numbers(vec![f64::NAN; unlabelled.len()]))?;
        }
        let held_out = fit.review(
            &training.inputs,
            &training.labels,
            &(first..self.next).collect::<Vec<_>>(),
            coverage,
        )?;
        let predicted = fit.model.review(&inputs.select_rows(&unlabelled)?, &gaps, coverage)?;

        let targets = fit.model.targets();
        let mut reviews = vec![None; inputs.rows() * targets];
        for (rows, found) in [(fitted, held_out), (unlabelled, predicted)] {
            for (index, review) in found.into_iter().enumerate() {
                reviews[rows[index / targets] * targets + index % targets] = Some(review);
            }
        }
        ReviewedRows::of_batch(&fit.model, batch, reviews)
    }

    /// Whether every row that was fitted has been met. If not, the table has changed since.
    pub fn is_complete(&self) -> bool {
        self.next == self.training.inputs.rows()
    }
}
