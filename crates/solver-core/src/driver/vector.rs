//! Vector arithmetic with the same bits on every CPU. Each function stops at its shortest slice.

pub use lane_math::dot;

/// `‖a‖`, without overflow or underflow on the way.
pub fn norm(a: &[f64]) -> f64 {
    root(dot(a, a), a.iter().copied())
}

/// `‖a − b‖`, without overflow or underflow on the way.
pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    let differences = a.iter().zip(b).map(|(a, b)| a - b);
    root(differences.clone().map(|d| d * d).sum(), differences)
}

fn root(square: f64, terms: impl Iterator<Item = f64>) -> f64 {
    if (1e-280..1e280).contains(&square) { square.sqrt() } else { terms.fold(0.0, libm::hypot) }
}

/// `output = a + factor · b`.
pub fn combine(output: &mut [f64], a: &[f64], factor: f64, b: &[f64]) {
    for ((output, a), b) in output.iter_mut().zip(a).zip(b) {
        *output = a + factor * b;
    }
}

/// `output += factor · b`.
pub fn add_scaled(output: &mut [f64], factor: f64, b: &[f64]) {
    lane_math::vectorize(
        output,
        #[inline(always)]
        move |output| {
            for (output, b) in output.iter_mut().zip(b) {
                *output += factor * b;
            }
        },
    );
}

/// `output = factor · b`.
pub fn set_scaled(output: &mut [f64], factor: f64, b: &[f64]) {
    for (output, b) in output.iter_mut().zip(b) {
        *output = factor * b;
    }
}

/// `output *= factor`.
pub fn scale(output: &mut [f64], factor: f64) {
    for output in output {
        *output *= factor;
    }
}
