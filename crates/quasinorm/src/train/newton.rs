//! Training one small network by Gauss-Newton, with the loss's scale and the ridge taken from the
//! residuals as they shrink.

use fnn_model::{Matrix, NetworkResiduals};
use gn_solver::{Damping, GaussNewton, Loss, ScaledQuasinorm};

use super::problem::{Problem, Sample};
use crate::Error;
use crate::ensemble::Member;
use crate::statistics::{sound_deviation, weighted_mean};

/// Steps between updates of the scale and the ridge.
const STEPS_PER_ROUND: usize = 4;
/// The share of the heat that outlasts a round.
const COOLING: f64 = 0.6;
/// A round is calm if it gains less than this share of the noise's variance.
const CALM: f64 = 0.005;
/// Beyond this leverage, the estimate of a left-out residual means little.
const MOST_LEVERAGE: f64 = 0.8;

pub(super) struct Newton<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) sample: &'a Sample<'a>,
    pub(super) weights: &'a [f64],
    pub(super) stage: &'a str,
    /// The loss, from the deviation of the sound residuals.
    pub(super) loss: &'a (dyn Fn(f64) -> Result<ScaledQuasinorm, Error> + Sync),
    pub(super) least_noise: f64,
    /// A fixed ridge on the mean loss, in place of the evidence rule.
    pub(super) ridge: Option<f64>,
}

/// A network in training.
#[derive(Clone)]
pub(super) struct Trained {
    pub(super) member: Member,
    /// The prior precision of each group of parameters.
    pub(super) precisions: Vec<f64>,
    /// The deviation of the sound residuals.
    pub(super) noise: f64,
    /// Each row's label minus its prediction, had the row been left out.
    pub(super) residuals: Vec<f64>,
    /// The arithmetic that the last descent took.
    pub(super) cost: f64,
}

impl Trained {
    pub(super) fn start(member: Member) -> Self {
        let precisions = vec![1.0; member.network.inputs() + 2 * member.hidden.len() + 1];
        Self { member, precisions, noise: 1.0, residuals: Vec::new(), cost: 0.0 }
    }

    pub(super) fn held_out(&self, sample: &Sample<'_>) -> Vec<f64> {
        sample
            .labels
            .iter()
            .zip(&self.residuals)
            .map(|(label, residual)| label - residual)
            .collect()
    }
}

/// Each parameter's group: one for each input's weights, so that a useless input fades, and one
/// for each later list of biases or weights. The output's bias comes last.
fn groups(member: &Member) -> Vec<usize> {
    let inputs = member.network.inputs();
    let mut groups = Vec::new();
    for (layer, (weights, biases)) in member.network.layout().enumerate() {
        groups.extend(
            weights.map(|index| if layer == 0 { index % inputs } else { inputs + 2 * layer - 1 }),
        );
        groups.extend(biases.map(|_| inputs + 2 * layer));
    }
    groups
}

/// The arithmetic of one step, with a share for the activations and the loss.
pub(super) fn step_cost(rows: usize, parameters: usize) -> f64 {
    let (rows, parameters) = (rows as f64, parameters as f64);
    (rows + parameters) * parameters * (parameters + 100.0)
}

