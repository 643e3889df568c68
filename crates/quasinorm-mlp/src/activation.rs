//! The activations in single precision. Saved models depend on every constant here.

use lane_math::{lane, vectorize};

use crate::Activation;

/// Beyond this, tanh is within `2e-7` of ±1.
const TANH_REACH: f32 = 8.0;

/// Lambert's continued fraction for tanh, cut after twelve terms: `x · odd(x²) / even(x²)`.
#[inline(always)]
fn tanh(x: f32) -> f32 {
    const SCALE: f64 = 316_234_143_225.0;
    const ODD: [f64; 6] = [SCALE, 45_831_035_250.0, 1_571_349_780.0, 18_378_360.0, 75_075.0, 78.0];
    const EVEN: [f64; 7] =
        [SCALE, 151_242_416_325.0, 9_820_936_125.0, 192_972_780.0, 1_351_350.0, 3003.0, 1.0];
    let x = if x > TANH_REACH { TANH_REACH } else { x };
    let x = if x < -TANH_REACH { -TANH_REACH } else { x };
    x * polynomial(ODD, x * x) / polynomial(EVEN, x * x)
}

/// Horner's rule, with the coefficients from the constant one up.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: [f64; N], x: f32) -> f32 {
    let mut sum = coefficients[N - 1] as f32;
    for index in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[index] as f32);
    }
    sum
}

/// Replaces each sum by its activation.
#[rustfmt::skip]
pub(crate) fn apply(activation: Activation, sums: &mut [f32]) {
    match activation {
        Activation::Relu => map(sums, #[inline(always)] |z| if z < 0.0 { 0.0 } else { z }),
        Activation::Tanh => map(sums, #[inline(always)] |z| tanh(z)),
        Activation::Logistic => map(sums, #[inline(always)] |z| tanh(0.5 * z).mul_add(0.5, 0.5)),
        Activation::Softplus => map(sums, #[inline(always)] |z| lane::softplus(f64::from(z)) as f32),
        _ => {}
    }
}

/// Multiplies each derivative by the activation's slope, which follows from its output.
#[rustfmt::skip]
pub(crate) fn chain(activation: Activation, derivatives: &mut [f32], outputs: &[f32]) {
    let d = derivatives;
    match activation {
        Activation::Relu => scale(d, outputs, #[inline(always)] |a| if a > 0.0 { 1.0 } else { 0.0 }),
        Activation::Tanh => scale(d, outputs, #[inline(always)] |a| a.mul_add(-a, 1.0)),
        Activation::Logistic => scale(d, outputs, #[inline(always)] |a| a.mul_add(-a, a)),
        Activation::Softplus => scale(d, outputs, #[inline(always)] |a| -lane::exp_m1(-f64::from(a)) as f32),
        _ => {}
    }
}

#[inline(always)]
fn map(values: &mut [f32], function: impl Fn(f32) -> f32) {
    vectorize(
        values,
        #[inline(always)]
        |values| {
            for value in values {
                *value = function(*value);
            }
        },
    );
}

/// Multiplies each value by `factor` of its partner.
#[inline(always)]
fn scale(values: &mut [f32], partners: &[f32], factor: impl Fn(f32) -> f32) {
    vectorize(
        values,
        #[inline(always)]
        |values| {
            for (value, &partner) in values.iter_mut().zip(partners) {
                *value *= factor(partner);
            }
        },
    );
}

#[test]
fn tanh_is_right_to_single_precision() {
    for x in (-1200..=1200).map(|i| i as f32 / 100.0) {
        assert!((f64::from(tanh(x)) - lane::tanh(f64::from(x))).abs() < 6e-7, "{x}");
    }
}
