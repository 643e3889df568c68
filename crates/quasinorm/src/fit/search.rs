//! The candidates so far, their blend, and what it says of the rows.

use rayon::prelude::*;

use super::Problem;
use super::survey::{Survey, trainable};
use crate::blend::{Errors, mix};
use crate::families::{self, Candidate, Ensemble, Family, NEARLY_EXACT, Phase, Relevance, Round};
use crate::folds::Fold;
use crate::judge::{Case, Judgement, LabelScale};
use crate::statistics::{weighted_mean, weighted_median};
use crate::{Error, TargetScale, Validation};

pub(super) struct Search<'a> {
    pub(super) problem: &'a Problem<'a>,
    survey: &'a Survey,
    pub(super) scale: LabelScale,
    pub(super) families: Vec<Box<dyn Family>>,
    /// In the order of their families, the simplest first.
    pub(super) entries: Vec<Entry>,
    /// Predictions that may help to judge the rows, but that no model stands behind.
    hints: Vec<Vec<f64>>,
    relevance: Relevance,
    /// The blend's standardised held-out predictions.
    pub(super) held_out: Vec<f64>,
    pub(super) judgement: Judgement,
    /// The standardised labels as they were given.
    given_labels: Vec<f64>,
    /// The labels and the weights to train with.
    labels: Vec<f64>,
    weights: Vec<f64>,
}

/// A candidate for the final blend.
pub(super) struct Entry {
    pub(super) family: usize,
    pub(super) ensemble: Ensemble,
    pub(super) held_out: Vec<f64>,
    pub(super) share: f64,
    phase: Phase,
    /// Its held-out error, as it was judged then.
    error: f64,
}

/// A row that is less likely than this to be sound is not trained on at all.
const LEAST_SOUNDNESS: f64 = 0.02;
/// No noise is smaller than this share of the labels' scale, or of the step to which they are rounded.
const LEAST_NOISE: f64 = 1e-6;
const ROUNDING_NOISE: f64 = 0.3;
/// Where many labels are one value, most residuals are about 0 though the model is far from exact.
/// No noise is then taken to be below this share of the other labels'.
const ATOM_NOISE: f64 = 0.5;
/// A fit is exact only if its mean error is as small as its typical one suggests.
const MOST_EXACT_ERROR: f64 = 2.0 * NEARLY_EXACT;
/// A candidate with less than this share of the blend's error changes the verdicts, so the rows are
/// judged again at once. One within the second factor is at least blended in.
const NEWS: f64 = 0.97;
const CONTENTION: f64 = 1.2;
/// The blend's loss may be this much sharper than a family's, since few shares are fitted under it.
const BLEND_SHARPNESS: f64 = 0.2;
/// The standard errors by which the residuals' signs must be out of balance for predictions to be moved.
const UNEVEN_SIGNS: f64 = 2.5;
/// On a log scale, large labels bring most of the error in the labels' units. A row's weight grows as
/// this power of its prediction: 1 would follow that error fully, but waste the small labels' precision.
const EMPHASIS: f64 = 0.3;

impl<'a> Search<'a> {
    pub(super) fn new(
        problem: &'a Problem<'a>,
        survey: &'a Survey,
        scale: LabelScale,
    ) -> Result<Self, Error> {
        let first = problem.labels[problem.rows[0]];
        let is_constant = problem.rows.iter().all(|&row| problem.labels[row] == first);
        let families = if is_constant {
            families::constant()
        } else {
            families::chosen(problem.settings, survey.relevance.inputs.len())?
        };
        let held_out = scale.forward_all(&survey.predictions);
        let judgement = Case { problem, scale: &scale, shared: &survey.shared }.judge(
            &held_out,
            &[],
            Vec::new(),
        );
        // A caller who asks for a linear model wants the rows judged by one.
        let is_linear = problem.settings.asks_for_a_line();
        let labels = scale.forward_all(problem.labels);
        let mut search = Self {
            problem,
            survey,
            scale,
            families,
            entries: Vec::new(),
            hints: if is_linear { Vec::new() } else { vec![held_out.clone()] },
            relevance: survey.relevance.clone(),
            held_out,
            judgement,
            given_labels: labels.clone(),
            labels,
            weights: Vec::new(),
        };
        search.follow_judgement();
        Ok(search)
    }

