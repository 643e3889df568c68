//! A network that is grown to the size that the data support.
//!
//! If the pilot is all but exact on the fold that tests it, it is the model. Otherwise it only tells
//! whether the folds should have such networks, and how wide.

use rayon::prelude::*;

use super::pilot::{Pilot, noise, tested_rows};
use crate::families::{Candidate, Ensemble, Family, NEARLY_EXACT, Phase, Round};
use crate::folds::Fold;
use crate::{Activation, Error, Solver};

#[derive(Default)]
pub(crate) struct Grown {
    pilot: Option<Pilot>,
    is_grown: bool,
}

/// A network sees about this many values, in a number of features within this range.
const VALUES: usize = 24_000;
const FEATURE_RANGE: (usize, usize) = (12, 100);
/// An input with this share of the trees' importance is a main one.
const MAIN_SHARE: f64 = 0.015;
/// A narrow pilot has room for the main inputs, and for this many that the trees may have overlooked.
const SPARE_FEATURES: usize = 3;
/// A scout is grown at once only if its first network cuts the best noise so far to this share.
const SCOUTING_LEAD: f64 = 0.6;
/// If that network took less than this share of the budget, it need only keep up, unless the table
/// is small. A first network is sometimes poor on data that a grown one fits exactly.
const CHEAP_SHARE: f64 = 0.05;
const CHEAP_SCOUTING_LEAD: f64 = 1.3;
/// Otherwise it is grown later, if it would be worth having once growth had cut its error by this factor.
const GROWTH_GAIN: f64 = 1.15;
/// An exact pilot is pursued if it cuts the best noise so far to this share.
const EXACT_LEAD: f64 = 0.8;
/// The folds' networks start from the pilot if its error is this much lower than a fresh one's.
const PILOT_LEAD: f64 = 1.3;

/// With fewer rows, a few wrong labels can spoil the scout, and one fold is too small to judge it by.
/// Such networks are also cheap then, so the pilot gets a second start and the folds are always tried.
const SMALL_TABLE: usize = 400;

/// The numbers of features to try: as many as are affordable, and the main ones alone if they are far
/// fewer. Inputs that are noise cost accuracy, but in a spectrum the faint ones matter too.
fn rooms(round: &Round<'_>) -> Vec<usize> {
    let ranked = round.relevance.ranked(Fold::Without(round.problem.folds.last()));
    let total: f64 = ranked.iter().map(|&(_, importance)| importance.max(0.0)).sum();
    let narrow = SPARE_FEATURES
        + ranked.iter().filter(|&&(_, importance)| importance > MAIN_SHARE * total).count();
    let wide = (VALUES / round.problem.rows.len()).clamp(FEATURE_RANGE.0, FEATURE_RANGE.1);
    if 2 * narrow <= wide.min(ranked.len()) { vec![wide, narrow] } else { vec![wide] }
}

/// The best first network for any of the numbers of features.
fn first_pilot(round: &Round<'_>) -> Result<Option<Pilot>, Error> {
    let firsts: Vec<_> = rooms(round)
        .into_par_iter()
        .map(|room| Pilot::first(round, room))
        .collect::<Result<_, _>>()?;
    let tested = tested_rows(round, true);
    let error = |pilot: &Pilot| round.error(&tested, |row| pilot.predictions[row]);
    Ok(firsts.into_iter().flatten().min_by(|a, b| error(a).total_cmp(&error(b))))
}

