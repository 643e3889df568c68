//! The model of a target's real and wrong labels.

use quasinorm_judge::{Cause, Conversion, LabelScale, Unit, parts};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

#[derive(Serialize, Deserialize)]
pub(crate) struct Noise {
    pub typical_spread: f64,
    pub spread_terms: Vec<Term>,
    pub doubts: Vec<(usize, f64)>,
    pub odd_levels: Vec<(usize, usize, f64)>,
    /// Each side's deviation, and its bells' shares.
    pub sides: [(f64, Vec<f64>); 2],
    pub masses: Vec<PointMass>,
    pub offset: Option<Curve>,
    pub offset_terms: Vec<Term>,
    pub step: f64,
    /// The second population's factor, offset and share.
    pub twin: Option<(f64, f64, f64)>,
    /// The places of the labels' last digits, each with its share; and whether they count from the first digit.
    pub places: Vec<(i32, f64)>,
    pub places_are_relative: bool,
    pub valid: Vec<f64>,
    pub unrelated_edges: Vec<f64>,
    pub unrelated_shares: Vec<f64>,
    pub slips: Vec<(Slip, f64)>,
    pub codes: Vec<(f64, f64)>,
    /// The least and the greatest real label, and the correction of a mean.
    pub mean: Option<(f64, f64, f64)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub precedents: Vec<Precedent>,
}

/// An oddity, and the decisions that say real and that say wrong.
#[derive(Serialize, Deserialize)]
pub(crate) struct Precedent(Oddity, f64, f64);

#[derive(Serialize, Deserialize)]
enum Oddity {
    Slip(Slip),
    Twin,
    /// At this signed distance.
    Far(f64),
}

/// Those on a run or a swap are left out, since neither is sought in new rows.
pub(super) fn save_precedents(precedents: &parts::Precedents) -> Vec<Precedent> {
    let named = precedents.named.iter().filter_map(|&(oddity, votes)| match oddity {
        parts::Oddity::Cause(cause) => Some((Oddity::Slip(Slip::save(cause)?), votes)),
        parts::Oddity::Twin => Some((Oddity::Twin, votes)),
    });
    let far = precedents.far.iter().map(|&(distance, votes)| (Oddity::Far(distance), votes));
    named.chain(far).map(|(oddity, votes)| Precedent(oddity, votes.real, votes.wrong)).collect()
}

