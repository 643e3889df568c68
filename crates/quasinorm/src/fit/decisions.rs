//! A reviewer's decisions on one target, before its fit and after.

use std::borrow::Cow;
use std::collections::BTreeMap;

use quasinorm_judge::{Decided, Verdict};
use quasinorm_stats::{NORMAL_MEDIAN_SIZE, weighted_median};
use quasinorm_table::{Decision, Schema};
use solver_core::driver::require;

use crate::diagnosis::Diagnosis;
use crate::error::Result;
use crate::finding::Finding;
use crate::model::target::Target;
use crate::prepare::{Input, Inputs, Kind};
use crate::settings::Settings;

/// One target's labels, with the corrections in their places.
pub(crate) struct Reviewed<'a> {
    pub(crate) labels: Cow<'a, [f64]>,
    pub(crate) decided: Vec<Decided>,
}

/// A level of a category, whose labels the model must not learn.
pub(crate) struct FaultySource {
    input: usize,
    level: usize,
    pub(crate) rows: Vec<usize>,
}

/// A label within this many typical deviations of its prediction has been learnt.
const LEARNT: f64 = 2.5;
/// A source is faulty if it has this many such wrong labels, this many for each real one, and if chance
/// would gather them in any one source less often than this. It has less than this share of the rows.
const LEAST_WRONG: usize = 3;
const WRONG_FOR_A_REAL: usize = 4;
const MOST_CHANCE: f64 = 0.01;
const MOST_SHARE: f64 = 0.45;

impl<'a> Reviewed<'a> {
    /// Of several decisions on one row, the last counts.
    pub(crate) fn new(
        labels: &'a [f64],
        target: usize,
        settings: &Settings,
        schema: &Schema,
    ) -> Result<Self> {
        let own = settings.decisions.iter().filter(|own| own.0 == target);
        let decisions: BTreeMap<usize, &Decision> =
            own.map(|(_, row, decision)| (*row, decision)).collect();
        let mut reviewed = Self { labels: labels.into(), decided: Vec::new() };
        for (row, decision) in decisions {
            let has_label = labels.get(row).is_some_and(|label| !label.is_nan());
            require::count("a decided row", row, has_label, "one that has a label")?;
            if let Decision::Corrected(value) = decision {
                let number = schema.label_number(target, value).unwrap_or(f64::NAN);
                let rule = "a finite number, or else one of its target's classes";
                reviewed.labels.to_mut()[row] =
                    require::that("a corrected label", number, number.is_finite(), rule)?;
            }
            let is_wrong = *decision == Decision::Wrong || reviewed.labels[row] != labels[row];
            reviewed.decided.push(Decided { row, label: labels[row], is_wrong });
        }
        Ok(reviewed)
    }

    /// Makes the diagnosis speak of the labels as they were given: one that was corrected is flagged.
    pub(crate) fn flag_the_corrected(&self, diagnosis: &mut Diagnosis) {
        for &Decided { row, .. } in
            self.decided.iter().filter(|own| own.label != self.labels[own.row])
        {
            let verdict = Verdict::corrected(self.labels[row]);
            (diagnosis.scores[row], diagnosis.wrong_probabilities[row]) = (verdict.score(), 1.0);
            diagnosis.verdicts.push((row, verdict));
            diagnosis.outliers.push(row);
        }
        diagnosis.verdicts.sort_by_key(|flagged| flagged.0);
        diagnosis.outliers.sort_by(|&a, &b| diagnosis.scores[b].total_cmp(&diagnosis.scores[a]));
    }

    /// Labels that were found wrong, though the model predicts them well, share their fault with rows
    /// that it has learnt from. This is the source that has them, if one does.
    pub(crate) fn faulty_source(
        &self,
        inputs: Inputs<'_>,
        model: &Target,
        diagnosis: &Diagnosis,
    ) -> Option<FaultySource> {
        if self.decided.iter().filter(|own| own.is_wrong).count() < LEAST_WRONG {
            return None;
        }
        let rows: Vec<usize> = (0..inputs.rows).filter(|&row| !self.labels[row].is_nan()).collect();
        let miss = |row: usize, label: f64| {
            (model.judge.scale().forward(label) - diagnosis.held_out[row]).abs()
        };
        let deviation = weighted_median(rows.iter().map(|&row| (miss(row, self.labels[row]), 1.0)))
            / NORMAL_MEDIAN_SIZE;
        let is_learnt =
            |own: &&Decided| own.is_wrong && miss(own.row, own.label) <= LEARNT * deviation;
        let learnt: Vec<usize> = self.decided.iter().filter(is_learnt).map(|own| own.row).collect();
        let real: Vec<usize> =
            self.decided.iter().filter(|own| !own.is_wrong).map(|own| own.row).collect();

        let mut best = (MOST_CHANCE, None);
        for input in (0..inputs.len()).filter(|&input| inputs.list[input].names_things()) {
            let [of_learnt, of_real, of_all] =
                [&learnt, &real, &rows].map(|rows| inputs.levels(input, rows));
            let count =
                |levels: &[usize], level: usize| levels.iter().filter(|&&own| own == level).count();
            let Some(&level) = of_learnt.iter().max_by_key(|&&level| count(&of_learnt, level))
            else {
                continue;
            };
            let (wrong, share) =
                (count(&of_learnt, level), count(&of_all, level) as f64 / rows.len() as f64);
            // The ways to choose those rows, times the chance that the others share the first one's level.
            let chance = (0..wrong)
                .map(|i| share * (learnt.len() - i) as f64 / (i + 1) as f64)
                .product::<f64>()
                / share;
            let is_plain = wrong >= LEAST_WRONG.max(WRONG_FOR_A_REAL * count(&of_real, level));
            if level > 0 && is_plain && share < MOST_SHARE && chance < best.0 {
                let rows = rows
                    .iter()
                    .zip(of_all)
                    .filter(|own| own.1 == level)
                    .map(|own| *own.0)
                    .collect();
                best = (chance, Some(FaultySource { input, level, rows }));
            }
        }
        best.1
    }
}

impl FaultySource {
    /// Has a model take the source as unknown, so that its rows are predicted by the others' rule.
    pub(crate) fn hide(&self, list: &mut [Input]) {
        if let Kind::Category { levels, .. } | Kind::Code { levels, .. } =
            &mut list[self.input].kind
        {
            levels
                .iter_mut()
                .filter(|level| **level as usize == self.level)
                .for_each(|level| *level = 0);
        }
    }

    pub(crate) fn finding(&self, list: &[Input]) -> Finding {
        Finding::FaultySource {
            column: list[self.input].column,
            rows: self.rows.len(),
            first_row: self.rows[0],
        }
    }
}
