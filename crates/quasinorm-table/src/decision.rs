//! What a reviewer says of a label.

use std::fmt;

/// One cell's contents.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number.
    Number(f64),
    /// Text, such as a class. It stays text, whatever it spells.
    Text(String),
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => formatter.write_str(text),
        }
    }
}

/// What a reviewer has found a label to be.
#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    /// It is right as it stands.
    Real,
    /// It is wrong, and the right one is not known.
    Wrong,
    /// It should be this.
    Corrected(Value),
}

impl Decision {
    /// A review names its column of decisions after the target, with this ending.
    pub const ENDING: &str = "_decision";
    /// The words that such a column takes, besides a value. The last takes the row's suggestion.
    pub const WORDS: [&str; 3] = ["real", "wrong", "accept"];
    /// A review's cause starts so where the label is sound. It then ends with the input's likely value.
    pub const MISTYPED_INPUT: &str = "mistyped input";
}

/// The name of the column in which a review lists each row's unusual inputs.
pub const UNUSUAL_INPUTS: &str = "unusual_inputs";
