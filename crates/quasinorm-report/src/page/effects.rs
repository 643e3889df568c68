//! How the prediction depends on each main input.

use quasinorm::{Categories, Column, Encoding, Frame, Model, Schema, Values};

use super::plot::{Plot, bulk, span};
use super::{Figure, Result, Rows};
use crate::text::listed;

/// These keep the page small and legible.
const MOST_FIGURES: usize = 6;
const MOST_CATEGORIES: usize = 12;

/// Every column is probed, so a wider table gets fewer background rows: about this many values in
/// all, within bounds that keep a mean both meaningful and cheap.
const BACKGROUND_VALUES: usize = 20_000;
const LEAST_BACKGROUND_ROWS: usize = 4;
const MOST_BACKGROUND_ROWS: usize = 200;

/// The points of a curve: a few to rank the columns, more to look smooth, and most for a lone
/// input, whose curve is drawn through the data.
const RANKING_POINTS: usize = 5;
const DRAWN_POINTS: usize = 40;
const LONE_INPUT_POINTS: usize = 200;

struct Probe<'a> {
    model: &'a Model,
    target: usize,
    /// Some training rows.
    background: Frame,
}

impl Probe<'_> {
    /// The mean prediction over the background, with one column set to `values`.
    fn mean(&mut self, column: &str, values: Values) -> Result<f64> {
        let original = self.background.replace(column, values)?;
        let predictions = self.model.predict_frame(&self.background);
        self.background.replace(column, original)?;
        let count = self.background.rows() as f64;
        Ok(predictions?[self.target..]
            .iter()
            .step_by(self.model.targets())
            .map(|prediction| prediction / count)
            .sum())
    }

    /// The effect of a column at up to `points` places: over `range`, or at its first categories.
    fn curve(
        &mut self,
        column: &Column,
        range: (f64, f64),
        points: usize,
    ) -> Result<Vec<(f64, f64)>> {
        let rows = self.background.rows();
        let mut curve = Vec::new();
        if let Encoding::Categories(categories) = &column.encoding {
            for ((name, _), place) in categories.iter().take(MOST_CATEGORIES).zip(1..) {
                let values =
                    Values::Categories(Categories::new(vec![name.clone()], vec![0; rows])?);
                curve.push((f64::from(place), self.mean(&column.name, values)?));
            }
            return Ok(curve);
        }
        for point in 0..points {
            let x = range.0 + (range.1 - range.0) * point as f64 / (points - 1) as f64;
            let values = match column.encoding {
                Encoding::Date(_) => Values::Timestamps(vec![x; rows]),
                _ => Values::Numbers(vec![x; rows]),
            };
            curve.push((x, self.mean(&column.name, values)?));
        }
        Ok(curve)
    }
}

/// Where a row stands on a column's axis. A gap is drawn at the column's typical value, and
/// categories have no such axis.
fn place(inputs: &Frame, column: &Column, row: usize) -> f64 {
    let (Encoding::Number(typical) | Encoding::Date(typical)) = column.encoding else { return 0.0 };
    match inputs.column(&column.name).and_then(Values::as_numbers) {
        Some(numbers) if !numbers[row].is_nan() => numbers[row],
        _ => typical,
    }
}

/// The fitted curve if there is one input, and else the partial dependence on those that matter most.
pub(super) fn figures(
    model: &Model,
    schema: &Schema,
    inputs: &Frame,
    target: usize,
    rows: &Rows<'_>,
) -> Result<Vec<Figure>> {
    let width: usize = schema.inputs.iter().map(Column::width).sum();
    let wanted =
        (BACKGROUND_VALUES / width.max(1)).clamp(LEAST_BACKGROUND_ROWS, MOST_BACKGROUND_ROWS);
    let sampled: Vec<usize> =
        rows.shown.iter().copied().step_by(rows.shown.len().div_ceil(wanted)).collect();
    let mut probe = Probe { model, target, background: inputs.select_rows(&sampled)? };

    let mut ranked = Vec::new();
    for column in &schema.inputs {
        let range = bulk(rows.shown.iter().map(|&row| place(inputs, column, row)));
        let (low, high) =
            span(probe.curve(column, range, RANKING_POINTS)?.into_iter().map(|point| point.1));
        ranked.push((high - low, column, range));
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.truncate(MOST_FIGURES);
    let points = if width == 1 { LONE_INPUT_POINTS } else { DRAWN_POINTS };
    let curves = ranked.iter().map(|&(_, column, range)| probe.curve(column, range, points));
    let curves = curves.collect::<Result<Vec<_>>>()?;
    // One scale for all, so that the effects can be compared.
    let heights = span(curves.iter().flatten().map(|point| point.1));

    let mut figures = Vec::new();
    for ((_, column, range), curve) in ranked.into_iter().zip(curves) {
        let Column { name, encoding, .. } = column;
        let up = ("mean prediction", heights);
        let (caption, plot) = if let Encoding::Categories(categories) = encoding {
            let mut plot = Plot::new(("category", (0.0, curve.len() as f64 + 1.0)), up);
            plot.dots = curve.into_iter().map(|point| (point, false)).collect();
            let names = listed(categories.iter().map(|category| &category.0));
            (format!("{name}, from the left: {names}"), plot)
        } else {
            let mut plot = if width == 1 {
                let plot = Plot::new(("", range), ("label", rows.label_range()));
                rows.scatter(plot, |row| (place(inputs, column, row), rows.labels[row]))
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