impl Newton<'_> {
    /// Descends for at most `steps`. The noise is at first taken to be at least `heat`, which cools
    /// with each round, so that rows are not written off before the network has had time to reach them.
    pub(super) fn descend(
        &self,
        start: Trained,
        mut heat: f64,
        steps: usize,
    ) -> Result<Trained, Error> {
        let Trained { mut member, mut precisions, .. } = start;
        let (network, groups) = (member.network.clone(), groups(&member));
        let inputs = member.view(&self.sample.features)?;
        let mut source =
            NetworkResiduals::new(&network, inputs, Matrix::column(&self.sample.labels))?;
        let solver =
            GaussNewton::new((self.loss)(heat)?).weights(self.weights)?.damping(Damping::Uniform);
        let mut session =
            solver.start(&mut source, member.parameters.clone()).map_err(|_| Error::Diverged)?;

        let (mut determined, mut calm_rounds, mut taken) = (0.0, 0, 0);
        while taken < steps && calm_rounds < 2 {
            self.problem.report(self.stage)?;
            let measured = self.noise(&self.residuals(&member)?, determined);
            let noise = measured.max(heat);
            heat *= COOLING;
            let ridge: Vec<f64> = match self.ridge {
                Some(ridge) => vec![(ridge * self.weights.len() as f64).min(1e100); groups.len()],
                None => groups.iter().map(|&group| noise * noise * precisions[group]).collect(),
            };
            session.set_loss((self.loss)(noise)?);
            session.set_ridge(&ridge).map_err(|_| Error::Diverged)?;

            let before = session.value();
            taken += 1 + (0..STEPS_PER_ROUND).take_while(|_| session.step()).count();
            member.parameters.copy_from_slice(session.point());
            let gain = (before - session.value()) / (noise * noise * self.weights.len() as f64);
            calm_rounds = if noise == measured && gain < CALM { calm_rounds + 1 } else { 0 };

            let variances = session.variances().ok_or(Error::Diverged)?;
            let shares: Vec<f64> = variances
                .iter()
                .zip(&ridge)
                .map(|(variance, ridge)| (1.0 - variance * ridge).clamp(0.0, 1.0))
                .collect();
            determined = shares.iter().sum();
            follow_evidence(&mut precisions, &groups, &shares, &member.parameters);
        }

        let mut residuals = self.residuals(&member)?;
        let noise = self.noise(&residuals, determined);
        let leverages = session.leverages().ok_or(Error::Diverged)?;

        residuals
            .iter_mut()
            .zip(leverages)
            .for_each(|(residual, leverage)| *residual /= 1.0 - leverage.min(MOST_LEVERAGE));
        let cost = (taken + 2) as f64 * step_cost(residuals.len(), groups.len());
        Ok(Trained { member, precisions, noise, residuals, cost })
    }

    /// How much better `new` is than `old` on held-out rows, as the logarithm of a ratio of errors.
    pub(super) fn gain(&self, old: &Trained, new: &Trained) -> f64 {
        let noise = old.noise.min(new.noise);
        let Ok(loss) = ScaledQuasinorm::cauchy(noise) else { return 0.0 };
        let mean = |trained: &Trained| {
            let (mut values, mut slopes) = (trained.residuals.clone(), trained.residuals.clone());
            loss.values_and_slopes(&trained.residuals, &mut values, &mut slopes);
            weighted_mean(values.into_iter().zip(self.weights.iter().copied()))
        };
        2.0 * (mean(old) - mean(new)) / (noise * noise)
    }

    fn residuals(&self, member: &Member) -> Result<Vec<f64>, Error> {
        Ok(self
            .sample
            .labels
            .iter()
            .zip(member.predict(&self.sample.features)?)
            .map(|(label, z)| label - z)
            .collect())
    }

    /// The deviation of the sound residuals, allowing for the `determined` parameters that shrank them.
    fn noise(&self, residuals: &[f64], determined: f64) -> f64 {
        let trusted = residuals.iter().zip(self.weights).filter(|(_, weight)| **weight > 0.01);
        let (deviation, count) = sound_deviation(trusted.map(|(residual, _)| *residual));
        let freedom = (1.0 - determined / count.max(1) as f64).max(0.1);
        (deviation / freedom.sqrt()).max(self.least_noise)
    }
}

/// MacKay's rule: a group's precision is the number of its parameters that the data determine, over
/// their squared norm. Each group also counts half a parameter of a small size, or a group that
/// is not needed yet would be shut off for good.
fn follow_evidence(precisions: &mut [f64], groups: &[usize], shares: &[f64], parameters: &[f64]) {
    let mut sums = vec![(0.0, 0.0); precisions.len()];
    for ((&group, share), u) in groups.iter().zip(shares).zip(parameters) {
        sums[group] = (sums[group].0 + share, sums[group].1 + u * u);
    }
    sums.pop();
    let pooled =
        sums.iter().fold((1.0, 0.1), |(count, square), sum| (count + sum.0, square + sum.1));
    let small_square = (0.1 * pooled.1 / pooled.0).min(0.1);
    for (precision, (count, square)) in precisions.iter_mut().zip(&sums) {
        *precision = (count + 0.5) / (square + 0.5 * small_square);
    }
    precisions[sums.len()] = 1e-4;
}
