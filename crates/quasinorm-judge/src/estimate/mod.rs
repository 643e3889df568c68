//! Fitting the mixture to held-out predictions, by expectation and maximisation.
//!
//! The labels with a common value take no part, so they never narrow the scatter. Their point masses
//! are fitted afterwards.

pub(crate) mod masses;
mod populations;
mod scatter;
mod shape;
mod shares;

use quasinorm_stats::{
    NORMAL_MEDIAN_SIZE, SOUND_REACH, pick, quantile, sorted, sound_deviation, weighted_median,
};

use crate::mixture::{Mixture, Observation};
use crate::real::side::Side;
use crate::real::spread::Spread;
use crate::real::terms::TermSearch;
use crate::real::{Expectation, LEAST_DEVIATION, Real};
use crate::wrong::neighbour::Order;
use crate::wrong::unrelated::Histogram;
use crate::wrong::{Wrong, common_slips, is_gross};
use crate::{Case, Data, Evidence};

/// The rows of one parallel task.
pub(crate) const TASK_ROWS: usize = 500;
/// Each reading has settled after this many iterations, and comparing scales needs no more than the last.
const STRICT_ITERATIONS: usize = 12;
const LENIENT_ITERATIONS: usize = 10;
const EVEN_ITERATIONS: usize = 8;
/// The spread's terms wait this long, until the wrong labels have been roughly found.
const SETTLING_ITERATIONS: usize = 2;
/// Below this many rows, the spread is taken to be even.
const LEAST_SPREAD_ROWS: usize = 50;
/// The shares of unrelated labels and of slips at the start.
const FIRST_UNRELATED_SHARE: f64 = 0.2;
const FIRST_SLIP_SHARE: f64 = 0.04;

/// Far labels can be read as a long real tail, or as a crowd of wrong ones. The likelihood has a
/// peak for each, and a reading says which of them is climbed.
#[derive(Clone, Copy)]
struct Reading {
    /// The greatest share of the core in the first rung of a tail, and of any rung in the next.
    falls: [f64; 2],
    /// The share of the rows that a kind of wrong label claims with which it is credited. Below 1,
    /// it lives only on rows that it explains several times better than the tail does.
    credit: f64,
}

/// Tails are short, and whatever lies beyond them is wrong.
const STRICT: Reading = Reading { falls: [0.3, 0.1], credit: 1.0 };
/// The same for a model that is all but exact in most places, and may well not be in the others.
const STRICT_IF_SHARP: Reading = Reading { falls: [0.4, 0.4], credit: 1.0 };
const SHARP_NOISE: f64 = 0.03;
/// Any tail that joins the core and thins out is real.
const LENIENT: Reading = Reading { falls: [1.0, 1.0], credit: 0.4 };
/// The fall of the tails from which that reading starts.
const FIRST_LENIENT_FALL: f64 = 0.3;
/// The strict reading must gain this many times the root of the further rows that it accuses, which chance may bring.
const CHANCE: f64 = 2.3;
/// Or else this share of what a freely shaped tail would gain. The rest of that is its own overfitting.
const FREE_SHAPE: f64 = 0.7;
/// It must also gain this much log-likelihood for each, which a misfit of the predictions may bring: the
/// first figure for a few rows, and the second for a crowd of this share, which a mistake would harm more.
const MISFIT_A_ROW: (f64, f64) = (0.05, 0.14);
const CROWD: f64 = 0.1;
/// Wrong labels fall anywhere, so many stand well clear of the real ones, while the end of a skewed tail only
/// ever looks doubtful. This share of a few accused rows must be no sounder than this. A crowd hides its own.
const CLEAR_SHARE: (f64, f64) = (0.2, 0.0);
const CLEAR_SOUNDNESS: f64 = 0.1;
/// A reviewer's decisions choose the reading if they favour one by this much log-likelihood.
const DECISIVE: f64 = 4.0;
/// Grades are an exact function of the inputs if the predictions miss this share of those that a constant misses.
/// Their rounding then counts for this share of itself.
const EXACT_GRADES: f64 = 0.1;

/// The state of the estimation. Its lists have one entry for each of its rows.
#[derive(Clone)]
pub(crate) struct Estimate {
    pub(crate) mixture: Mixture,
    observed: Vec<Observation>,
    expected: Vec<Expectation>,
    added_variances: Vec<f64>,
    /// The probability that each label is in the scatter.
    soundness: Vec<f64>,
    /// The searches for the terms of the spread, and of the offset.
    spread: Option<TermSearch>,
    offset: Option<TermSearch>,
    /// How many rows are as informative about the noise as an independent one.
    dependence: f64,
    /// The median standardised label in each bin of the unrelated ones.
    middles: Vec<f64>,
    /// How common each of the first slips is. Any units that are found follow them.
    commonness: Vec<f64>,
    /// The log-likelihood at the last sharing out.
    likelihood: f64,
}

