//! How far a set of outcomes agrees with the thesis, in a few figures.

use super::markdown::markdown;
use crate::outcome::{Outcome, Verdict};
use crate::times::{self, Costs, Timed};

/// Counts of the cells that are judged.
pub(crate) struct Tally {
    pub(crate) judged: usize,
    pub(crate) matches: usize,
    /// Published figures inside our 95% band.
    pub(crate) inside: usize,
    /// The geometric mean of the factors between our residuals and the published ones.
    residual_miss: f64,
}

impl Tally {
    pub(crate) fn of(outcomes: &[&Outcome]) -> Self {
        let (mut judged, mut matches, mut inside, mut log_misses) = (0, 0, 0, Vec::new());
        for (index, cell) in outcomes.iter().flat_map(|outcome| outcome.cells.iter().enumerate()) {
            let (Verdict::Match | Verdict::Miss, Some(figure)) = (cell.verdict, cell.published)
            else {
                continue;
            };
            judged += 1;
            matches += usize::from(cell.verdict == Verdict::Match);
            inside += usize::from((cell.low..=cell.high).contains(&figure));
            if index < 2 {
                log_misses.push(libm::log(cell.value / figure).abs());
            }
        }
        let residual_miss = libm::exp(crate::statistics::mean(&log_misses));
        Self { judged, matches, inside, residual_miss }
    }
}

/// One row for each group of outcomes, after its cells in the `leading` columns.
pub(crate) fn table(leading: &[&str], groups: &[(Vec<String>, Vec<&Outcome>)]) -> String {
    let row = |(cells, outcomes): &(Vec<String>, Vec<&Outcome>)| {
        let (tally, stages) = (Tally::of(outcomes), timed(outcomes.iter().copied()));
        // Two costs would explain the two times of one experiment, whatever they were.
        let costs = Costs::fit(&stages).filter(|_| outcomes.len() > 2);
        let has_band = outcomes.iter().all(|outcome| outcome.replicates() > 1);
        let figures = [
            format!("{} of {}", tally.matches, tally.judged),
            if has_band { tally.inside.to_string() } else { String::new() },
            format!("{:.3}", tally.residual_miss),
            costs.map_or(String::new(), |costs| format!("{:.2}", costs.typical_miss(&stages))),
        ];
        [&cells[..], &figures].concat()
    };
    let figures = ["cells that match", "inside our band", "residuals off by", "times off by"];
    markdown(&[leading, &figures].concat(), groups.iter().map(row))
}

/// The published times beside those that two costs and our evaluations give.
pub(crate) fn times(outcomes: &[Outcome]) -> String {
    let stages = timed(outcomes);
    let Some(costs) = Costs::fit(&stages) else { return String::new() };
    let row = |outcome: &Outcome| {
        let pairs = times::stages(outcome).into_iter().flat_map(|stage| {
            [stage.seconds, costs.seconds(&stage)].map(|seconds| format!("{seconds:.1}"))
        });
        [outcome.id().to_owned()].into_iter().chain(pairs).collect()
    };
    let header = ["seconds", "first stage", "explained", "second stage", "explained"];
    format!(
        "{}\nA thousand rows cost {:.3} s to value, and {:.2} s to differentiate. The typical miss is a factor of {:.2}.\n",
        markdown(&header, outcomes.iter().map(row)),
        1e3 * costs.value,
        1e3 * costs.gradient,
        costs.typical_miss(&stages)
    )
}

fn timed<'a>(outcomes: impl IntoIterator<Item = &'a Outcome>) -> Vec<Timed> {
    outcomes.into_iter().flat_map(times::stages).collect()
}
