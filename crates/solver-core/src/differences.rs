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
        for (j, (column, &u)) in jacobian.chunks_exact_mut(rows).zip(point).enumerate() {
            let size = if u.is_normal() { u.abs() } else { 1.0 };
            let probe = self.probe(function, j, STEP * size, values, column);
            self.probes.push(probe);
        }

        let level = largest(values.iter().copied());
        let greatest_change = largest(self.probes.iter().map(|probe| probe.change));
        let least_change =
            (LEAST_SHARE_OF_VALUES * level).max(LEAST_SHARE_OF_CHANGES * greatest_change);
        for (j, (column, &u)) in jacobian.chunks_exact_mut(rows).zip(point).enumerate() {
            let mut probe = self.probes[j];
            // A variable may be small because it happens to lie near zero, and not by its units.
            while probe.change <= least_change && probe.step < STEP {
                probe = self.probe(function, j, STEP.min(RESCALING * probe.step), values, column);
            }
            // It may be large by its origin, as the place of a narrow peak is. A lone value cannot
            // show that, since it bends at every minimum.
            let shortenings = if rows > 1 && u.abs() > 1.0 { SHORTENINGS } else { 0 };
            for _ in 0..shortenings {
                let can_shrink = probe.change > RESCALING * LEAST_SHARE_OF_VALUES * level;
                if can_shrink && probe.bend > MOST_BEND * probe.change {
                    probe = self.probe(function, j, probe.step / RESCALING, values, column);
                }
            }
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

    /// Writes the derivatives by variable `j`. Where one side is undefined, the other serves alone.
    fn probe(
        &mut self,
        function: Function<'_>,
        j: usize,
        step: f64,
        values: &[f64],
        column: &mut [f64],
    ) -> Probe {
        let u = self.moved[j];
        let (high, low) = (u + step, u - step);
        for (coordinate, output) in [(high, &mut self.above), (low, &mut self.below)] {
            self.moved[j] = coordinate;
            function(&self.moved, output);
        }
        self.moved[j] = u;

        let mut probe = Probe { step, change: 0.0, bend: 0.0 };
        for (i, derivative) in column.iter_mut().enumerate() {
            let (rise, fall) = (self.above[i] - values[i], values[i] - self.below[i]);
            *derivative = match (rise.is_finite(), fall.is_finite()) {
                (true, false) => rise / (high - u),
                (false, true) => fall / (u - low),
                _ => (self.above[i] - self.below[i]) / (high - low),
            };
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
/// Each variable moves by `6e-6` of its own size, so its units do not matter. One that is 0, or
/// too near 0 for that step to show, moves by up to `6e-6`.
pub fn central_differences(objective: &mut dyn Objective, point: &[f64], gradient: &mut [f64]) {
    Differences::default().gradient(|moved| objective.value(moved), point, gradient);
}
