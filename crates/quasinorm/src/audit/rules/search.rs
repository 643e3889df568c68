//! Finding a column's rule: a trimmed fit, the fewest columns that it needs, and then the roundest numbers that hold.

use quasinorm_judge::parts::Precision;
use quasinorm_stats::{head, pick, quantile, sorted, sound_deviation};

use crate::audit::rules::rule::{Form, Rule};
use crate::audit::sheet::Sheet;
use crate::learners::trimmed::{Regression, fewest_columns};
use crate::random::Stream;

/// The most telling columns are tried first, and then more, since each item of a long total tells little of it.
const TRIALS: [(Form, usize); 3] = [(Form::Sum, 8), (Form::Product, 8), (Form::Sum, 40)];
/// The rows that a rule is fitted to, and the fewest from which one is believed. It is tested on more.
const FITTED_ROWS: usize = 200;
const LEAST_ROWS: usize = 20;
const TESTED_ROWS: usize = 1000;
/// A rule holds in this share of the rows. Its misses and its tolerance are under this share of its column's spread.
const LEAST_HELD: f64 = 0.9;
const MOST_SLACK: f64 = 0.05;
/// A term that changes a fit by less than this share of that spread is the arithmetic's.
const NEGLIGIBLE: f64 = 1e-5;
/// A rule's numbers have at most this many digits, and its powers are no greater than this.
const MOST_DIGITS: usize = 8;
const MOST_POWER: f64 = 4.0;
/// A rounder or tighter rule is taken unless it holds in this share of the rows fewer.
const FEWER_HELD: f64 = 0.01;

/// What the searches share.
struct Search<'a> {
    column: usize,
    /// The columns, without their gross errors.
    cells: &'a [&'a [f64]],
    precisions: &'a [Precision],
    /// Rows in which the column has another value than its median. A rule that gave only that would say nothing.
    rows: Vec<usize>,
    seed: u64,
}

/// The rule that gives a column from some of the `others`, which are in order of promise.
pub(in crate::audit) fn find(
    sheet: &Sheet,
    column: usize,
    others: &[usize],
    cells: &[&[f64]],
    precisions: &[Precision],
) -> Option<Rule> {
    let own = cells[column];
    let mut rows: Vec<usize> = sheet
        .shuffled
        .iter()
        .copied()
        .filter(|&row| !own[row].is_nan())
        .take(TESTED_ROWS)
        .collect();
    let values = sorted(pick(own, &rows));
    let commonest = values.chunk_by(|a, b| a == b).max_by_key(|tied| tied.len())?;
    rows.retain(|&row| own[row] != commonest[0] || 2 * commonest.len() < values.len());
    let search = Search { column, cells, precisions, rows, seed: sheet.policy.seed };

    let others: Vec<usize> =
        others.iter().copied().filter(|&other| sheet.has_numbers(other)).collect();
    let is_new = |&&(_, count): &&(Form, usize)| count == TRIALS[0].1 || others.len() > TRIALS[0].1;
    let mut trials = TRIALS.iter().filter(is_new);
    let mut rule = trials
        .find_map(|&(form, count)| search.roundest(search.fit(form, head(&others, count))?))?;

    for row in 0..sheet.rows() {
        let holds = rule.holds(|column| sheet.cells(column)[row], precisions);
        rule.rows += usize::from(holds.is_some());
        rule.broken_rows.extend((holds == Some(false)).then_some(row));
    }
    Some(rule)
}

