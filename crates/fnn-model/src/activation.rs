use lane_math::lane;

/// The function that a unit applies to its weighted sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Activation {
    /// `z`.
    Identity,
    /// `tanh z`.
    Tanh,
    /// `ln(1 + eᶻ)`.
    Softplus,
    /// `1/(1 + e⁻ᶻ)`.
    Logistic,
    /// `max(z, 0)`, whose slope at 0 is taken as 0.
    Relu,
}

impl Activation {
    pub(crate) fn apply(self, sums: &mut [f64]) {
        match self {
            Self::Identity => {}
            Self::Tanh => lane_math::tanh(sums),
            Self::Softplus => lane_math::softplus(sums),
            Self::Logistic => lane_math::logistic(sums),
            Self::Relu => lane_math::map(
                sums,
                #[inline(always)]
                |z| if z < 0.0 { 0.0 } else { z },
            ),
        }
    }

    /// Multiplies each delta by the slope, which each of these functions can find from its output.
    pub(crate) fn chain(self, outputs: &[f64], deltas: &mut [f64]) {
        match self {
            Self::Identity => {}
            Self::Tanh => multiply(
                outputs,
                deltas,
                #[inline(always)]
                |a| a.mul_add(-a, 1.0),
            ),
            Self::Softplus => multiply(
                outputs,
                deltas,
                #[inline(always)]
                |a| -lane::exp_m1(-a),
            ),
            Self::Logistic => multiply(
                outputs,
                deltas,
                #[inline(always)]
                |a| a.mul_add(-a, a),
            ),
            Self::Relu => multiply(
                outputs,
                deltas,
                #[inline(always)]
                |a| if a > 0.0 { 1.0 } else { 0.0 },
            ),
        }
    }
}

/// Multiplies each delta by `factor` of the matching output.
#[inline(always)]
pub(crate) fn multiply(outputs: &[f64], deltas: &mut [f64], factor: impl Fn(f64) -> f64) {
    lane_math::vectorize(
        deltas,
        #[inline(always)]
        |deltas| {
            for (delta, &output) in deltas.iter_mut().zip(outputs) {
                *delta *= factor(output);
            }
        },
    );
}
