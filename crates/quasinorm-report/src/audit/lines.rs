//! The statements that an audit's terminal summary and its page share.

use std::cmp::Reverse;
use std::collections::HashSet;

use quasinorm::{Form, Regressor, Rule, Unchecked};
use quasinorm_table::message::{MOST_CHARACTERS, Part, counted, listed, quoted, shortened};
use quasinorm_table::{Message, message};

use super::{AuditSummary, Cell};
use crate::cause::kind_of;
use crate::summary::causes::tally;
use crate::summary::lines::{Line, decisions_line, headed, read_line};
use crate::text::{as_typed, percentage};

/// More of each would not be read at a glance.
const MOST_COLUMNS: usize = 8;
const MOST_RULES: usize = 8;
const MOST_GROUPS: usize = 8;
const MOST_WORST: usize = 5;
/// The lines on which a rule breaks are named if they are no more than this.
const MOST_LINES: usize = 5;

impl AuditSummary {
    /// How many cells look wrong, where and why, and the rules.
    pub(crate) fn finding_lines(&self) -> Vec<Line> {
        let (flagged, checked) = (self.flagged().count(), self.checked_cells());
        let mut lines = Vec::new();
        if flagged == 0 {
            lines.push(("Wrong cells", format!("none of {checked} looks wrong").into()));
        } else {
            let rows =
                counted(self.flagged().map(|cell| cell.line).collect::<HashSet<_>>().len(), "row");
            let (verb, share) =
                (if flagged == 1 { "looks" } else { "look" }, percentage(flagged, checked));
            lines.push((
                "Wrong cells",
                message![format!("{flagged} of {checked} {verb} wrong ({share}), in "), rows],
            ));
            lines.push(("Columns", self.by_column()));
        }
        let causes: Vec<_> = self.flagged().filter_map(|cell| Some(cell.suspect?.cause)).collect();
        if !causes.is_empty() {
            lines.push(("Causes", tally(&causes, |kind| kind_of(kind[0]).into()).into()));
        }

        let mut groups = self.groups();
        groups.sort_by_key(|(_, group)| Reverse(group.rows.len()));
        let groups = groups.into_iter().map(|(column, group)| {
            message![
                counted(group.rows.len(), "cell"),
                " of ",
                self.name(column),
                ": ",
                shortened(&group.words, 2 * MOST_CHARACTERS)
            ]
        });
        lines.extend(headed("Together", first(groups, MOST_GROUPS)));
        let rules = self
            .audit
            .rules
            .iter()
            .map(|rule| message![self.formula(rule), ", ", self.exceptions(rule)]);
        lines.extend(headed("Rules", first(rules, MOST_RULES)));
        let filled_gaps = self.table.filled_gaps.iter().sum();
        lines.extend(decisions_line(self.table.decisions.iter().flatten(), filled_gaps));
        lines
    }

    /// The few cells that look most wrong.
    pub(super) fn worst_lines(&self) -> Vec<Line> {
        let schema = &self.audit.schema;
        let line = |cell: &Cell| {
            let cause = cell.cause(schema).map(|cause| message![" (", cause, ")"]);
            let mend = cell
                .suggestion(schema)
                .map(|value| message![", and probably should be ", quoted(&value.to_string())]);
            message![
                Part::Line(cell.line),
                ": ",
                self.name(cell.column),
                " is ",
                quoted(&cell.text),
                mend.unwrap_or_default(),
                cause.unwrap_or_default()
            ]
        };
        headed("Worst", self.worst().into_iter().take(MOST_WORST).map(|own| line(own.0)).collect())
    }

    /// The flagged cells without a decision, worst first. A group has only its worst, which comes with their number.
    pub(crate) fn worst(&self) -> Vec<(&Cell, usize)> {
        let groups = self.groups();
        let mut is_shown = vec![false; groups.len()];
        let mut worst = Vec::new();
        for cell in self.flagged() {
            let row = cell.suspect.map_or(usize::MAX, |own| own.row);
            let has_it = |(column, group): &(usize, crate::groups::Together)| {
                *column == cell.column && group.rows.binary_search(&row).is_ok()
            };
            match groups.iter().position(has_it) {
                _ if self.table.decisions[cell.column]
                    .binary_search_by_key(&row, |own| own.0)
                    .is_ok() => {}
                Some(group) if std::mem::replace(&mut is_shown[group], true) => {}
                group => worst.push((cell, group.map_or(1, |group| groups[group].1.rows.len()))),
            }
        }
        worst
    }

