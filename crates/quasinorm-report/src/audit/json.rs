//! An audit's summary for programs. A field keeps its name and its meaning.

use quasinorm::{Form, Rule};
use serde_json::{Value, json};

use super::AuditSummary;
use super::lines::reason;

pub(super) fn object(summary: &AuditSummary) -> Value {
    let (AuditSummary { table, audit, .. }, flagged) = (summary, summary.flagged_by_column());
    let names = table.inputs.names();
    let column = |column: usize| json!({ "name": names[column], "not_checked": audit.columns[column].unchecked.map(reason), "flagged_cells": flagged[column] });
    let rule = |rule: &Rule| {
        let (form, number) =
            if rule.form == Form::Sum { ("sum", "factor") } else { ("product", "power") };
        json!({
            "formula": summary.formula(rule).to_string(),
            "column": names[rule.column],
            "form": form,
            "terms": Vec::from_iter(rule.terms.iter().map(|term| json!({ "column": names[term.0], number: term.1 }))),
            "constant": rule.constant,
            "rows": rule.rows,
            "broken_lines": summary.broken_lines(rule),
        })
    };
    let group = |(column, group): (usize, crate::groups::Together)| json!({ "column": names[column], "cells": group.rows.len(), "words": group.words });
    json!({
        "rows": table.inputs.rows(),
        "checked_cells": summary.checked_cells(),
        "flagged_cells": summary.flagged().count(),
        "flagged_share": summary.flagged_share(),
        "unreadable_cells": table.unreadable_cells(),
        "decided_cells": table.decisions.iter().flatten().count(),
        "columns": Vec::from_iter((0..names.len()).map(column)),
        "left_out": table.left_out,
        "rules": Vec::from_iter(audit.rules.iter().map(rule)),
        "groups": Vec::from_iter(summary.groups().into_iter().map(group)),
        "notes": summary.notes(true),
    })
}
