//! The fitted judge of one target.

use quasinorm_stats::require_ascending;
use solver_core::driver::require;

use crate::covariates::Place;
use crate::intervals::Quantiles;
use crate::limits::Limits;
use crate::mean::Mean;
use crate::mixture::Mixture;
use crate::real::point_mass::MOST_MASSES;
use crate::real::terms::Source;
use crate::wrong::neighbour::Neighbours;
use crate::{Cause, Covariates, Error, Expectation, LabelScale, Rival, Verdict};

/// How a target's labels lie about their predictions. It judges any row, old or new.
#[derive(Clone, Debug, PartialEq)]
pub struct Judge(pub(crate) Parts);

/// What a [`Judge`] consists of.
#[derive(Clone, Debug, PartialEq)]
pub struct Parts {
    /// The real labels and the wrong ones.
    pub mixture: Mixture,
    /// The values that a label can take.
    pub limits: Limits,
    /// The real labels' held-out residuals, which give the quantiles.
    pub quantiles: Quantiles,
    /// What a mean needs beyond those, if it has been measured.
    pub mean: Option<Mean>,
}

/// No label inside the interval of this coverage is flagged.
const PLAUSIBLE_COVERAGE: f64 = 0.9;
/// A rival account must leave the label within this many deviations, or it explains nothing.
const MOST_RIVAL_DISTANCE: f64 = 4.0;

impl Judge {
    /// The scale of the predictions that it takes.
    pub fn scale(&self) -> &LabelScale {
        &self.0.mixture.real.scale
    }

    /// A prediction in the labels' units, held to their floor, cap and grid.
    pub fn in_units(&self, prediction: f64) -> f64 {
        self.0.limits.prediction(self.scale().backward(prediction))
    }

    /// The greatest coverage that the rows it was fitted to support.
    pub fn greatest_coverage(&self) -> f64 {
        self.0.quantiles.greatest_coverage()
    }

    /// The covariates on which the predictions lean.
    pub fn leaned_on(&self) -> impl Iterator<Item = usize> {
        self.0.mixture.real.spread.doubts.iter().map(|doubt| doubt.0)
    }

    /// Where each row's real labels lie, given its prediction on the judge's [scale](Self::scale).
    /// The `weights` are on the scale of those that it was fitted with, and there may be none.
    pub fn expect(
        &self,
        covariates: &dyn Covariates,
        predictions: &[f64],
        weights: &[f64],
    ) -> Vec<Expectation> {
        let rows: Vec<usize> = (0..predictions.len()).collect();
        self.0.mixture.real.expect(Place { covariates, rows: &rows, predictions, weights })
    }

    /// The value that this `share` of a row's real labels stay below. That of a half is the
    /// prediction, and no other lies on its wrong side.
    pub fn quantile(&self, expected: &Expectation, share: f64) -> f64 {
        let Parts { mixture, limits, quantiles, .. } = &self.0;
        let bound = limits.bound(quantiles.bound(&mixture.real, expected, share));
        let prediction = self.in_units(expected.prediction);
        match share {
            ..0.5 => bound.min(prediction),
            0.5 => prediction,
            _ => bound.max(prediction),
        }
    }

    /// The bounds that hold a share `coverage` of a row's real labels. They leave out as many below as above.
    pub fn interval(&self, expected: &Expectation, coverage: f64) -> (f64, f64) {
        let tail = (1.0 - coverage) / 2.0;
        (self.quantile(expected, tail), self.quantile(expected, 1.0 - tail))
    }

    /// The mean of each row's real labels, unless the judge's [parts](Parts::mean) lack what that needs.
    pub fn means(&self, expected: &[Expectation]) -> Option<Vec<f64>> {
        Some(self.0.mean?.of(self, expected))
    }

    /// The verdicts on the labels of new rows, which may have slips that its own rows were free of.
    pub fn verdicts(&self, labels: &[f64], expected: &[Expectation]) -> Vec<Verdict> {
        let own = &self.0.mixture;
        let mixture = Mixture { wrong: own.wrong.for_new_rows(), ..own.clone() };
        let real_share = mixture.real_share();
        let verdict = |(&label, expected): (&f64, &Expectation)| {
            let observed = mixture.observe(label, Neighbours::default());
            self.placed(mixture.verdict(&observed, expected, None, real_share), label, expected)
        };
        labels.iter().zip(expected).map(verdict).collect()
    }

    /// The verdict, with whether a suspect label lies inside its interval.
    pub(crate) fn placed(
        &self,
        mut verdict: Verdict,
        label: f64,
        expected: &Expectation,
    ) -> Verdict {
        if verdict.is_flagged() && !verdict.is_decided {
            let (lower, upper) = self.interval(expected, PLAUSIBLE_COVERAGE);
            verdict.is_inside = (lower..=upper).contains(&label);
        }
        verdict
    }

    /// The account that a `label` is real, and that its row has this expectation but for the `cause`.
    /// `prior` weighs that cause before the label is seen, as a share of the rows.
    pub fn rival(
        &self,
        cause: Cause,
        prior: f64,
        label: f64,
        expected: &Expectation,
    ) -> Option<Rival> {
        let real = &self.0.mixture.real;
        let rival = Rival { cause, weight: prior * real.density(label, expected) };
        (real.distance(label, expected) <= MOST_RIVAL_DISTANCE).then_some(rival)
    }

    /// Its numbers, to be stored.
    pub fn parts(&self) -> &Parts {
        &self.0
    }

    /// The judge with these numbers, if their lengths and indices fit each other and this many covariates.
    pub fn from_parts(parts: Parts, covariates: usize) -> Result<Self, Error> {
        let Mixture { real, wrong, .. } = &parts.mixture;
        let below = |name, index: usize, count: usize| {
            require::count(name, index, index < count, "one that exists").map(drop)
        };
        let of_masses = real.masses.iter().flat_map(|mass| &mass.terms);
        let mut curves: Vec<_> =
            real.masses.iter().map(|mass| &mass.share).chain(&real.offset).collect();
        for term in real.spread.terms.iter().chain(&real.offset_terms).chain(of_masses) {
            if let Source::Number(covariate) | Source::Level(covariate) = term.source {
                below("a covariate", covariate, covariates)?;
            }
            curves.push(&term.curve);
        }
        for curve in curves {
            require::length("a curve's list of values", curve.values.len(), curve.knots.len())?;
            require_ascending("a curve's list of knots", &curve.knots)?;
        }
        let of_doubts = real.spread.doubts.iter().map(|doubt| doubt.0);
        for covariate in of_doubts.chain(real.spread.odd_levels.iter().map(|odd| odd.0)) {
            below("a covariate", covariate, covariates)?;
        }
        below("the number of point masses", real.masses.len(), MOST_MASSES + 1)?;
        let bins = wrong.unrelated.shares.len();
        require::some("the number of bins", bins)?;
        require::length("the list of edges", wrong.unrelated.edges.len(), bins + 1)?;
        require_ascending("the list of quantiles", &parts.quantiles.0)?;
        Ok(Self(parts))
    }
}
