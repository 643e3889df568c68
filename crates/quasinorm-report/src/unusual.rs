//! New rows for which a model's claims do not hold.

use std::collections::{BTreeMap, BTreeSet};

use quasinorm::{Frame, Model, Schema, Unusual};
use quasinorm_table::message;
use quasinorm_table::message::{Message, Part, counted, listed, quoted};
use quasinorm_table::{Added, Batch, UNUSUAL_INPUTS, Unreadable};

use crate::Error;
use crate::cause::UNREADABLE;

/// A warning, if the model's training rows were too few for an interval of this coverage.
pub fn coverage_warning(model: &Model, coverage: f64) -> Option<Message> {
    let supported = model.greatest_coverage().filter(|&supported| supported < coverage)?;
    let supported = (1000.0 * supported).floor() / 1000.0;
    Some(message![
        "the model was fitted to too few rows for figures so far into the tails: they support ",
        format!("an interval of {supported:.3} at most, and anything beyond its bounds is a guess")
    ])
}

/// A warning, if far more of a target's new labels are flagged than in training, where that was this
/// share if it is known. The model is then more likely at fault.
pub fn misfit_warning(
    target: &str,
    flagged: usize,
    labelled: usize,
    in_training: Option<f64>,
) -> Option<Message> {
    /// Fewer may be most of a handful of rows by chance.
    const LEAST_FLAGGED: usize = 5;
    /// The share of the rows that a bad batch may have wrong beyond the training rows'.
    const MOST_EXCESS: f64 = 0.25;
    let most = in_training.unwrap_or(MOST_EXCESS) + MOST_EXCESS;
    (flagged >= LEAST_FLAGGED && flagged as f64 > most * labelled as f64).then(|| {
        message![
            "the model of ",
            quoted(target),
            format!(" does not fit this batch: {flagged} of its {labelled} rows are far from their predictions"),
            ", so a flag says little of a label. Check the units and the source, or fit these rows"
        ]
    })
}

/// The batch's [`Model::unusual_inputs`]. A row of totals has none.
pub fn unusual_in(model: &Model, batch: &Batch) -> Result<Vec<Vec<Unusual>>, Error> {
    let mut unusual = model.unusual_inputs(batch.inputs())?;
    unusual
        .iter_mut()
        .enumerate()
        .filter(|(row, _)| batch.is_total(*row))
        .for_each(|(_, own)| own.clear());
    Ok(unusual)
}

/// The column `unusual_inputs`, from each row's unusual inputs and the cells that could not be read.
pub fn unusual_inputs(
    schema: &Schema,
    unusual: &[Vec<Unusual>],
    unreadable: &[Unreadable],
) -> (String, Added) {
    let kind = |unusual: &Unusual| match *unusual {
        Unusual::Outside(column) => Some((column, "outside the training data")),
        Unusual::Unseen(column) => Some((column, "unseen")),
        Unusual::Missing(column) => Some((column, "missing")),
        _ => None,
    };
    let mut rows: Vec<BTreeMap<usize, &str>> =
        unusual.iter().map(|row| row.iter().filter_map(kind).collect()).collect();
    for cell in unreadable {
        if let Unreadable::Input { row, input } = *cell
            && let Some(own) = rows.get_mut(row)
        {
            own.insert(input, UNREADABLE);
        }
    }
    let phrase = |(&column, kind): (&usize, &&str)| {
        Some(format!("{} ({kind})", schema.inputs.get(column)?.name))
    };
    let cell =
        |row: &BTreeMap<usize, &str>| row.iter().filter_map(phrase).collect::<Vec<_>>().join("; ");
    (UNUSUAL_INPUTS.into(), Added::Texts(rows.iter().map(cell).collect()))
}

/// A count of the new rows that have unusual inputs.
#[derive(Clone, Debug, Default)]
pub struct UnusualRows {
    rows: usize,
    outside_rows: usize,
    first_outside_line: Option<u64>,
    outside_columns: BTreeSet<usize>,
}

impl UnusualRows {
    /// Counts more rows, given their [`Model::unusual_inputs`].
    pub fn count(&mut self, inputs: &Frame, unusual: &[Vec<Unusual>]) {
        for (row, unusual) in unusual.iter().enumerate() {
            self.rows += usize::from(!unusual.is_empty());
            let outside = |unusual: &Unusual| {
                if let Unusual::Outside(column) = *unusual { Some(column) } else { None }
            };
            let columns: Vec<usize> = unusual.iter().filter_map(outside).collect();
            if !columns.is_empty() {
                self.outside_rows += 1;
                self.first_outside_line = self.first_outside_line.or(inputs.line(row));
                self.outside_columns.extend(columns);
            }
        }
    }

    /// The rows with an input that is outside the training data, unseen or missing.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// A warning, if any row lies outside the training data.
    pub fn warning(&self, schema: &Schema) -> Option<Message> {
        let names = self.outside_columns.iter().filter_map(|&column| schema.inputs.get(column));
        Some(message![
            "outside the training data in ",
            listed(names.map(|column| &column.name)),
            format!(": {} (first on ", counted(self.outside_rows, "row")),
            Part::Line(self.first_outside_line?),
            "). The expected error and the intervals do not hold there"
        ])
    }
}
