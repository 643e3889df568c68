//! A value that many labels have exactly.

use crate::covariates::Place;
use crate::real::curve::Curve;
use crate::real::terms::{self, Term};
use crate::real::{Expectation, Real};

/// Only this many common values get a point mass.
pub(crate) const MOST_MASSES: usize = 6;

/// A common value, and how often real labels have it.
#[derive(Clone, Debug, PartialEq)]
pub struct PointMass {
    /// The label.
    pub value: f64,
    /// Its share of the labels, by the prediction.
    pub share: Curve,
    /// What the covariates add to the logarithm of its odds.
    pub terms: Vec<Term>,
    /// The part of that share in which it is a placeholder, whatever the inputs.
    pub placeholders: f64,
    /// Whether it is real only where the scatter reaches it, as a round number is. Otherwise it
    /// stands by itself, as the spending of those who buy nothing does.
    pub needs_reach: bool,
    /// The probability that it is a placeholder after all, where the data cannot decide that.
    pub doubt: f64,
}

/// The scatter reaches a value where this share of it lies in one natural order of magnitude of the
/// distance. That is about three deviations of a normal scatter.
const REACHED: f64 = 0.02;
/// It need come only this share of the way. Amounts that dwindle to nothing reach 0, however far it is on a log scale.
const MOST_OF_THE_WAY: f64 = 0.9;

impl PointMass {
    /// Each row's share of labels with this value, placeholders included.
    pub(crate) fn shares(&self, place: Place<'_>) -> Vec<f64> {
        let shares = place.predictions.iter().map(|&prediction| self.share.at(prediction));
        if self.terms.is_empty() {
            return shares.collect();
        }
        shares.zip(terms::sums(&self.terms, place)).map(|(share, sum)| tilted(share, sum)).collect()
    }

    /// A row's share of real labels with this value, given its `share` of all.
    pub(crate) fn real_share(&self, share: f64, real: &Real, expected: &Expectation) -> f64 {
        let own = ((share - self.placeholders) / (1.0 - self.placeholders)).max(0.0);
        if self.needs_reach { own * real.reach(self.value, expected) } else { own }
    }
}

/// The share whose odds are those of this one, times e to the `power`.
pub(crate) fn tilted(share: f64, power: f64) -> f64 {
    /// No odds change by more than e to this power, so that nothing is ever certain.
    const MOST_POWER: f64 = 12.0;
    let raised = share * libm::exp(power.clamp(-MOST_POWER, MOST_POWER));
    raised / (raised + 1.0 - share)
}

impl Real {
    /// How well a row's scatter reaches a value, from 0 to 1.
    pub(crate) fn reach(&self, value: f64, expected: &Expectation) -> f64 {
        let centre = self.scale.backward(expected.centre);
        let near = MOST_OF_THE_WAY * value + (1.0 - MOST_OF_THE_WAY) * centre;
        let position = self.locate(self.scale.forward(near), expected);
        let distance = position.distance.max(1.0);
        (distance * self.sides[position.side].density(distance) / REACHED).min(1.0)
    }
}
