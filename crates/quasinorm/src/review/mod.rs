//! Everything that is known of each label, and what to do about it.

pub(crate) mod mistyped;
pub(crate) mod outside;

use quasinorm_judge::{Cause, Verdict};
use quasinorm_stats::pick;
use quasinorm_table::Frame;
use solver_core::driver::require;

use crate::diagnosis::{Diagnosis, Fit};
use crate::error::Error;
use crate::model::Model;
use crate::model::rows::{Ready, Rows, label_columns};
use crate::model::target::{Assessment, Target};
use crate::model::voters::Voters;
use crate::prepare::Inputs;

/// One row's review, for one target. A class is its position among the [classes](Model::classes), and has NaN for
/// its bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Review {
    /// The prediction.
    pub prediction: f64,
    /// The lower bound of its interval.
    pub lower: f64,
    /// The upper bound.
    pub upper: f64,
    /// What is made of the label, if the row has one.
    pub assessment: Option<Assessment>,
    /// Why a flagged label looks wrong, where the evidence is strong. A model from a version 1 file
    /// gives no causes.
    pub cause: Option<Cause>,
    /// What a flagged label should be, where one value is probably exactly right.
    pub suggestion: Option<f64>,
}

impl Model {
    /// Reviews new rows, with intervals that hold a share `coverage` of the sound labels. The labels'
    /// columns are the targets, in order, and may have gaps.
    pub fn review(
        &self,
        inputs: &Frame,
        labels: &Frame,
        coverage: f64,
    ) -> Result<Vec<Review>, Error> {
        self.review_held_out(inputs, labels, &[], coverage)
    }

    /// As [`review`](Self::review), for rows that a [committee](Self::committee) may have been fitted to. Each has
    /// one of these `shares`, and that share's member has no say in its review.
    pub fn review_held_out(
        &self,
        inputs: &Frame,
        labels: &Frame,
        shares: &[usize],
        coverage: f64,
    ) -> Result<Vec<Review>, Error> {
        if !shares.is_empty() {
            require::length(
                "the list of shares",
                shares.len(),
                self.sharing().map_or(0, |_| inputs.rows()),
            )?;
        }
        require::fraction("the coverage", coverage)?;
        let (written, labels) = (labels.columns(), label_columns(labels, self.schema())?);
        self.check_labels(inputs.rows(), &labels)?;
        self.for_each_target(Rows::HeldOut(inputs, shares), |index, ready| {
            let labels = &*labels[index];
            match ready {
                Ready::Classes(classes, inputs) => {
                    let (assessments, verdicts): (_, Vec<_>) =
                        classes.judge(inputs, labels, written.get(index))?.into_iter().unzip();
                    Ok(of_classes(labels, assessments, verdicts))
                }
                Ready::Version1(ready) => {
                    Ok(unexplained(labels, ready.assess(labels)?, ready.intervals(coverage)?))
                }
                Ready::Numbers(voters) => self.review_numbers(&voters, labels, coverage),
            }
        })
    }

    fn review_numbers(
        &self,
        voters: &Voters<'_>,
        labels: &[f64],
        coverage: f64,
    ) -> Result<Vec<Review>, Error> {
        let judged = voters.each_verdict(labels, |judge, expected, verdict| {
            let bounds = judge.interval(expected, coverage);
            ((Assessment::new(judge, expected, verdict), bounds), *verdict)
        })?;
        let (assessments, bounds) = judged.iter().map(|(_, (figures, _))| *figures).unzip();
        let mut reviews = unexplained(labels, assessments, bounds);
        let mut flagged = vec![Vec::new(); voters.members.len()];
        for (row, &(member, (_, verdict))) in judged.iter().enumerate() {
            flagged[member].extend(verdict.is_flagged().then_some((row, verdict)));
        }
        for (&(target, inputs), flagged) in voters.members.iter().zip(flagged) {
            explain(target, inputs, labels, flagged, &mut reviews)?;
        }
        for (review, &(member, _)) in reviews.iter_mut().zip(&judged) {
            if let Some(Cause::Input { column, .. }) = &mut review.cause {
                *column = self.column_of_member(member, *column);
            }
        }
        Ok(reviews)
    }
}

