use crate::driver::{Cursor, Line, require};
use crate::{Error, Objective};

/// Backtracking: the largest `λ = 2⁻ⁱλ₀` with `f(u + λd) ≤ f(u) + σλ⟨∇f(u), d⟩`.
///
/// Close to a minimum, the decrease drowns in the rounding of f. The test is then made on the
/// slope at the trial point (the approximate Armijo rule of Hager and Zhang), which is the same
/// test on a parabola and reaches twice as many digits.
///
/// ```
/// let search = solver_core::Armijo::default().sufficient_decrease(0.5)?.max_halvings(30);
/// # Ok::<(), solver_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Armijo {
    sufficient_decrease: f64,
    max_halvings: usize,
}

/// Halving the largest `f64` this often leaves zero.
const ALL_HALVINGS: usize = 2100;

impl Default for Armijo {
    fn default() -> Self {
        Self { sufficient_decrease: 0.25, max_halvings: ALL_HALVINGS }
    }
}

impl Armijo {
    /// Sets σ, strictly between 0 and 1. The default is 0.25.
    pub fn sufficient_decrease(self, share: f64) -> Result<Self, Error> {
        Ok(Self {
            sufficient_decrease: require::fraction("the sufficient decrease", share)?,
            ..self
        })
    }

    /// Gives up after this many halvings. By default they go on until the step no longer moves the point.
    pub fn max_halvings(self, halvings: usize) -> Self {
        Self { max_halvings: halvings.min(ALL_HALVINGS), ..self }
    }

    /// For a solver's author: searches `line`, and returns the step if one was acceptable.
    ///
    /// `place(λ, point, trial)` writes the trial point. After a success, [`Cursor::accept`] moves there.
    pub fn search<O: Objective>(
        &self,
        cursor: &mut Cursor<O>,
        line: &Line<'_>,
        mut place: impl FnMut(f64, &[f64], &mut [f64]),
    ) -> Option<f64> {
        let (linear, quadratic) = line.added;
        let (share, noise) = (self.sufficient_decrease, cursor.rounding());
        if !(line.slope < 0.0) || line.first_step < 0.0 {
            return None;
        }
        let mut step = line.first_step.min(f64::MAX);
        for _ in 0..=self.max_halvings {
            let value = cursor.probe(|point, trial| place(step, point, trial));
            if step < line.first_step && cursor.trial() == cursor.point() {
                break;
            }
            let change = value - cursor.value() + step * (linear + step * quadratic);
            let allowed = share * step * line.slope + line.slack;
            let drowned = change.abs() <= noise && allowed.abs() <= noise;
            let acceptable = if drowned && cursor.objective().has_exact_gradient() {
                let slope = cursor.trial_slope(line.direction) + linear + 2.0 * step * quadratic;
                slope <= (2.0 * share - 1.0) * line.slope
            } else {
                change <= allowed
            };
            if acceptable {
                return Some(step);
            }
            step *= 0.5;
        }
        None
    }
}
