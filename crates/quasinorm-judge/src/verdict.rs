//! From the ways in which a label may have come about, to what is said of it.

use crate::leads::Lead;
use crate::mixture::{Mixture, Observation, Way};
use crate::precedents::{Oddity, Profile, Votes};
use crate::wrong::is_gross;
use crate::{Cause, Expectation};

/// The score of a label that is as likely wrong as real. One that scores more is flagged.
pub const THRESHOLD: f64 = 3.0;
/// A cause is named if it is this probable, given that something is wrong with the row.
const EVIDENT_CAUSE: f64 = 0.7;
/// A mend is suggested if it is this probable, all things considered.
const EVIDENT_MEND: f64 = 0.8;

/// A label is explained from these odds on, since the rest of its row may yet tip the balance.
const EXPLAINED_ODDS: f64 = 0.05;

/// What is made of one label. Its weights are shares of the rows, times the density that they give the label.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    real: f64,
    wrong: f64,
    /// The weight of the second population, which has its part in both of those.
    twin: f64,
    /// The likeliest cause, and the likeliest right value, each with its weight.
    cause: Option<(Cause, f64)>,
    mend: Option<(f64, f64)>,
    /// Whether the label lies where most of the row's real ones do.
    pub(crate) is_inside: bool,
    /// Whether it is a reviewer's own.
    pub(crate) is_decided: bool,
    pub(crate) profile: Profile,
}

/// Another account of a flagged row, such as a mistyped input.
#[derive(Clone, Copy, Debug)]
pub struct Rival {
    pub(crate) cause: Cause,
    pub(crate) weight: f64,
}

impl Verdict {
    /// That on a label that is real, by the user's word.
    const REAL: Self = Self {
        real: 1.0,
        wrong: 0.0,
        twin: 0.0,
        cause: None,
        mend: None,
        is_inside: false,
        is_decided: true,
        profile: Profile { named: None, far: 0.0, distance: 0.0 },
    };

    /// The verdict on a label that a reviewer has corrected to this value.
    pub fn corrected(value: f64) -> Self {
        Self {
            real: f64::MIN_POSITIVE,
            wrong: 1.0,
            mend: Some((value, f64::INFINITY)),
            ..Self::REAL
        }
    }

    /// The verdict on a class, from these two weights. The `rival` is the likeliest way for it to be wrong,
    /// with the class that it would then be, and its weight.
    pub(crate) fn on_a_class(
        real: f64,
        wrong: f64,
        rival: (Cause, usize, f64),
        profile: Profile,
    ) -> Self {
        let (cause, class, weight) = rival;
        Self {
            real: real.max(f64::MIN_POSITIVE),
            wrong,
            cause: Some((cause, weight)),
            mend: Some((class as f64, weight)),
            is_decided: false,
            profile,
            ..Self::REAL
        }
    }

    /// The verdict, once a reviewer has decided on this very label. A wrong one keeps its cause.
    #[must_use]
    pub fn decided(self, is_wrong: bool) -> Self {
        match is_wrong {
            true => Self {
                real: 0.0,
                wrong: self.wrong.max(f64::MIN_POSITIVE),
                is_decided: true,
                ..self
            },
            false => Self::REAL,
        }
    }

    /// The verdict at these odds of being wrong, once the rest of its row has had its say. The causes keep their shares.
    #[must_use]
    pub fn at_odds(self, odds: f64) -> Self {
        let wrong = self.wrong.max(f64::MIN_POSITIVE);
        Self { real: (wrong / odds).min(f64::MAX / 4.0), wrong, ..self }
    }

    /// The verdict with a further account of the label: that it has this `cause`, and should be `mend`. These are its
    /// odds against all the others.
    #[must_use]
    pub fn with_account(self, cause: Cause, mend: f64, odds: f64) -> Self {
        let weight = (odds * self.likelihood()).min(f64::MAX / 4.0);
        Self {
            wrong: self.wrong + weight,
            cause: self.cause.filter(|own| own.1 > weight).or(Some((cause, weight))),
            mend: self.mend.filter(|own| own.1 > weight).or(Some((mend, weight))),
            is_inside: self.is_inside && odds < 1.0,
            ..self
        }
    }

