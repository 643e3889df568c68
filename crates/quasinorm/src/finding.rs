//! Oddities of the data, and what a fit did about them.

use quasinorm_judge::Cause;

/// Something in the data that the caller should know of. Columns and rows count from 0.
///
/// A release may add variants. The enum is exhaustive all the same, so that a new finding does not
/// compile until it has been put into words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    /// An input has one value only, and is ignored.
    #[non_exhaustive]
    ConstantInput {
        /// The input.
        column: usize,
    },
    /// An input repeats another, and is ignored.
    #[non_exhaustive]
    RepeatedInput {
        /// The input.
        column: usize,
        /// The earlier one that it repeats.
        original: usize,
    },
    /// There are more inputs than rows, so the fit leans on its regularisation.
    MoreInputsThanRows,
    /// Some rows have an input so far from the rest that they were left out of training.
    #[non_exhaustive]
    WildRows {
        /// How many.
        rows: usize,
    },
    /// One value stands far from the rest of an input in many rows, and is read as a gap.
    /// [`Regressor::valid`](crate::Regressor::valid) overrules this.
    #[non_exhaustive]
    InputPlaceholder {
        /// The input.
        column: usize,
        /// The value.
        value: f64,
        /// How many rows hold it.
        rows: usize,
    },
    /// Some rows repeat earlier ones. Each was held out together with its copies.
    #[non_exhaustive]
    RepeatedRows {
        /// How many rows are copies.
        rows: usize,
    },
    /// A few rows carried nearly all the weight, so the greatest weights were lowered.
    #[non_exhaustive]
    ConcentratedWeights {
        /// How many equal rows the given weights were worth.
        effective_rows: f64,
        /// How many weights were lowered.
        lowered: usize,
    },
    /// The rows, or the groups, are so few or so uneven that the expected error and the intervals
    /// may well be off by a third.
    #[non_exhaustive]
    FewUnits {
        /// How many independent rows, or equal groups, they are worth.
        effective_units: f64,
    },
    /// The latest rows nearly all look wrong, and on the same side. A fault may have set in, or
    /// the process may have changed. The expected error is then theirs; the intervals do not allow for it.
    #[non_exhaustive]
    LateShift {
        /// How many rows.
        rows: usize,
        /// The earliest of them.
        first_row: usize,
    },
    /// A label that many rows share is taken as real, as a sale of 0 or a cap is.
    #[non_exhaustive]
    RealValue {
        /// The label.
        value: f64,
        /// How many rows hold it.
        rows: usize,
    },
    /// A label that many rows share is taken as a placeholder, and is not learnt.
    /// [`Regressor::valid`](crate::Regressor::valid) overrules this.
    #[non_exhaustive]
    Placeholder {
        /// The label.
        value: f64,
        /// How many rows hold it.
        rows: usize,
    },
    /// Consecutive rows repeat one label against their inputs, as a stuck sensor does. They are not
    /// learnt. [`Regressor::valid`](crate::Regressor::valid) overrules this.
    #[non_exhaustive]
    StuckRun {
        /// The label.
        value: f64,
        /// How many rows hold it.
        rows: usize,
        /// The first of them.
        first_row: usize,
    },
    /// A label that many rows share stands apart from the others, and may be real or a placeholder.
    /// The data cannot decide, so it is taken as real.
    #[non_exhaustive]
    UndecidedValue {
        /// The label.
        value: f64,
        /// How many rows hold it.
        rows: usize,
        /// The error to expect either way.
        readings: Readings,
    },
    /// Some labels are about `factor` times what their rows predict, plus `offset`, and no input says
    /// which. A surcharge and a clerk's mistake would look the same, so the data cannot decide.
    #[non_exhaustive]
    SecondPopulation {
        /// Whether they are taken as wrong, as a few are. Many are taken as real.
        is_flagged: bool,
        /// Whether a reviewer's decisions have said which, whatever their number.
        is_settled: bool,
        /// It is 1 if they differ by an amount.
        factor: f64,
        /// It is 0 if they differ by a factor.
        offset: f64,
        /// How many rows.
        rows: usize,
        /// The error to expect either way.
        readings: Readings,
    },
    /// Some labels lie far from their predictions, but join the others without a gap. A crowd of wrong
    /// labels would look much the same, so the data cannot decide. They are taken as real.
    #[non_exhaustive]
    LongTail {
        /// How many rows.
        rows: usize,
        /// The error to expect either way.
        readings: Readings,
    },
    /// The labels of one source, or of one stretch of rows, are in another unit than the rest. They
    /// are flagged, and the model has learnt them only as converted.
    #[non_exhaustive]
    OtherUnit {
        /// The unit, or the power of ten.
        cause: Cause,
        /// The input that names the source, or `None` for a stretch.
        column: Option<usize>,
        /// How many rows.
        rows: usize,
        /// The first of them.
        first_row: usize,
    },
    /// A reviewer has found labels of one source wrong that are like the rest of that source. It is not
    /// learnt from, and its rows are judged by the other sources' rule.
    #[non_exhaustive]
    FaultySource {
        /// The input that names it.
        column: usize,
        /// How many rows it has.
        rows: usize,
        /// The first of them.
        first_row: usize,
    },
    /// An input gives the label away, alone or with one other. It was probably computed from it.
    #[non_exhaustive]
    Giveaway {
        /// The input.
        column: usize,
        /// How many rows are flagged for a slip that shows only without it.
        hidden_rows: usize,
    },
    /// A rare class is taken as a common one, misspelt. Its rows are flagged, and it is never predicted.
    #[non_exhaustive]
    Misspelling {
        /// Its position among the [classes](crate::Model::classes).
        written: usize,
        /// That of the common one.
        meant: usize,
        /// How many rows have it.
        rows: usize,
    },
    /// Rows that share a value of this input measure one thing. Each was judged by the others' labels.
    #[non_exhaustive]
    Replicates {
        /// The input.
        column: usize,
    },
}

/// The mean absolute error to expect, under each reading of the rows that the data cannot decide.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Readings {
    /// If they are real, and new rows will be like them too.
    pub error_if_real: f64,
    /// If they are wrong.
    pub error_if_wrong: f64,
}
