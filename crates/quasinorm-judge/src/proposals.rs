//! The few rows whose decisions would settle the most.

use crate::Verdict;
use crate::precedents::{Oddity, Precedents};

/// About as many as someone checks at a sitting.
pub(crate) const PROPOSALS: usize = 20;
/// A label that is less probably wrong than this is not worth a look.
const LEAST_SUSPICION: f64 = 0.01;
/// However sure the data are, a flag without a mend is mistaken about this often.
const MISTAKEN_FLAGS: f64 = 0.1;
/// Each decision on a kind leaves this share of the doubt about it.
const DOUBT_LEFT: f64 = 0.7;

/// Rows that one decision bears on.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Named(Oddity),
    /// A common value.
    Value(f64),
    /// The side, and the natural order of magnitude of the distance.
    Far(bool, i32),
}

/// A row that is worth a look.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    row: usize,
    kind: Kind,
    score: f64,
    /// The probability that its verdict is mistaken, and what the decisions that its kind already has leave of that.
    doubt: f64,
    doubt_left: f64,
}

impl Candidate {
    pub(crate) fn new(
        row: usize,
        common_value: Option<f64>,
        verdict: &Verdict,
        precedents: &Precedents,
    ) -> Option<Self> {
        let (probability, profile) = (verdict.wrong_probability(), verdict.profile);
        if verdict.is_decided || !(probability > LEAST_SUSPICION) {
            return None;
        }
        let (kind, votes) = match (common_value, profile.named) {
            (_, Some((oddity, 0.5..))) => (Kind::Named(oddity), precedents.on(oddity)),
            (Some(value), _) => (Kind::Value(value), Default::default()),
            _ => (
                Kind::Far(profile.distance > 0.0, libm::log(profile.distance.abs()) as i32),
                precedents.at(profile.distance),
            ),
        };
        let least =
            if verdict.is_flagged() && verdict.mend(&[]).is_none() { MISTAKEN_FLAGS } else { 0.0 };
        let doubt = probability.min(1.0 - probability).max(least);
        let doubt_left = doubt * libm::pow(DOUBT_LEFT, votes.real + votes.wrong);
        Some(Self { row, kind, score: verdict.score(), doubt, doubt_left })
    }
}

/// Gives each place to the kind with the most doubt left. Within a
/// kind, the rows are spread evenly over its suspicion.
pub(crate) fn choose(mut candidates: Vec<Candidate>) -> Vec<usize> {
    /// The golden ratio's fraction. Its multiples fill a range evenly, however many are taken.
    const STRIDE: f64 = 0.618_034;
    candidates.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.row.cmp(&b.row)));
    let mut kinds: Vec<Vec<Candidate>> = Vec::new();
    for candidate in candidates {
        match kinds.iter_mut().find(|kind| kind[0].kind == candidate.kind) {
            Some(kind) => kind.push(candidate),
            None => kinds.push(vec![candidate]),
        }
    }
    let (mut chosen, mut places) = (Vec::new(), vec![0.0; kinds.len()]);
    while chosen.len() < PROPOSALS {
        let merit = |index: usize| {
            let left: f64 = kinds[index].iter().map(|own| own.doubt_left).sum();
            left * libm::pow(DOUBT_LEFT, places[index])
        };
        let open = (0..kinds.len()).filter(|&index| !kinds[index].is_empty());
        let Some(best) = open.max_by(|&a, &b| merit(a).total_cmp(&merit(b))) else { break };
        let kind = &mut kinds[best];
        let mut skipped =
            (places[best] * STRIDE).fract() * kind.iter().map(|own| own.doubt).sum::<f64>();
        let index = kind.iter().position(|own| {
            skipped -= own.doubt;
            skipped <= 0.0
        });
        chosen.push(kind.remove(index.unwrap_or(0)).row);
        places[best] += 1.0;
    }
    chosen
}
