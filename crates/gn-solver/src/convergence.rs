//! Whether a point is a solution. The tests look at the undamped step from that point, and not at
//! the steps taken, which are also short in a narrow valley.

use quasinorm_loss::Loss;
use solver_core::StopReason;
use solver_core::driver::Verdict;
use solver_core::driver::vector::norm;

use crate::system::Here;

/// The relative offset of Bates and Watts (1981) is the share of the residuals' length that the
/// step would remove. At this offset, the step is about a hundred-millionth of a standard error.
const OFFSET: f64 = 1e-9;
/// This larger one will do, if the step also leaves this share of each variable unchanged.
const LOOSE_OFFSET: f64 = 1e-6;
const SETTLED: f64 = 1e-8;
/// An exact fit has no offset to measure. Its residuals are this share of the model's terms, and
/// its step this share of each variable.
const EXACT: f64 = 1e-14;
const EXACTLY_SETTLED: f64 = 1e-10;
/// Where no step helps, the cosine between the residuals and the Jacobian's columns may be this
/// large. Its square is a hundred times the rounding of the value.
const COSINE: f64 = 1e-5;
/// A variable that tends to 0 never settles in that way. There it is enough that the point has shrunk
/// by this factor and the residuals by its square, while the gradient is lost in rounding.
const VANISHED: f64 = 1e-6;
/// A variable that has no effect is tried at these shares of its value.
const RETREATS: [f64; 4] = [0.5, 0.1, 0.01, 0.0];

pub(crate) struct Convergence {
    /// The decrease that the undamped step promises, if there is such a step.
    pub(crate) promise: Option<f64>,
    certificate: f64,
    start_size: f64,
}

impl Convergence {
    pub(crate) fn new(start: &[f64]) -> Self {
        Self { promise: None, certificate: f64::INFINITY, start_size: norm(start) }
    }

    pub(crate) fn record(&mut self, certificate: f64, promise: Option<f64>) {
        (self.certificate, self.promise) = (certificate, promise);
    }

    pub(crate) fn verdict(&self, here: &mut Here<'_, impl Loss>, step: &[f64]) -> Verdict {
        let Some(promise) = self.promise else { return Verdict::Unsolved };
        let (removed, length) = ((2.0 * promise.abs()).sqrt(), here.objective().length);
        let is_within =
            |share: f64| step.iter().zip(here.point()).all(|(s, u)| s.abs() <= share * u.abs());
        let is_stationary = removed <= OFFSET * length
            || (removed <= LOOSE_OFFSET * length && is_within(SETTLED))
            || (removed <= EXACT * terms(here) && is_within(EXACTLY_SETTLED))
            || self.has_vanished(here);
        if !is_stationary || length.is_infinite() {
            return Verdict::Unsolved;
        }
        false_rest(here).map_or(Verdict::Solved, Verdict::Stuck)
    }

    /// At a minimum where the Jacobian is singular or noisy, the undamped step stays long.
    pub(crate) fn is_at_rounding(&self, here: &mut Here<'_, impl Loss>) -> bool {
        let length = here.objective().length;
        let is_stationary = self.certificate <= COSINE * length.max(here.value().sqrt())
            || self.certificate <= EXACT * terms(here);
        is_stationary && self.certificate.is_finite() && false_rest(here).is_none()
    }

    fn has_vanished(&self, here: &Here<'_, impl Loss>) -> bool {
        here.value().sqrt() <= VANISHED * VANISHED * here.initial_value().sqrt()
            && norm(here.point()) <= VANISHED * self.start_size
            && self.certificate <= EXACT * terms(here)
    }
}

/// The size of the model's terms, by which the residuals' rounding goes.
fn terms(here: &Here<'_, impl Loss>) -> f64 {
    let term = |(j, u): (usize, &f64)| u.abs() * here.objective().curvature(j).sqrt();
    here.point().iter().enumerate().map(term).fold(0.0, f64::max)
}

/// Why a point at which the gradient vanishes is no solution, if it is none.
fn false_rest(here: &mut Here<'_, impl Loss>) -> Option<StopReason> {
    if here.value() == 0.0 {
        return None;
    }
    if here.objective().rejects_all {
        return Some(StopReason::NoWeight);
    }
    let (mut free, mut idle) = (0, 0);
    for j in 0..here.point().len() {
        let (lower, upper) = here.objective().bounds[j];
        free += usize::from(lower < upper);
        if lower == upper || here.objective().curvature(j) > 0.0 {
            continue;
        }
        idle += 1;
        for share in RETREATS {
            let value = here.probe(|point, trial| {
                trial.copy_from_slice(point);
                trial[j] = (share * point[j]).clamp(lower, upper);
            });
            if (value - here.value()).abs() > here.rounding() {
                return Some(StopReason::Plateau);
            }
        }
    }
    (free > 0 && idle == free).then_some(StopReason::Plateau)
}
