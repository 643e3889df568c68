//! The last word on the labels that a judge was fitted to.

use crate::estimate::{Estimate, masses};
use crate::intervals::{self, Quantiles};
use crate::judge::Parts;
use crate::limits::Limits;
use crate::mean::Mean;
use crate::mixture::Mixture;
use crate::precedents::Oddity;
use crate::proposals::{self, Candidate};
use crate::wrong::neighbour::Order;
use crate::{Case, Cause, Conversion, Data, Error, Evidence, Judge, Leads, Verdict};

/// What is made of every row.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The predictions that it rests on, on the judge's [scale](Judge::scale).
    pub predictions: Vec<f64>,
    /// Each label's probability of being wrong, or NaN if the row has none.
    pub wrong_probabilities: Vec<f64>,
    /// Each label's [score](Verdict::score).
    pub scores: Vec<f64>,
    /// The flagged rows in ascending order, each with its verdict.
    pub flagged: Vec<(usize, Verdict)>,
    /// The rows that the data cannot tell real from wrong, in ascending order.
    pub undecided: Vec<usize>,
    /// What was found about many rows at once, each with those rows.
    pub patterns: Vec<(Pattern, Vec<usize>)>,
    /// The few rows on which a reviewer's decisions would settle the most, the best first.
    pub proposals: Vec<usize>,
}

/// Something that concerns a number of `rows` at once.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the variants share their fields")]
pub enum Pattern {
    /// A common `value` is real, as a sale of 0 or a cap is.
    Real { value: f64, rows: usize },
    /// It stands for no reading in these rows.
    Placeholder { value: f64, rows: usize },
    /// It stands apart from the other labels, and might be either.
    UndecidedValue { value: f64, rows: usize },
    /// The class at the position `written` is a misspelling of the one that is `meant`.
    Misspelling { written: usize, meant: usize, rows: usize },
    /// Some labels lie far out, in a tail that a crowd of wrong labels would fit slightly better.
    LongTail { rows: usize },
    /// A `value` repeats from `first_row` on, against the predictions.
    Stuck { value: f64, rows: usize, first_row: usize },
    /// The labels of a stretch, or of the source that `first_row` has in a `column`, are in another unit.
    OtherUnit { cause: Cause, column: Option<usize>, rows: usize, first_row: usize },
    /// Some labels are a converted copy of the rest, and no covariate says which. A small one `is_flagged`,
    /// unless a reviewer's decisions say otherwise: then it `is_settled`.
    SecondPopulation { conversion: Conversion, rows: usize, is_flagged: bool, is_settled: bool },
}

/// A verdict is large, and most are not kept. So only this many are held at once.
const ROWS_AT_A_TIME: usize = 20_000;
/// Fewer rows than this are no pattern.
const LEAST_PATTERN_ROWS: usize = 3;
/// A real value amid the labels, or a doubtful tail, is news only if it has this share of them.
const NOTABLE_SHARE: f64 = 0.05;

impl Judgement {
    /// The flagged rows, worst first.
    pub fn outliers(&self) -> Vec<usize> {
        let mut outliers: Vec<usize> = self.flagged.iter().map(|flagged| flagged.0).collect();
        outliers.sort_by(|&a, &b| self.scores[b].total_cmp(&self.scores[a]));
        outliers
    }

    /// The verdict on a row, if it is flagged.
    pub fn verdict(&self, row: usize) -> Option<&Verdict> {
        let index = self.flagged.binary_search_by_key(&row, |flagged| flagged.0).ok()?;
        Some(&self.flagged[index].1)
    }

    /// Takes another judgement of the same labels for the rows that it `speaks_for`.
    pub fn defer_to(&mut self, other: &Self, speaks_for: impl Fn(usize) -> bool) {
        let figures = self.wrong_probabilities.iter_mut().zip(&mut self.scores);
        let others = other.wrong_probabilities.iter().zip(&other.scores);
        for (_, (own, other)) in figures.zip(others).enumerate().filter(|(row, _)| speaks_for(*row))
        {
            (*own.0, *own.1) = (*other.0, *other.1);
        }
        self.flagged.retain(|flagged| !speaks_for(flagged.0));
        self.flagged.extend(other.flagged.iter().filter(|flagged| speaks_for(flagged.0)));
        self.flagged.sort_by_key(|flagged| flagged.0);
        self.proposals.retain(|&row| !speaks_for(row));
        self.proposals.splice(..0, other.proposals.iter().copied().filter(|&row| speaks_for(row)));
        self.proposals.truncate(proposals::PROPOSALS);
    }

    /// How much a row counts in a mean over the real labels: its probability of being real. One that
    /// is undecided counts in full or not at all, as it is taken.
    pub fn weight(&self, row: usize) -> f64 {
        match self.wrong_probabilities.get(row) {
            Some(&probability) if self.undecided.binary_search(&row).is_ok() => {
                f64::from(probability <= 0.5)
            }
            Some(&probability) if probability < SURELY_WRONG => 1.0 - probability,
            _ => 0.0,
        }
    }
}

