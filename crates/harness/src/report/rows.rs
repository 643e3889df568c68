//! One CSV row for each problem.

use std::io::Write;

use anyhow::Result;

use crate::outcome::Outcome;
use crate::trial::{StageResult, Trial};

/// One row for each problem.
pub fn csv(outcomes: &[Outcome], output: impl Write) -> Result<()> {
    let groups: Vec<_> = outcomes.iter().map(|outcome| (outcome, Vec::new())).collect();
    write(&[], &groups, output)
}

/// Each outcome comes with its cells in the `leading` columns.
pub(crate) fn write(
    leading: &[String],
    groups: &[(&Outcome, Vec<String>)],
    output: impl Write,
) -> Result<()> {
    let stage_counts = groups.iter().map(|(outcome, _)| outcome.experiment.stages.len());
    let between = 2..stage_counts.max().unwrap_or(0);

    let mut header = leading.to_vec();
    header.extend(["id", "replicate", "problem", "change", "predict_zero"].map(String::from));
    let named = |names: &[&str], stage: &str| -> Vec<String> {
        names.iter().map(|name| format!("{name}_{stage}")).collect()
    };
    for names in [&RUN[..], &END] {
        header.extend([named(names, "l2"), named(names, "lp")].concat());
    }
    for number in between.clone() {
        header.extend(named(&[&RUN[..], &END].concat(), &number.to_string()));
    }

    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(output);
    writer.write_record(header)?;
    for (outcome, cells) in groups {
        let problems = outcome.experiment.problems();
        for (index, trial) in outcome.trials.iter().enumerate() {
            let (first, last) = (Some(trial.first()), Some(trial.last()));
            let middle = between.clone().map(|number| middle_stage(trial, number));
            writer.serialize((
                cells,
                (outcome.id(), index / problems + 1, index % problems + 1),
                (trial.change(), trial.zero_error),
                (run(first), run(last), end(first), end(last)),
                middle.map(|stage| (run(stage), end(stage))).collect::<Vec<_>>(),
            ))?;
        }
    }
    Ok(writer.flush()?)
}

/// The stage with this number, from 1, unless it is the last.
fn middle_stage(trial: &Trial, number: usize) -> Option<&StageResult> {
    (number < trial.stages.len()).then(|| &trial.stages[number - 1])
}

const RUN: [&str; 5] = ["residual", "iterations", "values", "gradients", "stop"];

fn run(stage: Option<&StageResult>) -> impl serde::Serialize + use<> {
    (
        stage.map(|stage| stage.residual),
        stage.map(|stage| stage.iterations),
        stage.map(|stage| stage.evaluations.values),
        stage.map(|stage| stage.evaluations.gradients),
        stage.map(|stage| stage.reason.to_string()),
    )
}

const END: [&str; 2] = ["training_loss", "sparsity"];

fn end(stage: Option<&StageResult>) -> [Option<f64>; 2] {
    [stage.map(|stage| stage.training_loss), stage.map(|stage| stage.sparsity)]
}
