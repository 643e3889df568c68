//! Growing a network of one hidden layer, for as long as new units lower its held-out error.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use solver_core::driver::vector::{norm, scale};

use super::newton::{Newton, Trained, step_cost};
use crate::ensemble::Member;
use crate::{Activation, Error};

/// The most Gauss-Newton steps after each addition.
const STEPS: usize = 90;
/// Growth ends after this many additions in a row that gain less than `LEAST_GAIN`: the second
/// number while the residuals plainly show a missed feature.
const PATIENCE: (usize, usize) = (3, 8);
const LEAST_GAIN: f64 = 0.05;

/// A hidden unit: `output · σ(weights · x + bias)`.
#[derive(Clone)]
struct Unit {
    weights: Vec<f64>,
    bias: f64,
    output: f64,
}

fn units(member: &Member) -> Vec<Unit> {
    let (inputs, count) = (member.network.inputs(), member.hidden[0]);
    let (weights, rest) = member.parameters.split_at(inputs * count);
    let unit = |(j, weights): (usize, &[f64])| Unit {
        weights: weights.to_vec(),
        bias: rest[j],
        output: rest[count + j],
    };
    weights.chunks(inputs).enumerate().map(unit).collect()
}

fn assemble(
    units: &[Unit],
    offset: f64,
    inputs: usize,
    activation: Activation,
) -> Result<Member, Error> {
    let weights = units.iter().flat_map(|unit| unit.weights.iter().copied());
    let parameters = weights
        .chain(units.iter().map(|unit| unit.bias))
        .chain(units.iter().map(|unit| unit.output));
    Ok(Member {
        parameters: parameters.chain([offset]).collect(),
        ..Member::new(inputs, &[units.len()], activation)?
    })
}

/// A row around which the residuals agree.
struct Cluster {
    row: usize,
    /// The size that they agree on.
    size: f64,
    /// Whether chance could hardly explain it.
    is_plain: bool,
}

pub(super) struct Growth<'a> {
    pub(super) newton: &'a Newton<'a>,
    pub(super) activation: Activation,
    pub(super) random: ChaCha8Rng,
}