impl Search<'_> {
    /// The rule of this form that a trimmed fit suggests, if it misses little.
    fn fit(&self, form: Form, others: &[usize]) -> Option<Rule> {
        let term = |column: usize, row: usize| match form {
            Form::Sum => self.cells[column][row],
            Form::Product => libm::log(self.cells[column][row].abs()),
        };
        // A column is tried unless its gaps would leave too few whole rows.
        let (mut rows, mut tried) = (self.rows.clone(), Vec::new());
        rows.retain(|&row| term(self.column, row).is_finite());
        for &other in others {
            let whole: Vec<usize> =
                rows.iter().copied().filter(|&row| term(other, row).is_finite()).collect();
            if 2 * whole.len() > rows.len() && whole.len() >= LEAST_ROWS.max(4 * (tried.len() + 2))
            {
                rows = whole;
                tried.push(other);
            }
        }
        if tried.is_empty() {
            return None;
        }
        let centred = |&column: &usize| {
            let terms: Vec<f64> =
                head(&rows, FITTED_ROWS).iter().map(|&row| term(column, row)).collect();
            let centre = quasinorm_loss::median(&terms).unwrap_or(0.0);
            Vec::from_iter(terms.iter().map(|term| term - centre))
        };
        let (columns, labels): (Vec<Vec<f64>>, _) =
            (tried.iter().map(centred).collect(), centred(&self.column));
        let spread = quasinorm_loss::robust_scale(&labels).ok()?;

        let regression = Regression { columns: &columns.concat(), labels: &labels };
        let agreeing =
            regression.agreeing_rows(&mut Stream::TrimmedStarts.generator(self.seed, 0))?;
        if sound_deviation(regression.residuals(&regression.least_squares(&agreeing)?)).0
            >= MOST_SLACK * spread
        {
            return None;
        }
        let (needed, slopes) = fewest_columns(&columns, &labels, &agreeing, NEGLIGIBLE * spread)?;
        let mut terms: Vec<(usize, f64)> = pick(&tried, &needed).into_iter().zip(slopes).collect();
        if form == Form::Product {
            terms.iter_mut().for_each(|term| term.1 = term.1.round());
            terms.retain(|term| (1.0..=MOST_POWER).contains(&term.1.abs()));
        }
        terms.sort_by_key(|term| term.0);
        let (column, broken_rows) = (self.column, Vec::new());
        (!terms.is_empty()).then_some(Rule {
            column,
            form,
            terms,
            constant: 0.0,
            rows: 0,
            broken_rows,
            is_to_the_digit: true,
        })
    }

    /// The same rule in the fewest digits that hold, if any do.
    fn roundest(&self, fitted: Rule) -> Option<Rule> {
        let mut versions = Vec::new();
        for is_to_the_digit in [true, false] {
            for digits in 1..=MOST_DIGITS {
                let short =
                    |number: f64| format!("{number:.*e}", digits - 1).parse().unwrap_or(number);
                let terms =
                    fitted.terms.iter().map(|&(column, number)| (column, short(number))).collect();
                let plain = Rule {
                    terms,
                    is_to_the_digit,
                    constant: f64::from(fitted.form == Form::Product),
                    ..fitted.clone()
                };
                let with_constant =
                    Rule { constant: short(self.constant(&plain)), ..plain.clone() };
                versions.extend(
                    [plain, with_constant].map(|rule| (self.share_held(&rule, FITTED_ROWS), rule)),
                );
            }
        }
        let best = versions.iter().map(|own| own.0).fold(LEAST_HELD, f64::max);
        let (_, rule) = versions.into_iter().find(|own| own.0 >= best - FEWER_HELD)?;
        (self.share_held(&rule, TESTED_ROWS) >= LEAST_HELD && self.is_tight(&rule)).then_some(rule)
    }

    /// The constant that a `plain` rule lacks.
    fn constant(&self, plain: &Rule) -> f64 {
        let lack = |&row: &usize| {
            let (cell, value) =
                (self.cells[self.column][row], plain.value(|column| self.cells[column][row]));
            if plain.form == Form::Sum { cell - value } else { cell / value }
        };
        quantile(&sorted(self.rows.iter().map(lack).filter(|own| own.is_finite())), 0.5)
    }

    /// The share of the first rows with all its cells in which a rule holds.
    fn share_held(&self, rule: &Rule, most: usize) -> f64 {
        let holds = |&row: &usize| rule.holds(|column| self.cells[column][row], self.precisions);
        let held: Vec<bool> = self.rows.iter().filter_map(holds).take(most).collect();
        held.iter().filter(|&&holds| holds).count() as f64 / held.len().max(LEAST_ROWS) as f64
    }

    /// Whether its tolerance is small beside its column's spread. Coarse terms would otherwise excuse any miss.
    fn is_tight(&self, rule: &Rule) -> bool {
        let tolerance =
            |&row: &usize| rule.tolerance(|column| self.cells[column][row], self.precisions);
        let usual =
            quantile(&sorted(self.rows.iter().map(tolerance).filter(|own| own.is_finite())), 0.5);
        let spread =
            quasinorm_loss::robust_scale(&pick(self.cells[self.column], &self.rows)).unwrap_or(0.0);
        rule.is_to_the_digit || usual <= MOST_SLACK * spread
    }
}
