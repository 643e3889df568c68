//! The rows that a tree is grown from, sorted by their leaf. Within a leaf they keep their order, so memory is read forwards.

use std::ops::Range;

use crate::{Bins, Rule, Split};

#[derive(Clone, Debug, Default)]
pub(crate) struct Partition {
    rows: Vec<u32>,
    leaves: Vec<Range<usize>>,
    leavers: Vec<u32>,
}

impl Partition {
    /// Puts the `rows` that are `chosen` into one leaf.
    pub(crate) fn reset(&mut self, rows: &[u32], chosen: impl Iterator<Item = bool>) {
        self.rows.resize(rows.len(), 0);
        self.leavers.resize(rows.len(), 0);
        let (own, mut count) = (&mut self.rows[..], 0);
        for (&row, is_chosen) in rows.iter().zip(chosen) {
            own[count] = row;
            count += usize::from(is_chosen);
        }
        self.leaves.clear();
        self.leaves.push(0..count);
    }

    pub(crate) fn leaf(&self, leaf: usize) -> &[u32] {
        &self.rows[self.leaves[leaf].clone()]
    }

    pub(crate) fn split(&mut self, bins: &Bins, split: &Split) {
        let (bins, leaf) =
            (&bins.features[split.feature as usize].bins[..], usize::from(split.leaf));
        match split.rule {
            // The gap wraps round to the top.
            Rule::UpTo(last) => self.split_by(leaf, |row| bins[row].wrapping_sub(1) < last),
            Rule::UpToOrGap(last) => self.split_by(leaf, |row| bins[row] <= last),
            Rule::Among(set) => self.split_by(leaf, |row| {
                set[usize::from(bins[row] / 64)] >> (bins[row] % 64) & 1 == 1
            }),
        }
    }

    /// Each row is written to both lists, and one of them advances: a branch could not be predicted. A batch is read
    /// whole before any of it is written, so that no read waits to learn where a write goes.
    fn split_by(&mut self, leaf: usize, stays: impl Fn(usize) -> bool) {
        const BATCH: usize = 8;
        let Range { start, end } = self.leaves[leaf];
        let (rows, leavers) = (&mut self.rows[start..end], &mut self.leavers[..]);
        let (mut done, mut kept) = (0, 0);
        while let Some(&batch) = rows[done..].first_chunk::<BATCH>() {
            let mut verdicts = [0; BATCH];
            for index in 0..BATCH {
                verdicts[index] = usize::from(stays(batch[index] as usize));
            }
            let (staying, leaving) =
                (&mut rows[kept..][..BATCH], &mut leavers[done - kept..][..BATCH]);
            let mut count = 0;
            for index in 0..BATCH {
                (staying[count % BATCH], leaving[(index - count) % BATCH]) =
                    (batch[index], batch[index]);
                count += verdicts[index];
            }
            (done, kept) = (done + BATCH, kept + count);
        }
        for index in done..rows.len() {
            let row = rows[index];
            (rows[kept], leavers[index - kept]) = (row, row);
            kept += usize::from(stays(row as usize));
        }
        rows[kept..].copy_from_slice(&leavers[..end - start - kept]);
        self.leaves[leaf] = start..start + kept;
        self.leaves.push(start + kept..end);
    }
}
