//! A fit between two steps of its plan: the candidates so far, their stack, and what it says of the rows.

use std::sync::Arc;

use quasinorm_judge::{Case, Evidence, Screening};
use quasinorm_stats::{NEARLY_EXACT, mix, weighted_mean};

use crate::blend::Blend;
use crate::cross_validation::Validated;
use crate::error::Result;
use crate::fit::survey::{Context, Survey, trainable};
use crate::learners::Stagewise;
use crate::learners::lesson::{GREATEST_ERROR, LEAST_NOISE, Lesson, Relevance};
use crate::members::Member;
use crate::policy::GivenLoss;
use crate::stack::Errors;
use crate::stored::members::{Ensemble, Storable};

pub(crate) struct State<'a> {
    pub(super) context: Context<'a>,
    pub(super) survey: &'a Survey<'a>,
    pub(super) case: Case<'a>,
    pub(super) candidates: Vec<Candidate>,
    /// What is added to their stack, once that is final.
    pub(super) offsets: Option<LevelOffsets>,
    /// The survey's predictions. They have a share of the stack until the plan has better ones.
    pub(super) stand_in: Option<Vec<f64>>,
    pub(super) relevance: Relevance,
    /// The stack's held-out predictions, and the latest screening of the rows.
    pub(super) held_out: Vec<f64>,
    pub(super) screening: Screening,
    /// Suspects that the inputs pick out, in ascending order. They are trained on, so that they may be learnt.
    pardoned: Vec<usize>,
    /// The labels as they were given, on the case's scale.
    given_labels: Vec<f64>,
    /// The labels and the weights that follow from the screening.
    labels: Vec<f64>,
    weights: Vec<f64>,
}

/// A cross-validated learner of any kind, which competes for a share of the stack.
pub(super) struct Candidate {
    /// One member for each fold.
    pub(super) ensemble: Ensemble,
    pub(super) held_out: Vec<f64>,
    pub(super) share: f64,
    pub(super) role: Role,
    pub(super) is_simple: bool,
    finish: Box<Finisher>,
}

/// Cross-validated offsets for the levels of some inputs.
pub(super) struct LevelOffsets {
    /// Each of those inputs, with its shrinkage.
    pub(super) recipe: Vec<(usize, f64)>,
    /// One member for each fold, and what it adds to each row that it held out.
    pub(super) ensemble: Ensemble,
    pub(super) held_out: Vec<f64>,
}

type Finisher = dyn Fn(&Lesson<'_>, f64) -> Result<Ensemble> + Send + Sync;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    /// It trained before any row was judged, and gives way to the same learner on the clean lesson.
    Scout,
    /// It finishes on the clean lesson.
    Ordinary,
    /// It finishes on every label, since a row that its folds missed may show a real feature.
    Exact,
}

impl Candidate {
    pub(super) fn new<L: Stagewise<Member: Storable>>(
        mut validated: Validated<L>,
        role: Role,
        lesson: &Lesson<'_>,
    ) -> Self {
        Self {
            ensemble: Arc::new(validated.members.clone()),
            held_out: std::mem::take(&mut validated.held_out),
            share: 0.0,
            role,
            is_simple: validated.members[0].is_simple(lesson.dataset.size()),
            finish: Box::new(move |lesson, share| Ok(Arc::new(validated.finish(lesson, share)?))),
        }
    }

    /// Its part of the final model.
    pub(super) fn finish(&self, lesson: &Lesson<'_>) -> Result<Ensemble> {
        (self.finish)(lesson, self.share)
    }
}

/// A row that is less likely than this to be sound is not trained on at all.
const LEAST_SOUNDNESS: f64 = 0.05;
/// No noise is smaller than this share of the step to which the labels are rounded.
const ROUNDING_NOISE: f64 = 0.3;
/// On a log scale, large labels bring most of the error in the labels' units. A row's weight grows as
/// this power of its prediction: 1 would follow that error fully, but waste the small labels' precision.
const EMPHASIS: f64 = 0.3;

