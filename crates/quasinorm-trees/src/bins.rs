//! Inputs as the trees see them: one byte for each row and feature.

use solver_core::Error;
use solver_core::driver::require;

/// The rows that go through a tree together. Their leaves, a byte each, stay in the registers.
pub(crate) const BLOCK: usize = 256;

/// A table of features, each cut into at most 255 bins. Bin 0 is a gap.
#[derive(Clone, Debug)]
pub struct Bins {
    rows: usize,
    pub(crate) features: Vec<Feature>,
}

#[derive(Clone, Debug)]
pub(crate) struct Feature {
    /// Padded with gaps to a whole number of blocks.
    pub(crate) bins: Vec<u8>,
    /// One more than the greatest bin.
    pub(crate) size: usize,
    pub(crate) is_ordered: bool,
}

impl Bins {
    /// The bin of a missing value.
    pub const GAP: u8 = 0;

    /// A table of this many rows, and no features yet.
    pub fn new(rows: usize) -> Self {
        Self { rows, features: Vec::new() }
    }

    /// Adds a feature whose bins have an order, as those of [`Edges`] do.
    pub fn ordered(self, bins: Vec<u8>) -> Result<Self, Error> {
        self.with(bins, true)
    }

    /// Adds a feature whose bins are categories.
    pub fn categorical(self, bins: Vec<u8>) -> Result<Self, Error> {
        self.with(bins, false)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    fn with(mut self, mut bins: Vec<u8>, is_ordered: bool) -> Result<Self, Error> {
        require::length("a feature", bins.len(), self.rows)?;
        let fits = u32::try_from(self.rows).is_ok();
        require::count("the number of rows", self.rows, fits, "below 2^32")?;
        let size = 1 + usize::from(bins.iter().copied().max().unwrap_or(Self::GAP));
        bins.resize(self.rows.next_multiple_of(BLOCK), Self::GAP);
        self.features.push(Feature { bins, size, is_ordered });
        Ok(self)
    }
}

/// The boundaries that cut a column of numbers into bins.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edges(Vec<f64>);

impl Edges {
    /// Cuts the finite values into at most `count` bins of about equal size. Each edge lies midway
    /// between two neighbouring values, and with few distinct values each has a bin of its own.
    pub fn of(values: &[f64], count: u8) -> Self {
        let mut values: Vec<f64> = values.iter().copied().filter(|x| x.is_finite()).collect();
        values.sort_unstable_by(f64::total_cmp);
        let mut distinct_left = values.chunk_by(|a, b| a == b).count();
        let (mut edges, mut bin_start) = (Vec::new(), 0);
        for next in (1..values.len()).filter(|&next| values[next - 1] < values[next]) {
            distinct_left -= 1;
            let bins_left = usize::from(count).saturating_sub(edges.len());
            let is_full = (next - bin_start) * bins_left >= values.len() - bin_start;
            if bins_left > 1 && (is_full || distinct_left < bins_left) {
                edges.push(values[next - 1].midpoint(values[next]));
                bin_start = next;
            }
        }
        Self(edges)
    }

    /// Takes at most 254 boundaries, in ascending order.
    pub fn new(boundaries: Vec<f64>) -> Result<Self, Error> {
        let is_valid = boundaries.len() < usize::from(u8::MAX) && boundaries.is_sorted();
        let rule = "at most 254, in ascending order";
        require::count("the number of edges", boundaries.len(), is_valid, rule)?;
        Ok(Self(boundaries))
    }

    /// The boundaries, in ascending order.
    pub fn boundaries(&self) -> &[f64] {
        &self.0
    }

    /// A value's bin, from 1. NaN is a gap.
    #[inline]
    pub fn bin(&self, value: f64) -> u8 {
        if value.is_nan() { Bins::GAP } else { 1 + self.0.partition_point(|&e| e < value) as u8 }
    }
}
