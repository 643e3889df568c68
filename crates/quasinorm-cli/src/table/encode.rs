//! Turning new rows into a model's inputs, as its training rows were.

use anyhow::{Context, Result, bail, ensure};
use quasinorm::{Column, Encoding, Matrix, Model, Schema};

use super::cell::Cell;
use super::{Record, Table};
use crate::text::{counted, quoted, tell};

/// A cell's category: `1`, `1.0` and `1,0` are the same one.
pub(super) fn category(cell: Cell, text: &str) -> String {
    if let Cell::Number(value) | Cell::Date(value) = cell {
        value.to_string()
    } else {
        text.to_owned()
    }
}

/// Streams a table in batches of encoded rows.
pub(crate) struct Encoder {
    pub(crate) table: Table,
    pub(crate) schema: Schema,
    sources: Vec<Source>,
    width: usize,
    /// The batch.
    pub(crate) records: Vec<Record>,
    inputs: Vec<f64>,
}

/// Where an input column stands in this table, and what it lacked.
struct Source {
    column: usize,
    missing: usize,
    /// The number of cells with an unseen category, and the first of them.
    unseen: Option<(usize, String)>,
}

/// The memory of one batch, roughly.
const BATCH_BYTES: usize = 4 << 20;

impl Encoder {
    pub(crate) fn new(mut table: Table, model: &Model) -> Result<Self> {
        let schema = model.schema().cloned().map_or_else(|| by_position(&table, model), Ok)?;
        table.missing.extend_from_slice(&schema.missing);
        if let Some(width) = schema.unnamed_columns.filter(|_| table.header.is_none()) {
            // Without names, the targets are either all in their places or all absent.
            let mut names: Vec<String> =
                (1..=width.min(super::MAX_COLUMNS)).map(|number| number.to_string()).collect();
            names.retain(|name| table.names.len() == width || !schema.targets.contains(name));
            ensure!(
                names.len() == table.names.len(),
                "it has {}, but the model was fitted to {width} without a header",
                counted(table.names.len(), "column")
            );
            table.names = names;
        }
        let mut sources: Vec<Source> = Vec::new();
        for Column { name, .. } in &schema.inputs {
            let column = table
                .find(name)
                .with_context(|| format!("the model needs the column {}", quoted(name)))?;
            let is_another_input = table.names[column] != *name
                && schema.inputs.iter().any(|input| input.name == table.names[column]);
            ensure!(
                !is_another_input,
                "the model needs the column {}, as well as {}",
                quoted(name),
                quoted(&table.names[column])
            );
            sources.push(Source { column, missing: 0, unseen: None });
        }
        Ok(Self {
            table,
            schema,
            sources,
            width: model.inputs(),
            records: Vec::new(),
            inputs: Vec::new(),
        })
    }

    /// Reads the next batch, and says whether it holds any rows.
    pub(crate) fn advance(&mut self) -> Result<bool> {
        self.records.clear();
        self.inputs.clear();
        let (mut record, mut size) = (Record::default(), 0);
        while size < BATCH_BYTES && self.table.read(&mut record)? {
            for (source, input) in self.sources.iter_mut().zip(&self.schema.inputs) {
                source.encode(&self.table, &record, &input.encoding, &mut self.inputs)?;
            }
            size += 200 + record.size() + 8 * self.width;
            self.records.push(record.clone());
        }
        Ok(!self.records.is_empty())
    }

    /// The batch's inputs.
    pub(crate) fn inputs(&self) -> Result<Matrix<'_>> {
        Ok(Matrix::row_major(&self.inputs, self.records.len(), self.width)?)
    }

    /// The batch's labels, row by row.
    pub(crate) fn labels(&self) -> Result<Vec<Option<f64>>> {
        let columns = self
            .schema
            .targets
            .iter()
            .map(|name| self.table.find(name).context("a score needs the labels"))
            .collect::<Result<Vec<_>>>()?;
        self.records
            .iter()
            .flat_map(|record| columns.iter().map(|&column| self.table.number(record, column)))
            .collect()
    }

    /// Tells what was skipped, filled in or unseen.
    pub(crate) fn tell_notes(&self) {
        self.table.notes.iter().for_each(|note| tell("note", note));
        for (source, input) in self.sources.iter().zip(&self.schema.inputs) {
            let name = quoted(&input.name);
            if source.missing > 0 {
                tell(
                    "note",
                    format_args!(
                        "{name} has {}, filled in",
                        counted(source.missing, "missing cell")
                    ),
                );
            }
            if let Some((count, first)) = &source.unseen {
                tell(
                    "warning",
                    format_args!(
                        "{name} has {} with a category unseen in training ({first}), treated as missing",
                        counted(*count, "cell")
                    ),
                );
            }
        }
    }
}

impl Source {
    fn encode(
        &mut self,
        table: &Table,
        record: &Record,
        encoding: &Encoding,
        inputs: &mut Vec<f64>,
    ) -> Result<()> {
        let (cell, text) = (table.cell(record, self.column)?, record.get(self.column));
        self.missing += usize::from(cell == Cell::Missing);
        match (encoding, cell) {
            (Encoding::Number(fill) | Encoding::Date(fill), Cell::Missing) => inputs.push(*fill),
            (Encoding::Number(_), Cell::Number(value)) | (Encoding::Date(_), Cell::Date(value)) => {
                inputs.push(value)
            }
            (Encoding::Categories(categories), _) => {
                let name = category(cell, text);
                let find = |is_same: fn(&str, &str) -> bool| {
                    categories.iter().position(|(known, _)| is_same(known, &name))
                };
                let own = find(str::eq)
                    .or_else(|| find(str::eq_ignore_ascii_case))
                    .filter(|_| cell != Cell::Missing);
                if own.is_none() && cell != Cell::Missing {
                    self.unseen
                        .get_or_insert_with(|| {
                            (0, format!("first {} on line {}", quoted(text), record.line))
                        })
                        .0 += 1;
                }
                inputs.extend(
                    categories.iter().enumerate().map(|(index, (_, share))| {
                        own.map_or(*share, |own| f64::from(own == index))
                    }),
                );
            }
            (Encoding::Date(_), _) => {
                bail!(table.stray(record, self.column, "a date such as 2024-01-31"))
            }
            _ => bail!(table.stray(record, self.column, "a number")),
        }
        Ok(())
    }
}

/// A model saved by the library knows no names: the table holds its inputs in order, and then perhaps its targets.
fn by_position(table: &Table, model: &Model) -> Result<Schema> {
    let (inputs, targets) = (model.inputs(), model.targets());
    ensure!(
        [inputs, inputs + targets].contains(&table.names.len()),
        "the model names no columns, so the table must have just its {}, in order",
        counted(inputs, "input")
    );
    let columns =
        table.names[..inputs].iter().map(|name| Column::new(name, Encoding::Number(f64::NAN)));
    let target = |index: usize| {
        table.names.get(inputs + index).cloned().unwrap_or_else(|| format!("y{}", index + 1))
    };
    Ok(Schema::new(columns.collect(), (0..targets).map(target).collect()))
}
