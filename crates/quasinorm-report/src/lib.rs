#![doc = include_str!("../README.md")]

mod audience;
mod audit;
mod cause;
mod checklist;
mod groups;
mod notes;
mod page;
mod patterns;
mod predictions;
mod review;
mod summary;
mod text;
mod unusual;

pub use audience::Audience;
pub use audit::{AuditReview, AuditSummary};
pub use checklist::ToCheck;
pub use predictions::{Wanted, predictions};
pub use review::{REVIEW_COVERAGE, ReviewedRows, TrainingReview};
pub use summary::Summary;
pub use text::{accuracy, rounded};
pub use unusual::{UnusualRows, coverage_warning, misfit_warning, unusual_in, unusual_inputs};

/// Why a fit could not be put into words.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model refused the rows.
    #[error(transparent)]
    Model(#[from] quasinorm::Error),
    /// The rows do not suit the model's columns.
    #[error(transparent)]
    Table(#[from] quasinorm_table::Error),
    /// The fit is of a matrix, whose columns have no names.
    #[error("the model names no columns; fit a frame")]
    NoSchema,
    /// No target has a figure that was asked for.
    #[error("{0}")]
    NoSuchFigure(&'static str),
    /// A plot or the page could not be drawn.
    #[error("the report could not be drawn: {0}")]
    Drawing(String),
}

impl Error {
    /// The error, as a sentence for an [`Audience`] to render.
    pub fn message(&self) -> quasinorm_table::Message {
        match self {
            Self::Model(error) => error.message(),
            Self::Table(error) => error.message(),
            Self::NoSchema | Self::NoSuchFigure(_) | Self::Drawing(_) => self.to_string().into(),
        }
    }
}