/// A label that is this surely wrong may be so far out that even its small probability would dominate a mean.
const SURELY_WRONG: f64 = 0.95;

/// How much a label counts in the quantiles. One that is probably real counts in full, as it does to the user.
fn counted(verdict: &Verdict) -> f64 {
    let soundness = verdict.soundness();
    if soundness >= 0.5 { 1.0 } else { soundness }
}

impl Data<'_> {
    /// Takes every step at once, given held-out predictions in the labels' units.
    pub fn judge(&self, evidence: &Evidence<'_>) -> Result<(Judge, Judgement), Error> {
        // With no model to train, the predictions that there are must serve throughout.
        let leads = self.leads(evidence, |_| Ok::<_, Error>(evidence.predictions.to_vec()))?;
        let linear = Case::new(self, &leads)?;
        let case = linear.on_log_scale(evidence.predictions, false)?.unwrap_or(linear);
        let predictions = case.scale().forward_all(evidence.predictions);
        let evidence = Evidence { predictions: &predictions, ..*evidence };
        case.centred(&predictions, &case.screen(&evidence)?).judge(&evidence)
    }
}

impl Judge {
    /// The judge of other predictions of the same target, such as forecasts, on the same scale. The
    /// `data` are labels that this one has found real, so all their misses count, however far.
    pub fn of_other_predictions(
        &self,
        data: &Data<'_>,
        evidence: &Evidence<'_>,
    ) -> Result<Self, Error> {
        data.check(evidence.predictions)?;
        let case = Case { data, scale: *self.scale(), leads: &Leads::default() };
        let estimate = Estimate::strict(&case, evidence, None).lenient();
        let (deviation, mut mixture) = (estimate.deviation(), estimate.mixture);
        masses::add(&mut mixture, &case, evidence);
        let Mixture { wrong, valid, precedents, .. } = self.0.mixture.clone();
        mixture = Mixture { wrong, valid, precedents, ..mixture };

        let weights = vec![1.0; data.labels.len()];
        let quantiles = Quantiles::estimate(&case, evidence, &mixture.real, &weights);
        intervals::allow_for_unknown_weights(&case, evidence, &mut mixture.real, &weights);
        let limits = Limits::find(&case, &mixture.real, deviation, &weights, evidence.predictions);
        let mut judge = Self(Parts { mixture, limits, quantiles, mean: None });
        judge.0.mean = Some(Mean::estimate(&case, &judge, evidence, |_| 1.0));
        Ok(judge)
    }
}

