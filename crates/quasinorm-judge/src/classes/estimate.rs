//! Fitting the calibration and the confusions together, by their joint posterior.
//!
//! A row's true class follows the calibration, and its label follows the confusions of that class. Classes
//! that overlap mix less and less as the shares grow sure, which the calibration can follow. Wrong labels
//! are as common among the surest rows, which only the confusions can.

use gd_solver::{Adam, Schedule, Stop, objective};
use rayon::prelude::*;

use super::calibration::{Calibration, Features, softmax};
use super::likeliest;
use crate::Error;
use crate::estimate::TASK_ROWS;

/// What is known of a row's true class, beyond its label.
#[derive(Clone, Copy)]
pub(super) enum Truth {
    Unknown,
    Is(usize),
    IsNotTheLabel,
}

/// One row to learn from.
#[derive(Clone, Copy)]
pub(super) struct Observed {
    pub(super) label: usize,
    pub(super) truth: Truth,
    pub(super) weight: f64,
}

/// A normal prior. The solver's variables are in its deviations from its centre, so one step size suits all.
#[derive(Clone, Copy)]
struct Prior {
    centre: f64,
    deviation: f64,
}

impl Prior {
    fn at(self, variable: f64) -> f64 {
        self.centre + self.deviation * variable
    }
}

/// The logarithms of the slopes. At their centre, a class that the shares are sure of is all but certain.
const SLOPES: [Prior; 2] =
    [Prior { centre: 2.0, deviation: 0.8 }, Prior { centre: -0.5, deviation: 0.8 }];
/// The deviations of an offset, and of a coupling.
const OFFSET: f64 = 1.5;
const COUPLING: f64 = 1.5;
/// The logarithm of the odds that a label is wrong: about 3%, and seldom above 40%.
const NOISE: Prior = Prior { centre: -3.5, deviation: 1.5 };
/// The deviations of what is added to that for each label, and for each pair of a class and a label.
const ATTRACTION: f64 = 0.5;
const PAIR: f64 = 0.8;

/// Where classes overlap, a little noise would serve to mend any misfit of the calibration. So each accused row
/// must gain this much log-likelihood, times this power of the `overlap`.
const COST_OF_AN_ACCUSATION: f64 = 0.1;
const OVERLAP_POWER: f64 = 3.0;
/// That doubles once this share of a class's rows are accused, since a mistake about many does more harm.
const MANY_WRONG: f64 = 0.03;

/// Adam's steps and their size. More change no probability by a hundredth.
const STEPS: usize = 150;
const STEP_SIZE: f64 = 0.15;

/// The calibration, and for each true class in turn the share of its rows that get each label.
pub(super) fn estimate(
    shares: &[f64],
    features: &[Features],
    observed: &[Observed],
) -> Result<(Calibration, Vec<f64>), Error> {
    let accusation_cost =
        COST_OF_AN_ACCUSATION * libm::pow(overlap(shares, features, observed), OVERLAP_POWER);
    let posterior = Posterior { shares, features, observed, accusation_cost };
    let size = posterior.size();
    let mut risk = objective(
        size,
        |point| posterior.evaluate(point, &mut vec![0.0; size]),
        |point, gradient| {
            posterior.evaluate(point, gradient);
        },
    );
    let solver = Adam::new().step_size(Schedule::cosine(STEP_SIZE, STEPS)?);
    let point = solver
        .stop(Stop::default().max_iterations(STEPS))
        .minimize(&mut risk, vec![0.0; size])?
        .point;
    Ok(posterior.parameters(&point))
}

/// How much the misses look like those of classes that overlap, from 0 to 1. They do as far as they keep away from
/// the surer half of the rows that look like a class, or are as many as a constant's. Wrong labels fall anywhere.
fn overlap(usual: &[f64], features: &[Features], observed: &[Observed]) -> f64 {
    let mut by_lead = vec![Vec::new(); usual.len()];
    for (features, observed) in features.iter().zip(observed) {
        let shares: Vec<f64> = features.own.iter().map(|own| own[0]).collect();
        let class = likeliest(&shares);
        by_lead[class].push((shares[class], class != observed.label));
    }
    let misses = |rows: &[(f64, bool)]| rows.iter().filter(|row| row.1).count() as f64;
    let (mut unsure, mut sure) = (0.0, 0.0);
    for rows in &mut by_lead {
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        unsure += misses(&rows[..rows.len() / 2]);
        sure += misses(&rows[rows.len() / 2..]);
    }
    let of_a_constant = (1.0 - usual[likeliest(usual)]) * observed.len() as f64;
    ((unsure + 1.0 - sure) / (unsure + 1.0 + sure)).max((unsure + sure) / of_a_constant).min(1.0)
}

