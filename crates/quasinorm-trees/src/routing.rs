//! Finding rows' leaves without a branch. Every row meets every split, which in vector code is cheaper than a walk.

use crate::bins::BLOCK;
use crate::{Bins, Rule, Split};

/// The leaf of each row of a block. `Leaf` is an integer that can hold them all.
pub(crate) fn route<Leaf>(splits: &[Split], bins: &Bins, block: usize) -> [Leaf; BLOCK]
where
    Leaf: Copy + Default + Eq + TryFrom<usize>,
{
    let leaf = |index: usize| Leaf::try_from(index).unwrap_or_default();
    lane_math::vectorize(
        &mut (),
        #[inline(always)]
        |()| {
            let mut leaves = [leaf(0); BLOCK];
            for (index, split) in splits.iter().enumerate() {
                let own = &bins.features[split.feature as usize].bins.as_chunks::<BLOCK>().0[block];
                let (old, new) = (leaf(split.leaf.into()), leaf(index + 1));
                match &split.rule {
                    // The gap wraps round to the top.
                    &Rule::UpTo(last) => part(
                        &mut leaves,
                        own,
                        (old, new),
                        #[inline(always)]
                        |bin| bin.wrapping_sub(1) >= last,
                    ),
                    &Rule::UpToOrGap(last) => part(
                        &mut leaves,
                        own,
                        (old, new),
                        #[inline(always)]
                        |bin| bin > last,
                    ),
                    Rule::Among(set) => part(
                        &mut leaves,
                        &lane_math::members(own, set),
                        (old, new),
                        #[inline(always)]
                        |found| found == 0,
                    ),
                }
            }
            leaves
        },
    )
}

/// Moves the rows of the `old` leaf whose byte says so to the `new` one.
#[inline(always)]
fn part<Leaf: Copy + Eq>(
    leaves: &mut [Leaf; BLOCK],
    bytes: &[u8; BLOCK],
    (old, new): (Leaf, Leaf),
    moves: impl Fn(u8) -> bool,
) {
    for row in 0..BLOCK {
        leaves[row] = std::hint::select_unpredictable(
            (leaves[row] == old) & moves(bytes[row]),
            new,
            leaves[row],
        );
    }
}
