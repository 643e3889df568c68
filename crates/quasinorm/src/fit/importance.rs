//! How much each column matters: the rise in the held-out error when its values are shuffled among
//! the rows (permutation importance). Each row is predicted by the members that did not train on it.

use std::borrow::Cow;

use rayon::prelude::*;

use super::search::Search;
use crate::Error;
use crate::blend::mix;
use crate::prepare::Inputs;
use crate::statistics::{head, weighted_mean};

/// The rows that are tried for each column. They are fewer where there are many columns.
const ROW_RANGE: (usize, usize) = (60, 2000);

/// One figure for each column, in the labels' units, measured on the rows with a sound weight.
pub(super) fn importances(search: &Search<'_>, sound_weights: &[f64]) -> Result<Vec<f64>, Error> {
    let problem = search.problem;
    let width = problem.inputs.columns.len();
    let mut rows = problem.counted_sample();
    rows.retain(|&row| sound_weights[row] > 0.0);
    let rows =
        head(&rows, (problem.budget.importance_trials / width).clamp(ROW_RANGE.0, ROW_RANGE.1));

    // The rows are in random order, so taking each one's value from the next shuffles a column.
    let mut donors = rows.to_vec();
    donors.rotate_left(rows.len().min(1));
    let own = problem.inputs.columns_of(rows)?;
    let error = |shuffled: Option<usize>| {
        let mut columns: Vec<_> = own.iter().map(|values| Cow::Borrowed(&**values)).collect();
        if let Some(column) = shuffled {
            columns[column] = Cow::Owned(problem.inputs.columns[column].select_rows(&donors)?);
        }
        let predictions =
            held_out(search, Inputs::new(problem.inputs.list, &columns, rows.len()), rows)?;
        let miss = |(&row, z): (&usize, f64)| {
            ((problem.labels[row] - search.scale.backward(z)).abs(), sound_weights[row])
        };
        Ok::<_, Error>(weighted_mean(rows.iter().zip(predictions).map(miss)).min(f64::MAX))
    };
    let whole = error(None)?;
    let importance = |column: usize| {
        let is_of_column = |input: usize| problem.inputs.list[input].column == column;
        let is_used = search
            .blended()
            .any(|entry| entry.ensemble.uses(0..entry.ensemble.len(), is_of_column));
        Ok(if is_used { (error(Some(column))? - whole).max(0.0) } else { 0.0 })
    };
    (0..width).into_par_iter().map(importance).collect()
}

/// The blend's held-out output on `inputs`, which stand for these rows of the problem.
fn held_out(search: &Search<'_>, inputs: Inputs<'_>, rows: &[usize]) -> Result<Vec<f64>, Error> {
    let folds = search.problem.folds;
    let mut predictions = vec![0.0; rows.len()];
    for fold in 0..folds.count {
        let places: Vec<usize> =
            (0..rows.len()).filter(|&place| folds.of(rows[place]) == fold).collect();
        let parts = search.blended().map(|entry| {
            // A constant is one member for all the folds.
            let member = fold.min(entry.ensemble.len() - 1);
            Ok((entry.share, entry.ensemble.predict_by(member..member + 1, inputs, &places)?))
        });
        let parts = parts.collect::<Result<Vec<_>, Error>>()?;
        for (&place, z) in places.iter().zip(mix(places.len(), parts)) {
            predictions[place] = z;
        }
    }
    Ok(predictions)
}
