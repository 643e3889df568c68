//! Products of a small matrix with a panel, whose long rows lie across the vector lanes.

use crate::sum::{LANES, fold};
use crate::vectorize;

/// The length of a panel's rows is a multiple of this.
pub const PANEL_STEP: usize = 2 * LANES;

type Strip = [f64; PANEL_STEP];

/// Rows of equal length, one after another.
#[derive(Clone, Copy, Debug)]
pub struct Panel<'a> {
    strips: &'a [Strip],
    strips_per_row: usize,
    rows: usize,
}

impl<'a> Panel<'a> {
    /// The whole rows of `length` values in `values`, or `None` unless `length` is a positive
    /// multiple of [`PANEL_STEP`].
    #[inline]
    pub fn new(values: &'a [f64], length: usize) -> Option<Self> {
        (length > 0 && length.is_multiple_of(PANEL_STEP)).then(|| Self {
            strips: values.as_chunks().0,
            strips_per_row: length / PANEL_STEP,
            rows: values.len() / length,
        })
    }

    #[inline(always)]
    fn row(&self, index: usize) -> &'a [Strip] {
        &self.strips[index * self.strips_per_row..][..self.strips_per_row]
    }
}

/// Sets row `j` of `output` to `offset(j) + Σᵢ coefficient(j, i) · row i of panel`, for each whole
/// row that `output` has room for.
#[inline(always)]
pub fn combine_rows(
    output: &mut [f64],
    panel: Panel<'_>,
    offset: impl Fn(usize) -> f64,
    coefficient: impl Fn(usize, usize) -> f64,
) {
    vectorize(
        output,
        #[inline(always)]
        |output| {
            let rows = output.as_chunks_mut().0.chunks_exact_mut(panel.strips_per_row);
            for (j, row) in rows.enumerate() {
                let (pairs, rest) = row.as_chunks_mut::<2>();
                for (index, pair) in pairs.iter_mut().enumerate() {
                    combine_strips(pair, panel, 2 * index, j, offset(j), &coefficient);
                }
                if let Some(last) = rest.first_chunk_mut::<1>() {
                    combine_strips(last, panel, 2 * pairs.len(), j, offset(j), &coefficient);
                }
            }
        },
    );
}

#[inline(always)]
fn combine_strips<const N: usize>(
    output: &mut [Strip; N],
    panel: Panel<'_>,
    first: usize,
    j: usize,
    offset: f64,
    coefficient: &impl Fn(usize, usize) -> f64,
) {
    let mut sums = [[offset; PANEL_STEP]; N];
    for i in 0..panel.rows {
        let factor = coefficient(j, i);
        let strips = &panel.strips[i * panel.strips_per_row + first..][..N];
        for n in 0..N {
            for lane in 0..PANEL_STEP {
                sums[n][lane] = factor.mul_add(strips[n][lane], sums[n][lane]);
            }
        }
    }
    *output = sums;
}

/// Adds the inner product of row `j` of `left` and row `i` of `right` to entry `(j, i)` of the
/// row-major matrix `output`, as far as `output` reaches.
pub fn add_row_dots(output: &mut [f64], left: Panel<'_>, right: Panel<'_>) {
    vectorize(
        output,
        #[inline(always)]
        |output| {
            for (j, row) in output.chunks_mut(right.rows.max(1)).take(left.rows).enumerate() {
                for (i, entry) in row.iter_mut().take(right.rows).enumerate() {
                    let mut sums = [0.0; PANEL_STEP];
                    for (a, b) in left.row(j).iter().zip(right.row(i)) {
                        for lane in 0..PANEL_STEP {
                            sums[lane] = a[lane].mul_add(b[lane], sums[lane]);
                        }
                    }
                    let mut lanes = [0.0; LANES];
                    for lane in 0..LANES {
                        lanes[lane] = sums[lane] + sums[lane + LANES];
                    }
                    // Seeing the fold, the compiler would shape the loop above after it.
                    *entry += fold(std::hint::black_box(lanes));
                }
            }
        },
    );
}
