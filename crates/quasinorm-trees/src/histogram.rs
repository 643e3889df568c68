//! The sums of a leaf's rows by bin. Those of an ordered feature are running totals, from its first bin after the gap.

use std::cell::Cell;
use std::ops::{Add, AddAssign, Sub};

use crate::Bins;
use crate::bins::Feature;

/// The weighted sum of some rows' pulls (the loss's slopes), and the sum of their weights.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(16))]
pub(crate) struct Sums {
    pub(crate) pull: f64,
    pub(crate) weight: f64,
}

impl Add for Sums {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { pull: self.pull + other.pull, weight: self.weight + other.weight }
    }
}

impl Sub for Sums {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { pull: self.pull - other.pull, weight: self.weight - other.weight }
    }
}

impl AddAssign for Sums {
    #[inline(always)]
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

/// A histogram has this much room after its end, so that no byte can point beyond it.
pub(crate) const ANY_BIN: usize = 256;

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
    let (length, sums) = (slots[0].feature.bins.len(), Cell::from_mut(sums).as_slice_of_cells());
    let columns = slots.map(|slot| (&slot.feature.bins[..length], &sums[slot.offset..][..ANY_BIN]));
    for (&row, &term) in rows.iter().zip(terms) {
        for (bins, sums) in columns {
            let sum = &sums[usize::from(bins[row as usize])];
            sum.set(sum.get() + term);
        }
    }
}

/// Turns the sums of the ordered features into running totals.
pub(crate) fn run_up(histogram: &mut [Sums], slots: &[Slot<'_>]) {
    for slot in slots.iter().filter(|slot| slot.feature.is_ordered) {
        // Four bins are summed among themselves first, so that few additions wait for the total.
        let (fours, rest) = histogram[slot.offset..][1..slot.feature.size].as_chunks_mut::<4>();
        let mut total = Sums::default();
        for four in fours {
            let (first, second) = (four[0] + four[1], four[2] + four[3]);
            *four =
                [total + four[0], total + first, total + first + four[2], total + (first + second)];
            total = four[3];
        }
        for sums in rest {
            total += *sums;
            *sums = total;
        }
    }
}

/// Takes a `part` of some rows out of the histogram of them all.
pub(crate) fn subtract(whole: &mut [Sums], part: &[Sums]) {
    lane_math::vectorize(
        whole,
        #[inline(always)]
        |whole| {
            for (whole, &part) in whole.iter_mut().zip(part) {
                *whole = *whole - part;
            }
        },
    );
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
