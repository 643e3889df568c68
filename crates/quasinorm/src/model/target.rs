//! The model of a target whose labels are numbers.

use quasinorm_judge::{Expectation, Judge, Verdict};
use quasinorm_stats::mix;
use quasinorm_table::Decision;

use crate::blend::Blend;
use crate::error::Result;
use crate::outlook::{Later, NewGroups};
use crate::prepare::Inputs;

#[derive(Clone, Debug)]
pub(crate) struct Target {
    /// These two serve the rows that are like the training ones.
    pub(crate) blend: Blend,
    pub(crate) judge: Judge,
    pub(crate) new_groups: Option<NewGroups>,
    pub(crate) later: Option<Later>,
    /// The share of the training rows that were flagged, if that is known.
    pub(crate) flagged_share: Option<f64>,
}

/// A caller's rows of one kind, and what is predicted for them.
pub(crate) struct Batch<'a> {
    pub(crate) judge: &'a Judge,
    /// Their places among all the caller's rows.
    pub(crate) rows: &'a [usize],
    /// Of these rows alone.
    pub(super) inputs: Inputs<'a>,
    /// On the judge's scale.
    pub(crate) outputs: Vec<f64>,
    /// How many times wider than the judge's each row's scatter is, or none.
    pub(super) widenings: Vec<f64>,
}

impl Batch<'_> {
    /// Where each row's label should lie.
    pub(crate) fn expect(&self) -> Vec<Expectation> {
        let mut expected = self.judge.expect(&self.inputs, &self.outputs, &[]);
        for (expected, &factor) in expected.iter_mut().zip(&self.widenings) {
            *expected = expected.widened(factor);
        }
        expected
    }
}

/// How a row differs from the training ones.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Alike,
    NewGroup,
    Later,
}

/// What a model makes of one label.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Assessment {
    /// The prediction.
    pub prediction: f64,
    /// As in [`Model::outlier_scores`](crate::Model::outlier_scores).
    pub score: f64,
    /// The probability that the label is wrong. A model from a version 1 file does not know it, and
    /// nor does any model for a class that it has never seen.
    pub wrong_probability: Option<f64>,
    /// Whether the label looks wrong: its score is above the model's threshold.
    pub is_flagged: bool,
}

impl Assessment {
    /// What a `judge`'s verdict on a new row comes to.
    pub(crate) fn new(judge: &Judge, expected: &Expectation, verdict: &Verdict) -> Self {
        Self::of(judge.in_units(expected.prediction), verdict)
    }

    pub(crate) fn of(prediction: f64, verdict: &Verdict) -> Self {
        Self {
            prediction,
            score: verdict.score(),
            wrong_probability: Some(verdict.wrong_probability()),
            is_flagged: verdict.is_flagged(),
        }
    }

    /// What it becomes once a reviewer has decided on this very label.
    #[must_use]
    pub fn after(self, decision: &Decision) -> Self {
        let is_flagged = *decision != Decision::Real;
        let score = if is_flagged { Verdict::corrected(f64::NAN).score() } else { 0.0 };
        Self { score, wrong_probability: Some(is_flagged.into()), is_flagged, ..self }
    }
}

impl Target {
    /// One result for each row, which `compute` makes for the rows of one kind at a time.
    pub(crate) fn by_kind<T>(
        &self,
        inputs: Inputs<'_>,
        compute: impl Fn(Batch<'_>) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        let (kinds, mut results) = (self.kinds(inputs), Vec::with_capacity(inputs.rows));
        for kind in [Kind::Alike, Kind::NewGroup, Kind::Later] {
            let rows: Vec<usize> = (0..inputs.rows).filter(|&row| kinds[row] == kind).collect();
            if rows.len() == inputs.rows {
                return compute(self.batch(kind, inputs, &rows)?);
            }
            if !rows.is_empty() {
                let columns = inputs.columns_of(&rows)?;
                let own = Inputs::new(inputs.list, &columns, rows.len());
                results.extend(rows.iter().copied().zip(compute(self.batch(kind, own, &rows)?)?));
            }
        }
        results.sort_by_key(|result| result.0);
        Ok(results.into_iter().map(|result| result.1).collect())
    }

    /// A later row of a new group counts as later. Its judge allows for the unfamiliar level.
    fn kinds(&self, inputs: Inputs<'_>) -> Vec<Kind> {
        let mut kinds = vec![Kind::Alike; inputs.rows];
        if let Some(NewGroups { grouping, .. }) = &self.new_groups {
            let places = grouping.places(inputs, &Vec::from_iter(0..inputs.rows));
            kinds
                .iter_mut()
                .zip(places)
                .filter(|own| own.1.is_none())
                .for_each(|own| *own.0 = Kind::NewGroup);
        }
        if let Some(Later { drift, .. }) = &self.later {
            let horizons = drift.horizons(inputs);
            kinds
                .iter_mut()
                .zip(horizons)
                .filter(|own| own.1.is_some())
                .for_each(|own| *own.0 = Kind::Later);
        }
        kinds
    }

    fn batch<'a>(&'a self, kind: Kind, inputs: Inputs<'a>, rows: &'a [usize]) -> Result<Batch<'a>> {
        let all = Vec::from_iter(0..inputs.rows);
        let (judge, outputs, widenings) = match (kind, &self.new_groups, &self.later) {
            (Kind::NewGroup, Some(NewGroups { blend, main_share, judge, .. }), _) => {
                let mut parts = vec![(1.0, blend.predict(None, inputs, &all)?)];
                if *main_share > 0.0 {
                    parts.push((*main_share, self.blend.predict(None, inputs, &all)?));
                }
                (judge, mix(all.len(), parts), Vec::new())
            }
            (Kind::Later, _, Some(Later { drift, widening, judge })) => {
                let horizons = drift.horizons(inputs).into_iter().flatten();
                let widenings = horizons.map(|horizon| widening.at(horizon)).collect();
                (judge, drift.predict(&self.blend, judge.scale(), inputs)?, widenings)
            }
            _ => (&self.judge, self.blend.predict(None, inputs, &all)?, Vec::new()),
        };
        Ok(Batch { judge, rows, inputs, outputs, widenings })
    }
}
