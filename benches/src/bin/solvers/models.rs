//! The models of NIST's Statistical Reference Datasets for nonlinear regression.

use std::f64::consts::{PI, TAU};

use crate::dual::{Dual, constant};

/// A row's inputs. Only Nelson has the second.
pub(crate) type Input = [f64; 2];

#[derive(Clone, Copy)]
pub(crate) struct Model {
    pub(crate) parameters: usize,
    pub(crate) value: fn(&[f64], Input) -> f64,
    /// Also writes the derivative by each parameter.
    pub(crate) slopes: fn(&[f64], Input, &mut [f64]) -> f64,
}

/// A model with so many parameters `b`, of the inputs `x` and `z`.
macro_rules! model {
    ($count:literal, |$b:ident, $x:ident $(, $z:ident)?| $formula:expr) => {{
        fn formula<const N: usize>(parameters: &[f64], input: Input) -> Dual<N> {
            let $b: [Dual<N>; $count] = std::array::from_fn(|j| Dual::variable(parameters[j], j));
            let $x = constant(input[0]);
            $(let $z = constant(input[1]);)?
            $formula
        }
        Model {
            parameters: $count,
            value: |parameters, input| formula::<0>(parameters, input).value,
            slopes: |parameters, input, slopes| {
                let output = formula::<$count>(parameters, input);
                slopes.copy_from_slice(&output.slopes);
                output.value
            },
        }
    }};
}

fn one<const N: usize>() -> Dual<N> {
    constant(1.0)
}

fn decay<const N: usize>(b: &[Dual<N>], x: Dual<N>) -> Dual<N> {
    b[0] * (-b[1] * x).exp()
}

fn peak<const N: usize>(b: &[Dual<N>], x: Dual<N>) -> Dual<N> {
    b[0] * (-((x - b[1]) / b[2]).square()).exp()
}

fn wave<const N: usize>(period: Dual<N>, b: &[Dual<N>], x: Dual<N>) -> Dual<N> {
    let (sine, cosine) = (constant(TAU) * x / period).sin_cos();
    b[0] * cosine + b[1] * sine
}

fn polynomial<const N: usize>(b: &[Dual<N>], x: Dual<N>) -> Dual<N> {
    b.iter().rev().fold(constant(0.0), |sum, &coefficient| sum * x + coefficient)
}

pub(crate) fn named(name: &str) -> Option<Model> {
    Some(match name {
        "Bennett5" => model!(3, |b, x| b[0] * (b[1] + x).pow(-one() / b[2])),
        "BoxBOD" | "Misra1a" => model!(2, |b, x| b[0] * (one() - (-b[1] * x).exp())),
        "Chwirut1" | "Chwirut2" => model!(3, |b, x| (-b[0] * x).exp() / (b[1] + b[2] * x)),
        "DanWood" => model!(2, |b, x| b[0] * x.pow(b[1])),
        "ENSO" => model!(9, |b, x| b[0]
            + wave(constant(12.0), &b[1..], x)
            + wave(b[3], &b[4..], x)
            + wave(b[6], &b[7..], x)),
        "Eckerle4" => {
            model!(3, |b, x| b[0] / b[1] * (constant(-0.5) * ((x - b[2]) / b[1]).square()).exp())
        }
        "Gauss1" | "Gauss2" | "Gauss3" => {
            model!(8, |b, x| decay(&b, x) + peak(&b[2..], x) + peak(&b[5..], x))
        }
        "Hahn1" | "Thurber" => {
            model!(7, |b, x| polynomial(&b[..4], x) / (one() + x * polynomial(&b[4..], x)))
        }
        "Kirby2" => model!(5, |b, x| polynomial(&b[..3], x) / (one() + x * polynomial(&b[3..], x))),
        "Lanczos1" | "Lanczos2" | "Lanczos3" => {
            model!(6, |b, x| decay(&b, x) + decay(&b[2..], x) + decay(&b[4..], x))
        }
        "MGH09" => model!(4, |b, x| b[0] * x * (x + b[1]) / (x * (x + b[2]) + b[3])),
        "MGH10" => model!(3, |b, x| b[0] * (b[1] / (x + b[2])).exp()),
        "MGH17" => model!(5, |b, x| b[0] + decay(&[b[1], b[3]], x) + decay(&[b[2], b[4]], x)),
        "Misra1b" => {
            model!(2, |b, x| b[0] * (one() - one() / (one() + constant(0.5) * b[1] * x).square()))
        }
        "Misra1c" => {
            model!(2, |b, x| b[0] * (one() - one() / (one() + constant(2.0) * b[1] * x).sqrt()))
        }
        "Misra1d" => model!(2, |b, x| b[0] * b[1] * x / (one() + b[1] * x)),
        "Nelson" => model!(3, |b, x, z| b[0] - x * decay(&b[1..], z)),
        "Rat42" => model!(3, |b, x| b[0] / (one() + (b[1] - b[2] * x).exp())),
        "Rat43" => model!(4, |b, x| b[0] * (one() + (b[1] - b[2] * x).exp()).pow(-one() / b[3])),
        "Roszman1" => model!(4, |b, x| b[0] - b[1] * x - (b[2] / (x - b[3])).atan() / constant(PI)),
        _ => return None,
    })
}
