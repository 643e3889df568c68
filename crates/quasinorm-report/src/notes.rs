//! What the libraries found, in words, with the flag that settles each matter.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};

use quasinorm::{Diagnosis, Finding, Fit, Note};
use quasinorm_table::Training;

use crate::in_python_words;
use crate::text::{counted, listed, quoted};

/// A model whose error is above this share of a constant's gets a note.
const HARDLY_BETTER: f64 = 0.95;
/// Fewer copies than this share of the rows change no figure, and get no note.
const NOTABLE_COPIES: f64 = 0.02;

/// What a note is about. Notes of one kind are told as one, unless all are asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// How a column was read, where nothing is amiss.
    Routine,
    /// A note that already covers all the cases of its kind.
    Complete,
    InputPlaceholder,
    OfLabels(Discriminant<Finding>),
    WeakModel,
    MissingInput,
}

/// The notes of a fit: those on the table, and then each target's.
#[derive(Debug)]
pub(crate) struct Notes(Vec<(Kind, String)>);

impl Notes {
    pub(crate) fn of_fit(training: &Training, fit: &Fit) -> Self {
        let mut notes = Vec::new();
        for note in &training.notes {
            let kind = if note.is_routine() { Kind::Routine } else { Kind::Complete };
            notes.push((kind, note.to_string()));
        }
        let columns = of_columns(training.inputs.names(), &fit.notes);
        notes.extend(columns.into_iter().map(|note| (Kind::Complete, note)));
        notes.extend(of_table(training, &fit.findings));
        for (name, diagnosis) in training.labels.names().iter().zip(&fit.targets) {
            notes.extend(of_target(training, &quoted(name), diagnosis));
        }
        // A note that names no target may come from several.
        let mut seen = HashSet::new();
        notes.retain(|(_, text)| seen.insert(text.clone()));
        Self(notes)
    }

    pub(crate) fn in_python_words(self) -> Self {
        Self(self.0.into_iter().map(|(kind, text)| (kind, in_python_words(&text))).collect())
    }

    pub(crate) fn all(&self) -> Vec<String> {
        self.0.iter().map(|(_, text)| text.clone()).collect()
    }

    pub(crate) fn routine(&self) -> Vec<String> {
        self.of_kind(Kind::Routine).cloned().collect()
    }

