//! The model of a target whose labels are classes.

use quasinorm_judge::ClassJudge;
use quasinorm_judge::parts::{Calibration, ClassParts, Misspelling};
use serde::{Deserialize, Serialize};
use solver_core::driver::require;

use crate::error::Result;
use crate::file::v3::noise::{Precedent, load_precedents, save_precedents};
use crate::file::v3::target::{load_blend, save_blend};
use crate::model::classes::{self, Blends, learnt_classes};
use crate::stored::members::Stored;
use crate::stored::packed::Packed;

#[derive(Serialize, Deserialize)]
pub(super) struct Classes {
    /// Its position among all the targets.
    pub(super) target: usize,
    names: Vec<String>,
    counts: Vec<f64>,
    blends: Vec<Vec<(f64, Stored)>>,
    offsets: Vec<f64>,
    slopes: (f64, f64),
    couplings: Packed,
    confusions: Packed,
    /// The class as written, the one that is meant, and the odds.
    misspellings: Vec<(usize, usize, f64)>,
    /// A label, the class that its rows look like, and the decisions on them.
    precedents: Vec<(usize, usize, Vec<Precedent>)>,
    flagged_share: f64,
}

impl Classes {
    pub(super) fn save(target: usize, model: &classes::Classes) -> Self {
        let ClassParts { names, counts, calibration, confusions, misspellings, precedents } =
            model.judge.parts();
        Self {
            target,
            names: names.clone(),
            counts: counts.clone(),
            blends: model.blends.0.iter().map(save_blend).collect(),
            offsets: calibration.offsets.clone(),
            slopes: calibration.slopes.into(),
            couplings: Packed::of_doubles(&calibration.couplings),
            confusions: Packed::of_doubles(confusions),
            misspellings: misspellings
                .iter()
                .map(|own| (own.written, own.meant, own.odds))
                .collect(),
            precedents: precedents
                .iter()
                .map(|(pair, own)| (pair[0], pair[1], save_precedents(own)))
                .collect(),
            flagged_share: model.flagged_share,
        }
    }

    /// For a model with this many inputs.
    pub(super) fn load(self, inputs: usize) -> Result<classes::Classes> {
        require::length(
            "the list of blends",
            self.blends.len(),
            learnt_classes(self.names.len()).len(),
        )?;
        let blends = self
            .blends
            .into_iter()
            .map(|blend| load_blend(blend, inputs))
            .collect::<Result<_>>()?;
        let misspelling = |(written, meant, odds)| Misspelling { written, meant, odds };
        let precedents = |(label, class, own)| Ok(([label, class], load_precedents(own)?));
        let judge = ClassJudge::from_parts(ClassParts {
            names: self.names,
            counts: self.counts,
            calibration: Calibration {
                offsets: self.offsets,
                slopes: self.slopes.into(),
                couplings: self.couplings.doubles()?,
            },
            confusions: self.confusions.doubles()?,
            misspellings: self.misspellings.into_iter().map(misspelling).collect(),
            precedents: self.precedents.into_iter().map(precedents).collect::<Result<_>>()?,
        })?;
        Ok(classes::Classes { blends: Blends(blends), judge, flagged_share: self.flagged_share })
    }
}
