//! How much each column matters to a model.

use std::borrow::Cow;

use quasinorm_stats::{head, pick, weighted_mean};

use crate::blend::Blend;
use crate::budget::Budget;
use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::fit::survey::Context;
use crate::parallel;
use crate::prepare::Inputs;

/// The rows that are tried for each column. They are fewer where there are many columns.
const ROW_RANGE: (usize, usize) = (60, 2000);
/// A doubt is only a size, and needs no more rows than this.
const DOUBT_ROWS: usize = 200;

fn rows_a_column(budget: &Budget, columns: usize) -> usize {
    (budget.importance_trials / columns.max(1)).clamp(ROW_RANGE.0, ROW_RANGE.1)
}

/// For each column, the rise in the held-out error when its values are shuffled among the rows
/// (permutation importance). It is measured on the rows with a sound weight.
///
/// `misses` gives a fold's errors on some rows, from inputs in which those rows have the places that come last.
pub(crate) fn importances(
    context: Context<'_>,
    sound_weights: &[f64],
    blends: &[Blend],
    misses: impl Fn(usize, &[usize], Inputs<'_>, &[usize]) -> Result<Vec<f64>> + Sync,
) -> Result<Vec<f64>> {
    let dataset = context.dataset;
    let (inputs, width) = (dataset.inputs, dataset.inputs.columns.len());
    let mut rows = dataset.counted_sample();
    rows.retain(|&row| sound_weights[row] > 0.0);
    let rows = head(&rows, rows_a_column(context.budget, width));

    // The rows are in random order, so taking each one's value from the next shuffles a column.
    let mut donors = rows.to_vec();
    donors.rotate_left(rows.len().min(1));
    let own = inputs.columns_of(rows)?;
    let error = |shuffled: Option<usize>| {
        let mut columns: Vec<_> = own.iter().map(|values| Cow::Borrowed(&**values)).collect();
        if let Some(column) = shuffled {
            columns[column] = Cow::Owned(inputs.columns[column].select_rows(&donors)?);
        }
        let (tried, mut weighted) = (Inputs::new(inputs.list, &columns, rows.len()), Vec::new());
        for fold in 0..dataset.folds.count {
            let places: Vec<usize> =
                (0..rows.len()).filter(|&place| dataset.folds.of(rows[place]) == fold).collect();
            let own_rows = pick(rows, &places);
            weighted.extend(
                misses(fold, &own_rows, tried, &places)?
                    .into_iter()
                    .zip(pick(sound_weights, &own_rows)),
            );
        }
        Ok::<_, Error>(weighted_mean(weighted).min(f64::MAX))
    };
    let whole = error(None)?;
    let importance = |column: usize| {
        let is_used = blends.iter().any(|blend| blend.uses(None, inputs, column));
        let shuffled = if is_used { error(Some(column))? } else { whole };
        Ok((shuffled - whole).max(0.0))
    };
    parallel::each(0..width, importance)
}

/// For each column's first input, how far the prediction moves when the column is missing: the error
/// to add where a row's value is unfamiliar. The first member of each ensemble is enough for that.
pub(crate) fn doubts(
    dataset: &Dataset<'_>,
    blend: &Blend,
    budget: &Budget,
) -> Result<Vec<(usize, f64)>> {
    let inputs = dataset.inputs;
    let rows = head(dataset.sample(), rows_a_column(budget, inputs.len()).min(DOUBT_ROWS));
    let whole = blend.predict(Some(0), inputs, rows)?;
    let is_tried = |&index: &usize| {
        let column = inputs.list[index].column;
        (index == 0 || inputs.list[index - 1].column != column)
            && blend.uses(Some(0), inputs, column)
    };
    let doubt = |index: usize| {
        let blanked = Some(inputs.list[index].column);
        let without = blend.predict(Some(0), Inputs { blanked, ..inputs }, rows)?;
        let squares = whole.iter().zip(without).map(|(a, b)| ((a - b) * (a - b), 1.0));
        Ok((index, weighted_mean(squares).sqrt()))
    };
    let mut doubts = parallel::each((0..inputs.len()).filter(is_tried), doubt)?;
    doubts.retain(|&(_, deviation)| deviation > 0.0);
    Ok(doubts)
}
