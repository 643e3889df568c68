//! A rule, and when it holds.

use quasinorm_judge::parts::Precision;

/// A rule that gives one column's cells from others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rule {
    /// The column that it gives.
    pub column: usize,
    /// How its terms are put together.
    pub form: Form,
    /// Each other column, with its factor in a sum, or its power in a product.
    pub terms: Vec<(usize, f64)>,
    /// What is added to a sum, or multiplies a product.
    pub constant: f64,
    /// The number of rows that have all its cells.
    pub rows: usize,
    /// Those of them in which it does not hold, in ascending order.
    pub broken_rows: Vec<usize>,
    /// Whether it gives the cells to their last digit. If not, the rounding of its terms shows.
    pub is_to_the_digit: bool,
}

/// The form of a [`Rule`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The constant, plus each term times its factor.
    Sum,
    /// The constant, times each term to its power.
    Product,
}

/// Cells that were computed in single precision are off by this share.
const ARITHMETIC: f64 = 3e-7;

impl Rule {
    /// What it makes of a row that has these cells, or NaN if one is a gap.
    pub(crate) fn value(&self, cell: impl Fn(usize) -> f64) -> f64 {
        let terms = self.terms.iter().map(|&(column, number)| (cell(column), number));
        let value = match self.form {
            Form::Sum => self.constant + terms.map(|(cell, factor)| factor * cell).sum::<f64>(),
            Form::Product => {
                self.constant * terms.map(|(cell, power)| libm::pow(cell, power)).product::<f64>()
            }
        };
        if value.is_finite() { value } else { f64::NAN }
    }

    /// How far rounding can put a row's cell from the rule's value.
    pub(super) fn tolerance(&self, cell: impl Fn(usize) -> f64, precisions: &[Precision]) -> f64 {
        let rounding = |column: usize, is_rounded: bool| {
            let half_step =
                if is_rounded { precisions[column].step(cell(column)) / 2.0 } else { 0.0 };
            half_step + ARITHMETIC * cell(column).abs()
        };
        let effect = |&(column, _): &(usize, f64)| {
            let moved = cell(column) + rounding(column, !self.is_to_the_digit);
            (self.value(|own| if own == column { moved } else { cell(own) }) - self.value(&cell))
                .abs()
        };
        rounding(self.column, true) + self.terms.iter().map(effect).sum::<f64>()
    }

    /// Whether it holds in a row, unless that lacks a cell.
    pub(super) fn holds(
        &self,
        cell: impl Fn(usize) -> f64,
        precisions: &[Precision],
    ) -> Option<bool> {
        let miss = (cell(self.column) - self.value(&cell)).abs();
        (!miss.is_nan()).then(|| miss <= self.tolerance(cell, precisions))
    }

    /// All its columns, in ascending order.
    pub fn columns(&self) -> Vec<usize> {
        let mut columns: Vec<usize> =
            self.terms.iter().map(|term| term.0).chain([self.column]).collect();
        columns.sort_unstable();
        columns
    }

    /// The same rule for the column of one of its terms, if that takes no arithmetic that could round.
    fn solved_for(&self, (column, number): (usize, f64)) -> Option<Self> {
        let others = self
            .terms
            .iter()
            .filter(|term| term.0 != column)
            .map(|term| (term.0, -number * term.1));
        let mut terms: Vec<(usize, f64)> = others.chain([(self.column, number)]).collect();
        terms.sort_by_key(|term| term.0);
        let constant = match self.form {
            Form::Sum => 0.0 - number * self.constant,
            Form::Product => Some(self.constant).filter(|&own| own == 1.0 || number < 0.0)?,
        };
        (number.abs() == 1.0).then(|| Self { column, terms, constant, ..self.clone() })
    }

    /// How awkwardly it reads. People write `total = a + b` and `pounds = 2.2 × kg`, with the result last.
    fn awkwardness(&self) -> impl Ord + use<> {
        let count = |test: fn(f64) -> bool| self.terms.iter().filter(|term| test(term.1)).count();
        (
            count(|number| number < 0.0),
            count(|number| number.fract() != 0.0),
            std::cmp::Reverse(self.column),
        )
    }
}

/// One rule for each set of columns. Each of them may have found it, solved for itself.
pub(crate) fn distinct(mut rules: Vec<Rule>) -> Vec<Rule> {
    let solved: Vec<Rule> = rules
        .iter()
        .flat_map(|rule| rule.terms.iter().filter_map(|&term| rule.solved_for(term)))
        .collect();
    rules.extend(solved);
    rules.sort_by_cached_key(|rule| (rule.columns(), rule.awkwardness()));
    rules.dedup_by_key(|rule| rule.columns());
    rules.sort_by_key(|rule| rule.column);
    rules
}
