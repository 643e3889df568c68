//! Writing Parquet, with one row group for each batch.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type,
};
use parquet::errors::{ParquetError, Result as Outcome};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::Type;

use super::Sink;
use crate::read::whole::{Form, MICROSECONDS_A_DAY, Stored, Typed};
use crate::{Added, Batch, Error};

type Output<'a> = Box<dyn Write + Send + 'a>;

pub(super) struct Parquet<'a> {
    writer: SerializedFileWriter<Output<'a>>,
    types: Vec<Stored>,
}

/// Keeps the kind of an error of the output, such as a broken pipe.
fn failure(error: ParquetError) -> Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause).into()
        }
        other => io::Error::other(other).into(),
    }
}

fn field(name: &str, kind: Stored) -> Outcome<Arc<Type>> {
    let (physical, logical) = match kind {
        Stored::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        Stored::Number => (Physical::DOUBLE, None),
        Stored::Integer => (Physical::INT64, None),
        Stored::Truth => (Physical::BOOLEAN, None),
        Stored::Date => (Physical::INT32, Some(LogicalType::Date)),
        Stored::Timestamp | Stored::Instant => (
            Physical::INT64,
            Some(LogicalType::timestamp(kind == Stored::Instant, TimeUnit::MICROS)),
        ),
    };
    let builder =
        Type::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
    builder.with_logical_type(logical).build().map(Arc::new)
}

impl<'a> Parquet<'a> {
    pub(super) fn new(
        output: Output<'a>,
        form: Form,
        added: &[(String, Added)],
    ) -> Result<Self, Error> {
        let own = form.names.iter().zip(&form.types).map(|(name, &kind)| field(name, kind));
        let new = added.iter().map(|(name, cells)| match cells {
            Added::Numbers(_) => field(name, Stored::Number),
            Added::Truths(_) => field(name, Stored::Truth),
            Added::Texts(_) => field(name, Stored::Text),
        });
        let fields = own.chain(new).collect::<Outcome<_>>().map_err(failure)?;
        let schema =
            Type::group_type_builder("schema").with_fields(fields).build().map_err(failure)?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let writer = SerializedFileWriter::new(output, Arc::new(schema), Arc::new(properties))
            .map_err(failure)?;
        Ok(Self { writer, types: form.types })
    }

    fn write_group(&mut self, batch: &Batch, added: &[(String, Added)]) -> Outcome<()> {
        let mut group = self.writer.next_row_group()?;
        let rows = || 0..batch.inputs().rows();
        let text = |text: &str| (!text.is_empty()).then(|| ByteArray::from(text));
        for (column, &kind) in self.types.iter().enumerate() {
            let texts = || rows().map(|row| batch.text(row, column));
            let cells = || rows().map(|row| batch.typed(row, column, kind));
            let time = |cell| if let Typed::Timestamp(time) = cell { Some(time) } else { None };
            let number = |cell| if let Typed::Number(number) = cell { Some(number) } else { None };
            let truth = |cell| if let Typed::Truth(truth) = cell { Some(truth) } else { None };
            let day = |cell| Some(time(cell)?.div_euclid(MICROSECONDS_A_DAY) as i32);
            match kind {
                Stored::Text => write_column::<ByteArrayType>(&mut group, texts().map(text)),
                Stored::Integer => {
                    write_column::<Int64Type>(&mut group, texts().map(|text| text.parse().ok()))
                }
                Stored::Number => write_column::<DoubleType>(&mut group, cells().map(number)),
                Stored::Truth => write_column::<BoolType>(&mut group, cells().map(truth)),
                Stored::Date => write_column::<Int32Type>(&mut group, cells().map(day)),
                Stored::Timestamp | Stored::Instant => {
                    write_column::<Int64Type>(&mut group, cells().map(time))
                }
            }?;
        }
        for (_, cells) in added {
            match cells {
                Added::Numbers(numbers) => write_column::<DoubleType>(
                    &mut group,
                    numbers.iter().map(|&number| (!number.is_nan()).then_some(number)),
                ),
                Added::Truths(truths) => {
                    write_column::<BoolType>(&mut group, truths.iter().copied())
                }
                Added::Texts(texts) => {
                    write_column::<ByteArrayType>(&mut group, texts.iter().map(|cell| text(cell)))
                }
            }?;
        }
        group.close().map(drop)
    }
}

fn write_column<T: DataType>(
    group: &mut SerializedRowGroupWriter<'_, Output<'_>>,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Outcome<()> {
    let (mut values, mut is_present) = (Vec::new(), Vec::new());
    for cell in cells {
        is_present.push(i16::from(cell.is_some()));
        values.extend(cell);
    }
    let mut column = group.next_column()?.expect("the schema has a field for each column");
    column.typed::<T>().write_batch(&values, Some(&is_present), None)?;
    column.close()
}

impl Sink for Parquet<'_> {
    fn write(&mut self, batch: &Batch, added: &[(String, Added)]) -> Result<(), Error> {
        self.write_group(batch, added).map_err(failure)
    }

    fn finish(self: Box<Self>) -> Result<(), Error> {
        self.writer.close().map(drop).map_err(failure)
    }
}
