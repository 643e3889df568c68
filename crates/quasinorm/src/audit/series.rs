//! Columns in which a row is like those around it, as a sensor's readings are.

use quasinorm_stats::{correlation, head, quantile, ranks, sorted};

use crate::budget::AMPLE_ROWS;

/// The rows on each side that are asked. The median of four withstands one wrong cell.
const REACH: usize = 2;
/// A column is a series if its ranks correlate this much with those of the rows around.
const LEAST_CORRELATION: f64 = 0.5;
/// The rows around say nothing if they differ by this many times the spread that this share of them stay within, as
/// where one series ends and the next begins.
const JUMP: f64 = 5.0;
const USUAL_SHARE: f64 = 0.75;

/// What the rows around say of each of these `cells`, if they are a series. NaN is a gap.
pub(super) fn around(cells: &[f64]) -> Option<Vec<f64>> {
    let middle = |row: usize| {
        let others = (row.saturating_sub(REACH)..cells.len().min(row + REACH + 1))
            .filter(|&other| other != row);
        match sorted(others.map(|other| cells[other]).filter(|cell| !cell.is_nan()))[..] {
            [_, low, high, _] => (low.midpoint(high), high - low),
            [low, middle, high] => (middle, (middle - low).min(high - middle)),
            _ => (f64::NAN, f64::NAN),
        }
    };
    let first = (0..cells.len().min(AMPLE_ROWS)).map(|row| (cells[row], middle(row).0));
    let (own, others): (Vec<f64>, Vec<f64>) =
        first.filter(|pair| !(pair.0 + pair.1).is_nan()).unzip();
    let known = sorted(own.iter().copied());
    if correlation(&ranks(&known, &own), &ranks(&known, &others)) < LEAST_CORRELATION {
        return None;
    }
    let (middles, spreads): (Vec<f64>, Vec<f64>) = (0..cells.len()).map(middle).unzip();
    let usual = quantile(
        &sorted(head(&spreads, AMPLE_ROWS).iter().copied().filter(|own| !own.is_nan())),
        USUAL_SHARE,
    );
    let most = JUMP * usual;
    Some(
        middles
            .iter()
            .zip(spreads)
            .map(|(&middle, spread)| if spread <= most { middle } else { f64::NAN })
            .collect(),
    )
}

#[test]
fn a_wrong_cell_misleads_no_neighbour_and_a_jump_is_a_gap() {
    let mut cells: Vec<f64> = (0..40).map(|row| f64::from(row % 20 + row / 20 * 1000)).collect();
    cells[8] = 800.0;
    let found = around(&cells).unwrap();
    assert!((2..18).all(|row| (found[row] - row as f64).abs() <= 1.5), "{found:?}");
    assert!(found[19].is_nan() && found[20].is_nan());
    assert_eq!(around(&Vec::from_iter(data_gen::uniform(1.0, 1).take(200))), None);
}
