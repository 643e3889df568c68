//! Labels on their scale, and the quick verdicts that steer training.

use quasinorm_stats::{head, pick};
use rayon::prelude::*;

use crate::estimate::{Estimate, TASK_ROWS, masses};
use crate::mixture::Mixture;
use crate::wrong::is_gross;
use crate::wrong::neighbour::Order;
use crate::{Data, Error, Evidence, Expectation, LabelScale, Leads, Verdict};

/// The labels that are to be judged, what is already known against them, and their scale.
#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub(crate) data: &'a Data<'a>,
    pub(crate) scale: LabelScale,
    pub(crate) leads: &'a Leads,
}

/// Which labels to train on. It suspects every far one: a median loses little by a real label that
/// is left out, and much by a crowd of wrong ones that is let in.
#[derive(Clone, Debug)]
pub struct Screening {
    /// The deviation of a typical real residual, on the case's scale.
    pub deviation: f64,
    /// Each label's probability of being real, if tails are short.
    pub soundness: Vec<f64>,
    /// The rows with an evident slip of scale or sign, each with its label undone, on the case's scale.
    pub repairs: Vec<(usize, f64)>,
}

/// Point masses with this share of the labels draw the predictions away from the centre of the others.
const HEAVY_MASSES: f64 = 0.05;

impl<'a> Case<'a> {
    /// The case on a linear scale.
    pub fn new(data: &'a Data<'a>, leads: &'a Leads) -> Result<Self, Error> {
        let case = Self { data, scale: LabelScale::IDENTITY, leads };
        Ok(Self { scale: LabelScale::new(None, &case.kept_labels())?, ..case })
    }

    /// The case on a scale that has been chosen already.
    pub fn on_scale(data: &'a Data<'a>, leads: &'a Leads, scale: LabelScale) -> Self {
        Self { data, scale, leads }
    }

    /// The labels.
    pub fn data(&self) -> &'a Data<'a> {
        self.data
    }

    /// The scale of the predictions that it takes.
    pub fn scale(&self) -> &LabelScale {
        &self.scale
    }

    /// The sample's rows that pass a test; or all of them, if none does.
    fn sample_where(&self, test: impl Fn(usize, f64) -> bool) -> Vec<usize> {
        let Data { sample, labels, .. } = *self.data;
        let rows: Vec<usize> =
            sample.iter().copied().filter(|&row| test(row, labels[row])).collect();
        if rows.is_empty() { sample.to_vec() } else { rows }
    }

    /// The sample's labels that are not set aside.
    pub(crate) fn kept_labels(&self) -> Vec<f64> {
        pick(self.data.labels, &self.sample_where(|row, label| !self.leads.sets_aside(row, label)))
    }

    /// The sample's rows whose label is no common value, and that no lead accuses.
    pub(crate) fn ordinary_rows(&self) -> Vec<usize> {
        self.sample_where(|row, label| !self.leads.accuses(row) && !self.data.is_common(label))
    }

    pub(crate) fn has_heavy_masses(&self) -> bool {
        /// These many labels are enough to tell.
        const EXAMINED: usize = 2000;
        let rows = head(self.data.sample, EXAMINED);
        let is_in_a_mass = |&&row: &&usize| {
            let label = self.data.labels[row];
            self.data.is_common(label) && !self.leads.sets_aside(row, label)
        };
        rows.iter().filter(is_in_a_mass).count() as f64 >= HEAVY_MASSES * rows.len() as f64
    }

    /// The mixture with short tails, and without its point masses.
    pub(crate) fn strict_scatter(&self, evidence: &Evidence<'_>) -> Mixture {
        Estimate::strict(self, evidence, None).mixture
    }

    /// Screens every row by its held-out prediction, which is on the case's scale.
    pub fn screen(&self, evidence: &Evidence<'_>) -> Result<Screening, Error> {
        self.data.check(evidence.predictions)?;
        let estimate = Estimate::strict(self, evidence, None);
        let (deviation, mut mixture) = (estimate.deviation(), estimate.mixture);
        masses::add(&mut mixture, self, evidence);
        self.learn_decisions(&mut mixture, evidence, &Order::default());

        let repair = |verdict: &Verdict| {
            verdict
                .mend(&[])
                .filter(|_| !verdict.is_decided && verdict.cause(&[]).is_some_and(is_gross))
        };
        let all: Vec<usize> = (0..self.data.labels.len()).collect();
        let found =
            self.each_verdict(&mixture, evidence, &Order::default(), &all, |_, verdict, _| {
                (verdict.soundness(), repair(&verdict))
            });
        let repairs = found.iter().enumerate();
        let repairs = repairs.filter_map(|(row, one)| Some((row, self.scale.forward(one.1?))));
        let repairs = repairs.collect();
        Ok(Screening {
            deviation,
            repairs,
            soundness: found.into_iter().map(|one| one.0).collect(),
        })
    }

    /// What `take` makes of each of these rows, its verdict and its expectation.
    pub(crate) fn each_verdict<T: Send>(
        &self,
        mixture: &Mixture,
        evidence: &Evidence<'_>,
        order: &Order<'_>,
        rows: &[usize],
        take: impl Fn(usize, Verdict, &Expectation) -> T + Sync,
    ) -> Vec<T> {
        let (labels, real_share) = (self.data.labels, mixture.real_share());
        let task = |rows: &[usize]| {
            let predictions = pick(evidence.predictions, rows);
            let expected =
                mixture.real.expect(self.data.place(evidence.covariates, rows, &predictions));
            let judge = |(&row, expected): (&usize, &Expectation)| {
                let neighbours = order.neighbours(row, labels, evidence.predictions);
                let observed = mixture.observe(labels[row], neighbours);
                let verdict = mixture.verdict(&observed, expected, self.leads.of(row), real_share);
                let decided = self
                    .data
                    .rules
                    .decision(row)
                    .map(|own| own.is_wrong && own.label == labels[row]);
                take(row, decided.map_or(verdict, |is_wrong| verdict.decided(is_wrong)), expected)
            };
            rows.iter().zip(&expected).map(judge).collect::<Vec<T>>()
        };
        rows.par_chunks(TASK_ROWS).flat_map_iter(task).collect()
    }
}
