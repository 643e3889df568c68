//! Trained trees, and their predictions.

use std::ops::Range;

use solver_core::Error;
use solver_core::driver::require;

use crate::Bins;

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

    /// Sorts the rows of `partition` into the leaves, and adds each leaf's value to its rows.
    pub(crate) fn apply(&self, bins: &Bins, partition: &mut Partition, sums: &mut [f64]) {
        for split in &self.splits {
            partition.split(bins, split);
        }
        partition.add(&self.values, sums);
    }
}

/// Rows that go through all the trees together: few enough that their bins stay in the cache.
const BLOCK_ROWS: usize = 2048;

impl Forest {
    /// The prediction of each row.
    pub fn predict(&self, bins: &Bins) -> Result<Vec<f64>, Error> {
        for split in self.trees.iter().flat_map(|tree| &tree.splits) {
            let exists = (split.feature as usize) < bins.features.len();
            require::that("a split's feature", f64::from(split.feature), exists, "in the table")?;
        }
        let mut sums = vec![self.base; bins.rows()];
        let mut partition = Partition::default();
        for first in (0..bins.rows()).step_by(BLOCK_ROWS) {
            let block = first as u32..bins.rows().min(first + BLOCK_ROWS) as u32;
            for tree in &self.trees {
                partition.reset(block.clone());
                tree.apply(bins, &mut partition, &mut sums);
            }
        }
        Ok(sums)
    }
}

/// Rows, sorted by their leaf. Within a leaf they keep their order, so memory is read forwards.
#[derive(Clone, Debug, Default)]
pub(crate) struct Partition {
    rows: Vec<u32>,
    leaves: Vec<Range<usize>>,
    leavers: Vec<u32>,
}

impl Partition {
    /// Puts these rows into one leaf.
    pub(crate) fn reset(&mut self, rows: impl IntoIterator<Item = u32>) {
        self.rows.clear();
        self.rows.extend(rows);
        self.leavers.resize(self.rows.len(), 0);
        self.leaves.clear();
        self.leaves.push(0..self.rows.len());
    }

    pub(crate) fn leaf(&self, leaf: usize) -> &[u32] {
        &self.rows[self.leaves[leaf].clone()]
    }

    pub(crate) fn split(&mut self, bins: &Bins, split: &Split) {
        let bins = &bins.features[split.feature as usize].bins[..];
        let leaf = usize::from(split.leaf);
        match split.rule {
            // The gap wraps round to the top.
            Rule::UpTo(last) => self.split_by(leaf, |row| bins[row].wrapping_sub(1) < last),
            Rule::UpToOrGap(last) => self.split_by(leaf, |row| bins[row] <= last),
            Rule::Among(set) => self.split_by(leaf, |row| {
                set[usize::from(bins[row] / 64)] >> (bins[row] % 64) & 1 == 1
            }),
        }
    }

    /// Each row is written to both lists, and one of them advances: a branch could not be predicted.
    fn split_by(&mut self, leaf: usize, stays: impl Fn(usize) -> bool) {
        let Range { start, end } = self.leaves[leaf];
        let (rows, leavers) = (&mut self.rows[start..end], &mut self.leavers[..]);
        let mut kept = 0;
        for index in 0..rows.len() {
            let row = rows[index];
            rows[kept] = row;
            leavers[index - kept] = row;
            kept += usize::from(stays(row as usize));
        }
        rows[kept..].copy_from_slice(&leavers[..end - start - kept]);
        self.leaves[leaf] = start..start + kept;
        self.leaves.push(start + kept..end);
    }

    pub(crate) fn add(&self, values: &[f32], sums: &mut [f64]) {
        for (leaf, &value) in values.iter().enumerate() {
            for &row in self.leaf(leaf) {
                sums[row as usize] += f64::from(value);
            }
        }
    }
}
