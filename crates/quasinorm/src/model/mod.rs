//! A fitted model, and the ways to bring a caller's rows to it.

pub(crate) mod classes;
pub(crate) mod coefficients;
pub(crate) mod committee;
mod joining;
pub(crate) mod rows;
mod statistics;
pub(crate) mod target;
pub(crate) mod unusual;
pub(crate) mod version_1;
pub(crate) mod voters;

use std::borrow::Cow;

use fnn_model::Matrix;
use quasinorm_table::{Column, Encoding, Frame, Schema, Values};
use solver_core::driver::require;

use crate::error::Error;
use crate::members::structure::Component;
use crate::model::classes::Classes;
use crate::model::committee::Sharing;
use crate::model::rows::{Ready, Rows, check_finite, columns_of, label_columns, typed_columns};
use crate::model::target::{Assessment, Target};
use crate::model::voters::Voters;
use crate::prepare::{Input, Inputs};

/// A fitted model. Its methods return one value for each row and target, one row after another.
///
/// Any model takes a [`Frame`], whose columns are found by the names in the [`schema`](Self::schema),
/// or else taken in order. One without categories also takes a [`Matrix`].
///
/// A class is given as its position among its target's [classes](Self::classes), and has NaN for an interval, a
/// mean or a quantile.
///
/// A row's results depend on that row alone, and are the same on every CPU.
#[derive(Clone, Debug)]
pub struct Model {
    /// The width of a matrix of inputs.
    pub(crate) inputs: usize,
    pub(crate) schema: Option<Schema>,
    pub(crate) body: Body,
}

#[derive(Clone, Debug)]
pub(crate) enum Body {
    /// As the first release fitted it.
    Version1(version_1::Model),
    Current(Current),
    /// At least two current models of frames, whose targets are numbers.
    Committee(Vec<Model>, Sharing),
}

#[derive(Clone, Debug)]
pub(crate) struct Current {
    pub(crate) inputs: Vec<Input>,
    /// Never empty.
    pub(crate) targets: Vec<Predictor>,
    /// Whether its columns are the schema's. Otherwise they are a matrix's.
    pub(crate) is_typed: bool,
}

/// The model of one target.
#[derive(Clone, Debug)]
pub(crate) enum Predictor {
    Numbers(Box<Target>),
    Classes(Box<Classes>),
}

impl Predictor {
    pub(crate) fn numbers(&self) -> Option<&Target> {
        if let Self::Numbers(target) = self { Some(target) } else { None }
    }
}

impl Model {
    /// The number of columns in a matrix of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of targets.
    pub fn targets(&self) -> usize {
        self.outlier_thresholds().len()
    }

    /// The classes of a target, counted from 0, if it has them. They are sorted.
    pub fn classes(&self, target: usize) -> Option<&[String]> {
        self.schema.as_ref()?.classes_of(target)
    }

    /// The predictions for finite `inputs`. Each estimates the median of the row's sound labels, or is its
    /// likeliest class.
    pub fn predict(&self, inputs: Matrix<'_>) -> Result<Vec<f64>, Error> {
        self.predictions(Rows::Matrix(inputs))
    }

    /// As [`predict`](Self::predict), for a frame, which may have gaps.
    pub fn predict_frame(&self, inputs: &Frame) -> Result<Vec<f64>, Error> {
        self.predictions(Rows::Frame(inputs))
    }

    /// The `(lower, upper)` bounds that hold a share `coverage` of sound labels, strictly between 0 and 1.
    pub fn predict_interval(
        &self,
        inputs: Matrix<'_>,
        coverage: f64,
    ) -> Result<Vec<(f64, f64)>, Error> {
        self.intervals(Rows::Matrix(inputs), coverage)
    }

    /// As [`predict_interval`](Self::predict_interval), for a frame.
    pub fn predict_frame_interval(
        &self,
        inputs: &Frame,
        coverage: f64,
    ) -> Result<Vec<(f64, f64)>, Error> {
        self.intervals(Rows::Frame(inputs), coverage)
    }

    /// The greatest coverage that the training rows support: n rows support `(n − 1)/(n + 1)`, up to
    /// 0.999. A wider interval is a guess at the tails. A model from a version 1 file does not know it.
    pub fn greatest_coverage(&self) -> Option<f64> {
        let targets = self.current()?.targets.iter().filter_map(Predictor::numbers);
        targets.map(|target| target.judge.greatest_coverage()).reduce(f64::min)
    }

    /// How suspect each label is: the distance, in standard deviations, at which a label in normal noise
    /// would be as likely to be wrong. It is above the [threshold](Self::outlier_thresholds) just if the label looks wrong.
    pub fn outlier_scores(
        &self,
        inputs: Matrix<'_>,
        labels: Matrix<'_>,
    ) -> Result<Vec<f64>, Error> {
        Ok(self.assess(inputs, labels)?.into_iter().map(|assessment| assessment.score).collect())
    }

