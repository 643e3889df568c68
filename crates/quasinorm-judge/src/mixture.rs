//! The one model: every way in which a label can come about, and the density that each gives it.
//! Bayes's rule turns those into the verdict, the cause and the mend.

use crate::Cause;
use crate::digits::{Decimal, Precision};
use crate::precedents::Precedents;
use crate::real::{Expectation, Position, Real};
use crate::wrong::neighbour::Neighbours;
use crate::wrong::unit::Conversion;
use crate::wrong::{self, Origin, Wrong};

/// Real labels and wrong ones.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    /// The real ones.
    pub real: Real,
    /// The wrong ones.
    pub wrong: Wrong,
    /// A second population.
    pub twin: Option<Twin>,
    /// How finely the labels are written.
    pub precision: Precision,
    /// Labels that the user has said are real.
    pub valid: Vec<f64>,
    /// What a reviewer has decided of odd labels.
    pub precedents: Precedents,
}

/// A converted copy of the real labels, which looks the same whether it is real or not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Twin {
    /// What makes one of its labels of an ordinary one.
    pub conversion: Conversion,
    /// Its share of the rows.
    pub share: f64,
}

impl Twin {
    /// The probability that its labels are wrong. Only its size tells anything: what many rows do is
    /// more often a rule, and what few do a mistake.
    pub(crate) fn doubt(&self) -> f64 {
        /// The share of the rows at which both are as likely.
        const EVEN_SHARE: f64 = 0.09;
        // Losses among gains are ordinary, however few.
        if self.conversion.factor < 0.0 {
            return UNDECIDED;
        }
        let odds = (EVEN_SHARE / self.share) * (EVEN_SHARE / self.share);
        (1.0 - (1.0 + odds).recip()).clamp(UNDECIDED, 1.0 - UNDECIDED)
    }
}

/// A label, with what its densities need that no estimate changes.
#[derive(Clone, Copy)]
pub(crate) struct Observation {
    pub(crate) label: f64,
    /// The label on the scale, and `dy/dz` there.
    pub(crate) z: f64,
    stretch: f64,
    neighbours: Neighbours,
}

/// One way in which a label may have come about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Way {
    /// It is real, in the scatter or in a point mass.
    Scatter,
    Mass,
    /// It is of the second population.
    Twin,
    Unrelated,
    Placeholder,
    /// It has the slip with this index, and was this value if that is known exactly.
    Slip(usize, Option<f64>),
}

/// What cannot be decided is taken as real, and is wrong with this probability. To throw real labels
/// away does more harm than to keep wrong ones that a note points to.
pub(crate) const UNDECIDED: f64 = 0.2;
/// The real labels are taken to be the majority.
const LEAST_REAL_SHARE: f64 = 0.5;
/// A label within this many deviations is as good as real, and no slip is sought. Slips would
/// otherwise serve to mend the shape of the scatter.
pub(crate) const LEAST_SLIP_DISTANCE: f64 = 2.0;
/// A slip explains a label only if undoing it leaves less than this share of the distance.
const MOST_REMAINDER: f64 = 0.6;

impl Mixture {
    pub(crate) fn observe(&self, label: f64, neighbours: Neighbours) -> Observation {
        let scale = &self.real.scale;
        let (z, stretch) = (scale.forward(label), scale.stretch_at_label(label));
        Observation { label, z, stretch, neighbours }
    }

    /// The share of the rows that are in the scatter.
    pub(crate) fn real_share(&self) -> f64 {
        let twin = self.twin.map_or(0.0, |twin| twin.share);
        (1.0 - self.wrong.share() - twin).max(LEAST_REAL_SHARE)
    }

    /// Gives `account` each way in which a label may have come about, with its share of the rows
    /// times the density that it gives the label.
    pub(crate) fn weigh(
        &self,
        observed: &Observation,
        expected: &Expectation,
        real_share: f64,
        mut account: impl FnMut(Way, f64),
    ) -> Position {
        let Self { real, wrong, .. } = self;
        let (label, position) = (observed.label, real.locate(observed.z, expected));
        account(Way::Scatter, real_share * real.density_at(position) / observed.stretch);
        account(Way::Unrelated, wrong.unrelated.density(label));
        if let Some(Twin { conversion, share }) = self.twin {
            account(Way::Twin, share * self.converted_density(conversion, label, expected));
        }
        // A probability counts as a density over the values that are written as this one is.
        let width = || self.precision.width(Decimal::of(label));
        if let Some(index) = real.masses.iter().position(|mass| mass.value == label) {
            let (mass, share) = (&real.masses[index], expected.masses[index]);
            let real_share = (1.0 - mass.placeholders) * share;
            account(Way::Mass, (1.0 - mass.doubt) * real_share / width());
            account(Way::Placeholder, (mass.placeholders + mass.doubt * real_share) / width());
        }
        if let Some(&(_, share)) = wrong.codes.iter().find(|code| code.0 == label) {
            account(Way::Placeholder, share / width());
        }
        if position.distance > LEAST_SLIP_DISTANCE {
            self.weigh_slips(observed, expected, &mut account);
        }
        position
    }

    fn weigh_slips(
        &self,
        observed: &Observation,
        expected: &Expectation,
        account: &mut impl FnMut(Way, f64),
    ) {
        let (Self { real, precision, .. }, label) = (self, observed.label);
        let digits = Decimal::of(label);
        let width = precision.width(digits);
        let reach = MOST_REMAINDER * (observed.z - expected.centre).abs();
        let nearer = real.scale.backward(expected.centre - reach)
            ..real.scale.backward(expected.centre + reach);
        for (index, &(cause, share)) in self.wrong.slips.iter().enumerate() {
            if cause == Cause::Neighbour {
                let density = observed.neighbours.density(label, width, real, expected);
                account(Way::Slip(index, None), share * density);
            }
            wrong::origins(cause, digits, &mut |origin| match origin {
                Origin::Digits(original, chance) if nearer.contains(&original.value()) => {
                    let probability = self.probability(original, expected);
                    let way = Way::Slip(index, Some(original.value()));
                    account(way, share * chance * probability / width);
                }
                Origin::Converted(conversion, chance)
                    if nearer.contains(&conversion.undo(label)) =>
                {
                    let way = Way::Slip(index, wrong::converted_back(cause, label, precision));
                    account(
                        way,
                        share * chance * self.converted_density(conversion, label, expected),
                    );
                }
                Origin::Digits(..) | Origin::Converted(..) => {}
            });
        }
    }

    /// The probability that a row's real label has exactly these digits.
    pub(crate) fn probability(&self, digits: Decimal, expected: &Expectation) -> f64 {
        let value = digits.value();
        let masses = self.real.masses.iter().zip(expected.masses);
        let mass: f64 =
            masses.filter(|(mass, _)| mass.value == value).map(|(_, share)| share).sum();
        (mass + self.real.density(value, expected) * self.precision.width(digits)).min(1.0)
    }

    /// The density of a label that is a real one, converted.
    pub(crate) fn converted_density(
        &self,
        conversion: Conversion,
        label: f64,
        expected: &Expectation,
    ) -> f64 {
        self.real.density(conversion.undo(label), expected) / conversion.factor.abs()
    }
}
