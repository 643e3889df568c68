//! Sums in one fixed order: eight running lanes, folded as a tree.

use crate::vectorize;

/// The logical vector width. It is the same on every CPU.
pub(crate) const LANES: usize = 8;

#[inline(always)]
pub(crate) fn fold([a, b, c, d, e, f, g, h]: [f64; LANES]) -> f64 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

/// Accumulates `term(a, b, lane)` over the pairs of two slices of equal length.
#[inline(always)]
fn accumulate(a: &[f64], b: &[f64], term: impl Fn(f64, f64, f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    vectorize(
        &mut lanes,
        #[inline(always)]
        |lanes| {
            for (a, b) in a.iter().zip(b) {
                for i in 0..LANES {
                    lanes[i] = term(a[i], b[i], lanes[i]);
                }
            }
            for ((lane, &a), &b) in lanes.iter_mut().zip(a_rest).zip(b_rest) {
                *lane = term(a, b, *lane);
            }
        },
    );
    fold(lanes)
}

/// The sum of the values.
pub fn sum(values: &[f64]) -> f64 {
    accumulate(
        values,
        values,
        #[inline(always)]
        |value, _, lane| lane + value,
    )
}

/// The inner product, over the length of the shorter slice.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    accumulate(
        &a[..length],
        &b[..length],
        #[inline(always)]
        |a, b, lane| a.mul_add(b, lane),
    )
}
