//! `quasinorm._core`, the native half of the Python package. `python/quasinorm/_core.pyi` states its
//! interface, which is private.
#![cfg(feature = "extension")]

mod audit;
mod columns;
mod edits;
mod fit;
mod model;
mod outside;
mod settings;
mod worker;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use super::{
        audit::Audit, edits::read_edits, fit::Fit, model::Model, outside::review_predictions,
    };
}
