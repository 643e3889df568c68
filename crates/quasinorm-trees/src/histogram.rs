//! The sums of a leaf's rows by bin, and the best split that they offer.

use std::ops::{Add, AddAssign, Sub};

use crate::bins::Feature;
use crate::{Bins, Rule};

/// The weighted sum of some rows' pulls (the loss's slopes), and the sum of their weights.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub(crate) struct Sums {
    pub(crate) pull: f64,
    pub(crate) weight: f64,
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { pull: self.pull + other.pull, weight: self.weight + other.weight }
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { pull: self.pull - other.pull, weight: self.weight - other.weight }
    }
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// A feature that the current tree may split on, and where its bins lie in a histogram.
#[derive(Clone, Copy)]
pub(crate) struct Slot<'a> {
    pub(crate) index: u32,
    pub(crate) feature: &'a Feature,
    pub(crate) offset: usize,
}

/// Features that are summed in one pass over the rows. Consecutive rows often share a bin, and each
/// addition to it then waits for the last; with several features in flight, the waits overlap.
const FEATURES_A_PASS: usize = 4;

/// Adds each row's terms to its bin of each feature.
pub(crate) fn accumulate(histogram: &mut [Sums], slots: &[Slot<'_>], rows: &[u32], terms: &[Sums]) {
    let (groups, rest) = slots.as_chunks::<FEATURES_A_PASS>();
    for group in groups {
        pass(histogram, group, rows, terms);
    }
    match *rest {
        [a] => pass(histogram, &[a], rows, terms),
        [a, b] => pass(histogram, &[a, b], rows, terms),
        [a, b, c] => pass(histogram, &[a, b, c], rows, terms),
        _ => {}
    }
}

fn pass<const N: usize>(sums: &mut [Sums], slots: &[Slot<'_>; N], rows: &[u32], terms: &[Sums]) {
    let length = slots[0].feature.bins.len();
    let columns = slots.map(|slot| (&slot.feature.bins[..length], slot.offset));
    for (&row, &term) in rows.iter().zip(terms) {
        for (bins, offset) in columns {
            sums[offset + usize::from(bins[row as usize])] += term;
        }
    }
}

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
    pub(crate) fn best(&self, bins: &[Sums], is_ordered: bool) -> Option<Offer> {
        if is_ordered || bins.len() <= 2 { self.threshold(bins) } else { self.subset(bins) }
    }

    /// Gaps are tried on both sides. Where the leaf has none, later ones go with the heavier side.
    fn threshold(&self, bins: &[Sums]) -> Option<Offer> {
        let (&gap, values) = bins.split_first()?;
        let (gain, count, staying) = self.best_head(Sums::default(), values)?;
        let without_gap = Offer { gain, rule: Rule::UpTo(count as u8), staying };
        if gap.weight < LEAST_CATEGORY_WEIGHT {
            let is_heavier = 2.0 * staying.weight >= self.total.weight;
            let with_gap =
                Offer { gain, rule: Rule::UpToOrGap(count as u8), staying: staying + gap };
            return Some(if is_heavier { with_gap } else { without_gap });
        }
        Some(match self.best_head(gap, values) {
            Some((gain, count, staying)) if gain > without_gap.gain => {
                Offer { gain, rule: Rule::UpToOrGap(count as u8), staying }
            }
            _ => without_gap,
        })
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
        let sorted: Vec<Sums> = order.iter().map(|&(_, bin)| bins[bin]).collect();
        let cuts = &sorted[..sorted.len().checked_sub(1)?];
        let (_, count, head) = self.best_head(Sums::default(), cuts)?;

        let tail = sorted[count..].iter().fold(Sums::default(), |sum, &bin| sum + bin);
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

    /// The gain, the length and the sums of the best head of `bins`, which joins `start`.
    fn best_head(&self, start: Sums, bins: &[Sums]) -> Option<(f64, usize, Sums)> {
        let mut best = None;
        let (mut head, mut best_gain) = (start, 0.0);
        for (index, &bin) in bins.iter().enumerate() {
            head += bin;
            if head.weight < self.least_weight {
                continue;
            }
            if self.total.weight - head.weight < self.least_weight {
                break;
            }
            let (squares, weights) = self.gain(head);
            if squares > best_gain * weights {
                let gain = squares / weights;
                best = Some((gain, index + 1, head));
                // Empty bins hold the rounding of earlier subtractions, which must not win ties.
                best_gain = gain * (1.0 + 1e-9);
            }
        }
        best
    }

    /// A split's gain as a fraction, since most are rejected without the division.
    fn gain(&self, side: Sums) -> (f64, f64) {
        let contrast = side.pull * self.total.weight - self.total.pull * side.weight;
        (contrast * contrast, side.weight * (self.total.weight - side.weight) * self.total.weight)
    }
}

/// The slots of these features, and the length of their histogram.
pub(crate) fn slots<'a>(bins: &'a Bins, features: &[u32]) -> (Vec<Slot<'a>>, usize) {
    let (mut slots, mut offset) = (Vec::with_capacity(features.len()), 0);
    for &index in features {
        let feature = &bins.features[index as usize];
        slots.push(Slot { index, feature, offset });
        offset += feature.size;
    }
    (slots, offset)
}
