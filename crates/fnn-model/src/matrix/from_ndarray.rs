use ndarray::{ArrayBase, ArrayView1, ArrayView2, Axis, Data, Ix1, Ix2};
use solver_core::Error;
use solver_core::driver::require;

use super::Matrix;

/// A view in C's order or in Fortran's, without gaps.
impl<'a> TryFrom<ArrayView2<'a, f64>> for Matrix<'a> {
    type Error = Error;

    fn try_from(array: ArrayView2<'a, f64>) -> Result<Self, Error> {
        let (rows, columns) = array.dim();
        if let Some(values) = array.to_slice() {
            return Self::row_major(values, rows, columns);
        }
        let values = array.reversed_axes().to_slice();
        let rule = "that of a whole array; copy the view with `as_standard_layout`";
        require::that("the view's row stride", array.strides()[0] as f64, values.is_some(), rule)?;
        Self::column_major(values.unwrap_or_default(), rows, columns)
    }
}

/// One column.
impl<'a> TryFrom<ArrayView1<'a, f64>> for Matrix<'a> {
    type Error = Error;

    fn try_from(array: ArrayView1<'a, f64>) -> Result<Self, Error> {
        array.insert_axis(Axis(1)).try_into()
    }
}

impl<'a, S: Data<Elem = f64>> TryFrom<&'a ArrayBase<S, Ix2>> for Matrix<'a> {
    type Error = Error;

    fn try_from(array: &'a ArrayBase<S, Ix2>) -> Result<Self, Error> {
        array.view().try_into()
    }
}

impl<'a, S: Data<Elem = f64>> TryFrom<&'a ArrayBase<S, Ix1>> for Matrix<'a> {
    type Error = Error;

    fn try_from(array: &'a ArrayBase<S, Ix1>) -> Result<Self, Error> {
        array.view().try_into()
    }
}
