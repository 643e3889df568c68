//! The HTML report. A user's text reaches the page only through the template, which escapes it;
//! the plots hold nothing but numbers and our own words.

mod effects;
mod plot;

use askama::Template;
use quasinorm::Diagnosis;

use crate::Error;
use crate::summary::{Line, Summary};
use crate::text::rounded;
use plot::{Plot, bulk, span};

type Result<T> = std::result::Result<T, Error>;

/// These keep the page small, however large the table.
const MOST_POINTS: usize = 2500;
pub(crate) const MOST_SUSPECTS: usize = 20;
const MOST_TARGETS: usize = 4;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    file: String,
    lines: Vec<Line>,
    notes: &'a [String],
    targets: Vec<Section<'a>>,
    omitted_targets: usize,
    command: String,
    version: &'static str,
    seed: u64,
}

struct Section<'a> {
    name: &'a str,
    lines: Vec<Line>,
    figures: Vec<Figure>,
    effects: Vec<Figure>,
    stages: Vec<[String; 2]>,
    progress: String,
    /// The line, the label, the prediction and the score.
    suspects: Vec<[String; 4]>,
}

struct Figure {
    caption: String,
    svg: String,
}

/// One target's training rows.
struct Rows<'a> {
    labels: &'a [f64],
    diagnosis: &'a Diagnosis,
    threshold: f64,
    /// The rows to draw: an even sample, and the worst.
    shown: Vec<usize>,
}

impl Rows<'_> {
    fn is_flagged(&self, row: usize) -> bool {
        self.diagnosis.scores[row] > self.threshold
    }

    /// The range of the sound labels, with room for the nearer wrong ones.
    fn label_range(&self) -> (f64, f64) {
        let (low, high) = span(
            self.shown.iter().filter(|&&row| !self.is_flagged(row)).map(|&row| self.labels[row]),
        );
        let (least, most) = span(self.shown.iter().map(|&row| self.labels[row]));
        (least.max(low - (high - low)), most.min(high + (high - low)))
    }

    /// Draws each shown row at `place(row)`.
    fn scatter(&self, mut plot: Plot, place: impl Fn(usize) -> (f64, f64)) -> Plot {
        plot.dots = self.shown.iter().map(|&row| (place(row), self.is_flagged(row))).collect();
        plot
    }

    fn predicted_against_label(&self) -> Result<Figure> {
        let predictions = &self.diagnosis.predictions;
        let (across, up) =
            (self.label_range(), bulk(self.shown.iter().map(|&row| predictions[row])));
        let mut plot = self.scatter(Plot::new(("label", across), ("prediction", up)), |row| {
            (self.labels[row], predictions[row])
        });
        plot.line = [across.0.max(up.0), across.1.min(up.1)].map(|value| (value, value)).into();
        let sample = if self.shown.len() < self.labels.len() {
            format!(" {} of the rows are drawn.", self.shown.len())
        } else {
            String::new()
        };
        let caption = format!(
            "Held-out prediction against label. Orange rows look wrong; those out of range sit on the edge.{sample}"
        );
        Ok(Figure { caption, svg: plot.svg()? })
    }

    fn residuals(&self) -> Result<Figure> {
        const BINS: usize = 41;
        let residual = |row: usize| self.labels[row] - self.diagnosis.predictions[row];
        let (low, high) =
            bulk(self.shown.iter().filter(|&&row| !self.is_flagged(row)).map(|&row| residual(row)));
        let reach = 1.5 * high.abs().max(low.abs());
        let mut counts = [[0.0; 2]; BINS];
        for row in 0..self.labels.len() {
            let bin = ((residual(row) / reach + 1.0) / 2.0 * BINS as f64) as usize;
            counts[bin.min(BINS - 1)][usize::from(self.is_flagged(row))] += 1.0;
        }
        let tallest = counts.iter().map(|[sound, flagged]| sound + flagged).fold(1.0, f64::max);
        let mut plot = Plot::new(("label − prediction", (-reach, reach)), ("rows", (0.0, tallest)));
        let edge = |bin: usize| reach * (2.0 * bin as f64 / BINS as f64 - 1.0);
        for (bin, [sound, flagged]) in counts.into_iter().enumerate() {
            plot.bars.push(([(edge(bin), 0.0), (edge(bin + 1), sound)], false));
            plot.bars.push(([(edge(bin), sound), (edge(bin + 1), sound + flagged)], true));
        }
        Ok(Figure {
            caption: "The residuals. The outermost bars also count all that lies beyond them."
                .into(),
            svg: plot.svg()?,
        })
    }

    fn progress(&self) -> Result<String> {
        let Diagnosis { stages, constant_error, expected_error, .. } = self.diagnosis;
        let errors: Vec<f64> = [*constant_error]
            .into_iter()
            .chain(stages.iter().map(|stage| stage.error))
            .chain([*expected_error])
            .collect();
        let mut plot = Plot::new(
            ("step", (0.0, errors.len() as f64 - 1.0)),
            ("held-out error", (0.0, span(errors.iter().copied()).1)),
        );
        plot.line = (0..).map(f64::from).zip(errors).collect();
        plot.dots = plot.line.iter().map(|&point| (point, false)).collect();
        plot.svg()
    }
}

