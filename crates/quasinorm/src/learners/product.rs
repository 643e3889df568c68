//! An exact product or ratio of inputs. In logarithms it is a plane, whose slopes are whole numbers.

use quasinorm_stats::{pick, quantile, sorted, weighted_median};

use crate::error::Result;
use crate::learners::lesson::{Lesson, Task};
use crate::learners::trimmed::{Regression, fewest_columns};
use crate::learners::{Finish, Learner};
use crate::members::monomial::{Factor, Monomial};
use crate::random::Stream;

pub(crate) struct Product;

/// The most relevant inputs that are tried, and the rows. An exact law shows on few.
const MOST_INPUTS: usize = 8;
const MOST_ROWS: usize = 400;
/// An input is tried if this share of its cells are numbers other than 0.
const LEAST_USABLE: f64 = 0.7;
/// A greater power is a misfit, and no law.
const MOST_POWER: f64 = 4.0;
impl Learner for Product {
    type Member = Monomial;

    fn fit(&self, task: Task<'_>) -> Result<Monomial> {
        let (lesson, rows) = (task.lesson, task.rows(MOST_ROWS));
        let labels = lesson.scale.backward_all(&pick(lesson.labels, &rows));
        let factors = factors(task, &rows, &labels).unwrap_or_default();
        let mut monomial = Monomial { constant: 1.0, factors, scale: lesson.scale };
        // The rounding of a label matters least where the product is large.
        let products = monomial.products(lesson.inputs(), &rows);
        let ratios =
            labels.iter().zip(products).map(|(label, own)| (label / own, own.abs().sqrt()));
        monomial.constant = weighted_median(ratios.filter(|ratio| ratio.0.is_finite()));
        Ok(monomial)
    }

    fn finish(&self, _: &Lesson<'_>, _: &[Monomial], _: f64) -> Result<Finish<Monomial>> {
        Ok(Finish::Refit)
    }
}

/// The whole powers that are nearest to the slopes of a trimmed fit in logarithms.
fn factors(task: Task<'_>, rows: &[usize], labels: &[f64]) -> Option<Vec<Factor>> {
    let is_usable = |value: &f64| value.is_finite() && *value != 0.0;
    let cells = |(input, _): (usize, f64)| (input, task.lesson.inputs().as_written(input, rows));
    let is_tried = |(_, cells): &(usize, Vec<f64>)| {
        cells.iter().filter(|cell| is_usable(cell)).count() as f64
            >= LEAST_USABLE * rows.len() as f64
    };
    let ranked = task.ranked_inputs().into_iter().take(2 * MOST_INPUTS);
    let tried: Vec<(usize, Vec<f64>)> =
        ranked.map(cells).filter(is_tried).take(MOST_INPUTS).collect();
    let is_whole =
        |&i: &usize| is_usable(&labels[i]) && tried.iter().all(|own| is_usable(&own.1[i]));
    let whole: Vec<usize> = (0..rows.len()).filter(is_whole).collect();
    if whole.is_empty() {
        return None;
    }
    let logs =
        |values: &[f64]| whole.iter().map(|&i| libm::log(values[i].abs())).collect::<Vec<f64>>();
    let (columns, labels): (Vec<Vec<f64>>, _) =
        (tried.iter().map(|own| logs(&own.1)).collect(), logs(labels));
    let mut random = Stream::TrimmedStarts.generator(task.lesson.seed, 0);
    let agreeing =
        Regression { columns: &columns.concat(), labels: &labels }.agreeing_rows(&mut random)?;
    let (needed, slopes) = fewest_columns(&columns, &labels, &agreeing, 0.0)?;

    let mut factors = Vec::new();
    for (column, slope) in needed.into_iter().zip(slopes) {
        let (input, cells) = &tried[column];
        if (1.0..=MOST_POWER).contains(&slope.round().abs()) {
            let usual = quantile(&sorted(pick(cells, &whole)), 0.5);
            factors.push(Factor { input: *input, power: slope.round() as i32, usual });
        }
    }
    Some(factors)
}
