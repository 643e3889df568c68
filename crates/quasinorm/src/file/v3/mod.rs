//! Version 3 of the model file: its own types, and their conversion to and from the working ones.
//! Loading checks every length and index that a prediction relies on.

mod classes;
pub(super) mod noise;
mod notation;
mod outlook;
mod target;

use quasinorm_stats::Affine;
use serde::{Deserialize, Serialize};
use solver_core::driver::require;

use crate::budget::MAX_INPUTS;
use crate::error::{Error, Result};
use crate::file::v3::classes::Classes;
use crate::file::v3::noise::Noise;
use crate::file::v3::notation::Notation;
use crate::file::v3::target::Target;
use crate::model::committee::Sharing;
use crate::model::{self, Body, Current, Predictor};
use crate::prepare::{self, calendar};
use crate::stored::names::{Schema, index};
use crate::stored::packed::Packed;

/// Version 2 differs only in its model of the labels, `N`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File<N = Noise> {
    schema: Option<Schema>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notations: Vec<Notation>,
    /// Whether it was fitted for version 2, and so reads some cells as that did.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_migrated: bool,
    /// The width of the matrix that was fitted, or `None` if the schema's columns were.
    matrix_columns: Option<usize>,
    inputs: Vec<Input>,
    /// Those of numbers. Those of classes stand among them, each at its position.
    targets: Vec<Target<N>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    classes: Vec<Classes>,
    /// If it is the first member of a committee, the rest of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    committee: Option<Committee>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Committee {
    columns: Vec<String>,
    shares: usize,
    others: Vec<File>,
}

#[derive(Serialize, Deserialize)]
struct Input {
    column: usize,
    kind: Kind,
    knows_gaps: bool,
}

#[derive(Serialize, Deserialize)]
enum Kind {
    Number { part: Part, centre: f64, scale: f64, placeholder: Option<f64>, range: (f64, f64) },
    Weekday,
    Category { levels: Vec<u32>, first_rare: u32 },
    Code { values: Packed, levels: Vec<u32>, first_rare: u32 },
}

#[derive(Serialize, Deserialize)]
enum Part {
    Whole,
    TimeOfDay,
    TimeOfYear,
}

impl File {
    /// That of a committee's `members`, unless there are none.
    pub(super) fn of_committee(members: &[model::Model], sharing: &Sharing) -> Option<Self> {
        let mut files =
            members.iter().filter_map(|member| Some(Self::save(member, member.current()?)));
        let (first, Sharing { columns, shares }) = (files.next()?, sharing.clone());
        Some(Self {
            committee: Some(Committee { columns, shares, others: files.collect() }),
            ..first
        })
    }

    pub(super) fn save(model: &model::Model, current: &Current) -> Self {
        let notations = model.schema.iter().flat_map(|schema| &schema.notations);
        let classes = |(target, own): (usize, &Predictor)| match own {
            Predictor::Classes(classes) => Some(Classes::save(target, classes)),
            Predictor::Numbers(_) => None,
        };
        Self {
            schema: model.schema.as_ref().map(Schema::save),
            notations: notations.map(Notation::save).collect(),
            is_migrated: model.schema.as_ref().is_some_and(|schema| schema.is_before_version_3),
            matrix_columns: (!current.is_typed).then_some(model.inputs),
            inputs: current.inputs.iter().map(Input::save).collect(),
            targets: current
                .targets
                .iter()
                .filter_map(Predictor::numbers)
                .map(Target::save)
                .collect(),
            classes: current.targets.iter().enumerate().filter_map(classes).collect(),
            committee: None,
        }
    }
}

impl<N: Into<Noise>> File<N> {
    pub(super) fn load(mut self) -> Result<model::Model> {
        let Some(Committee { columns, shares, others }) = self.committee.take() else {
            return self.load_one();
        };
        let members = [self.load_one()].into_iter().chain(others.into_iter().map(File::load));
        model::Model::committee(members.collect::<Result<_>>()?, Sharing { columns, shares })
    }

