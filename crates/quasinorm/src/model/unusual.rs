//! Inputs of a kind that training did not see.

use quasinorm_table::{Frame, Values};

use crate::error::Error;
use crate::model::{Body, Model};
use crate::prepare::calendar::Part;
use crate::prepare::{Input, Kind};

/// Why a prediction deserves less trust. Each holds a position in the schema's inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unusual {
    /// The value lies well outside those of the training rows. The interval does not allow for that.
    Outside(usize),
    /// The category or the code was in no training row. The interval allows for that.
    Unseen(usize),
    /// The value is missing, which it hardly ever was in training. The interval allows for that.
    Missing(usize),
}

/// A value is outside if it is beyond the training range by this share of that range.
const MARGIN: f64 = 0.1;

impl Model {
    /// For each row, its inputs that are outside the training data, unseen or missing.
    ///
    /// A model from a version 1 file does not know its training range, and reports no value as outside it.
    pub fn unusual_inputs(&self, frame: &Frame) -> Result<Vec<Vec<Unusual>>, Error> {
        if let Body::Committee(members, _) = &self.body {
            return self.unusual_to_all(members, frame);
        }
        let mut unusual = vec![Vec::new(); frame.rows()];
        let schema = self.schema_for(frame)?;
        let typed =
            self.current().filter(|current| current.is_typed || schema.inputs.len() == self.inputs);
        for (column, values) in schema.conform(frame)?.iter().enumerate() {
            let input =
                typed.map(|current| current.inputs.iter().find(|input| input.column == column));
            // A column that the model ignores is never unusual.
            if input.is_some_and(|input| input.is_none()) {
                continue;
            }
            let given = frame.column(&schema.inputs[column].name).unwrap_or(values);
            let is_tick = matches!(&**values, Values::Categories(categories) if categories.names().len() == 1);
            for (row, list) in unusual.iter_mut().enumerate() {
                let number = values.as_numbers().map_or(f64::NAN, |numbers| numbers[row]);
                let (is_placeholder, is_outside) =
                    input.flatten().map_or((false, false), |input| place(input, number));
                let is_new_code = input.flatten().is_some_and(|input| is_new_code(input, number));
                if is_new_code || values.is_gap(row) && !given.is_gap(row) {
                    list.push(Unusual::Unseen(column));
                } else if (values.is_gap(row) || is_placeholder)
                    && !is_tick
                    && !input.flatten().is_some_and(|input| input.knows_gaps)
                {
                    list.push(Unusual::Missing(column));
                } else if is_outside && !is_placeholder {
                    list.push(Unusual::Outside(column));
                }
            }
        }
        Ok(unusual)
    }

    /// What each of the `members` finds unusual. One that knows a value is enough, since the surest leads.
    fn unusual_to_all(&self, members: &[Self], frame: &Frame) -> Result<Vec<Vec<Unusual>>, Error> {
        let mut shared: Option<Vec<Vec<Unusual>>> = None;
        for (member, model) in members.iter().enumerate() {
            let mut found = model.unusual_inputs(frame)?;
            for unusual in found.iter_mut().flatten() {
                let (Unusual::Outside(column) | Unusual::Unseen(column) | Unusual::Missing(column)) =
                    unusual;
                *column = self.column_of_member(member, *column);
            }
            for (own, so_far) in found.iter_mut().zip(shared.iter().flatten()) {
                own.retain(|unusual| so_far.contains(unusual));
            }
            let is_all_usual = found.iter().all(Vec::is_empty);
            shared = Some(found);
            if is_all_usual {
                break;
            }
        }
        Ok(shared.unwrap_or_default())
    }
}

/// Whether a number is its input's placeholder, and whether it is outside its range.
fn place(input: &Input, number: f64) -> (bool, bool) {
    let Kind::Number { part: Part::Whole, placeholder, range: (low, high), .. } = input.kind else {
        return (false, false);
    };
    let margin = MARGIN * (high - low);
    (placeholder == Some(number), number < low - margin || number > high + margin)
}

fn is_new_code(input: &Input, number: f64) -> bool {
    let Kind::Code { values, .. } = &input.kind else { return false };
    !number.is_nan() && values.binary_search_by(|own| own.total_cmp(&(number + 0.0))).is_err()
}