    /// The verdict in which only this `share` of the weight against the label counts so, and the rest for it.
    #[must_use]
    pub fn trusted(self, share: f64) -> Self {
        Self {
            real: self.real + (1.0 - share) * self.wrong,
            wrong: share * self.wrong,
            cause: self.cause.map(|(cause, weight)| (cause, share * weight)),
            mend: self.mend.map(|(mend, weight)| (mend, share * weight)),
            ..self
        }
    }

    /// The verdict with this further weight for its being real.
    pub(crate) fn with_real(self, weight: f64) -> Self {
        Self { real: (self.real + weight).min(f64::MAX / 4.0), ..self }
    }

    /// The odds that the label is wrong.
    pub fn odds(&self) -> f64 {
        (self.wrong / self.real).clamp(0.0, f64::MAX.sqrt())
    }

    /// The density of the label, be it real or wrong. That of a class is its probability.
    pub fn likelihood(&self) -> f64 {
        self.real + self.wrong
    }

    /// Gives these `shares` of the probability to its being real and wrong.
    pub(crate) fn follow(&mut self, shares: Votes) {
        let (total, kept) = (self.real + self.wrong, (1.0 - shares.real - shares.wrong).max(0.0));
        let wrong = kept * self.wrong + shares.wrong * total;
        // A decision says nothing of the cause, so the causes keep their shares.
        let factor = if self.wrong > self.real { wrong / self.wrong } else { 0.0 };
        self.cause.iter_mut().for_each(|cause| cause.1 *= factor);
        self.mend.iter_mut().for_each(|mend| mend.1 *= factor.min(1.0));
        (self.real, self.wrong) = (kept * self.real + shares.real * total, wrong);
    }

    /// The probability that the label is wrong, or NaN if the row has none.
    pub fn wrong_probability(&self) -> f64 {
        self.wrong / (self.wrong + self.real)
    }

    /// The odds of its being wrong, as the distance in deviations at which a label in normal noise
    /// would be as suspect. Even odds give the [`THRESHOLD`], and a label inside its own 90% interval
    /// gets no more: whatever its history, it is as good as a real one.
    pub fn score(&self) -> f64 {
        let at_even_odds = libm::expm1(THRESHOLD * THRESHOLD / 2.0);
        let score = (2.0 * libm::log1p(at_even_odds * self.odds())).sqrt();
        if self.is_inside && score > THRESHOLD { THRESHOLD } else { score }
    }

    /// Whether the label looks wrong.
    pub fn is_flagged(&self) -> bool {
        self.score() > THRESHOLD
    }

    /// Why a flagged label looks wrong, where one cause is evident beside these `rivals`.
    pub fn cause(&self, rivals: &[Rival]) -> Option<Cause> {
        let total = self.wrong + rivals.iter().map(|rival| rival.weight).sum::<f64>();
        let mut all = rivals.iter().map(|rival| (rival.cause, rival.weight)).chain(self.cause);
        let evident = all.find(|&(_, weight)| weight > EVIDENT_CAUSE * total);
        evident.filter(|_| self.is_flagged()).map(|(cause, _)| cause)
    }

    /// What a flagged label should be, where one value is probably exactly right.
    pub fn mend(&self, rivals: &[Rival]) -> Option<f64> {
        let others: f64 = rivals.iter().map(|rival| rival.weight).sum();
        let (value, weight) = self.mend.filter(|_| self.is_flagged())?;
        (weight > EVIDENT_MEND * (self.real + self.wrong + others)).then_some(value)
    }

    /// The probability that the label is real.
    pub(crate) fn soundness(&self) -> f64 {
        self.real / (self.wrong + self.real)
    }

    pub(crate) fn is_of_the_twin(&self) -> bool {
        2.0 * self.twin > self.wrong + self.real
    }
}

/// Sums of weights by a key.
struct Tally<K>(Vec<(K, f64)>);

impl<K: Copy + PartialEq> Tally<K> {
    fn add(&mut self, key: K, weight: f64) {
        match self.0.iter_mut().find(|entry| entry.0 == key) {
            Some(entry) => entry.1 += weight,
            None => self.0.push((key, weight)),
        }
    }