struct Posterior<'a> {
    /// Each class's share of the labels.
    shares: &'a [f64],
    features: &'a [Features],
    observed: &'a [Observed],
    accusation_cost: f64,
}

/// The solver's variables, by what they stand for.
struct Variables<T> {
    slopes: T,
    offsets: T,
    couplings: T,
    noise: T,
    attractions: T,
    pairs: T,
}

/// Some rows' negative log-likelihood, and its derivatives by the parts of the calibration.
struct Sums {
    value: f64,
    slopes: Calibration,
    /// For each true class in turn, its expected rows with each label.
    counts: Vec<f64>,
}

impl Posterior<'_> {
    fn places(&self) -> Variables<std::ops::Range<usize>> {
        let (count, mut end) = (self.shares.len(), 0);
        let [slopes, offsets, couplings, noise, attractions, pairs] =
            [2, count, count * count, 1, count, count * count].map(|length| {
                end += length;
                end - length..end
            });
        Variables { slopes, offsets, couplings, noise, attractions, pairs }
    }

    fn size(&self) -> usize {
        self.places().pairs.end
    }

    /// At the priors' centre, a row whose shares are those of all the labels has those as its probabilities.
    fn parameters(&self, point: &[f64]) -> (Calibration, Vec<f64>) {
        let (places, count) = (self.places(), self.shares.len());
        let slopes =
            [0, 1].map(|index| libm::exp(SLOPES[index].at(point[places.slopes.start + index])));
        let offset = |(&share, variable): (&f64, &f64)| {
            let usual = Features::of_share(share);
            libm::log(share) - slopes[0] * usual[0] - slopes[1] * usual[1] + OFFSET * variable
        };
        let calibration = Calibration {
            offsets: self.shares.iter().zip(&point[places.offsets]).map(offset).collect(),
            slopes,
            couplings: point[places.couplings].iter().map(|variable| COUPLING * variable).collect(),
        };

        let noise = NOISE.at(point[places.noise.start]) - libm::log(count as f64 - 1.0);
        let logit = |(index, pair): (usize, &f64)| {
            let (class, label) = (index / count, index % count);
            let attraction = point[places.attractions.start + label];
            if class == label { 0.0 } else { noise + ATTRACTION * attraction + PAIR * pair }
        };
        let mut confusions: Vec<f64> = point[places.pairs].iter().enumerate().map(logit).collect();
        softmax(&mut confusions, count);
        (calibration, confusions)
    }

    /// The negative logarithm of the posterior. Its `gradient` is filled in.
    fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let (places, count) = (self.places(), self.shares.len());
        let (calibration, confusions) = self.parameters(point);
        let tasks = self.features.par_chunks(TASK_ROWS).zip(self.observed.par_chunks(TASK_ROWS));
        let tasks: Vec<Sums> = tasks
            .map(|(features, observed)| sums(&calibration, &confusions, features, observed))
            .collect();

        gradient.copy_from_slice(point);
        let mut value = lane_math::dot(point, point) / 2.0;
        let mut counts = vec![0.0; count * count];
        for Sums { value: own, slopes, counts: own_counts } in tasks {
            value += own;
            add(&mut counts, 1.0, &own_counts);
            add(&mut gradient[places.offsets.clone()], OFFSET, &slopes.offsets);
            add(&mut gradient[places.couplings.clone()], COUPLING, &slopes.couplings);
            for index in 0..2 {
                let usual = self.shares.iter().map(|&share| Features::of_share(share)[index]);
                let by_offsets: f64 =
                    usual.zip(&slopes.offsets).map(|(usual, slope)| usual * slope).sum();
                gradient[places.slopes.start + index] += SLOPES[index].deviation
                    * calibration.slopes[index]
                    * (slopes.slopes[index] - by_offsets);
            }
        }

        let rows: f64 = self.observed.iter().map(|observed| observed.weight).sum();
        for class in 0..count {
            let [counts, confusions] =
                [&counts, &confusions].map(|all| &all[class * count..][..count]);
            let (total, cost) =
                (counts.iter().sum::<f64>(), self.accusation_cost * rows * self.shares[class]);
            let wrong = 1.0 - confusions[class];
            value += cost * wrong * (1.0 + wrong / MANY_WRONG);
            let cost = cost * (1.0 + 2.0 * wrong / MANY_WRONG);
            for label in (0..count).filter(|&label| label != class) {
                let slope = (total + cost * confusions[class]) * confusions[label] - counts[label];
                gradient[places.noise.start] += NOISE.deviation * slope;
                gradient[places.attractions.start + label] += ATTRACTION * slope;
                gradient[places.pairs.start + class * count + label] += PAIR * slope;
            }
        }
        value
    }
}

