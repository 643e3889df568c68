//! Two cells of a row that have changed places. One slip then explains both.

use quasinorm_judge::Cause;

use crate::audit::blame::{OddCell, OddRow};
use crate::audit::checkers::answer::{Answer, Question};
use crate::audit::checkers::panel::Panel;

use crate::error::Result;

/// Cells are swapped only with one this many columns away at most, and the nearer the more often.
const REACH: usize = 15;
/// A swap is sought for a cell that is this probably wrong by itself.
const LEAST_SUSPICION: f64 = 0.1;
/// The swaps that a table is expected to have before any is seen, and the iterations that estimate their number.
const PRIOR_SWAPS: f64 = 0.3;
const ITERATIONS: usize = 10;

/// A pair of cells, and how many times likelier they are if swapped.
pub(super) struct Swap {
    /// A position among the odd rows.
    place: usize,
    columns: [usize; 2],
    /// What is expected of each, had they not been swapped.
    answers: [Answer; 2],
    ratio: f64,
    /// The row's other odd columns, each with its odds had they not been.
    others: Vec<(usize, f64)>,
}

/// The likeliest swap of each of some odd `rows`, of which the first has this place among all.
pub(super) fn find(panel: &Panel<'_>, rows: &[OddRow], first: usize) -> Result<Vec<Swap>> {
    let (mut pairs, mut questions) = (Vec::new(), Vec::new());
    for (place, odd) in rows.iter().enumerate() {
        let row = odd.row;
        for (index, cell) in odd.cells.iter().enumerate() {
            let column = cell.column;
            for other in partners(panel, row, cell) {
                let replaced = odd.replacements(Some(index));
                let swapped = undone(panel, odd, [column, other]);
                questions.extend([column, other].map(|column| Question {
                    row,
                    column,
                    changes: swapped.clone(),
                }));
                questions.push(Question { row, column: other, changes: replaced });
                pairs.push((place, cell, other));
            }
        }
    }

    let mut swaps = Vec::new();
    for ((place, cell, other), answers) in
        pairs.into_iter().zip(panel.ask(&questions)?.chunks_exact(3))
    {
        let columns = [cell.column, other];
        let (values, verdicts) = (
            columns.map(|column| panel.sheet.cells(column)[rows[place].row]),
            [cell.answer.verdict, answers[2].verdict],
        );
        let ratio = |side: usize| {
            let judge = panel.judge(columns[side])?;
            Some(
                judge.chance_if_real(values[1 - side], &answers[side].expected?)
                    / judge.chance(values[side], &verdicts[side]),
            )
        };
        let ratio = ratio(0).unwrap_or(0.0) * ratio(1).unwrap_or(0.0)
            / columns[0].abs_diff(columns[1]) as f64;
        if ratio > 1.0 {
            let answers = [0, 1].map(|side| Answer { verdict: verdicts[side], ..answers[side] });
            swaps.push(Swap {
                place: first + place,
                columns,
                answers,
                ratio: ratio.min(f64::MAX.sqrt()),
                others: Vec::new(),
            });
        }
    }
    swaps.sort_by(|a, b| a.place.cmp(&b.place).then(b.ratio.total_cmp(&a.ratio)));
    swaps.dedup_by_key(|swap| swap.place);
    weigh_the_others(panel, &mut swaps, |swap| &rows[swap.place - first])?;
    Ok(swaps)
}

/// The changes that put two cells back, and replace any other culprits.
fn undone(panel: &Panel<'_>, odd: &OddRow, [a, b]: [usize; 2]) -> Vec<(usize, f64)> {
    let value = |column: usize| panel.sheet.cells(column)[odd.row];
    [vec![(a, value(b)), (b, value(a))], odd.replacements(None)].concat()
}

fn weigh_the_others<'a>(
    panel: &Panel<'_>,
    swaps: &mut [Swap],
    row_of: impl Fn(&Swap) -> &'a OddRow,
) -> Result<()> {
    let (mut owners, mut questions) = (Vec::new(), Vec::new());
    for (index, swap) in swaps.iter().enumerate() {
        let odd = row_of(swap);
        for cell in odd.cells.iter().filter(|cell| !swap.columns.contains(&cell.column)) {
            questions.push(Question {
                row: odd.row,
                column: cell.column,
                changes: undone(panel, odd, swap.columns),
            });
            owners.push((index, cell.column));
        }
    }
    for ((index, column), answer) in owners.into_iter().zip(panel.ask(&questions)?) {
        swaps[index].others.push((column, answer.verdict.odds()));
    }
    Ok(())
}

/// The columns whose cell would suit a suspect's place better than its own does.
fn partners(panel: &Panel<'_>, row: usize, cell: &OddCell) -> Vec<usize> {
    let (Answer { verdict, expected, .. }, sheet) = (cell.answer, panel.sheet);
    let (Some(judge), Some(expected)) = (panel.judge(cell.column), expected) else {
        return Vec::new();
    };
    let is_open = |column: usize| {
        sheet.is_found_wrong(column, row).is_none() && !sheet.cells(column)[row].is_nan()
    };
    if verdict.wrong_probability() < LEAST_SUSPICION || !is_open(cell.column) {
        return Vec::new();
    }
    let own = judge.chance(sheet.cells(cell.column)[row], &verdict);
    let near = cell.column.saturating_sub(REACH)..sheet.columns.len().min(cell.column + REACH + 1);
    let suits = |&other: &usize| {
        other != cell.column
            && panel.judge(other).is_some()
            && is_open(other)
            && judge.chance_if_real(sheet.cells(other)[row], &expected) > own
    };
    near.filter(suits).collect()
}

/// Accuses both cells of each swap, as far as the number of swaps in the table allows.
pub(super) fn accuse(panel: &Panel<'_>, swaps: &[Swap], rows: &mut [OddRow]) {
    let columns: Vec<usize> =
        (0..panel.checkers.len()).filter(|&column| panel.judge(column).is_some()).collect();
    let distances =
        columns.iter().flat_map(|&a| columns.iter().filter(move |&&b| a < b).map(move |b| b - a));
    let pairs: f64 = distances
        .filter(|&distance| distance <= REACH)
        .map(|distance| (distance as f64).recip())
        .sum();
    let chances = pairs * panel.sheet.rows() as f64;
    let mut share = PRIOR_SWAPS / chances;
    for _ in 0..ITERATIONS {
        let found: f64 = swaps.iter().map(|swap| 1.0 - (1.0 + share * swap.ratio).recip()).sum();
        share = (PRIOR_SWAPS + found) / chances;
    }

    for &Swap { place, columns, answers, ratio, ref others } in swaps {
        let (OddRow { row, cells }, odds) = (&mut rows[place], share * ratio);
        for cell in cells.iter_mut() {
            if let Some(&(_, cleared)) = others.iter().find(|own| own.0 == cell.column) {
                cell.clear(1.0 - (1.0 + odds).recip(), cleared);
            }
        }
        for side in 0..2 {
            let (column, other) = (columns[side], columns[1 - side]);
            let mut cell = match cells.iter().position(|cell| cell.column == column) {
                Some(index) => cells.remove(index),
                None => OddCell::new(column, answers[side]),
            };
            let verdict = cell.answer.verdict.at_odds(cell.final_odds());
            cell.answer =
                if odds > 1.0 { Answer { by_rule: None, ..answers[side] } } else { cell.answer };
            cell.answer.verdict = verdict.with_account(
                Cause::Swap { column: other },
                panel.sheet.cells(other)[*row],
                odds,
            );
            cells.push(OddCell::new(column, cell.answer));
        }
    }
}