    fn load_one(self) -> Result<model::Model> {
        let mut schema = self.schema.map(Schema::load);
        if let Some(schema) = &mut schema {
            schema.notations = self.notations.into_iter().map(Notation::load).collect();
            schema.is_before_version_3 = self.is_migrated;
        }
        let columns = match (self.matrix_columns, &schema) {
            (Some(columns), _) => columns,
            (None, Some(schema)) => schema.inputs.len(),
            (None, None) => return Err(Error::edited("it has neither a schema nor a matrix")),
        };
        index("the number of columns", columns, MAX_INPUTS + 1)?;
        require::some("the number of targets", self.targets.len() + self.classes.len())?;
        let inputs: Vec<_> =
            self.inputs.into_iter().map(|input| input.load(columns)).collect::<Result<_, _>>()?;
        let mut targets = Vec::new();
        for target in self.targets {
            targets.push(Predictor::Numbers(target.load(inputs.len(), columns)?.into()));
        }
        for stored in self.classes {
            let target = index("a target", stored.target, targets.len() + 1)?;
            let classes = stored.load(inputs.len())?;
            let unnamed = || Error::edited("a target of classes has no name");
            let schema = schema.as_mut().ok_or_else(unnamed)?;
            let name = schema.targets.get(target).ok_or_else(unnamed)?;
            schema.classes.insert(name.clone(), classes.judge.names().to_vec());
            targets.insert(target, Predictor::Classes(classes.into()));
        }
        let body =
            Body::Current(Current { inputs, targets, is_typed: self.matrix_columns.is_none() });
        let model = model::Model { inputs: columns, schema: None, body };
        match schema {
            Some(schema) if self.matrix_columns.is_some() => model.encoded_by(schema),
            Some(schema) => {
                require::length("the list of targets", schema.targets.len(), model.targets())?;
                Ok(model.typed_by(schema))
            }
            None => Ok(model),
        }
    }
}

impl Input {
    fn save(input: &prepare::Input) -> Self {
        let kind = match input.kind.clone() {
            prepare::Kind::Number { part, scaling, placeholder, range } => {
                let Affine { centre, scale } = scaling;
                let part = match part {
                    calendar::Part::Whole => Part::Whole,
                    calendar::Part::TimeOfDay => Part::TimeOfDay,
                    calendar::Part::TimeOfYear => Part::TimeOfYear,
                };
                Kind::Number { part, centre, scale, placeholder, range }
            }
            prepare::Kind::Weekday => Kind::Weekday,
            prepare::Kind::Category { levels, first_rare } => Kind::Category { levels, first_rare },
            prepare::Kind::Code { values, levels, first_rare } => {
                Kind::Code { values: Packed::of_doubles(&values), levels, first_rare }
            }
        };
        Self { column: input.column, kind, knows_gaps: input.knows_gaps }
    }

    fn load(self, columns: usize) -> Result<prepare::Input> {
        let kind = match self.kind {
            Kind::Number { part, centre, scale, placeholder, range } => {
                let part = match part {
                    Part::Whole => calendar::Part::Whole,
                    Part::TimeOfDay => calendar::Part::TimeOfDay,
                    Part::TimeOfYear => calendar::Part::TimeOfYear,
                };
                let scaling = Affine { centre, scale };
                prepare::Kind::Number { part, scaling, placeholder, range }
            }
            Kind::Weekday => prepare::Kind::Weekday,
            Kind::Category { levels, first_rare } => prepare::Kind::Category { levels, first_rare },
            Kind::Code { values, levels, first_rare } => {
                prepare::Kind::Code { values: values.doubles()?, levels, first_rare }
            }
        };
        let column = index("a column", self.column, columns)?;
        Ok(prepare::Input { column, kind, knows_gaps: self.knows_gaps })
    }
}
