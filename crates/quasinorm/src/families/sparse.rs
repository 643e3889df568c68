//! A sparse linear fit for wide tables: Frank-Wolfe on an ℓ1 ball (the lasso). The ball grows for
//! as long as the folds' joint held-out error falls.

use fw_solver::{FrankWolfe, L1Ball, Stop, objective};
use quasinorm_loss::Loss;
use rayon::prelude::*;

use super::newton::Sample;
use super::{Candidate, Dense, DenseNetwork, Design, Ensemble, Family, Phase, Round, Transform};
use crate::folds::Fold;
use crate::statistics::{weighted_mean, weighted_median};
use crate::{Activation, Error, Solver};

pub(super) struct Sparse;

const STAGE: &str = "a sparse linear fit";
/// With this many rows for each input, the ordinary linear fit does as well.
const AMPLE_ROWS_AN_INPUT: usize = 8;
const LEAST_INPUTS: usize = 10;
/// The most values in memory for one member.
const MOST_VALUES: usize = 2_000_000;
const MOST_FEATURES: usize = 10_000;
/// The radii, in the labels' scales: from one weak feature's worth to dozens of strong ones'.
const FIRST_RADIUS: f64 = 0.2;
const RADIUS_RATIO: f64 = 1.35;
const MOST_RADII: usize = 14;
/// The search ends after this many radii in a row that were no better.
const PATIENCE: usize = 2;
/// The steps at each radius, which starts from the last one's solution.
const STEPS: usize = 40;

/// One fold's fit, on its way along the radii.
struct Path {
    design: Design,
    sample: Sample,
    coefficients: Vec<f64>,
    intercept: f64,
}

impl Path {
    fn new(round: &Round<'_>, fold: Fold) -> Self {
        let rows = round.rows(fold, MOST_VALUES / round.relevance.inputs.len());
        let design = Design::dense(round, fold, &rows, MOST_FEATURES, &Transform::Softened);
        let sample = Sample::new(round, &design, &round.rows(fold, MOST_VALUES / design.width()));
        let intercept =
            weighted_median(sample.labels.iter().copied().zip(sample.weights.iter().copied()));
        Self { coefficients: vec![0.0; design.width()], design, sample, intercept }
    }

    fn columns(&self) -> impl Iterator<Item = &[f64]> {
        self.sample.columns.chunks_exact(self.sample.labels.len())
    }

    fn residuals(&self, coefficients: &[f64]) -> Vec<f64> {
        let mut residuals = crate::blend::mix(
            self.sample.labels.len(),
            coefficients.iter().copied().zip(self.columns()),
        );
        for (residual, label) in residuals.iter_mut().zip(&self.sample.labels) {
            *residual += self.intercept - label;
        }
        residuals
    }

    fn advance(&mut self, radius: f64, loss: &dyn Loss) -> Result<(), Error> {
        let weights = &self.sample.weights;
        let losses_and_slopes = |coefficients: &[f64]| {
            let residuals = self.residuals(coefficients);
            let (mut losses, mut slopes) = (residuals.clone(), residuals.clone());
            loss.values_and_slopes(&residuals, &mut losses, &mut slopes);
            slopes.iter_mut().zip(weights).for_each(|(slope, weight)| *slope *= weight);
            (losses, slopes)
        };
        let mut risk = objective(
            self.coefficients.len(),
            |coefficients| lane_math::dot(&losses_and_slopes(coefficients).0, weights),
            |coefficients, gradient| {
                let slopes = losses_and_slopes(coefficients).1;
                for (slope, column) in gradient.iter_mut().zip(self.columns()) {
                    *slope = lane_math::dot(&slopes, column);
                }
            },
        );
        let solver = FrankWolfe::new(L1Ball::new(radius)?)
            .pairwise()
            .stop(Stop::default().max_iterations(STEPS));
        let coefficients = solver.minimize(&mut risk, self.coefficients.clone())?.point;
        drop(risk);
        // The intercept is outside the ball, and takes one step of reweighted least squares.
        let residuals = self.residuals(&coefficients);
        self.intercept -= weighted_mean(
            residuals.iter().zip(weights).map(|(&r, weight)| (r, weight * loss.weight(r))),
        );
        self.coefficients = coefficients;
        Ok(())
    }

    /// The fit, without the features that it does not use.
    fn member(&self) -> Result<Dense, Error> {
        let used = self
            .design
            .0
            .iter()
            .zip(&self.coefficients)
            .filter(|(_, coefficient)| **coefficient != 0.0);
        let (features, mut parameters): (Vec<_>, Vec<f64>) =
            used.map(|(feature, &u)| (feature.clone(), u)).unzip();
        let design = Design(features);
        parameters.resize(design.width(), 0.0);
        parameters.push(self.intercept);
        let network = DenseNetwork {
            parameters,
            ..DenseNetwork::new(design.width(), &[], Activation::Identity)?
        };
        Ok(Dense { design, network })
    }
}

impl Family for Sparse {
    fn waits(&self, phase: Phase) -> bool {
        phase != Phase::Main
    }

    fn cross_validate(&mut self, round: &Round<'_>) -> Result<Option<Candidate>, Error> {
        let (problem, inputs) = (round.problem, round.relevance.inputs.len());
        let is_wide = inputs >= LEAST_INPUTS && problem.rows.len() < AMPLE_ROWS_AN_INPUT * inputs;
        if !is_wide || matches!(round.phase, Phase::Refining(_)) {
            return Ok(None);
        }
        let loss = round.loss(1.0, round.noise)?;
        let mut paths = round.each_fold(|fold| Ok(Path::new(round, Fold::Without(fold))))?;
        let (mut best, mut least_error, mut failures) = (None, f64::INFINITY, 0);
        let mut radius = FIRST_RADIUS;
        for _ in 0..MOST_RADII {
            problem.report(STAGE)?;
            paths.par_iter_mut().try_for_each(|path| path.advance(radius, &loss))?;
            let members = paths.iter().map(Path::member).collect::<Result<_, _>>()?;
            let candidate =
                round.candidate(Ensemble::Dense { solver: Solver::FrankWolfe, members })?;
            let error = round.error(problem.sample, |row| candidate.held_out[row]);
            if error < least_error {
                (best, least_error, failures) = (Some(candidate), error, 0);
            } else {
                failures += 1;
            }
            if failures == PATIENCE {
                break;
            }
            radius *= RADIUS_RATIO;
        }
        Ok(best)
    }

    /// Which features the lasso picks is unsteady, so the folds' mean is better than one more fit.
    fn finish(&self, round: &Round<'_>, ensemble: Ensemble, _: f64) -> Result<Ensemble, Error> {
        Ok(round.without_early_members(ensemble))
    }
}
