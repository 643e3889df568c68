//! The model of a target whose labels are classes.

use quasinorm_judge::{ClassJudge, Verdict};
use quasinorm_table::Values;

use crate::blend::Blend;
use crate::error::Result;
use crate::members::structure::Component;
use crate::model::target::Assessment;
use crate::parallel;
use crate::prepare::Inputs;

#[derive(Clone, Debug)]
pub(crate) struct Classes {
    pub(crate) blends: Blends,
    pub(crate) judge: ClassJudge,
    /// The share of the training rows that were flagged.
    pub(crate) flagged_share: f64,
}

/// For each class, a blend that predicts 1 in its rows and −1 in the others. Two classes need only the second's.
#[derive(Clone, Debug)]
pub(crate) struct Blends(pub(crate) Vec<Blend>);

/// The classes that need a blend, of this many.
pub(crate) fn learnt_classes(count: usize) -> std::ops::Range<usize> {
    usize::from(count == 2)..count
}

/// Each class's rough share of some rows, from the outputs for the learnt classes.
pub(crate) fn shares(mut outputs: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    outputs.iter_mut().flatten().for_each(|z| *z = z.midpoint(1.0));
    if let [second] = &outputs[..] {
        outputs.insert(0, second.iter().map(|share| 1.0 - share).collect());
    }
    outputs
}

impl Blends {
    /// The `shares` of some rows, by the members for this fold, or else by them all.
    pub(crate) fn shares(
        &self,
        fold: Option<usize>,
        inputs: Inputs<'_>,
        rows: &[usize],
    ) -> Result<Vec<Vec<f64>>> {
        Ok(shares(parallel::each(&self.0, |blend| blend.predict(fold, inputs, rows))?))
    }

    /// Every class has the same kinds of member, with the same shares.
    pub(crate) fn components(&self) -> Vec<Component> {
        let all = |own: Component| Component { members: own.members * self.0.len(), ..own };
        self.0[0].components().into_iter().map(all).collect()
    }
}

impl Classes {
    fn shares(&self, inputs: Inputs<'_>) -> Result<Vec<Vec<f64>>> {
        self.blends.shares(None, inputs, &Vec::from_iter(0..inputs.rows))
    }

    /// Each row's likeliest class.
    pub(crate) fn predict(&self, inputs: Inputs<'_>) -> Result<Vec<f64>> {
        Ok(self.judge.predictions(&self.shares(inputs)?)?)
    }

    /// Each class's probability, one row after another.
    pub(crate) fn probabilities(&self, inputs: Inputs<'_>) -> Result<Vec<f64>> {
        Ok(self.judge.probabilities(&self.shares(inputs)?)?)
    }

    /// What is made of each row's label. `labels` are positions among the classes, and `written` are the same
    /// as a frame has them, if they came from one. A class that the model lacks is not flagged unless it is misspelt.
    pub(crate) fn judge(
        &self,
        inputs: Inputs<'_>,
        labels: &[f64],
        written: Option<&Values>,
    ) -> Result<Vec<(Assessment, Option<Verdict>)>> {
        let count = self.judge.names().len();
        let new_names = if let Some(Values::Categories(own)) = written { own.names() } else { &[] };
        let label = |&label: &f64| match label as usize {
            position if position as f64 != label => Err(""),
            position if position < count => Ok(position),
            position => Err(new_names.get(position - count).map_or("", String::as_str)),
        };
        let shares = self.shares(inputs)?;
        let verdicts = self.judge.verdicts(&Vec::from_iter(labels.iter().map(label)), &shares)?;
        let assess = |(prediction, verdict): (f64, Option<Verdict>)| {
            let unjudged =
                Assessment { prediction, score: 0.0, wrong_probability: None, is_flagged: false };
            (verdict.map_or(unjudged, |verdict| Assessment::of(prediction, &verdict)), verdict)
        };
        Ok(self.judge.predictions(&shares)?.into_iter().zip(verdicts).map(assess).collect())
    }
}
