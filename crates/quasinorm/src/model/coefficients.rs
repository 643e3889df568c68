//! A linear model's formula, in the units of its table.

use crate::members::Line;
use crate::members::design::{Feature, Transform};
use crate::model::Model;
use crate::model::target::Target;
use crate::prepare::calendar::Part;
use crate::prepare::{Input, Kind};

/// A linear model of one target: for a row without gaps, the prediction is the intercept plus each
/// term's value times its coefficient.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coefficients {
    /// The prediction where every term is 0.
    pub intercept: f64,
    /// The terms that the model uses, in the order of their columns.
    pub terms: Vec<Coefficient>,
}

/// One term of a linear model.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coefficient {
    /// A position in the schema's inputs, or a matrix's column.
    pub column: usize,
    /// What is taken from that column.
    pub term: Term,
    /// The change in the prediction for each unit of the term.
    pub value: f64,
}

/// What a linear model takes from a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Term {
    /// The number, or a timestamp's days since 1970.
    Value,
    /// 1 for the category at this position of the schema's list. The commonest one has no term.
    Category(usize),
    /// 1 on this day of the week, from 2 for Tuesday to 7. Monday has no term.
    Weekday(usize),
    /// The time of day, from 0 to 1.
    TimeOfDay,
    /// The time of year, from 0 to 1.
    TimeOfYear,
}

/// The level of a category, or of a weekday, that the others are compared with.
const REFERENCE_LEVEL: usize = 1;

impl Model {
    /// The formula for a target, counted from 0, if its model is linear, on a linear scale, and not
    /// from a version 1 file. Unless a linear model was asked for, predictions may also be held to
    /// the labels' floor or grid, follow a far input less than the formula does, and differ for later rows and new groups.
    pub fn coefficients(&self, target: usize) -> Option<Coefficients> {
        let current = self.current().filter(|_| self.sharing().is_none())?;
        let Target { blend, judge, .. } = current.targets.get(target)?.numbers()?;
        let scale = judge.scale();
        if scale.is_log() {
            return None;
        }
        let mut intercept = 0.0;
        // For each input, a number's slope on its standardised value, or each level's effect.
        let blank = |input: &Input| vec![0.0; input.level_count().unwrap_or(1)];
        let mut effects: Vec<Vec<f64>> = current.inputs.iter().map(blank).collect();
        for (share, ensemble) in &blend.0 {
            let lines = ensemble.lines()?;
            for line in &lines {
                intercept += add(line, share / lines.len() as f64, &mut effects)?;
            }
        }
        let mut formula = Coefficients { intercept: scale.backward(intercept), terms: Vec::new() };
        for (input, effects) in current.inputs.iter().zip(effects) {
            let in_units: Vec<f64> =
                effects.iter().map(|effect| effect * scale.affine.scale).collect();
            // A code's levels have no names in the schema.
            if matches!(input.kind, Kind::Code { .. }) && effects.iter().any(|&own| own != 0.0) {
                return None;
            }
            formula.add(input, &in_units);
        }
        formula.terms.retain(|term| term.value != 0.0);
        Some(formula)
    }
}

/// Adds a share of a member's weights to the inputs' effects, and returns that share of its constant.
fn add(line: &Line<'_>, share: f64, effects: &mut [Vec<f64>]) -> Option<f64> {
    let mut constant = share * line.bias;
    for (Feature { input, transform, gain, offset }, weight) in
        line.features.iter().zip(line.weights)
    {
        let (effects, slope) = (&mut effects[*input], share * weight * gain);
        constant += share * weight * offset;
        match transform {
            Transform::Plain | Transform::Softened => effects[0] += slope,
            Transform::Gap => {}
            Transform::Level { level, .. } => *effects.get_mut(*level)? += slope,
            Transform::ByLevel(values) => {
                effects.iter_mut().zip(values).for_each(|(effect, value)| *effect += slope * value);
            }
            Transform::Position(_) => return None,
        }
    }
    Some(constant)
}

impl Coefficients {
    fn add(&mut self, input: &Input, effects: &[f64]) {
        let mut push =
            |term, value| self.terms.push(Coefficient { column: input.column, term, value });
        let reference = effects.get(REFERENCE_LEVEL).copied().unwrap_or(0.0);
        match &input.kind {
            Kind::Number { part, scaling, .. } => {
                let term = match part {
                    Part::Whole => Term::Value,
                    Part::TimeOfDay => Term::TimeOfDay,
                    Part::TimeOfYear => Term::TimeOfYear,
                };
                let slope = effects[0] / scaling.scale;
                push(term, slope);
                self.intercept -= slope * scaling.centre;
            }
            Kind::Code { .. } => {}
            Kind::Weekday => {
                (1..effects.len())
                    .for_each(|day| push(Term::Weekday(day), effects[day] - reference));
                self.intercept += reference;
            }
            // A lone category is a tick, and is compared with its absence.
            Kind::Category { levels, .. } => {
                let reference = if levels.len() == 1 { effects[0] } else { reference };
                for (code, &level) in levels.iter().enumerate() {
                    let effect = effects.get(level as usize).unwrap_or(&0.0);
                    push(Term::Category(code), effect - reference);
                }
                self.intercept += reference;
            }
        }
    }
}
