#![doc = include_str!("../README.md")]

mod case;
mod cause;
mod classes;
mod common;
mod covariates;
mod data;
mod digits;
mod echoes;
mod estimate;
mod intervals;
mod judge;
mod judgement;
mod leads;
mod limits;
mod mean;
mod mixture;
mod precedents;
mod proposals;
mod real;
mod replicates;
mod retrial;
mod scale;
#[cfg(test)]
mod tests;
mod verdict;
mod wrong;

pub use case::{Case, Screening};
pub use cause::Cause;
pub use classes::{ClassJudge, ClassLabels};
pub use covariates::{Covariates, Evidence};
pub use data::{Data, Rows, Rules};
pub use digits::shifted;
pub use judge::Judge;
pub use judgement::{Judgement, Pattern};
pub use leads::{Exclusion, Leads};
pub use precedents::Decided;
pub use quasinorm_stats::LabelScale;
pub use real::Expectation;
pub use replicates::Replicates;
pub use retrial::Circumstances;
pub use solver_core::Error;
pub use verdict::{Rival, THRESHOLD, Verdict};
pub use wrong::digits_undone;
pub use wrong::unit::{Conversion, Unit};

/// The numbers inside a [`Judge`], for a model file to store.
pub mod parts {
    pub use crate::classes::ClassParts;
    pub use crate::classes::calibration::Calibration;
    pub use crate::classes::spelling::Misspelling;
    pub use crate::digits::Precision;
    pub use crate::intervals::Quantiles;
    pub use crate::judge::Parts;
    pub use crate::limits::{Grid, Limits};
    pub use crate::mean::Mean;
    pub use crate::mixture::{Mixture, Twin};
    pub use crate::precedents::{Oddity, Precedents, Votes};
    pub use crate::real::Real;
    pub use crate::real::curve::Curve;
    pub use crate::real::point_mass::PointMass;
    pub use crate::real::side::Side;
    pub use crate::real::spread::Spread;
    pub use crate::real::terms::{Source, Term};
    pub use crate::wrong::Wrong;
    pub use crate::wrong::unrelated::Histogram;
}
