/// The cells of a column of results, to stand beside a table's own.
#[derive(Clone, Debug, PartialEq)]
pub enum Added {
    /// NaN is an empty cell.
    Numbers(Vec<f64>),
    /// `None` is an empty cell.
    Truths(Vec<Option<bool>>),
    /// They stay text, whatever they spell.
    Texts(Vec<String>),
}

impl Added {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(cells) => cells.len(),
            Self::Truths(cells) => cells.len(),
            Self::Texts(cells) => cells.len(),
        }
    }
}
