//! Choosing the instruction set at run time.

use std::sync::LazyLock;

/// An instruction set. Only `supported` makes one, so holding a value proves that the CPU has it.
#[derive(Clone, Copy, Debug)]
enum Level {
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// The levels that this CPU has, weakest first.
fn supported() -> Vec<(&'static str, Level)> {
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_mut))]
    let mut levels = vec![("baseline", Level::Baseline)];
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
        levels.push(("avx2", Level::Avx2));
        if is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
        {
            levels.push(("avx512", Level::Avx512));
        }
    }
    levels
}

static CHOSEN: LazyLock<(&str, Level)> = LazyLock::new(|| {
    let cap = std::env::var("LANE_MATH_LEVEL").unwrap_or_default();
    let levels = supported();
    levels[levels.iter().position(|(name, _)| *name == cap).unwrap_or(levels.len() - 1)]
});

/// The name of the instruction set in use: `baseline`, `avx2` or `avx512`.
pub fn instruction_set() -> &'static str {
    CHOSEN.0
}

/// Whether there are 32 registers of 512 bits, and not 16 shorter ones. A kernel may size its tiles by it.
pub fn has_wide_registers() -> bool {
    CHOSEN.0 == "avx512"
}

/// Whether AVX2's instructions may be used.
#[cfg(target_arch = "x86_64")]
pub(crate) fn has_avx2() -> bool {
    !matches!(CHOSEN.1, Level::Baseline)
}

/// Runs `kernel(output)`, compiled for the best instruction set of this CPU.
///
/// Mark the closure, and all that it calls, `#[inline(always)]`: only inlined code is recompiled.
/// What the kernel writes travels as an argument, because the compiler then knows that nothing
/// else points to it.
///
/// ```
/// let (mut y, x) = ([1.0; 3], [1.0, 2.0, 3.0]);
/// lane_math::vectorize(&mut y[..], #[inline(always)] |y| {
///     for (y, x) in y.iter_mut().zip(x) {
///         *y += 2.0 * x;
///     }
/// });
/// assert_eq!(y, [3.0, 5.0, 7.0]);
/// ```
#[inline(always)]
#[allow(unsafe_code)]
pub fn vectorize<T: ?Sized, R>(output: &mut T, kernel: impl FnOnce(&mut T) -> R) -> R {
    match CHOSEN.1 {
        Level::Baseline => baseline(output, kernel),
        // SAFETY: `supported` found every feature that `avx2` enables.
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 => unsafe { avx2(output, kernel) },
        // SAFETY: `supported` found every feature that `avx512` enables.
        #[cfg(target_arch = "x86_64")]
        Level::Avx512 => unsafe { avx512(output, kernel) },
    }
}

#[inline(never)]
fn baseline<T: ?Sized, R>(output: &mut T, kernel: impl FnOnce(&mut T) -> R) -> R {
    kernel(output)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
fn avx2<T: ?Sized, R>(output: &mut T, kernel: impl FnOnce(&mut T) -> R) -> R {
    kernel(output)
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,avx512f,avx512bw,avx512dq,avx512vl")]
fn avx512<T: ?Sized, R>(output: &mut T, kernel: impl FnOnce(&mut T) -> R) -> R {
    kernel(output)
}