    /// Trains the families in waves. Those of one wave run side by side.
    pub(super) fn train(&mut self, phase: Phase) -> Result<(), Error> {
        let mut families = std::mem::take(&mut self.families);
        let mut numbered: Vec<_> = families.iter_mut().enumerate().collect();
        let mut is_reviewed = true;
        for wave in numbered.chunk_by_mut(|_, (_, next)| !next.waits(phase)) {
            let round = self.round(phase);
            let candidates = wave.par_iter_mut().with_max_len(1).map(|(index, family)| {
                Ok(family.cross_validate(&round)?.map(|candidate| (*index, candidate)))
            });
            let candidates: Vec<_> = candidates.collect::<Result<_, Error>>()?;
            let blend_error = self.error(&self.held_out);
            let errors = candidates
                .into_iter()
                .flatten()
                .map(|(family, candidate)| self.enter(family, candidate, phase));
            let Some(least_error) = errors.reduce(f64::min) else { continue };
            is_reviewed = least_error < NEWS * blend_error;
            if is_reviewed {
                self.review()?;
            } else if least_error < CONTENTION * blend_error {
                self.blend()?;
            }
        }
        self.families = families;
        if phase != Phase::Scouting && !self.hints.is_empty() {
            self.hints.clear();
            is_reviewed = false;
        }
        if is_reviewed { Ok(()) } else { self.review() }
    }

    /// Takes a candidate in, and returns its error. A scout gives way to its family's next
    /// candidate, which has been spared the wrong labels.
    fn enter(&mut self, family: usize, candidate: Candidate, phase: Phase) -> f64 {
        let Candidate { ensemble, held_out, relevance } = candidate;
        let error = self.error(&held_out);
        if let Some(relevance) = relevance {
            self.relevance = relevance;
        }
        if let Some(ensemble) = ensemble {
            self.entries.retain(|old| old.family != family || old.phase != Phase::Scouting);
            let place = self.entries.partition_point(|old| old.family <= family);
            self.entries
                .insert(place, Entry { family, ensemble, held_out, share: 0.0, phase, error });
        } else {
            self.hints.push(held_out);
        }
        error
    }

    fn error(&self, predictions: &[f64]) -> f64 {
        self.round(Phase::Main).error(self.problem.sample, |row| predictions[row])
    }