    /// The first note of each kind that is not routine, with a count of the others. `all` is where those are.
    pub(crate) fn one_of_each_kind(&self, all: &str) -> Vec<String> {
        let mut told = vec![Kind::Routine];
        let mut notes = Vec::new();
        for (kind, text) in &self.0 {
            if *kind == Kind::Complete {
                notes.push(text.clone());
            } else if !told.contains(kind) {
                told.push(*kind);
                notes.push(match self.of_kind(*kind).count() - 1 {
                    0 => text.clone(),
                    others => format!("{text} (and {others} more like it; see {all})"),
                });
            }
        }
        notes
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &String> {
        self.0.iter().filter(move |note| note.0 == kind).map(|note| &note.1)
    }
}

/// Whether the latest rows have shifted. The expected error then allows for theirs, and is no
/// longer that of the sound rows.
pub(crate) fn has_shifted(diagnosis: &Diagnosis) -> bool {
    diagnosis.findings.iter().any(|finding| matches!(finding, Finding::LateShift { .. }))
}

fn of_columns(names: &[String], found: &[Note]) -> Vec<String> {
    let (mut constant, mut repeated, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    for note in found {
        match *note {
            Note::ConstantInput(column) => constant.push(&names[column]),
            Note::RepeatedInput(column, twin) => repeated.push((&names[column], &names[twin])),
            Note::MoreInputsThanRows => notes.push(
                "there are more input columns than rows, so the fit is a cautious one".into(),
            ),
            Note::WildRows(count) => notes.push(format!(
                "{} with an input far beyond all the others left out of training",
                counted(count, "row")
            )),
            other => notes.push(format!("{other:?}")),
        }
    }
    match constant[..] {
        [] => {}
        [name] => notes.push(format!("{} is constant, and is ignored", quoted(name))),
        _ => notes.push(format!(
            "{} columns are constant, and are ignored: {}",
            constant.len(),
            listed(constant)
        )),
    }
    match repeated[..] {
        [] => {}
        [(name, twin)] => {
            notes.push(format!("{} is identical to {}, and is ignored", quoted(name), quoted(twin)))
        }
        _ => notes.push(format!(
            "{} columns repeat earlier ones, and are ignored: {}",
            repeated.len(),
            listed(repeated.iter().map(|pair| pair.0))
        )),
    }
    notes
}

fn of_table(training: &Training, findings: &[Finding]) -> Vec<(Kind, String)> {
    let mut notes = Vec::new();
    // Each value, with its columns and its cells.
    let mut placeholders: Vec<(f64, Vec<&String>, usize)> = Vec::new();
    for finding in findings {
        match *finding {
            Finding::InputPlaceholder { column, value, rows, .. } => {
                let name = &training.inputs.names()[column];
                match placeholders.iter_mut().find(|known| known.0 == value) {
                    Some((_, names, cells)) => {
                        names.push(name);
                        *cells += rows;
                    }
                    None => placeholders.push((value, vec![name], rows)),
                }
            }
            Finding::RepeatedRows { rows, .. } if (rows as f64) < NOTABLE_COPIES * training.inputs.rows() as f64 => {}
            Finding::RepeatedRows { rows, .. } => notes.push(format!("repeats of earlier rows: {rows}. Each was held out together with its copies, so the error is for rows that repeat none")),
            Finding::FewUnits { effective_units, .. } => notes.push(format!(
                "the held-out rows are worth only {}, so the expected error and the intervals are rough",
                counted(effective_units.round() as usize, if training.group.is_some() { "equal group" } else { "independent row" })
            )),
            Finding::ConcentratedWeights { effective_rows, lowered, .. } => notes.push(format!(
                "few rows carry the weight: the table was worth only {effective_rows:.1} equal rows, so the weights of {} were lowered",
                counted(lowered, "row")
            )),
            other => notes.push(format!("{other:?}")),
        }
    }
    let mut notes: Vec<_> = notes.into_iter().map(|note| (Kind::Complete, note)).collect();
    for (value, names, cells) in placeholders {
        notes.push((Kind::InputPlaceholder, format!(
            "{value} stands far from the other values of {} in {}, and is read as missing; confirm that with --missing {value}, or give --valid {value} if it is real",
            listed(names),
            counted(cells, "cell")
        )));
    }
    notes
}

fn of_target(training: &Training, name: &str, diagnosis: &Diagnosis) -> Vec<(Kind, String)> {
    let column = |column: usize| &training.inputs.names()[column];
    let in_words = |finding: &Finding| {
        match *finding {
        Finding::RealValue { value, rows, .. } => format!("{name} is {value} in {rows} rows, which is taken as real; give --missing {value} if it stands for no reading"),
        Finding::Placeholder { value, rows, .. } => format!(
            "{name} is {value} in {rows} rows that their inputs do not explain, so it is taken as a placeholder; give --valid {value} if it is real, or --missing {value} to leave those rows out"
        ),
        Finding::StuckRun { value, rows, first_row, .. } => format!(
            "{name} stays at {value} for {rows} rows from line {}, against their inputs, so it is taken as stuck; give --valid {value} if it is real",
            training.inputs.line(first_row).unwrap_or_default()
        ),
        Finding::LateShift { rows, first_row, .. } => format!(
            "the latest {rows} rows of {name}, from line {}, nearly all err on one side. The expected error is theirs, and the intervals do not allow for it. If things have changed, fit those rows alone; if they are faulty, remove them",
            training.inputs.line(first_row).unwrap_or_default()
        ),
        Finding::Clustered { column: index, .. } => format!(
            "rows with the same {0} err alike. If new rows will have a new one, the error is understated: give --group {0}",
            quoted(column(index))
        ),
        Finding::Sequential { column: Some(index), .. } => format!(
            "rows that are close in {0} err alike. If new rows will come later, the error is understated: give --time {0}",
            quoted(column(index))
        ),
        Finding::Sequential { column: None, .. } => {
            "neighbouring rows err alike. If new rows will come later or from other groups, the error may be understated: give --time or --group with a column that says so".into()
        }
        other => format!("{other:?}"),
    }
    };
    let of_finding = |finding| (Kind::OfLabels(discriminant(finding)), in_words(finding));
    let mut notes: Vec<_> = diagnosis.findings.iter().map(of_finding).collect();
    let Diagnosis { expected_error, constant_error, .. } = *diagnosis;
    if expected_error >= HARDLY_BETTER * constant_error && !has_shifted(diagnosis) {
        let how = if expected_error >= constant_error { "no" } else { "hardly" };
        let note = format!(
            "on the rows that look sound, the model of {name} is {how} better than a constant"
        );
        notes.push((Kind::WeakModel, note));
    }
    let excused = diagnosis.outliers.iter().filter(|&&row| training.has_missing_cell(row)).count();
    if excused > 0 {
        let rows = counted(excused, "flagged row");
        let note =
            format!("a missing input, and not the label, may be at fault in {rows} of {name}");
        notes.push((Kind::MissingInput, note));
    }
    notes
}
