//! The one kind of plot that the report draws.

use plotters::prelude::*;

type Point = (f64, f64);
type Axis = (&'static str, (f64, f64));

/// The least and the greatest value, moved apart if they are too close, or too far, to draw.
pub(super) fn span(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let ends =
        values.map(|value| value.clamp(-1e100, 1e100)).fold(None, |ends: Option<Point>, value| {
            Some(ends.map_or((value, value), |(low, high)| (low.min(value), high.max(value))))
        });
    let (low, high) = ends.filter(|(low, high)| low <= high).unwrap_or((0.0, 1.0));
    let least = (1e-9 * high.abs()).max(1e-100);
    if high - low > least { (low, high) } else { (low - 1e3 * least, high + 1e3 * least) }
}

/// The span of the values that are not far beyond the middle nine tenths.
pub(super) fn bulk(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    let cut = values.len() / 20;
    let (low, high) = span(values[cut..values.len() - cut].iter().copied());
    span(
        values
            .into_iter()
            .filter(|value| (low - 2.0 * (high - low)..=high + 2.0 * (high - low)).contains(value)),
    )
}

/// Dots and bars carry whether they stand for flagged rows.
pub(super) struct Plot {
    axes: [Axis; 2],
    pub(super) dots: Vec<(Point, bool)>,
    pub(super) bars: Vec<([Point; 2], bool)>,
    pub(super) line: Vec<Point>,
}

fn colour(is_flagged: bool) -> RGBColor {
    if is_flagged { RGBColor(213, 94, 0) } else { RGBColor(0, 114, 178) }
}

/// Just enough digits to tell the ticks of this range apart.
fn tick(value: f64, (low, high): (f64, f64)) -> String {
    let (size, step) = (low.abs().max(high.abs()), libm::log10((high - low) / 8.0));
    if (1e-3..1e7).contains(&size) {
        format!("{:.*}", (-step).ceil().max(0.0) as usize, value + 0.0)
    } else {
        format!("{value:.*e}", (libm::log10(size).floor() - step).ceil().max(0.0) as usize)
    }
}

impl Plot {
    pub(super) fn new(across: Axis, up: Axis) -> Self {
        let drawable = |(name, (low, high)): Axis| (name, span([low, high].into_iter()));
        Self {
            axes: [across, up].map(drawable),
            dots: Vec::new(),
            bars: Vec::new(),
            line: Vec::new(),
        }
    }

    pub(super) fn svg(&self) -> super::Result<String> {
        self.draw().map_err(|error| crate::Error::Drawing(error.to_string()))
    }

    fn draw(&self) -> Result<String, DrawingAreaErrorKind<std::io::Error>> {
        let [(across_name, across), (up_name, up)] = self.axes;
        let padded =
            |(low, high): (f64, f64)| low - 0.03 * (high - low)..high + 0.03 * (high - low);
        let held = |(x, y): Point| (x.max(across.0).min(across.1), y.max(up.0).min(up.1));

        let mut text = String::new();
        {
            let area = SVGBackend::with_string(&mut text, (480, 320)).into_drawing_area();
            let mut chart = ChartBuilder::on(&area)
                .margin(12)
                .x_label_area_size(38)
                .y_label_area_size(66)
                .build_cartesian_2d(padded(across), padded(up))?;
            chart
                .configure_mesh()
                .x_desc(across_name)
                .y_desc(up_name)
                .x_labels(7)
                .y_labels(7)
                .x_label_formatter(&|&x| tick(x, across))
                .y_label_formatter(&|&y| tick(y, up))
                .max_light_lines(0)
                .bold_line_style(BLACK.mix(0.07))
                .label_style(("sans-serif", 15))
                .draw()?;
            chart.draw_series(self.bars.iter().map(|&(corners, flagged)| {
                Rectangle::new(corners.map(held), colour(flagged).filled())
            }))?;
            let radius = if self.dots.len() < 200 { 4 } else { 2 };
            chart.draw_series(self.dots.iter().map(|&(point, flagged)| {
                Circle::new(held(point), radius, colour(flagged).mix(0.7).filled())
            }))?;
            let width = if self.line.len() > 2 { 2 } else { 1 };
            chart.draw_series(LineSeries::new(
                self.line.iter().copied().map(held),
                BLACK.mix(0.7).stroke_width(width),
            ))?;
            area.present()?;
        }
        Ok(text)
    }
}
