//! Reading a table for training.

use anyhow::{Result, bail, ensure};
use quasinorm::{Column, Encoding, Regressor, Schema};

use super::names::is_identifier;
use super::tally::{Tally, Verdict};
use super::totals::Totals;
use super::{MAX_VALUES, Record, Table};
use crate::text::{counted, listed, quoted};

/// The flags that say what the columns are for.
#[derive(clap::Args, Default)]
pub(crate) struct Roles {
    /// The column to predict; may be repeated [default: the last]
    #[arg(long, short, value_name = "NAME")]
    target: Vec<String>,
    /// A column to leave out; may be repeated
    #[arg(long, value_name = "NAME")]
    drop: Vec<String>,
    /// A column to treat as categories, even if it holds numbers; may be repeated
    #[arg(long, value_name = "NAME")]
    categorical: Vec<String>,
    /// A column of numbers to use, even if it looks like an id; may be repeated
    #[arg(long, value_name = "NAME")]
    keep: Vec<String>,
    /// A column of row weights
    #[arg(long, value_name = "NAME")]
    weights: Option<String>,
}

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
        let find = |names: &[String]| {
            names.iter().map(|name| table.find(name)).collect::<Result<Vec<usize>>>()
        };
        let (mut targets, dropped, categorical) =
            (find(&roles.target)?, find(&roles.drop)?, find(&roles.categorical)?);
        let kept = find(&roles.keep)?;
        let weight_column = find(roles.weights.as_slice())?.pop();
        let mut free: Vec<usize> = (0..table.names.len())
            .filter(|j| !targets.contains(j) && !dropped.contains(j) && weight_column != Some(*j))
            .collect();
        if targets.is_empty() {
            targets.extend(free.pop());
            let is_unnamed = |&column: &usize| {
                table.header.is_some()
                    && table.names[column] == (column + 1).to_string()
                    && table.names[0] != "1"
            };
            ensure!(
                !targets.iter().any(is_unnamed),
                "the last column has no name; choose the column to predict with --target"
            );
        }
        for (index, target) in targets.iter().enumerate() {
            let is_taken = targets[..index].contains(target)
                || dropped.contains(target)
                || categorical.contains(target)
                || weight_column == Some(*target);
            ensure!(
                !is_taken,
                "{} is a target, so no other flag may name it",
                quoted(&table.names[*target])
            );
        }
        ensure!(
            !free.is_empty(),
            "the table has no column to predict from; is the --delimiter right?"
        );
        ensure!(
            free.len() <= Regressor::MAX_INPUTS,
            "the table is over the limit of {} input columns; --drop some",
            Regressor::MAX_INPUTS
        );

        let mut tallies: Vec<Tally> =
            free.iter().map(|&column| Tally::new(column, categorical.contains(&column))).collect();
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
