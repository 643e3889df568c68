//! The checker of a column of numbers: quick trees, a line with trees on what it misses, and a rule where there is one.

use std::sync::Arc;

use quasinorm_judge::{Case, Circumstances, Data, Evidence, Judge};
use quasinorm_stats::{mix, pick, sound_deviation};

use crate::audit::checkers::answer::Answer;
use crate::audit::checkers::trained::{Trained, by_fold};
use crate::dataset::Dataset;

use crate::audit::screening::Screened;
use crate::audit::sheet::Sheet;
use crate::audit::view::{Source, View};
use crate::blend::Blend;
use crate::cross_validation::cross_validate;
use crate::error::Result;
use crate::fit::importance::doubts;
use crate::fit::survey::{relevance, trainable};
use crate::folds::Folds;
use crate::learners::lesson::{GREATEST_ERROR, LEAST_NOISE, Lesson, Relevance, Reporter};
use crate::learners::linear::Linear;
use crate::learners::trees::Trees;
use crate::prepare::Inputs;
use crate::stack::Errors;
use crate::stored::members::Ensemble;

pub(super) struct Numbers {
    blend: Blend,
    pub(super) judge: Judge,
    rule: Option<RuleInput>,
}

/// Where a view has a rule's value.
#[derive(Clone, Copy)]
struct RuleInput {
    source: usize,
    is_to_the_digit: bool,
}

impl Numbers {
    pub(super) fn train(
        sheet: &Sheet,
        column: usize,
        view: &View<'_>,
        dataset: Dataset<'_>,
        screened: &Screened,
        report: &Reporter<'_>,
    ) -> Result<(Self, Trained)> {
        let rule = view.sources.iter().enumerate().find_map(|(source, own)| match own {
            Source::Rule(rule, _) => {
                Some(RuleInput { source, is_to_the_digit: rule.is_to_the_digit })
            }
            _ => None,
        });
        let (of_rule, inputs): (Vec<usize>, Vec<usize>) = (0..view.list.len())
            .partition(|&input| rule.is_some_and(|rule| rule.source == view.list[input].column));
        let labels = screened.scale.forward_all(dataset.labels);
        let lesson = Lesson {
            dataset: &dataset,
            labels: &labels,
            weights: &trainable(
                &dataset,
                screened.tame.iter().map(|own| f64::from(!own.is_nan())).collect(),
            ),
            is_clean: true,
            scale: screened.scale,
            given_loss: sheet.policy.loss,
            noise: screened.deviation,
            least_noise: LEAST_NOISE,
            relevance: &Relevance { inputs, by_fold: Vec::new() },
            seed: sheet.policy.seed,
            report,
        };
        let (blend, mut held_out, relevant) = stack(&lesson)?;

        // Where a rule has its say, nothing else is in doubt. Where it has none, the blend's misses are.
        let doubts = match of_rule.first() {
            Some(&input) => {
                let misses = dataset.sample().iter().map(|&row| labels[row] - held_out[row]);
                let others = doubts(&dataset, &blend, &sheet.budget)?.into_iter().map(|own| own.1);
                vec![(input, others.fold(sound_deviation(misses).0, f64::max))]
            }
            None => doubts(&dataset, &blend, &sheet.budget)?,
        };
        follow_rule(rule, dataset.inputs, &mut held_out);
        let data = Data::new(dataset.labels, &dataset.rows, sheet.rules(column, dataset.inputs))?;
        let case = Case::on_scale(&data, &screened.leads, screened.scale);
        let evidence =
            Evidence { doubts: &doubts, ..Evidence::new(&held_out, &dataset.inputs, &relevant) };
        let (judge, judgement) = case.judge(&evidence)?;
        let numbers = Numbers { blend, judge, rule };

        let rows: Vec<usize> = (0..sheet.rows()).collect();
        let as_written = view.columns(sheet, &rows, |row, column| sheet.cells(column)[row]);
        let inputs = view.inputs(&as_written, rows.len());
        let predictions = numbers.predict(&dataset.folds, inputs, &rows)?;
        let odd_rows = case.odd_rows(&numbers.judge, &Evidence::new(&predictions, &inputs, &[]))?;
        Ok((numbers, Trained::new(dataset.folds, odd_rows, &judgement)))
    }

