//! The statements that the terminal and the report share.

use crate::text::{accuracy, as_typed, percentage, rounded};
use quasinorm::{
    Activation, Component, Decision, Diagnosis, ExpectedError, Features, Schema, Structure,
    TargetScale, Validation, Values,
};
use quasinorm_table::message::{Flag, MOST_NAMES, Message, Part, counted, listed, quoted};
use quasinorm_table::{Training, message};

use super::{Summary, causes, formula};
use crate::notes::has_shifted;
use crate::patterns;

/// A dozen decisions settle one kind of oddity, and fit on a line.
const LINES_TO_CHECK: usize = 12;

/// A heading, and what stands beside it. A line without a heading goes on from the one before.
pub(crate) type Line = (&'static str, Message);

/// The texts, with the heading beside the first.
pub(crate) fn headed<T>(heading: &'static str, texts: Vec<T>) -> Vec<(&'static str, T)> {
    std::iter::once(heading).chain(std::iter::repeat("")).zip(texts).collect()
}

impl Summary<'_> {
    /// How many rows look wrong and why, and what was found about many at once.
    pub(crate) fn wrong_row_lines(&self, target: usize) -> Vec<Line> {
        let flagged = self.fit.targets[target].outliers.len();
        let rows = self.labelled_rows(target);
        let patterns = patterns::of(self.training, self.fit, target);
        let is_undecided = patterns.iter().any(|pattern| pattern.heading == patterns::UNDECIDED);
        let mut lines = Vec::new();
        if flagged > 0 {
            let verb = if flagged == 1 { "looks" } else { "look" };
            let share = percentage(flagged, rows);
            lines
                .push(("Wrong rows", format!("{flagged} of {rows} {verb} wrong ({share})").into()));
            let decided =
                self.training.decisions[target].iter().filter(|own| own.1 != Decision::Real);
            if flagged > decided.count() {
                lines.push((
                    "Causes",
                    causes::by_count(&self.reviews[target], flagged, self.schema, target).into(),
                ));
            }
        } else if is_undecided {
            lines.push((
                "Wrong rows",
                format!("the data cannot decide on some of the {rows}").into(),
            ));
        } else {
            lines.push(("Wrong rows", format!("none of {rows} looks wrong").into()));
        }
        lines.extend(patterns.into_iter().map(|pattern| (pattern.heading, pattern.words)));
        lines.extend(self.decision_lines(target));
        lines
    }

    /// The decisions so far, and the rows to decide on next.
    fn decision_lines(&self, target: usize) -> Vec<Line> {
        let (decisions, mut lines) = (&self.training.decisions[target], Vec::new());
        lines.extend(decisions_line(decisions.iter(), self.training.filled_gaps[target]));
        let mut next = self.lines_to_check(target);
        next.truncate(LINES_TO_CHECK);
        if !next.is_empty() {
            lines.push((
                "Check next",
                message!["decisions would settle the most on ", Part::Lines(next)],
            ));
        }
        lines
    }

    /// A linear model's formula, with up to `most_terms`.
    pub(crate) fn formula_lines(&self, target: usize, most_terms: usize) -> Vec<Line> {
        headed("Formula", formula::lines(self, target, most_terms))
    }

    /// The error to expect, and the two to compare it with.
    pub(crate) fn error_lines(&self, target: usize) -> Vec<Line> {
        let diagnosis = &self.fit.targets[target];
        if self.schema.classes_of(target).is_some() {
            return self.accuracy_lines(diagnosis);
        }
        let [all_rows, constant] =
            [diagnosis.all_rows_error, diagnosis.constant_error].map(rounded);
        let (headline, others): (Vec<_>, Vec<_>) =
            diagnosis.errors.iter().partition(|own| own.rows == self.fit.validation);
        let expected = |own: &ExpectedError, unit: &'static str| {
            message![rounded(own.error), " expected on ", self.kind_in_words(own, diagnosis), unit]
        };
        let which = match self.fit.validation {
            Validation::Later => " that were predicted from earlier ones",
            _ => "",
        };
        let wrong =
            if diagnosis.outliers.is_empty() { "" } else { ", those that look wrong included" };
        let mut errors: Vec<Message> =
            headline.into_iter().map(|own| expected(own, " (mean absolute)")).collect();
        errors.push(message![all_rows, " over all held-out rows", which, wrong]);
        errors.push(message![constant, " on the sound rows for a constant, which uses no input"]);
        let others = others.into_iter().map(|own| expected(own, "")).collect();
        let mut lines = headed("Error", errors);
        lines.extend(headed("Other rows", others));
        if let Some(total) = diagnosis.median_total {
            let sum = format!(
                "predictions are medians, and sum to {} of the sound labels' total",
                share(total)
            );
            lines.push(("Totals", message![sum, ", so add up the means instead: ", Flag::Mean]));
        }
        lines
    }

    /// The same for classes.
    fn accuracy_lines(&self, diagnosis: &Diagnosis) -> Vec<Line> {
        let expected = |own: &ExpectedError| {
            message![accuracy(own.error), " expected on ", self.kind_in_words(own, diagnosis)]
        };
        let wrong =
            if diagnosis.outliers.is_empty() { "" } else { ", those that look wrong included" };
        let mut lines: Vec<Message> = diagnosis.errors.iter().map(expected).collect();
        lines.push(message![accuracy(diagnosis.all_rows_error), " over all held-out rows", wrong]);
        lines.push(message![
            accuracy(diagnosis.constant_error),
            " on the sound rows for the commonest class, which uses no input"
        ]);
        headed("Accuracy", lines)
    }

    /// The kind of row that an error is for.
    fn kind_in_words(&self, own: &ExpectedError, diagnosis: &Diagnosis) -> Message {
        let inputs = &self.training.inputs;
        let names = listed(own.columns.iter().map(|&column| &inputs.names()[column]));
        match (own.rows, &own.columns[..]) {
            (Validation::Groups, [_]) => message!["sound rows with a new ", names],
            (Validation::Groups, _) => message!["sound rows with a new combination of ", names],
            (Validation::Later, _) if has_shifted(diagnosis) => {
                message!["rows with a later ", names, ", if the latest rows' shift lasts"]
            }
            (Validation::Later, &[column]) => {
                let group = self
                    .training
                    .group
                    .as_ref()
                    .map(|name| message!["a new ", quoted(name), " and "]);
                let unit = if matches!(inputs.columns()[column], Values::Timestamps(_)) {
                    " days"
                } else {
                    ""
                };
                let ahead = own.horizon.map(|horizon| match horizon {
                    10.0.. => format!(", up to {horizon:.0}{unit} ahead"),
                    _ => format!(", up to {}{unit} ahead", as_typed(horizon)),
                });
                message![
                    "sound rows with ",
                    group.unwrap_or_default(),
                    "a later ",
                    names,
                    ahead.unwrap_or_default()
                ]
            }
            _ => "new sound rows like these".into(),
        }
    }

    /// The kinds of model in plain words, and their shapes and solvers if `is_verbose`.
    pub(crate) fn method_lines(&self, target: usize, is_verbose: bool) -> Vec<Line> {
        let mut components = self.fit.model.components(target);
        let offsets = components.pop_if(|part| matches!(part.structure, Structure::Offsets { .. }));
        let mut texts = vec![blend_in_words(&components)];
        texts.extend(offsets.map(|_| "plus an offset for each category".into()));
        if is_verbose {
            texts.extend(components.iter().map(|part| format!("{}: {part}", share(part.share))));
        }
        if let Some(classes) = self.schema.classes_of(target) {
            texts.push(format!(
                "for {} classes, with probabilities calibrated on held-out rows",
                classes.len()
            ));
        }
        if self.fit.targets[target].scale == TargetScale::Log {
            texts.push("on a log scale, so labels are judged by ratios".into());
        }
        headed("Method", texts.into_iter().map(Message::from).collect())
    }

    /// What was read. Many inputs are only counted, unless `is_verbose`.
    pub(crate) fn table_lines(&self, is_verbose: bool) -> Vec<Line> {
        let training = self.training;
        let used = training.inputs.rows();
        let mut lines = vec![read_line(training, self.schema)];
        let names = self.input_names();
        let inputs = match names.len() {
            0 => "none, so each label is judged by the other labels alone".into(),
            count if count > MOST_NAMES && !is_verbose => counted(count, "column").into(),
            _ => listed(names),
        };
        lines.push(("Inputs", inputs));
        if !training.left_out.is_empty() {
            lines.push(("Left out", listed(&training.left_out)));
        }
        if training.unlabelled > 0 {
            let rows = counted(training.unlabelled, "row");
            lines
                .push(("Unlabelled", format!("{rows} with no label left out, {used} used").into()));
        }
        let gaps = training.missing_cells();
        if gaps > 0 {
            lines.push(("Gaps", counted(gaps, "missing input cell").into()));
        }
        let unreadable = training.unreadable_cells();
        if unreadable > 0 {
            lines.push((
                "Unreadable",
                message![
                    counted(unreadable, "cell"),
                    ", taken as missing, and flagged in a review"
                ],
            ));
        }
        lines
    }
}

