//! One of a Parquet table's own columns, with its edits.

use arrow_array::{Array, ArrayRef, StringArray};
use arrow_cast::cast;
use arrow_schema::DataType;
use arrow_select::interleave::interleave;

use super::failure;
use crate::message;
use crate::message::Part;
use crate::read::form::Form;
use crate::{Batch, Edit, Error, Value};

/// The batch's cells in one of the columns that are copied.
pub(super) fn array(form: &Form, batch: &Batch, column: usize) -> Result<ArrayRef, Error> {
    let mut sources: Vec<ArrayRef> = Vec::new();
    let mut picks = Vec::new();
    let mut block_source = None;
    for (row, record) in batch.records.iter().enumerate() {
        let Some((block, place)) = &record.place else { continue };
        let own = block.batch.column(form.copied[column]);
        if let Some(edit) = form.cell(batch, row, column).edit {
            picks.push((sources.len(), 0));
            sources.push(cell(edit, own.data_type(), &form.names[column])?);
            continue;
        }
        let source =
            block_source.filter(|&source: &usize| std::sync::Arc::ptr_eq(&sources[source], own));
        block_source = source.or(Some(sources.len()));
        sources.extend(source.is_none().then(|| own.clone()));
        picks.extend(block_source.map(|source| (source, *place)));
    }
    interleave(&sources.iter().map(AsRef::as_ref).collect::<Vec<_>>(), &picks).map_err(failure)
}

/// An edit's value in the column's type, which must hold it as it is.
fn cell(edit: &Edit, kind: &DataType, name: &str) -> Result<ArrayRef, Error> {
    let text = StringArray::from(vec![edit.new.as_ref().map(|_| edit.text.as_str())]);
    let is_kept = |typed: &ArrayRef| match edit.new {
        Some(Value::Number(number)) if kind.is_decimal() => {
            cast(typed, &DataType::Utf8).is_ok_and(|back| {
                arrow_array::cast::as_string_array(&back).value(0).parse() == Ok(number)
            })
        }
        _ => typed.logical_null_count() == text.null_count(),
    };
    let typed = if edit.new.is_none() {
        Ok(arrow_array::new_null_array(kind, 1))
    } else {
        cast(&text, kind)
    };
    typed.ok().filter(is_kept).ok_or_else(|| {
        let problem = message![
            format!("does not fit the column's type, {kind}; change the decision on "),
            Part::Line(edit.line),
            ", or write .csv"
        ];
        Error::BadCell { line: edit.line, column: name.into(), cell: edit.text.clone(), problem }
    })
}
