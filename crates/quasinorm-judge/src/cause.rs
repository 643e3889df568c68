//! The ways in which a label goes wrong.

use crate::Unit;

/// Why a label looks wrong. A release may add variants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// The label is the right one times ten to this power, which is not 0.
    PowerOfTen(i32),
    /// The label has the wrong sign.
    Sign,
    /// One of its digits is wrong.
    WrongDigit,
    /// Two neighbouring digits have changed places.
    TransposedDigits,
    /// A digit was left out.
    LostDigit,
    /// A digit was typed twice.
    DoubledDigit,
    /// The label is in another unit than the rest.
    Unit(Unit),
    /// The label, like many others, is about this many times the right one.
    CommonFactor(f64),
    /// The label belongs to the row before or after. Only training rows are seen in order.
    Neighbour,
    /// The label and an input have changed places. This is sought only among training rows.
    Swap {
        /// The input's position among the table's.
        column: usize,
    },
    /// The label is a value that stands for no reading.
    Placeholder,
    /// The label repeats its neighbours', against its inputs. Only training rows are seen in order.
    StuckRun,
    /// The label is a class, and the row is of another.
    Confusion {
        /// That one's position among the classes.
        class: usize,
    },
    /// The label is a rare spelling of a common class.
    Misspelling {
        /// That one's position among the classes.
        class: usize,
    },
    /// The label is sound, and one input has a slip of scale, of sign or of a digit.
    Input {
        /// Its position among the table's inputs.
        column: usize,
        /// The value that it probably should have.
        value: f64,
    },
}
