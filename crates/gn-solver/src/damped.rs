//! A session's step. Its objective changes on the way, so that a radius would soon be out of date.
//! It steers the damping itself, which also needs only one factorisation for each trial.

use quasinorm_loss::Loss;
use solver_core::driver::vector::set_scaled;

use crate::Damping;
use crate::normal::NormalEquations;
use crate::system::{Here, LEAST_CURVATURE, System};

/// The damping grows faster after each rejected trial, so this many cover the range of `f64`.
const MAX_TRIALS: usize = 40;
const FIRST_DAMPING: f64 = 1e-1;
const LEAST_DAMPING: f64 = 1e-18;

pub(crate) struct DampedStep {
    pub(crate) system: System,
    shape: Damping,
    /// The damping's size, relative to `scales`.
    damping: f64,
    /// The greatest curvature so far of each variable (Moré, 1978), or the mean curvature.
    scales: Vec<f64>,
    /// The decrease promised by the last step, if rounding hid whether it came true.
    unverified: f64,
}

impl DampedStep {
    pub(crate) fn new(bounds: &[(f64, f64)], shape: Damping) -> Self {
        Self {
            system: System::new(bounds),
            shape,
            damping: FIRST_DAMPING,
            scales: vec![0.0; bounds.len()],
            unverified: f64::INFINITY,
        }
    }

    pub(crate) fn update_scales(&mut self, equations: &NormalEquations<'_, impl Loss>) {
        let count = self.scales.len();
        let mean = (0..count).map(|j| equations.curvature(j)).sum::<f64>() / count as f64;
        for (j, scale) in self.scales.iter_mut().enumerate() {
            let wanted = match self.shape {
                Damping::Scaled => scale.max(equations.curvature(j)),
                Damping::Uniform => mean,
            };
            *scale = wanted.max(LEAST_CURVATURE);
        }
    }

    pub(crate) fn damp(&mut self, damping: f64) {
        set_scaled(&mut self.system.added, damping, &self.scales);
    }

    /// The damping follows the ratio of the actual to the promised decrease (Nielsen, 1999).
    /// Says whether a step was found.
    pub(crate) fn step(&mut self, here: &mut Here<'_, impl Loss>) -> bool {
        self.update_scales(here.objective());
        let (noise, mut growth) = (here.rounding(), 2.0);
        for _ in 0..MAX_TRIALS {
            self.damp(self.damping);
            let promised =
                self.system.solve(here).and_then(|promise| self.system.confine(here, promise));
            if let Some(promised) = promised.filter(|&promised| promised >= 0.0) {
                let decrease = self.system.try_step(here);
                if promised <= noise && decrease >= -noise {
                    // The value can no longer judge. Trust the model for as long as its steps shrink.
                    if promised >= self.unverified {
                        break;
                    }
                    (self.unverified, self.damping) = (promised, self.damping.min(FIRST_DAMPING));
                    here.accept();
                    return true;
                }
                if decrease > 0.0 {
                    let quality = 2.0 * decrease / promised - 1.0;
                    let factor = (1.0 - quality * quality * quality).max(1.0 / 3.0);
                    (self.unverified, self.damping) =
                        (f64::INFINITY, (self.damping * factor).max(LEAST_DAMPING));
                    here.accept();
                    return true;
                }
            }
            self.damping *= growth;
            growth *= 2.0;
        }
        (self.unverified, self.damping) = (f64::INFINITY, FIRST_DAMPING);
        false
    }
}
