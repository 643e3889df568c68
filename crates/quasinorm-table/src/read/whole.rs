//! Reading a table in which every column is to be checked.

use super::roles::bad_role;
use super::{Roles, Table, Training};
use crate::Error;

/// A table without targets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Whole {
    /// Every usable column is among its inputs, and its decisions are listed by input. It has no labels.
    pub table: Training,
    /// The positions, among those inputs, of the columns that the roles named as targets.
    pub named: Vec<usize>,
}

impl Table<'_> {
    /// Reads every row as [`read_training`](Self::read_training) does, with no column set apart.
    pub fn read_whole(self, roles: &Roles) -> Result<Whole, Error> {
        let mut cast = roles.cast_whole(&self.columns)?;
        let named: Vec<String> =
            cast.targets.drain(..).map(|column| self.columns.names[column].clone()).collect();
        let table = self.read_cast(&cast)?;
        let position = |name: &String| {
            let position = table.inputs.names().iter().position(|own| own == name);
            position.ok_or_else(|| {
                bad_role(name, "dropped, empty or free text, so it cannot be checked")
            })
        };
        Ok(Whole { named: named.iter().map(position).collect::<Result<_, _>>()?, table })
    }
}
