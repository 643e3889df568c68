//! A reading that repeats while its inputs move on, as that of a dead sensor does.

use std::cmp::Reverse;
use std::collections::HashMap;

use quasinorm_stats::{head, pick};

use super::Lead;
use crate::estimate::masses::{REMOTE, fit_share};
use crate::real::Real;
use crate::real::terms::TermSearch;
use crate::{Cause, Data, Evidence, Pattern};

/// A shorter run is too little evidence, however rare its value.
const SHORTEST_RUN: usize = 5;
/// A run is suspect if chance would give the table fewer such runs than this.
const MOST_CHANCE_RUNS: f64 = 0.01;
/// Only this many are examined, the longest first.
const MOST_RUNS: usize = 50;
/// A run is stuck if this share of its rows are remote from its value, and their inputs do not call for it.
const UNEXPLAINED: f64 = 0.3;

/// The runs among the rows in `order` that chance does not explain. In a table that is sorted by its
/// label, or whose groups share one, equal neighbours are the rule, and a run says little.
pub(super) fn improbable_runs<'a>(order: &'a [usize], labels: &[f64]) -> Vec<&'a [usize]> {
    let runs = || order.chunk_by(|&a, &b| labels[a] == labels[b]);
    let rises = order.windows(2).filter(|pair| labels[pair[0]] < labels[pair[1]]).count();
    let changes = runs().count() - 1;
    let is_sorted = rises == 0 || rises == changes;
    let mut long: Vec<&[usize]> =
        runs().filter(|run| run.len() >= SHORTEST_RUN && !is_sorted).collect();

    // For each of their values, its rows and its runs.
    let key = |run: &[usize]| (labels[run[0]] + 0.0).to_bits();
    let mut counts: HashMap<u64, (usize, usize)> =
        long.iter().map(|run| (key(run), (0, 0))).collect();
    for run in runs().filter(|_| !long.is_empty()) {
        counts.entry(key(run)).and_modify(|count| *count = (count.0 + run.len(), count.1 + 1));
    }
    long.retain(|run| {
        let (own_rows, own_runs) = counts[&key(run)];
        let (others, own) = ((order.len() - run.len()) as f64, (own_rows - run.len()) as f64);
        // The chance that a run goes on, as the other rows show it: for any value, and for this one.
        let of_any = 1.0 - changes as f64 / others;
        let of_this = (own / others).max(1.0 - own_runs as f64 / (own + 1.0));
        let chance = libm::pow(of_any.max(of_this), (run.len() - 1) as f64);
        order.len() as f64 * chance < MOST_CHANCE_RUNS
    });
    long.sort_by_key(|run| Reverse(run.len()));
    long.truncate(MOST_RUNS);
    long
}

/// The stuck runs. The `evidence` is on the scale of the `real` labels, and has none of the `clocks`, which are the
/// covariates that are times.
pub(super) fn find(
    data: &Data<'_>,
    real: &Real,
    evidence: &Evidence<'_>,
    clocks: &[usize],
) -> Vec<(Pattern, Vec<Lead>)> {
    let mut found = Vec::new();
    for run in improbable_runs(data.order, data.labels) {
        let value = data.labels[run[0]];
        let is_code = data.common.iter().any(|common| common.is_code && common.value == value);
        let is_open = !is_code && !data.rules.settles(value);
        if is_open
            && (is_outage(data, evidence, clocks, run) || is_stuck(data, real, evidence, run))
        {
            // The first reading of a run may well be real.
            let odds = run.len() as f64;
            let lead = |&row: &usize| Lead { row, cause: Cause::StuckRun, mend: None, odds };
            let pattern = Pattern::Stuck { value, rows: run.len(), first_row: run[0] };
            found.push((pattern, run.iter().map(lead).collect()));
        }
    }
    found
}

