//! Derivatives from values alone.

use crate::Objective;

/// A step, as a share of its variable. This cube root of the machine's precision balances a
/// central difference's truncation against its rounding.
const STEP: f64 = 6e-6;
/// A step that does not suit its variable changes by this factor.
const RESCALING: f64 = 30.0;
/// A change drowns in rounding if it is under this share of the values. Those may be small
/// differences of large terms, so it must also be this share of the greatest change by any variable.
const LEAST_SHARE_OF_VALUES: f64 = 1e-8;
const LEAST_SHARE_OF_CHANGES: f64 = 1e-3;
/// A step is too long if the second difference is over this share of the first.
const MOST_BEND: f64 = 1e-3;
/// After this many shortenings, the step is a million times the rounding of its variable.
const SHORTENINGS: usize = 3;
/// A lone value bends at every minimum, so only a variable above this size is suspected for that.
const LARGE: f64 = 100.0;
/// A longer step has met a pole or a cliff if its change grows faster than a parabola's, from the
/// last change or from this share of the least, which is about the rounding.
const FASTEST_GROWTH: f64 = 2.0 * RESCALING * RESCALING;
const ROUNDING: f64 = 1e-6;

/// Writes some values at a point.
pub(crate) type Function<'a> = &'a mut dyn FnMut(&[f64], &mut [f64]);

/// Scratch space for central differences, with a step for each variable.
#[derive(Default)]
pub(crate) struct Differences {
    moved: Vec<f64>,
    above: Vec<f64>,
    below: Vec<f64>,
    probes: Vec<Probe>,
}

/// What a step of one variable, to either side, did to the values.
#[derive(Clone, Copy)]
struct Probe {
    step: f64,
    /// The largest first difference, and the largest second one.
    change: f64,
    bend: f64,
    /// Whether any value was finite on either side.
    is_defined: bool,
}

impl Probe {
    fn bends(&self) -> bool {
        self.bend > MOST_BEND * self.change
    }
}

/// One variable's part of the work.
struct Column<'a> {
    variable: usize,
    values: &'a [f64],
    derivatives: &'a mut [f64],
}

impl Differences {
    /// Writes the Jacobian, column by column, of a function that has `values` at `point`.
    pub(crate) fn jacobian(
        &mut self,
        function: Function<'_>,
        point: &[f64],
        values: &[f64],
        jacobian: &mut [f64],
    ) {
        let rows = values.len();
        if rows == 0 {
            return;
        }
        self.moved.clear();
        self.moved.extend(point);
        self.above.resize(rows, 0.0);
        self.below.resize(rows, 0.0);
        self.probes.clear();
        for (variable, derivatives) in jacobian.chunks_exact_mut(rows).enumerate().take(point.len())
        {
            let size = if point[variable].is_normal() { point[variable].abs() } else { 1.0 };
            let probe =
                self.probe(function, &mut Column { variable, values, derivatives }, STEP * size);
            self.probes.push(probe);
        }

        let drowned = LEAST_SHARE_OF_VALUES * largest(values.iter().copied());
        let greatest = largest(self.probes.iter().map(|probe| probe.change));
        let least = drowned.max(LEAST_SHARE_OF_CHANGES * greatest);
        for (variable, derivatives) in jacobian.chunks_exact_mut(rows).enumerate().take(point.len())
        {
            let column = &mut Column { variable, values, derivatives };
            if !self.shorten(function, column, RESCALING * drowned) {
                self.lengthen(function, column, least);
            }
        }
    }

    /// A variable may be large by its origin, as the place of a narrow peak is; or 0, which tells
    /// nothing of its units; or between close bounds. Says whether its step was shortened.
    fn shorten(
        &mut self,
        function: Function<'_>,
        column: &mut Column<'_>,
        least_change: f64,
    ) -> bool {
        let (u, first) = (self.moved[column.variable], self.probes[column.variable]);
        let is_suspect =
            !u.is_normal() || u.abs() > if column.values.len() > 1 { 1.0 } else { LARGE };
        let mut probe = first;
        for _ in 0..SHORTENINGS {
            if !probe.is_defined || (is_suspect && probe.bends() && probe.change > least_change) {
                probe = self.probe(function, column, probe.step / RESCALING);
            }
        }
        probe.step < first.step
    }

    /// A variable may be small because it happens to lie near zero, and not by its units. Its effect
    /// on many values may also ride on a large constant.
    fn lengthen(&mut self, function: Function<'_>, column: &mut Column<'_>, least_change: f64) {
        let mut probe = self.probes[column.variable];
        let longest = if column.values.len() > 1 { STEP.max(RESCALING * probe.step) } else { STEP };
        while probe.change <= least_change && probe.step < longest {
            let longer = self.probe(function, column, longest.min(RESCALING * probe.step));
            let has_jumped =
                longer.change > FASTEST_GROWTH * probe.change.max(ROUNDING * least_change);
            if !longer.is_defined || (has_jumped && longer.bends()) {
                self.probe(function, column, probe.step);
                return;
            }
            probe = longer;
        }
    }

    /// Writes the gradient of a single value.
    pub(crate) fn gradient(
        &mut self,
        mut value: impl FnMut(&[f64]) -> f64,
        point: &[f64],
        gradient: &mut [f64],
    ) {
        let here = [value(point)];
        self.jacobian(&mut |moved, values| values[0] = value(moved), point, &here, gradient);
    }

    /// Writes the column's derivatives. Where one side is undefined, the other serves alone.
    fn probe(&mut self, function: Function<'_>, column: &mut Column<'_>, step: f64) -> Probe {
        let (j, values) = (column.variable, column.values);
        let u = self.moved[j];
        let (high, low) = (u + step, u - step);
        for (coordinate, output) in [(high, &mut self.above), (low, &mut self.below)] {
            self.moved[j] = coordinate;
            function(&self.moved, output);
        }
        self.moved[j] = u;

        let mut probe = Probe { step, change: 0.0, bend: 0.0, is_defined: false };
        for (i, derivative) in column.derivatives.iter_mut().enumerate() {
            let (rise, fall) = (self.above[i] - values[i], values[i] - self.below[i]);
            *derivative = match (rise.is_finite(), fall.is_finite()) {
                (true, false) => rise / (high - u),
                (false, true) => fall / (u - low),
                _ => (self.above[i] - self.below[i]) / (high - low),
            };
            probe.is_defined |= derivative.is_finite();
            probe.change = largest([probe.change, rise, fall]);
            probe.bend = largest([probe.bend, rise - fall]);
        }
        probe
    }
}

/// The largest finite size, or 0.
pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values
        .into_iter()
        .filter(|value| value.is_finite())
        .fold(0.0, |most, value| value.abs().max(most))
}

/// Overwrites `gradient` with central differences of the objective's value.
///
/// Each variable moves by `6e-6` of its own size, so its units do not matter. A step that is too
/// short to show grows to at most `6e-6`. One that is long beside the function's bends is shortened, if
/// the variable is 0 or large.
pub fn central_differences(objective: &mut dyn Objective, point: &[f64], gradient: &mut [f64]) {
    Differences::default().gradient(|moved| objective.value(moved), point, gradient);
}
