//! Zstandard pages, which polars writes by default. The library's own decoder is written in C, so it
//! is told that they are not compressed, and they are unpacked here.

use std::io::Read;
use std::sync::Arc;

use parquet::basic::Compression;
use parquet::bloom_filter::Sbbf;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{ChunkReader, RowGroupReader};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;
use ruzstd::decoding::StreamingDecoder;

/// Writers aim at pages of 1 MiB.
const MAX_PAGE_BYTES: usize = 256 << 20;

pub(super) struct RowGroup<'a, R> {
    pub(super) file: &'a Arc<R>,
    pub(super) metadata: &'a RowGroupMetaData,
}

impl<R: ChunkReader + 'static> RowGroupReader for RowGroup<'_, R> {
    fn metadata(&self) -> &RowGroupMetaData {
        self.metadata
    }

    fn num_columns(&self) -> usize {
        self.metadata.num_columns()
    }

    fn get_column_page_reader(&self, column: usize) -> Result<Box<dyn PageReader>> {
        let (chunk, rows) =
            (self.metadata.column(column), usize::try_from(self.metadata.num_rows())?);
        if !matches!(chunk.compression(), Compression::ZSTD(_)) {
            return Ok(Box::new(SerializedPageReader::new(self.file.clone(), chunk, rows, None)?));
        }
        let as_it_is =
            chunk.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
        Ok(Box::new(Pages(SerializedPageReader::new(self.file.clone(), &as_it_is, rows, None)?)))
    }

    fn get_column_bloom_filter(&self, _: usize) -> Option<&Sbbf> {
        None
    }

    fn get_row_iter(&self, projection: Option<Type>) -> Result<RowIter<'_>> {
        RowIter::from_row_group(projection, self)
    }
}

struct Pages<R: ChunkReader>(SerializedPageReader<R>);

impl<R: ChunkReader> PageReader for Pages<R> {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.0.get_next_page()? else { return Ok(None) };
        match &mut page {
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => {
                *buf = unpack(buf, 0)?.into()
            }
            Page::DataPageV2 { is_compressed: false, .. } => {}
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                *buf = unpack(buf, *def_levels_byte_len as usize + *rep_levels_byte_len as usize)?
                    .into();
            }
        }
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.0.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.0.skip_next_page()
    }
}

impl<R: ChunkReader> Iterator for Pages<R> {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

/// A page whose first `plain` bytes are not compressed.
fn unpack(page: &[u8], plain: usize) -> Result<Vec<u8>> {
    let damaged = |detail: String| ParquetError::General(detail);
    let (head, mut frames) =
        page.split_at_checked(plain).ok_or_else(|| damaged("a page is too short".into()))?;
    let mut bytes = head.to_vec();
    while !frames.is_empty() {
        let decoder =
            StreamingDecoder::new(&mut frames).map_err(|error| damaged(error.to_string()))?;
        decoder
            .take((MAX_PAGE_BYTES + 1).saturating_sub(bytes.len()) as u64)
            .read_to_end(&mut bytes)?;
        if bytes.len() > MAX_PAGE_BYTES {
            return Err(damaged("a page is over the limit of 256 MiB".into()));
        }
    }
    Ok(bytes)
}