impl Estimate {
    /// The start, on these `rows`. Without their `order`, it is a quick one that knows only gross slips.
    fn new(
        case: &Case<'_>,
        rows: &[usize],
        evidence: &Evidence<'_>,
        order: Option<&Order<'_>>,
    ) -> Self {
        let (data, scale) = (case.data, case.scale);
        let (labels, predictions) =
            (scale.forward_all(&pick(data.labels, rows)), pick(evidence.predictions, rows));
        let offset = case.has_heavy_masses().then(|| scatter::offset(&predictions, &labels));
        let residuals = labels.iter().zip(&predictions).map(|(label, &prediction)| {
            label - prediction - offset.as_ref().map_or(0.0, |offset| offset.at(prediction))
        });
        let is_exact = data.is_graded && are_exact(case, rows, &predictions);
        let step = if is_exact {
            EXACT_GRADES * data.step
        } else {
            data.step.max(data.precision.last_digit())
        };
        let rounding = step / scale.stretch(0.0) / SOUND_REACH;
        let typical = sound_deviation(residuals).0.max(LEAST_DEVIATION).max(rounding);

        let labels = sorted(labels);
        let unrelated =
            Histogram::new(&labels, typical, FIRST_UNRELATED_SHARE, |z| scale.backward(z));
        let bin = |z: f64| unrelated.bin(scale.backward(z));
        let mut middles = vec![0.0; unrelated.shares.len()];
        for labels in labels.chunk_by(|&a, &b| bin(a) == bin(b)) {
            middles[bin(labels[0])] = labels[labels.len() / 2];
        }
        let (causes, commonness): (Vec<_>, Vec<f64>) =
            common_slips().into_iter().filter(|slip| order.is_some() || is_gross(slip.0)).unzip();
        let slips =
            causes.into_iter().zip(commonness.iter().map(|own| FIRST_SLIP_SHARE * own)).collect();
        let real = Real {
            scale,
            spread: Spread {
                typical,
                terms: Vec::new(),
                doubts: evidence.doubts.to_vec(),
                odd_levels: evidence.odd_levels.to_vec(),
            },
            sides: [Side::falling(1.0, STRICT.falls[1]); 2],
            masses: Vec::new(),
            offset,
            offset_terms: Vec::new(),
            step,
        };
        let mixture = Mixture {
            real,
            wrong: Wrong { unrelated, slips, codes: Vec::new() },
            twin: None,
            precision: data.precision.clone(),
            valid: data.rules.valid.clone(),
            precedents: Default::default(),
        };

        let place = data.place(evidence.covariates, rows, &predictions);
        let observe = |&row: &usize| {
            mixture.observe(
                data.labels[row],
                order
                    .map(|order| order.neighbours(row, data.labels, evidence.predictions))
                    .unwrap_or_default(),
            )
        };
        let mut estimate = Self {
            observed: rows.iter().map(observe).collect(),
            expected: mixture.real.expect(place),
            added_variances: mixture.real.spread.added_variances(place),
            soundness: vec![1.0; rows.len()],
            spread: None,
            offset: None,
            dependence: 1.0,
            middles,
            commonness,
            likelihood: 0.0,
            mixture,
        };
        estimate.dependence = data.clusters.design_effect(rows, &estimate.widenings());
        estimate
    }

    /// The strict reading of a case's ordinary labels. `order` is as in `new`.
    pub(crate) fn strict(
        case: &Case<'_>,
        evidence: &Evidence<'_>,
        order: Option<&Order<'_>>,
    ) -> Self {
        let rows = case.ordinary_rows();
        let mut estimate = Self::new(case, &rows, evidence, order);
        estimate.iterate(estimate.strictness(), SETTLING_ITERATIONS);
        if rows.len() >= LEAST_SPREAD_ROWS {
            let predictions = pick(evidence.predictions, &rows);
            let place = case.data.place(evidence.covariates, &rows, &predictions);
            estimate.spread = Some(TermSearch::new(place, evidence.relevant));
            estimate.offset = estimate.spread.clone().filter(|_| case.has_heavy_masses());
        }
        estimate.iterate(estimate.strictness(), STRICT_ITERATIONS);
        estimate
    }

