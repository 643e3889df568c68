//! Growing one tree, the most rewarding leaf first.

use crate::histogram::{ANY_BIN, Slot, Sums, accumulate, run_up, slots, subtract};
use crate::partition::Partition;
use crate::search::{Offer, Search};
use crate::{Bins, Split};

/// What one tree is grown from.
pub(crate) struct Growth<'a> {
    pub(crate) bins: &'a Bins,
    pub(crate) features: &'a [u32],
    /// Each row's weighted pull and its weight, by row of `bins`.
    pub(crate) terms: &'a [[f32; 2]],
    pub(crate) most_leaves: usize,
    pub(crate) least_weight: f64,
}

/// The memory that growth needs, kept from tree to tree.
#[derive(Debug, Default)]
pub(crate) struct Grower {
    /// One for each leaf.
    histograms: Vec<Vec<Sums>>,
    /// The terms of the rows in hand, side by side.
    gathered: Vec<Sums>,
}

struct Leaf {
    total: Sums,
    /// Its best split, and on which feature.
    best: Option<(u32, Offer)>,
}

/// Rows whose terms are gathered at a time, so that they stay in the cache for every feature.
const GATHERED_ROWS: usize = 2048;

impl Grower {
    /// Splits the one leaf of `partition` into many, and returns the splits.
    pub(crate) fn grow(&mut self, growth: &Growth<'_>, partition: &mut Partition) -> Vec<Split> {
        let (slots, length) = slots(growth.bins, growth.features);
        self.histograms.resize(growth.most_leaves, Vec::new());
        let (total, chance_gain) = moments(growth.terms, partition.leaf(0));
        let examine = |total: Sums, histogram: &[Sums]| {
            let search = Search { total, least_weight: growth.least_weight, chance_gain };
            Leaf { total, best: best_split(&search, &slots, histogram) }
        };
        self.fill(0, length, &slots, growth.terms, partition.leaf(0));
        let mut leaves = vec![examine(total, &self.histograms[0])];

        let mut splits = Vec::new();
        while let Some((old, feature, offer)) = most_rewarding(&leaves) {
            let split = Split { leaf: old as u16, feature, rule: offer.rule };
            partition.split(growth.bins, &split);
            splits.push(split);
            let new = leaves.len();
            if new + 1 == growth.most_leaves {
                break;
            }

            // Only the smaller side is summed: the other is what remains of the parent.
            let old_is_smaller = partition.leaf(old).len() < partition.leaf(new).len();
            let (smaller, larger) = if old_is_smaller { (old, new) } else { (new, old) };
            self.histograms.swap(old, larger);
            self.fill(smaller, length, &slots, growth.terms, partition.leaf(smaller));
            let mut remainder = std::mem::take(&mut self.histograms[larger]);
            subtract(&mut remainder[..length], &self.histograms[smaller]);
            self.histograms[larger] = remainder;

            leaves.push(examine(leaves[old].total - offer.staying, &self.histograms[new]));
            leaves[old] = examine(offer.staying, &self.histograms[old]);
        }
        splits
    }

    fn fill(
        &mut self,
        leaf: usize,
        length: usize,
        slots: &[Slot<'_>],
        terms: &[[f32; 2]],
        rows: &[u32],
    ) {
        let histogram = &mut self.histograms[leaf];
        histogram.resize(histogram.len().max(length + ANY_BIN), Sums::default());
        lane_math::vectorize(
            &mut histogram[..length],
            #[inline(always)]
            |own| own.fill(Sums::default()),
        );
        for rows in rows.chunks(GATHERED_ROWS) {
            self.gathered.clear();
            self.gathered.extend(rows.iter().map(|&row| widen(terms[row as usize])));
            accumulate(histogram, slots, rows, &self.gathered);
        }
        run_up(histogram, slots);
    }
}

fn widen([pull, weight]: [f32; 2]) -> Sums {
    Sums { pull: f64::from(pull), weight: f64::from(weight) }
}

/// The sums of these rows, and the mean square of their pulls.
fn moments(terms: &[[f32; 2]], rows: &[u32]) -> (Sums, f64) {
    let (mut total, mut squares) = (Sums::default(), 0.0);
    for &row in rows {
        let term = widen(terms[row as usize]);
        total += term;
        squares += term.pull * term.pull;
    }
    (total, squares / total.weight)
}

fn best_split(search: &Search, slots: &[Slot<'_>], histogram: &[Sums]) -> Option<(u32, Offer)> {
    if search.total.weight < 2.0 * search.least_weight {
        return None;
    }
    lane_math::vectorize(
        &mut (),
        #[inline(always)]
        |()| {
            let mut best: Option<(u32, Offer)> = None;
            for slot in slots {
                let (bins, bar) = (
                    &histogram[slot.offset..][..slot.feature.size],
                    best.map_or(0.0, |(_, best)| best.gain),
                );
                if let Some(offer) = search.best(bins, slot.feature.is_ordered, bar) {
                    best = Some((slot.index, offer));
                }
            }
            best
        },
    )
}

fn most_rewarding(leaves: &[Leaf]) -> Option<(usize, u32, Offer)> {
    let offers = leaves.iter().enumerate().filter_map(|(index, leaf)| Some((index, leaf.best?)));
    let (leaf, (feature, offer)) = offers.max_by(|(_, a), (_, b)| a.1.gain.total_cmp(&b.1.gain))?;
    Some((leaf, feature, offer))
}