impl<'a> State<'a> {
    /// No candidates yet, and the rows as the survey's predictions judge them.
    pub(super) fn new(
        context: Context<'a>,
        survey: &'a Survey<'a>,
        case: Case<'a>,
    ) -> Result<Self> {
        let held_out = case.scale().forward_all(&survey.predictions);
        let given_labels = case.scale().forward_all(context.dataset.labels);
        let mut state = Self {
            context,
            survey,
            case,
            candidates: Vec::new(),
            offsets: None,
            stand_in: None,
            relevance: survey.relevance.clone(),
            screening: case.screen(&Evidence::new(&held_out, &context.dataset.inputs, &[]))?,
            pardoned: Vec::new(),
            held_out,
            given_labels,
            labels: Vec::new(),
            weights: Vec::new(),
        };
        state.follow_screening();
        Ok(state)
    }

    /// The labels that look sound, each weighted by its probability of being so.
    pub(super) fn clean_lesson(&self) -> Lesson<'_> {
        let Context { dataset, policy, report, .. } = self.context;
        let scale = self.case.scale();
        let rounding = ROUNDING_NOISE * self.survey.data.step() / scale.stretch(0.0);
        let loss_scale = policy.loss.scale.map(|given| given / scale.stretch(0.0));
        Lesson {
            dataset,
            labels: &self.labels,
            weights: &self.weights,
            is_clean: true,
            scale: *scale,
            given_loss: GivenLoss { scale: loss_scale, ..policy.loss },
            noise: self.screening.deviation,
            least_noise: rounding.clamp(LEAST_NOISE, 1.0),
            relevance: &self.relevance,
            seed: policy.seed,
            report,
        }
    }

    /// Every label as it was given, but for those that the survey has set aside.
    pub(super) fn raw_lesson(&self) -> Lesson<'_> {
        let (labels, weights) = (&self.given_labels, &self.survey.weights);
        Lesson { labels, weights, is_clean: false, ..self.clean_lesson() }
    }

    /// The error of held-out predictions on the labels that look sound.
    pub(super) fn error(&self, predictions: &[f64]) -> f64 {
        self.clean_lesson().sample_error(predictions)
    }

    /// Whether the candidates are so accurate that no other learner could add anything. Their mean
    /// error must be as small as their typical one suggests.
    pub(super) fn is_exact(&self) -> bool {
        let share: f64 = self.candidates.iter().map(|candidate| candidate.share).sum();
        share > 0.5
            && self.screening.deviation < NEARLY_EXACT
            && self.error(&self.held_out) < 2.0 * NEARLY_EXACT
    }

    /// Finds the candidates' shares, and their held-out predictions together. A mended label has no
    /// say in this, since the predictions have chosen its mend.
    pub(super) fn stack(&mut self) -> Result<()> {
        let Context { dataset, policy, .. } = self.context;
        let rows = dataset.counted_sample();
        let all =
            || self.candidates.iter().map(|candidate| &candidate.held_out).chain(&self.stand_in);
        if all().next().is_none() {
            return Ok(());
        }
        // The error that counts is in the labels' units, where a step of a log scale grows with the label.
        let weight = |&row: &usize| {
            self.soundness(row)
                * self.survey.weights[row]
                * self.case.scale().relative_stretch(self.held_out[row])
        };
        // One row with a mistyped input must not veto a line that fits all the others.
        let limit = if policy.sets_rows_aside { GREATEST_ERROR } else { f64::INFINITY };
        let residuals = |held_out: &Vec<f64>| {
            let residual = |&row: &usize| held_out[row] - self.given_labels[row];
            rows.iter().map(|row| residual(row).clamp(-limit, limit)).collect()
        };
        let errors = Errors {
            clusters: dataset.folds.clusters(),
            rows: &rows,
            weights: rows.iter().map(weight).collect(),
            residuals: all().map(residuals).collect(),
            simple: (0..self.candidates.len())
                .filter(|&index| self.candidates[index].is_simple)
                .collect(),
            least_noise: self.clean_lesson().least_noise,
        };
        let shares = errors.shares(policy.loss.exponent.map_or(1.0, |p| p.max(1.0)))?;
        self.held_out = mix(self.held_out.len(), shares.iter().copied().zip(all()));
        for (candidate, share) in self.candidates.iter_mut().zip(shares) {
            candidate.share = share;
        }
        Ok(())
    }

    /// The rows of each level of an input, but for those that the survey has set aside. The gap has none, and a number no levels.
    pub(super) fn rows_by_level(&self, input: usize) -> Vec<Vec<usize>> {
        let dataset = self.context.dataset;
        let Some(count) = dataset.inputs.list[input].level_count() else { return Vec::new() };
        let (rows, mut by_level) = (&dataset.rows.order, vec![Vec::new(); count]);
        for (&row, level) in rows.iter().zip(dataset.inputs.levels(input, rows)) {
            by_level[level].extend((level > 0 && self.survey.weights[row] > 0.0).then_some(row));
        }
        by_level
    }

    /// Adds offsets to the stack.
    pub(super) fn add(&mut self, offsets: LevelOffsets) {
        self.held_out = mix(self.held_out.len(), [(1.0, &self.held_out), (1.0, &offsets.held_out)]);
        self.offsets = Some(offsets);
    }

    /// The stack, with one member of each kind for each fold.
    pub(super) fn fold_blend(&self) -> Blend {
        let chosen = self.candidates.iter().filter(|candidate| candidate.share > 0.0);
        let offsets = self.offsets.iter().map(|offsets| (1.0, offsets.ensemble.clone()));
        Blend(chosen.map(|one| (one.share, one.ensemble.clone())).chain(offsets).collect())
    }

    /// Screens the rows by the stack.
    pub(super) fn screen(&mut self) -> Result<()> {
        let relevant = self.relevance.in_order();
        let evidence = Evidence::new(&self.held_out, &self.context.dataset.inputs, &relevant);
        self.screening = self.case.screen(&evidence)?;
        self.follow_screening();
        Ok(())
    }

    /// Trusts these rows, in ascending order, whatever the screening says of them.
    pub(super) fn pardon(&mut self, rows: Vec<usize>) {
        self.pardoned = rows;
        self.follow_screening();
    }

    /// A candidate's part of the final model.
    pub(super) fn finish(&self, candidate: &Candidate) -> Result<Ensemble> {
        let lesson =
            if candidate.role == Role::Exact { self.raw_lesson() } else { self.clean_lesson() };
        candidate.finish(&lesson)
    }

    /// How far a row is trusted in training.
    pub(super) fn soundness(&self, row: usize) -> f64 {
        let soundness = self.screening.soundness[row];
        if !self.context.policy.sets_rows_aside || self.pardoned.binary_search(&row).is_ok() {
            1.0
        } else if soundness >= LEAST_SOUNDNESS {
            soundness
        } else {
            0.0
        }
    }

    /// Sets the labels and the weights to train with. An evident slip is undone, and its row kept.
    fn follow_screening(&mut self) {
        let (Context { dataset, policy, .. }, scale) = (self.context, self.case.scale());
        let mut weights: Vec<f64> = (0..self.given_labels.len())
            .map(|row| self.survey.weights[row] * self.soundness(row))
            .collect();
        self.labels.clone_from(&self.given_labels);
        for &(row, label) in self.screening.repairs.iter().filter(|_| policy.sets_rows_aside) {
            if self.pardoned.binary_search(&row).is_err() {
                (self.labels[row], weights[row]) = (label, dataset.rows.weights[row]);
            }
        }
        if scale.is_log() {
            let emphasis =
                |row: usize| libm::pow(scale.relative_stretch(self.held_out[row]), EMPHASIS);
            let mean =
                weighted_mean(dataset.sample().iter().map(|&row| (emphasis(row), weights[row])));
            for (row, weight) in weights.iter_mut().enumerate().filter(|_| mean > 0.0) {
                *weight *= emphasis(row) / mean;
            }
        }
        self.weights = trainable(dataset, weights);
    }
}
