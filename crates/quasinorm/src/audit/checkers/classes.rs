//! The checker of a column of categories: quick trees for each common one, as a fit of classes has.

use std::cmp::Reverse;
use std::sync::Arc;

use quasinorm_judge::{Circumstances, ClassJudge, ClassLabels, Verdict};
use quasinorm_stats::{pick, weighted_mean};

use crate::audit::checkers::answer::Answer;
use crate::audit::checkers::trained::{Trained, by_fold};
use crate::audit::sheet::Sheet;
use crate::audit::view::View;
use crate::blend::Blend;
use crate::cross_validation::cross_validate;
use crate::dataset::Dataset;
use crate::error::Result;
use crate::fit::classes::contest::Contest;
use crate::fit::survey::{Context, trainable};
use crate::folds::Folds;
use crate::learners::constant::Constant;
use crate::learners::lesson::Reporter;
use crate::learners::trees::Trees;
use crate::members::design::CHUNK_ROWS;
use crate::model::classes::{learnt_classes, shares};
use crate::parallel;
use crate::prepare::Inputs;
use crate::stored::members::Ensemble;

pub(super) struct Classes {
    /// One for each learnt class.
    blends: Vec<Blend>,
    judge: ClassJudge,
    /// The share of the cells that its trees miss which look wrong. Where most are real, the classes overlap in ways
    /// that quick trees cannot follow, and a confusion counts for only this share of itself.
    trust: f64,
}

/// The commonest classes get trees. The others have too few rows to pay for them, and are checked only for their spelling.
const MOST_LEARNT: usize = 24;
/// That trust starts from this many misses that are wrong, since one or two cannot show an overlap.
const TRUSTED_ROWS: f64 = 2.0;
/// A cell is odd if it is this probably wrong.
const LEAST_PROBABILITY: f64 = 0.005;

impl Classes {
    pub(super) fn train(
        sheet: &Sheet,
        column: usize,
        view: &View<'_>,
        dataset: Dataset<'_>,
        report: &Reporter<'_>,
    ) -> Result<(Self, Trained)> {
        let names = sheet.schema.classes_of(column).unwrap_or_default();

        let context = Context {
            dataset: &dataset,
            policy: &sheet.policy,
            budget: &sheet.budget,
            report,
            forecast: None,
        };
        let (mut weights, mut counts) = (dataset.rows.weights.clone(), vec![0; names.len()]);
        for &row in &dataset.rows.order {
            counts[dataset.labels[row] as usize] += 1;
            weights[row] *= f64::from(sheet.is_found_wrong(column, row) != Some(true));
        }
        let weights = trainable(&dataset, weights);
        let mut commonest: Vec<usize> = (0..names.len()).collect();
        commonest.sort_by_key(|&class| Reverse(counts[class]));
        commonest.truncate(MOST_LEARNT);

        let train = |class: usize| {
            let contest = Contest::new(&dataset, class);
            let lesson = contest.lesson(context, &weights);
            let (members, held_out): (Ensemble, _) = if commonest.contains(&class) {
                let trees =
                    cross_validate(Trees::quick(dataset.sample().len()).of_a_class(), &lesson)?;
                (Arc::new(trees.members), trees.held_out)
            } else {
                let constant = cross_validate(Constant, &lesson)?;
                (Arc::new(constant.members), constant.held_out)
            };
            Ok((Blend(vec![(1.0, members)]), held_out))
        };
        let (blends, held_out) =
            parallel::each(learnt_classes(names.len()), train)?.into_iter().unzip();
        let labels = ClassLabels {
            names,
            labels: dataset.labels,
            rows: &dataset.rows,
            decided: &sheet.decided[column],
            are_copies: false,
        };
        let (judge, judgement) = labels.judge(&shares(held_out))?;
        let missed = dataset
            .rows
            .order
            .iter()
            .filter(|&&row| judgement.predictions[row] != dataset.labels[row]);
        let trust = weighted_mean(
            missed
                .map(|&row| (judgement.wrong_probabilities[row], 1.0))
                .chain([(1.0, TRUSTED_ROWS)]),
        );
        let classes = Classes { blends, judge, trust };

        let mut odd_rows = Vec::new();
        for rows in dataset.rows.order.chunks(CHUNK_ROWS) {
            let as_written =
                view.columns(sheet, rows, |place, column| sheet.cells(column)[rows[place]]);
            let shares =
                classes.shares(&dataset.folds, view.inputs(&as_written, rows.len()), rows)?;
            for (&row, answer) in
                rows.iter().zip(classes.answers(&shares, &pick(dataset.labels, rows))?)
            {
                if answer.verdict.wrong_probability().max(judgement.wrong_probabilities[row])
                    >= LEAST_PROBABILITY
                {
                    odd_rows.push((row, Circumstances::default()));
                }
            }
        }
        Ok((classes, Trained::new(dataset.folds, odd_rows, &judgement)))
    }

    /// Each class's shares, from the `inputs` of these `rows` of the sheet.
    pub(super) fn shares(
        &self,
        folds: &Folds,
        inputs: Inputs<'_>,
        rows: &[usize],
    ) -> Result<Vec<Vec<f64>>> {
        let outputs = |blend: &Blend| {
            by_fold(folds, rows, |fold, places| blend.predict(Some(fold), inputs, places))
        };
        Ok(shares(self.blends.iter().map(outputs).collect::<Result<_>>()?))
    }

    pub(super) fn answers(&self, shares: &[Vec<f64>], cells: &[f64]) -> Result<Vec<Answer>> {
        let verdicts = self
            .judge
            .verdicts(&Vec::from_iter(cells.iter().map(|&cell| Ok(cell as usize))), shares)?;
        let misspellings = &self.judge.parts().misspellings;
        let answer = |((verdict, prediction), &cell): ((Verdict, f64), &f64)| {
            let is_misspelt = misspellings.iter().any(|own| own.written == cell as usize);
            let verdict = if is_misspelt { verdict } else { verdict.trusted(self.trust) };
            Answer { verdict, prediction, expected: None, by_rule: None }
        };
        Ok(verdicts
            .into_iter()
            .flatten()
            .zip(self.judge.predictions(shares)?)
            .zip(cells)
            .map(answer)
            .collect())
    }

    pub(super) fn rarity(&self, class: f64) -> f64 {
        let counts = &self.judge.parts().counts;
        counts.iter().copied().fold(0.0, f64::max) / counts[class as usize]
    }
}
