//! Reading a table for training.

use anyhow::{Result, bail, ensure};
use quasinorm::{Column, Encoding, Regressor, Schema};

use super::names::is_identifier;
use super::roles::{Cast, Roles};
use super::tally::{Tally, Verdict};
use super::totals::Totals;
use super::{MAX_VALUES, Record, Table};
use crate::text::{counted, listed, quoted};

/// A table as numbers.
pub(crate) struct Training {
    pub(crate) schema: Schema,
    /// The encoded inputs, column by column.
    pub(crate) inputs: Vec<f64>,
    /// The labels, row by row.
    pub(crate) labels: Vec<f64>,
    pub(crate) weights: Option<Vec<f64>>,
    /// Each row's line in the file.
    pub(crate) lines: Vec<u64>,
    /// The rows left out for want of a label.
    pub(crate) unlabelled: usize,
    /// The row of each missing input that was filled in.
    pub(crate) filled: Vec<usize>,
    /// The columns that are not used.
    pub(crate) left_out: Vec<String>,
}

impl Training {
    pub(crate) fn read(table: &mut Table, roles: &Roles) -> Result<Self> {
        let Cast { inputs, targets, dropped, categorical, kept, weights: weight_column } =
            roles.cast(table)?;
        let mut tallies: Vec<Tally> = inputs
            .iter()
            .map(|&column| Tally::new(column, categorical.contains(&column)))
            .collect();
        let (mut labels, mut weights, mut lines, mut unlabelled) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        let (mut record, mut totals) = (Record::default(), Totals::default());
        while table.read(&mut record)? {
            for &target in &targets {
                labels.extend(
                    table
                        .number(&record, target)
                        .map_err(|error| error.context("in the target, which --target chooses"))?,
                );
            }
            if labels.len() < (lines.len() + 1) * targets.len() {
                labels.truncate(lines.len() * targets.len());
                unlabelled += 1;
                continue;
            }
            if totals.take(&record, labels[labels.len() - 1]) {
                labels.truncate(lines.len() * targets.len());
                continue;
            }
            if let Some(column) = weight_column {
                let Some(weight) = table.number(&record, column)?.filter(|&weight| weight >= 0.0)
                else {
                    bail!("line {}: a weight must be a number of at least 0", record.line)
                };
                weights.push(weight);
            }
            lines.push(record.line);
            ensure!(
                lines.len() * tallies.len() <= MAX_VALUES,
                "the table is over the limit of {MAX_VALUES} values; fit a sample of it"
            );
            tallies.iter_mut().try_for_each(|tally| tally.add(table, &record))?;
        }
        let needed = Regressor::MIN_ROWS;
        ensure!(
            lines.len() >= needed,
            "a fit needs at least {needed} rows with a label in {} (the --target), and there are {}",
            listed(targets.iter().map(|&target| &table.names[target])),
            lines.len()
        );
        if !totals.lines.is_empty() {
            table
                .notes
                .push(format!("the totals on these lines are left out: {}", listed(&totals.lines)));
        }

        let mut schema = Schema::new(
            Vec::new(),
            targets.iter().map(|&target| table.names[target].clone()).collect(),
        );
        (schema.missing, schema.unnamed_columns) =
            (table.missing.clone(), table.header.is_none().then_some(table.names.len()));
        let left_out = dropped.iter().map(|&column| table.names[column].clone()).collect();
        let weights = weight_column.map(|_| weights);
        let mut training = Self {
            schema,
            inputs: Vec::new(),
            labels,
            weights,
            lines,
            unlabelled,
            filled: Vec::new(),
            left_out,
        };
        let is_only_input = tallies.len() == 1;
        for tally in tallies {
            let is_kept = is_only_input || kept.contains(&tally.column);
            training.take(table, tally, is_kept)?;
        }
        ensure!(
            !training.inputs.is_empty(),
            "no column is left to predict from: {}",
            table.notes.join("; ")
        );
        Ok(training)
    }

    /// Encodes one column, or leaves it out.
    fn take(&mut self, table: &mut Table, tally: Tally, is_kept: bool) -> Result<()> {
        let name = table.names[tally.column].clone();
        let may_be_id =
            !is_kept && (is_identifier(&name) || (tally.column == 0 && table.has_row_names));
        let mut note = |text: String| table.notes.push(format!("{} {text}", quoted(&name)));
        let encoding = match tally.verdict(&name, may_be_id)? {
            Verdict::Use(encoding) => encoding,
            Verdict::LeaveOut(reason) => {
                note(format!("is left out: {reason}"));
                self.left_out.push(name);
                return Ok(());
            }
        };

        let rows = self.lines.len();
        let column = Column::new(&name, encoding);
        let width = self.inputs.len() / rows + column.width();
        ensure!(
            width <= Regressor::MAX_INPUTS,
            "with the categories of {}, the table is over the limit of {} inputs; --drop it",
            quoted(&name),
            Regressor::MAX_INPUTS
        );
        ensure!(
            width * rows <= MAX_VALUES,
            "with the categories of {}, the table is over the limit of {MAX_VALUES} values; --drop it",
            quoted(&name)
        );
        let is_tick = matches!(&column.encoding, Encoding::Categories(only) if only.len() == 1);
        let gaps = if is_tick { &[] } else { &tally.gaps[..] };
        let missing = gaps.len();
        self.filled.extend(gaps);
        match &column.encoding {
            Encoding::Categories(categories) => {
                let names = listed(categories.iter().map(|(name, _)| name));
                note(match categories.len() {
                    1 => format!("is encoded as {names} or not"),
                    count => format!("is encoded as {count} categories: {names}"),
                });
                let cells = tally.categories();
                for (category, share) in categories {
                    self.inputs.extend(cells.iter().map(|cell| {
                        cell.as_ref().map_or(*share, |cell| f64::from(cell == category))
                    }));
                }
            }
            Encoding::Number(fill) | Encoding::Date(fill) => self.inputs.extend(
                tally.values.iter().map(|&value| if value.is_nan() { *fill } else { value }),
            ),
            _ => unreachable!("a verdict has no other encoding"),
        }
        if matches!(column.encoding, Encoding::Date(_)) {
            note("holds dates, which are converted to days".into());
        }
        if missing > 0 {
            note(format!("has {}, filled in", counted(missing, "missing cell")));
        }
        self.schema.inputs.push(column);
        Ok(())
    }
}