fn section<'a>(summary: &'a Summary<'a>, target: usize) -> Result<Section<'a>> {
    let Summary { training, schema, fit, .. } = summary;
    let (diagnosis, count) = (&fit.targets[target], training.inputs.rows());
    let worst = &diagnosis.outliers[..diagnosis.outliers.len().min(MOST_SUSPECTS)];
    let mut shown: Vec<usize> = (0..count)
        .step_by(count.div_ceil(MOST_POINTS / fit.targets.len().min(MOST_TARGETS)))
        .chain(worst.iter().copied())
        .collect();
    shown.sort_unstable();
    shown.dedup();
    let labels = training.labels.columns()[target].as_numbers().unwrap_or_default();
    let rows = Rows { labels, diagnosis, threshold: fit.model.outlier_thresholds()[target], shown };

    let stages = diagnosis.stages.iter().map(|stage| (stage.name.as_str(), stage.error));
    let stages = [("a constant", diagnosis.constant_error)]
        .into_iter()
        .chain(stages)
        .chain([("the final blend", diagnosis.expected_error)]);
    let suspect = |&row: &usize| {
        [
            training.inputs.line(row).unwrap_or_default().to_string(),
            format!("{:?}", rows.labels[row]),
            rounded(diagnosis.predictions[row]),
            rounded(diagnosis.scores[row]),
        ]
    };
    Ok(Section {
        name: &schema.targets[target],
        lines: summary.target_lines(target).split_off(1),
        figures: vec![rows.predicted_against_label()?, rows.residuals()?],
        effects: effects::figures(&fit.model, schema, &training.inputs, target, &rows)?,
        stages: stages.map(|(name, error)| [name.to_owned(), rounded(error)]).collect(),
        progress: rows.progress()?,
        suspects: worst.iter().map(suspect).collect(),
    })
}

pub(crate) fn page(summary: &Summary<'_>, recipe: &str, seed: u64) -> Result<String> {
    let count = summary.fit.targets.len();
    let page = Page {
        file: summary.source.into(),
        lines: summary.table_lines(),
        notes: &summary.notes[..summary.notes.len().min(50)],
        targets: (0..count.min(MOST_TARGETS))
            .map(|target| section(summary, target))
            .collect::<Result<_>>()?,
        omitted_targets: count.saturating_sub(MOST_TARGETS),
        command: recipe.into(),
        version: env!("CARGO_PKG_VERSION"),
        seed,
    };
    page.render().map_err(|error| Error::Drawing(error.to_string()))
}
