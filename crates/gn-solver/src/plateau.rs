//! Variables whose column of the Jacobian has vanished, so that only values can judge them.

use quasinorm_loss::Loss;

use crate::system::Here;

/// Such a variable is tried at its size times each power of this, of either sign, up to a
/// hundredfold either way. The rungs are close, so that a peak is likely to land on the data.
const RUNG: f64 = 1.2;
const RUNGS: usize = 25;

/// The rise of the value when variable `j` moves to `coordinate`, or as near as its bounds allow.
fn rise(here: &mut Here<'_, impl Loss>, j: usize, coordinate: f64) -> f64 {
    let (lower, upper) = here.objective().bounds[j];
    let value = here.probe(|point, trial| {
        trial.copy_from_slice(point);
        trial[j] = coordinate.max(lower).min(upper);
    });
    value - here.value()
}

/// The lesser rise at this distance to either side.
pub(crate) fn depth(here: &mut Here<'_, impl Loss>, j: usize, distance: f64) -> f64 {
    let u = here.point()[j];
    rise(here, j, u - distance).min(rise(here, j, u + distance))
}

/// Whether some variable has no effect around here, though it has further off; or none has any.
pub(crate) fn is_on_a_plateau(here: &mut Here<'_, impl Loss>) -> bool {
    let (mut free, mut idle) = (0, 0);
    for j in 0..here.point().len() {
        if here.objective().is_fixed(j) {
            continue;
        }
        free += 1;
        let size = if here.point()[j] == 0.0 { 1.0 } else { here.point()[j] };
        if here.objective().curvature(j) > 0.0
            || depth(here, j, (RUNG - 1.0) * size) > here.rounding()
        {
            continue;
        }
        idle += 1;
        let (mut above, mut below) = (size, size);
        for _ in 0..RUNGS {
            (above, below) = (above * RUNG, below / RUNG);
            for coordinate in [above, below, -above, -below] {
                if rise(here, j, coordinate).abs() > here.rounding() {
                    return true;
                }
            }
        }
        if rise(here, j, 0.0).abs() > here.rounding() {
            return true;
        }
    }
    free > 0 && idle == free
}
