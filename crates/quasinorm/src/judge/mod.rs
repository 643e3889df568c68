//! The labels' scale, the model of sound and wrong labels, and the intervals. The judge sees
//! held-out predictions, and knows nothing of the families that made them.

mod case;
mod curve;
mod estimate;
mod intervals;
mod limits;
mod noise;
mod runs;
mod scale;
mod shared;
mod spread;
mod wrong;

pub(crate) use case::{Case, Judgement};
pub(crate) use curve::Curve;
pub(crate) use intervals::Quantiles;
pub(crate) use limits::{Grid, Limits, rounding_step};
pub(crate) use noise::Expectation;
pub(crate) use noise::{Atom, Noise, Side};
pub(crate) use scale::LabelScale;
pub(crate) use shared::{Pilot, Shared, SharedValue};
pub(crate) use spread::{Source, Spread, Term};
pub(crate) use wrong::{Histogram, WrongLabels};
