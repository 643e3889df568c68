//! The plots of one target's flags over time.

use quasinorm::Values;
use quasinorm_table::message::{MOST_CHARACTERS, shortened};

use super::Figure;
use super::axis::{Axis, Scale, bulk};
use super::plot::Plot;
use super::rows::Rows;
use crate::Summary;

/// The stretches of time in which flags are counted. Each is still a visible bar on a phone.
const BINS: usize = 60;
/// The flagged rows that are drawn beside the sample, so that a short run shows.
const MOST_FLAGGED: usize = 500;

/// The labels, and the count of flags, against the time in this input `column`. Without flags there are none.
pub(super) fn figures(
    summary: &Summary<'_>,
    target: usize,
    rows: &Rows<'_>,
    column: usize,
) -> Vec<Figure> {
    let (inputs, flagged) = (&summary.training.inputs, &summary.fit.targets[target].outliers);
    let values = &inputs.columns()[column];
    let Some(times) = values.as_numbers().filter(|_| !flagged.is_empty()) else {
        return Vec::new();
    };
    let scale = if matches!(values, Values::Timestamps(_)) { Scale::Dates } else { Scale::Linear };
    let (first, last) = bulk(rows.shown.iter().map(|&row| times[row]));
    let across =
        Axis::new(&shortened(&inputs.names()[column], MOST_CHARACTERS), scale, (first, last));

    let mut labels = Plot::new(across.clone(), rows.label_axis());
    let sound = rows.shown.iter().filter(|&&row| !rows.is_flagged(row));
    let drawn = sound.chain(flagged.iter().step_by(flagged.len().div_ceil(MOST_FLAGGED)));
    let dot = |&row: &usize| ((times[row], rows.labels[row]), rows.is_flagged(row));
    labels.dots = drawn.filter(|&&row| !times[row].is_nan()).map(dot).collect();

    let mut counts = [0.0; BINS];
    for time in flagged.iter().map(|&row| times[row]).filter(|time| !time.is_nan()) {
        counts[(((time - first) / (last - first) * BINS as f64) as usize).min(BINS - 1)] += 1.0;
    }
    let tallest = counts.into_iter().fold(1.0, f64::max);
    let mut flags = Plot::new(across, Axis::new("flagged rows", Scale::Whole, (0.0, tallest)));
    let edge = |bin: usize| first + (last - first) * bin as f64 / BINS as f64;
    flags.bars =
        (0..BINS).map(|bin| ([(edge(bin), 0.0), (edge(bin + 1), counts[bin])], true)).collect();
    let mut figures = vec![
        Figure {
            title: "Labels over time".into(),
            plot: labels,
            caption: "Orange rows look wrong. Rows out of range sit on the edge.".into(),
        },
        Figure {
            title: "Flags over time".into(),
            plot: flags,
            caption: "A tall bar suggests one fault that lasted.".into(),
        },
    ];
    // Classes have no order to be drawn in.
    figures.split_off(usize::from(summary.schema.classes_of(target).is_some()))
}
