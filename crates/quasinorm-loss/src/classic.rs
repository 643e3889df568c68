//! The piecewise polynomial losses.

use crate::{Error, Loss, checked_scale};

/// Least squares: `r²/2`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Squared;

impl Loss for Squared {
    fn value(&self, residual: f64) -> f64 {
        0.5 * residual * residual
    }

    fn slope(&self, residual: f64) -> f64 {
        residual
    }

    fn weight(&self, residual: f64) -> f64 {
        if residual.is_nan() { residual } else { 1.0 }
    }
}

/// Huber's loss: `r²/2` within the scale c, and `c|r| − c²/2` beyond it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Huber {
    scale: f64,
}

impl Huber {
    /// The loss with the scale c, between `1e-150` and `1e150`.
    pub fn new(scale: f64) -> Result<Self, Error> {
        Ok(Self { scale: checked_scale(scale)? })
    }
}

impl Loss for Huber {
    fn value(&self, residual: f64) -> f64 {
        let slope = self.slope(residual);
        slope * (residual - 0.5 * slope)
    }

    fn slope(&self, residual: f64) -> f64 {
        residual.clamp(-self.scale, self.scale)
    }

    fn weight(&self, residual: f64) -> f64 {
        if residual.abs() <= self.scale { 1.0 } else { self.scale / residual.abs() }
    }
}

/// Tukey's biweight: `c²(1 − (1 − (r/c)²)³)/6` within the scale c, and `c²/6` beyond it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tukey {
    scale: f64,
}

impl Tukey {
    /// The loss with the scale c, between `1e-150` and `1e150`.
    pub fn new(scale: f64) -> Result<Self, Error> {
        Ok(Self { scale: checked_scale(scale)? })
    }

    /// The residual held within the scale, and its `(r/c)²`.
    fn held(&self, residual: f64) -> (f64, f64) {
        let held = residual.clamp(-self.scale, self.scale);
        (held, (held / self.scale) * (held / self.scale))
    }
}

impl Loss for Tukey {
    fn value(&self, residual: f64) -> f64 {
        // Expanded, so that nothing cancels near zero.
        let (held, square) = self.held(residual);
        held * held * (3.0 - square * (3.0 - square)) / 6.0
    }

    fn slope(&self, residual: f64) -> f64 {
        self.held(residual).0 * self.weight(residual)
    }

    fn weight(&self, residual: f64) -> f64 {
        let rest = 1.0 - self.held(residual).1;
        rest * rest
    }
}
