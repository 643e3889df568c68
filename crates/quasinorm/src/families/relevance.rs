//! Which inputs matter, as trees found it without each fold. A family with too many inputs keeps
//! the most useful, and its held-out rows have had no say in that choice.

use crate::folds::Fold;

#[derive(Clone)]
pub(crate) struct Relevance {
    /// The inputs that families may use.
    pub(crate) inputs: Vec<usize>,
    /// For each fold, each of those inputs' importance. That of noise is about 0 or less.
    pub(crate) by_fold: Vec<Vec<f64>>,
}

impl Relevance {
    /// The inputs with their importances, the greatest first.
    pub(crate) fn ranked(&self, fold: Fold) -> Vec<(usize, f64)> {
        let importance = |index: usize| match fold {
            Fold::Without(fold) => self.by_fold[fold][index],
            Fold::All => self.by_fold.iter().map(|importances| importances[index]).sum(),
        };
        let mut ranked: Vec<(usize, f64)> = self
            .inputs
            .iter()
            .enumerate()
            .map(|(index, &input)| (input, importance(index)))
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }
}
