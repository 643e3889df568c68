//! Which rows are held out together. Every reported figure and every choice rests on this one list.

mod near_copies;
mod repeats;

use std::collections::HashMap;

pub(crate) use repeats::repeats;

use crate::{Validation, Values};

/// The rows that one member of a family trains on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fold {
    /// Those that leave this fold unseen.
    Without(usize),
    /// All of them, for the final model.
    All,
}

/// An assignment of every row to a fold.
pub(crate) struct Folds {
    pub(crate) validation: Validation,
    /// At least 2.
    pub(crate) count: usize,
    of_row: Vec<u8>,
    /// Each row's unit: the rows that are not independent of it. A unit lies in one fold.
    units: Vec<u32>,
}

/// Under `Validation::Later`, the share of the rows in the first fold, which the second trains on.
/// Less would judge a model that has seen too little; more would leave too few rows to judge it by.
const FIRST_STRETCH: f64 = 1.0 / 3.0;
/// Each fold of time is cut into this many units, which are long enough to be nearly independent.
const UNITS_A_STRETCH: usize = 8;

/// A number that is equal for two cells of a column only if they are.
pub(crate) fn cell_key(values: &Values, row: usize) -> u64 {
    match values {
        Values::Categories(categories) => u64::from(categories.codes()[row]),
        _ if values.is_gap(row) => f64::NAN.to_bits(),
        // Adding 0 turns −0 into 0.
        _ => values.as_numbers().map_or(0, |numbers| (numbers[row] + 0.0).to_bits()),
    }
}

/// Each row's group, named by its first row. A row with no group is one by itself.
pub(crate) fn groups(values: &Values) -> Vec<u32> {
    let mut first_rows = HashMap::new();
    let group = |row: usize| match values.is_gap(row) {
        true => row as u32,
        false => *first_rows.entry(cell_key(values, row)).or_insert(row as u32),
    };
    (0..values.len()).map(group).collect()
}

impl Folds {
    /// Deals whole `units` to the folds, as the shuffled `rows` meet them, each to the smallest fold
    /// so far. A unit is named by one of its rows. There are no folds if there is only one unit.
    pub(crate) fn by_units(
        validation: Validation,
        units: Vec<u32>,
        rows: &[usize],
        most: usize,
    ) -> Option<Self> {
        let mut unit_sizes = vec![0; units.len()];
        for &row in rows {
            unit_sizes[units[row] as usize] += 1;
        }
        let (mut of_unit, mut fold_sizes) = (vec![0; units.len()], vec![0_usize; most]);
        for &row in rows {
            let unit = units[row] as usize;
            if unit_sizes[unit] > 0 {
                let smallest = (0..most).min_by_key(|&fold| fold_sizes[fold])?;
                of_unit[unit] = smallest as u8;
                fold_sizes[smallest] += std::mem::take(&mut unit_sizes[unit]);
            }
        }
        let count = fold_sizes.iter().filter(|&&size| size > 0).count();
        let of_row = units.iter().map(|&unit| of_unit[unit as usize]).collect();
        (count >= 2).then_some(Self { validation, count, of_row, units })
    }

    /// Cuts the `rows` into stretches of time. Equal times share a stretch, and a row without a
    /// time goes in the first. There are no folds if there is only one time.
    pub(crate) fn by_time(times: &[f64], rows: &[usize], most: usize) -> Option<Self> {
        let known = crate::statistics::sorted(
            rows.iter().map(|&row| times[row]).filter(|time| !time.is_nan()),
        );
        let first = known.first().copied()?;
        let later_times = &known[known.partition_point(|&time| time == first)..];
        let start_at = |share: f64| {
            known[(share * known.len() as f64) as usize]
                .max(*later_times.first().unwrap_or(&f64::INFINITY))
        };
        let starts = |count: usize| {
            let share =
                |index: usize| FIRST_STRETCH + (1.0 - FIRST_STRETCH) * index as f64 / count as f64;
            let mut starts: Vec<f64> = (0..count).map(|index| start_at(share(index))).collect();
            starts.dedup();
            starts
        };
        let (fold_starts, unit_starts) = (starts(most - 1), starts((most - 1) * UNITS_A_STRETCH));
        let stretch = |starts: &[f64], time: f64| starts.partition_point(|&start| start <= time);
        (!later_times.is_empty()).then(|| Self {
            validation: Validation::Later,
            count: 1 + fold_starts.len(),
            of_row: times.iter().map(|&time| stretch(&fold_starts, time) as u8).collect(),
            units: times.iter().map(|&time| stretch(&unit_starts, time) as u32).collect(),
        })
    }