/// The kinds of model in a blend, the greatest share first.
fn blend_in_words(components: &[Component]) -> String {
    let mut kinds: Vec<(&str, f64)> = Vec::new();
    let networks: usize =
        components.iter().filter(|part| is_network(part)).map(|part| part.members).sum();
    for part in components {
        let kind = match part.structure {
            Structure::Rule { name, .. } => name,
            Structure::Offsets { .. } => "an offset for each category",
            Structure::Forest { .. } => "boosted decision trees",
            Structure::Network { .. } if is_network(part) && networks == 1 => "a neural network",
            Structure::Network { .. } if is_network(part) => "neural networks",
            Structure::Network { features: Features::Inputs, .. } => "a linear fit",
            Structure::Network { .. } => "a sum of curves in the inputs",
        };
        match kinds.iter_mut().find(|known| known.0 == kind) {
            Some(known) => known.1 += part.share,
            None => kinds.push((kind, part.share)),
        }
    }
    if let [(kind, _)] = kinds[..] {
        return kind.into();
    }
    kinds.sort_by(|a, b| b.1.total_cmp(&a.1));
    let parts: Vec<_> =
        kinds.iter().map(|&(kind, part)| format!("{kind} ({})", share(part))).collect();
    format!("a blend of {}", parts.join(", "))
}

