//! Arrow's batches as records. A record only points at its row, and a column is converted when it
//! is first asked for, so one that nobody uses may hold anything.

mod convert;

use std::sync::{Arc, OnceLock};

use arrow_array::{Array, LargeStringArray, RecordBatch};

use super::format::Source;
use super::record::{Record, Records};
use super::stored::Stored;
use super::{Options, Table};
use crate::Error;

/// Enough rows that converting a column costs little beside its cells.
pub(super) const BLOCK_ROWS: usize = 1024;

/// Consecutive rows of a table.
#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) batch: RecordBatch,
    /// The memory of one row, roughly.
    pub(super) row_size: usize,
    holds_text: Vec<bool>,
    stored: Vec<OnceLock<Vec<Stored>>>,
    texts: Vec<OnceLock<LargeStringArray>>,
}

impl Block {
    fn new(batch: RecordBatch) -> Self {
        let width = batch.num_columns();
        let sizes = batch
            .columns()
            .iter()
            .map(|array| array.to_data().get_slice_memory_size().unwrap_or(0));
        Self {
            row_size: sizes.sum::<usize>() / batch.num_rows().max(1) + width * size_of::<Stored>(),
            holds_text: batch
                .columns()
                .iter()
                .map(|array| convert::holds_text(array.data_type()))
                .collect(),
            stored: vec![OnceLock::new(); width],
            texts: vec![OnceLock::new(); width],
            batch,
        }
    }

    pub(super) fn width(&self) -> usize {
        self.batch.num_columns()
    }

    pub(super) fn holds_text(&self, column: usize) -> bool {
        self.holds_text[column]
    }

    pub(super) fn stored(&self, row: usize, column: usize) -> Stored {
        self.stored[column].get_or_init(|| convert::values(self.batch.column(column)))[row]
    }

    pub(super) fn text(&self, row: usize, column: usize) -> &str {
        let convert =
            || convert::texts(self.batch.column(column), self.batch.schema_ref().field(column));
        let texts = self.texts[column].get_or_init(convert);
        if texts.is_null(row) { "" } else { texts.value(row) }
    }
}

/// The rows of some batches.
pub(super) struct Rows<I> {
    batches: I,
    count: usize,
    /// The present batch, and the next row in it.
    place: Option<(Arc<Block>, usize)>,
    line: u64,
}

impl<I> Rows<I> {
    /// The batches have `count` rows in all, which are numbered from `line`.
    pub(super) fn new(batches: I, count: usize, line: u64) -> Self {
        Self { batches, count, place: None, line }
    }
}

impl<I: Iterator<Item = Result<RecordBatch, Error>>> Records for Rows<I> {
    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        loop {
            if let Some((block, row)) = &mut self.place
                && *row < block.batch.num_rows()
            {
                record.start(self.line);
                record.place = Some((block.clone(), *row));
                *row += 1;
                self.line += 1;
                return Ok(true);
            }
            let Some(batch) = self.batches.next() else { return Ok(false) };
            self.place = Some((Arc::new(Block::new(batch?)), 0));
        }
    }

    fn declared_rows(&self) -> Option<usize> {
        Some(self.count)
    }
}

impl Table<'_> {
    /// Opens Arrow's columns by the rules of a Parquet file. A row's line is its position, from 0.
    pub fn from_arrow(batch: RecordBatch, options: &Options) -> Result<Self, Error> {
        let names = batch.schema_ref().fields().iter().map(|field| field.name().clone()).collect();
        let count = batch.num_rows();
        let slice = move |start: usize| Ok(batch.slice(start, BLOCK_ROWS.min(count - start)));
        let rows = Rows::new((0..count).step_by(BLOCK_ROWS).map(slice), count, 0);
        Self::from_source(Source::declared(rows, "in memory", names)?, options)
    }
}
