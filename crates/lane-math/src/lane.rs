//! The functions on one value, for loops inside [`map`](crate::map) and
//! [`vectorize`](crate::vectorize).
//!
//! Every `if` here picks between values already computed, so it compiles to a vector blend.
//! Outside a vectorised loop the results are the same, but each fused multiply-add is a call.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// `ln 2 − LN_2`: what rounding the constant lost.
const LN_2_TAIL: f64 = 2.319_046_813_846_299_6e-17;
const TWO_52: f64 = (1u64 << 52) as f64;
const EXPONENT_BIAS: f64 = 1023.0;
/// Adding this rounds to an integer `k`, and leaves the biased exponent of `2^k` in the low bits.
const ROUNDER: f64 = 1.5 * TWO_52 + EXPONENT_BIAS;

/// `2^k`, from `k + ROUNDER`, for `−1022 ≤ k ≤ 1023`.
#[inline(always)]
fn power_of_two(rounded: f64) -> f64 {
    f64::from_bits(rounded.to_bits() << 52)
}

/// `x · 2^k` for an integer `|k| ≤ 2044`, in two steps so that only the last can round.
#[inline(always)]
fn scale(x: f64, k: f64) -> f64 {
    let half = k.mul_add(0.5, ROUNDER);
    x * power_of_two(half) * power_of_two(k - (half - ROUNDER) + ROUNDER)
}

/// `x` held within `±bound`. Unlike `min` and `max`, it keeps NaN.
#[inline(always)]
fn limit(x: f64, bound: f64) -> f64 {
    let x = if x > bound { bound } else { x };
    if x < -bound { -bound } else { x }
}

/// `eʳ − 1` for `|r| ≤ ½ ln 2`, by the [6/6] Padé approximant `eʳ ≈ (even + odd) / (even − odd)`, which
/// errs by less than `2⁻⁶²`. It is `r` plus a correction, which keeps the division's error small.
#[inline(always)]
fn reduced_exp_m1(r: f64) -> f64 {
    let square = r * r;
    let even = square
        .mul_add(1.0 / 665_280.0, 1.0 / 792.0)
        .mul_add(square, 5.0 / 44.0)
        .mul_add(square, 1.0);
    let odd = square.mul_add(1.0 / 15_840.0, 1.0 / 66.0).mul_add(square, 0.5) * r;
    // `2·odd − r·even`, with its leading terms cancelled by hand, over `r³`.
    let excess = square.mul_add(-1.0 / 665_280.0, -1.0 / 880.0).mul_add(square, -1.0 / 12.0);
    r.mul_add(excess.mul_add(square, odd) / (even - odd), r)
}

/// `(k, r)` with `x = k ln 2 + r`, an integer `k`, and `|r| ≤ ½ ln 2`.
#[inline(always)]
fn reduce(x: f64) -> (f64, f64) {
    let k = x.mul_add(LOG2_E, ROUNDER) - ROUNDER;
    (k, k.mul_add(-LN_2_TAIL, k.mul_add(-LN_2, x)))
}

/// `eˣ`.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let (k, r) = reduce(limit(x, 750.0));
    scale(1.0 + reduced_exp_m1(r), k)
}

/// `eˣ − 1`, accurate near zero.
#[inline(always)]
pub fn exp_m1(x: f64) -> f64 {
    let (k, r) = reduce(limit(if x < -40.0 { -40.0 } else { x }, 710.0));
    let small = reduced_exp_m1(r);
    // Half of `2^k`, since `2^1024` does not exist.
    let half = power_of_two(k + (ROUNDER - 1.0));
    let large = 2.0 * half.mul_add(small, half - 0.5);
    (if k == 0.0 { small } else { large }).copysign(x)
}

/// `(e, ln m)` with `x = 2ᵉ m` and `√½ ≤ m < √2`, for a positive normal `x`.
#[inline(always)]
fn split_ln_normal(x: f64) -> (f64, f64) {
    let least = FRAC_1_SQRT_2.to_bits();
    let shifted = x.to_bits().wrapping_add(1f64.to_bits() - least);
    let e = f64::from_bits(TWO_52.to_bits() | (shifted >> 52)) - (TWO_52 + EXPONENT_BIAS);
    let f = f64::from_bits((shifted & ((1 << 52) - 1)) + least) - 1.0;

    // ln(1 + f) = 2 atanh s = f − s·(f − 2z/3 − 2z²/5 − …), with s = f/(2 + f) and z = s².
    let s = f / (2.0 + f);
    let z = s * s;
    let z2 = z * z;
    let z4 = z2 * z2;
    let low = z.mul_add(2.0 / 9.0, 2.0 / 7.0).mul_add(z2, z.mul_add(2.0 / 5.0, 2.0 / 3.0));
    let middle = z.mul_add(2.0 / 17.0, 2.0 / 15.0).mul_add(z2, z.mul_add(2.0 / 13.0, 2.0 / 11.0));
    let series = z.mul_add(2.0 / 21.0, 2.0 / 19.0).mul_add(z4, middle).mul_add(z4, low);
    (e, s.mul_add(series.mul_add(z, -f), f))
}

