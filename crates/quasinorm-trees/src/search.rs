//! The best split that a leaf's histogram offers.

use crate::Rule;
use crate::histogram::Sums;

/// A way to split a leaf.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offer {
    /// The fall in the squared error of the pulls.
    pub(crate) gain: f64,
    pub(crate) rule: Rule,
    /// The sums of the rows that stay.
    pub(crate) staying: Sums,
}

/// The search for one leaf's best split.
pub(crate) struct Search {
    pub(crate) total: Sums,
    /// Neither side may weigh less.
    pub(crate) least_weight: f64,
    /// The variance of a row's pull, which is the gain that chance gives a fixed split.
    pub(crate) chance_gain: f64,
}

/// A category's mean pull is shrunk to the leaf's as if by this many more rows.
const CATEGORY_PRIOR_ROWS: f64 = 5.0;
/// A category that weighs less has no say, and goes with the heavier side. One-off categories can
/// then not be learnt, alone or as a group.
const LEAST_CATEGORY_WEIGHT: f64 = 1.5;
/// Sorting k categories before cutting them gains about `2k/π` chance gains even from noise. This
/// much is taken off for each, so that a column of many categories does not crowd out the others.
const SORTING_HANDICAP: f64 = 0.5;

impl Search {
    /// A feature's best split, if it gains more than `bar`.
    #[inline(always)]
    pub(crate) fn best(&self, bins: &[Sums], is_ordered: bool, bar: f64) -> Option<Offer> {
        if is_ordered || bins.len() <= 2 {
            self.threshold(bins, bar)
        } else {
            self.subset(bins).filter(|offer| offer.gain > bar)
        }
    }

    /// Gaps are tried on both sides. Where the leaf has none, later ones go with the heavier side.
    #[inline(always)]
    fn threshold(&self, bins: &[Sums], bar: f64) -> Option<Offer> {
        let (&gap, totals) = bins.split_first()?;
        let offer = |rule: fn(u8) -> Rule| {
            move |(gain, count, staying): (f64, usize, Sums)| Offer {
                gain,
                rule: rule(count as u8),
                staying,
            }
        };
        let without_gap = self.best_head(Sums::default(), totals, bar);
        if gap.weight < LEAST_CATEGORY_WEIGHT {
            let (gain, count, staying) = without_gap?;
            let is_heavier = 2.0 * staying.weight >= self.total.weight;
            return Some(if is_heavier {
                offer(Rule::UpToOrGap)((gain, count, staying + gap))
            } else {
                offer(Rule::UpTo)((gain, count, staying))
            });
        }
        let with_gap = self.best_head(gap, totals, without_gap.map_or(bar, |own| own.0));
        with_gap.map(offer(Rule::UpToOrGap)).or(without_gap.map(offer(Rule::UpTo)))
    }

    /// The best subset is a head of the categories, once they are sorted by mean (Fisher, 1958).
    fn subset(&self, bins: &[Sums]) -> Option<Offer> {
        let mean = self.total.pull / self.total.weight;
        let mut order: Vec<(f64, usize)> = Vec::with_capacity(bins.len());
        for (bin, sums) in bins.iter().enumerate() {
            if sums.weight >= LEAST_CATEGORY_WEIGHT {
                let excess = sums.pull - mean * sums.weight;
                order.push((excess / (sums.weight + CATEGORY_PRIOR_ROWS), bin));
            }
        }
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut all = Sums::default();
        let mut run_up = |&(_, bin): &(f64, usize)| {
            all += bins[bin];
            all
        };
        let totals: Vec<Sums> = order.iter().map(&mut run_up).collect();
        let (_, count, head) = self.best_head(Sums::default(), totals.split_last()?.1, 0.0)?;
        let tail = all - head;
        let (lighter, staying) = if head.weight <= tail.weight {
            (&order[..count], head)
        } else {
            (&order[count..], tail)
        };
        let mut set = [0; 4];
        for &(_, bin) in lighter {
            set[bin / 64] |= 1 << (bin % 64);
        }
        let (squares, weights) = self.gain(staying);
        let handicap = SORTING_HANDICAP * (order.len() - 2) as f64 * self.chance_gain;
        let is_heavy_enough = staying.weight >= self.least_weight;
        is_heavy_enough.then(|| Offer {
            gain: squares / weights - handicap,
            rule: Rule::Among(set),
            staying,
        })
    }

    /// The gain, the length and the sums of the best head of some bins, if it gains more than `bar`. They have these
    /// running `totals`, and join `start`.
    #[inline(always)]
    fn best_head(&self, start: Sums, totals: &[Sums], mut bar: f64) -> Option<(f64, usize, Sums)> {
        /// Most stretches of this many bins offer nothing better, which vector code shows at a glance.
        const STRETCH: usize = 32;
        let mut best = None;
        for (stretch, totals) in totals.chunks(STRETCH).enumerate() {
            let mut is_promising = false;
            for &total in totals {
                is_promising |= self.beats(start + total, bar);
            }
            for (index, &total) in
                totals.iter().enumerate().take(if is_promising { STRETCH } else { 0 })
            {
                if self.beats(start + total, bar) {
                    let (squares, weights) = self.gain(start + total);
                    best = Some((squares / weights, stretch * STRETCH + index + 1, start + total));
                    // Empty bins hold the rounding of earlier subtractions, which must not win ties.
                    bar = squares / weights * (1.0 + 1e-9);
                }
            }
        }
        best
    }

    /// Whether the split with this `side` is allowed, and gains more than `bar`.
    #[inline(always)]
    fn beats(&self, side: Sums, bar: f64) -> bool {
        let (squares, weights) = self.gain(side);
        (side.weight >= self.least_weight)
            & (side.weight <= self.total.weight - self.least_weight)
            & (squares > bar * weights)
    }

    /// A split's gain as a fraction, since most are rejected without the division.
    #[inline(always)]
    fn gain(&self, side: Sums) -> (f64, f64) {
        let contrast = side.pull * self.total.weight - self.total.pull * side.weight;
        (contrast * contrast, side.weight * (self.total.weight - side.weight) * self.total.weight)
    }
}