    /// The log-likelihood of these rows' labels under an even spread.
    pub(crate) fn even_likelihood(case: &Case<'_>, rows: &[usize], predictions: &[f64]) -> f64 {
        let no_covariates: Vec<Vec<f64>> = Vec::new();
        let evidence = Evidence::new(predictions, &no_covariates, &[]);
        let mut estimate = Self::new(case, rows, &evidence, None);
        estimate.iterate(estimate.strictness(), EVEN_ITERATIONS);
        estimate.likelihood
    }

    /// From the strict reading to the one that the labels support. If that is the lenient one, but only
    /// by the benefit of the doubt, the strict one's mixture comes with it. `agreement` is the
    /// log-likelihood of the reviewer's decisions under a mixture.
    pub(crate) fn weighed(
        mut self,
        data: &Data<'_>,
        agreement: impl Fn(&Mixture) -> f64,
    ) -> (Self, Option<Mixture>) {
        // A few grades may have any shares, such as more ones than twos. No shape of theirs is evidence.
        let has_shape = !data.is_graded || self.mixture.real.step < data.step;
        if has_shape {
            self.find_populations();
        }
        let lenient = self.clone().lenient();

        let accused = lane_math::sum(&lenient.soundness) - lane_math::sum(&self.soundness);
        let accused = accused.max(1.0);
        let (gain, chance) =
            (self.likelihood - lenient.likelihood, CHANCE * (accused * self.dependence).sqrt());
        let is_evident = has_shape && gain > chance;
        // A free shape also fits what chance has brought, so the two allowances are not added.
        let misfit = lenient.gain_of_a_free_shape() - self.gain_of_a_free_shape();
        let crowd = (accused / self.soundness.len() as f64 / CROWD).min(1.0);
        let by_size = |(few, many): (f64, f64)| few + crowd * (many - few);
        let needed = chance.max(FREE_SHAPE * misfit) + by_size(MISFIT_A_ROW) * accused;
        let clear = self.soundness.iter().filter(|&&own| own < CLEAR_SOUNDNESS).count() as f64;
        let stands_clear = clear >= by_size(CLEAR_SHARE) * accused;
        let favour = agreement(&self.mixture) - agreement(&lenient.mixture);
        let is_decided = favour.abs() > DECISIVE;
        let is_strict =
            if is_decided { favour > 0.0 } else { is_evident && gain > needed && stands_clear };
        let (mut chosen, rival) = if is_strict {
            // The tail gives up its wrong labels slowly.
            self.iterate(self.strictness(), STRICT_ITERATIONS);
            (self, None)
        } else {
            (lenient, (is_evident && !is_decided).then_some(self.mixture))
        };
        chosen.expect_kindred_slips();
        (chosen, rival)
    }

    /// From the strict reading to the lenient one.
    pub(crate) fn lenient(mut self) -> Self {
        self.acquit();
        for side in &mut self.mixture.real.sides {
            *side = Side::falling(side.deviation, FIRST_LENIENT_FALL);
        }
        self.iterate(LENIENT, LENIENT_ITERATIONS);
        self
    }

    fn strictness(&self) -> Reading {
        if self.mixture.real.spread.typical < SHARP_NOISE { STRICT_IF_SHARP } else { STRICT }
    }

    fn iterate(&mut self, reading: Reading, iterations: usize) {
        for _ in 0..iterations {
            self.share_out(reading.credit);
            self.fit_scatter(reading.falls);
        }
    }

    /// The deviation of a normal scatter with the same median size as the real labels' residuals.
    pub(crate) fn deviation(&self) -> f64 {
        let size = |(observed, expected): (&Observation, &Expectation)| {
            let size = (observed.z - expected.centre).abs() / NORMAL_MEDIAN_SIZE;
            size.max(expected.least_deviation)
        };
        let sizes = self.observed.iter().zip(&self.expected).map(size);
        weighted_median(sizes.zip(self.soundness.iter().copied())).max(LEAST_DEVIATION)
    }
}

/// Whether the `predictions` of these rows' grades leave no room for the noise of rounding.
fn are_exact(case: &Case<'_>, rows: &[usize], predictions: &[f64]) -> bool {
    let labels = pick(case.data.labels, rows);
    let misses = |predictions: &[f64]| {
        let pairs = labels.iter().zip(predictions);
        pairs
            .filter(|(label, predicted)| 2.0 * (*label - *predicted).abs() > case.data.step)
            .count() as f64
    };
    let median = quantile(&sorted(labels.iter().copied()), 0.5);
    misses(&case.scale.backward_all(predictions)) < EXACT_GRADES * misses(&vec![median; rows.len()])
}
