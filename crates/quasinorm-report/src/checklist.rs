//! What a reviewer should check: a review's flagged cells, worst first, with runs and groups as one entry.

use std::collections::{BTreeMap, HashMap};

use quasinorm::{Decision, Schema, Value, Values};
use quasinorm_table::{Added, Batch, Checklist, Entry, UNUSUAL_INPUTS};

use crate::cause::UNREADABLE;
use crate::groups::{self, RUN};
use crate::text::rounded;

/// Nobody checks more entries by hand. The rest are in the first sheet.
const MOST_ENTRIES: usize = 10_000;

/// The ids and the inputs that fit on a screen beside the rest.
pub(crate) const MOST_IDS: usize = 2;
pub(crate) const MOST_INPUTS: usize = 5;

/// Gathers a [`Checklist`] from a review's batches.
#[derive(Clone, Debug, Default)]
pub struct ToCheck {
    targets: Vec<String>,
    /// The columns that identify a row, and those that help to judge it.
    ids: Vec<String>,
    inputs: Vec<String>,
    /// The words of each known group, and the group of each target's lines.
    group_words: Vec<String>,
    group_of: HashMap<(usize, u64), usize>,
    suspects: Vec<Suspect>,
    rows: usize,
}

#[derive(Clone, Debug)]
struct Suspect {
    target: usize,
    row: usize,
    line: u64,
    score: f64,
    group: Option<usize>,
    /// Those of the mildest suspects are dropped, to bound the memory.
    cells: Option<Box<Cells>>,
}

#[derive(Clone, Debug)]
struct Cells {
    ids: Vec<Option<Value>>,
    /// The label, the prediction and the suggestion.
    figures: [Option<Value>; 3],
    cause: Option<Value>,
    inputs: Vec<Option<Value>>,
}

impl ToCheck {
    /// For the review of these `targets`. An entry shows its row's cells in the `ids` and the `inputs`.
    pub fn new(targets: Vec<String>, ids: Vec<String>, inputs: Vec<String>) -> Self {
        Self { targets, ids, inputs, ..Self::default() }
    }

