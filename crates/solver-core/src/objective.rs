/// A differentiable function to minimise.
///
/// Evaluation cannot fail: where the function is undefined, return NaN. Solvers pass only slices
/// of length [`dimension`](Self::dimension).
pub trait Objective {
    /// The number of variables.
    fn dimension(&self) -> usize;

    /// f(u).
    fn value(&mut self, point: &[f64]) -> f64;

    /// Overwrites `gradient` with ∇f(u), or with its estimate on the current batch.
    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]);

    /// Both at once, for callers that want both. The solvers ask for a gradient only where a value
    /// was acceptable, so to share work between those two calls, remember the last point.
    fn value_and_gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        self.gradient(point, gradient);
        self.value(point)
    }

    /// Called before each outer iteration. Returns whether the batch was redrawn.
    fn redraw(&mut self) -> bool {
        false
    }

    /// Whether the gradient is exact. An estimate certifies nothing, so a run on one never converges.
    fn has_exact_gradient(&self) -> bool {
        true
    }

    /// Whether the value is exact. If not, it is taken again after each redraw.
    fn has_exact_value(&self) -> bool {
        true
    }
}

impl<O: Objective + ?Sized> Objective for &mut O {
    fn dimension(&self) -> usize {
        (**self).dimension()
    }

    fn value(&mut self, point: &[f64]) -> f64 {
        (**self).value(point)
    }

    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) {
        (**self).gradient(point, gradient);
    }

    fn value_and_gradient(&mut self, point: &[f64], gradient: &mut [f64]) -> f64 {
        (**self).value_and_gradient(point, gradient)
    }

    fn redraw(&mut self) -> bool {
        (**self).redraw()
    }

    fn has_exact_gradient(&self) -> bool {
        (**self).has_exact_gradient()
    }

    fn has_exact_value(&self) -> bool {
        (**self).has_exact_value()
    }
}

/// An [`Objective`] from two closures: `value(point)` and `gradient(point, output)`.
pub fn objective(
    dimension: usize,
    value: impl FnMut(&[f64]) -> f64,
    gradient: impl FnMut(&[f64], &mut [f64]),
) -> impl Objective {
    Closures { dimension, value, gradient }
}

struct Closures<V, G> {
    dimension: usize,
    value: V,
    gradient: G,
}

impl<V: FnMut(&[f64]) -> f64, G: FnMut(&[f64], &mut [f64])> Objective for Closures<V, G> {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn value(&mut self, point: &[f64]) -> f64 {
        (self.value)(point)
    }

    fn gradient(&mut self, point: &[f64], gradient: &mut [f64]) {
        (self.gradient)(point, gradient);
    }
}
