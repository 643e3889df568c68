//! How the training table wrote a column.

use quasinorm_table as table;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Notation {
    column: String,
    decimal: Option<Decimal>,
    date_order: Option<DateOrder>,
    unit: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    zone: Option<Zone>,
}

#[derive(Serialize, Deserialize)]
enum Zone {
    Fixed(i32),
    Varying,
}

#[derive(Serialize, Deserialize)]
enum Decimal {
    Point,
    Comma,
}

#[derive(Serialize, Deserialize)]
enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl Notation {
    pub(super) fn save((column, notation): (&String, &table::Notation)) -> Self {
        Self {
            column: column.clone(),
            decimal: notation.decimal.map(|mark| match mark {
                table::Decimal::Point => Decimal::Point,
                table::Decimal::Comma => Decimal::Comma,
            }),
            date_order: notation.date_order.map(|order| match order {
                table::DateOrder::DayFirst => DateOrder::DayFirst,
                table::DateOrder::MonthFirst => DateOrder::MonthFirst,
                _ => unreachable!("the table crate is pinned, so it gains no variant unseen"),
            }),
            unit: notation.unit.clone(),
            zone: notation.zone.map(|zone| match zone {
                table::Zone::Fixed(offset) => Zone::Fixed(offset),
                table::Zone::Varying => Zone::Varying,
            }),
        }
    }

    pub(super) fn load(self) -> (String, table::Notation) {
        let mut notation = table::Notation::default();
        notation.decimal = self.decimal.map(|mark| match mark {
            Decimal::Point => table::Decimal::Point,
            Decimal::Comma => table::Decimal::Comma,
        });
        notation.date_order = self.date_order.map(|order| match order {
            DateOrder::DayFirst => table::DateOrder::DayFirst,
            DateOrder::MonthFirst => table::DateOrder::MonthFirst,
        });
        notation.unit = self.unit;
        notation.zone = self.zone.map(|zone| match zone {
            Zone::Fixed(offset) => table::Zone::Fixed(offset),
            Zone::Varying => table::Zone::Varying,
        });
        (self.column, notation)
    }
}