    /// The entries that have a share of the blend.
    pub(super) fn blended(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.share > 0.0)
    }

    pub(super) fn case(&self) -> Case<'_> {
        Case { problem: self.problem, scale: &self.scale, shared: &self.survey.shared }
    }

    /// A log scale, if it suits the labels better than the present, linear one.
    pub(super) fn better_scale(&self) -> Result<Option<LabelScale>, Error> {
        if self.is_exact() && self.problem.settings.target_scale != TargetScale::Log {
            return Ok(None);
        }
        LabelScale::better_than_linear(&self.case(), &self.scale.backward_all(&self.held_out))
    }

    /// Whether a scout is so accurate that no other family could add anything.
    pub(super) fn is_exact(&self) -> bool {
        let share: f64 = self.entries.iter().map(|entry| entry.share).sum();
        let error = self.error(&self.held_out);
        share > 0.5
            && self.judgement.deviation < NEARLY_EXACT
            && error < MOST_EXACT_ERROR
            && self.problem.settings.hidden.is_none()
    }

    pub(super) fn round(&self, phase: Phase) -> Round<'_> {
        let is_judged = phase != Phase::Scouting;
        let rounding = ROUNDING_NOISE * self.problem.step / self.scale.stretch(0.0);
        let atoms = self
            .survey
            .shared
            .atoms()
            .next()
            .map_or(0.0, |_| ATOM_NOISE * self.judgement.deviation);
        let round = Round {
            linear_error: None,
            trees_error: None,
            problem: self.problem,
            phase,
            scale: &self.scale,
            labels: if is_judged { &self.labels } else { &self.given_labels },
            weights: if is_judged { &self.weights } else { &self.survey.weights },
            unjudged_weights: &self.survey.weights,
            best: &self.held_out,
            noise: self.judgement.deviation,
            least_noise: rounding.max(atoms).clamp(LEAST_NOISE, 1.0),
            relevance: &self.relevance,
        };
        let least_error = |is_chosen: fn(&Ensemble) -> bool| {
            self.entries
                .iter()
                .filter(|entry| is_chosen(&entry.ensemble))
                .map(|entry| entry.error)
                .reduce(f64::min)
        };
        Round {
            linear_error: least_error(Ensemble::is_linear),
            trees_error: least_error(|ensemble| matches!(ensemble, Ensemble::Trees { .. })),
            ..round
        }
    }

    /// Blends the candidates, and judges the rows by that blend.
    fn review(&mut self) -> Result<(), Error> {
        self.blend()?;
        self.judge(Vec::new());
        Ok(())
    }

    /// Blends the candidates without any hint.
    pub(super) fn settle(&mut self) -> Result<(), Error> {
        if !self.hints.is_empty() {
            self.hints.clear();
            self.blend()?;
        }
        Ok(())
    }

    /// A smoothed loss aims between the median and the mean. Where a sign test shows that the labels
    /// lie unevenly about the blend, the scale's centre moves, and every prediction with it.
    pub(super) fn centre_on_the_median(&mut self) {
        let Problem { settings, folds, step, .. } = *self.problem;
        // Among tied labels a median residual says little, and in time it shows the drift of a past.
        let has_ties = step > 0.0 || self.survey.shared.atoms().next().is_some();
        if settings.has_own_loss() || has_ties || folds.validation == Validation::Later {
            return;
        }
        let rows = self.problem.counted_sample();
        let residual = |row: usize| self.labels[row] - self.held_out[row];
        let signs: Vec<f64> =
            rows.iter().map(|&row| self.weights[row].copysign(residual(row))).collect();
        if lane_math::sum(&signs).abs() > UNEVEN_SIGNS * folds.standard_error(&rows, &signs) {
            let shift = weighted_median(rows.iter().map(|&row| (residual(row), self.weights[row])));
            self.scale.affine.centre = self.scale.affine.backward(shift);
            self.given_labels = self.scale.forward_all(self.problem.labels);
        }
    }

    /// Makes one entry the whole blend.
    pub(super) fn choose(&mut self, chosen: usize) {
        for (index, entry) in self.entries.iter_mut().enumerate() {
            entry.share = f64::from(index == chosen);
        }
        self.held_out = self.entries[chosen].held_out.clone();
    }

    fn blend(&mut self) -> Result<(), Error> {
        let rows = self.problem.counted_sample();
        let all = || self.entries.iter().map(|entry| &entry.held_out).chain(&self.hints);
        if all().next().is_none() {
            return Ok(());
        }
        // The error that counts is in the labels' units, where a step of a log scale grows with the label.
        let weight = |&row: &usize| {
            self.soundness(row)
                * self.survey.weights[row]
                * self.scale.relative_stretch(self.held_out[row])
        };
        let errors = Errors {
            folds: self.problem.folds,
            rows: &rows,
            weights: rows.iter().map(weight).collect(),
            residuals: all()
                .map(|held_out| {
                    rows.iter().map(|&row| held_out[row] - self.given_labels[row]).collect()
                })
                .collect(),
            simple: self
                .entries
                .iter()
                .take_while(|entry| entry.ensemble.is_simple(self.problem.rows.len()))
                .count(),
            least_noise: BLEND_SHARPNESS * self.round(Phase::Main).least_noise,
        };
        let shares = errors.shares(self.problem.settings.p.map_or(1.0, |p| p.max(1.0)))?;
        self.held_out = mix(self.held_out.len(), shares.iter().copied().zip(all()));
        for (entry, share) in self.entries.iter_mut().zip(shares) {
            entry.share = share;
        }
        Ok(())
    }

    /// Judges the rows by the blend, whose spread grows by these `doubts`.
    pub(super) fn judge(&mut self, doubts: Vec<(usize, f64)>) {
        let relevant: Vec<usize> =
            self.relevance.ranked(Fold::All).into_iter().map(|(input, _)| input).collect();
        self.judgement = self.case().judge(&self.held_out, &relevant, doubts);
        self.follow_judgement();
    }

    /// How far a row is trusted. A caller who has set the loss leaves the judging to that loss.
    fn soundness(&self, row: usize) -> f64 {
        match self.judgement.soundness[row] {
            _ if self.problem.settings.has_own_loss() => 1.0,
            soundness if soundness < LEAST_SOUNDNESS => 0.0,
            soundness => soundness,
        }
    }

    /// Sets the labels and the weights to train with. A slip that is certain is undone, and its row kept.
    fn follow_judgement(&mut self) {
        let mut weights: Vec<f64> = (0..self.labels.len())
            .map(|row| self.survey.weights[row] * self.soundness(row))
            .collect();
        self.labels.clone_from(&self.given_labels);
        for &(row, label) in
            self.judgement.repairs.iter().filter(|_| !self.problem.settings.has_own_loss())
        {
            (self.labels[row], weights[row]) = (label, self.survey.weights[row]);
        }
        if self.scale.is_log() {
            let emphasis =
                |row: usize| libm::pow(self.scale.relative_stretch(self.held_out[row]), EMPHASIS);
            let mean =
                weighted_mean(self.problem.sample.iter().map(|&row| (emphasis(row), weights[row])));
            for (row, weight) in weights.iter_mut().enumerate().filter(|_| mean > 0.0) {
                *weight *= emphasis(row) / mean;
            }
        }
        self.weights = trainable(self.problem, weights);
    }
}
