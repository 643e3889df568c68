#[cfg(feature = "faer")]
mod from_faer;
#[cfg(feature = "nalgebra")]
mod from_nalgebra;
#[cfg(feature = "ndarray")]
mod from_ndarray;

use solver_core::Error;
use solver_core::driver::require;

/// A view of a matrix as it lies in memory. A row is one observation.
///
/// ```
/// use fnn_model::Matrix;
/// let values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
/// assert_eq!(Matrix::row_major(&values, 2, 3)?.get(1, 0), Some(4.0)); // as ndarray stores it
/// assert_eq!(Matrix::column_major(&values, 2, 3)?.get(1, 0), Some(2.0)); // as nalgebra and faer do
/// # Ok::<(), fnn_model::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    values: &'a [f64],
    rows: usize,
    columns: usize,
    row_stride: usize,
    column_stride: usize,
    /// faer pads its columns with memory that no slice may cover, so its own view stands in for `values`.
    #[cfg(feature = "faer")]
    padded: Option<faer::MatRef<'a, f64>>,
}

/// Which rows make up a block.
#[derive(Clone, Copy)]
pub(crate) enum Rows<'a> {
    Span { first: usize, count: usize },
    Listed(&'a [usize]),
}

impl Rows<'_> {
    pub(crate) fn count(&self) -> usize {
        match self {
            Self::Span { count, .. } => *count,
            Self::Listed(rows) => rows.len(),
        }
    }

    /// At most `most` of these rows, from position `start` on.
    pub(crate) fn part(self, start: usize, most: usize) -> Self {
        let start = start.min(self.count());
        let count = most.min(self.count() - start);
        match self {
            Self::Span { first, .. } => Self::Span { first: first + start, count },
            Self::Listed(rows) => Self::Listed(&rows[start..start + count]),
        }
    }
}

impl<'a> Matrix<'a> {
    /// One row after another.
    pub fn row_major(values: &'a [f64], rows: usize, columns: usize) -> Result<Self, Error> {
        require::length("the matrix's data", values.len(), rows.saturating_mul(columns))?;
        Self::strided(values, (rows, columns), (columns, 1))
    }

    /// One column after another.
    pub fn column_major(values: &'a [f64], rows: usize, columns: usize) -> Result<Self, Error> {
        require::length("the matrix's data", values.len(), rows.saturating_mul(columns))?;
        Self::strided(values, (rows, columns), (1, rows))
    }

    /// A single column.
    pub fn column(values: &'a [f64]) -> Self {
        Self::unchecked(values, (values.len(), 1), (1, 0))
    }

    /// Entry `(i, j)` is `values[i * row_stride + j * column_stride]`.
    pub fn strided(
        values: &'a [f64],
        (rows, columns): (usize, usize),
        (row_stride, column_stride): (usize, usize),
    ) -> Result<Self, Error> {
        Self::shape(rows, columns)?;
        if rows > 0 && columns > 0 {
            let side = rows.max(columns);
            require::count(
                "a side of the matrix",
                side,
                side <= values.len(),
                "at most the length of its data",
            )?;
            let last = (rows - 1)
                .saturating_mul(row_stride)
                .saturating_add((columns - 1).saturating_mul(column_stride));
            require::count(
                "the matrix's last index",
                last,
                last < values.len(),
                "within its data",
            )?;
        }
        Ok(Self::unchecked(values, (rows, columns), (row_stride, column_stride)))
    }

    fn shape(rows: usize, columns: usize) -> Result<(usize, usize), Error> {
        let side = rows.max(columns);
        require::count("a side of the matrix", side, side <= u32::MAX as usize, "below 2^32")?;
        Ok((rows, columns))
    }

    fn unchecked(
        values: &'a [f64],
        (rows, columns): (usize, usize),
        (row_stride, column_stride): (usize, usize),
    ) -> Self {
        Self {
            values,
            rows,
            columns,
            row_stride,
            column_stride,
            #[cfg(feature = "faer")]
            padded: None,
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One entry, or `None` outside the matrix.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> Option<f64> {
        (row < self.rows && column < self.columns)
            .then(|| self.starting_at(column)[row * self.row_stride])
    }

    /// The values from the top of a column on.
    #[inline]
    fn starting_at(&self, column: usize) -> &'a [f64] {
        #[cfg(feature = "faer")]
        if let Some(values) = self.padded.and_then(|matrix| from_faer::column(matrix, column)) {
            return values;
        }
        &self.values[column * self.column_stride..]
    }

    /// Copies each column of the chosen rows to a lane of `stride` values, padded with zeros.
    pub(crate) fn gather(&self, rows: Rows<'_>, lanes: &mut [f64], stride: usize) {
        for (column, lane) in lanes.chunks_exact_mut(stride).take(self.columns).enumerate() {
            let (lane, padding) = lane.split_at_mut(rows.count());
            let (values, step) = (self.starting_at(column), self.row_stride);
            match rows {
                Rows::Span { first, count } if step == 1 => {
                    lane.copy_from_slice(&values[first..first + count])
                }
                Rows::Span { first, .. } => {
                    lane.iter_mut().zip(first..).for_each(|(x, row)| *x = values[row * step])
                }
                Rows::Listed(rows) => {
                    lane.iter_mut().zip(rows).for_each(|(x, row)| *x = values[row * step])
                }
            }
            if !padding.is_empty() {
                padding.fill(0.0);
            }
        }
    }
}
