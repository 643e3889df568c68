//! One step in a trust region (Moré, 1978).

use quasinorm_loss::Loss;
use solver_core::Error;
use solver_core::driver::vector::norm;
use solver_core::driver::{Method, Step, Verdict};

use crate::Damping;
use crate::convergence::Convergence;
use crate::normal::NormalEquations;
use crate::system::{Here, LEAST_CURVATURE, System, is_blocked};

/// Enough to shrink the radius across a hundred orders of magnitude.
const MAX_TRIALS: usize = 200;
/// Shares of its own curvature that are added to each variable, in turn, until rounding no longer
/// makes the matrix indefinite.
const FLOORS: [f64; 5] = [0.0, 1e-15, 1e-13, 1e-11, 1e-8];
/// A step may be this much longer than the radius. Newton's method gets there in a few rounds.
const OVERSHOOT: f64 = 1.01;
const NEWTON_ROUNDS: usize = 30;
/// A promise under this many times the value's rounding is too small for the value to judge it well.
const FAINT: f64 = 100.0;
/// A step that multiplies the value by this, or leaves its domain, was far too long.
const EXPLOSION: f64 = 100.0;

pub(crate) struct TrustRegion {
    system: System,
    shape: Damping,
    /// D: the root of each variable's greatest curvature so far, or all 1.
    scales: Vec<f64>,
    /// The limit on `‖D · step‖`, or 0 before the first step.
    radius: f64,
    /// The decrease promised by the last step, if rounding hid whether it came true.
    unverified: f64,
    convergence: Convergence,
    scratch: Vec<f64>,
}

impl TrustRegion {
    pub(crate) fn new(here: &Here<'_, impl Loss>, shape: Damping) -> Self {
        let dimension = here.point().len();
        Self {
            system: System::new(&here.objective().bounds),
            shape,
            scales: vec![if shape == Damping::Uniform { 1.0 } else { 0.0 }; dimension],
            radius: 0.0,
            unverified: f64::INFINITY,
            convergence: Convergence::new(here.point()),
            scratch: vec![0.0; dimension],
        }
    }

    /// `‖D · v‖`, which leaves `D · v` in `scratch`.
    fn scaled_norm(scales: &[f64], vector: &[f64], scratch: &mut [f64]) -> f64 {
        for ((scaled, scale), entry) in scratch.iter_mut().zip(scales).zip(vector) {
            *scaled = scale * entry;
        }
        norm(scratch)
    }

    /// Solves with `damping · D²` added, and returns the promised decrease.
    fn solve(&mut self, here: &Here<'_, impl Loss>, damping: f64) -> Option<f64> {
        FLOORS.into_iter().find_map(|floor| {
            for (j, (added, scale)) in self.system.added.iter_mut().zip(&self.scales).enumerate() {
                let least = (floor * here.objective().curvature(j)).max(LEAST_CURVATURE);
                *added = damping * scale * scale + least;
            }
            self.system.solve(here)
        })
    }

    /// Raises the damping until the step fits the radius, by Newton's method on the reciprocal of
    /// its length (Hebden, 1973). The system must hold the step for `damping`, which made `promise`.
    /// Returns the new promise and length.
    fn fit_radius(
        &mut self,
        here: &Here<'_, impl Loss>,
        damping: &mut f64,
        mut promise: f64,
    ) -> Option<(f64, f64)> {
        for _ in 0..NEWTON_ROUNDS {
            let length = Self::scaled_norm(&self.scales, &self.system.step, &mut self.scratch);
            if length <= OVERSHOOT * self.radius {
                return Some((promise, length));
            }
            for (entry, scale) in self.scratch.iter_mut().zip(&self.scales) {
                *entry = *entry / length * scale;
            }
            *damping += (length / self.radius - 1.0) / self.system.inverse_form(&mut self.scratch);
            promise = self.solve(here, *damping)?;
        }
        None
    }

    /// The search for a step, which is `None` if it fails.
    fn search(&mut self, here: &mut Here<'_, impl Loss>) -> Option<Step> {
        let noise = here.rounding();
        let (mut damping, mut promise) = (0.0, self.convergence.promise?);
        for trial in 0..MAX_TRIALS {
            let length;
            (promise, length) = self.fit_radius(here, &mut damping, promise)?;
            if trial == 0
                && damping > 0.0
                && promise <= FAINT * noise
                && self.unverified.is_infinite()
            {
                // An old radius must not pass for the end of the run.
                (self.radius, damping) = (f64::INFINITY, 0.0);
                promise = self.solve(here, damping)?;
                continue;
            }

            let promised = self.system.confine(here, promise)?;
            let decrease = if promised >= 0.0 { self.system.try_step(here) } else { f64::NAN };
            if promised <= FAINT * noise && decrease.is_finite() {
                self.convergence.noise =
                    self.convergence.noise.max((decrease - promised).abs() - promised);
            }
            if promised <= noise && decrease >= -noise {
                // The value can no longer judge. Trust the model for as long as its steps shrink.
                let is_shrinking = promise < self.unverified;
                self.unverified = promise;
                return is_shrinking.then(|| here.accept());
            }
            let has_exploded = !(-decrease < EXPLOSION * here.value());
            self.radius = next_radius(self.radius, length, decrease / promised, has_exploded);
            if decrease > 0.0 {
                self.unverified = f64::INFINITY;
                return Some(here.accept());
            }
            if promised != promise {
                promise = self.solve(here, damping)?;
            }
        }
        None
    }
}

/// The radius after a step of this `length`, which gave the share `quality` of its promised decrease.
/// The thresholds and the factors follow MINPACK.
fn next_radius(radius: f64, length: f64, quality: f64, has_exploded: bool) -> f64 {
    match quality {
        0.75.. => radius.max(2.0 * length),
        0.25.. => radius,
        _ if has_exploded => 0.1 * length,
        _ => 0.5 * length,
    }
}

impl<'a, L: Loss> Method<NormalEquations<'a, L>> for TrustRegion {
    fn certificate(&mut self, here: &Here<'a, L>, _t: usize) -> Result<f64, Error> {
        for (j, (scaled, &slope)) in self.scratch.iter_mut().zip(here.gradient()).enumerate() {
            let root = here.objective().curvature(j).max(f64::MIN_POSITIVE).sqrt();
            if !root.is_finite() {
                self.convergence.record(f64::INFINITY, None);
                return Ok(f64::INFINITY);
            }
            let greatest = &mut self.convergence.greatest_roots[j];
            *greatest = greatest.max(root);
            if self.shape == Damping::Scaled {
                self.scales[j] = *greatest;
            }
            *scaled = if is_blocked(here, j) { 0.0 } else { slope / root };
        }
        let (certificate, promise) = (norm(&self.scratch), self.solve(here, 0.0));
        self.convergence.record(certificate, promise);
        Ok(certificate)
    }

    fn verdict(&mut self, here: &mut Here<'a, L>) -> Option<Verdict> {
        Some(self.convergence.verdict(here, &self.system.step))
    }

    fn is_at_rounding(&mut self, here: &mut Here<'a, L>) -> bool {
        self.convergence.is_at_rounding(here)
    }

    fn step(&mut self, here: &mut Here<'a, L>, _t: usize) -> Result<Step, Error> {
        if self.radius == 0.0 {
            // The first step changes the start by no more than its own size, if it has one.
            let size = Self::scaled_norm(&self.scales, here.point(), &mut self.scratch);
            self.radius = if size > 0.0 { size } else { f64::INFINITY };
        }
        Ok(self.search(here).unwrap_or(Step::SearchFailed))
    }
}