    /// The fold that holds this row out.
    pub(crate) fn of(&self, row: usize) -> usize {
        usize::from(self.of_row[row])
    }

    /// The earlier row that this one repeats.
    pub(crate) fn original(&self, row: usize) -> Option<usize> {
        Some(self.units[row] as usize)
            .filter(|&original| self.validation == Validation::Rows && original != row)
    }

    /// The fold whose training rows are the most, or as many as any.
    pub(crate) fn last(&self) -> usize {
        self.count - 1
    }

    /// Whether a member trains on this row. In time, it trains on the past; only the first stretch,
    /// which has no past, is predicted from the future.
    pub(crate) fn trains(&self, fold: Fold, row: usize) -> bool {
        match fold {
            Fold::All => true,
            Fold::Without(fold) if self.validation == Validation::Later && fold > 0 => {
                self.of(row) < fold
            }
            Fold::Without(fold) => self.of(row) != fold,
        }
    }

    /// Whether a row's held-out error is of the kind that is reported.
    pub(crate) fn counts(&self, row: usize) -> bool {
        self.validation != Validation::Later || self.of(row) > 0
    }

    /// How many equal units the counted ones among these rows are worth. In time, a unit is a row.
    pub(crate) fn effective_units(&self, rows: &[usize], weights: &[f64]) -> f64 {
        let unit = |row: usize| {
            if self.validation == Validation::Later { row as u32 } else { self.units[row] }
        };
        let counted = rows.iter().filter(|&&row| self.counts(row));
        let mut by_unit: Vec<(u32, f64)> = counted.map(|&row| (unit(row), weights[row])).collect();
        by_unit.sort_by_key(|&(unit, _)| unit);
        let units = by_unit.chunk_by(|a, b| a.0 == b.0);
        crate::statistics::effective_count(units.map(|unit| unit.iter().map(|row| row.1).sum()))
    }

    /// The standard error of the sum of `terms`, one for each of the `rows`, with each unit's terms
    /// taken together (the cluster-robust estimate).
    pub(crate) fn standard_error(&self, rows: &[usize], terms: &[f64]) -> f64 {
        let mean = lane_math::sum(terms) / terms.len().max(1) as f64;
        let mut by_unit: Vec<(u32, f64)> =
            rows.iter().zip(terms).map(|(&row, term)| (self.units[row], term - mean)).collect();
        by_unit.sort_by_key(|&(unit, _)| unit);
        let sums = by_unit
            .chunk_by(|a, b| a.0 == b.0)
            .map(|unit| unit.iter().map(|term| term.1).sum::<f64>());
        sums.map(|sum| sum * sum).sum::<f64>().sqrt()
    }

    /// How many rows it takes to tell as much about the mean of `terms` as one independent row
    /// would (Kish's design effect). It is at least 1.
    pub(crate) fn design_effect(&self, rows: &[usize], terms: &[f64]) -> f64 {
        let mean = lane_math::sum(terms) / terms.len().max(1) as f64;
        let squares: f64 = terms.iter().map(|term| (term - mean) * (term - mean)).sum();
        let error = self.standard_error(rows, terms);
        (error * error / squares).max(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_lies_in_one_fold_and_counts_as_one_observation() {
        let rows: Vec<usize> = (0..40).collect();
        let ids = Values::Numbers(rows.iter().map(|row| (row % 10) as f64).collect());
        let folds = Folds::by_units(Validation::Groups, groups(&ids), &rows, 5).unwrap();
        assert!(rows.iter().all(|&row| folds.of(row) == row % 5));
        let terms: Vec<f64> = rows.iter().map(|row| (row % 2) as f64).collect();
        assert!((folds.design_effect(&rows, &terms) - 4.0).abs() < 1e-12);
        assert!(Folds::by_units(Validation::Groups, vec![0; 40], &rows, 5).is_none());
    }

    #[test]
    fn a_counted_row_is_predicted_from_earlier_rows_alone() {
        let times: Vec<f64> = (0..90).map(|row| f64::from(row * 7 % 30)).collect();
        let rows: Vec<usize> = (0..90).collect();
        let folds = Folds::by_time(&times, &rows, 5).unwrap();
        assert_eq!((folds.count, rows.iter().filter(|&&row| folds.counts(row)).count()), (5, 60));
        for &row in rows.iter().filter(|&&row| folds.counts(row)) {
            let seen =
                rows.iter().filter(|&&other| folds.trains(Fold::Without(folds.of(row)), other));
            assert!(
                seen.clone().count() >= 30
                    && seen.into_iter().all(|&other| times[other] < times[row])
            );
        }
        assert!(Folds::by_time(&[3.0; 90], &rows, 5).is_none());
    }
}
