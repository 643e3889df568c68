//! A Parquet table with more columns. The pages of its own are copied, unless they have edits, row group
//! by row group, so every type, dictionary and note stays as it was.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{Field, Schema};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::arrow_writer::{
    ArrowColumnWriter, ArrowRowGroupWriterFactory, ArrowWriterOptions, PageKey, PageStore,
    PageStoreArgs, PageStoreFactory, compute_leaves,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowWriter, encode_arrow_schema};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::{ParquetError, Result as Outcome};
use parquet::file::metadata::KeyValue;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use tempfile::SpooledTempFile;

use super::{SPOOLED_BYTES, array, edited, failure, properties};
use crate::read::form::Form;
use crate::read::parquet::{Dataset, Opened};
use crate::write::{Output, Sink, no_temporary_room};
use crate::{Added, Batch, Error};

pub(super) struct Copied<'a> {
    writer: SerializedFileWriter<Output<'a>>,
    dataset: Arc<Dataset>,
    /// The table's own columns, in the files' order.
    own: Vec<Own>,
    /// The columns that are encoded: those of its own that cannot be copied, and then the added ones.
    new: Vec<Field>,
    factory: ArrowRowGroupWriterFactory,
    /// The part that is being copied, and its row group.
    part: usize,
    file: Opened,
    group: usize,
    /// The new columns' rows in that group so far.
    columns: Vec<ArrowColumnWriter>,
    rows: usize,
}

/// One of the table's own columns.
#[derive(Clone, Copy)]
struct Own {
    /// Its position in the dataset's schema, and in the form.
    position: usize,
    column: usize,
    /// It is not, if a folder's name gives it, or if it has edits.
    is_copied: bool,
}

impl<'a> Copied<'a> {
    pub(super) fn new(
        output: Output<'a>,
        dataset: Arc<Dataset>,
        form: &Form,
        added: Vec<Field>,
    ) -> Result<Self, Error> {
        let file = dataset.parts[0].bytes.open()?;
        let stored = file.fields().len();
        let edits = form.edits.as_deref().unwrap_or_default();
        let own = |(column, &read): (usize, &usize)| {
            let position = dataset.order[read];
            Own {
                position,
                column,
                is_copied: position < stored && edits.iter().all(|edit| edit.column != read),
            }
        };
        let mut own: Vec<Own> = form.copied.iter().enumerate().map(own).collect();
        own.sort_unstable_by_key(|own| own.position);
        let encoded = own.iter().filter(|own| !own.is_copied);
        let encoded =
            encoded.map(|own| dataset.schema.field(own.position).clone().with_nullable(true));
        let new: Vec<Field> = encoded.chain(added).collect();
        let start = || -> Outcome<_> {
            // A writer of the new columns alone gives their types in Parquet, and encodes them.
            let options = ArrowWriterOptions::new()
                .with_properties(properties(&new).build())
                .with_page_store_factory(Arc::new(Spools));
            let (of_new, factory) = ArrowWriter::try_new_with_options(
                io::sink(),
                Arc::new(Schema::new(new.clone())),
                options,
            )?
            .into_serialized_writer()?;
            let originals = |position: usize| file.fields()[position].clone();
            let fields = arranged(
                &own,
                originals,
                of_new.schema_descr().root_schema().get_fields().iter().cloned(),
            );
            let root = Type::group_type_builder(file.metadata.file_metadata().schema().name())
                .with_fields(fields)
                .build()?;
            let properties =
                properties(&new).set_key_value_metadata(notes(&file, &own, &new)?).build();
            let writer = SerializedFileWriter::new(output, Arc::new(root), Arc::new(properties))?;
            Ok((writer, factory.create_column_writers(0)?, factory))
        };
        let (writer, columns, factory) = start().map_err(failure)?;
        Ok(Self { writer, dataset, own, new, factory, part: 0, file, group: 0, columns, rows: 0 })
    }

    /// The rows that the present row group still lacks. It moves on past those that are full, and
    /// gives 0 after the last.
    fn room(&mut self) -> Result<usize, Error> {
        loop {
            match self.file.metadata.row_groups().get(self.group) {
                Some(group) if group.num_rows() as usize > self.rows => {
                    return Ok(group.num_rows() as usize - self.rows);
                }
                Some(_) => self.end_group().map_err(failure)?,
                None if self.part + 1 == self.dataset.parts.len() => return Ok(0),
                None => {
                    (self.part, self.group) = (self.part + 1, 0);
                    self.file = self.dataset.parts[self.part].bytes.open()?;
                }
            }
        }
    }

