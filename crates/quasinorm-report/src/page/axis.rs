//! Where a value stands on a plot, and which ticks there is room for.

use super::dates;
use super::ticks::{self, Ticks};
use quasinorm_table::message::shortened;

/// Values are held within this size, so that ranges can be widened without overflow, and a range
/// is no narrower than its inverse.
const GREATEST_SIZE: f64 = 1e300;
/// Values that differ by less than this share of their size are drawn as equal.
const LEAST_RELATIVE_RANGE: f64 = 1e-9;
/// The share of a plot that is left clear at each end, so that no dot sits on the frame.
const MARGIN: f64 = 0.03;
/// The digits that fit across the narrowest plot, which is on a phone.
const CHARACTERS_ACROSS: f64 = 38.0;
/// Ticks are at least this share of an axis apart, however short their labels.
const LEAST_TICK_GAP: f64 = 0.11;
/// A longer name would leave a phone no room for the plot.
const MOST_NAME_CHARACTERS: usize = 18;

/// The least and the greatest value, moved apart if they are too close to draw.
pub(super) fn span(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for value in values {
        let value = value.clamp(-GREATEST_SIZE, GREATEST_SIZE);
        (low, high) = (low.min(value), high.max(value));
    }
    if low > high {
        return (0.0, 1.0);
    }
    if high - low > (LEAST_RELATIVE_RANGE * high.abs()).max(GREATEST_SIZE.recip()) {
        return (low, high);
    }
    let room = if high.abs() > GREATEST_SIZE.recip() { high.abs() / 2.0 } else { 1.0 };
    (low - room, high + room)
}

/// The span of the values that lie within two widths of their middle nine tenths.
pub(super) fn bulk(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    let cut = values.len() / 20;
    let middle = &values[cut..values.len() - cut];
    // A column that is nearly always one value has no width to judge the others by.
    if middle.first() != middle.last() {
        let (low, high) = span(middle.iter().copied());
        let reach = 2.0 * (high - low);
        values.retain(|value| (low - reach..=high + reach).contains(value));
    }
    span(values)
}

/// What an axis measures.
#[derive(Clone, Debug)]
pub(super) enum Scale {
    Linear,
    /// Linear, with ticks at whole numbers only.
    Whole,
    /// `asinh(value / knee)`, the fit's kind of log scale, which has a place for 0 and negative values.
    Log {
        knee: f64,
    },
    /// Days since 1970.
    Dates,
    /// A name at each of 0, 1, 2 and so on.
    Names(Vec<String>),
}

impl Scale {
    /// A log scale whose knee is at the small end of these values.
    pub(super) fn log_for(values: impl Iterator<Item = f64>) -> Self {
        /// This share of the sizes may lie below the knee, so that a stray tiny one does not set it.
        const SHARE_BELOW: f64 = 0.01;
        let mut sizes: Vec<f64> = values.map(f64::abs).filter(|&size| size > 0.0).collect();
        sizes.sort_unstable_by(f64::total_cmp);
        let Some(&small) = sizes.get((SHARE_BELOW * sizes.len() as f64) as usize) else {
            return Self::Linear;
        };
        // From twice the knee upward, the scale is within 4% of a logarithm.
        Self::Log { knee: (small / 2.0).clamp(GREATEST_SIZE.recip(), GREATEST_SIZE) }
    }

    /// The value on a scale where equal steps are drawn equally long.
    pub(super) fn forward(&self, value: f64) -> f64 {
        match self {
            Self::Log { knee } => libm::asinh((value / knee).clamp(f64::MIN, f64::MAX)),
            _ => value,
        }
    }