    /// For a model's review of a table with these columns. Those that it does not use may identify the rows.
    pub fn of_new_rows<'a>(schema: &Schema, names: impl Iterator<Item = &'a String>) -> Self {
        let inputs: Vec<String> = schema.inputs.iter().map(|input| input.name.clone()).collect();
        let unused = names.filter(|name| !inputs.contains(name) && !schema.targets.contains(name));
        let ids = unused.take(MOST_IDS).cloned().collect();
        Self::new(schema.targets.clone(), ids, inputs.into_iter().take(MOST_INPUTS).collect())
    }

    /// Makes these lines of a target one entry, whether they are flagged or not.
    pub(crate) fn gather(
        &mut self,
        target: usize,
        words: String,
        lines: impl Iterator<Item = u64>,
    ) {
        let group = self.group_words.len();
        self.group_of.extend(lines.map(|line| ((target, line), group)));
        self.group_words.push(words);
    }

    /// Takes the next rows, with their review's columns. A label that has been decided on is left out.
    pub fn add(&mut self, batch: &Batch, review: &[(String, Added)]) {
        let review: HashMap<&str, &Added> =
            review.iter().map(|(name, cells)| (name.as_str(), cells)).collect();
        let (rows, labels) = (batch.inputs().rows(), batch.labels().unwrap_or_default());
        for (target, name) in self.targets.iter().enumerate() {
            let [flagged, score, predicted, suggested, cause, decision] =
                ["_flagged", "_score", "_predicted", "_suggested", "_cause", Decision::ENDING]
                    .map(|ending| review.get(format!("{name}{ending}").as_str()));
            for row in 0..rows {
                let of = |column: Option<&&Added>| column?.get(row);
                let line = batch.inputs().line(row).unwrap_or_default();
                let group = self.group_of.get(&(target, line)).copied();
                let is_flagged = of(flagged) == Some(Value::Number(1.0));
                if of(decision).is_some() || !is_flagged && group.is_none() {
                    continue;
                }
                let own = |name: &String| {
                    let values = labels.column(name).or(batch.inputs().column(name));
                    let numbers = values.filter(|values| matches!(values, Values::Numbers(_)));
                    numbers.and_then(|numbers| numbers.get(row)).or_else(|| text(batch, row, name))
                };
                let cells = Cells {
                    ids: self.ids.iter().map(|name| text(batch, row, name)).collect(),
                    figures: [
                        own(name).map(as_typed),
                        of(predicted).map(shorter),
                        of(suggested).map(as_typed),
                    ],
                    cause: with_unreadable_input(of(cause), of(review.get(UNUSUAL_INPUTS))),
                    inputs: self.inputs.iter().map(|name| own(name).map(as_typed)).collect(),
                };
                // An unreadable label has no score, and is surely wrong.
                let score =
                    if let Some(Value::Number(score)) = of(score) { score } else { f64::INFINITY };
                let (row, cells) = (self.rows + row, Some(Box::new(cells)));
                self.suspects.push(Suspect { target, row, line, score, group, cells });
            }
        }
        self.rows += rows;
        self.drop_the_mildest();
    }

    /// Puts the worst first, and keeps the cells of those that can be shown: the worst of each group too.
    fn drop_the_mildest(&mut self) {
        self.suspects.sort_by(|a, b| b.score.total_cmp(&a.score));
        let (mut is_shown, mut places) = (vec![false; self.group_words.len()], MOST_ENTRIES);
        for suspect in &mut self.suspects {
            match suspect.group {
                Some(group) if !is_shown[group] => is_shown[group] = true,
                None if places > 0 => places -= 1,
                _ => suspect.cells = None,
            }
        }
    }

    /// Makes a group of each run of a target's other suspects.
    fn gather_runs(&mut self, target: usize) {
        let own =
            self.suspects.iter_mut().filter(|own| own.target == target && own.group.is_none());
        let mut by_row: BTreeMap<usize, &mut Suspect> = own.map(|own| (own.row, own)).collect();
        let rows: Vec<usize> = by_row.keys().copied().collect();
        for run in groups::runs(&rows, self.rows) {
            for (_, suspect) in by_row.range_mut(run[0]..=run[run.len() - 1]) {
                suspect.group = Some(self.group_words.len());
            }
            self.group_words.push(RUN.into());
        }
    }

    /// The list. A group shows its worst row as an example.
    pub fn finish(mut self) -> Checklist {
        (0..self.targets.len()).for_each(|target| self.gather_runs(target));
        let mut members = vec![Vec::new(); self.group_words.len()];
        for suspect in &self.suspects {
            suspect.group.into_iter().for_each(|group| members[group].push(suspect.line));
        }
        let has_groups = members.iter().any(|lines| !lines.is_empty());
        let has_one_target = self.targets.len() == 1;
        let mut entries = Vec::new();
        for Suspect { target, line, group, cells, .. } in self.suspects {
            let mut lines = group.map_or(vec![line], |group| std::mem::take(&mut members[group]));
            lines.sort_unstable();
            let (Some(cells), &[first, ..], &[.., last]) = (cells, &lines[..], &lines[..]) else {
                continue;
            };
            let cause = match group {
                Some(group) => Some(Value::Text(format!(
                    "{}, in lines {first} to {last}",
                    self.group_words[group]
                ))),
                None => cells.cause,
            };
            let target = self.targets[target].clone();
            let cells = (has_groups.then_some(Some(Value::Number(lines.len() as f64))).into_iter())
                .chain([Some(Value::Number(line as f64))])
                .chain(cells.ids)
                .chain((!has_one_target).then(|| Some(Value::Text(target.clone()))))
                .chain(cells.figures)
                .chain([cause])
                .chain(cells.inputs);
            entries.push(Entry { cells: cells.collect(), target, lines });
        }
        let label =
            if has_one_target { vec![self.targets[0].as_str()] } else { vec!["column", "value"] };
        let headings = (has_groups.then_some("rows").into_iter().chain(["line"]))
            .chain(self.ids.iter().map(String::as_str))
            .chain(label)
            .chain(["predicted", "suggested", "cause"]);
        let mut headings: Vec<String> = headings.map(String::from).collect();
        let before_decision = headings.len();
        headings.extend(self.inputs);
        Checklist { headings, before_decision, entries }
    }
}

/// A bare "unreadable" would accuse the label, so the row's `unusual` inputs take its place if they hold that cell.
fn with_unreadable_input(cause: Option<Value>, unusual: Option<Value>) -> Option<Value> {
    let has_it = matches!(&unusual, Some(Value::Text(inputs)) if inputs.contains(&format!("({UNREADABLE})")));
    if has_it && cause == Some(Value::Text(UNREADABLE.into())) { unusual } else { cause }
}

fn text(batch: &Batch, row: usize, name: &str) -> Option<Value> {
    let cell = batch.cell(row, batch.column(name)?).filter(|cell| !cell.is_empty())?;
    Some(Value::Text(cell.into()))
}

fn shorter(value: Value) -> Value {
    rewritten(value, rounded)
}

fn as_typed(value: Value) -> Value {
    rewritten(value, crate::text::as_typed)
}

fn rewritten(value: Value, write: fn(f64) -> String) -> Value {
    match value {
        Value::Number(number) => Value::Number(write(number).parse().unwrap_or(number)),
        text => text,
    }
}
