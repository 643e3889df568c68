//! The summary, the notes and the page of fits to small tables written here.

mod page;
mod summary;

use quasinorm::{Effort, Fit, Regressor};
use quasinorm_report::Summary;
use quasinorm_table::{Options, Roles, Table, Training};

/// A table, and its fit.
struct Case {
    training: Training,
    fit: Fit,
}

impl Case {
    /// A linear fit of the last column.
    fn linear(table: &str) -> Self {
        Self::new(table, &[], linear())
    }

    fn new(table: &str, targets: &[&str], regressor: Regressor) -> Self {
        let mut roles = Roles::default();
        roles.targets = targets.iter().map(|&name| name.into()).collect();
        Self::with_roles(table, &roles, regressor)
    }

    fn with_roles(table: &str, roles: &Roles, regressor: Regressor) -> Self {
        let table = Table::from_reader(table.as_bytes(), &Options::default()).unwrap();
        let training = table.read_training(roles).unwrap();
        let fit = regressor.diagnose_frame(&training.inputs, &training.labels).unwrap();
        Self { training, fit }
    }

    fn summary(&self) -> Summary<'_> {
        Summary::new("data.csv", &self.training, &self.fit).unwrap()
    }

    fn text(&self) -> String {
        self.summary().text(&[], false)
    }

    fn page(&self) -> String {
        self.summary().html("quasinorm fit data.csv", 0).unwrap()
    }
}

fn quick() -> Regressor {
    Regressor::new().effort(Effort::Quick)
}

fn linear() -> Regressor {
    quick().hidden(&[]).unwrap()
}

fn table(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", (0..count).map(|i| row(i) + "\n").collect::<String>())
}

/// Between −1 and 1, in no order.
fn wiggle(i: usize) -> f64 {
    libm::sin((i * i) as f64)
}

/// 200 rows of `weak,strong,y`. Three labels are 1000 times too large, and one has the wrong sign.
fn slips() -> String {
    table("weak,strong,y", 200, |i| {
        let (weak, strong) = (wiggle(i), wiggle(i + 300));
        let factor = match i {
            10 | 50 | 90 => 1000.0,
            130 => -1.0,
            _ => 1.0,
        };
        format!(
            "{weak},{strong},{:.2}",
            factor * (20.0 + weak - 5.0 * strong + 0.1 * wiggle(i + 700))
        )
    })
}

#[track_caller]
fn mentions_in_order(text: &str, phrases: &[&str]) {
    let mut rest = text;
    for phrase in phrases {
        let Some((_, after)) = rest.split_once(phrase) else {
            panic!("{phrase:?} is missing, or out of order, in: {text}");
        };
        rest = after;
    }
}