impl Fit {
    /// Reviews these `rows` of the frames that were fitted, as [`Model::review`] does new ones. Each
    /// figure comes from a prediction that was made without the row.
    pub fn review(
        &self,
        inputs: &Frame,
        labels: &Frame,
        rows: &[usize],
        coverage: f64,
    ) -> Result<Vec<Review>, Error> {
        require::fraction("the coverage", coverage)?;
        require::length("the list of diagnoses", self.targets.len(), self.model.targets())?;
        for diagnosis in &self.targets {
            let Diagnosis { held_out, predictions, scores, wrong_probabilities, .. } = diagnosis;
            for fitted in [held_out, predictions, scores, wrong_probabilities] {
                require::length("a column of the fitted frame", inputs.rows(), fitted.len())?;
            }
        }
        let labels = label_columns(labels, self.model.schema())?;
        self.model.check_labels(inputs.rows(), &labels)?;
        self.model.for_each_target(Rows::Frame(&inputs.select_rows(rows)?), |index, ready| {
            let (diagnosis, labels) = (&self.targets[index], pick(&labels[index], rows));
            let verdict = |row: usize| {
                let index =
                    diagnosis.verdicts.binary_search_by_key(&row, |flagged| flagged.0).ok()?;
                Some(diagnosis.verdicts[index].1)
            };
            let assessment = |&row: &usize| Assessment {
                prediction: diagnosis.predictions[row],
                score: diagnosis.scores[row],
                wrong_probability: Some(diagnosis.wrong_probabilities[row]),
                is_flagged: verdict(row).is_some(),
            };
            let Ready::Numbers(voters) = ready else {
                let verdicts = rows.iter().map(|&row| verdict(row)).collect();
                return Ok(of_classes(&labels, rows.iter().map(assessment).collect(), verdicts));
            };
            let (target, inputs) = voters.members[0];
            let bounds = held_out_intervals(target, diagnosis, inputs, rows, coverage);
            let mut reviews = unexplained(&labels, rows.iter().map(assessment).collect(), bounds);
            let flagged = (0..rows.len()).filter_map(|place| Some((place, verdict(rows[place])?)));
            explain(target, inputs, &labels, flagged.collect(), &mut reviews)?;
            Ok(reviews)
        })
    }
}

/// The intervals of some training `rows`, whose `inputs` these are, each from the judge that judged it.
fn held_out_intervals(
    target: &Target,
    diagnosis: &Diagnosis,
    inputs: Inputs<'_>,
    rows: &[usize],
    coverage: f64,
) -> Vec<(f64, f64)> {
    let weights = pick(&diagnosis.weights, rows);
    let expected = target.judge.expect(&inputs, &pick(&diagnosis.held_out, rows), &weights);
    let mut bounds: Vec<(f64, f64)> =
        expected.iter().map(|own| target.judge.interval(own, coverage)).collect();
    if let Some(opinion) = &diagnosis.second_opinion {
        let covariates: Vec<Vec<f64>> =
            opinion.covariates.iter().map(|own| pick(own, rows)).collect();
        let expected = opinion.judge.expect(&covariates, &pick(&opinion.held_out, rows), &weights);
        for place in (0..rows.len()).filter(|&place| opinion.speaks_for[rows[place]]) {
            bounds[place] = opinion.judge.interval(&expected[place], coverage);
        }
    }
    bounds
}

/// Reviews without causes. The assessment of a missing label is dropped.
fn unexplained(
    labels: &[f64],
    assessments: Vec<Assessment>,
    bounds: Vec<(f64, f64)>,
) -> Vec<Review> {
    let review = |((label, assessment), (lower, upper)): ((&f64, Assessment), _)| Review {
        prediction: assessment.prediction,
        lower,
        upper,
        assessment: (!label.is_nan()).then_some(assessment),
        cause: None,
        suggestion: None,
    };
    labels.iter().zip(assessments).zip(bounds).map(review).collect()
}

/// Reviews of classes, which have no intervals.
fn of_classes(
    labels: &[f64],
    assessments: Vec<Assessment>,
    verdicts: Vec<Option<Verdict>>,
) -> Vec<Review> {
    let mut reviews = unexplained(labels, assessments, vec![(f64::NAN, f64::NAN); labels.len()]);
    for (review, verdict) in reviews.iter_mut().zip(verdicts) {
        (review.cause, review.suggestion) =
            verdict.map(|own| (own.cause(&[]), own.mend(&[]))).unwrap_or_default();
    }
    reviews
}

/// Gives the `flagged` rows their causes and suggestions, where those are evident beside a mistyped input.
fn explain(
    target: &Target,
    inputs: Inputs<'_>,
    labels: &[f64],
    flagged: Vec<(usize, Verdict)>,
    reviews: &mut [Review],
) -> Result<(), Error> {
    let rows: Vec<usize> = flagged.iter().map(|flagged| flagged.0).collect();
    for ((row, verdict), rivals) in
        flagged.into_iter().zip(mistyped::rivals(target, inputs, labels, &rows)?)
    {
        (reviews[row].cause, reviews[row].suggestion) =
            (verdict.cause(&rivals), verdict.mend(&rivals));
    }
    Ok(())
}
