//! What each column is for.

use anyhow::{Result, ensure};
use quasinorm::Regressor;

use super::Table;
use crate::text::quoted;

/// The flags that say what the columns are for.
#[derive(clap::Args, Default)]
pub(crate) struct Roles {
    /// The column to predict; may be repeated [default: the last]
    #[arg(long, short, value_name = "NAME")]
    target: Vec<String>,
    /// A column to leave out; may be repeated
    #[arg(long, value_name = "NAME")]
    drop: Vec<String>,
    /// A column to treat as categories, even if it holds numbers; may be repeated
    #[arg(long, value_name = "NAME")]
    categorical: Vec<String>,
    /// A column of numbers to use, even if it looks like an id; may be repeated
    #[arg(long, value_name = "NAME")]
    keep: Vec<String>,
    /// A column of row weights
    #[arg(long, value_name = "NAME")]
    weights: Option<String>,
}

/// The columns that have each role.
pub(super) struct Cast {
    pub(super) inputs: Vec<usize>,
    pub(super) targets: Vec<usize>,
    pub(super) dropped: Vec<usize>,
    pub(super) categorical: Vec<usize>,
    pub(super) kept: Vec<usize>,
    pub(super) weights: Option<usize>,
}

impl Roles {
    pub(super) fn cast(&self, table: &Table) -> Result<Cast> {
        let find = |names: &[String]| {
            names.iter().map(|name| table.find(name)).collect::<Result<Vec<usize>>>()
        };
        let (mut targets, dropped, categorical) =
            (find(&self.target)?, find(&self.drop)?, find(&self.categorical)?);
        let kept = find(&self.keep)?;
        let weights = find(self.weights.as_slice())?.pop();
        let mut inputs: Vec<usize> = (0..table.names.len())
            .filter(|j| !targets.contains(j) && !dropped.contains(j) && weights != Some(*j))
            .collect();
        if targets.is_empty() {
            targets.extend(inputs.pop());
            let is_unnamed = |&column: &usize| {
                table.header.is_some()
                    && table.names[column] == (column + 1).to_string()
                    && table.names[0] != "1"
            };
            ensure!(
                !targets.iter().any(is_unnamed),
                "the last column has no name; choose the column to predict with --target"
            );
        }
        for (index, target) in targets.iter().enumerate() {
            let is_taken = targets[..index].contains(target)
                || dropped.contains(target)
                || categorical.contains(target)
                || weights == Some(*target);
            ensure!(
                !is_taken,
                "{} is a target, so no other flag may name it",
                quoted(&table.names[*target])
            );
        }
        ensure!(
            !inputs.is_empty(),
            "the table has no column to predict from; is the --delimiter right?"
        );
        ensure!(
            inputs.len() <= Regressor::MAX_INPUTS,
            "the table is over the limit of {} input columns; --drop some",
            Regressor::MAX_INPUTS
        );
        Ok(Cast { inputs, targets, dropped, categorical, kept, weights })
    }
}