    fn heaviest(&self) -> Option<(K, f64)> {
        self.0.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

impl Mixture {
    /// The verdict on a label. A `lead` is evidence against it that its own row does not show.
    pub(crate) fn verdict(
        &self,
        observed: &Observation,
        expected: &Expectation,
        lead: Option<&Lead>,
        real_share: f64,
    ) -> Verdict {
        let mut verdict = Verdict { is_decided: false, ..Verdict::REAL };
        if observed.label.is_nan() {
            return Verdict { wrong: f64::NAN, ..verdict };
        }
        if self.valid.contains(&observed.label) {
            return verdict;
        }
        verdict.real = f64::MIN_POSITIVE;
        let mut accounts: Vec<(Cause, Option<f64>, f64)> = Vec::new();
        let (mut scatter, mut mass) = (0.0, 0.0);
        let position = self.weigh(observed, expected, real_share, |way, weight| match way {
            Way::Scatter => scatter = weight,
            Way::Mass => mass = weight,
            Way::Twin => verdict.twin = weight,
            Way::Unrelated => verdict.wrong += weight,
            Way::Placeholder => accounts.push((Cause::Placeholder, None, weight)),
            Way::Slip(index, mend) => accounts.push((self.wrong.slips[index].0, mend, weight)),
        });
        verdict.real = verdict.real + scatter + mass;
        let doubt = self.twin.map_or(0.0, |twin| twin.doubt());
        verdict.real += (1.0 - doubt) * verdict.twin;
        verdict.wrong += doubt * verdict.twin;
        verdict.wrong += accounts.iter().map(|account| account.2).sum::<f64>();
        if let Some(&Lead { cause, mend, odds, .. }) = lead {
            let weight = odds * (verdict.real + verdict.wrong);
            accounts.push((cause, mend, weight));
            verdict.wrong += weight;
        }
        // No sum of densities may overflow.
        verdict.wrong = verdict.wrong.min(f64::MAX / 4.0);
        verdict.real = verdict.real.min(f64::MAX / 4.0);
        if verdict.wrong > EXPLAINED_ODDS * verdict.real {
            explain(&mut verdict, &accounts);
        }
        let ordinary =
            mass + scatter * self.real.sides[position.side].core_share(position.distance);
        let distance = if position.side == 1 { position.distance } else { -position.distance };
        verdict.profile = profile(&verdict, &accounts, ordinary, distance);
        if !self.precedents.is_empty() {
            verdict.follow(self.precedents.shares(&verdict.profile));
        }
        verdict
    }
}

/// `ordinary` is the weight of the core and of any point mass. A slip of one digit can explain almost
/// any far label, so it is no kind of its own.
fn profile(
    verdict: &Verdict,
    accounts: &[(Cause, Option<f64>, f64)],
    mut ordinary: f64,
    distance: f64,
) -> Profile {
    let mut named = Tally(Vec::new());
    if verdict.twin > 0.0 {
        named.add(Oddity::Twin, verdict.twin);
    }
    for &(cause, _, weight) in accounts {
        match cause {
            Cause::Placeholder => ordinary += weight,
            Cause::CommonFactor(_) | Cause::StuckRun | Cause::Swap { .. } => {
                named.add(Oddity::Cause(cause), weight)
            }
            _ if is_gross(cause) => named.add(Oddity::Cause(cause), weight),
            _ => {}
        }
    }
    let total = verdict.real + verdict.wrong;
    let named = named.heaviest().map(|(oddity, weight)| (oddity, (weight / total).min(1.0)));
    let far = (1.0 - ordinary / total - named.map_or(0.0, |named| named.1)).max(0.0);
    Profile { named, far, distance }
}

/// Finds the likeliest cause and mend. Slips that undo to one value are one explanation, under the
/// name of the likeliest: a 0 too many is a doubled digit as well as a power of ten.
fn explain(verdict: &mut Verdict, accounts: &[(Cause, Option<f64>, f64)]) {
    let mut mends = Tally(Vec::new());
    for &(_, mend, weight) in accounts {
        mend.into_iter().for_each(|value| mends.add(value, weight));
    }
    verdict.mend = mends.heaviest();
    let best = verdict.mend.map(|mend| mend.0);
    let leads_to_best = |mend: Option<f64>| mend.is_some() && mend == best;
    let to_best = accounts.iter().filter(|account| leads_to_best(account.1));
    let name = to_best.max_by(|a, b| a.2.total_cmp(&b.2)).map(|account| account.0);
    let mut causes = Tally(Vec::new());
    for &(cause, mend, weight) in accounts {
        causes.add(name.filter(|_| leads_to_best(mend)).unwrap_or(cause), weight);
    }
    verdict.cause = causes.heaviest();
}