    fn end_group(&mut self) -> Outcome<()> {
        let source = self.file.metadata.row_group(self.group);
        self.group += 1;
        let rows = std::mem::take(&mut self.rows) as u64;
        if rows == 0 {
            return Ok(());
        }
        let mut group = self.writer.next_row_group()?;
        let mut encoded =
            std::mem::replace(&mut self.columns, self.factory.create_column_writers(0)?)
                .into_iter();
        for own in &self.own {
            if !own.is_copied {
                encoded
                    .next()
                    .map(|column| column.close()?.append_to_row_group(&mut group))
                    .transpose()?;
                continue;
            }
            let leaves = source.columns().iter().enumerate();
            for (_, chunk) in leaves.filter(|(leaf, _)| {
                source.schema_descr().get_column_root_idx(*leaf) == own.position
            }) {
                let copy = ColumnCloseResult {
                    bytes_written: chunk.compressed_size() as u64,
                    rows_written: rows,
                    metadata: chunk.clone(),
                    bloom_filter: None,
                    column_index: None,
                    offset_index: None,
                };
                group.append_column(&self.file.contents, copy)?;
            }
        }
        encoded.try_for_each(|column| column.close()?.append_to_row_group(&mut group))?;
        group.close().map(drop)
    }

    fn encode(&mut self, arrays: impl Iterator<Item = ArrayRef>) -> Outcome<()> {
        for ((column, field), array) in self.columns.iter_mut().zip(&self.new).zip(arrays) {
            compute_leaves(field, &array)?.iter().try_for_each(|leaf| column.write(leaf))?;
        }
        Ok(())
    }
}

/// Something of each column, in order: the `original` of one that is copied, and otherwise the next `new` one.
fn arranged<T>(
    own: &[Own],
    original: impl Fn(usize) -> T,
    mut new: impl Iterator<Item = T>,
) -> Vec<T> {
    let mut all: Vec<T> = own
        .iter()
        .filter_map(|own| if own.is_copied { Some(original(own.position)) } else { new.next() })
        .collect();
    all.extend(new);
    all
}

/// The file's own notes. Among them may be its schema in Arrow's terms, which gains the new columns.
fn notes(file: &Opened, own: &[Own], new: &[Field]) -> Outcome<Option<Vec<KeyValue>>> {
    let mut notes = file.metadata.file_metadata().key_value_metadata().cloned();
    let schemas = notes.iter_mut().flatten().filter(|note| note.key == ARROW_SCHEMA_META_KEY);
    for text in schemas.filter_map(|note| note.value.as_mut()) {
        let bytes = BASE64_STANDARD
            .decode(&*text)
            .map_err(|error| ParquetError::General(error.to_string()))?;
        let mut schema = arrow_ipc::convert::try_schema_from_ipc_buffer(&bytes)?;
        schema.fields =
            arranged(own, |position| schema.field(position).clone(), new.iter().cloned()).into();
        *text = encode_arrow_schema(&schema);
    }
    Ok(notes)
}

fn changed() -> Error {
    Error::BadFile {
        problem: "the rows that were written are not those of the Parquet file; has it changed?"
            .into(),
    }
}

impl Sink for Copied<'_> {
    fn write(
        &mut self,
        form: &Form,
        batch: &Batch,
        added: &[(String, Added)],
    ) -> Result<(), Error> {
        let own = self
            .own
            .iter()
            .filter(|own| !own.is_copied)
            .map(|own| edited::array(form, batch, own.column));
        let arrays = own
            .chain(added.iter().map(|(_, cells)| Ok(array(cells))))
            .collect::<Result<Vec<_>, _>>()?;
        let mut start = 0;
        while start < batch.inputs().rows() {
            let rows = self.room()?.min(batch.inputs().rows() - start);
            if rows == 0 {
                return Err(changed());
            }
            self.encode(arrays.iter().map(|array| array.slice(start, rows))).map_err(failure)?;
            self.rows += rows;
            start += rows;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<(), Error> {
        if self.room()? > 0 {
            return Err(changed());
        }
        self.writer.close().map(drop).map_err(failure)
    }
}

/// Keeps the new columns' pages on disk until their row group ends, since that may be of any size.
#[derive(Debug)]
struct Spools;

struct Spool {
    file: SpooledTempFile,
    /// Each page's start and length.
    pages: Vec<(u64, usize)>,
}

impl PageStoreFactory for Spools {
    fn create(&self, _: &PageStoreArgs<'_>) -> Outcome<Box<dyn PageStore>> {
        Ok(Box::new(Spool { file: SpooledTempFile::new(SPOOLED_BYTES), pages: Vec::new() }))
    }
}

impl PageStore for Spool {
    fn put(&mut self, page: bytes::Bytes) -> Outcome<PageKey> {
        self.pages.push((self.file.seek(SeekFrom::End(0))?, page.len()));
        self.file.write_all(&page).map_err(|cause| io::Error::other(no_temporary_room(cause)))?;
        Ok(PageKey::new(self.pages.len() as u64 - 1))
    }

    fn take(&mut self, key: PageKey) -> Outcome<bytes::Bytes> {
        let (start, length) = self.pages[key.get() as usize];
        let mut page = vec![0; length];
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(&mut page)?;
        Ok(page.into())
    }
}