/// Whether time goes on while another live reading has frozen or gone missing too, as when a logger fails. That one
/// then explains nothing. A machine that is switched off stands still too, but at 0.
fn is_outage(data: &Data<'_>, evidence: &Evidence<'_>, clocks: &[usize], run: &[usize]) -> bool {
    /// The most relevant covariates that are examined, and the rows that show whether a reading is live.
    const MOST_COVARIATES: usize = 24;
    const EXAMINED_ROWS: usize = 20_000;
    let rows = head(data.order, EXAMINED_ROWS);
    let is_live = |values: &[f64]| {
        2 * values.windows(2).filter(|pair| (pair[0] - pair[1]).abs() > 0.0).count() > values.len()
    };
    let is_down = |&covariate: &usize| {
        let own = evidence.covariates.as_written(covariate, run);
        let is_still = own.iter().all(|value| value.is_nan())
            || own.iter().all(|&value| value == own[0] && value != 0.0);
        is_still && is_live(&evidence.covariates.as_written(covariate, rows))
    };
    let goes_on = |&clock: &usize| is_live(&evidence.covariates.numbers(clock, run));
    clocks.iter().any(goes_on)
        && data.labels[run[0]] != 0.0
        && is_live(&pick(data.labels, rows))
        && head(evidence.relevant, MOST_COVARIATES).iter().any(is_down)
}

fn is_stuck(data: &Data<'_>, real: &Real, evidence: &Evidence<'_>, run: &[usize]) -> bool {
    let (value, needed) = (data.labels[run[0]], UNEXPLAINED * run.len() as f64);
    let predictions = pick(evidence.predictions, run);
    let expected = real.expect(data.place(evidence.covariates, run, &predictions));
    let mut remote: Vec<usize> = (0..run.len()).collect();
    remote.retain(|&i| real.reach(value, &expected[i]) < REMOTE);
    if (remote.len() as f64) < needed {
        return false;
    }
    // A sensor at the end of its range repeats too, but there the inputs say when.
    let shares = shares_on(data, evidence, |row| data.labels[row] == value, run);
    remote.iter().filter(|&&i| shares[i] < 0.5).count() as f64 >= needed
}

/// For each of the `rows`, the share of the rows like it that are marked.
pub(super) fn shares_on(
    data: &Data<'_>,
    evidence: &Evidence<'_>,
    is_marked: impl Fn(usize) -> bool,
    rows: &[usize],
) -> Vec<f64> {
    let [sample_predictions, predictions] =
        [data.sample, rows].map(|rows| pick(evidence.predictions, rows));
    let sample = data.place(evidence.covariates, data.sample, &sample_predictions);
    let mut search = TermSearch::new(sample, evidence.relevant);
    let marked: Vec<f64> = data.sample.iter().map(|&row| f64::from(is_marked(row))).collect();
    let base = fit_share(&mut search, &marked, 1.0).0;
    let place = data.place(evidence.covariates, rows, &predictions);
    let sums = crate::real::terms::sums(&search.terms(), place);
    sums.into_iter().map(|sum| crate::real::point_mass::tilted(base, sum)).collect()
}

#[test]
fn a_run_counts_only_where_such_runs_are_unusual() {
    let order: Vec<usize> = (0..1200).collect();
    let runs = |label: fn(usize) -> usize| {
        let labels: Vec<f64> = order.iter().map(|&row| label(row) as f64).collect();
        improbable_runs(&order, &labels).concat()
    };
    assert_eq!(runs(|row| if (50..58).contains(&row) { 7 } else { row * 37 % 101 }), order[50..58]);
    assert!(runs(|row| row / 10 * 7 % 5).is_empty() && runs(|row| row.max(30)).is_empty());
    // Every night is a run of zeros, and only the outage is too long.
    let solar = |row: usize| if row % 24 < 12 || (480..732).contains(&row) { 0 } else { row };
    assert_eq!(runs(solar), order[480..732]);
}

#[test]
fn readings_that_freeze_together_while_time_goes_on_are_an_outage() {
    let run: Vec<usize> = (100..140).collect();
    let reading = |still: f64| {
        Vec::from_iter(
            (0..300).map(|row| if run.contains(&row) { still } else { libm::sin(row as f64) }),
        )
    };
    let (labels, rows) = (reading(0.5), crate::Rows::independent(300));
    let data = Data::new(&labels, &rows, crate::Rules::default()).unwrap();
    let is_down = |other: f64, clocks: &[usize]| {
        let logger = vec![reading(other), (0..300).map(f64::from).collect()];
        is_outage(&data, &Evidence::new(&labels, &logger, &[0]), clocks, &run)
    };
    assert_eq!(
        [is_down(0.3, &[1]), is_down(f64::NAN, &[1]), is_down(0.0, &[1]), is_down(0.3, &[])],
        [true, true, false, false]
    );
}
