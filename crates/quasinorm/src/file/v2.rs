//! Version 2's model of a target's labels, and its migration. The rest of that version is as in version 3.
//!
//! Predictions and intervals keep their bits. Student's tails become the nearest scale mixtures.

use quasinorm_judge::parts::Side;
use serde::Deserialize;

use crate::file::v3::noise::{self as v3, Curve, PointMass, Slip, Term};

#[derive(Deserialize)]
pub(super) struct Noise {
    typical_spread: f64,
    spread_terms: Vec<Term>,
    doubts: Vec<(usize, f64)>,
    /// Each side's deviation, and the index i of its tail, which has `2^(i + 1) − 1` degrees of freedom.
    sides: [(f64, u8); 2],
    atoms: Vec<(f64, Curve)>,
    offset: Option<Curve>,
    valid: Vec<f64>,
    unrelated_edges: Vec<f64>,
    unrelated_shares: Vec<f64>,
    /// A factor, which is −1 or a power of ten, and its share.
    slips: Vec<(f64, f64)>,
    placeholders: Vec<(f64, f64)>,
    step: f64,
}

impl From<Noise> for v3::Noise {
    fn from(old: Noise) -> Self {
        let side = |(deviation, tail): (f64, u8)| {
            let freedom = libm::exp2(f64::from(tail) + 1.0) - 1.0;
            (deviation, Side::like_student(deviation, freedom).shares.to_vec())
        };
        let mass = |(value, share)| PointMass {
            value,
            share,
            terms: Vec::new(),
            placeholders: 0.0,
            needs_reach: false,
            doubt: 0.0,
        };
        let slip = |(factor, share): (f64, f64)| match factor {
            ..0.0 => (Slip::Sign, share),
            _ => (Slip::PowerOfTen(libm::log10(factor).round() as i8), share),
        };
        Self {
            typical_spread: old.typical_spread,
            spread_terms: old.spread_terms,
            doubts: old.doubts,
            odd_levels: Vec::new(),
            sides: old.sides.map(side),
            masses: old.atoms.into_iter().map(mass).collect(),
            offset: old.offset,
            offset_terms: Vec::new(),
            step: old.step,
            twin: None,
            places: Vec::new(),
            places_are_relative: false,
            valid: old.valid,
            unrelated_edges: old.unrelated_edges,
            unrelated_shares: old.unrelated_shares,
            slips: old.slips.into_iter().map(slip).collect(),
            codes: old.placeholders,
            mean: None,
            precedents: Vec::new(),
        }
    }
}
