//! The model of a target whose labels are numbers.

use quasinorm_judge::parts::{Grid, Limits, Parts, Quantiles};
use quasinorm_judge::{Judge, LabelScale};
use quasinorm_stats::Affine;
use serde::{Deserialize, Serialize};

use crate::blend::Blend;
use crate::error::Result;
use crate::file::v3::noise::Noise;
use crate::file::v3::outlook::{Drift, Grouping};
use crate::model::target;
use crate::outlook::{Later, NewGroups};
use crate::stored::members::Stored;
use crate::stored::packed::Packed;

/// A blend and its judge. Those for other kinds of row have this form too, and no such parts of their own.
#[derive(Serialize, Deserialize)]
pub(super) struct Target<N = Noise> {
    knee: Option<f64>,
    centre: f64,
    scale: f64,
    floor: Option<f64>,
    cap: Option<f64>,
    /// The origin and the step.
    grid: Option<(f64, f64)>,
    #[serde(default)]
    rounds_only_bounds: bool,
    blend: Vec<(f64, Stored)>,
    noise: N,
    quantiles: Packed,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    flagged_share: Option<f64>,
    /// The groups that were seen, and the main model's share.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    new_groups: Option<(Grouping, f64, Box<Target>)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    later: Option<(Drift, Box<Target>)>,
}

impl Target {
    pub(super) fn save(target: &target::Target) -> Self {
        let new_groups = |NewGroups { grouping, blend, main_share, judge }: &NewGroups| {
            (Grouping::save(grouping), *main_share, Box::new(Self::of(blend, judge)))
        };
        let later = |Later { drift, widening, judge }: &Later| {
            (Drift::save(drift, widening), Box::new(Self::of(&Blend(Vec::new()), judge)))
        };
        Self {
            flagged_share: target.flagged_share,
            new_groups: target.new_groups.as_ref().map(new_groups),
            later: target.later.as_ref().map(later),
            ..Self::of(&target.blend, &target.judge)
        }
    }

    fn of(blend: &Blend, judge: &Judge) -> Self {
        let (Parts { mixture, limits, quantiles, mean }, scale) = (judge.parts(), judge.scale());
        Self {
            knee: scale.knee,
            centre: scale.affine.centre,
            scale: scale.affine.scale,
            floor: limits.floor,
            cap: limits.cap,
            grid: limits.grid.map(|grid| (grid.origin, grid.step)),
            rounds_only_bounds: limits.rounds_only_bounds,
            blend: save_blend(blend),
            noise: Noise::save(mixture, *mean),
            quantiles: Packed::of_doubles(&quantiles.0),
            flagged_share: None,
            new_groups: None,
            later: None,
        }
    }
}

impl<N: Into<Noise>> Target<N> {
    /// For a model with this many inputs and columns.
    pub(super) fn load(mut self, inputs: usize, columns: usize) -> Result<target::Target> {
        let (mut new_groups, mut later) = (None, None);
        if let Some((grouping, main_share, own)) = self.new_groups.take() {
            let (grouping, (blend, judge)) = (grouping.load(columns)?, own.parts(inputs)?);
            new_groups = Some(NewGroups { grouping, blend, main_share, judge });
        }
        if let Some((drift, own)) = self.later.take() {
            let (drift, widening) = drift.load(columns)?;
            later = Some(Later { drift, widening, judge: own.parts(inputs)?.1 });
        }
        let (flagged_share, (blend, judge)) = (self.flagged_share, self.parts(inputs)?);
        Ok(target::Target { blend, judge, new_groups, later, flagged_share })
    }

    fn parts(self, inputs: usize) -> Result<(Blend, Judge)> {
        let scale = LabelScale {
            knee: self.knee,
            affine: Affine { centre: self.centre, scale: self.scale },
        };
        let (mixture, mean) = self.noise.into().load(scale)?;
        let parts = Parts {
            mixture,
            mean,
            limits: Limits {
                floor: self.floor,
                cap: self.cap,
                grid: self.grid.map(|(origin, step)| Grid { origin, step }),
                rounds_only_bounds: self.rounds_only_bounds,
            },
            quantiles: Quantiles(self.quantiles.doubles()?),
        };
        Ok((load_blend(self.blend, inputs)?, Judge::from_parts(parts, inputs)?))
    }
}

pub(super) fn save_blend(blend: &Blend) -> Vec<(f64, Stored)> {
    blend.0.iter().map(|(share, ensemble)| (*share, ensemble.store())).collect()
}

pub(super) fn load_blend(blend: Vec<(f64, Stored)>, inputs: usize) -> Result<Blend> {
    let loaded = blend.into_iter().map(|(share, ensemble)| Ok((share, ensemble.load(inputs)?)));
    loaded.collect::<Result<_>>().map(Blend)
}
