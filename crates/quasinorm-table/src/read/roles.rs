//! What each column is for.

use super::columns::Columns;
use super::limits::MAX_INPUT_COLUMNS;
use crate::message;
use crate::message::{Flag, quoted};
use crate::{Error, Reason};

/// What a table's columns are for in training. A column that is not named here is an input.
///
/// A name may differ from the file's in case or spacing, if only one column fits it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Roles {
    /// The columns to predict. If there are none, they are those that the table is a review of, or
    /// else the last that is otherwise an ordinary input.
    pub targets: Vec<String>,
    /// Columns to leave out.
    pub drop: Vec<String>,
    /// Columns to read as categories, even if they hold numbers. Those of a target are its classes.
    pub categorical: Vec<String>,
    /// Columns to use, even if they look like ids or like a review's.
    pub keep: Vec<String>,
    /// A column of row weights.
    pub weights: Option<String>,
    /// A column that says which rows belong together. It stays among the inputs, as categories,
    /// however many there are.
    pub group: Option<String>,
    /// A column that says when each row was made. It stays among the inputs, and must hold
    /// dates or numbers.
    pub time: Option<String>,
}

/// The columns that have each role.
pub(super) struct Cast {
    pub(super) inputs: Vec<usize>,
    pub(super) targets: Vec<usize>,
    pub(super) dropped: Vec<usize>,
    /// Those that pandas or an earlier review added, and that have no other role.
    pub(super) set_aside: Vec<(usize, Reason)>,
    pub(super) categorical: Vec<usize>,
    pub(super) kept: Vec<usize>,
    pub(super) weights: Option<usize>,
    pub(super) group: Option<usize>,
    pub(super) time: Option<usize>,
}

impl Roles {
    pub(super) fn cast(&self, columns: &Columns) -> Result<Cast, Error> {
        let mut cast = self.find(columns)?;
        cast.take_inputs(columns);
        if cast.targets.is_empty() {
            cast.targets =
                columns.review.targets.iter().copied().filter(|&own| cast.is_free(own)).collect();
            cast.inputs.retain(|input| !cast.targets.contains(input));
        }
        if cast.targets.is_empty() {
            cast.choose_target(columns)?;
        }
        cast.check_targets(columns)?;
        cast.check_input_count()?;
        Ok(cast)
    }

    /// The cast in which the targets are inputs too.
    pub(super) fn cast_whole(&self, columns: &Columns) -> Result<Cast, Error> {
        let mut cast = self.find(columns)?;
        let targets = std::mem::take(&mut cast.targets);
        cast.kept.extend(&targets);
        cast.take_inputs(columns);
        cast.check_input_count()?;
        Ok(Cast { targets, ..cast })
    }

    /// The columns that are named, as yet without the inputs.
    fn find(&self, columns: &Columns) -> Result<Cast, Error> {
        let find = |names: &[String]| {
            names.iter().map(|name| columns.find(name)).collect::<Result<Vec<usize>, Error>>()
        };
        let cast = Cast {
            inputs: Vec::new(),
            targets: find(&self.targets)?,
            dropped: find(&self.drop)?,
            set_aside: Vec::new(),
            categorical: find(&self.categorical)?,
            kept: find(&self.keep)?,
            weights: find(self.weights.as_slice())?.pop(),
            group: find(self.group.as_slice())?.pop(),
            time: find(self.time.as_slice())?.pop(),
        };
        cast.check_group_and_time(columns)?;
        Ok(cast)
    }
}

impl Cast {
    fn is_input(&self, column: usize) -> bool {
        !self.targets.contains(&column)
            && !self.dropped.contains(&column)
            && self.weights != Some(column)
    }

    fn is_ordinary(&self, input: usize) -> bool {
        self.group != Some(input) && self.time != Some(input)
    }

    fn is_free(&self, column: usize) -> bool {
        self.is_input(column) && self.is_ordinary(column)
    }

    /// Makes an input of every column without a role, but for a review's and pandas' unnamed index.
    fn take_inputs(&mut self, columns: &Columns) {
        let names = &columns.names;
        let index = (0..names.len()).filter(|&column| names[column].starts_with("__index_level_"));
        self.set_aside = (index.map(|column| (column, Reason::Identifier)))
            .chain(columns.review.added.iter().map(|&column| (column, Reason::Review)))
            .filter(|(column, _)| self.is_free(*column) && !self.kept.contains(column))
            .collect();
        let is_aside = |input: usize| self.set_aside.iter().any(|(column, _)| *column == input);
        self.inputs =
            (0..names.len()).filter(|&column| self.is_input(column) && !is_aside(column)).collect();
    }

    /// The columns whose sums show a row of totals, and whose decisions count: the targets, or all if there are none.
    pub(super) fn judged(&self) -> &[usize] {
        if self.targets.is_empty() { &self.inputs } else { &self.targets }
    }

    /// The last ordinary input becomes the target, unless it has no name: then it is more likely a remark.
    fn choose_target(&mut self, columns: &Columns) -> Result<(), Error> {
        let Some(position) = self.inputs.iter().rposition(|&input| self.is_ordinary(input)) else {
            let problem = message![
                "the table has no column left to predict; is the ",
                Flag::Delimiter,
                " right?"
            ];
            return Err(Error::BadFile { problem });
        };
        let last = self.inputs.remove(position);
        if columns.is_unnamed(last) {
            let problem = message![
                "the last column has no name; choose the column to predict with ",
                Flag::Target
            ];
            return Err(Error::BadRole { column: columns.names[last].clone(), problem });
        }
        self.targets.push(last);
        Ok(())
    }

    fn check_group_and_time(&self, columns: &Columns) -> Result<(), Error> {
        for (role, column) in [("group", self.group), ("time", self.time)] {
            if let Some(column) = column.filter(|&column| !self.is_input(column)) {
                let rule =
                    format!("the {role} column, so it cannot be a target, dropped or the weights");
                return Err(bad_role(&columns.names[column], &rule));
            }
        }
        if let Some(time) = self.time
            && (self.group == Some(time) || self.categorical.contains(&time))
        {
            let rule = "the time column, so it cannot be the group or categorical";
            return Err(bad_role(&columns.names[time], rule));
        }
        Ok(())
    }

    fn check_targets(&self, columns: &Columns) -> Result<(), Error> {
        for (index, target) in self.targets.iter().enumerate() {
            if self.targets[..index].contains(target)
                || self.dropped.contains(target)
                || self.weights == Some(*target)
            {
                return Err(bad_role(
                    &columns.names[*target],
                    "a target, so no other flag may name it",
                ));
            }
        }
        Ok(())
    }

    fn check_input_count(&self) -> Result<(), Error> {
        if self.inputs.len() > MAX_INPUT_COLUMNS {
            let limit = MAX_INPUT_COLUMNS;
            let message = message![
                format!(
                    "the table is over the limit of {limit} input columns; leave some out with "
                ),
                Flag::Drop
            ];
            return Err(Error::OverLimit { limit, line: None, message });
        }
        Ok(())
    }
}

/// The error for a column that cannot have its role. `rule` completes "it is".
pub(super) fn bad_role(column: &str, rule: &str) -> Error {
    Error::BadRole {
        column: column.to_owned(),
        problem: message![quoted(column), format!(" is {rule}")],
    }
}
