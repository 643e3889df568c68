//! What the checkers of numbers and of categories share.

use quasinorm_judge::{Circumstances, Judgement};

use crate::diagnosis::Group;
use crate::error::Result;
use crate::finding::Readings;
use crate::fit::conclusion::groups;
use crate::folds::Folds;

/// What training has made of a column, beside its model.
pub(crate) struct Trained {
    /// A row is always predicted by the members that have not seen it.
    pub(super) folds: Folds,
    /// The rows whose cell is at all odd beside the others as they stand, in ascending order.
    pub(crate) odd_rows: Vec<(usize, Circumstances)>,
    pub(crate) groups: Vec<Group>,
}

impl Trained {
    pub(super) fn new(
        folds: Folds,
        odd_rows: Vec<(usize, Circumstances)>,
        judgement: &Judgement,
    ) -> Self {
        // An audit claims no error, so the groups that the data cannot decide have no readings.
        let readings = Readings { error_if_real: 0.0, error_if_wrong: 0.0 };
        Self { folds, odd_rows, groups: groups(judgement, readings, &mut Vec::new()) }
    }
}

/// What `predict` makes of each of the sheet's `rows`, given its fold and the places of that fold's rows among them.
pub(super) fn by_fold(
    folds: &Folds,
    rows: &[usize],
    predict: impl Fn(usize, &[usize]) -> Result<Vec<f64>>,
) -> Result<Vec<f64>> {
    let mut predictions = vec![0.0; rows.len()];
    for fold in 0..folds.count {
        let places: Vec<usize> =
            (0..rows.len()).filter(|&place| folds.of(rows[place]) == fold).collect();
        places
            .iter()
            .zip(predict(fold, &places)?)
            .for_each(|(&place, own)| predictions[place] = own);
    }
    Ok(predictions)
}
