//! Which columns tell the most of each other, by their mutual information.

use quasinorm_stats::{head, pick, ranks, sorted};

use crate::audit::sheet::Sheet;
use crate::error::Result;
use crate::parallel;

/// The rows that are examined. They are enough to tell a useful column from a useless one.
const ROWS: usize = 1000;
/// A column of numbers is cut into this many quantiles. One of categories keeps this many, of which the last pools the rest.
const QUANTILES: usize = 8;
const LEVELS: usize = 32;

/// For each column, all the others, the most telling first.
pub(super) fn ranked(sheet: &Sheet) -> Result<Vec<Vec<usize>>> {
    let (rows, width) = (head(&sheet.shuffled, ROWS), sheet.columns.len());
    let bins = parallel::each(0..width, |column| Ok(bins(sheet, column, rows)))?;
    let entropies: Vec<f64> =
        (0..=rows.len()).map(|count| count as f64 * libm::log(count.max(1) as f64)).collect();
    let with_earlier = |column: usize| {
        Ok(Vec::from_iter(
            bins[..column].iter().map(|other| information(&bins[column], other, &entropies)),
        ))
    };
    let shared = parallel::each(0..width, with_earlier)?;
    parallel::each(0..width, |column| {
        let with = |other: usize| shared[column.max(other)][column.min(other)];
        let mut others: Vec<usize> = (0..width).filter(|&other| other != column).collect();
        others.sort_by(|&a, &b| with(b).total_cmp(&with(a)));
        Ok(others)
    })
}

/// A column's cells in bins that count from 1. Bin 0 is a gap.
struct Bins {
    of_row: Vec<u8>,
    count: usize,
}

fn bins(sheet: &Sheet, column: usize, rows: &[usize]) -> Bins {
    let cells = pick(sheet.cells(column), rows);
    let present = sorted(cells.iter().copied().filter(|cell| !cell.is_nan()));
    let bins: Vec<usize> = if sheet.schema.classes_of(column).is_some() {
        let mut levels: Vec<&[f64]> = present.chunk_by(|a, b| a == b).collect();
        levels.sort_by_key(|tied| std::cmp::Reverse(tied.len()));
        let level = |cell: &f64| head(&levels, LEVELS).iter().position(|tied| tied[0] == *cell);
        cells.iter().map(|cell| level(cell).unwrap_or(LEVELS - 1)).collect()
    } else {
        ranks(&present, &cells).iter().map(|rank| (rank * QUANTILES as f64) as usize).collect()
    };
    let of_row: Vec<u8> = cells
        .iter()
        .zip(bins)
        .map(|(cell, bin)| if cell.is_nan() { 0 } else { 1 + bin as u8 })
        .collect();
    Bins { count: 1 + usize::from(of_row.iter().copied().max().unwrap_or(0)), of_row }
}

/// The mutual information of the rows that have both cells, in all, less what chance gives (Miller and Madow).
/// `entropies` lists `n ln n`.
fn information(a: &Bins, b: &Bins, entropies: &[f64]) -> f64 {
    let mut counts = vec![0; a.count * b.count];
    for (&first, &second) in a.of_row.iter().zip(&b.of_row) {
        counts[usize::from(first) * b.count + usize::from(second)] += 1;
    }
    let term = |count: usize| if count == 0 { 0.0 } else { entropies[count] - 0.5 };
    let (mut sum, mut of_second) = (0.0, vec![0; b.count]);
    for own in counts.chunks(b.count).skip(1) {
        sum += own[1..].iter().map(|&count| term(count)).sum::<f64>() - term(own[1..].iter().sum());
        of_second.iter_mut().zip(own).skip(1).for_each(|(total, count)| *total += count);
    }
    sum + term(of_second.iter().sum()) - of_second.into_iter().map(term).sum::<f64>()
}
