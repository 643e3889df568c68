//! Values that start on a cache line, so that no vector load or store straddles two.

use std::ops::{Deref, DerefMut};

/// A cache line holds this many values.
const LINE: usize = 16;

/// A list that starts a little way into its allocation.
#[derive(Debug, Default)]
pub(crate) struct Buffer {
    values: Vec<f32>,
    start: usize,
}

impl Buffer {
    pub(crate) fn zeros(length: usize) -> Self {
        let mut values = vec![0.0_f32; length + LINE];
        let start = values.as_ptr().align_offset(LINE * size_of::<f32>()).min(LINE);
        values.truncate(start + length);
        Self { values, start }
    }

    /// Gives it this length, and no particular values.
    pub(crate) fn reshape(&mut self, length: usize) {
        if self.len() != length {
            *self = Self::zeros(length);
        }
    }
}

impl Deref for Buffer {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.values[self.start..]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.values[self.start..]
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
