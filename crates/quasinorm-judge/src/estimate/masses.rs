//! What each common value is: how its share follows the inputs, and how much of it is a placeholder.
//!
//! A placeholder falls on any row at one rate. So its share is read from the rows whose scatter is far
//! from the value, provided that the inputs do not say which of those have it.

use quasinorm_stats::{pick, quantile, sorted, weighted_mean};

use crate::common::Common;
use crate::covariates::Place;
use crate::mixture::{Mixture, UNDECIDED};
use crate::real::Expectation;
use crate::real::curve::Curve;
use crate::real::point_mass::{PointMass, tilted};
use crate::real::terms::TermSearch;
use crate::{Case, Evidence};

/// A row is remote from a value if its scatter reaches it less than this.
pub(crate) const REMOTE: f64 = 0.25;
/// The share is level over the remote rows if those that have the value are, in the middle, no more
/// than this many times as likely to as the lowest quarter.
const LEVEL: f64 = 1.35;
/// The placeholders' rate is drawn to 0 as if by this many more remote rows, and one that has the value is doubted.
const PRIOR_REMOTE_ROWS: f64 = 5.0;
/// The inputs account for a value if its own rows have this share of it, on average.
const ACCOUNTED_FOR: f64 = 0.85;
/// If more common values than this fall anywhere, they are the heaps in which such labels come, as people's estimates do.
const MOST_PLACEHOLDERS: usize = 2;
/// The most steps of the logistic regression of a share.
const MOST_STEPS: usize = 30;

/// The share of the `marked` rows, as the `search`'s covariates give it: overall, and for each row.
pub(crate) fn fit_share(
    search: &mut TermSearch,
    marked: &[f64],
    dependence: f64,
) -> (f64, Vec<f64>) {
    let observed = weighted_mean(marked.iter().map(|&mark| (mark, 1.0)));
    let (mut base, mut shares) = (observed, vec![observed; marked.len()]);
    for _ in 0..MOST_STEPS {
        let slopes: Vec<f64> =
            marked.iter().zip(&shares).map(|(mark, share)| mark - share).collect();
        let informations: Vec<f64> = shares.iter().map(|share| share * (1.0 - share)).collect();
        if !search.step(&slopes, &informations, dependence) {
            break;
        }
        // The terms leave the overall share to the base, which takes a step of Newton's method.
        shares = search.sums.iter().map(|&sum| tilted(base, sum)).collect();
        let excess = lane_math::sum(marked) - lane_math::sum(&shares);
        let information: f64 = shares.iter().map(|share| share * (1.0 - share)).sum();
        base = tilted(base, (excess / information.max(1.0)).clamp(-1.0, 1.0));
        shares = search.sums.iter().map(|&sum| tilted(base, sum)).collect();
    }
    (base, shares)
}

/// Adds the point masses and the codes to a mixture whose scatter has been fitted.
pub(crate) fn add(mixture: &mut Mixture, case: &Case<'_>, evidence: &Evidence<'_>) {
    let data = case.data;
    let (codes, mut common): (Vec<Common>, Vec<Common>) =
        data.common.iter().partition(|common| common.is_code);
    let share = |code: &Common| (code.value, code.rows as f64 / data.rows.len() as f64);
    mixture.wrong.codes = codes.iter().map(share).collect();
    if common.is_empty() {
        return;
    }
    let mut rows = data.sample.to_vec();
    rows.retain(|&row| !case.leads.accuses(row));
    let predictions = pick(evidence.predictions, &rows);
    let place = Place { weights: &[], ..data.place(evidence.covariates, &rows, &predictions) };
    let (expected, search) =
        (mixture.real.expect(place), TermSearch::new(place, evidence.relevant));
    common.sort_by(|a, b| a.value.total_cmp(&b.value));
    let mass =
        |common: &Common| point_mass(*common, mixture, case, &rows, &expected, search.clone());
    let mut masses: Vec<PointMass> = common.iter().map(mass).collect();
    if masses.iter().filter(|mass| mass.placeholders > 0.0).count() > MOST_PLACEHOLDERS {
        for heap in &mut masses {
            (heap.placeholders, heap.needs_reach) = (0.0, false);
        }
    }
    mixture.real.masses = masses;
}

fn point_mass(
    Common { value, stands_apart, .. }: Common,
    mixture: &Mixture,
    case: &Case<'_>,
    rows: &[usize],
    expected: &[Expectation],
    mut search: TermSearch,
) -> PointMass {
    let data = case.data;
    let marked: Vec<f64> = rows.iter().map(|&row| f64::from(data.labels[row] == value)).collect();
    let dependence = data.clusters.design_effect(rows, &marked);
    let (base, shares) = fit_share(&mut search, &marked, dependence);
    let overall = weighted_mean(marked.iter().map(|&mark| (mark, 1.0)));

    let is_remote = |&i: &usize| mixture.real.reach(value, &expected[i]) < REMOTE;
    let remote: Vec<usize> = (0..rows.len()).filter(is_remote).collect();
    let [of_all, of_own] = [0.0, 1.0]
        .map(|least| sorted(remote.iter().filter(|&&i| marked[i] >= least).map(|&i| shares[i])));
    let is_level = quantile(&of_own, 0.5) <= LEVEL * quantile(&of_all, 0.25);
    let strays = (lane_math::sum(&pick(&marked, &remote)) - dependence).max(0.0);
    let rate = strays / (remote.len() as f64 + PRIOR_REMOTE_ROWS);

    // Wrong labels are the minority.
    let is_open = !data.rules.settles(value) && overall < 0.5;
    let needs_reach = !data.rules.settles(value) && is_level && rate < 0.5;
    let mut placeholders = if needs_reach { rate.min(overall) } else { 0.0 };
    // Where a reviewer has found the value wrong, all of its share is.
    let is_found_wrong = data.rules.votes_on(value).settle() == Some(true);
    if is_found_wrong {
        let is_decided = |row: usize| {
            data.rules.decision(row).is_some_and(|own| own.is_wrong && own.label == value)
        };
        let decided = sorted((0..rows.len()).filter(|&i| is_decided(rows[i])).map(|i| shares[i]));
        let share = if decided.is_empty() { overall } else { quantile(&decided, 0.5) };
        placeholders = placeholders.max(share.min(overall));
    }
    let own_share = weighted_mean(shares.iter().copied().zip(marked.iter().copied()));
    let is_undecided = is_open
        && !is_found_wrong
        && stands_apart
        && own_share < ACCOUNTED_FOR
        && placeholders < overall / 2.0;
    PointMass {
        value,
        share: Curve::constant(base),
        terms: search.terms(),
        placeholders,
        needs_reach,
        doubt: if is_undecided { UNDECIDED } else { 0.0 },
    }
}
