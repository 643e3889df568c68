use crate::Value;

/// The cells of a column of results, to stand beside a table's own.
#[derive(Clone, Debug, PartialEq)]
pub enum Added {
    /// NaN is an empty cell.
    Numbers(Vec<f64>),
    /// `None` is an empty cell.
    Truths(Vec<Option<bool>>),
    /// They stay text, whatever they spell.
    Texts(Vec<String>),
    /// A column for a reviewer to fill in, with words or numbers. A workbook offers the words.
    Decisions(Vec<Option<Value>>),
}

impl Added {
    /// A row's cell, unless it is empty. A truth is 1 or 0.
    pub fn get(&self, row: usize) -> Option<Value> {
        match self {
            Self::Numbers(cells) => {
                cells.get(row).filter(|cell| !cell.is_nan()).map(|&cell| Value::Number(cell))
            }
            Self::Truths(cells) => cells.get(row)?.map(|cell| Value::Number(cell.into())),
            Self::Texts(cells) => {
                cells.get(row).filter(|cell| !cell.is_empty()).cloned().map(Value::Text)
            }
            Self::Decisions(cells) => cells.get(row)?.clone(),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(cells) => cells.len(),
            Self::Truths(cells) => cells.len(),
            Self::Texts(cells) => cells.len(),
            Self::Decisions(cells) => cells.len(),
        }
    }
}
