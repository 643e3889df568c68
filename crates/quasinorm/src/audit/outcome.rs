//! What an audit gives.

use quasinorm_judge::Cause;
use quasinorm_table::Schema;

use crate::audit::rules::rule::Rule;
use crate::diagnosis::Group;

/// What an audit has found. Rows and columns count from 0, and a class is its position among its column's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Audit {
    /// Each column is one of its inputs, and one of its targets.
    pub schema: Schema,
    /// The cells that are wrong with a probability of 0.01 or more, worst first.
    pub cells: Vec<SuspectCell>,
    /// The exact rules between columns.
    pub rules: Vec<Rule>,
    /// What became of each column.
    pub columns: Vec<AuditedColumn>,
}

/// A cell that may be wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SuspectCell {
    /// Its row.
    pub row: usize,
    /// Its column.
    pub column: usize,
    /// What the rest of its row predicts.
    pub prediction: f64,
    /// The probability that it is wrong.
    pub wrong_probability: f64,
    /// The same as a [score](crate::Model::outlier_scores).
    pub score: f64,
    /// Whether it looks wrong.
    pub is_flagged: bool,
    /// Why, where the evidence is strong.
    pub cause: Option<Cause>,
    /// What it should be, where one value is probably exactly right.
    pub suggestion: Option<f64>,
}

/// One column of an audit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AuditedColumn {
    /// Why it was not checked, unless it was.
    pub unchecked: Option<Unchecked>,
    /// Its cells that are odd in one way, such as a placeholder.
    pub groups: Vec<Group>,
}

/// Why a column was not checked. It may still have helped to check the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unchecked {
    /// [`Auditor::only`](crate::Auditor::only) left it out.
    NotAsked,
    /// It holds timestamps.
    Timestamps,
    /// Its cells are all the same.
    Constant,
    /// It has too few cells, or too few distinct rows.
    TooFewCells,
    /// It has more categories than a target may have [classes](crate::Regressor::MAX_CLASSES), or too many for so many rows.
    TooManyCategories,
}
