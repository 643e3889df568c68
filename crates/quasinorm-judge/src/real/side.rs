//! The shape of one side of the scatter: a scale mixture of bells.
//!
//! The first bell is the *core*. Each further one, a *rung* of the tail, is wider than the one before
//! and holds no more of the labels. So a tail can be as long as the data say, but it must join the
//! core and thin out. Labels beyond a gap have no rungs to stand on.

/// The number of bells, and the ratio of neighbours' widths. The last is 600 times as wide as the
/// core. Saved models depend on these, and on the bell.
pub(crate) const RUNGS: usize = 8;
const WIDENING: f64 = 2.5;
/// A bell is Student's t with this many degrees of freedom. It is nearly normal, and needs no exponential.
const FREEDOM: f64 = 15.0;
const PEAK: f64 = 0.392_354;

/// Half of the scatter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Side {
    /// The core's deviation, over the local spread.
    pub deviation: f64,
    /// Each bell's share of this side, the core's first.
    pub shares: [f64; RUNGS],
}

/// A label's part in each bell.
pub(crate) struct Membership {
    /// The probability that it comes from each.
    pub(crate) chances: [f64; RUNGS],
    /// The derivatives of its log density by the logarithm of the deviation, and by the centre. The
    /// latter is towards the label, for each deviation.
    pub(crate) widening: f64,
    pub(crate) pull: f64,
}

/// A rung that no label stands on still has this share of the one before, as in Student's t with
/// three degrees of freedom. In a large table, that share is of no more than so many rows.
const UNSEEN_FALL: f64 = 0.06;
const MOST_PRIOR_ROWS: f64 = 20.0;
/// This many rows are taken from each rung after the first, so that a few wrong labels cannot build themselves a tail.
const DOUBTED_TAIL_ROWS: f64 = 1.2;

impl Side {
    /// The side in which each rung holds a share `fall` of the one before.
    pub fn falling(deviation: f64, fall: f64) -> Self {
        let mut shares = [1.0; RUNGS];
        for rung in 1..RUNGS {
            shares[rung] = fall * shares[rung - 1];
        }
        Self { deviation, shares: normalised(shares) }
    }

    /// The side that is most like Student's t with this many degrees of freedom.
    pub fn like_student(deviation: f64, freedom: f64) -> Self {
        Self::falling(deviation, libm::pow(WIDENING, -freedom).max(UNSEEN_FALL))
    }

    /// For each bell, its share of the density at a distance, and `1/(1 + t²/ν)`.
    fn bells(&self, distance: f64) -> ([f64; RUNGS], [f64; RUNGS]) {
        let (mut densities, mut closenesses, mut narrowing) = ([0.0; RUNGS], [0.0; RUNGS], 1.0);
        for rung in 0..RUNGS {
            let t = distance * narrowing;
            let closeness = FREEDOM / (FREEDOM + t * t);
            let squared = closeness * closeness;
            let fall = (squared * squared) * (squared * squared);
            densities[rung] = self.shares[rung] * PEAK * narrowing * fall;
            closenesses[rung] = closeness;
            narrowing *= WIDENING.recip();
        }
        (densities, closenesses)
    }

    /// The density at a distance in deviations. The two sides' sum to 1 between them.
    pub(crate) fn density(&self, distance: f64) -> f64 {
        self.bells(distance).0.iter().sum()
    }

    /// The share of the density at a distance that is the core's.
    pub(crate) fn core_share(&self, distance: f64) -> f64 {
        normalised(self.bells(distance).0)[0]
    }

    pub(crate) fn membership(&self, distance: f64) -> Membership {
        let (densities, closenesses) = self.bells(distance);
        let chances = normalised(densities);
        let remoteness: f64 =
            (0..RUNGS).map(|rung| chances[rung] * (1.0 - closenesses[rung])).sum();
        let slope = (FREEDOM + 1.0) * remoteness;
        let pull = if distance > 0.0 { slope / distance } else { 0.0 };
        Membership { chances, widening: slope - 1.0, pull }
    }

    /// Refits the shares to the expected number of `rows` in each bell. The first rung may hold at
    /// most the share `falls[0]` of the core, and any other `falls[1]` of the one before.
    pub(crate) fn refit(&mut self, mut rows: [f64; RUNGS], falls: [f64; 2]) {
        rows[0] += MOST_PRIOR_ROWS;
        for rung in 1..RUNGS {
            let before = rows[rung - 1];
            let prior = UNSEEN_FALL * before.min(MOST_PRIOR_ROWS);
            let doubted = if rung > 1 { DOUBTED_TAIL_ROWS } else { 0.0 };
            rows[rung] = ((rows[rung] - doubted).max(0.0) + prior)
                .min(falls[usize::from(rung > 1)] * before);
        }
        self.shares = normalised(rows);
    }
}

fn normalised(values: [f64; RUNGS]) -> [f64; RUNGS] {
    let sum = values.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    values.map(|value| value / sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_side_holds_half_of_the_labels_and_its_derivatives_are_its_densitys() {
        for fall in [0.01, 0.3, 1.0] {
            let side = Side::falling(1.0, fall);
            // The integral is taken over the logarithm of the distance.
            let distances = (-1500..1500).map(|i| libm::exp(f64::from(i) / 100.0));
            let mass: f64 = distances.map(|d| side.density(d) * d / 100.0).sum();
            assert!((mass - 0.5).abs() < 1e-5, "{mass}");
            for distance in [0.5, 4.0, 90.0] {
                let log = |d: f64| libm::log(side.density(d));
                let slope = (log(distance - 1e-6) - log(distance + 1e-6)) / 2e-6;
                let Membership { widening, pull, .. } = side.membership(distance);
                assert!((pull - slope).abs() < 1e-6);
                assert!((widening - (slope * distance - 1.0)).abs() < 1e-5);
            }
        }
    }

    #[test]
    fn labels_beyond_an_empty_rung_get_no_tail() {
        let mut side = Side::falling(1.0, 0.1);
        side.refit([500.0, 100.0, 50.0, 20.0, 0.0, 0.0, 0.0, 0.0], [1.0; 2]);
        assert!(side.shares[3] > 0.025);
        side.refit([500.0, 0.0, 0.0, 170.0, 0.0, 0.0, 0.0, 0.0], [1.0; 2]);
        assert!(side.shares[3] < 0.001);
    }
}