impl Growth<'_> {
    /// Grows a network within a `budget` of arithmetic.
    pub(super) fn grow(&mut self, budget: f64) -> Result<Trained, Error> {
        let (rows, inputs) = (self.newton.sample.labels.len(), self.inputs());
        let first = (rows / (4 * (inputs + 2))).clamp(2, 8);
        let mut start =
            Member::new(inputs, &[first], self.activation)?.seeded(self.random.random());
        if self.activation == Activation::Softplus {
            // Sharpening a bend moves a unit's weights and its output together, which is slow. So start sharp.
            let (hidden, output) = start.parameters.split_at_mut(first * (inputs + 1));
            scale(hidden, 15.0);
            scale(output, 1.0 / 15.0);
        }
        let mut best = self.newton.descend(Trained::start(start), 1.0, STEPS)?;
        let (mut spent, mut failures) = (best.cost, 0);

        loop {
            let clusters = self.clusters(&best);
            let has_missed = clusters.iter().filter(|cluster| cluster.is_plain).count() >= 2;
            if failures >= if has_missed { PATIENCE.1 } else { PATIENCE.0 } {
                break;
            }
            let (mut units, offset) = self.useful_units(&best)?;
            let added = (units.len() * 3 / 10).max(3);
            let parameters = (units.len() + added) * (inputs + 2);
            if parameters > rows.max(20)
                || spent + 0.5 * STEPS as f64 * step_cost(rows, parameters) > budget
            {
                break;
            }
            units.extend(self.fresh_units(&clusters, &units, added, best.noise));
            let start = Trained {
                member: assemble(&units, offset, inputs, self.activation)?,
                ..best.clone()
            };
            let grown = self.newton.descend(start, 0.3 * clusters[0].size, STEPS)?;
            spent += grown.cost;
            let gain = self.newton.gain(&best, &grown);
            failures = if gain > LEAST_GAIN { 0 } else { failures + 1 };
            if gain > 0.0 {
                best = grown;
            }
        }
        Ok(best)
    }

    fn inputs(&self) -> usize {
        self.newton.sample.features.len() / self.newton.sample.labels.len()
    }

    /// One unit's activation on each row.
    fn activations(&self, unit: &Unit) -> Result<Vec<f64>, Error> {
        let alone = Unit { output: 1.0, ..unit.clone() };
        assemble(&[alone], 0.0, self.inputs(), self.activation)?
            .predict(&self.newton.sample.features)
    }

    /// The units that vary by more than the noise, and the output's bias with the others folded in.
    fn useful_units(&self, trained: &Trained) -> Result<(Vec<Unit>, f64), Error> {
        let (mut useful, mut offset) =
            (Vec::new(), trained.member.parameters.last().copied().unwrap_or(0.0));
        for unit in units(&trained.member) {
            let activations = self.activations(&unit)?;
            let mean = lane_math::sum(&activations) / activations.len() as f64;
            if activations.iter().any(|a| (unit.output * (a - mean)).abs() > 2.0 * trained.noise) {
                useful.push(unit);
            } else {
                offset += unit.output * mean;
            }
        }
        Ok((useful, offset))
    }

    /// New units whose ridges pass through the clusters.
    fn fresh_units(
        &mut self,
        clusters: &[Cluster],
        units: &[Unit],
        count: usize,
        noise: f64,
    ) -> Vec<Unit> {
        let inputs = self.inputs();
        let sharpness =
            units.iter().map(|unit| norm(&unit.weights)).sum::<f64>() / units.len().max(1) as f64;
        let mut fresh = Vec::new();
        for index in 0..count {
            let row = clusters[index % clusters.len()].row;
            let point = &self.newton.sample.features[row * inputs..][..inputs];
            let mut weights: Vec<f64> =
                (0..inputs).map(|_| self.random.random_range(-1.0..1.0)).collect();
            // A missed feature is often a sliver beside a ridge that was found.
            let distance = |unit: &&Unit| {
                (lane_math::dot(&unit.weights, point) + unit.bias).abs() / norm(&unit.weights)
            };
            if let Some(nearest) = units
                .iter()
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .filter(|_| index == 0)
            {
                weights.clone_from(&nearest.weights);
            }
            let size = (0.5 * sharpness).max(1.0) / norm(&weights).max(1e-9);
            scale(&mut weights, size);
            let bias = self.random.random_range(-1.0..1.0) - lane_math::dot(&weights, point);
            fresh.push(Unit {
                weights,
                bias,
                output: 10.0 * noise * self.random.random_range(-1.0..1.0),
            });
        }
        fresh
    }

    /// The clusters, roughly worst first, and then some rows at random.
    fn clusters(&mut self, trained: &Trained) -> Vec<Cluster> {
        const NEIGHBOURS: usize = 5;
        let (inputs, features) = (self.inputs(), &self.newton.sample.features);
        let residuals = &trained.residuals[..trained.residuals.len().min(1500)];
        let point = |row: usize| &features[row * inputs..][..inputs];
        let mut clusters = Vec::new();
        for (row, &own) in
            residuals.iter().enumerate().filter(|(_, own)| own.abs() > 2.0 * trained.noise)
        {
            // Wrong labels are scattered, so few have neighbours that are wrong by as much.
            let mut nearest = [(f64::INFINITY, 0.0); NEIGHBOURS];
            for (other, &residual) in
                residuals.iter().enumerate().filter(|&(other, _)| other != row)
            {
                let distance: f64 =
                    point(row).iter().zip(point(other)).map(|(a, b)| (a - b) * (a - b)).sum();
                if distance < nearest[NEIGHBOURS - 1].0 {
                    nearest[NEIGHBOURS - 1] = (distance, residual);
                    nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
                }
            }
            let agreeing = nearest
                .iter()
                .filter(|(_, residual)| (0.3..3.0).contains(&(residual / own)))
                .count();
            if agreeing >= 2 && own.abs() < 2.0 {
                let (size, deviations) = (own.abs(), own.abs() / trained.noise);
                let urgency = agreeing as f64 * self.random.random::<f64>() * deviations.sqrt();
                clusters.push((
                    urgency,
                    Cluster { row, size, is_plain: agreeing >= 3 && deviations > 4.0 },
                ));
            }
        }
        clusters.sort_by(|a, b| b.0.total_cmp(&a.0));
        let anywhere = (0..8).map(|_| {
            let row = self.random.random_range(0..residuals.len() as u32) as usize;
            Cluster { row, size: trained.noise, is_plain: false }
        });
        clusters.into_iter().map(|(_, cluster)| cluster).chain(anywhere).collect()
    }
}
