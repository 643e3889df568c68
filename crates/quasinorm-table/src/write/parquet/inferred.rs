//! Parquet from a table that declares no types. A column has a type only if that holds every one of
//! its cells, so the rows wait in a temporary file, as text and as values, until the last is known.

use std::io::Seek;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use arrow_cast::cast;
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef, TimeUnit};
use jiff::SignedDuration;
use parquet::arrow::ArrowWriter;
use tempfile::SpooledTempFile;

use super::{SPOOLED_BYTES, array, failure, properties};
use crate::read::dates::EPOCH;
use crate::read::form::{Form, OwnCell, Role};
use crate::read::stored::Stored;
use crate::write::{Output, Sink, no_temporary_room};
use crate::{Added, Batch, Error};

/// A row group is held in memory until it has about this size.
const GROUP_BYTES: usize = 8 << 20;

pub(super) struct Inferred<'a> {
    output: Output<'a>,
    columns: Vec<Column>,
    added: Vec<Field>,
    /// For each of the table's columns its texts and the bits of its values, and then the added ones.
    spool: StreamWriter<SpooledTempFile>,
    spooled: SchemaRef,
}

/// What one column's cells have been so far.
struct Column {
    name: String,
    /// The type of them all, if there has been any.
    kind: Option<DataType>,
    /// Whether a model reads them as numbers, and all are whole. Some may be too long for a float.
    are_integers: bool,
}

impl Column {
    /// Takes note of a cell, and gives its text and the bits of its value.
    fn add<'a>(&mut self, cell: OwnCell<'a>) -> (Option<&'a str>, Option<i64>) {
        let microseconds = |length: SignedDuration| {
            i64::try_from(length.as_micros()).ok().filter(|_| length.subsec_nanos() % 1000 == 0)
        };
        let (text, unit) = (cell.text(), TimeUnit::Microsecond);
        let (kind, bits) = match cell.value() {
            Stored::Gap => return (Some(text).filter(|text| !text.is_empty()), None),
            Stored::Number(number) => (DataType::Float64, Some(number.to_bits() as i64)),
            Stored::Truth(truth) => (DataType::Boolean, Some(truth.into())),
            Stored::Moment(moment) if moment.offset_seconds.is_none() => {
                (DataType::Timestamp(unit, None), microseconds(moment.local.duration_since(EPOCH)))
            }
            Stored::Duration(length) => (DataType::Duration(unit), microseconds(length)),
            _ => (DataType::Utf8, None),
        };
        let is_alike = bits.is_some() && self.kind.as_ref().is_none_or(|known| *known == kind);
        self.kind = Some(if is_alike { kind } else { DataType::Utf8 });
        self.are_integers =
            self.are_integers && text.parse::<i64>().is_ok_and(|whole| whole.to_string() == text);
        (Some(text).filter(|text| !text.is_empty()), bits)
    }

    fn final_type(&self) -> DataType {
        match &self.kind {
            Some(DataType::Utf8) if self.are_integers => DataType::Int64,
            kind => kind.clone().unwrap_or(DataType::Utf8),
        }
    }

    fn final_cells(&self, texts: &ArrayRef, bits: &ArrayRef) -> Result<ArrayRef, ArrowError> {
        match self.final_type() {
            kind @ (DataType::Utf8 | DataType::Int64) => cast(texts, &kind),
            DataType::Float64 => Ok(Arc::new(
                bits.as_primitive::<Int64Type>()
                    .unary::<_, Float64Type>(|bits| f64::from_bits(bits as u64)),
            )),
            kind => cast(bits, &kind),
        }
    }
}

impl<'a> Inferred<'a> {
    pub(super) fn new(output: Output<'a>, form: &Form, added: Vec<Field>) -> Result<Self, Error> {
        let column = |(name, role): (&String, &Option<Role>)| Column {
            name: name.clone(),
            kind: None,
            are_integers: *role == Some(Role::Number),
        };
        let columns = form.names.iter().zip(&form.roles).map(column).collect();
        let own = form.names.iter().flat_map(|name| {
            [DataType::Utf8, DataType::Int64].map(|kind| Field::new(name, kind, true))
        });
        let spooled = Arc::new(Schema::new(own.chain(added.iter().cloned()).collect::<Vec<_>>()));
        let spool = StreamWriter::try_new(SpooledTempFile::new(SPOOLED_BYTES), &spooled)
            .map_err(no_temporary_room)?;
        Ok(Self { output, columns, added, spool, spooled })
    }
}

impl Sink for Inferred<'_> {
    fn write(
        &mut self,
        form: &Form,
        batch: &Batch,
        added: &[(String, Added)],
    ) -> Result<(), Error> {
        let mut arrays: Vec<ArrayRef> = Vec::new();
        for (position, column) in self.columns.iter_mut().enumerate() {
            let cells =
                (0..batch.inputs().rows()).map(|row| column.add(form.cell(batch, row, position)));
            let (texts, bits): (Vec<_>, Vec<_>) = cells.unzip();
            arrays.extend([
                Arc::new(StringArray::from(texts)) as ArrayRef,
                Arc::new(Int64Array::from(bits)),
            ]);
        }
        arrays.extend(added.iter().map(|(_, cells)| array(cells)));
        let rows = RecordBatch::try_new(self.spooled.clone(), arrays).map_err(failure)?;
        self.spool.write(&rows).map_err(no_temporary_room)
    }

    fn finish(self: Box<Self>) -> Result<(), Error> {
        let Self { output, columns, added, spool, .. } = *self;
        let mut spool = spool.into_inner().map_err(no_temporary_room)?;
        spool.rewind()?;
        let own = columns.iter().map(|column| Field::new(&column.name, column.final_type(), true));
        let schema = Arc::new(Schema::new(own.chain(added).collect::<Vec<_>>()));
        let copy = || -> parquet::errors::Result<()> {
            let mut writer = ArrowWriter::try_new(
                output,
                schema.clone(),
                Some(properties(schema.fields().iter().map(AsRef::as_ref)).build()),
            )?;
            for rows in StreamReader::try_new(spool, None)? {
                let rows = rows?;
                let (own, added) = rows.columns().split_at(2 * columns.len());
                let own = columns
                    .iter()
                    .zip(own.chunks(2))
                    .map(|(column, pair)| column.final_cells(&pair[0], &pair[1]));
                let arrays = own.chain(added.iter().cloned().map(Ok)).collect::<Result<_, _>>()?;
                writer.write(&RecordBatch::try_new(schema.clone(), arrays)?)?;
                if writer.in_progress_size() > GROUP_BYTES {
                    writer.flush()?;
                }
            }
            writer.close().map(drop)
        };
        copy().map_err(failure)
    }
}
