use crate::{Categories, Error, Value};

/// The cells of one column. Among numbers and timestamps, NaN is a gap.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// Quantities.
    Numbers(Vec<f64>),
    /// Days since the start of 1970, with the time of day as a fraction.
    Timestamps(Vec<f64>),
    /// Names without an order.
    Categories(Categories),
}

impl Values {
    /// The number of rows.
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Timestamps(values) => values.len(),
            Self::Categories(categories) => categories.codes().len(),
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the row has no value. A row past the end has none.
    pub fn is_gap(&self, row: usize) -> bool {
        match self {
            Self::Numbers(values) | Self::Timestamps(values) => {
                values.get(row).is_none_or(|value| value.is_nan())
            }
            Self::Categories(categories) => {
                categories.codes().get(row).is_none_or(|&code| code == Categories::GAP)
            }
        }
    }

    /// The number of rows without a value.
    pub fn gap_count(&self) -> usize {
        (0..self.len()).filter(|&row| self.is_gap(row)).count()
    }

    /// The numbers, or the timestamps' days. Categories have none.
    pub fn as_numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Numbers(values) | Self::Timestamps(values) => Some(values),
            Self::Categories(_) => None,
        }
    }

    /// The cells of these rows, in this order. A row may be repeated.
    pub fn select_rows(&self, rows: &[usize]) -> Result<Self, Error> {
        match rows.iter().find(|&&row| row >= self.len()) {
            Some(&index) => Err(Error::OutOfRange { what: "row", index, count: self.len() }),
            None => Ok(self.select(rows)),
        }
    }

    /// A row's value, unless it is a gap. A timestamp is its days.
    pub fn get(&self, row: usize) -> Option<Value> {
        match self {
            _ if self.is_gap(row) => None,
            Self::Numbers(values) | Self::Timestamps(values) => Some(Value::Number(values[row])),
            Self::Categories(categories) => {
                Some(Value::Text(categories.names()[categories.codes()[row] as usize].clone()))
            }
        }
    }

    /// Gives a row a finite number, or one of the column's categories, and says whether it could.
    pub fn set(&mut self, row: usize, value: &Value) -> bool {
        match (row < self.len(), self, value) {
            (true, Self::Numbers(values) | Self::Timestamps(values), Value::Number(number))
                if number.is_finite() =>
            {
                values[row] = *number;
                true
            }
            (true, Self::Categories(categories), Value::Text(name)) => categories.set(row, name),
            _ => false,
        }
    }

    /// The type, as a message names it.
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::Numbers(_) => "numbers",
            Self::Timestamps(_) => "timestamps",
            Self::Categories(_) => "categories",
        }
    }

    /// The cells of these rows, which must all exist.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numbers(values) => Self::Numbers(pick(values, rows)),
            Self::Timestamps(values) => Self::Timestamps(pick(values, rows)),
            Self::Categories(categories) => Self::Categories(Categories::unchecked(
                categories.names().to_vec(),
                pick(categories.codes(), rows),
            )),
        }
    }
}

/// The items at these positions, which must all exist.
pub(crate) fn pick<T: Copy>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| items[position]).collect()
}
