//! The one style in which the figures are drawn.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

const PANEL: (u32, u32) = (520, 340);
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 5] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Line,
    Dots,
    Crosses,
    /// A bar between each two points.
    Bars,
}

type Points = Vec<(f64, f64)>;

#[derive(Default)]
pub(super) struct Chart {
    texts: [String; 3],
    series: Vec<(String, Mark, Points)>,
    logarithmic: (bool, bool),
    categories: Vec<String>,
    legend: Option<SeriesLabelPosition>,
}

impl Chart {
    pub(super) fn new(title: &str, x: &str, y: &str) -> Self {
        Self { texts: [title, x, y].map(String::from), ..Self::default() }
    }

    /// Call it before adding series.
    pub(super) fn logarithmic(self, x: bool, y: bool) -> Self {
        Self { logarithmic: (x, y), ..self }
    }

    /// Names the whole numbers of the x axis.
    pub(super) fn categories(self, categories: Vec<String>) -> Self {
        Self { categories, ..self }
    }

    pub(super) fn legend(self, position: SeriesLabelPosition) -> Self {
        Self { legend: Some(position), ..self }
    }

    pub(super) fn add(
        mut self,
        name: &str,
        mark: Mark,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let place = |value, logarithmic| if logarithmic { libm::log10(value) } else { value };
        let points = points
            .into_iter()
            .map(|(x, y)| (place(x, self.logarithmic.0), place(y, self.logarithmic.1)));
        self.series.push((
            name.into(),
            mark,
            points.filter(|(x, y)| x.is_finite() && y.is_finite()).collect(),
        ));
        self
    }

    /// Adds the graph of a function.
    pub(super) fn curve(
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
        let values = || self.series.iter().flat_map(|series| &series.2).map(coordinate);
        let (least, most) =
            (values().fold(f64::INFINITY, f64::min), values().fold(f64::NEG_INFINITY, f64::max));
        least - 0.04 * (most - least)..most + 0.04 * (most - least)
    }

    fn draw(&self, area: &DrawingArea<SVGBackend<'_>, Shift>) -> Result<()> {
        let [title, x_name, y_name] = &self.texts;
        let mut chart = ChartBuilder::on(area)
            .caption(title, ("sans-serif", 18))
            .margin(10)
            .x_label_area_size(38)
            .y_label_area_size(55)
            .build_cartesian_2d(self.range(|point| point.0), self.range(|point| point.1))?;
        let number = |value: f64, logarithmic: bool| match (
            logarithmic,
            (value - value.round()).abs() < 1e-6,
        ) {
            (true, true) => format!("1e{}", value.round() + 0.0),
            (true, false) => String::new(),
            (false, _) => ((value * 1e6).round() / 1e6 + 0.0).to_string(),
        };
        let x_label = |&x: &f64| {
            self.categories
                .get(x.round() as usize)
                .cloned()
                .unwrap_or_else(|| number(x, self.logarithmic.0))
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
            .y_label_formatter(&|&y| number(y, self.logarithmic.1))
            .draw()?;

        for ((name, mark, points), colour) in self.series.iter().zip(COLOURS.iter().cycle()) {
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
        if self.series.iter().any(|series| !series.0.is_empty()) {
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
pub(super) fn draw(charts: &[Chart]) -> Result<String> {
    let (rows, columns) = (charts.len().div_ceil(2), charts.len().min(2));
    svg((PANEL.0 * columns as u32, PANEL.1 * rows as u32), |area| {
        charts
            .iter()
            .zip(area.split_evenly((rows, columns)))
            .try_for_each(|(chart, panel)| chart.draw(&panel))
    })
}

/// A function between 0 and 1, over the square within `±reach`, as a surface.
pub(super) fn surface(title: &str, reach: f64, height: impl Fn(f64, f64) -> f64) -> Result<String> {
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
