use std::io::Write;

use anyhow::{Result, ensure};
use quasinorm::Assessment;
use quasinorm_report::{
    REVIEW_COVERAGE, ReviewedRows, ToCheck, UnusualRows, misfit_warning, unusual_in,
};
use serde_json::{Value, json};

use super::{Application, tell_notes};
use crate::errors::{Errors, Figures};
use crate::lists::{Lists, ReviewWriter};
use crate::outliers::{Outlier, Outliers};
use crate::output::{self, Output};
use crate::reading::labels_of;
use crate::text::{counted, quoted, rounded, tell};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  quasinorm score model.ron test.csv --json\n  quasinorm score model.ron new.csv --review review.xlsx"
)]
pub(crate) struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    lists: Lists,
    #[command(flatten)]
    application: Application,
}

pub(crate) fn run(Arguments { json, lists, application }: &Arguments) -> Result<()> {
    let style = lists.review_style()?;
    let is_standard_taken = output::check(&[&application.model, &application.data], lists.paths())?;
    let mut summary_stream = output::summary_stream(is_standard_taken, *json)?;
    let (model, schema, batches) = application.open()?;

    let mut review = lists.review.as_ref().map(|path| Output::create(Some(path))).transpose()?;
    let added = ReviewedRows::empty().columns(&schema);
    let mut batches = batches.replacing_review(&added);
    let list = ToCheck::of_new_rows(&schema, batches.copied_names());
    let mut writer = review
        .as_mut()
        .map(|file| ReviewWriter::new(file, style, &batches, &added, list))
        .transpose()?;
    let mut errors: Vec<Errors> = schema.targets.iter().map(|_| Errors::default()).collect();
    let (mut outliers, mut unusual_rows) = (Outliers::default(), UnusualRows::default());
    for batch in &mut batches {
        let batch = application.in_data(batch)?;
        let (inputs, labels) = (batch.inputs(), application.in_data(batch.labels())?);
        let assessments = if let Some(writer) = &mut writer {
            let reviewed = ReviewedRows::new(&model, &batch, REVIEW_COVERAGE)?;
            writer.write(&batch, &reviewed.columns(&schema))?;
            reviewed.reviews.iter().map(|review| review.as_ref()?.assessment).collect()
        } else {
            model.assess_frame(inputs, &labels)?
        };
        unusual_rows.count(inputs, &unusual_in(&model, &batch)?);
        for (index, assessment) in assessments.into_iter().enumerate() {
            let Some(assessment) = assessment else { continue };
            let (row, target) = (index / errors.len(), index % errors.len());
            let Assessment { prediction, score, is_flagged, .. } = batch
                .decided(row, target)
                .map_or(assessment, |decided| assessment.after(&decided.decision));
            let (label, line) =
                (labels_of(&labels, target)[row], inputs.line(row).unwrap_or_default());
            errors[target].push((label - prediction).abs(), is_flagged)?;
            if is_flagged && lists.outliers.is_some() {
                outliers.push(Outlier { line, target, label, prediction, score })?;
            }
        }
    }
    let mut results = Vec::new();
    for (name, errors) in schema.targets.iter().zip(errors) {
        let figures = errors.figures()?;
        ensure!(figures.rows > 0, "no row has a label in {}", quoted(name));
        results.push((name, figures));
    }
    writer.map(ReviewWriter::finish).transpose()?;
    review.map(Output::finish).transpose()?;
    if let Some(path) = &lists.outliers {
        output::write_all(vec![(
            path,
            Box::new(|file| Ok(outliers.write(file, &schema.targets)?)),
        )])?;
    }

    tell_notes(&batches, &unusual_rows, &schema);
    let (mut text, mut objects) = (String::new(), Vec::new());
    for (target, (name, figures)) in results.iter().enumerate() {
        let misfit =
            misfit_warning(name, figures.flagged_rows, figures.rows, model.flagged_share(target));
        text += &in_words(name, figures, misfit.is_none());
        objects.push(in_json(name, figures, misfit.is_none()));
        misfit.inspect(|warning| tell("warning", warning));
    }
    let text = if *json { format!("{:#}\n", json!({ "targets": objects })) } else { text };
    Ok(summary_stream.write_all(text.as_bytes())?)
}

fn in_words(name: &str, figures: &Figures, model_fits: bool) -> String {
    let flagged = if model_fits {
        format!("  rows that look wrong    {}", figures.flagged_rows)
    } else {
        format!(
            "  rows far from the model {}, so the model does not fit this batch",
            figures.flagged_rows
        )
    };
    let lines = [
        format!("{}, on {}", quoted(name), counted(figures.rows, "labelled row")),
        format!("  mean absolute error     {}", rounded(figures.mean)),
        format!("  median absolute error   {}", rounded(figures.median)),
        format!("  root mean square error  {}", rounded(figures.root_mean_square)),
        flagged,
        format!(
            "  mean error on the rest  {}\n",
            figures.sound_mean.map_or("none left".into(), rounded)
        ),
    ];
    lines.join("\n")
}

fn in_json(name: &str, figures: &Figures, model_fits: bool) -> Value {
    json!({
        "name": name,
        "rows": figures.rows,
        "mean_absolute_error": figures.mean,
        "median_absolute_error": figures.median,
        "root_mean_square_error": figures.root_mean_square,
        "flagged_rows": figures.flagged_rows,
        "sound_mean_absolute_error": figures.sound_mean,
        "model_fits": model_fits,
    })
}