    /// The predictions, on the judge's scale, from the `inputs` of these `rows` of the sheet.
    pub(super) fn predict(
        &self,
        folds: &Folds,
        inputs: Inputs<'_>,
        rows: &[usize],
    ) -> Result<Vec<f64>> {
        let mut predictions =
            by_fold(folds, rows, |fold, places| self.blend.predict(Some(fold), inputs, places))?;
        follow_rule(self.rule, inputs, &mut predictions);
        Ok(predictions)
    }

    pub(super) fn answers(
        &self,
        inputs: Inputs<'_>,
        predictions: &[f64],
        cells: impl Iterator<Item = (f64, Circumstances)>,
    ) -> Vec<Answer> {
        let (judge, exact) =
            (&self.judge, rule_values(self.rule.filter(|rule| rule.is_to_the_digit), inputs));
        let mut answers = Vec::new();
        for (expected, (cell, circumstances)) in
            judge.expect(&inputs, predictions, &[]).into_iter().zip(cells)
        {
            let by_rule = exact.get(answers.len()).filter(|value| !value.is_nan());
            answers.push(Answer {
                verdict: judge.retry(cell, &circumstances, &expected),
                prediction: judge.in_units(expected.prediction),
                expected: Some(expected),
                by_rule: by_rule
                    .map(|&z| judge.parts().mixture.precision.rounded(judge.scale().backward(z))),
            });
        }
        answers
    }
}

/// The blend, its held-out predictions, and the inputs in order of relevance.
fn stack(lesson: &Lesson<'_>) -> Result<(Blend, Vec<f64>, Vec<usize>)> {
    let dataset = lesson.dataset;
    let line = cross_validate(Linear::Screened, lesson)?;
    let boost = |labels: &[f64]| {
        cross_validate(Trees::quick(dataset.sample().len()), &Lesson { labels, ..*lesson })
    };
    let count = lesson.labels.len();
    // A line follows a row to its extremes, and trees alone follow steps and codes.
    let rest = boost(&mix(count, [(1.0, lesson.labels), (-1.0, &line.held_out[..])]))?;
    let trees = boost(lesson.labels)?;
    let relevant = relevance(&trees).in_order();
    let held_out = [mix(count, [(1.0, &line.held_out), (1.0, &rest.held_out)]), trees.held_out];

    let rows = dataset.sample();
    let miss = |own: &[f64], row: usize| {
        (own[row] - lesson.labels[row]).clamp(-GREATEST_ERROR, GREATEST_ERROR)
    };
    let errors = Errors {
        clusters: dataset.folds.clusters(),
        rows,
        weights: pick(lesson.weights, rows),
        residuals: held_out
            .iter()
            .map(|own| rows.iter().map(|&row| miss(own, row)).collect())
            .collect(),
        simple: Vec::new(),
        least_noise: lesson.least_noise,
    };
    let shares = errors.shares(1.0)?;
    let mut parts: Vec<(f64, Ensemble)> = vec![
        (shares[0], Arc::new(line.members)),
        (shares[0], Arc::new(rest.members)),
        (shares[1], Arc::new(trees.members)),
    ];
    parts.retain(|part| part.0 > 0.0);
    Ok((Blend(parts), mix(count, shares.into_iter().zip(held_out)), relevant))
}

/// Puts a rule's values in the place of the `predictions`, wherever it has any.
fn follow_rule(rule: Option<RuleInput>, inputs: Inputs<'_>, predictions: &mut [f64]) {
    for (prediction, &value) in predictions.iter_mut().zip(rule_values(rule, inputs)) {
        if !value.is_nan() {
            *prediction = value;
        }
    }
}

fn rule_values(rule: Option<RuleInput>, inputs: Inputs<'_>) -> &[f64] {
    rule.and_then(|rule| inputs.columns[rule.source].as_numbers()).unwrap_or_default()
}
