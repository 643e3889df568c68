//! One Parquet file, and the old or odd ones that Arrow's reader does not take as they are.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{IntervalMonthDayNano, TimestampSecondType};
use arrow_array::{ArrayRef, IntervalMonthDayNanoArray};
use arrow_schema::{DataType, Schema, TimeUnit};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_schema};
use parquet::basic::{ConvertedType, Type as Physical};
use parquet::errors::Result as Outcome;
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{FileMetaData, FooterTail, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use super::footer;
use crate::Error;
use crate::caught::caught;
use crate::read::arrow::BLOCK_ROWS;

/// A batch of very long rows has fewer, so as to stay about this size.
const BLOCK_BYTES: i64 = 4 << 20;
/// An interval is its months, its days and its milliseconds, in four bytes each.
const INTERVAL_BYTES: i32 = 12;

/// Where a file's bytes are.
#[derive(Clone, Debug)]
pub(crate) enum Bytes {
    File(PathBuf),
    Memory(bytes::Bytes),
}

/// A file whose index has been read.
#[derive(Clone)]
pub(crate) struct Opened {
    pub(crate) contents: Contents,
    pub(crate) metadata: Arc<ParquetMetaData>,
}

#[derive(Clone)]
pub(crate) enum Contents {
    File(Arc<File>),
    Memory(bytes::Bytes),
}

impl Length for Contents {
    fn len(&self) -> u64 {
        match self {
            Self::File(file) => Length::len(&**file),
            Self::Memory(bytes) => Length::len(bytes),
        }
    }
}

impl ChunkReader for Contents {
    type T = Box<dyn Read + Send>;

    fn get_read(&self, start: u64) -> Outcome<Self::T> {
        Ok(match self {
            Self::File(file) => Box::new(file.get_read(start)?),
            Self::Memory(bytes) => Box::new(bytes.get_read(start)?),
        })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Outcome<bytes::Bytes> {
        match self {
            Self::File(file) => file.get_bytes(start, length),
            Self::Memory(bytes) => bytes.get_bytes(start, length),
        }
    }
}

/// Names the damage, whether the library returns an error for it or panics.
pub(super) fn guarded<T>(read: impl FnOnce() -> Outcome<T>) -> Result<T, Error> {
    let detail = match caught(read) {
        Some(Ok(value)) => return Ok(value),
        Some(Err(error)) => error.to_string(),
        None => "its data do not match its index".into(),
    };
    let detail = crate::message::shortened(&detail, 200);
    let problem = format!(
        "the Parquet file is damaged, cut off or of an unknown kind ({detail}); copy or write it again"
    );
    Err(Error::BadFile { problem: problem.into() })
}

impl Bytes {
    pub(super) fn name(&self) -> String {
        if let Self::File(path) = self { path.display().to_string() } else { "-".into() }
    }

    pub(crate) fn open(&self) -> Result<Opened, Error> {
        let contents = match self {
            Self::File(path) => Contents::File(Arc::new(File::open(path)?)),
            Self::Memory(bytes) => Contents::Memory(bytes.clone()),
        };
        let metadata = guarded(|| {
            let mut builder = index(&contents)?.into_builder();
            let mut groups = builder.take_row_groups();
            // Some writers give a column without a dictionary one at the offset 0.
            for chunk in groups.iter_mut().flat_map(|group| group.columns_mut()) {
                if chunk.dictionary_page_offset() == Some(0) {
                    *chunk =
                        chunk.clone().into_builder().set_dictionary_page_offset(None).build()?;
                }
            }
            Ok(builder.set_row_groups(groups).build())
        })?;
        Ok(Opened { contents, metadata: Arc::new(metadata) })
    }
}

/// The index ends the file, but for its own length and the signature.
fn index(contents: &Contents) -> Outcome<ParquetMetaData> {
    ParquetMetaDataReader::new().parse_and_finish(contents).or_else(|error| {
        let mended = || {
            let end = contents.len().checked_sub(FOOTER_SIZE as u64)?;
            let length = FooterTail::try_from(&contents.get_bytes(end, FOOTER_SIZE).ok()?[..])
                .ok()?
                .metadata_length();
            let mut bytes =
                contents.get_bytes(end.checked_sub(length as u64)?, length).ok()?.to_vec();
            footer::mend(&mut bytes).then(|| ParquetMetaDataReader::decode_metadata(&bytes).ok())?
        };
        mended().ok_or(error)
    })
}

fn is_interval(field: &TypePtr) -> bool {
    field.get_basic_info().converted_type() == ConvertedType::INTERVAL
}

impl Opened {
    /// Its columns, in Parquet's own terms.
    pub(crate) fn fields(&self) -> &[TypePtr] {
        self.metadata.file_metadata().schema().get_fields()
    }

    pub(super) fn rows(&self) -> usize {
        let rows = self.metadata.row_groups().iter().map(|group| group.num_rows());
        rows.map(|rows| usize::try_from(rows).unwrap_or(usize::MAX)).fold(0, usize::saturating_add)
    }

    pub(super) fn schema(&self) -> Result<Schema, Error> {
        let file = self.metadata.file_metadata();
        guarded(|| parquet_to_arrow_schema(file.schema_descr(), file.key_value_metadata()))
    }

    /// The columns of each batch.
    pub(super) fn batches(
        self,
    ) -> Result<impl Iterator<Item = Result<Vec<ArrayRef>, Error>>, Error> {
        let mut reader = guarded(|| {
            let metadata = self.with_raw_intervals()?;
            let row_bytes = metadata
                .row_groups()
                .iter()
                .map(|group| group.total_byte_size() / group.num_rows().max(1));
            let rows = (BLOCK_BYTES / row_bytes.fold(1, i64::max)).clamp(1, BLOCK_ROWS as i64);
            let mut metadata = ArrowReaderMetadata::try_new(metadata, ArrowReaderOptions::new())?;
            if self.has_far_times(&metadata)? {
                metadata = self.with_old_times_in(TimeUnit::Microsecond, &metadata)?;
            }
            self.reader(metadata).with_batch_size(rows as usize).build()
        })?;
        Ok(std::iter::from_fn(move || {
            let batch = guarded(|| Ok(reader.next().transpose()?)).transpose()?;
            let column = |(array, field): (&ArrayRef, _)| {
                if is_interval(field) { intervals(array) } else { array.clone() }
            };
            Some(batch.map(|batch| batch.columns().iter().zip(self.fields()).map(column).collect()))
        }))
    }

    fn reader(&self, metadata: ArrowReaderMetadata) -> ParquetRecordBatchReaderBuilder<Contents> {
        ParquetRecordBatchReaderBuilder::new_with_metadata(self.contents.clone(), metadata)
    }

    /// Arrow's reader would drop an interval's months, so it is told of plain bytes.
    fn with_raw_intervals(&self) -> Outcome<Arc<ParquetMetaData>> {
        if !self.fields().iter().any(is_interval) {
            return Ok(self.metadata.clone());
        }
        let mut fields = self.fields().to_vec();
        for field in fields.iter_mut().filter(|field| is_interval(field)) {
            let bytes = Type::primitive_type_builder(field.name(), Physical::FIXED_LEN_BYTE_ARRAY);
            *field = Arc::new(
                bytes
                    .with_repetition(field.get_basic_info().repetition())
                    .with_length(INTERVAL_BYTES)
                    .build()?,
            );
        }
        let schema = SchemaDescriptor::new(Arc::new(
            Type::group_type_builder("schema").with_fields(fields).build()?,
        ));
        let file = self.metadata.file_metadata();
        let notes = file.key_value_metadata().cloned();
        let file =
            FileMetaData::new(file.version(), file.num_rows(), None, notes, Arc::new(schema), None);
        Ok(Arc::new(ParquetMetaData::new(file, self.metadata.row_groups().to_vec())))
    }

    /// The columns of timestamps in Impala's and Spark's old type, which is read in nanoseconds.
    fn old_times(&self) -> Vec<usize> {
        let is_old =
            |field: &TypePtr| field.is_primitive() && field.get_physical_type() == Physical::INT96;
        (0..self.fields().len()).filter(|&column| is_old(&self.fields()[column])).collect()
    }

    fn with_old_times_in(
        &self,
        unit: TimeUnit,
        metadata: &ArrowReaderMetadata,
    ) -> Outcome<ArrowReaderMetadata> {
        let mut fields: Vec<_> =
            metadata.schema().fields().iter().map(|field| (**field).clone()).collect();
        for column in self.old_times() {
            let zone = if let DataType::Timestamp(_, zone) = fields[column].data_type() {
                zone.clone()
            } else {
                None
            };
            fields[column].set_data_type(DataType::Timestamp(unit, zone));
        }
        let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
        ArrowReaderMetadata::try_new(metadata.metadata().clone(), options)
    }

    /// Whether any of those lies beyond the years 1678 to 2261, where nanoseconds would wrap round.
    fn has_far_times(&self, metadata: &ArrowReaderMetadata) -> Outcome<bool> {
        if self.old_times().is_empty() {
            return Ok(false);
        }
        let columns = ProjectionMask::roots(metadata.parquet_schema(), self.old_times());
        for batch in self
            .reader(self.with_old_times_in(TimeUnit::Second, metadata)?)
            .with_projection(columns)
            .build()?
        {
            let batch = batch?;
            let mut times = batch
                .columns()
                .iter()
                .flat_map(|own| own.as_primitive::<TimestampSecondType>())
                .flatten();
            if times.any(|seconds| seconds.checked_mul(1_000_000_000).is_none()) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn intervals(bytes: &ArrayRef) -> ArrayRef {
    let interval = |bytes: &[u8]| {
        let [months, days, milliseconds] =
            [0, 1, 2].map(|part| i32::from_le_bytes(bytes.as_chunks().0[part]));
        IntervalMonthDayNano::new(months, days, 1_000_000 * i64::from(milliseconds))
    };
    Arc::new(IntervalMonthDayNanoArray::from_iter(
        bytes.as_fixed_size_binary().iter().map(|own| own.map(interval)),
    ))
}
