//! The models of one target of numbers that predict some rows together. An ordinary model has just one.

use quasinorm_judge::{Expectation, Judge, Verdict};
use quasinorm_stats::{pick, weighted_mean};

use crate::error::Result;
use crate::model::target::{Batch, Target};
use crate::prepare::Inputs;

pub(crate) struct Voters<'a> {
    /// Each with the rows as it sees them. There is at least one.
    pub(crate) members: Vec<(&'a Target, Inputs<'a>)>,
    /// For each row, a member that has no vote on it, if any row has one.
    pub(crate) barred: &'a [usize],
}

/// What one member makes of one row. Both figures are on the first member's scale.
#[derive(Clone, Copy)]
struct Vote {
    prediction: f64,
    width: f64,
}

/// A member's vote counts by the width of its interval of this coverage. A narrower one may be a single common value.
const COVERAGE: f64 = 0.8;

impl Voters<'_> {
    /// As [`Target::by_kind`].
    pub(crate) fn by_kind<T>(
        &self,
        compute: impl Fn(Batch<'_>) -> Result<Vec<T>>,
    ) -> Result<Vec<T>> {
        self.by_surest(|_, batch| compute(batch))
    }

    /// A member that knows a row's categories is surer than one that does not, so the prediction is the members' mean
    /// by their precision. The surest member's judge then takes it, and `compute` is told which member that is.
    fn by_surest<T>(&self, compute: impl Fn(usize, Batch<'_>) -> Result<Vec<T>>) -> Result<Vec<T>> {
        if let [(target, inputs)] = self.members[..] {
            return target.by_kind(inputs, |batch| compute(0, batch));
        }
        let scale = self.members[0].0.judge.scale();
        let votes = self.members.iter().map(|(target, inputs)| {
            let vote = |judge: &Judge, expected: &Expectation| {
                let (lower, upper) = judge.interval(expected, COVERAGE);
                Vote {
                    prediction: scale.forward(judge.scale().backward(expected.prediction)),
                    width: (scale.forward(upper) - scale.forward(lower)).max(f64::MIN_POSITIVE),
                }
            };
            target.by_kind(*inputs, |batch| {
                Ok(batch.expect().iter().map(|own| vote(batch.judge, own)).collect())
            })
        });
        let votes: Vec<Vec<Vote>> = votes.collect::<Result<_>>()?;

        let (mut predictions, mut led) = (Vec::new(), vec![Vec::new(); votes.len()]);
        for row in 0..votes[0].len() {
            let voters = || (0..votes.len()).filter(|member| self.barred.get(row) != Some(member));
            let surest = voters()
                .min_by(|&a, &b| votes[a][row].width.total_cmp(&votes[b][row].width))
                .unwrap_or(0);
            let weighted = |Vote { prediction, width }| {
                let ratio = votes[surest][row].width / width;
                (prediction, ratio * ratio)
            };
            let mean = weighted_mean(voters().map(|member| weighted(votes[member][row])));
            predictions.push(scale.backward(mean));
            led[surest].push(row);
        }

        let mut results = Vec::with_capacity(predictions.len());
        for (member, rows) in led.into_iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            let (target, inputs) = self.members[member];
            let columns = inputs.columns_of(&rows)?;
            let own = target.by_kind(Inputs::new(inputs.list, &columns, rows.len()), |batch| {
                let rows = pick(&rows, batch.rows);
                let outputs = batch.judge.scale().forward_all(&pick(&predictions, &rows));
                compute(member, Batch { rows: &rows, outputs, ..batch })
            })?;
            results.extend(rows.into_iter().zip(own));
        }
        results.sort_by_key(|result| result.0);
        Ok(results.into_iter().map(|result| result.1).collect())
    }

    /// Each row's value of a `figure` of its distribution.
    pub(crate) fn each<T>(&self, figure: impl Fn(&Judge, &Expectation) -> T) -> Result<Vec<T>> {
        self.by_kind(|batch| {
            Ok(batch.expect().iter().map(|expected| figure(batch.judge, expected)).collect())
        })
    }

    /// What `take` makes of each row's distribution, and of the verdict on its label. Each comes with the member
    /// that gave the verdict.
    pub(crate) fn each_verdict<T>(
        &self,
        labels: &[f64],
        take: impl Fn(&Judge, &Expectation, &Verdict) -> T,
    ) -> Result<Vec<(usize, T)>> {
        self.by_surest(|member, batch| {
            let expected = batch.expect();
            let verdicts = batch.judge.verdicts(&pick(labels, batch.rows), &expected);
            Ok(expected
                .iter()
                .zip(&verdicts)
                .map(|(a, b)| (member, take(batch.judge, a, b)))
                .collect())
        })
    }
}
