//! What the libraries found, in words, with the option that settles each matter.

use std::collections::HashSet;
use std::mem::{Discriminant, discriminant};

use quasinorm::{Diagnosis, Finding, Fit};
use quasinorm_table::message;
use quasinorm_table::message::{Flag, Message, Part, counted, listed, quoted};
use quasinorm_table::{Note, Training};

/// A model whose error is above this share of a constant's gets a note.
const HARDLY_BETTER: f64 = 0.95;
/// Fewer copies than this share of the rows change no figure, and get no note.
const NOTABLE_COPIES: f64 = 0.02;

/// What a note is about. Notes of one kind are told as one, unless all are asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// How a column was read, where nothing is amiss.
    Routine,
    /// A note of the reader's, which already covers all the cases of its kind.
    Reading,
    Finding(Discriminant<Finding>),
    WeakModel,
    MissingInput,
}

/// The notes of a fit: those on the table, and then each target's.
#[derive(Debug)]
pub(crate) struct Notes(Vec<(Kind, Message)>);

impl Notes {
    pub(crate) fn of_fit(training: &Training, fit: &Fit) -> Self {
        let mut notes = Vec::new();
        for note in &training.notes {
            let kind = if note.is_routine() { Kind::Routine } else { Kind::Reading };
            notes.push((kind, note.message()));
        }
        notes.extend(of_findings(training, "", &fit.findings));
        for (name, diagnosis) in training.labels.names().iter().zip(&fit.targets) {
            notes.extend(of_findings(training, name, &diagnosis.findings));
            notes.extend(weak_model(name, diagnosis).map(|note| (Kind::WeakModel, note)));
            let excused = missing_inputs(training, name, diagnosis);
            notes.extend(excused.map(|note| (Kind::MissingInput, note)));
        }
        // A note that covers several findings, or that names no target, comes more than once.
        let mut seen = HashSet::new();
        notes.retain(|(_, note)| seen.insert(note.to_string()));
        Self(notes)
    }

    pub(crate) fn all(&self) -> Vec<Message> {
        self.0.iter().map(|(_, note)| note.clone()).collect()
    }

    pub(crate) fn routine(&self) -> Vec<Message> {
        self.of_kind(Kind::Routine).cloned().collect()
    }

    /// The first note of each kind that is not routine, with a count of the others.
    pub(crate) fn one_of_each_kind(&self) -> Vec<Message> {
        let mut told = vec![Kind::Routine];
        let mut notes = Vec::new();
        for (kind, note) in self.0.iter().cloned() {
            if kind == Kind::Reading {
                notes.push(note);
            } else if !told.contains(&kind) {
                told.push(kind);
                notes.push(match self.of_kind(kind).count() - 1 {
                    0 => note,
                    others => {
                        message![
                            note,
                            format!(" (and {others} more like it; see "),
                            Flag::Verbose,
                            ")"
                        ]
                    }
                });
            }
        }
        notes
    }

    fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Message> {
        self.0.iter().filter(move |note| note.0 == kind).map(|note| &note.1)
    }
}

/// Whether the latest rows have shifted. The error for later rows then allows for theirs, and is no
/// longer that of the sound rows.
pub(crate) fn has_shifted(diagnosis: &Diagnosis) -> bool {
    diagnosis.findings.iter().any(|finding| matches!(finding, Finding::LateShift { .. }))
}

fn of_findings(training: &Training, target: &str, findings: &[Finding]) -> Vec<(Kind, Message)> {
    let wording = Wording { training, target, findings };
    let is_notable = |finding: &&Finding| match finding {
        Finding::RepeatedRows { rows, .. } => {
            *rows as f64 >= NOTABLE_COPIES * training.inputs.rows() as f64
        }
        _ => true,
    };
    let note = |finding| Some((Kind::Finding(discriminant(finding)), wording.of(*finding)?));
    findings.iter().filter(is_notable).filter_map(note).collect()
}

/// What it takes to put one list of findings into words.
struct Wording<'a> {
    training: &'a Training,
    /// The target that they are about, if any.
    target: &'a str,
    findings: &'a [Finding],
}