pub(super) fn load_precedents(list: Vec<Precedent>) -> Result<parts::Precedents> {
    let mut precedents = parts::Precedents::default();
    for Precedent(oddity, real, wrong) in list {
        let votes = parts::Votes { real, wrong };
        match oddity {
            Oddity::Slip(slip) => {
                precedents.named.push((parts::Oddity::Cause(slip.load()?), votes))
            }
            Oddity::Twin => precedents.named.push((parts::Oddity::Twin, votes)),
            Oddity::Far(distance) => precedents.far.push((distance, votes)),
        }
    }
    Ok(precedents)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PointMass {
    pub value: f64,
    pub share: Curve,
    pub terms: Vec<Term>,
    pub placeholders: f64,
    pub needs_reach: bool,
    pub doubt: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Slip {
    PowerOfTen(i8),
    Sign,
    WrongDigit,
    TransposedDigits,
    LostDigit,
    DoubledDigit,
    Neighbour,
    /// The names of the written unit and of the meant one.
    Unit(String, String),
    CommonFactor(f64),
}

/// Its source, its curve, and its value at a gap.
#[derive(Serialize, Deserialize)]
pub(crate) struct Term(Source, Curve, f64);

#[derive(Serialize, Deserialize)]
enum Source {
    Prediction,
    Number(usize),
    Level(usize),
    Weight,
}

/// The knots, and the values at them.
#[derive(Serialize, Deserialize)]
pub(crate) struct Curve(Vec<f64>, Vec<f64>);

impl Curve {
    fn save(curve: &parts::Curve) -> Self {
        Self(curve.knots.clone(), curve.values.clone())
    }

    fn load(self) -> parts::Curve {
        parts::Curve { knots: self.0, values: self.1 }
    }
}

fn save_terms(terms: &[parts::Term]) -> Vec<Term> {
    let save = |term: &parts::Term| {
        let source = match term.source {
            parts::Source::Prediction => Source::Prediction,
            parts::Source::Number(input) => Source::Number(input),
            parts::Source::Level(input) => Source::Level(input),
            parts::Source::Weight => Source::Weight,
        };
        Term(source, Curve::save(&term.curve), term.at_gap)
    };
    terms.iter().map(save).collect()
}

fn load_terms(terms: Vec<Term>) -> Vec<parts::Term> {
    let load = |Term(source, curve, at_gap)| {
        let source = match source {
            Source::Prediction => parts::Source::Prediction,
            Source::Number(input) => parts::Source::Number(input),
            Source::Level(input) => parts::Source::Level(input),
            Source::Weight => parts::Source::Weight,
        };
        parts::Term { source, curve: curve.load(), at_gap }
    };
    terms.into_iter().map(load).collect()
}

impl PointMass {
    fn save(mass: &parts::PointMass) -> Self {
        let parts::PointMass { value, placeholders, needs_reach, doubt, .. } = *mass;
        let (share, terms) = (Curve::save(&mass.share), save_terms(&mass.terms));
        Self { value, share, terms, placeholders, needs_reach, doubt }
    }

    fn load(self) -> parts::PointMass {
        let Self { value, placeholders, needs_reach, doubt, .. } = self;
        let (share, terms) = (self.share.load(), load_terms(self.terms));
        parts::PointMass { value, share, terms, placeholders, needs_reach, doubt }
    }
}

impl Slip {
    /// A cause that is no slip of one label has no share among them.
    fn save(cause: Cause) -> Option<Self> {
        Some(match cause {
            Cause::PowerOfTen(power) => Self::PowerOfTen(power.try_into().ok()?),
            Cause::Sign => Self::Sign,
            Cause::WrongDigit => Self::WrongDigit,
            Cause::TransposedDigits => Self::TransposedDigits,
            Cause::LostDigit => Self::LostDigit,
            Cause::DoubledDigit => Self::DoubledDigit,
            Cause::Neighbour => Self::Neighbour,
            Cause::Unit(unit) => Self::Unit(unit.written().into(), unit.meant().into()),
            Cause::CommonFactor(factor) => Self::CommonFactor(factor),
            Cause::Confusion { .. }
            | Cause::Misspelling { .. }
            | Cause::Swap { .. }
            | Cause::Placeholder
            | Cause::StuckRun
            | Cause::Input { .. } => {
                return None;
            }
        })
    }

    fn load(self) -> Result<Cause> {
        Ok(match self {
            Self::PowerOfTen(power) => Cause::PowerOfTen(power.into()),
            Self::Sign => Cause::Sign,
            Self::WrongDigit => Cause::WrongDigit,
            Self::TransposedDigits => Cause::TransposedDigits,
            Self::LostDigit => Cause::LostDigit,
            Self::DoubledDigit => Cause::DoubledDigit,
            Self::Neighbour => Cause::Neighbour,
            Self::Unit(written, meant) => Cause::Unit(
                Unit::named(&written, &meant).ok_or(Error::edited("a unit is unknown"))?,
            ),
            Self::CommonFactor(factor) => Cause::CommonFactor(factor),
        })
    }
}

impl Noise {
    pub(super) fn save(mixture: &parts::Mixture, mean: Option<parts::Mean>) -> Self {
        let parts::Mixture { real, wrong, twin, precision, valid, precedents } = mixture;
        let slip = |&(cause, share): &(Cause, f64)| Some((Slip::save(cause)?, share));
        Self {
            typical_spread: real.spread.typical,
            spread_terms: save_terms(&real.spread.terms),
            doubts: real.spread.doubts.clone(),
            odd_levels: real.spread.odd_levels.clone(),
            sides: real.sides.map(|side| (side.deviation, side.shares.to_vec())),
            masses: real.masses.iter().map(PointMass::save).collect(),
            offset: real.offset.as_ref().map(Curve::save),
            offset_terms: save_terms(&real.offset_terms),
            step: real.step,
            twin: twin.map(|parts::Twin { conversion, share }| {
                (conversion.factor, conversion.offset, share)
            }),
            places: precision.places.clone(),
            places_are_relative: precision.is_relative,
            valid: valid.clone(),
            precedents: save_precedents(precedents),
            unrelated_edges: wrong.unrelated.edges.clone(),
            unrelated_shares: wrong.unrelated.shares.clone(),
            slips: wrong.slips.iter().filter_map(slip).collect(),
            codes: wrong.codes.clone(),
            mean: mean.map(|mean| (mean.range.0, mean.range.1, mean.correction)),
        }
    }

    pub(super) fn load(self, scale: LabelScale) -> Result<(parts::Mixture, Option<parts::Mean>)> {
        let [below, above] = self.sides.map(|(deviation, shares)| {
            let shares =
                shares.try_into().map_err(|_| Error::edited("a tail has the wrong length"))?;
            Ok::<_, Error>(parts::Side { deviation, shares })
        });
        let terms = load_terms(self.spread_terms);
        let real = parts::Real {
            scale,
            spread: parts::Spread {
                typical: self.typical_spread,
                terms,
                doubts: self.doubts,
                odd_levels: self.odd_levels,
            },
            sides: [below?, above?],
            masses: self.masses.into_iter().map(PointMass::load).collect(),
            offset: self.offset.map(Curve::load),
            offset_terms: load_terms(self.offset_terms),
            step: self.step,
        };
        let slips = self.slips.into_iter().map(|(slip, share)| Ok((slip.load()?, share)));
        let wrong = parts::Wrong {
            unrelated: parts::Histogram {
                edges: self.unrelated_edges,
                shares: self.unrelated_shares,
            },
            slips: slips.collect::<Result<_>>()?,
            codes: self.codes,
        };
        let mixture = parts::Mixture {
            real,
            wrong,
            twin: self.twin.map(|(factor, offset, share)| parts::Twin {
                conversion: Conversion { factor, offset },
                share,
            }),
            precision: parts::Precision {
                places: self.places,
                is_relative: self.places_are_relative,
            },
            valid: self.valid,
            precedents: load_precedents(self.precedents)?,
        };
        let mean =
            self.mean.map(|(low, high, correction)| parts::Mean { range: (low, high), correction });
        Ok((mixture, mean))
    }
}
