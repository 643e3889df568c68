//! Partial dependence: the mean prediction over some training rows, as one input is varied.

use quasinorm::{Categories, Column, Encoding, Frame, Model, Values};

use super::Result;
use crate::Summary;

/// A wider table gets fewer background rows: about this many cells in all, within bounds that keep
/// a mean both meaningful and cheap.
const BACKGROUND_CELLS: usize = 20_000;
const LEAST_BACKGROUND_ROWS: usize = 20;
const MOST_BACKGROUND_ROWS: usize = 200;
/// Over more days than this, a curve has too few points to follow each week.
const MOST_DAYS_IN_DETAIL: f64 = 28.0;
const DAYS_A_WEEK: f64 = 7.0;

pub(super) struct Dependence<'a> {
    model: &'a Model,
    target: usize,
    background: Frame,
}

impl<'a> Dependence<'a> {
    /// The background is an even sample of these `rows`.
    pub(super) fn new(summary: &Summary<'a>, target: usize, rows: &[usize]) -> Result<Self> {
        let inputs = &summary.training.inputs;
        let wanted = (BACKGROUND_CELLS / inputs.width().max(1))
            .clamp(LEAST_BACKGROUND_ROWS, MOST_BACKGROUND_ROWS);
        let step = rows.len().div_ceil(wanted).max(1);
        let sampled: Vec<usize> = rows.iter().copied().step_by(step).collect();
        Ok(Self { model: &summary.fit.model, target, background: inputs.select_rows(&sampled)? })
    }

    /// The mean prediction if every row had this category, or a gap.
    pub(super) fn at_category(&mut self, column: &Column, category: Option<&str>) -> Result<f64> {
        let cells = std::iter::repeat_n(category, self.background.rows());
        self.mean(column, Values::Categories(Categories::from_cells(cells)))
    }

    /// Each of these ascending `places` of a number or a date, with the mean prediction there.
    pub(super) fn along(&mut self, column: &Column, places: &[f64]) -> Result<Vec<(f64, f64)>> {
        let own = self.background.column(&column.name).and_then(Values::as_numbers);
        let own = own.unwrap_or_default().to_vec();
        let range = places.last().zip(places.first()).map_or(0.0, |(high, low)| high - low);
        let mut curve = Vec::new();
        for &place in places {
            let values = match column.encoding {
                Encoding::Date(_) if range > MOST_DAYS_IN_DETAIL => {
                    Values::Timestamps(own.iter().map(|&day| by_whole_weeks(day, place)).collect())
                }
                Encoding::Date(_) => Values::Timestamps(vec![place; own.len()]),
                _ => Values::Numbers(vec![place; own.len()]),
            };
            curve.push((place, self.mean(column, values)?));
        }
        Ok(curve)
    }

    fn mean(&mut self, column: &Column, values: Values) -> Result<f64> {
        let original = self.background.replace(&column.name, values)?;
        let predictions = self.model.predict_frame(&self.background);
        self.background.replace(&column.name, original)?;
        let count = self.background.rows() as f64;
        let of_target = predictions?.into_iter().skip(self.target).step_by(self.model.targets());
        Ok(of_target.map(|prediction| prediction / count).sum())
    }
}

/// The day, moved near to `place` with its weekday and its time of day kept. Their effects then
/// average out, where they would otherwise beat against the curve's steps.
fn by_whole_weeks(day: f64, place: f64) -> f64 {
    if day.is_nan() { place } else { day + DAYS_A_WEEK * ((place - day) / DAYS_A_WEEK).round() }
}