    /// What was read, and what was not checked.
    pub(crate) fn table_lines(&self) -> Vec<Line> {
        let mut lines = vec![read_line(&self.table, &self.audit.schema)];
        lines.push(("Checked", counted(self.checked_columns().len(), "column").into()));
        let kinds = [
            Unchecked::Timestamps,
            Unchecked::Constant,
            Unchecked::TooFewCells,
            Unchecked::TooManyCategories,
        ];
        let of_kind = |kind: Unchecked| {
            let columns = self.table.inputs.names().iter().zip(&self.audit.columns);
            let names: Vec<&String> =
                columns.filter(|own| own.1.unchecked == Some(kind)).map(|own| own.0).collect();
            (!names.is_empty()).then(|| message![listed(names), " (", reason(kind), ")"])
        };
        lines.extend(headed("Not checked", kinds.into_iter().filter_map(of_kind).collect()));
        if !self.table.left_out.is_empty() {
            lines.push(("Left out", listed(&self.table.left_out)));
        }
        lines
    }

    fn name(&self, column: usize) -> Message {
        quoted(&self.table.inputs.names()[column])
    }

    fn by_column(&self) -> Message {
        let mut counts: Vec<(usize, usize)> =
            self.flagged_by_column().into_iter().enumerate().filter(|own| own.1 > 0).collect();
        counts.sort_by_key(|own| Reverse(own.1));
        let counts = counts
            .into_iter()
            .map(|(column, count)| message![self.name(column), format!(" ({count})")]);
        Message::join(first(counts, MOST_COLUMNS), ", ")
    }

    /// A rule as an equation.
    pub(crate) fn formula(&self, rule: &Rule) -> Message {
        let mut formula = message![self.name(rule.column), " ="];
        let mut terms = rule.terms.clone();
        terms.sort_by_key(|term| term.1 < 0.0);
        let sign = |number: f64, is_first: bool| match (number < 0.0, is_first) {
            (true, true) => " −",
            (false, true) => " ",
            (true, false) => " − ",
            (false, false) => " + ",
        };
        match rule.form {
            Form::Sum => {
                let starts_with_constant = rule.constant > 0.0 && terms[0].1 < 0.0;
                if starts_with_constant {
                    formula = message![formula, " ", as_typed(rule.constant)];
                }
                for (place, (column, factor)) in terms.into_iter().enumerate() {
                    let times = if factor.abs() == 1.0 {
                        String::new()
                    } else {
                        as_typed(factor.abs()) + " × "
                    };
                    formula = message![
                        formula,
                        sign(factor, place == 0 && !starts_with_constant),
                        times,
                        self.name(column)
                    ];
                }
                if rule.constant != 0.0 && !starts_with_constant {
                    formula = message![
                        formula,
                        sign(rule.constant, false),
                        as_typed(rule.constant.abs())
                    ];
                }
            }
            Form::Product => {
                let has_constant = rule.constant != 1.0 || terms[0].1 < 0.0;
                if has_constant {
                    formula = message![formula, " ", as_typed(rule.constant)];
                }
                for (place, (column, power)) in terms.into_iter().enumerate() {
                    let joint = if power < 0.0 {
                        " / "
                    } else if place > 0 || has_constant {
                        " × "
                    } else {
                        " "
                    };
                    let power = if power.abs() == 1.0 {
                        String::new()
                    } else {
                        format!("^{}", power.abs())
                    };
                    formula = message![formula, joint, self.name(column), power];
                }
            }
        }
        formula
    }

    fn exceptions(&self, rule: &Rule) -> Message {
        let (rounding, rows) =
            (if rule.is_to_the_digit { "" } else { "to within rounding " }, rule.rows);
        match self.broken_lines(rule) {
            lines if lines.is_empty() => format!("{rounding}in all {rows} rows").into(),
            lines if lines.len() <= MOST_LINES => {
                message![format!("{rounding}in {rows} rows but for "), Part::Lines(lines)]
            }
            lines => format!("{rounding}in all but {} of {rows} rows", lines.len()).into(),
        }
    }

    pub(super) fn broken_lines(&self, rule: &Rule) -> Vec<u64> {
        rule.broken_rows.iter().filter_map(|&row| self.table.inputs.line(row)).collect()
    }
}

pub(super) fn reason(unchecked: Unchecked) -> String {
    match unchecked {
        Unchecked::NotAsked => "not asked for".into(),
        Unchecked::Timestamps => "dates".into(),
        Unchecked::Constant => "constant".into(),
        Unchecked::TooFewCells => "too few cells".into(),
        Unchecked::TooManyCategories => format!(
            "too many categories: {} at most, and fewer in a huge table",
            Regressor::MAX_CLASSES
        ),
    }
}

/// The first of some messages, and a count of the others.
fn first(messages: impl ExactSizeIterator<Item = Message>, most: usize) -> Vec<Message> {
    let others = messages.len().saturating_sub(most);
    messages.take(most).chain((others > 0).then(|| format!("and {others} more").into())).collect()
}
