//! Trained trees, and their predictions.

use solver_core::Error;
use solver_core::driver::require;

use crate::Bins;
use crate::bins::BLOCK;
use crate::routing::route;

/// Which bins of a feature stay in the leaf that is split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// The bins from 1 up to this one.
    UpTo(u8),
    /// The same, and the gap.
    UpToOrGap(u8),
    /// The bins b whose bit `b % 64` is set in word `b / 64`.
    Among([u64; 4]),
}

/// One step in the growth of a tree. The rows that do not stay in the leaf form the next new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Split {
    /// The leaf that is split. The root is leaf 0, and split i makes leaf `i + 1`.
    pub leaf: u16,
    /// The feature that decides.
    pub feature: u32,
    /// Which of its bins stay.
    pub rule: Rule,
}

/// A regression tree, as the list of splits that grew it.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub(crate) splits: Vec<Split>,
    pub(crate) values: Vec<f32>,
}

/// A constant, plus a sum of trees.
#[derive(Clone, Debug, PartialEq)]
pub struct Forest {
    /// The constant.
    pub base: f64,
    /// The trees, in the order of their growth. Any head of the list is a model too.
    pub trees: Vec<Tree>,
}

impl Tree {
    /// The tree with these splits, and one value for each leaf.
    pub fn new(splits: Vec<Split>, values: Vec<f32>) -> Result<Self, Error> {
        require::count(
            "the number of leaves",
            values.len(),
            values.len() <= 1 << u16::BITS,
            "at most 65536",
        )?;
        require::length("the list of leaves", values.len(), splits.len() + 1)?;
        for (index, split) in splits.iter().enumerate() {
            let exists = usize::from(split.leaf) <= index;
            require::that("a split's leaf", f64::from(split.leaf), exists, "an earlier one")?;
        }
        Ok(Self { splits, values })
    }

    /// The splits, in order.
    pub fn splits(&self) -> &[Split] {
        &self.splits
    }

    /// Each leaf's value.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Gives `visit` each row of a block with its leaf. `items` has something for each of those rows.
    #[inline(always)]
    pub(crate) fn sort<I>(
        &self,
        bins: &Bins,
        block: usize,
        items: impl Iterator<Item = I>,
        mut visit: impl FnMut(I, usize),
    ) {
        if self.values.len() <= 1 << u8::BITS {
            items
                .zip(&route::<u8>(&self.splits, bins, block))
                .for_each(|(item, &leaf)| visit(item, leaf.into()));
        } else {
            items
                .zip(&route::<u16>(&self.splits, bins, block))
                .for_each(|(item, &leaf)| visit(item, leaf.into()));
        }
    }
}

impl Forest {
    /// The prediction of each row.
    pub fn predict(&self, bins: &Bins) -> Result<Vec<f64>, Error> {
        for split in self.trees.iter().flat_map(|tree| &tree.splits) {
            let exists = (split.feature as usize) < bins.features.len();
            require::that("a split's feature", f64::from(split.feature), exists, "in the table")?;
        }
        let mut sums = vec![self.base; bins.rows()];
        for (block, sums) in sums.chunks_mut(BLOCK).enumerate() {
            for tree in &self.trees {
                tree.sort(bins, block, sums.iter_mut(), |sum, leaf| {
                    *sum += f64::from(tree.values[leaf])
                });
            }
        }
        Ok(sums)
    }
}
