//! Growing a network of one hidden layer, for as long as new units lower its leave-one-out error.

use fnn_model::Activation;
use quasinorm_stats::head;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use solver_core::driver::vector::{norm, scale};

use crate::error::Result;
use crate::learners::newton::descent::{Descent, Fitted, gain, step_cost};
use crate::members::dense::DenseNetwork;

/// New units are sought among this many rows. The search for their neighbours is quadratic.
pub(super) const SAMPLE_ROWS: usize = 1500;
/// The most Gauss-Newton steps after each addition. About half of them are usually taken.
const STEPS: usize = 90;
/// Growth ends after this many additions in a row that gain less than `LEAST_GAIN`.
const PATIENCE: usize = 3;
const LEAST_GAIN: f64 = 0.05;
/// The first network has this many rows for each parameter, and a number of units in this range.
const FIRST_ROWS_A_PARAMETER: usize = 4;
const FIRST_UNITS: (usize, usize) = (2, 8);
/// It has this share of the budget, but at least this many steps. A large one that needs more seldom proves worth growing.
const FIRST_SHARE: f64 = 0.25;
const LEAST_FIRST_STEPS: usize = 20;
/// Each addition is this share of the units so far, and at least this many.
const ADDED_SHARE: f64 = 0.3;
const LEAST_ADDED: usize = 3;
/// Growth stops at one parameter for each row, but a tiny table may have this many.
const LEAST_PARAMETER_LIMIT: usize = 20;
/// Sharpening a softplus bend moves a unit's weights and its output together, which is slow. So the
/// first ones start this much sharper than tanh units do.
const SOFTPLUS_SHARPNESS: f64 = 15.0;
/// Even so, they need this many steps.
const SOFTPLUS_STEPS: usize = 300;
/// They are reheated to no more than this many deviations of the noise. A unit that never levels
/// off is felt from afar without it, and heat would only blunt the bends that have been found.
const SOFTPLUS_REHEATING: f64 = 3.0;
/// A unit is useless if it varies the output by less than this many deviations of the noise.
const LEAST_EFFECT: f64 = 2.0;
/// A new unit's output weight is up to this many deviations of the noise: enough to have a gradient.
const FIRST_OUTPUT: f64 = 10.0;
/// After an addition, the temperature is this share of the worst cluster's residual, so that its
/// rows count again.
const REHEATING: f64 = 0.3;

/// A hidden unit: `output · σ(weights · x + bias)`.
#[derive(Clone)]
struct Unit {
    weights: Vec<f64>,
    bias: f64,
    output: f64,
}

fn units(network: &DenseNetwork) -> Vec<Unit> {
    let (inputs, count) = (network.shape.inputs(), network.hidden[0]);
    let (weights, rest) = network.parameters.split_at(inputs * count);
    let unit = |(j, weights): (usize, &[f64])| Unit {
        weights: weights.to_vec(),
        bias: rest[j],
        output: rest[count + j],
    };
    weights.chunks(inputs).enumerate().map(unit).collect()
}

/// A row around which the residuals agree.
struct Cluster {
    row: usize,
    /// The size that they agree on.
    size: f64,
    /// Whether chance could hardly explain it.
    is_plain: bool,
}

pub(crate) struct Growth<'a> {
    pub(crate) descent: &'a Descent<'a>,
    pub(crate) activation: Activation,
    pub(crate) random: ChaCha8Rng,
}

