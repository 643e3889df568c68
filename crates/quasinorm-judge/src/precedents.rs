//! Learning from a reviewer's decisions. The data cannot say whether a surcharge is real, but a few
//! decisions on such rows settle the others of their kind.
//!
//! A row has its share of each kind of oddity. Within a kind, its probability of being wrong moves
//! from what the data alone say towards what the decisions say, as far as those agree.

use crate::mixture::Mixture;
use crate::wrong::neighbour::Order;
use crate::{Case, Cause, Evidence, Verdict};

/// A reviewer's decision on one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decided {
    /// The row.
    pub row: usize,
    /// The label that was decided on. If the row now has another, that one is its correction, and is real.
    pub label: f64,
    /// Whether it is wrong.
    pub is_wrong: bool,
}

/// A kind of oddity that has a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Oddity {
    /// A mechanism that leaves no doubt of itself, such as a power of ten or another unit.
    Cause(Cause),
    /// The second population.
    Twin,
}

/// The ways in which one label is odd. What their shares leave is that of an ordinary label, or of a common value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Profile {
    pub(crate) named: Option<(Oddity, f64)>,
    /// The share in which it is merely far from its prediction.
    pub(crate) far: f64,
    /// In deviations, and negative below the prediction.
    pub(crate) distance: f64,
}

/// How many decisions say real, and how many wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Votes {
    /// The first.
    pub real: f64,
    /// The second.
    pub wrong: f64,
}

/// What has been decided of odd labels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Precedents {
    /// The votes on each named oddity.
    pub named: Vec<(Oddity, Votes)>,
    /// Those on far labels, by their signed distance.
    pub far: Vec<(f64, Votes)>,
}

/// The prior odds that a kind is all real, and also that it is all wrong, against its being mixed; and the share
/// of the decisions that go against even such a kind. Saved models depend on these and the next two.
const ODDS_OF_A_PURE_KIND: f64 = 1.0 / 3.0;
const EXCEPTIONS: f64 = 0.08;
/// A real label vouches for any that is nearer, and a wrong one accuses any that is further. The other
/// way, a vote fades over this difference in the distances' logarithms. It is narrow for an accusation.
const REAL_REACH: f64 = 0.7;
const WRONG_REACH: f64 = 0.15;
/// Far labels are kept to this many bins for each natural order of magnitude.
const BINS_AN_ORDER: f64 = 10.0;

impl Votes {
    pub(crate) fn add(&mut self, is_wrong: bool, weight: f64) {
        *(if is_wrong { &mut self.wrong } else { &mut self.real }) += weight;
    }

    /// How far they overrule the data: up to 1 for wrong, and down to −1 for real. A kind is all real, all
    /// wrong, or mixed, and this is the posterior of the second less that of the first. Of a mixed kind,
    /// the data know best. One decision has a third of the say, and a dozen that agree nearly all of it.
    fn say(self) -> f64 {
        // Each likelihood is over that of a mixed kind, in which either decision is as likely.
        let odds = |agreeing: f64, others: f64| {
            let evidence = agreeing * libm::log(2.0 * (1.0 - EXCEPTIONS))
                + others * libm::log(2.0 * EXCEPTIONS);
            ODDS_OF_A_PURE_KIND * libm::exp(evidence.min(f64::MAX_EXP as f64 / 2.0))
        };
        let (real, wrong) = (odds(self.real, self.wrong), odds(self.wrong, self.real));
        (wrong - real) / (1.0 + wrong + real)
    }

    /// Whether they find a kind wrong, if they would overrule the data either way.
    pub(crate) fn settle(self) -> Option<bool> {
        (self.say().abs() > 0.5).then_some(self.say() > 0.0)
    }
}

impl FromIterator<bool> for Votes {
    fn from_iter<I: IntoIterator<Item = bool>>(decisions: I) -> Self {
        let mut votes = Self::default();
        decisions.into_iter().for_each(|is_wrong| votes.add(is_wrong, 1.0));
        votes
    }
}

fn votes_on<K: PartialEq>(list: &mut Vec<(K, Votes)>, key: K) -> &mut Votes {
    let index = list.iter().position(|entry| entry.0 == key).unwrap_or(list.len());
    if index == list.len() {
        list.push((key, Votes::default()));
    }
    &mut list[index].1
}

impl Precedents {
    pub(crate) fn is_empty(&self) -> bool {
        self.named.is_empty() && self.far.is_empty()
    }

