//! The densities of the sound and the wrong labels, fitted by expectation and maximisation.

use std::f64::consts::FRAC_1_PI;

use crate::statistics::{quantile, sorted, weighted_mean};

/// Student's t with `2·power − 1` degrees of freedom ν has the density `peak · (1 + z²/ν)^−power`.
/// The heavy tails are for a model that is all but exact in most places, and not in the others.
const TAILS: [(usize, f64); 3] = [(3, 0.379_607), (2, 0.367_553), (1, FRAC_1_PI)];
/// A heavier tail must raise the log-likelihood by this much.
const EVIDENCE: f64 = 3.0;
const ROUNDS: usize = 15;

/// One labelled row.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub(super) label: f64,
    pub(super) residual: f64,
    /// The local spread, as first estimated.
    pub(super) spread: f64,
}

pub(super) struct Densities {
    tail: (usize, f64),
    /// The scale of Student's t, over the first estimate of the spread.
    pub(super) factor: f64,
    /// The least scale.
    floor: f64,
    wrong: WrongLabels,
}

impl Densities {
    /// The likeliest fit to the readings, whose spread is `typical` and at least `floor`.
    pub(super) fn fit(readings: &[Reading], typical: f64, floor: f64) -> Self {
        let wrong = WrongLabels::new(sorted(readings.iter().map(|reading| reading.label)), typical);
        let [light, others @ ..] = TAILS.map(|tail| {
            let mut densities = Self { tail, factor: 1.0, floor, wrong: wrong.clone() };
            (0..ROUNDS).for_each(|_| densities.improve(readings));
            let joint = readings.iter().map(|reading| densities.at(reading));
            (joint.map(|(sound, wrong)| libm::log(sound + wrong)).sum::<f64>(), densities)
        });
        others
            .into_iter()
            .fold(light, |best, other| if other.0 > best.0 + EVIDENCE { other } else { best })
            .1
    }

    /// The probability that a label is sound.
    pub(super) fn soundness(&self, reading: &Reading) -> f64 {
        let (sound, wrong) = self.at(reading);
        sound / (sound + wrong)
    }

    fn freedom(&self) -> f64 {
        (2 * self.tail.0 - 1) as f64
    }

    /// The local scale, and `1/(1 + z²/ν)`.
    fn closeness(&self, reading: &Reading) -> (f64, f64) {
        let scale = (self.factor * reading.spread).max(self.floor);
        let z = reading.residual / scale;
        (scale, 1.0 / (1.0 + z * z / self.freedom()))
    }

    /// The densities of being this label and sound, and of being it and wrong.
    fn at(&self, reading: &Reading) -> (f64, f64) {
        let ((power, peak), (scale, closeness)) = (self.tail, self.closeness(reading));
        let student = peak * std::iter::repeat_n(closeness, power).product::<f64>() / scale;
        ((1.0 - self.wrong.share) * student, self.wrong.densities[self.wrong.bin(reading.label)])
    }

    fn improve(&mut self, readings: &[Reading]) {
        let judged: Vec<_> =
            readings.iter().map(|reading| (reading, self.soundness(reading))).collect();
        let squares = judged.iter().map(|&(reading, soundness)| {
            let z = reading.residual / reading.spread;
            (z * z * self.closeness(reading).1 * (1.0 + 1.0 / self.freedom()), soundness)
        });
        self.factor = weighted_mean(squares).sqrt().max(0.5);
        self.wrong
            .update(judged.iter().map(|(reading, soundness)| (reading.label, 1.0 - soundness)));
    }
}

/// A histogram of the wrong labels, over quantiles of all the labels.
#[derive(Clone)]
struct WrongLabels {
    edges: Vec<f64>,
    /// The density in each bin, times `share`.
    densities: Vec<f64>,
    share: f64,
}

impl WrongLabels {
    fn new(labels: Vec<f64>, noise: f64) -> Self {
        let count = (labels.len() / 20).clamp(1, 16);
        // A bin as narrow as the noise could pass off tied sound labels as wrong.
        let least_width = (4.0 * noise).max(0.25);
        let mut edges = vec![quantile(&labels, 0.005) - least_width];
        for i in 1..count {
            let edge = quantile(&labels, i as f64 / count as f64);
            if edge >= edges[edges.len() - 1] + least_width {
                edges.push(edge);
            }
        }
        edges.push(quantile(&labels, 0.995).max(edges[edges.len() - 1]) + least_width);
        let mut wrong = Self { densities: vec![0.0; edges.len() - 1], edges, share: 0.0 };
        wrong.update(labels.iter().map(|&label| (label, 0.2)));
        wrong
    }

    fn bin(&self, label: f64) -> usize {
        self.edges[1..self.edges.len() - 1].partition_point(|&edge| edge <= label)
    }

    /// Refits to each row's label and its probability of being wrong.
    fn update(&mut self, rows: impl ExactSizeIterator<Item = (f64, f64)>) {
        let count = rows.len() as f64;
        self.densities.fill(0.2 / count);
        for (label, probability) in rows {
            let bin = self.bin(label);
            self.densities[bin] += probability / count;
        }
        self.share = self.densities.iter().sum::<f64>().min(0.5);
        for (density, ends) in self.densities.iter_mut().zip(self.edges.windows(2)) {
            *density /= (ends[1] - ends[0]).clamp(0.25, 1e3);
        }
    }
}
