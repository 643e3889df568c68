//! Writing Parquet, from a Parquet table (`copied`) or from any other (`inferred`).

mod copied;
mod edited;
mod inferred;

use std::io;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float64Array, StringArray};
use arrow_schema::Field;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};

use super::{Output, Sink};
use crate::read::form::Form;
use crate::{Added, Error, Value};

/// What waits to be written stays in memory up to this size, so that a small table needs no temporary folder.
const SPOOLED_BYTES: usize = 256 << 10;

pub(super) fn sink<'a>(
    output: Output<'a>,
    form: &Form,
    added: &[(String, Added)],
) -> Result<Box<dyn Sink + 'a>, Error> {
    let field =
        |(name, cells): &(String, Added)| Field::new(name, array(cells).data_type().clone(), true);
    let added = added.iter().map(field).collect();
    Ok(match &form.dialect.dataset {
        Some(dataset) => Box::new(copied::Copied::new(output, dataset.clone(), form, added)?),
        None => Box::new(inferred::Inferred::new(output, form, added)?),
    })
}

fn array(cells: &Added) -> ArrayRef {
    match cells {
        Added::Numbers(numbers) => Arc::new(Float64Array::from_iter(
            numbers.iter().map(|&own| (!own.is_nan()).then_some(own)),
        )),
        Added::Decisions(cells) => Arc::new(StringArray::from_iter(
            cells.iter().map(|own| own.as_ref().map(Value::to_string)),
        )),
        Added::Truths(truths) => Arc::new(BooleanArray::from_iter(truths)),
        Added::Texts(texts) => Arc::new(StringArray::from_iter(
            texts.iter().map(|own| (!own.is_empty()).then_some(own)),
        )),
    }
}

/// How these columns are encoded. Floats seldom repeat enough to pay for a dictionary.
fn properties<'a>(columns: impl IntoIterator<Item = &'a Field>) -> WriterPropertiesBuilder {
    let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    for floats in columns.into_iter().filter(|field| field.data_type().is_floating()) {
        properties = properties.set_column_dictionary_enabled(floats.name().as_str().into(), false);
    }
    properties
}

/// Keeps the kind of an error of the output, such as a broken pipe.
fn failure(error: impl Into<ParquetError>) -> Error {
    match error.into() {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause).into()
        }
        other => io::Error::other(other).into(),
    }
}