    pub(crate) fn add(&mut self, Profile { named, far, distance }: Profile, is_wrong: bool) {
        if let Some((oddity, share)) = named {
            votes_on(&mut self.named, oddity).add(is_wrong, share);
        }
        if far > 0.0 && distance.is_normal() {
            let bin =
                libm::exp((BINS_AN_ORDER * libm::log(distance.abs())).round() / BINS_AN_ORDER);
            votes_on(&mut self.far, bin.copysign(distance)).add(is_wrong, far);
        }
    }

    pub(crate) fn on(&self, oddity: Oddity) -> Votes {
        self.named.iter().find(|entry| entry.0 == oddity).map(|entry| entry.1).unwrap_or_default()
    }

    /// The votes that bear on a label at this signed distance.
    pub(crate) fn at(&self, distance: f64) -> Votes {
        let fade =
            |excess: f64, reach: f64| libm::exp(-0.5 * libm::pow(excess.max(0.0) / reach, 2.0));
        let mut votes = Votes::default();
        for (own, decided) in self.far.iter().filter(|(own, _)| own * distance > 0.0) {
            let further = libm::log(distance / own);
            votes.real += decided.real * fade(further, REAL_REACH);
            votes.wrong += decided.wrong * fade(-further, WRONG_REACH);
        }
        votes
    }

    /// The shares of a label's probability that the decisions give to its being real, and wrong. The data keep the rest.
    pub(crate) fn shares(&self, profile: &Profile) -> Votes {
        let named = profile.named.map(|(oddity, share)| (self.on(oddity), share));
        let mut shares = Votes::default();
        for (votes, share) in named.into_iter().chain([(self.at(profile.distance), profile.far)]) {
            shares.add(votes.say() > 0.0, share * votes.say().abs());
        }
        shares
    }
}

impl Case<'_> {
    /// Each decision, with what a mixture makes of the label that it was on.
    pub(crate) fn decided_verdicts(
        &self,
        mixture: &Mixture,
        evidence: &Evidence<'_>,
        order: &Order<'_>,
    ) -> Vec<(Decided, Verdict)> {
        let decisions = &self.data.rules.decided;
        let rows: Vec<usize> = decisions.iter().map(|decided| decided.row).collect();
        let predictions = quasinorm_stats::pick(evidence.predictions, &rows);
        let expected =
            mixture.real.expect(self.data.place(evidence.covariates, &rows, &predictions));
        let verdict = |(&decided, expected): (&Decided, _)| {
            let neighbours = order.neighbours(decided.row, self.data.labels, evidence.predictions);
            let observed = mixture.observe(decided.label, neighbours);
            (
                decided,
                mixture.verdict(
                    &observed,
                    expected,
                    self.leads.of(decided.row),
                    mixture.real_share(),
                ),
            )
        };
        decisions.iter().zip(&expected).map(verdict).collect()
    }

    /// Gives a mixture the precedents of the decisions.
    pub(crate) fn learn_decisions(
        &self,
        mixture: &mut Mixture,
        evidence: &Evidence<'_>,
        order: &Order<'_>,
    ) {
        for (decided, verdict) in self.decided_verdicts(mixture, evidence, order) {
            mixture.precedents.add(verdict.profile, decided.is_wrong);
        }
    }

    /// The log-likelihood of the decisions, if a mixture is right about all but a few rows.
    pub(crate) fn agreement(
        &self,
        mixture: &Mixture,
        evidence: &Evidence<'_>,
        order: &Order<'_>,
    ) -> f64 {
        /// The share of the decisions that go against any mixture.
        const SURPRISES: f64 = 0.1;
        let chance = |(decided, verdict): (Decided, Verdict)| {
            if decided.is_wrong { verdict.wrong_probability() } else { verdict.soundness() }
        };
        self.decided_verdicts(mixture, evidence, order)
            .into_iter()
            .map(|own| libm::log(SURPRISES + chance(own)))
            .sum()
    }
}

#[test]
fn a_dozen_decisions_settle_their_kind_and_no_other() {
    let far = |distance| Profile { named: None, far: 1.0, distance };
    let mut precedents = Precedents::default();
    (0..12).for_each(|_| precedents.add(far(20.0), false));
    let real = |profile| precedents.shares(&profile).real;
    assert!(real(far(5.0)) > 0.95 && real(far(30.0)) > 0.95);
    assert!(real(far(2000.0)) < 0.01 && real(far(-20.0)) == 0.0);
    assert_eq!(real(Profile { named: Some((Oddity::Twin, 1.0)), far: 0.0, distance: 20.0 }), 0.0);
}
