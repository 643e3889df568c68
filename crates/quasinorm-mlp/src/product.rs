//! Products of row-major matrices, a tile of registers at a time.
//!
//! Each entry is summed in the order of its terms, whatever the tile. So the bits depend neither on
//! the instruction set nor on the other rows.

use lane_math::vectorize;

/// The rows of an output are a multiple of this.
pub(crate) const TILE_ROWS: usize = 4;
/// The columns of an output are a multiple of this. Four rows of 16 fill half of AVX2's registers,
/// which is enough to keep both of its multipliers busy.
pub(crate) const TILE_COLUMNS: usize = 16;

/// `output += left · right`, where `right` and `output` have this many columns.
pub(crate) fn add_product(output: &mut [f32], left: &[f32], right: &[f32], columns: usize) {
    by_width::<false>(output, left, right, columns);
}

/// `output += leftᵀ · right`, where `right` and `output` have this many columns.
pub(crate) fn add_transposed_product(
    output: &mut [f32],
    left: &[f32],
    right: &[f32],
    columns: usize,
) {
    by_width::<true>(output, left, right, columns);
}

/// AVX-512 has twice the registers, each twice as long.
fn by_width<const TRANSPOSED: bool>(
    output: &mut [f32],
    left: &[f32],
    right: &[f32],
    columns: usize,
) {
    let is_wide = lane_math::has_wide_registers();
    if is_wide && columns.is_multiple_of(64) {
        tiles::<64, TRANSPOSED>(output, left, right, columns);
    } else if is_wide && columns.is_multiple_of(32) {
        tiles::<32, TRANSPOSED>(output, left, right, columns);
    } else {
        tiles::<TILE_COLUMNS, TRANSPOSED>(output, left, right, columns);
    }
}

/// The rows of the tallest tile, which fills three quarters of the registers.
const TALL: usize = 6;

/// A strip of this many terms of the right side stays in the first cache.
const PANEL_TERMS: usize = 128;

/// Some terms of one strip of the right side, copied side by side. In a wide matrix they would compete for few places in the cache.
#[repr(align(64))]
struct Panel<const WIDTH: usize>([[f32; WIDTH]; PANEL_TERMS]);

fn tiles<const WIDTH: usize, const TRANSPOSED: bool>(
    output: &mut [f32],
    left: &[f32],
    right: &[f32],
    columns: usize,
) {
    let (rows, terms, strips) = (output.len() / columns, right.len() / columns, columns / WIDTH);
    let (output, right) = (output.as_chunks_mut::<WIDTH>().0, right.as_chunks::<WIDTH>().0);
    let stride = if TRANSPOSED { rows } else { terms };
    if strips == 1 {
        return Factors { left, stride, right, strips }.add_strip::<TRANSPOSED>(output, rows);
    }
    let mut panel = Panel([[0.0; WIDTH]; PANEL_TERMS]);
    for first in (0..terms).step_by(PANEL_TERMS) {
        let (left, panel) = (
            &left[first * if TRANSPOSED { stride } else { 1 }..],
            &mut panel.0[..PANEL_TERMS.min(terms - first)],
        );
        for strip in 0..strips {
            vectorize(
                panel,
                #[inline(always)]
                |panel| {
                    for (term, values) in panel.iter_mut().enumerate() {
                        *values = right[(first + term) * strips + strip];
                    }
                },
            );
            Factors { left, stride, right: panel, strips }
                .add_strip::<TRANSPOSED>(&mut output[strip..], rows);
        }
    }
}

/// The left side of a product, whose rows lie `stride` apart, and one strip of the right. The output's rows have this many `strips`.
#[derive(Clone, Copy)]
struct Factors<'a, const WIDTH: usize> {
    left: &'a [f32],
    stride: usize,
    right: &'a [[f32; WIDTH]],
    strips: usize,
}

impl<const WIDTH: usize> Factors<'_, WIDTH> {
    /// Adds their product to the first strip of each of these `rows`.
    fn add_strip<const TRANSPOSED: bool>(self, output: &mut [[f32; WIDTH]], rows: usize) {
        // Tall tiles come in pairs, which leaves whole short ones.
        let in_tall_tiles = rows - rows % (2 * TALL);
        vectorize(
            output,
            #[inline(always)]
            |output| {
                for first in (0..in_tall_tiles).step_by(TALL) {
                    self.add_tile::<TALL, TRANSPOSED>(output, first);
                }
                for first in (in_tall_tiles..rows).step_by(TILE_ROWS) {
                    self.add_tile::<TILE_ROWS, TRANSPOSED>(output, first);
                }
            },
        );
    }

    #[inline(always)]
    fn add_tile<const HEIGHT: usize, const TRANSPOSED: bool>(
        self,
        output: &mut [[f32; WIDTH]],
        first: usize,
    ) {
        let Self { left, stride, right, strips } = self;
        // A loop over the rows would not be unrolled, and the tile would leave the registers.
        macro_rules! for_rows {
            ($($row:literal $sums:ident $factors:ident),*) => {
                $(
                    let mut $sums = if $row < HEIGHT { output[(first + $row) * strips] } else { [0.0; WIDTH] };
                    let $factors = if $row < HEIGHT && !TRANSPOSED { &left[(first + $row) * stride..][..right.len()] } else { &[] };
                )*
                for (term, values) in right.iter().enumerate() {
                    let column = if TRANSPOSED { &left[term * stride + first..][..HEIGHT] } else { &[] };
                    $(if $row < HEIGHT {
                        add_scaled(&mut $sums, if TRANSPOSED { column[$row] } else { $factors[term] }, values);
                    })*
                }
                $(if $row < HEIGHT {
                    output[(first + $row) * strips] = $sums;
                })*
            };
        }
        for_rows!(0 sums_0 left_0, 1 sums_1 left_1, 2 sums_2 left_2, 3 sums_3 left_3, 4 sums_4 left_4, 5 sums_5 left_5);
    }
}

/// `sums += factor · values`.
#[inline(always)]
pub(crate) fn add_scaled<const WIDTH: usize>(
    sums: &mut [f32; WIDTH],
    factor: f32,
    values: &[f32; WIDTH],
) {
    for lane in 0..WIDTH {
        sums[lane] = factor.mul_add(values[lane], sums[lane]);
    }
}

#[test]
fn every_tile_gives_the_bits_of_the_plain_sum() {
    let (rows, terms, columns) = (20, 140, 64);
    let values =
        |count: usize| (0..count).map(|i| (i * i % 17) as f32 / 7.0 - 1.0).collect::<Vec<_>>();
    let (left, right) = (values(rows * terms), values(terms * columns));
    let plain = |entry: &dyn Fn(usize, usize) -> f32| -> Vec<f32> {
        let sum =
            |i, j| (0..terms).fold(1.0, |sum, k| entry(i, k).mul_add(right[k * columns + j], sum));
        (0..rows * columns).map(|index| sum(index / columns, index % columns)).collect()
    };
    let run = |kernel: fn(&mut [f32], &[f32], &[f32], usize)| {
        let mut output = vec![1.0; rows * columns];
        kernel(&mut output, &left, &right, columns);
        output
    };
    for kernel in [tiles::<16, false>, tiles::<32, false>, tiles::<64, false>] {
        assert_eq!(run(kernel), plain(&|i, k| left[i * terms + k]));
    }
    for kernel in [tiles::<16, true>, tiles::<32, true>, tiles::<64, true>] {
        assert_eq!(run(kernel), plain(&|i, k| left[k * rows + i]));
    }
}