/// The same for any positive finite `x`.
#[inline(always)]
fn split_ln(x: f64) -> (f64, f64) {
    let subnormal = x < f64::MIN_POSITIVE;
    let (e, ln_m) = split_ln_normal(if subnormal { x * TWO_52 } else { x });
    (if subnormal { e - 52.0 } else { e }, ln_m)
}

/// The natural logarithm.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    let (e, ln_m) = split_ln(x);
    let finite = e.mul_add(LN_2, e.mul_add(LN_2_TAIL, ln_m));
    let positive = if x < f64::INFINITY { finite } else { x };
    let other = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    if x > 0.0 { positive } else { other }
}

/// `ln(1 + x)`, accurate near zero.
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    let sum = 1.0 + x;
    let lost = (x - (sum - 1.0)) / sum;
    let result = ln(sum) + if lost.abs() < 1.0 { lost } else { 0.0 };
    result.copysign(x)
}

/// The hyperbolic tangent.
#[inline(always)]
pub fn tanh(x: f64) -> f64 {
    // With |x| = ½k ln 2 + r and tanh r = odd/even, the addition formula needs just one division.
    let size = if x.abs() > 20.0 { 20.0 } else { x.abs() };
    let rounded = size.mul_add(2.0 * LOG2_E, ROUNDER);
    let r = (rounded - ROUNDER).mul_add(-0.5 * LN_2, size);
    // Interpolated at Chebyshev nodes in r². It errs by less than 2⁻⁵⁶ for |r| ≤ ¼ ln 2.
    let (square, constant) = (r * r, 63.018_675_766_846_96);
    let even = (square + 28.007_559_149_465_76).mul_add(square, constant);
    let odd =
        square.mul_add(0.066_637_052_305_831_49, 7.001_333_893_850_472).mul_add(square, constant)
            * r;
    let power = power_of_two(rounded);
    let (less, more) = (power - 1.0, power + 1.0);
    (more.mul_add(odd, less * even) / less.mul_add(odd, more * even)).copysign(x)
}

/// `1 / (1 + e⁻ˣ)`.
#[inline(always)]
pub fn logistic(x: f64) -> f64 {
    let small = exp(-x.abs());
    (if x < 0.0 { small } else { 1.0 }) / (1.0 + small)
}

/// `ln(1 + eˣ)`.
#[inline(always)]
pub fn softplus(x: f64) -> f64 {
    (if x < 0.0 { 0.0 } else { x }) + ln_1p(exp(-x.abs()))
}

/// `(k, r)` with `(2ᵉ m)ʸ = 2ᵏeʳ`, where `hold` may limit k. The product `y·e` is kept exactly, so
/// the error does not grow with `e`.
#[inline(always)]
fn reduce_pow((e, ln_m): (f64, f64), y: f64, hold: impl Fn(f64) -> f64) -> (f64, f64) {
    let fraction = y * ln_m;
    let k = (hold(fraction.mul_add(LOG2_E, y * e)) + ROUNDER) - ROUNDER;
    (k, y.mul_add(e, -k).mul_add(LN_2, fraction))
}

/// `xʸ` for a positive normal `x` and a result between `1e-307` and `1e307`: the bits of [`pow`],
/// without the cost of its special cases. Other arguments give an arbitrary number.
#[inline(always)]
pub fn pow_normal(x: f64, y: f64) -> f64 {
    let (k, r) = reduce_pow(split_ln_normal(x), y, |log2| log2);
    let power = power_of_two(k + ROUNDER);
    power.mul_add(reduced_exp_m1(r), power)
}

/// `xʸ`, with the special cases of C's `pow`.
#[inline(always)]
pub fn pow(x: f64, y: f64) -> f64 {
    let (base, y) = (x.abs(), limit(y, 1e300));
    let (k, r) = reduce_pow(split_ln(base), y, |log2| limit(log2, 1100.0));
    let finite = scale(1.0 + reduced_exp_m1(limit(r, 1.0)), k);
    let extreme = if (base == 0.0) == (y < 0.0) { f64::INFINITY } else { 0.0 };
    let is_extreme = (base == 0.0) | (base == f64::INFINITY);
    let magnitude = if is_extreme { extreme } else { finite };

    let is_integer = y.trunc() == y;
    let is_odd = is_integer & ((0.5 * y).trunc() != 0.5 * y);
    let signed = if is_odd { magnitude.copysign(x) } else { magnitude };
    let undefined = x.is_nan() | y.is_nan() | ((x < 0.0) & !is_extreme & !is_integer);
    let result = if undefined { f64::NAN } else { signed };
    if (y == 0.0) | (x == 1.0) { 1.0 } else { result }
}
