use faer::{Mat, MatRef};
use solver_core::Error;
use solver_core::driver::require;

use super::Matrix;

/// A column's values, if they lie next to each other.
pub(super) fn column(matrix: MatRef<'_, f64>, column: usize) -> Option<&[f64]> {
    Some(matrix.col(column).try_as_col_major()?.as_slice())
}

/// A view in which each column's values lie next to each other.
impl<'a> TryFrom<MatRef<'a, f64>> for Matrix<'a> {
    type Error = Error;

    fn try_from(matrix: MatRef<'a, f64>) -> Result<Self, Error> {
        let (stride, rule) = (matrix.row_stride(), "1; copy the view with `to_owned`");
        require::that("the view's row stride", stride as f64, stride == 1, rule)?;
        let shape = Self::shape(matrix.nrows(), matrix.ncols())?;
        Ok(Self { padded: Some(matrix), ..Self::unchecked(&[], shape, (1, 0)) })
    }
}

impl<'a> TryFrom<&'a Mat<f64>> for Matrix<'a> {
    type Error = Error;

    fn try_from(matrix: &'a Mat<f64>) -> Result<Self, Error> {
        matrix.as_ref().try_into()
    }
}
