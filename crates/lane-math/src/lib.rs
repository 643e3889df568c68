#![doc = include_str!("../README.md")]
#![allow(clippy::redundant_closure, reason = "only a closure can be marked for inlining")]

pub mod lane;
mod level;
mod members;
mod product;
mod sum;
mod tiles;

pub use level::{has_wide_registers, instruction_set, vectorize};
pub use members::members;
pub use product::{PANEL_STEP, Panel, add_row_dots, combine_rows};
pub use sum::{dot, sum};
pub use tiles::{add_gram, add_many_row_dots, combine_many_rows};

/// Replaces each value by `function(value)`, in vector code.
///
/// Mark a closure `#[inline(always)]`, and keep it free of calls that cannot be inlined.
#[inline(always)]
pub fn map(values: &mut [f64], function: impl Fn(f64) -> f64) {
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

macro_rules! slice_functions {
    ($($name:ident),*) => {$(
        #[doc = concat!("Applies [`lane::", stringify!($name), "`] to each value.")]
        pub fn $name(values: &mut [f64]) {
            map(values, #[inline(always)] |x| lane::$name(x));
        }
    )*};
}

slice_functions!(exp, ln, tanh, softplus, logistic);

/// Raises each value to the power `exponent`, by [`lane::pow`].
pub fn pow(values: &mut [f64], exponent: f64) {
    map(
        values,
        #[inline(always)]
        move |x| lane::pow(x, exponent),
    );
}
