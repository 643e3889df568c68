/// Why a setting, an argument or an objective was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number breaks its rule.
    #[error("{name} is {value:?}, but must be {rule}")]
    #[non_exhaustive]
    OutOfRange {
        /// What was given.
        name: &'static str,
        /// Its value.
        value: f64,
        /// The rule that it breaks.
        rule: &'static str,
    },
    /// A vector has the wrong length.
    #[error("{name} has length {found}, but must have length {expected}")]
    #[non_exhaustive]
    WrongLength {
        /// What was given.
        name: &'static str,
        /// Its length.
        found: usize,
        /// The length that fits the problem.
        expected: usize,
    },
    /// The start is not feasible.
    #[error(
        "the start is outside the set; shrink it, or move it inside with `Projection::project`"
    )]
    StartOutsideSet,
}

/// Checks that return the value, or an [`Error`] that names it.
pub mod require {
    use super::Error;

    /// Requires that `holds`, which `rule` puts into words.
    pub fn that(
        name: &'static str,
        value: f64,
        holds: bool,
        rule: &'static str,
    ) -> Result<f64, Error> {
        if holds { Ok(value) } else { Err(Error::OutOfRange { name, value, rule }) }
    }

    /// Requires a finite value.
    pub fn finite(name: &'static str, value: f64) -> Result<f64, Error> {
        that(name, value, value.is_finite(), "finite")
    }

    /// Requires a finite value above 0.
    pub fn positive(name: &'static str, value: f64) -> Result<f64, Error> {
        that(name, value, value > 0.0 && value.is_finite(), "finite and above 0")
    }

    /// Requires a finite value of at least 0.
    pub fn non_negative(name: &'static str, value: f64) -> Result<f64, Error> {
        that(name, value, value >= 0.0 && value.is_finite(), "finite and at least 0")
    }

    /// Requires that each value is finite and at least 0.
    pub fn all_non_negative(name: &'static str, values: &[f64]) -> Result<(), Error> {
        values.iter().try_for_each(|&value| non_negative(name, value).map(drop))
    }

    /// Requires a value strictly between 0 and 1.
    pub fn fraction(name: &'static str, value: f64) -> Result<f64, Error> {
        that(name, value, value > 0.0 && value < 1.0, "above 0 and below 1")
    }

    /// Requires that `found` is the `expected` length.
    pub fn length(name: &'static str, found: usize, expected: usize) -> Result<(), Error> {
        if found == expected { Ok(()) } else { Err(Error::WrongLength { name, found, expected }) }
    }
}