    /// Judges finite `labels`, one column for each target.
    pub fn assess(&self, inputs: Matrix<'_>, labels: Matrix<'_>) -> Result<Vec<Assessment>, Error> {
        check_finite("labels", labels)?;
        let columns = columns_of(labels);
        let labels: Vec<_> =
            columns.iter().filter_map(|values| values.as_numbers()).map(Cow::from).collect();
        self.check_labels(inputs.rows(), &labels)?;
        let assessments = self.assessments(Rows::Matrix(inputs), &labels, &[])?;
        Ok(assessments.into_iter().flatten().collect())
    }

    /// As [`assess`](Self::assess), for frames. The labels' columns are the targets, in order, and
    /// a gap among them has no assessment.
    pub fn assess_frame(
        &self,
        inputs: &Frame,
        labels: &Frame,
    ) -> Result<Vec<Option<Assessment>>, Error> {
        let numbers = label_columns(labels, self.schema())?;
        self.check_labels(inputs.rows(), &numbers)?;
        self.assessments(Rows::Frame(inputs), &numbers, labels.columns())
    }

    /// For each target, the score above which a label looks wrong.
    pub fn outlier_thresholds(&self) -> Vec<f64> {
        match &self.body {
            Body::Version1(model) => model.thresholds(),
            Body::Current(current) => vec![quasinorm_judge::THRESHOLD; current.targets.len()],
            Body::Committee(members, _) => members[0].outlier_thresholds(),
        }
    }

    /// The share of a target's training rows that were flagged. A model from release 0.1 does not know it.
    pub fn flagged_share(&self, target: usize) -> Option<f64> {
        match self.current()?.targets.get(target)? {
            Predictor::Numbers(target) => target.flagged_share,
            Predictor::Classes(classes) => Some(classes.flagged_share),
        }
    }

    /// What was chosen for a target, counted from 0. For a committee, it is the first member's choice.
    pub fn components(&self, target: usize) -> Vec<Component> {
        match &self.body {
            Body::Version1(model) => model.components(target),
            Body::Committee(members, _) => members[0].components(target),
            Body::Current(current) => match current.targets.get(target) {
                Some(Predictor::Numbers(target)) => target.blend.components(),
                Some(Predictor::Classes(classes)) => classes.blends.components(),
                None => Vec::new(),
            },
        }
    }

    /// The table that the model came from, if it was fitted to one.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// For a stored model of a matrix that [`Schema::encode`] made of a table.
    pub(crate) fn encoded_by(self, schema: Schema) -> Result<Self, Error> {
        let width = schema.inputs.iter().map(Column::width).sum();
        require::length("the schema's encoded row", width, self.inputs)?;
        require::length("the schema's list of targets", schema.targets.len(), self.targets())?;
        Ok(Self { schema: Some(schema), ..self })
    }

    /// Makes the schema's columns the model's own.
    pub(crate) fn typed_by(mut self, schema: Schema) -> Self {
        if let Body::Current(current) = &mut self.body {
            current.is_typed = true;
        }
        Self { inputs: schema.inputs.len(), schema: Some(schema), ..self }
    }

    /// A committee's first member speaks for it.
    pub(crate) fn current(&self) -> Option<&Current> {
        match &self.body {
            Body::Version1(_) => None,
            Body::Current(current) => Some(current),
            Body::Committee(members, _) => members[0].current(),
        }
    }