    pub(super) fn backward(&self, value: f64) -> f64 {
        match self {
            Self::Log { knee } => knee * libm::sinh(value),
            _ => value,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Axis {
    title: String,
    scale: Scale,
    low: f64,
    high: f64,
}

impl Axis {
    pub(super) fn new(title: &str, scale: Scale, (low, high): (f64, f64)) -> Self {
        let (low, high) = span([low, high]);
        Self { title: title.into(), scale, low, high }
    }

    /// The first name is at the low end.
    pub(super) fn of_names(names: Vec<String>) -> Self {
        let range = (-0.5, names.len() as f64 - 0.5);
        Self::new("", Scale::Names(names), range)
    }

    pub(super) fn title(&self) -> String {
        match self.scale {
            Scale::Log { .. } => format!("{} (log scale)", self.title),
            // Ticks within a day or two have no room for the whole date.
            Scale::Dates if self.high - self.low < 3.0 => {
                format!("from {}", dates::in_full(self.low).unwrap_or_default())
            }
            _ => self.title.clone(),
        }
    }

    pub(super) fn has_names(&self) -> bool {
        matches!(self.scale, Scale::Names(_))
    }

    /// The ends of the range that both axes cover, if there is one.
    pub(super) fn shared_ends(&self, other: &Self) -> Vec<f64> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        if low < high { vec![low, high] } else { Vec::new() }
    }

    /// From 0 to 1. A value out of range is put on the edge.
    pub(super) fn position(&self, value: f64) -> f64 {
        let [low, value, high] = [self.low, value.max(self.low).min(self.high), self.high]
            .map(|value| self.scale.forward(value));
        let share = if high > low { (value - low) / (high - low) } else { 0.5 };
        MARGIN + (1.0 - 2.0 * MARGIN) * share
    }

    /// The ticks of an axis that runs across, where a long label needs more room.
    pub(super) fn ticks_across(&self) -> Ticks {
        self.ticks(|label| LEAST_TICK_GAP.max((label.len() + 1) as f64 / CHARACTERS_ACROSS))
    }

    pub(super) fn ticks_up(&self) -> Ticks {
        self.ticks(|_| LEAST_TICK_GAP)
    }

    /// The fullest set of ticks in which each label has its `room`.
    fn ticks(&self, room: impl Fn(&str) -> f64) -> Ticks {
        /// It takes three ticks to show that an axis goes by ratios.
        const LEAST_LOG_TICKS: usize = 3;
        let is_clear = |pair: &[(f64, String)]| {
            let gap = self.position(pair[1].0) - self.position(pair[0].0);
            gap >= (room(&pair[0].1) + room(&pair[1].1)) / 2.0
        };
        let finest = |ladder: Vec<Ticks>| {
            ladder.into_iter().find(|ticks| ticks.windows(2).all(is_clear)).unwrap_or_default()
        };
        let Self { low, high, .. } = *self;
        match &self.scale {
            Scale::Linear => finest(ticks::even(low, high, 0.0)),
            Scale::Whole => finest(ticks::even(low, high, 1.0)),
            Scale::Log { knee } => {
                let by_ratios = finest(ticks::by_ratios(low, high, *knee));
                let even = finest(ticks::even(low, high, 0.0));
                if by_ratios.len() >= LEAST_LOG_TICKS.min(even.len()) { by_ratios } else { even }
            }
            Scale::Dates => finest(dates::ladder(low, high)),
            Scale::Names(names) => {
                let labels = names.iter().map(|name| shortened(name, MOST_NAME_CHARACTERS));
                (0..).map(f64::from).zip(labels).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, low: f64, high: f64) -> String {
        let ticks = Axis::new("", scale, (low, high)).ticks_across();
        ticks.into_iter().map(|tick| tick.1).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn an_axis_has_one_style_of_number() {
        assert_eq!(labels(Scale::Linear, 0.0, 3e6), "0 1,000,000 2,000,000 3,000,000");
        assert_eq!(labels(Scale::Linear, 0.0, 1.6e12), "0 0.5e12 1.0e12 1.5e12");
        assert_eq!(labels(Scale::Linear, -0.011, 0.011), "-0.010 -0.005 0.000 0.005 0.010");
        assert_eq!(labels(Scale::Whole, 0.0, 1.0), "0 1");
    }

    #[test]
    fn a_log_axis_goes_by_ratios_and_has_a_place_for_zero() {
        assert_eq!(labels(Scale::Log { knee: 0.5 }, 0.0, 2000.0), "0 1 10 100 1,000");
        assert_eq!(labels(Scale::Log { knee: 1.0 }, 0.0, 900.0), "0 1 3 10 30 100 300");
        assert_eq!(labels(Scale::Log { knee: 1.0 }, 1e5, 1e13), "1e6 1e8 1e10 1e12");
    }

    #[test]
    fn dates_are_ticked_by_the_calendar() {
        assert_eq!(labels(Scale::Dates, 14_975.0, 15_705.0), "2011-01 2011-07 2012-01 2012-07");
        assert_eq!(labels(Scale::Dates, 0.25, 0.76), "06:00 09:00 12:00 15:00 18:00");
    }

    #[test]
    fn any_range_gives_places_on_the_plot_and_few_ticks() {
        let ends = [f64::MIN, -1.0, 0.0, 5e-324, 1.0, 1.0 + 1e-8, 1e300, f64::INFINITY, f64::NAN];
        for (low, high) in ends.iter().flat_map(|&low| ends.map(|high| (low, high))) {
            for scale in [Scale::Linear, Scale::Dates, Scale::log_for([low, high].into_iter())] {
                let axis = Axis::new("", scale, (low, high));
                assert!(
                    ends.iter().all(|&end| (0.0..=1.0).contains(&axis.position(end))),
                    "{axis:?}"
                );
                assert!(axis.ticks_up().len() < 10, "{axis:?}");
            }
        }
    }
}
