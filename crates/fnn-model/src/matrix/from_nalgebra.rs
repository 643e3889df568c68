use nalgebra::{Dim, IsContiguous, RawStorage};
use solver_core::Error;

use super::Matrix;

/// Any owned matrix or vector.
impl<'a, R: Dim, C: Dim, S> TryFrom<&'a nalgebra::Matrix<f64, R, C, S>> for Matrix<'a>
where
    S: RawStorage<f64, R, C> + IsContiguous,
{
    type Error = Error;

    fn try_from(matrix: &'a nalgebra::Matrix<f64, R, C, S>) -> Result<Self, Error> {
        Self::column_major(matrix.as_slice(), matrix.nrows(), matrix.ncols())
    }
}