fn is_network(part: &Component) -> bool {
    matches!(part.structure, Structure::Network { activation, .. } if activation != Activation::Identity)
}

fn share(part: f64) -> String {
    format!("{:.0}%", 100.0 * part)
}

/// The size and the kind of the file.
pub(crate) fn read_line(training: &Training, schema: &Schema) -> Line {
    let rows = counted(training.inputs.rows() + training.unlabelled, "row");
    let columns = counted(training.file_width, "column");
    let header = if schema.unnamed_columns.is_some() { ", no header" } else { "" };
    ("Read", message![rows, " of ", columns, " (", training.format.clone(), header, ")"])
}

/// How many decisions there are of each kind, if there are any. The `filled_gaps` among the real ones were corrections.
pub(crate) fn decisions_line<'a>(
    decisions: impl Iterator<Item = &'a (usize, Decision)> + Clone,
    filled_gaps: usize,
) -> Option<Line> {
    let [real, wrong] = [Decision::Real, Decision::Wrong]
        .map(|kind| decisions.clone().filter(|own| own.1 == kind).count());
    let (all, real) = (decisions.count(), real.saturating_sub(filled_gaps));
    (all > 0).then(|| {
        (
            "Decisions",
            format!("{real} real, {wrong} wrong and {} corrected", all - real - wrong).into(),
        )
    })
}
