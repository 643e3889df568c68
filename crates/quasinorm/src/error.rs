use fnn_model::Error as ArgumentError;

use crate::settings::Solver;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a fit, a prediction or a model file was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range, or a shape does not fit.
    #[error(transparent)]
    Argument(#[from] ArgumentError),
    /// A frame lacks a column, or has one of the wrong type.
    #[error(transparent)]
    Table(#[from] quasinorm_table::Error),
    /// There is too little data.
    #[error("a fit needs at least {needed} usable rows, and there are {found}")]
    #[non_exhaustive]
    TooFewRows {
        /// The rows with a label and a weight above 0.
        found: usize,
        /// The least number.
        needed: usize,
    },
    /// The data hold NaN or an infinity.
    #[error(
        "row {row}, column {column} of the {matrix} is not finite; fill it in, or leave the row out"
    )]
    #[non_exhaustive]
    NotFinite {
        /// `inputs` or `labels`.
        matrix: &'static str,
        /// The row, from 0.
        row: usize,
        /// The column, from 0.
        column: usize,
    },
    /// A setting means nothing to the chosen solver.
    #[error(
        "{setting} does not apply to the {solver} solver; leave it out, or choose another solver"
    )]
    #[non_exhaustive]
    NotApplicable {
        /// The setting.
        setting: &'static str,
        /// The solver.
        solver: Solver,
    },
    /// A column of labels holds timestamps, or categories where the model has numbers.
    #[error("the labels in `{column}` are not numbers; choose another target")]
    #[non_exhaustive]
    LabelsNotNumbers {
        /// The column's name.
        column: String,
    },
    /// A target's classes cannot be fitted.
    #[error("the classes of `{column}` cannot be fitted: {reason}")]
    #[non_exhaustive]
    CannotClassify {
        /// The target's name.
        column: String,
        /// The cause, and the remedy.
        reason: String,
    },
    /// Models cannot be the members of one committee.
    #[error("the models cannot be joined: {reason}")]
    #[non_exhaustive]
    CannotJoin {
        /// The cause.
        reason: String,
    },
    /// A model of categories was given a matrix, which has only numbers.
    #[error(
        "the model has inputs that are categories, which a matrix cannot hold; give it a frame"
    )]
    NeedsAFrame,
    /// The column of groups or of times cannot divide the rows into folds.
    #[error("the rows cannot be held out by `{column}`: {reason}")]
    #[non_exhaustive]
    CannotHoldOut {
        /// The column's name.
        column: String,
        /// The cause, and the remedy.
        reason: &'static str,
    },
    /// The parameters left the range of floating point.
    #[error(
        "training diverged. The data are not at fault: go back to the default settings, or try another seed"
    )]
    Diverged,
    /// The observer asked to stop.
    #[error("the fit was interrupted")]
    Interrupted,
    /// The model was fitted by a release that did not measure what is asked for.
    #[error("the model is from an earlier release, and has no {lacks}; fit it again")]
    #[non_exhaustive]
    OldModel {
        /// What was asked for.
        lacks: &'static str,
    },
    /// The text does not start as a model file does.
    #[error("this is not a quasinorm model file")]
    NotAModel,
    /// The model file ends early.
    #[error("the model file is cut off; copy it again, or fit again")]
    CutOff,
    /// The model file is not as it was written.
    #[error("the model file was edited or damaged ({detail}); restore it, or fit again")]
    #[non_exhaustive]
    Edited {
        /// What is wrong with it.
        detail: String,
    },
    /// The model file is from a later release.
    #[error(
        "the model file has format version {found}, which is newer than this release reads ({supported}); upgrade quasinorm"
    )]
    #[non_exhaustive]
    NewerFormat {
        /// The file's version.
        found: u32,
        /// The latest version that this release reads.
        supported: u32,
    },
}

impl Error {
    pub(crate) fn cannot_hold_out(column: &str, reason: &'static str) -> Self {
        Self::CannotHoldOut { column: column.to_owned(), reason }
    }

    pub(crate) fn edited(detail: impl ToString) -> Self {
        Self::Edited { detail: detail.to_string().chars().take(200).collect() }
    }

    /// The error as a sentence, in which a table's lines and options are parts of their own.
    pub fn message(&self) -> quasinorm_table::Message {
        match self {
            Self::Table(error) => error.message(),
            _ => self.to_string().into(),
        }
    }
}