impl Case<'_> {
    /// Fits a judge to held-out predictions on the case's scale, and judges every row.
    pub fn judge(&self, evidence: &Evidence<'_>) -> Result<(Judge, Judgement), Error> {
        let data = self.data;
        data.check(evidence.predictions)?;
        let order = Order::new(data, &self.scale, evidence.predictions);
        let (estimate, rival) = Estimate::strict(self, evidence, Some(&order))
            .weighed(data, |mixture| self.agreement(mixture, evidence, &order));
        let (deviation, mut mixture) = (estimate.deviation(), estimate.mixture);
        masses::add(&mut mixture, self, evidence);
        self.learn_decisions(&mut mixture, evidence, &order);

        // The intervals come from the sample's real labels, and the flags then need the intervals.
        let mut weights = vec![0.0; data.labels.len()];
        let weight = |row, verdict: Verdict, _: &_| (row, counted(&verdict));
        for (row, weight) in self.each_verdict(&mixture, evidence, &order, data.sample, weight) {
            weights[row] = weight;
        }
        let quantiles = Quantiles::estimate(self, evidence, &mixture.real, &weights);
        intervals::allow_for_unknown_weights(self, evidence, &mut mixture.real, &weights);
        let limits = Limits::find(self, &mixture.real, deviation, &weights, evidence.predictions);
        let mut judge = Judge(Parts { mixture, limits, quantiles, mean: None });

        let mut judgement = self.judgement(&judge, evidence, &order);
        judgement.patterns.extend(self.patterns(&judge, &judgement));
        if let Some(rival) = rival {
            self.own_up_to(&rival, evidence, &order, &mut judgement);
        }
        judge.0.mean = Some(Mean::estimate(self, &judge, evidence, |row| judgement.weight(row)));
        Ok((judge, judgement))
    }

    fn judgement(&self, judge: &Judge, evidence: &Evidence<'_>, order: &Order<'_>) -> Judgement {
        let (labels, mixture) = (self.data.labels, &judge.0.mixture);
        let is_doubted = |label: f64| {
            mixture.real.masses.iter().any(|mass| mass.value == label && mass.doubt > 0.0)
        };
        let mut judgement = Judgement {
            predictions: evidence.predictions.to_vec(),
            wrong_probabilities: Vec::with_capacity(labels.len()),
            scores: Vec::with_capacity(labels.len()),
            undecided: Vec::new(),
            flagged: Vec::new(),
            patterns: self.leads.patterns.clone(),
            proposals: Vec::new(),
        };
        let mut candidates = Vec::new();
        for first in (0..labels.len()).step_by(ROWS_AT_A_TIME) {
            let rows = Vec::from_iter(first..labels.len().min(first + ROWS_AT_A_TIME));
            let found =
                self.each_verdict(mixture, evidence, order, &rows, |row, verdict, expected| {
                    let verdict = judge.placed(verdict, labels[row], expected);
                    let common_value =
                        Some(labels[row]).filter(|&label| self.data.is_common(label));
                    (
                        verdict,
                        verdict.score(),
                        Candidate::new(row, common_value, &verdict, &mixture.precedents),
                    )
                });
            for (row, (verdict, score, candidate)) in rows.into_iter().zip(found) {
                let is_undecided = !verdict.is_decided
                    && (verdict.is_of_the_twin()
                        || is_doubted(labels[row]) && !verdict.is_flagged());
                judgement.wrong_probabilities.push(verdict.wrong_probability());
                judgement.scores.push(score);
                judgement.undecided.extend(is_undecided.then_some(row));
                judgement.flagged.extend(verdict.is_flagged().then_some((row, verdict)));
                candidates.extend(candidate);
            }
        }
        Judgement { proposals: proposals::choose(candidates), ..judgement }
    }

    /// Marks the rows that a `rival` mixture with short tails would flag too as undecided, if they are many.
    fn own_up_to(
        &self,
        rival: &Mixture,
        evidence: &Evidence<'_>,
        order: &Order<'_>,
        judgement: &mut Judgement,
    ) {
        let data = self.data;
        let mut rows = data.order.to_vec();
        rows.retain(|&row| {
            judgement.verdict(row).is_none()
                && !data.is_common(data.labels[row])
                && data.rules.decision(row).is_none()
        });
        let suspect = |row, verdict: Verdict, _: &_| verdict.is_flagged().then_some(row);
        let suspects = self.each_verdict(rival, evidence, order, &rows, suspect);
        let suspects: Vec<usize> = suspects.into_iter().flatten().collect();
        if suspects.len() as f64
            >= (NOTABLE_SHARE * data.rows.len() as f64).max(LEAST_PATTERN_ROWS as f64)
        {
            judgement.patterns.push((Pattern::LongTail { rows: suspects.len() }, suspects.clone()));
            judgement.undecided.extend(suspects);
            judgement.undecided.sort_unstable();
            judgement.undecided.dedup();
        }
    }

    /// What each common value has proved to be, and the second population.
    fn patterns(&self, judge: &Judge, judgement: &Judgement) -> Vec<(Pattern, Vec<usize>)> {
        let (data, Parts { mixture, limits, .. }) = (self.data, &judge.0);
        let mut patterns = Vec::new();
        for &crate::common::Common { value, is_code, .. } in &data.common {
            let own = data
                .rows
                .iter()
                .filter(|&&row| data.labels[row] == value && !self.leads.accuses(row));
            let (wrong, real): (Vec<usize>, Vec<usize>) =
                own.partition(|&&row| judgement.wrong_probabilities[row] > 0.5);
            let mass = mixture.real.masses.iter().find(|mass| mass.value == value);
            let is_placeholder = mass.is_some_and(|mass| mass.placeholders > 0.0);
            if is_code || is_placeholder && wrong.len() >= LEAST_PATTERN_ROWS {
                patterns.push((Pattern::Placeholder { value, rows: wrong.len() }, wrong.clone()));
            }
            let is_notable = [limits.floor, limits.cap].contains(&Some(value))
                || real.len() as f64 >= NOTABLE_SHARE * data.rows.len() as f64;
            if mass.is_some_and(|mass| mass.doubt > 0.0) {
                patterns.push((Pattern::UndecidedValue { value, rows: real.len() }, real));
            } else if is_notable && real.len() > wrong.len().max(LEAST_PATTERN_ROWS) {
                patterns.push((Pattern::Real { value, rows: real.len() }, Vec::new()));
            }
        }
        if let Some(twin) = mixture.twin {
            let settled = mixture.precedents.on(Oddity::Twin).settle();
            let is_flagged = settled.unwrap_or(twin.doubt() > 0.5);
            let is_member = |&&row: &&usize| {
                !data.is_common(data.labels[row])
                    && (judgement.verdict(row).is_some() || !is_flagged)
            };
            let members: Vec<usize> =
                judgement.undecided.iter().filter(is_member).copied().collect();
            let (conversion, rows) = (twin.conversion, members.len());
            let pattern = Pattern::SecondPopulation {
                conversion,
                rows,
                is_flagged,
                is_settled: settled.is_some(),
            };
            patterns.extend((rows >= LEAST_PATTERN_ROWS).then_some((pattern, members)));
        }
        patterns
    }
}
