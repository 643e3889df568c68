//! Sorting any number of rows in a fixed amount of memory: sorted runs wait in a temporary file,
//! and are merged as they are read.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io::{self, Read, Seek, SeekFrom, Write};

use tempfile::SpooledTempFile;

/// The rows of one run, and those of it that are read at a time.
const RUN_ROWS: usize = 1 << 16;
const READ_ROWS: usize = 256;
/// Runs stay in memory up to this size, so that a small table needs no temporary folder.
const SPOOLED_BYTES: usize = 1 << 20;

/// Rows of `N` words, in the order of the first. Equal ones keep their order.
pub(crate) struct Sorter<const N: usize> {
    latest: Vec<[u64; N]>,
    runs: SpooledTempFile,
    count: usize,
}

impl<const N: usize> Default for Sorter<N> {
    fn default() -> Self {
        Self { latest: Vec::new(), runs: SpooledTempFile::new(SPOOLED_BYTES), count: 0 }
    }
}

impl<const N: usize> Sorter<N> {
    pub(crate) fn len(&self) -> usize {
        self.count
    }

    pub(crate) fn push(&mut self, row: [u64; N]) -> io::Result<()> {
        self.latest.push(row);
        self.count += 1;
        if self.latest.len() == RUN_ROWS { self.end_run() } else { Ok(()) }
    }

    fn end_run(&mut self) -> io::Result<()> {
        self.latest.sort_by_key(|row| row[0]);
        let bytes: Vec<u8> = self.latest.drain(..).flatten().flat_map(u64::to_le_bytes).collect();
        self.runs.write_all(&bytes)
    }

    /// Visits every row, in order.
    pub(crate) fn for_each(
        mut self,
        mut visit: impl FnMut([u64; N]) -> io::Result<()>,
    ) -> io::Result<()> {
        self.end_run()?;
        // For each run, its rows that are still in the file, and those read ahead, the next one last.
        let starts = (0..self.count).step_by(RUN_ROWS);
        let mut runs: Vec<_> =
            starts.map(|start| (start..self.count.min(start + RUN_ROWS), Vec::new())).collect();
        let mut next_of = |run: usize| {
            let (left, ahead) = &mut runs[run];
            if ahead.is_empty() {
                let mut bytes = vec![0; left.len().min(READ_ROWS) * size_of::<[u64; N]>()];
                self.runs.seek(SeekFrom::Start((left.start * size_of::<[u64; N]>()) as u64))?;
                self.runs.read_exact(&mut bytes)?;
                let words: Vec<u64> =
                    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
                ahead.extend(words.as_chunks::<N>().0.iter().rev());
                left.start += ahead.len();
            }
            io::Result::Ok(ahead.pop().map(|row: [u64; N]| Reverse((row[0], run, row))))
        };
        let mut heads = BinaryHeap::new();
        for run in 0..self.count.div_ceil(RUN_ROWS) {
            heads.extend(next_of(run)?);
        }
        while let Some(Reverse((_, run, row))) = heads.pop() {
            visit(row)?;
            heads.extend(next_of(run)?);
        }
        Ok(())
    }
}

#[test]
fn several_runs_merge_as_a_stable_sort_would_have_them() {
    for count in [0, 7, RUN_ROWS as u64, 2 * RUN_ROWS as u64 + 300] {
        let mut rows: Vec<[u64; 2]> = (0..count).map(|i| [i * 7919 % 1009, count - i]).collect();
        let (mut sorter, mut visited) = (Sorter::default(), Vec::new());
        rows.iter().for_each(|&row| sorter.push(row).unwrap());
        let collect = |row| {
            visited.push(row);
            Ok(())
        };
        sorter.for_each(collect).unwrap();
        rows.sort_by_key(|row| row[0]);
        assert!(visited == rows, "{count}");
    }
}
