//! How a file wrote a column's cells.

/// How a column was written in a training file. It settles what a later file leaves ambiguous.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notation {
    /// The decimal mark. Numbers with decimal points and nothing else to say, as programs write
    /// them, leave it open: they do not tell how their owner would group thousands.
    pub decimal: Option<Decimal>,
    /// The order of dates that end with the year.
    pub date_order: Option<DateOrder>,
    /// The unit, currency or percent sign that stood with the numbers. For times it is `h:mm` or `h:mm:ss`.
    pub unit: Option<String>,
    /// The offsets of its times, unless they had none, or were all in UTC.
    pub zone: Option<Zone>,
}

/// How far a column's clocks were ahead of UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// By this many seconds, which then holds for a time without an offset too.
    Fixed(i32),
    /// By several offsets, so that a time without one is ambiguous.
    Varying,
}

/// The mark before a number's fraction. The other one may stand between thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// The order of the day and the month in a date such as `01/02/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DateOrder {
    /// Day, month, year.
    DayFirst,
    /// Month, day, year.
    MonthFirst,
}
