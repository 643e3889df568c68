//! How the prediction depends on each main input.

use anyhow::Result;
use quasinorm::{Column, Encoding, Matrix, Model, Schema};

use super::plot::{Plot, bulk, span};
use super::{Figure, Rows};
use crate::text::listed;

const MOST_FIGURES: usize = 6;
const MOST_CATEGORIES: usize = 12;

struct Probe<'a> {
    model: &'a Model,
    target: usize,
    /// Some training rows, one after another.
    background: Vec<f64>,
}

impl Probe<'_> {
    /// The mean prediction over the background, with the inputs from `first` on set to `values`.
    fn mean(&self, first: usize, values: &[f64]) -> Result<f64> {
        let (mut rows, width) = (self.background.clone(), self.model.inputs());
        rows.chunks_mut(width)
            .for_each(|row| row[first..first + values.len()].copy_from_slice(values));
        let count = rows.len() / width;
        let predictions = self.model.predict(Matrix::row_major(&rows, count, width)?)?;
        Ok(predictions[self.target..]
            .iter()
            .step_by(self.model.targets())
            .map(|prediction| prediction / count as f64)
            .sum())
    }

    /// The effect of a column at up to `points` places: over `range`, or at its first categories.
    fn curve(
        &self,
        column: &Column,
        first: usize,
        range: (f64, f64),
        points: usize,
    ) -> Result<Vec<(f64, f64)>> {
        if let Encoding::Categories(categories) = &column.encoding {
            let one_hot = |own: usize| {
                (0..categories.len()).map(|index| f64::from(index == own)).collect::<Vec<_>>()
            };
            return (0..categories.len().min(MOST_CATEGORIES))
                .map(|own| Ok((own as f64 + 1.0, self.mean(first, &one_hot(own))?)))
                .collect();
        }
        let places =
            (0..points).map(|i| range.0 + (range.1 - range.0) * i as f64 / (points - 1) as f64);
        places.map(|x| Ok((x, self.mean(first, &[x])?))).collect()
    }
}

/// The fitted curve if there is one input, and else the partial dependence on those that matter most.
pub(super) fn figures(
    model: &Model,
    schema: &Schema,
    inputs: Matrix<'_>,
    target: usize,
    rows: &Rows<'_>,
) -> Result<Vec<Figure>> {
    let value = |row, column| inputs.get(row, column).unwrap_or(0.0);
    let width = inputs.columns();
    let sampled =
        rows.shown.iter().step_by(rows.shown.len().div_ceil((20_000 / width).clamp(4, 200)));
    let probe = Probe {
        model,
        target,
        background: sampled
            .flat_map(|&row| (0..width).map(move |column| value(row, column)))
            .collect(),
    };

    let (mut ranked, mut first) = (Vec::new(), 0);
    for column in &schema.inputs {
        let range = bulk(rows.shown.iter().map(|&row| value(row, first)));
        let (low, high) =
            span(probe.curve(column, first, range, 5)?.into_iter().map(|point| point.1));
        ranked.push((high - low, column, first, range));
        first += column.width();
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.truncate(MOST_FIGURES);
    let curves = ranked.iter().map(|&(_, column, first, range)| {
        probe.curve(column, first, range, if width == 1 { 200 } else { 40 })
    });
    let curves = curves.collect::<Result<Vec<_>>>()?;
    // One scale for all, so that the effects can be compared.
    let heights = span(curves.iter().flatten().map(|point| point.1));

    let mut figures = Vec::new();
    for ((_, Column { name, encoding, .. }, _, range), curve) in ranked.into_iter().zip(curves) {
        let up = ("mean prediction", heights);
        let (caption, plot) = if let Encoding::Categories(categories) = encoding {
            let mut plot = Plot::new(("category", (0.0, curve.len() as f64 + 1.0)), up);
            plot.dots = curve.into_iter().map(|point| (point, false)).collect();
            let names = listed(categories.iter().map(|category| &category.0));
            (format!("{name}, from the left: {names}"), plot)
        } else {
            let mut plot = if width == 1 {
                let plot = Plot::new(("", range), ("label", rows.label_range()));
                rows.scatter(plot, |row| (value(row, 0), rows.labels[row]))
            } else {
                Plot::new(("", range), up)
            };
            plot.line = curve;
            let is_date = matches!(encoding, Encoding::Date(_));
            (if is_date { format!("{name}, in days since 1970") } else { name.clone() }, plot)
        };
        figures.push(Figure { caption, svg: plot.svg()? });
    }
    Ok(figures)
}