impl Wording<'_> {
    fn is_censored(&self) -> bool {
        let is_target = |column: &(String, usize)| column.0 == self.target;
        self.training.notes.iter().any(
            |note| matches!(note, Note::Censored { columns, .. } if columns.iter().any(is_target)),
        )
    }

    /// The note, unless the finding is one of the summary's own [patterns](crate::patterns).
    fn of(&self, finding: Finding) -> Option<Message> {
        let target = quoted(self.target);
        let line = |row| Part::Line(self.training.inputs.line(row).unwrap_or_default());
        Some(match finding {
            Finding::OtherUnit { .. }
            | Finding::FaultySource { .. }
            | Finding::Giveaway { .. }
            | Finding::Misspelling { .. }
            | Finding::SecondPopulation { .. }
            | Finding::LongTail { .. }
            | Finding::UndecidedValue { .. } => return None,
            Finding::Replicates { column, .. } => message![
                "rows with the same ",
                quoted(self.name(column)),
                " measure one thing, so each of their labels of ",
                target,
                " is judged by the others"
            ],
            Finding::ConstantInput { .. } => self.constant_inputs(),
            Finding::RepeatedInput { .. } => self.repeated_inputs(),
            Finding::InputPlaceholder { value, .. } => self.input_placeholder(value),
            Finding::MoreInputsThanRows => {
                "there are more input columns than rows, so the fit is a cautious one".into()
            }
            Finding::WildRows { rows, .. } => message![
                counted(rows, "row"),
                " with an input far beyond all the others left out of training"
            ],
            Finding::RepeatedRows { rows, .. } => message![
                format!("repeats of earlier rows: {rows}. "),
                "Each was held out together with its copies, so the error is for rows that repeat none"
            ],
            Finding::FewUnits { effective_units, .. } => {
                let unit =
                    if self.training.group.is_some() { "equal group" } else { "independent row" };
                message![
                    "the held-out rows are worth only ",
                    counted(effective_units.round() as usize, unit),
                    ", so the expected error and the intervals are rough"
                ]
            }
            Finding::ConcentratedWeights { effective_rows, lowered, .. } => message![
                "few rows carry the weight: the table was worth only ",
                format!("{effective_rows:.1} equal rows, so the weights of "),
                counted(lowered, "row"),
                " were lowered"
            ],
            // To leave out the readings below a limit would bias the fit.
            Finding::RealValue { .. } if self.is_censored() => return None,
            Finding::RealValue { value, rows, .. } => message![
                target,
                format!(" is {value} in {rows} rows, which is taken as real; give "),
                Flag::Missing.number(value),
                " if it stands for no reading"
            ],
            Finding::Placeholder { value, rows, .. } => message![
                target,
                format!(" is {value} in {rows} rows that their inputs do not explain"),
                ", so it is taken as a placeholder; give ",
                Flag::Valid.number(value),
                " if it is real, or ",
                Flag::Missing.number(value),
                " to leave those rows out"
            ],
            Finding::StuckRun { value, rows, first_row, .. } => message![
                target,
                format!(" stays at {value} for {rows} rows from "),
                line(first_row),
                ", against their inputs, so it is taken as stuck; give ",
                Flag::Valid.number(value),
                " if it is real"
            ],
            Finding::LateShift { rows, first_row, .. } => message![
                format!("the latest {rows} rows of "),
                target,
                ", from ",
                line(first_row),
                ", nearly all err on one side. The error for later rows is theirs, and the intervals do not allow for it",
                ". If things have changed, fit those rows alone; if they are faulty, remove them"
            ],
        })
    }

    fn name(&self, column: usize) -> &str {
        &self.training.inputs.names()[column]
    }

    /// One note for all the constant inputs.
    fn constant_inputs(&self) -> Message {
        let mut names = Vec::new();
        for finding in self.findings {
            if let Finding::ConstantInput { column, .. } = *finding {
                names.push(self.name(column));
            }
        }
        match names[..] {
            [name] => quoted(name).then(" is constant, and is ignored"),
            _ => message![
                format!("{} columns are constant, and are ignored: ", names.len()),
                listed(names)
            ],
        }
    }

    /// One note for all the inputs that repeat another.
    fn repeated_inputs(&self) -> Message {
        let mut pairs = Vec::new();
        for finding in self.findings {
            if let Finding::RepeatedInput { column, original, .. } = *finding {
                pairs.push((self.name(column), self.name(original)));
            }
        }
        match pairs[..] {
            [(name, original)] => {
                message![quoted(name), " is identical to ", quoted(original), ", and is ignored"]
            }
            _ => message![
                format!("{} columns repeat earlier ones, and are ignored: ", pairs.len()),
                listed(pairs.iter().map(|pair| pair.0))
            ],
        }
    }

    /// One note for all the inputs that have this placeholder.
    fn input_placeholder(&self, value: f64) -> Message {
        let (mut names, mut cells) = (Vec::new(), 0);
        for finding in self.findings {
            if let Finding::InputPlaceholder { column, value: own, rows, .. } = *finding
                && own == value
            {
                names.push(self.name(column));
                cells += rows;
            }
        }
        message![
            format!("{value} stands far from the other values of "),
            listed(names),
            format!(" in {}, and is read as missing; confirm that with ", counted(cells, "cell")),
            Flag::Missing.number(value),
            ", or give ",
            Flag::Valid.number(value),
            " if it is real"
        ]
    }
}

fn weak_model(target: &str, diagnosis: &Diagnosis) -> Option<Message> {
    let Diagnosis { expected_error, constant_error, .. } = *diagnosis;
    let is_weak = expected_error >= HARDLY_BETTER * constant_error && !has_shifted(diagnosis);
    let how = if expected_error >= constant_error { "no" } else { "hardly" };
    is_weak.then(|| {
        message![
            "on the rows that look sound, the model of ",
            quoted(target),
            format!(" is {how} better than a constant")
        ]
    })
}

fn missing_inputs(training: &Training, target: &str, diagnosis: &Diagnosis) -> Option<Message> {
    let excused = diagnosis.outliers.iter().filter(|&&row| training.has_missing_cell(row)).count();
    (excused > 0).then(|| {
        message![
            "a missing input, and not the label, may be at fault in ",
            counted(excused, "flagged row"),
            " of ",
            quoted(target)
        ]
    })
}