impl Growth<'_> {
    /// A small network, trained from a random start. `budget` is that of its whole growth.
    pub(crate) fn first(&mut self, budget: f64) -> Result<Fitted> {
        let (rows, inputs) = (self.descent.sample.labels.len(), self.descent.sample.width());
        let count =
            (rows / (FIRST_ROWS_A_PARAMETER * (inputs + 2))).clamp(FIRST_UNITS.0, FIRST_UNITS.1);
        let mut start =
            DenseNetwork::new(inputs, &[count], self.activation)?.seeded(self.random.random());
        if self.activation == Activation::Softplus {
            let (hidden, output) = start.parameters.split_at_mut(count * (inputs + 1));
            scale(hidden, SOFTPLUS_SHARPNESS);
            scale(output, SOFTPLUS_SHARPNESS.recip());
        }
        let affordable = (FIRST_SHARE * budget / step_cost(rows, start.parameters.len())) as usize;
        self.descent.descend(
            Fitted::start(start),
            1.0,
            affordable.clamp(LEAST_FIRST_STEPS, self.steps()),
        )
    }

    /// Adds units to a network that was fitted to the sample, within a `budget` of arithmetic. One
    /// whose noise is down to the `goal`, and that has plainly missed nothing, needs no more.
    pub(crate) fn grow(&mut self, mut best: Fitted, budget: f64, goal: f64) -> Result<Fitted> {
        let (rows, inputs) = (self.descent.sample.labels.len(), self.descent.sample.width());
        let (mut spent, mut failures) = (best.cost, 0);
        loop {
            let clusters = self.clusters(&best);
            let has_missed = clusters.iter().filter(|cluster| cluster.is_plain).count() >= 2;
            if failures >= PATIENCE || !has_missed && best.noise <= goal {
                return Ok(best);
            }
            let (mut units, offset) = self.useful_units(&best)?;
            let added = LEAST_ADDED.max((ADDED_SHARE * units.len() as f64) as usize);
            let parameters = (units.len() + added) * (inputs + 2);
            let cost = (STEPS / 2) as f64 * step_cost(rows, parameters);
            if parameters > rows.max(LEAST_PARAMETER_LIMIT) || spent + cost > budget {
                return Ok(best);
            }
            units.extend(self.fresh_units(&clusters, &units, added, best.noise));
            let start = Fitted { network: self.assemble(&units, offset)?, ..best.clone() };
            let temperature = self.temperature(&clusters[0], best.noise);
            let grown = self.descent.descend(start, temperature, self.steps())?;
            spent += grown.cost;
            let gain = gain(&best, &grown, &self.descent.sample.weights);
            failures = if gain > LEAST_GAIN { 0 } else { failures + 1 };
            if gain > 0.0 {
                best = grown;
            }
        }
    }

    fn steps(&self) -> usize {
        if self.activation == Activation::Softplus { SOFTPLUS_STEPS } else { STEPS }
    }

    fn temperature(&self, worst: &Cluster, noise: f64) -> f64 {
        let heat = REHEATING * worst.size;
        if self.activation == Activation::Softplus {
            heat.min(SOFTPLUS_REHEATING * noise)
        } else {
            heat
        }
    }

    fn assemble(&self, units: &[Unit], offset: f64) -> Result<DenseNetwork> {
        let mut parameters: Vec<f64> =
            units.iter().flat_map(|unit| &unit.weights).copied().collect();
        parameters.extend(units.iter().map(|unit| unit.bias));
        parameters.extend(units.iter().map(|unit| unit.output));
        parameters.push(offset);
        let blank =
            DenseNetwork::new(self.descent.sample.width(), &[units.len()], self.activation)?;
        Ok(DenseNetwork { parameters, ..blank })
    }

    /// The units that vary by more than the noise, and the output's bias with the others folded in.
    fn useful_units(&self, fitted: &Fitted) -> Result<(Vec<Unit>, f64)> {
        let mut useful = Vec::new();
        let mut offset = fitted.network.parameters.last().copied().unwrap_or(0.0);
        for unit in units(&fitted.network) {
            let outputs = self
                .assemble(std::slice::from_ref(&unit), 0.0)?
                .predict(&self.descent.sample.columns)?;
            let mean = lane_math::sum(&outputs) / outputs.len() as f64;
            if outputs.iter().any(|output| (output - mean).abs() > LEAST_EFFECT * fitted.noise) {
                useful.push(unit);
            } else {
                offset += mean;
            }
        }
        Ok((useful, offset))
    }

    /// New units whose ridges pass through the clusters. They are half as sharp as the old ones, so
    /// that they reach the rows around them.
    fn fresh_units(
        &mut self,
        clusters: &[Cluster],
        units: &[Unit],
        count: usize,
        noise: f64,
    ) -> Vec<Unit> {
        let sharpness =
            units.iter().map(|unit| norm(&unit.weights)).sum::<f64>() / units.len().max(1) as f64;
        let mut fresh = Vec::new();
        for index in 0..count {
            let point = self.descent.sample.point(clusters[index % clusters.len()].row);
            let mut weights: Vec<f64> =
                point.iter().map(|_| self.random.random_range(-1.0..1.0)).collect();
            // A missed feature is often a sliver beside a ridge that was found.
            let distance = |unit: &&Unit| {
                (lane_math::dot(&unit.weights, &point) + unit.bias).abs() / norm(&unit.weights)
            };
            let nearest = units.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            if let Some(nearest) = nearest.filter(|_| index == 0) {
                weights.clone_from(&nearest.weights);
            }
            let size = (0.5 * sharpness).max(1.0) / norm(&weights).max(f64::EPSILON);
            scale(&mut weights, size);
            let bias = self.random.random_range(-1.0..1.0) - lane_math::dot(&weights, &point);
            let output = FIRST_OUTPUT * noise * self.random.random_range(-1.0..1.0);
            fresh.push(Unit { weights, bias, output });
        }
        fresh
    }

    /// The clusters, roughly worst first, and then some rows at random. Wrong labels are scattered,
    /// so few of them have neighbours that are wrong by as much.
    fn clusters(&mut self, fitted: &Fitted) -> Vec<Cluster> {
        /// In deviations of the noise, a residual that stands out, and one that plainly does.
        const NOTABLE: f64 = 2.0;
        const PLAIN: f64 = 4.0;
        /// In the labels' scales, a residual that no missed feature explains.
        const GROSS: f64 = 2.0;
        /// Two residuals agree if their ratio is in this range.
        const AGREEMENT: std::ops::Range<f64> = 0.3..3.0;
        const RANDOM_ROWS: usize = 8;

        let residuals = head(&fitted.residuals, SAMPLE_ROWS);
        let mut clusters = Vec::new();
        for (row, &own) in residuals.iter().enumerate() {
            let (size, deviations) = (own.abs(), own.abs() / fitted.noise);
            if deviations <= NOTABLE || size >= GROSS {
                continue;
            }
            let neighbours = self.neighbours(row, residuals.len());
            let agrees = |other: &&usize| AGREEMENT.contains(&(residuals[**other] / own));
            let agreeing = neighbours.iter().filter(agrees).count();
            if agreeing >= 2 {
                let urgency = agreeing as f64 * self.random.random::<f64>() * deviations.sqrt();
                let is_plain = agreeing >= 3 && deviations > PLAIN;
                clusters.push((urgency, Cluster { row, size, is_plain }));
            }
        }
        clusters.sort_by(|a, b| b.0.total_cmp(&a.0));
        let anywhere = (0..RANDOM_ROWS).map(|_| {
            let row = self.random.random_range(0..residuals.len() as u32) as usize;
            Cluster { row, size: fitted.noise, is_plain: false }
        });
        clusters.into_iter().map(|(_, cluster)| cluster).chain(anywhere).collect()
    }

    /// The five nearest to a row, among the sample's first `count`.
    fn neighbours(&self, row: usize, count: usize) -> Vec<usize> {
        const NEIGHBOURS: usize = 5;
        let sample = self.descent.sample;
        let mut distances = vec![0.0; count];
        for column in sample.columns.chunks_exact(sample.labels.len()) {
            for (distance, value) in distances.iter_mut().zip(column) {
                *distance += (value - column[row]) * (value - column[row]);
            }
        }
        distances[row] = f64::INFINITY;
        let mut nearest = [(f64::INFINITY, row); NEIGHBOURS];
        for (other, &distance) in distances.iter().enumerate() {
            if distance < nearest[NEIGHBOURS - 1].0 {
                nearest[NEIGHBOURS - 1] = (distance, other);
                nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        nearest.into_iter().map(|(_, other)| other).filter(|&other| other != row).collect()
    }
}
