//! Tests of a solution that do not depend on where the run began.
//!
//! Each nudges the point, and passes if that changes the gradient by as much as it is.

use super::{Cursor, vector};
use crate::Objective;

/// The nudge, as a share of the point. It leaves room for a gradient by finite differences, which
/// is good to about ten digits.
const NUDGE: f64 = 1e-9;

impl<O: Objective> Cursor<O> {
    /// For [`Method::is_at_rounding`](super::Method::is_at_rounding): whether each entry of the gradient is
    /// within the rounding of the point. `project` moves a point into the set, if there is one.
    /// `reduced` is then the gradient less what the set blocks; `None` stands for the gradient itself.
    pub fn has_rounded_gradient(
        &mut self,
        reduced: Option<&[f64]>,
        project: impl Fn(&mut [f64]),
    ) -> bool {
        // Unequal nudges, so that their effects are unlikely to cancel.
        let factor = |i: usize| 1.0 + NUDGE * libm::cos(i as f64);
        let value = self.probe(|point, trial| {
            trial
                .iter_mut()
                .zip(point)
                .enumerate()
                .for_each(|(i, (moved, u))| *moved = u * factor(i));
            project(trial);
        });
        if value.is_nan() {
            return false;
        }
        let (here, there) = self.gradients();
        let changes = here.iter().zip(there).map(|(here, there)| (there - here).abs());
        reduced.unwrap_or(here).iter().zip(changes).all(|(slope, change)| slope.abs() <= change)
    }

    /// The same for the slope along `direction`, on which steps up to 1 stay in the set.
    /// `place(step, point, trial)` writes a trial point.
    pub fn has_rounded_slope(
        &mut self,
        direction: &[f64],
        place: impl FnOnce(f64, &[f64], &mut [f64]),
    ) -> bool {
        let step = (NUDGE * vector::norm(self.point()) / vector::norm(direction)).min(1.0);
        if self.probe(|point, trial| place(step, point, trial)).is_nan() {
            return false;
        }
        let slope = vector::dot(self.gradient(), direction);
        slope.abs() <= self.trial_slope(direction) - slope
    }
}
