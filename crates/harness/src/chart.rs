//! The one style in which the figures are drawn.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::report::markdown::rounded;
use crate::statistics::Interval;

const PANEL: (u32, u32) = (520, 340);
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    Line,
    Dots,
    Crosses,
    /// A bar between each two points.
    Bars,
}

type Points = Vec<(f64, f64)>;

struct Series {
    name: String,
    mark: Mark,
    colour: usize,
    points: Points,
}

#[derive(Default)]
pub(crate) struct Chart {
    texts: [String; 3],
    series: Vec<Series>,
    logarithmic: (bool, bool),
    categories: Vec<String>,
    across: Option<std::ops::Range<f64>>,
    legend: Option<SeriesLabelPosition>,
}

impl Chart {
    pub(crate) fn new(title: &str, x: &str, y: &str) -> Self {
        Self { texts: [title, x, y].map(String::from), ..Self::default() }
    }

    /// Call it before adding series.
    pub(crate) fn logarithmic(self, x: bool, y: bool) -> Self {
        Self { logarithmic: (x, y), ..self }
    }

    /// Names the whole numbers of the x axis.
    pub(crate) fn categories(self, categories: Vec<String>) -> Self {
        Self { categories, ..self }
    }

    /// Fixes the x axis, so that several charts can share it.
    pub(crate) fn across(self, range: std::ops::Range<f64>) -> Self {
        Self { across: Some(range), ..self }
    }

    pub(crate) fn legend(self, position: SeriesLabelPosition) -> Self {
        Self { legend: Some(position), ..self }
    }

    /// Adds a series in the next colour.
    pub(crate) fn add(
        self,
        name: &str,
        mark: Mark,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let colour = self.next_colour();
        self.add_in(colour, name, mark, points)
    }

    /// Adds estimates with their intervals, in one colour. On a numeric axis, a line joins them.
    pub(crate) fn intervals(self, name: &str, mut points: Vec<(f64, Interval)>) -> Self {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let colour = self.next_colour();
        let centres = || points.iter().map(|(x, interval)| (*x, interval.centre));
        let is_drawable = |y: f64| y.is_finite() && (y > 0.0 || !self.logarithmic.1);
        let ends: Points = points
            .iter()
            .filter(|(_, interval)| is_drawable(interval.low) && is_drawable(interval.high))
            .flat_map(|&(x, interval)| [(x, interval.low), (x, interval.high)])
            .collect();
        let chart =
            self.add_in(colour, "", Mark::Bars, ends).add_in(colour, name, Mark::Dots, centres());
        if chart.categories.is_empty() {
            chart.add_in(colour, "", Mark::Line, centres())
        } else {
            chart
        }
    }

    fn next_colour(&self) -> usize {
        self.series.last().map_or(0, |series| series.colour + 1)
    }

    fn add_in(
        mut self,
        colour: usize,
        name: &str,
        mark: Mark,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let place = |value, logarithmic| if logarithmic { libm::log10(value) } else { value };
        let points = points
            .into_iter()
            .map(|(x, y)| (place(x, self.logarithmic.0), place(y, self.logarithmic.1)))
            .filter(|(x, y)| x.is_finite() && y.is_finite())
            .collect();
        self.series.push(Series { name: name.into(), mark, colour, points });
        self
    }

    /// Adds the graph of a function.
    pub(crate) fn curve(
        self,
        name: &str,
        (from, to): (f64, f64),
        function: impl Fn(f64) -> f64,
    ) -> Self {
        self.add(
            name,
            Mark::Line,
            (0..=400).map(|i| from + (to - from) * f64::from(i) / 400.0).map(|x| (x, function(x))),
        )
    }

