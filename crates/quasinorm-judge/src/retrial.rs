//! Weighing a label again under other predictions, as when another cell of its row may be the wrong one.

use crate::digits::Decimal;
use crate::echoes::{Echoes, REPEAT, STEP};
use crate::leads::Lead;
use crate::mixture::LEAST_SLIP_DISTANCE;
use crate::wrong::neighbour::{Neighbours, Order};
use crate::{Case, Error, Evidence, Expectation, Judge, Verdict};

/// What other rows say of a label. By default they say nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Circumstances {
    neighbours: Neighbours,
    lead: Option<Lead>,
    /// The probability that a real label is this one, whatever its prediction.
    echo: f64,
}

/// A label near its prediction is still odd if it is this probably wrong, as a placeholder may be.
const LEAST_PROBABILITY: f64 = 0.005;

impl Case<'_> {
    /// The rows whose label is at all odd beside these predictions, in ascending order.
    pub fn odd_rows(
        &self,
        judge: &Judge,
        evidence: &Evidence<'_>,
    ) -> Result<Vec<(usize, Circumstances)>, Error> {
        let labels = self.data.labels;
        self.data.check(evidence.predictions)?;
        let order = Order::new(self.data, &self.scale, evidence.predictions);
        let rows: Vec<usize> = (0..labels.len()).filter(|&row| !labels[row].is_nan()).collect();
        let odd =
            self.each_verdict(&judge.0.mixture, evidence, &order, &rows, |row, verdict, _| {
                let is_far = verdict.profile.distance.abs() > LEAST_SLIP_DISTANCE
                    && !self.data.is_common(labels[row]);
                (is_far || verdict.wrong_probability() >= LEAST_PROBABILITY).then_some(row)
            });
        // A label that the model misses is as likely one of the column's own values as it is unrelated.
        let (echoes, missed) =
            (Echoes::new(self.data), lane_math::sum(&judge.0.mixture.wrong.unrelated.shares));
        let echo = |row: usize| {
            // A common value has a point mass of its own, and a placeholder or a stuck reading repeats too.
            let may_repeat =
                !self.data.is_common(labels[row]) && !self.leads.sets_aside(row, labels[row]);
            let repeats = echoes.of_neighbours(row, REPEAT) + missed * echoes.elsewhere(row);
            echoes.of_neighbours(row, STEP) + if may_repeat { repeats } else { 0.0 }
        };
        let circumstances = |row: usize| Circumstances {
            neighbours: order.neighbours(row, labels, evidence.predictions),
            lead: self.leads.of(row).copied(),
            echo: echo(row),
        };
        Ok(odd.into_iter().flatten().map(|row| (row, circumstances(row))).collect())
    }
}

impl Judge {
    /// The verdict on one of the labels that it was fitted to, were this expected of its row.
    pub fn retry(
        &self,
        label: f64,
        circumstances: &Circumstances,
        expected: &Expectation,
    ) -> Verdict {
        let (mixture, Circumstances { neighbours, lead, echo }) = (&self.0.mixture, circumstances);
        let observed = mixture.observe(label, *neighbours);
        let verdict = mixture.verdict(&observed, expected, lead.as_ref(), mixture.real_share());
        let echo =
            if *echo > 0.0 { echo / mixture.precision.width(Decimal::of(label)) } else { 0.0 };
        self.placed(verdict.with_real(echo), label, expected)
    }

    /// The share of its labels that have a slip.
    pub fn slip_share(&self) -> f64 {
        self.0.mixture.wrong.slips.iter().map(|slip| slip.1).sum()
    }

    /// The judge that expects at least this `share` of its labels to have one of the common slips.
    #[must_use]
    pub fn expecting_slips(mut self, share: f64) -> Self {
        self.0.mixture.wrong = self.0.mixture.wrong.with_slips(share);
        self
    }

    /// The probability that a row's real label is this value, digit for digit.
    pub fn chance_if_real(&self, value: f64, expected: &Expectation) -> f64 {
        self.0.mixture.probability(Decimal::of(value), expected)
    }

    /// The probability of the `label` that has this verdict, be it real or wrong.
    pub fn chance(&self, label: f64, verdict: &Verdict) -> f64 {
        verdict.likelihood() * self.0.mixture.precision.width(Decimal::of(label))
    }
}
