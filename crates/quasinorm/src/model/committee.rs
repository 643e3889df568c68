//! Models of different shares of one table, as one model.

use std::collections::BTreeMap;

use quasinorm_table::{Encoding, Schema};

use crate::error::{Error, Result};

/// How a table's rows were shared out among the members of a [committee](crate::Model::committee). The model only keeps
/// this for whoever shared them out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sharing {
    /// The columns whose cells decide a row's share.
    pub columns: Vec<String>,
    /// The number of shares. The first ones are the members', in order.
    pub shares: usize,
}

/// The most members of a committee. Each one adds its own time to every prediction.
pub(crate) const MAX_MEMBERS: usize = 8;

/// The schema that has all the inputs and the categories of these. The first one's come first.
pub(super) fn joint_schema<'a>(mut schemas: impl Iterator<Item = &'a Schema>) -> Result<Schema> {
    let refuse = |reason: String| Error::CannotJoin { reason };
    let mut joint = schemas.next().cloned().ok_or_else(|| refuse("there are none".into()))?;
    for schema in schemas {
        if schema.targets != joint.targets {
            return Err(refuse("they have different targets".into()));
        }
        for input in &schema.inputs {
            let differs = || {
                refuse(format!(
                    "they have read `{}` in different ways; give it one type throughout",
                    input.name
                ))
            };
            let notation = schema.notations.get(&input.name);
            let Some(known) = joint.inputs.iter_mut().find(|known| known.name == input.name) else {
                joint.inputs.push(input.clone());
                joint.notations.extend(notation.map(|own| (input.name.clone(), own.clone())));
                continue;
            };
            let meaning = |own: &quasinorm_table::Notation| (own.unit.clone(), own.date_order);
            if notation
                .zip(joint.notations.get(&input.name))
                .is_some_and(|(a, b)| meaning(a) != meaning(b))
            {
                return Err(differs());
            }
            match (&mut known.encoding, &input.encoding) {
                (Encoding::Number(_), Encoding::Number(_))
                | (Encoding::Date(_), Encoding::Date(_)) => {}
                (Encoding::Categories(known), Encoding::Categories(more)) => {
                    let all: BTreeMap<String, f64> =
                        more.iter().cloned().chain(known.drain(..)).collect();
                    known.extend(all);
                }
                _ => return Err(differs()),
            }
        }
    }
    Ok(joint)
}