fn add(sums: &mut [f64], factor: f64, values: &[f64]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

fn sums(
    calibration: &Calibration,
    confusions: &[f64],
    features: &[Features],
    observed: &[Observed],
) -> Sums {
    let count = calibration.offsets.len();
    let mut slopes = Calibration {
        offsets: vec![0.0; count],
        slopes: [0.0; 2],
        couplings: vec![0.0; count * count],
    };
    let (mut counts, mut joint, mut totals) =
        (vec![0.0; count * count], vec![0.0; count], Vec::new());
    let mut probabilities = calibration.probabilities(features);
    for ((row, features), &Observed { label, truth, weight }) in
        probabilities.chunks_exact_mut(count).zip(features).zip(observed)
    {
        for class in 0..count {
            let is_possible = match truth {
                Truth::Unknown => true,
                Truth::Is(known) => class == known,
                Truth::IsNotTheLabel => class != label,
            };
            joint[class] = f64::from(is_possible) * row[class] * confusions[class * count + label];
        }
        let total = joint.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        totals.push(total);
        // The derivative by a logit is the class's probability before the label is seen, less that after.
        for class in 0..count {
            let after = joint[class] / total;
            counts[class * count + label] += weight * after;
            row[class] = weight * (row[class] - after);
            slopes.slopes[0] += row[class] * features.own[class][0];
            slopes.slopes[1] += row[class] * features.own[class][1];
        }
        add(&mut slopes.offsets, 1.0, row);
        for &(class, share) in &features.coupled {
            add(&mut slopes.couplings[class * count..], share, row);
        }
    }
    lane_math::ln(&mut totals);
    let value =
        -totals.iter().zip(observed).map(|(log, observed)| log * observed.weight).sum::<f64>();
    Sums { value, slopes, counts }
}

#[test]
fn the_gradient_is_that_of_finite_differences() {
    let wave = |index: usize| libm::sin(1.7 * index as f64);
    let features: Vec<Features> = (0..30)
        .map(|row| Features::new((0..3).map(|class| 0.3 + 0.5 * wave(3 * row + class))))
        .collect();
    let truths = [Truth::Unknown, Truth::Is(1), Truth::Unknown, Truth::IsNotTheLabel];
    let observe =
        |row: usize| Observed { label: row % 3, truth: truths[row % 4], weight: 1.5 + wave(row) };
    let observed: Vec<Observed> = (0..30).map(observe).collect();
    let posterior = Posterior {
        shares: &[0.5, 0.3, 0.2],
        features: &features,
        observed: &observed,
        accusation_cost: 0.1,
    };

    let point: Vec<f64> = (0..posterior.size()).map(wave).collect();
    let mut gradient = point.clone();
    posterior.evaluate(&point, &mut gradient);
    for index in 0..point.len() {
        let [above, below] = [1e-6, -1e-6].map(|step| {
            let mut moved = point.clone();
            moved[index] += step;
            posterior.evaluate(&moved, &mut point.clone())
        });
        assert!(((above - below) / 2e-6 - gradient[index]).abs() < 1e-5, "{index}");
    }
}
