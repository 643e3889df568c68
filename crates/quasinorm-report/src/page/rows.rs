//! The plots of one target's labels against their held-out predictions.

use std::borrow::Cow;

use quasinorm::{Diagnosis, TargetScale};
use quasinorm_table::message::counted;

use super::axis::{Axis, Scale, bulk, span};
use super::plot::Plot;
use super::{Figure, MOST_SUSPECTS, MOST_TARGETS};
use crate::Summary;

/// The sampled rows of all the targets together. They keep the page small, however large the table.
const MOST_POINTS: usize = 2500;
/// An odd number of bars has one centred on no error.
const BINS: usize = 41;
/// The histogram reaches this many times as far as the sound rows, so that the flagged ones stand apart.
const HISTOGRAM_REACH: f64 = 1.5;
/// A knee far below any ratio that is drawn, which makes the ratios' scale a plain logarithm.
const RATIO_KNEE: f64 = 1e-12;

/// One target's training rows.
pub(super) struct Rows<'a> {
    pub(super) labels: Cow<'a, [f64]>,
    diagnosis: &'a Diagnosis,
    threshold: f64,
    /// The rows that have a label.
    labelled: Vec<usize>,
    /// The rows to draw: an even sample, and the worst.
    pub(super) shown: Vec<usize>,
}

impl<'a> Rows<'a> {
    pub(super) fn of(summary: &Summary<'a>, target: usize) -> Self {
        let fit = summary.fit;
        let diagnosis = &fit.targets[target];
        let labels = summary.labels(target);
        let labelled: Vec<usize> = (0..labels.len()).filter(|&row| !labels[row].is_nan()).collect();
        let step = labelled.len().div_ceil(MOST_POINTS / fit.targets.len().min(MOST_TARGETS));
        let mut shown: Vec<usize> = labelled.iter().copied().step_by(step.max(1)).collect();
        shown.extend(diagnosis.outliers.iter().take(MOST_SUSPECTS));
        shown.sort_unstable();
        shown.dedup();
        Self {
            labels,
            diagnosis,
            threshold: fit.model.outlier_thresholds()[target],
            labelled,
            shown,
        }
    }

    pub(super) fn is_flagged(&self, row: usize) -> bool {
        self.diagnosis.scores[row] > self.threshold
    }

    fn sound(&self) -> impl Iterator<Item = usize> {
        self.shown.iter().copied().filter(|&row| !self.is_flagged(row))
    }

    /// The kind of scale on which the labels were fitted.
    pub(super) fn scale(&self) -> Scale {
        match self.diagnosis.scale {
            TargetScale::Log => Scale::log_for(self.sound().map(|row| self.labels[row])),
            _ => Scale::Linear,
        }
    }

    /// It spans the sound labels, and as far again on each side if there are wrong ones.
    pub(super) fn label_axis(&self) -> Axis {
        let scale = self.scale();
        let (low, high) = span(self.sound().map(|row| scale.forward(self.labels[row])));
        let (least, most) = span(self.shown.iter().map(|&row| self.labels[row]));
        let range = (
            least.max(scale.backward(low - (high - low))),
            most.min(scale.backward(high + (high - low))),
        );
        Axis::new("label", scale, range)
    }

    /// What a caption must say of the dots.
    pub(super) fn legend(&self) -> String {
        let has_flagged = !self.diagnosis.outliers.is_empty();
        let mut legend = String::from(if has_flagged { "Orange rows look wrong. " } else { "" });
        legend += "Rows out of range sit on the edge.";
        if self.shown.len() < self.labelled.len() {
            let worst = if has_flagged { ", the worst among them" } else { "" };
            legend += &format!(" {} of the rows are drawn{worst}.", self.shown.len());
        }
        legend
    }

    pub(super) fn label_against_prediction(&self) -> Figure {
        let predictions = &self.diagnosis.predictions;
        let scale = self.scale();
        let (low, high) = bulk(self.shown.iter().map(|&row| scale.forward(predictions[row])));
        let range = (scale.backward(low), scale.backward(high));
        let (across, up) = (Axis::new("prediction", scale, range), self.label_axis());
        let diagonal = across.shared_ends(&up);
        let mut plot = Plot::new(across, up);
        let dot = |&row: &usize| ((predictions[row], self.labels[row]), self.is_flagged(row));
        plot.dots = self.shown.iter().map(dot).collect();
        plot.line = diagonal.into_iter().map(|end| (end, end)).collect();
        let caption = format!("On the line, a label equals its prediction. {}", self.legend());
        Figure { title: "Labels against held-out predictions".into(), plot, caption }
    }

    /// A histogram of the differences, or of the ratios if the fit judged by them.
    pub(super) fn residuals(&self) -> Figure {
        let (title, scale, centre) = match self.diagnosis.scale {
            TargetScale::Log => ("label ÷ prediction", Scale::Log { knee: RATIO_KNEE }, 1.0),
            _ => ("label − prediction", Scale::Linear, 0.0),
        };
        let centre = scale.forward(centre);
        let offset = |row: usize| Some(scale.forward(self.residual(row)?) - centre);
        let (low, high) = bulk(self.sound().filter_map(offset));
        let reach = HISTOGRAM_REACH * high.abs().max(low.abs());

        // Each bin's sound rows and its flagged ones.
        let mut counts = [[0.0; 2]; BINS];
        let mut without_ratio = 0;
        for &row in &self.labelled {
            let Some(offset) = offset(row) else {
                without_ratio += 1;
                continue;
            };
            let bin = ((offset / reach + 1.0) / 2.0 * BINS as f64) as usize;
            counts[bin.min(BINS - 1)][usize::from(self.is_flagged(row))] += 1.0;
        }

        let tallest = counts.iter().map(|[sound, flagged]| sound + flagged).fold(1.0, f64::max);
        let edge =
            |bin: usize| scale.backward(centre + reach * (2.0 * bin as f64 / BINS as f64 - 1.0));
        let mut plot = Plot::new(
            Axis::new(title, scale.clone(), (edge(0), edge(BINS))),
            Axis::new("rows", Scale::Whole, (0.0, tallest)),
        );
        for (bin, [sound, flagged]) in counts.into_iter().enumerate() {
            plot.bars.push(([(edge(bin), 0.0), (edge(bin + 1), sound)], false));
            plot.bars.push(([(edge(bin), sound), (edge(bin + 1), sound + flagged)], true));
        }
        let mut caption = "The outermost bars also count all that lies beyond them.".to_owned();
        if without_ratio > 0 {
            caption +=
                &format!(" Left out: {} without a positive ratio.", counted(without_ratio, "row"));
        }
        Figure { title: "Held-out errors".into(), plot, caption }
    }

    /// The label less its prediction; or on a log scale their ratio, if that is positive.
    fn residual(&self, row: usize) -> Option<f64> {
        let (label, prediction) = (self.labels[row], self.diagnosis.predictions[row]);
        match self.diagnosis.scale {
            TargetScale::Log => {
                Some(label / prediction).filter(|ratio| *ratio > 0.0 && ratio.is_finite())
            }
            _ => Some(label - prediction),
        }
    }
}
