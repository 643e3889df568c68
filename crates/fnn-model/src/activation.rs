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

    /// Replaces the outputs by the derivatives by their sums. Those by the outputs are
    /// `factor · incoming`, for each factor in turn. Each function's slope follows from its output.
    #[rustfmt::skip]
    pub(crate) fn chain(self, outputs: &mut [f64], factors: &[f64], incoming: &[f64]) {
        let by = (factors, incoming);
        match self {
            Self::Identity => chain(outputs, by, #[inline(always)] |_| 1.0),
            Self::Tanh => chain(outputs, by, #[inline(always)] |a| a.mul_add(-a, 1.0)),
            Self::Softplus => chain(outputs, by, #[inline(always)] |a| -lane::exp_m1(-a)),
            Self::Logistic => chain(outputs, by, #[inline(always)] |a| a.mul_add(-a, a)),
            Self::Relu => chain(outputs, by, #[inline(always)] |a| if a > 0.0 { 1.0 } else { 0.0 }),
        }
    }
}

#[inline(always)]
fn chain(outputs: &mut [f64], (factors, incoming): (&[f64], &[f64]), slope: impl Fn(f64) -> f64) {
    lane_math::vectorize(
        outputs,
        #[inline(always)]
        |outputs| {
            for (outputs, &factor) in outputs.chunks_exact_mut(incoming.len()).zip(factors) {
                for (output, derivative) in outputs.iter_mut().zip(incoming) {
                    *output = factor * derivative * slope(*output);
                }
            }
        },
    );
}
