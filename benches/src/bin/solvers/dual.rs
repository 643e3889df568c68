//! Numbers that carry N derivatives, so that each model is written once. With none, they are plain numbers.

use std::ops::{Add, Div, Mul, Neg, Sub};

#[derive(Clone, Copy)]
pub(crate) struct Dual<const N: usize> {
    pub(crate) value: f64,
    pub(crate) slopes: [f64; N],
}

pub(crate) fn constant<const N: usize>(value: f64) -> Dual<N> {
    Dual { value, slopes: [0.0; N] }
}

impl<const N: usize> Dual<N> {
    pub(crate) fn variable(value: f64, index: usize) -> Self {
        Self { value, slopes: std::array::from_fn(|j| f64::from(j == index)) }
    }

    fn chain(self, value: f64, slope: f64) -> Self {
        Self { value, slopes: self.slopes.map(|inner| slope * inner) }
    }

    fn blend(self, other: Self, value: f64, (a, b): (f64, f64)) -> Self {
        Self { value, slopes: std::array::from_fn(|j| a * self.slopes[j] + b * other.slopes[j]) }
    }

    pub(crate) fn exp(self) -> Self {
        let value = libm::exp(self.value);
        self.chain(value, value)
    }

    pub(crate) fn sqrt(self) -> Self {
        self.chain(self.value.sqrt(), 0.5 / self.value.sqrt())
    }

    pub(crate) fn atan(self) -> Self {
        self.chain(libm::atan(self.value), 1.0 / (1.0 + self.value * self.value))
    }

    pub(crate) fn square(self) -> Self {
        self * self
    }

    pub(crate) fn pow(self, exponent: Self) -> Self {
        (exponent * self.chain(libm::log(self.value), self.value.recip())).exp()
    }

    pub(crate) fn sin_cos(self) -> (Self, Self) {
        let (sine, cosine) = libm::sincos(self.value);
        (self.chain(sine, cosine), self.chain(cosine, -sine))
    }
}

impl<const N: usize> Neg for Dual<N> {
    type Output = Self;
    fn neg(self) -> Self {
        self.chain(-self.value, -1.0)
    }
}

impl<const N: usize> Add for Dual<N> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.blend(other, self.value + other.value, (1.0, 1.0))
    }
}

impl<const N: usize> Sub for Dual<N> {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.blend(other, self.value - other.value, (1.0, -1.0))
    }
}

impl<const N: usize> Mul for Dual<N> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        self.blend(other, self.value * other.value, (other.value, self.value))
    }
}

impl<const N: usize> Div for Dual<N> {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        let quotient = self.value / other.value;
        self.blend(other, quotient, (other.value.recip(), -quotient / other.value))
    }
}
