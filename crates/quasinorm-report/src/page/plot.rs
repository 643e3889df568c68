//! The one kind of plot that the report draws. Places are percentages of the frame, so that the
//! plot stretches with the page while its text keeps its size.

use askama::Template;

use super::axis::Axis;
use super::ticks::Ticks;

type Point = (f64, f64);

/// With fewer dots than this, each is drawn large.
const FEW_DOTS: usize = 200;

/// Dots and bars carry whether they stand for flagged rows.
#[derive(Template)]
#[template(path = "plot.html")]
pub(super) struct Plot {
    across: Axis,
    up: Axis,
    pub(super) dots: Vec<(Point, bool)>,
    /// Each from its lower left corner to its upper right one.
    pub(super) bars: Vec<([Point; 2], bool)>,
    pub(super) line: Vec<Point>,
}

impl Plot {
    pub(super) fn new(across: Axis, up: Axis) -> Self {
        Self { across, up, dots: Vec::new(), bars: Vec::new(), line: Vec::new() }
    }

    /// Percentages of the frame, from its upper left corner.
    fn place(&self, (x, y): Point) -> Point {
        let percent = |share: f64| (share * 1e4).round() / 1e2;
        (percent(self.across.position(x)), percent(1.0 - self.up.position(y)))
    }

    fn placed_ticks_across(&self) -> Ticks {
        let ticks = self.across.ticks_across().into_iter();
        ticks.map(|(x, label)| (self.place((x, 0.0)).0, label)).collect()
    }

    fn placed_ticks_up(&self) -> Ticks {
        self.up.ticks_up().into_iter().map(|(y, label)| (self.place((0.0, y)).1, label)).collect()
    }

    /// The characters in the longest label to the left of the frame.
    fn gutter(&self) -> usize {
        self.up.ticks_up().iter().map(|tick| tick.1.chars().count()).max().unwrap_or(0)
    }

    /// The characters by which a label below the frame may stick out of it.
    fn overhang(&self) -> usize {
        self.across.ticks_across().last().map_or(0, |tick| tick.1.len() / 2)
    }

    /// Whether each colour is for flagged rows, and its class. Flagged rows are drawn on top.
    fn colours(&self) -> [(bool, &'static str); 2] {
        [(false, "sound"), (true, "flagged")]
    }

    /// The dots of one colour.
    fn placed_dots(&self, is_flagged: bool) -> Vec<Point> {
        self.dots.iter().filter(|dot| dot.1 == is_flagged).map(|dot| self.place(dot.0)).collect()
    }

    fn radius(&self) -> u8 {
        if self.dots.len() < FEW_DOTS { 4 } else { 2 }
    }

    /// The bars of one colour, each as its left, top, width and height.
    fn placed_bars(&self, is_flagged: bool) -> Vec<(f64, f64, f64, f64)> {
        let placed = |corners: [Point; 2]| {
            let [(left, bottom), (right, top)] = corners.map(|corner| self.place(corner));
            (left, top, right - left, bottom - top)
        };
        self.bars.iter().filter(|bar| bar.1 == is_flagged).map(|bar| placed(bar.0)).collect()
    }

    fn placed_line(&self) -> Vec<Point> {
        self.line.iter().map(|&point| self.place(point)).collect()
    }
}
