//! Ensembles with shares: what a stack chose, and what a model predicts by.

use quasinorm_stats::mix;

use crate::error::Result;
use crate::members::structure::Component;
use crate::prepare::Inputs;
use crate::stored::members::Ensemble;

/// Ensembles, with shares that sum to 1. Any offsets come on top, with a share of 1.
#[derive(Clone, Debug)]
pub(crate) struct Blend(pub(crate) Vec<(f64, Ensemble)>);

impl Blend {
    /// The prediction of the members for this fold, or else of them all.
    pub(crate) fn predict(
        &self,
        fold: Option<usize>,
        inputs: Inputs<'_>,
        rows: &[usize],
    ) -> Result<Vec<f64>> {
        let mut parts = Vec::new();
        for (share, ensemble) in &self.0 {
            parts.push((*share, ensemble.predict(fold, inputs, rows)?));
        }
        Ok(mix(rows.len(), parts))
    }

    pub(crate) fn components(&self) -> Vec<Component> {
        self.0.iter().map(|(share, ensemble)| ensemble.component(*share)).collect()
    }

    /// Whether the members for this fold, or else any, look at this column.
    pub(crate) fn uses(&self, fold: Option<usize>, inputs: Inputs<'_>, column: usize) -> bool {
        self.0.iter().any(|(_, ensemble)| ensemble.uses(fold, inputs, column))
    }
}
