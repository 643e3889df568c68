use std::io::Write;

use anyhow::{Result, ensure};
use quasinorm::Assessment;
use quasinorm_report::{
    REVIEW_COVERAGE, ReviewedRows, ToCheck, UnusualRows, accuracy, misfit_warning, unusual_in,
};
use serde_json::{Value, json};

use super::{Application, tell_notes};
use crate::errors::{Errors, Figures};
use crate::lists::{Lists, ReviewWriter};
use crate::outliers::{Outlier, Outliers};
use crate::output::{self, Output};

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
        let numbers = labels
            .columns()
            .iter()
            .enumerate()
            .map(|(target, own)| schema.label_numbers(target, own));
        let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
        for (index, assessment) in assessments.into_iter().enumerate() {
            let Some(assessment) = assessment else { continue };
            let (row, target) = (index / errors.len(), index % errors.len());
            let Assessment { prediction, score, is_flagged, .. } = batch
                .decided(row, target)
                .map_or(assessment, |decided| assessment.after(&decided.decision));
            let (label, has_classes) = (numbers[target][row], schema.classes_of(target).is_some());
            let miss = if has_classes {
                f64::from(label != prediction)
            } else {
                (label - prediction).abs()
            };
            errors[target].push(miss, is_flagged)?;
            if is_flagged && lists.outliers.is_some() {
                outliers.push(&labels, Outlier { row, target, prediction, score })?;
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
        output::write_all(vec![(path, Box::new(|file| Ok(outliers.write(file, &schema)?)))])?;
    }

    tell_notes(&batches, &unusual_rows, &schema);
    let (mut text, mut objects) = (String::new(), Vec::new());
    for (target, (name, figures)) in results.iter().enumerate() {
        let misfit =
            misfit_warning(name, figures.flagged_rows, figures.rows, model.flagged_share(target));
        let scored = Scored {
            name,
            figures,
            has_classes: schema.classes_of(target).is_some(),
            model_fits: misfit.is_none(),
        };
        text += &scored.in_words();
        objects.push(scored.in_json());
        misfit.inspect(|warning| tell("warning", warning));
    }
    let text = if *json { format!("{:#}\n", json!({ "targets": objects })) } else { text };
    Ok(summary_stream.write_all(text.as_bytes())?)
}

/// One target's result. The mean error of classes is the share of the rows that got another class than their label.
struct Scored<'a> {
    name: &'a str,
    figures: &'a Figures,
    has_classes: bool,
    model_fits: bool,
}

impl Scored<'_> {
    fn in_words(&self) -> String {
        let Self { name, figures, has_classes, model_fits } = *self;
        let flagged = match model_fits {
            true => ("rows that look wrong", figures.flagged_rows.to_string()),
            false => (
                "rows far from the model",
                format!("{}, so the model does not fit this batch", figures.flagged_rows),
            ),
        };
        let on_the_rest =
            |write: fn(f64) -> String| figures.sound_mean.map_or("none left".into(), write);
        let lines = match has_classes {
            true => vec![
                ("accuracy", accuracy(figures.mean)),
                flagged,
                ("accuracy on the rest", on_the_rest(accuracy)),
            ],
            false => vec![
                ("mean absolute error", rounded(figures.mean)),
                ("median absolute error", rounded(figures.median)),
                ("root mean square error", rounded(figures.root_mean_square)),
                flagged,
                ("mean error on the rest", on_the_rest(rounded)),
            ],
        };
        let lines: String =
            lines.iter().map(|(heading, figure)| format!("  {heading:23} {figure}\n")).collect();
        format!("{}, on {}\n{lines}", quoted(name), counted(figures.rows, "labelled row"))
    }

    fn in_json(&self) -> Value {
        let Self { name, figures, has_classes, model_fits } = *self;
        let mut object = json!({
            "name": name,
            "rows": figures.rows,
            "flagged_rows": figures.flagged_rows,
            "model_fits": model_fits,
        });
        if has_classes {
            object["accuracy"] = json!(1.0 - figures.mean);
            object["sound_accuracy"] = json!(figures.sound_mean.map(|error| 1.0 - error));
        } else {
            object["mean_absolute_error"] = json!(figures.mean);
            object["median_absolute_error"] = json!(figures.median);
            object["root_mean_square_error"] = json!(figures.root_mean_square);
            object["sound_mean_absolute_error"] = json!(figures.sound_mean);
        }
        object
    }
}
