//! What the libraries found, in words, with the flag that settles each matter.

use quasinorm::{Diagnosis, Finding, Fit, Note};
use quasinorm_table::Training;

use crate::text::{counted, listed, quoted};

/// A model whose error is above this share of a constant's gets a note.
const HARDLY_BETTER: f64 = 0.95;
/// Fewer copies than this share of the rows change no figure, and get no note.
const NOTABLE_COPIES: f64 = 0.02;

/// The notes of a fit: one for each kind of oddity in the table, and then each target's.
pub(crate) fn of_fit(training: &Training, fit: &Fit) -> Vec<String> {
    let mut notes: Vec<String> = training.notes.iter().map(ToString::to_string).collect();
    notes.extend(of_columns(training.inputs.names(), &fit.notes));
    notes.extend(of_table(training, &fit.findings));
    for (name, diagnosis) in training.labels.names().iter().zip(&fit.targets) {
        for note in of_target(training, &quoted(name), diagnosis) {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    notes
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

fn of_table(training: &Training, findings: &[Finding]) -> Vec<String> {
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
    for (value, names, cells) in placeholders {
        notes.push(format!(
            "{value} stands far from the other values of {} in {}, and is read as missing; confirm that with --missing {value}, or give --valid {value} if it is real",
            listed(names),
            counted(cells, "cell")
        ));
    }
    notes
}

fn of_target(training: &Training, name: &str, diagnosis: &Diagnosis) -> Vec<String> {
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
    let mut notes: Vec<String> = diagnosis.findings.iter().map(in_words).collect();
    if diagnosis.expected_error >= diagnosis.constant_error {
        notes.push(format!(
            "on the rows that look sound, the model of {name} is no better than a constant"
        ));
    } else if diagnosis.expected_error >= HARDLY_BETTER * diagnosis.constant_error {
        notes.push(format!(
            "on the rows that look sound, the model of {name} is hardly better than a constant"
        ));
    }
    let excused = diagnosis.outliers.iter().filter(|&&row| training.has_missing_cell(row)).count();
    if excused > 0 {
        notes.push(format!(
            "a missing input, and not the label, may be at fault in {} of {name}",
            counted(excused, "flagged row")
        ));
    }
    notes
}
