//! Making a committee.

use solver_core::driver::require;

use crate::error::Error;
use crate::model::committee::{MAX_MEMBERS, Sharing, joint_schema};
use crate::model::{Body, Model};

impl Model {
    /// The most members of a [committee](Self::committee).
    pub const MAX_MEMBERS: usize = MAX_MEMBERS;

    /// One model of several, which were fitted to the same numbers in different shares of a frame's rows. It predicts
    /// their mean, in which the surer count for more. Its intervals are those of the surest, so they err on the wide side.
    pub fn committee(members: Vec<Self>, sharing: Sharing) -> Result<Self, Error> {
        let count = members.len();
        require::count(
            "the number of members",
            count,
            (2..=MAX_MEMBERS).contains(&count),
            "from 2 to 8",
        )?;
        require::count(
            "the number of shares",
            sharing.shares,
            sharing.shares >= count,
            "at least that of the members",
        )?;
        let is_fit = |member: &Self| matches!(&member.body, Body::Current(own) if own.is_typed && own.targets.iter().all(|target| target.numbers().is_some()));
        if !members.iter().all(is_fit) {
            return Err(Error::CannotJoin {
                reason: "each must be one fit of numbers to a frame".into(),
            });
        }
        let schema = joint_schema(members.iter().filter_map(Self::schema))?;
        Ok(Self {
            inputs: schema.inputs.len(),
            schema: Some(schema),
            body: Body::Committee(members, sharing),
        })
    }

    /// The position in the schema of a member's `column`. A member lacks any that was of no use in its share.
    pub(crate) fn column_of_member(&self, member: usize, column: usize) -> usize {
        let Body::Committee(members, _) = &self.body else { return column };
        let position = || {
            let name = &members[member].schema()?.inputs.get(column)?.name;
            self.schema()?.inputs.iter().position(|input| input.name == *name)
        };
        position().unwrap_or(column)
    }

    /// How its rows were shared out, if it is a committee.
    pub fn sharing(&self) -> Option<&Sharing> {
        if let Body::Committee(_, sharing) = &self.body { Some(sharing) } else { None }
    }
}