    /// The model's schema, or else one that takes the frame's columns as numbers, in order.
    fn schema_for(&self, frame: &Frame) -> Result<Cow<'_, Schema>, Error> {
        if let Some(schema) = &self.schema {
            return Ok(Cow::Borrowed(schema));
        }
        require::length("a row of inputs", frame.width(), self.inputs)?;
        let columns =
            frame.names().iter().map(|name| Column::new(name, Encoding::Number(f64::NAN)));
        Ok(Cow::Owned(Schema::new(columns.collect(), Vec::new())))
    }

    fn predictions(&self, rows: Rows<'_>) -> Result<Vec<f64>, Error> {
        self.for_each_target(rows, |_, ready| match ready {
            Ready::Version1(ready) => ready.predict(),
            Ready::Classes(classes, inputs) => classes.predict(inputs),
            Ready::Numbers(voters) => voters.by_kind(|batch| {
                Ok(batch.outputs.iter().map(|&z| batch.judge.in_units(z)).collect())
            }),
        })
    }

    fn intervals(&self, rows: Rows<'_>, coverage: f64) -> Result<Vec<(f64, f64)>, Error> {
        require::fraction("the coverage", coverage)?;
        self.for_each_target(rows, |_, ready| match ready {
            Ready::Version1(ready) => ready.intervals(coverage),
            Ready::Classes(_, inputs) => Ok(vec![(f64::NAN, f64::NAN); inputs.rows]),
            Ready::Numbers(voters) => {
                voters.each(|judge, expected| judge.interval(expected, coverage))
            }
        })
    }

    /// Requires a label, or a gap, for each target in each of this many rows.
    pub(crate) fn check_labels(&self, rows: usize, labels: &[Cow<'_, [f64]>]) -> Result<(), Error> {
        require::length("a row of labels", labels.len(), self.targets())?;
        Ok(require::length("a column of labels", labels[0].len(), rows)?)
    }

    /// `written` has the same labels as a frame has them, if they came from one.
    fn assessments(
        &self,
        rows: Rows<'_>,
        labels: &[Cow<'_, [f64]>],
        written: &[Values],
    ) -> Result<Vec<Option<Assessment>>, Error> {
        self.for_each_target(rows, |index, ready| {
            let all = match ready {
                Ready::Version1(ready) => ready.assess(&labels[index])?,
                Ready::Classes(classes, inputs) => {
                    let judged = classes.judge(inputs, &labels[index], written.get(index))?;
                    judged.into_iter().map(|own| own.0).collect()
                }
                Ready::Numbers(voters) => {
                    let judged = voters.each_verdict(&labels[index], Assessment::new)?;
                    judged.into_iter().map(|own| own.1).collect()
                }
            };
            Ok(all
                .into_iter()
                .zip(&*labels[index])
                .map(|(one, y)| (!y.is_nan()).then_some(one))
                .collect())
        })
    }

    /// Interleaves the targets' results, of which each has one for each row.
    pub(crate) fn for_each_target<T: Copy>(
        &self,
        rows: Rows<'_>,
        compute: impl Fn(usize, Ready<'_>) -> Result<Vec<T>, Error>,
    ) -> Result<Vec<T>, Error> {
        let by_target = self.by_target(rows, compute)?;
        let count = by_target[0].len();
        Ok((0..count).flat_map(|row| by_target.iter().map(move |results| results[row])).collect())
    }

    /// Brings the rows into the form that the model takes, and computes something for each target.
    fn by_target<T>(
        &self,
        rows: Rows<'_>,
        compute: impl Fn(usize, Ready<'_>) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let barred = if let Rows::HeldOut(_, barred) = rows { barred } else { &[] };
        let members = if let Body::Committee(members, _) = &self.body {
            &members[..]
        } else {
            std::slice::from_ref(self)
        };
        let count = match rows {
            Rows::Matrix(matrix) => matrix.rows(),
            Rows::Frame(frame) | Rows::HeldOut(frame, _) => frame.rows(),
        };
        let columns =
            members.iter().map(|member| member.columns(rows)).collect::<Result<Vec<_>, _>>()?;
        let ready: Vec<Ready<'_>> = match &self.body {
            Body::Version1(model) => model.ready(&columns[0], count).map(Ready::Version1).collect(),
            _ => {
                let seen = members.iter().filter_map(Self::current).zip(&columns);
                let seen: Vec<_> = seen
                    .map(|(own, columns)| (&own.targets, Inputs::new(&own.inputs, columns, count)))
                    .collect();
                let voters = |target: usize| {
                    seen.iter()
                        .filter_map(|(own, inputs)| Some((own[target].numbers()?, *inputs)))
                        .collect()
                };
                let ready = seen[0].0.iter().enumerate().map(|(target, first)| match first {
                    Predictor::Numbers(_) => {
                        Ready::Numbers(Voters { members: voters(target), barred })
                    }
                    Predictor::Classes(classes) => Ready::Classes(classes, seen[0].1),
                });
                ready.collect()
            }
        };
        ready.into_iter().enumerate().map(|(index, ready)| compute(index, ready)).collect()
    }

    /// The columns that the model's inputs come from.
    fn columns<'a>(&self, rows: Rows<'a>) -> Result<Vec<Cow<'a, Values>>, Error> {
        let typed = self.current().filter(|current| current.is_typed).and(self.schema.as_ref());
        match (rows, typed) {
            (Rows::Frame(frame) | Rows::HeldOut(frame, _), Some(schema)) => {
                Ok(schema.conform(frame)?)
            }
            (Rows::Frame(frame) | Rows::HeldOut(frame, _), None) => {
                let encoded = self.schema_for(frame)?.encode(frame)?;
                self.columns(Rows::Matrix(Matrix::row_major(&encoded, frame.rows(), self.inputs)?))
                    .map(|columns| {
                        columns.into_iter().map(|own| Cow::Owned(own.into_owned())).collect()
                    })
            }
            (Rows::Matrix(matrix), _) => {
                require::length("a row of inputs", matrix.columns(), self.inputs)?;
                check_finite("inputs", matrix)?;
                typed.map_or_else(|| Ok(columns_of(matrix)), |schema| typed_columns(schema, matrix))
            }
        }
    }
}
