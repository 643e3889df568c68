//! A Parquet file, or a folder of them, as Arrow's batches. Its rows are numbered as the lines of
//! the same table in text would be.

mod file;
mod footer;

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use arrow_schema::{DataType, Field, Schema, SchemaRef, TimeUnit};
use percent_encoding::percent_decode_str;

use super::arrow::Rows;
use super::format::Source;
use super::limits::read_up_to;
use crate::Error;
use crate::message;
use crate::message::quoted;
pub(crate) use file::{Bytes, Opened};

/// A Parquet file ends with its index, so one from a stream is held in memory, up to this size.
const MAX_STREAM_BYTES: usize = 1 << 30;
/// What Hive and its heirs call the folder of the rows without a value.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// Files with the same columns.
#[derive(Debug)]
pub(crate) struct Dataset {
    pub(crate) parts: Vec<Part>,
    /// The files' columns, and then those that the folders' names give.
    pub(crate) schema: SchemaRef,
    /// For each of the table's columns, its position in the schema.
    pub(crate) order: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Part {
    pub(crate) bytes: Bytes,
    /// The name and the value of each folder such as `site=a` that it lies in.
    partitions: Vec<(String, Option<String>)>,
}

impl Part {
    /// The columns that its folders give, for this many rows.
    fn partition_columns(&self, rows: usize) -> impl Iterator<Item = ArrayRef> {
        self.partitions
            .iter()
            .map(move |(_, value)| Arc::new(StringArray::from(vec![value.as_deref(); rows])) as _)
    }
}

pub(super) fn open_stream<'a>(input: impl Read) -> Result<Source<'a>, Error> {
    let message = "Parquet from a stream is over the limit of 1 GiB; give its file's name";
    let bytes = Bytes::Memory(read_up_to(input, MAX_STREAM_BYTES, message)?.into());
    open(vec![Part { bytes, partitions: Vec::new() }])
}

pub(super) fn open_path<'a>(path: &Path) -> Result<Source<'a>, Error> {
    // Programs keep their own records in files such as `_SUCCESS` and `.part-0.crc`.
    let is_data = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with(['_', '.']) || name.contains('=')
    };
    let mut parts = Vec::new();
    for entry in walkdir::WalkDir::new(path)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_data)
    {
        let entry = entry.map_err(std::io::Error::from)?;
        if entry.file_type().is_file() {
            let folders = entry.path().strip_prefix(path).ok().and_then(Path::parent);
            let partitions = folders
                .into_iter()
                .flatten()
                .filter_map(|name| partition(name.to_str()?))
                .collect();
            parts.push(Part { bytes: Bytes::File(entry.into_path()), partitions });
        }
    }
    open(parts)
}

fn partition(folder: &str) -> Option<(String, Option<String>)> {
    let (name, value) = folder.split_once('=')?;
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    Some((decoded(name), (value != NULL_PARTITION).then(|| decoded(value))))
}

fn open<'a>(mut parts: Vec<Part>) -> Result<Source<'a>, Error> {
    let Some(first) = parts.first() else {
        return Err(Error::BadFile { problem: "the folder has no Parquet files".into() });
    };
    let names = |part: &Part| Vec::from_iter(part.partitions.iter().map(|(name, _)| name.clone()));
    let opened = first.bytes.open()?;
    let mut rows = opened.rows();
    for part in &parts[1..] {
        let other = part.bytes.open()?;
        if other.fields() != opened.fields() || names(part) != names(first) {
            let [one, other] = [first, part].map(|part| quoted(&part.bytes.name()));
            let problem = message![
                one,
                " and ",
                other,
                " have different columns or types; give one file, or write them alike"
            ];
            return Err(Error::BadFile { problem });
        }
        rows = rows.saturating_add(other.rows());
    }
    // Some programs write a partition's column into its files as well.
    let mut schema = opened.schema()?;
    for part in &mut parts {
        part.partitions.retain(|(name, _)| schema.column_with_name(name).is_none());
    }
    let stored = schema.fields().len();
    let partitions =
        names(&parts[0]).into_iter().map(|name| Arc::new(Field::new(name, DataType::Utf8, true)));
    schema.fields = schema.fields().iter().cloned().chain(partitions).collect();

    let order = shown_order(&schema, stored);
    let fields = || order.iter().map(|&position| schema.field(position));
    let (names, ticks) =
        fields().map(|field| (field.name().clone(), ticks_a_second(field.data_type()))).unzip();
    let dataset = Arc::new(Dataset { parts, schema: Arc::new(schema), order });
    let mut source =
        Source::declared(Rows::new(batches(dataset.clone()), rows, 2), "Parquet", names)?;
    (source.dialect.ticks_a_second, source.dialect.dataset) = (ticks, Some(dataset));
    Ok(source)
}

/// pandas stores its index last, and partitions come after the `stored` columns. Either would pass
/// for the target there, so they are put first.
fn shown_order(schema: &Schema, stored: usize) -> Vec<usize> {
    let pandas = schema.metadata().get("pandas").and_then(|text| serde_json::from_str(text).ok());
    let pandas: serde_json::Value = pandas.unwrap_or_default();
    let index = pandas["index_columns"].as_array().cloned().unwrap_or_default();
    let mut order: Vec<usize> = (0..schema.fields().len()).collect();
    order.sort_by_key(|&at| {
        at < stored && !index.iter().any(|name| name == schema.field(at).name())
    });
    order
}

fn ticks_a_second(kind: &DataType) -> Option<u32> {
    let (DataType::Duration(unit) | DataType::Time64(unit)) = kind else { return None };
    Some(match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    })
}

/// Every part's batches, with the table's columns in their order.
fn batches(dataset: Arc<Dataset>) -> impl Iterator<Item = Result<RecordBatch, Error>> {
    (0..dataset.parts.len()).flat_map(move |part| {
        let dataset = dataset.clone();
        let (batches, failure) = match dataset.parts[part].bytes.open().and_then(Opened::batches) {
            Ok(batches) => (Some(batches), None),
            Err(error) => (None, Some(Err(error))),
        };
        let arrange = move |mut columns: Vec<ArrayRef>| {
            columns.extend(
                dataset.parts[part].partition_columns(columns.first().map_or(0, |own| own.len())),
            );
            let field = |&at: &usize| {
                dataset.schema.field(at).clone().with_data_type(columns[at].data_type().clone())
            };
            let schema = Schema::new(dataset.order.iter().map(field).collect::<Vec<_>>());
            let columns = dataset.order.iter().map(|&at| columns[at].clone()).collect();
            file::guarded(|| Ok(RecordBatch::try_new(Arc::new(schema), columns)?))
        };
        batches.into_iter().flatten().chain(failure).map(move |columns| arrange(columns?))
    })
}