impl Grown {
    fn scout(&mut self, round: &Round<'_>) -> Result<Option<Candidate>, Error> {
        let (settings, tested) = (round.problem.settings, tested_rows(round, true));
        let tested_noise = |predictions: &[f64]| noise(round, &tested, predictions);
        let Some(mut pilot) = first_pilot(round)? else { return Ok(None) };

        let is_wanted = settings.solver != Solver::Auto || settings.restarts.is_some();
        let is_cheap = pilot.fitted.cost < CHEAP_SHARE * round.problem.budget.newton;
        let is_small = round.problem.rows.len() < SMALL_TABLE;
        let lead = if is_cheap && !is_small { CHEAP_SCOUTING_LEAD } else { SCOUTING_LEAD };
        self.is_grown =
            is_wanted || round.noise < NEARLY_EXACT || pilot.fitted.noise < lead * round.noise;
        if self.is_grown {
            let restarts =
                vec![Activation::Tanh; settings.restarts.map_or(0, |restarts| restarts - 1)];
            pilot = pilot.grow(round)?.or_better(round, &restarts)?;
        }
        if tested_noise(&pilot.predictions)
            >= NEARLY_EXACT.min(EXACT_LEAD * tested_noise(round.best))
        {
            return Ok(self.pilot.insert(pilot).hint(round));
        }

        // Softplus suits a target that does not level off.
        let count = if settings.restarts.is_some() { 0 } else { round.problem.budget.regrowths };
        let rivals: Vec<_> =
            [Activation::Softplus, Activation::Tanh].into_iter().cycle().take(count).collect();
        self.pilot.insert(pilot.or_better(round, &rivals)?).refit(round)
    }

    fn cross_train(&mut self, round: &Round<'_>) -> Result<Option<Candidate>, Error> {
        let (problem, tested) = (round.problem, tested_rows(round, true));
        let error = |predictions: &[f64]| round.error(&tested, |row| predictions[row]);
        let is_small = problem.rows.len() < SMALL_TABLE;
        let is_worthwhile = |pilot: &Pilot, gain: f64| {
            problem.settings.solver != Solver::Auto
                || is_small && problem.budget.has_all_styles
                || error(&pilot.predictions) <= gain * problem.budget.newton_lag * error(round.best)
        };
        let Some(mut pilot) = self.pilot.take() else { return Ok(None) };
        if is_small
            && let Some(judged) = first_pilot(round)?
                .filter(|judged| error(&judged.predictions) < error(&pilot.predictions))
        {
            (pilot, self.is_grown) = (judged, false);
        }
        if is_worthwhile(&pilot, GROWTH_GAIN) && (!self.is_grown || pilot.has_more_rows()) {
            pilot = pilot.mature(round)?;
        }
        let pilot = self.pilot.insert(pilot);
        if !is_worthwhile(pilot, 1.0) {
            return Ok(None);
        }
        let fresh = pilot.imitate(round)?;
        // The pilot's inputs were chosen with the other folds' labels in sight. Among more inputs than
        // rows, some then fit those labels by chance, and no refit forgets that.
        let can_refit = problem.inputs.len() <= problem.rows.len();
        if can_refit && PILOT_LEAD * error(&pilot.predictions) < error(&fresh.held_out) {
            return Ok(pilot.refit(round)?.or(Some(fresh)));
        }
        Ok(Some(fresh))
    }
}

impl Family for Grown {
    /// A scout competes with the linear fit. Later, the pilot matures while Adam's last styles train.
    fn waits(&self, phase: Phase) -> bool {
        phase == Phase::Scouting
    }

    fn cross_validate(&mut self, round: &Round<'_>) -> Result<Option<Candidate>, Error> {
        match round.phase {
            Phase::Scouting => self.scout(round),
            Phase::Main => self.cross_train(round),
            Phase::Refining(_) => Ok(None),
        }
    }

    /// Fresh networks differ, and are best averaged. Those that came from the pilot do not, so it
    /// alone goes on, on all the rows.
    fn finish(&self, round: &Round<'_>, ensemble: Ensemble, _: f64) -> Result<Ensemble, Error> {
        if let (Some(pilot), Ensemble::Dense { members, .. }) = (&self.pilot, &ensemble)
            && members.iter().any(|member| member.network == pilot.fitted.network)
        {
            return Ok(Ensemble::Dense {
                solver: Solver::GaussNewton,
                members: vec![pilot.finish(round)?],
            });
        }
        Ok(round.without_early_members(ensemble))
    }
}