    fn range(&self, coordinate: fn(&(f64, f64)) -> f64) -> std::ops::Range<f64> {
        let values = || self.series.iter().flat_map(|series| &series.points).map(coordinate);
        let (least, most) =
            (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max));
        if least > most {
            return 0.0..1.0;
        }
        // Values that are all alike still need an axis.
        let is_flat = most - least <= 1e-9 * most.abs().max(least.abs());
        let margin = if is_flat { 0.1 * most.abs().max(1.0) } else { 0.04 * (most - least) };
        least - margin..most + margin
    }

    fn draw(&self, area: &DrawingArea<SVGBackend<'_>, Shift>) -> Result<()> {
        let [title, x_name, y_name] = &self.texts;
        let across = match self.categories.len() {
            0 => self.across.clone().unwrap_or_else(|| self.range(|point| point.0)),
            count => -0.5..count as f64 - 0.5,
        };
        let up = self.range(|point| point.1);
        let mut chart = ChartBuilder::on(area)
            .caption(title, ("sans-serif", 18))
            .margin(10)
            .x_label_area_size(38)
            .y_label_area_size(55)
            .build_cartesian_2d(across.clone(), up.clone())?;
        let x_label = |&x: &f64| match self.categories.get(x.round() as usize) {
            None if self.categories.is_empty() => tick(x, self.logarithmic.0, &across),
            Some(name) if is_whole(x) => name.clone(),
            _ => String::new(),
        };
        chart
            .configure_mesh()
            .x_desc(x_name)
            .y_desc(y_name)
            .x_labels(self.categories.len().max(9))
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(("sans-serif", 14))
            .x_label_formatter(&x_label)
            .y_label_formatter(&|&y| tick(y, self.logarithmic.1, &up))
            .draw()?;

        for Series { name, mark, colour, points } in &self.series {
            let colour = &COLOURS[colour % COLOURS.len()];
            let (stroke, each) = (colour.stroke_width(2), points.iter().copied());
            let drawn = match mark {
                Mark::Line => chart.draw_series(LineSeries::new(each, stroke)),
                Mark::Dots => {
                    chart.draw_series(each.map(|point| Circle::new(point, 3, colour.filled())))
                }
                Mark::Crosses => chart.draw_series(each.map(|point| Cross::new(point, 4, stroke))),
                Mark::Bars => chart.draw_series(
                    points
                        .chunks(2)
                        .map(|ends| PathElement::new(ends, colour.mix(0.4).stroke_width(9))),
                ),
            }?;
            if !name.is_empty() {
                drawn.label(name).legend(|(x, y)| {
                    Rectangle::new([(x, y - 3), (x + 16, y + 3)], colour.filled())
                });
            }
        }
        if self.series.iter().any(|series| !series.name.is_empty()) {
            let position = self.legend.clone().unwrap_or(SeriesLabelPosition::UpperRight);
            chart
                .configure_series_labels()
                .position(position)
                .label_font(("sans-serif", 14))
                .background_style(WHITE.mix(0.85))
                .draw()?;
        }
        Ok(())
    }
}

fn is_whole(value: f64) -> bool {
    (value - value.round()).abs() < 1e-6
}

/// A logarithmic axis names its powers of ten, unless it is too short to have two of them.
fn tick(value: f64, logarithmic: bool, axis: &std::ops::Range<f64>) -> String {
    if !logarithmic {
        ((value * 1e6).round() / 1e6 + 0.0).to_string()
    } else if axis.end - axis.start < 2.0 {
        rounded(libm::pow(10.0, value))
    } else if is_whole(value) {
        format!("1e{}", value.round() + 0.0)
    } else {
        String::new()
    }
}

fn svg(
    size: (u32, u32),
    paint: impl FnOnce(&DrawingArea<SVGBackend<'_>, Shift>) -> Result<()>,
) -> Result<String> {
    let mut text = String::new();
    let area = SVGBackend::with_string(&mut text, size).into_drawing_area();
    area.fill(&WHITE)?;
    paint(&area)?;
    area.present()?;
    drop(area);
    Ok(text)
}

/// The charts as one picture, two to a row.
pub(crate) fn draw(charts: &[Chart]) -> Result<String> {
    let (rows, columns) = (charts.len().div_ceil(2), charts.len().min(2));
    svg((PANEL.0 * columns as u32, PANEL.1 * rows as u32), |area| {
        charts
            .iter()
            .zip(area.split_evenly((rows, columns)))
            .try_for_each(|(chart, panel)| chart.draw(&panel))
    })
}

/// A function between 0 and 1, over the square within `±reach`, as a surface.
pub(crate) fn surface(title: &str, reach: f64, height: impl Fn(f64, f64) -> f64) -> Result<String> {
    const CELLS: i32 = 36;
    svg((640, 480), |area| {
        let mut chart = ChartBuilder::on(area)
            .caption(title, ("sans-serif", 18))
            .margin(10)
            .build_cartesian_3d(-reach..reach, 0.0..1.0, -reach..reach)?;
        chart.with_projection(|mut view| {
            (view.pitch, view.yaw, view.scale) = (0.6, 0.9, 0.75);
            view.into_matrix()
        });
        chart
            .configure_axes()
            .x_labels(5)
            .z_labels(5)
            .max_light_lines(0)
            .label_style(("sans-serif", 14))
            .draw()?;
        let corner = |i: i32, j: i32| {
            let [x, z] = [i, j].map(|k| reach * f64::from(2 * k - CELLS) / f64::from(CELLS));
            (x, height(x, z), z)
        };
        let cells = (0..CELLS * CELLS).map(|k| (k / CELLS, k % CELLS)).map(|(i, j)| {
            let colour = HSLColor(0.7 - 0.7 * corner(i, j).1, 0.7, 0.5);
            Polygon::new(
                [corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)],
                colour.filled(),
            )
        });
        chart.draw_series(cells)?;
        Ok(())
    })
}
