//! Outcomes as tables, JSON and CSV.

use std::io::Write;

use anyhow::Result;
use comfy_table::Table;
use comfy_table::presets::ASCII_MARKDOWN;
use serde_json::json;

use crate::experiment::Solver;
use crate::{Outcome, Verdict};

pub(crate) fn markdown(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    format!("{}\n", Table::new().load_style(ASCII_MARKDOWN).set_header(header).add_rows(rows))
}

/// A table of cells and a table of runs for each solver, in Markdown. Only `with_times` do two runs differ.
pub fn tables(outcomes: &[Outcome], with_times: bool) -> String {
    let (proximal, frank_wolfe): (Vec<&Outcome>, _) = outcomes
        .iter()
        .partition(|outcome| matches!(outcome.experiment.file.solver, Solver::Proximal { .. }));
    let groups = [("Proximal point method", proximal), ("Frank-Wolfe", frank_wolfe)];
    let mut sections = Vec::new();
    for (title, group) in groups.iter().filter(|(_, group)| !group.is_empty()) {
        sections.extend([format!("### {title}\n"), cells(group), runs(group, with_times)]);
        sections.extend(group.iter().filter_map(|outcome| {
            Some(format!("{} is a known deviation: {}.\n", outcome.id(), outcome.deviation()?))
        }));
    }
    sections.push(tally(outcomes));
    sections.join("\n")
}

fn cells(outcomes: &[&Outcome]) -> String {
    let rows = outcomes.iter().flat_map(|outcome| {
        let file = &outcome.experiment.file;
        let [first, second] = file.training.exponents.map(|p| format!("residual, p = {p}"));
        let names = [first, second, "change, mean %".into(), "change, sd %".into()];
        outcome.cells.iter().zip(names).zip([&file.id[..], &file.title, "", ""]).map(
            |((cell, name), label)| {
                let verdict = match cell.verdict {
                    Verdict::Match => "match",
                    Verdict::Miss => "MISS",
                    Verdict::KnownDeviation => "known deviation",
                    Verdict::Unpublished => "",
                };
                let published = cell.published.map_or(String::new(), |figure| figure.to_string());
                vec![
                    label.into(),
                    name,
                    published,
                    format!("{:.3}", cell.value),
                    format!("{:.2} to {:.2}", cell.low, cell.high),
                    verdict.into(),
                ]
            },
        )
    });
    markdown(&["experiment", "cell", "published", "our median", "our 95% band", "verdict"], rows)
}

fn runs(outcomes: &[&Outcome], with_times: bool) -> String {
    let header = [
        "per problem",
        "predicting zero",
        "values",
        "gradients",
        "stages ended by",
        "our ms",
        "published s",
    ];
    let width = if with_times { 7 } else { 5 };
    let row = |outcome: &&Outcome| {
        let share = |(reason, count): (String, usize)| {
            format!("{reason} {:.1}%", 50.0 * count as f64 / outcome.trials.len() as f64)
        };
        let row = [
            outcome.id().into(),
            format!("{:.2}", outcome.zero_error()),
            format!("{:.1}", outcome.per_problem(|stage| stage.evaluations.values as f64)),
            format!("{:.1}", outcome.per_problem(|stage| stage.evaluations.gradients as f64)),
            outcome.stops().into_iter().map(share).collect::<Vec<_>>().join(", "),
            format!("{:.2}", outcome.per_problem(|stage| 1e3 * stage.seconds)),
            outcome
                .experiment
                .published
                .as_ref()
                .map_or(String::new(), |row| format!("{:.1}", row.seconds[0] + row.seconds[1])),
        ];
        row[..width].to_vec()
    };
    markdown(&header[..width], outcomes.iter().map(row))
}

fn tally(outcomes: &[Outcome]) -> String {
    let judged: Vec<_> = outcomes
        .iter()
        .flat_map(|outcome| outcome.cells)
        .filter(|cell| matches!(cell.verdict, Verdict::Match | Verdict::Miss))
        .collect();
    let matches = judged.iter().filter(|cell| cell.verdict == Verdict::Match).count();
    let inside = judged
        .iter()
        .filter(|cell| {
            cell.published.is_some_and(|figure| (cell.low..=cell.high).contains(&figure))
        })
        .count();
    format!(
        "{matches} of {} judged cells match. Published figures inside our 95% band: {inside}.\n",
        judged.len()
    )
}

/// Our medians alone, one row an experiment, with the misses marked.
pub fn medians(outcomes: &[Outcome]) -> String {
    let row = |outcome: &Outcome| {
        let cells = outcome.cells.map(|cell| {
            format!(
                "{:.1}{}",
                cell.value,
                if cell.verdict == Verdict::Miss { " (miss)" } else { "" }
            )
        });
        std::iter::once(outcome.id().to_owned()).chain(cells).collect()
    };
    let header =
        ["experiment", "first residual", "second residual", "change, mean %", "change, sd %"];
    markdown(&header, outcomes.iter().map(row))
}

/// An array with one object for each experiment, and no times.
pub fn json(outcomes: &[Outcome]) -> String {
    let object = |outcome: &Outcome| {
        json!({
            "id": outcome.id(),
            "residual_l2": outcome.cells[0],
            "residual_lp": outcome.cells[1],
            "change_mean": outcome.cells[2],
            "change_sd": outcome.cells[3],
            "known_deviation": outcome.deviation(),
            "predict_zero": outcome.zero_error(),
            "values": outcome.per_problem(|stage| stage.evaluations.values as f64),
            "gradients": outcome.per_problem(|stage| stage.evaluations.gradients as f64),
            "stops": outcome.stops(),
        })
    };
    format!("{:#}\n", outcomes.iter().map(object).collect::<serde_json::Value>())
}

/// One row for each problem.
pub fn csv(outcomes: &[Outcome], output: impl Write) -> Result<()> {
    let mut writer = csv::Writer::from_writer(output);
    let per_stage = ["l2", "lp"].map(|stage| {
        ["residual", "iterations", "values", "gradients", "stop"]
            .map(|name| format!("{name}_{stage}"))
    });
    writer.write_record(
        ["id", "replicate", "problem", "change", "predict_zero"]
            .map(String::from)
            .iter()
            .chain(per_stage.as_flattened()),
    )?;
    for outcome in outcomes {
        let problems = outcome.experiment.problems();
        for (index, trial) in outcome.trials.iter().enumerate() {
            let stages = trial.stages.map(|stage| {
                (
                    stage.residual,
                    stage.iterations,
                    stage.evaluations.values,
                    stage.evaluations.gradients,
                    stage.reason.to_string(),
                )
            });
            writer.serialize((
                outcome.id(),
                index / problems + 1,
                index % problems + 1,
                trial.change(),
                trial.zero_error,
                stages,
            ))?;
        }
    }
    Ok(writer.flush()?)
}
