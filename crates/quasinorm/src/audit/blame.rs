//! Laying a row's oddity on the fewest cells.
//!
//! One wrong cell makes its right neighbours look odd too. So each odd cell is tried as the culprit: it is replaced by
//! its prediction, and the others are weighed again. A cell that is odd only beside another shares the blame with it.
//! The likeliest culprit then stays replaced, and the rest of the row is tried anew.

use quasinorm_judge::Cause;

use crate::audit::checkers::answer::{Answer, Question};
use crate::audit::checkers::panel::Panel;

use crate::error::Result;

/// A row with odd cells.
pub(super) struct OddRow {
    pub(super) row: usize,
    pub(super) cells: Vec<OddCell>,
}

pub(super) struct OddCell {
    pub(super) column: usize,
    /// The latest answer, with the other culprits replaced.
    pub(super) answer: Answer,
    /// What the rest of the row has made of that answer's odds.
    pub(super) odds: f64,
    /// A culprit keeps the standing with which it was found.
    culprit: Option<Standing>,
    /// The probability that it is wrong in a culprit's place.
    stand_in: f64,
}

/// What the rest of its row says of a cell.
#[derive(Clone, Copy)]
struct Standing {
    /// The logarithm of its weight as the culprit, beside the other cells'.
    claim: f64,
    /// The factor of its odds of being wrong, or of another cell's being wrong in its place.
    support: f64,
    /// Its share of that blame.
    share: f64,
}

/// A cell that was tried as the culprit, another that was weighed again, and the answer on the latter.
type Trial = ((usize, usize), Answer);

/// The most culprits that are replaced in one row. Any further odd cells are still weighed.
const MOST_CULPRITS: usize = 4;
/// A cell is tried as the culprit if it is this probably wrong by itself.
const LEAST_TRIED: f64 = 0.002;

/// No one cell's log-likelihood moves by more than this in a trial, nor do all of a row's count for more in its odds.
/// Beyond it, only the tails' shapes would speak.
const MOST_RELIEF: f64 = 10.0;
/// A column's model and its neighbours' models tell much the same thing twice. So the relief that a cell's replacement
/// brings counts this much in its claim to be the culprit, and this much in its odds of being wrong at all.
const RELIEF_IN_A_CLAIM: f64 = 0.5;
const RELIEF_IN_THE_ODDS: f64 = 0.25;
/// The logarithm of its rarity counts in full in the claim. In the odds, which have seen most of it, it counts this
/// much, from that of an ordinary cell up to that of a plain outlier.
const RARITY_IN_THE_ODDS: f64 = 0.2;
const RARITY_RANGE: (f64, f64) = (1.5, 8.0);

/// Weighs the odd cells of some rows. Each row comes with their columns.
pub(super) fn weigh(panel: &Panel<'_>, rows: &[(usize, Vec<usize>)]) -> Result<Vec<OddRow>> {
    let questions = rows.iter().flat_map(|(row, columns)| {
        columns.iter().map(|&column| Question { row: *row, column, changes: Vec::new() })
    });
    let mut answers = panel.ask(&Vec::from_iter(questions))?.into_iter();
    let cell = |(&column, answer): (&usize, Answer)| OddCell::new(column, answer);
    let odd_row = |(row, columns): &(usize, Vec<usize>)| OddRow {
        row: *row,
        cells: columns.iter().zip(&mut answers).map(cell).collect(),
    };
    let mut rows: Vec<OddRow> = rows.iter().map(odd_row).collect();

    let mut open: Vec<&mut OddRow> = rows.iter_mut().collect();
    for round in 0..=MOST_CULPRITS {
        let trials: Vec<Vec<(usize, usize)>> = open.iter().map(|row| row.trials(panel)).collect();
        let questions = open.iter().zip(&trials).flat_map(|(row, trials)| {
            trials.iter().map(|&(tried, other)| row.question(other, Some(tried)))
        });
        let mut answers = panel.ask(&Vec::from_iter(questions))?.into_iter();
        let mut trials = trials.into_iter();
        open.retain_mut(|row| {
            let results: Vec<_> = trials.next().into_iter().flatten().zip(&mut answers).collect();
            row.share_out(&row.standings(panel, &results), round < MOST_CULPRITS)
        });

        let questions =
            open.iter().flat_map(|row| (0..row.cells.len()).map(|cell| row.question(cell, None)));
        let answers = panel.ask(&Vec::from_iter(questions))?;
        open.iter_mut()
            .flat_map(|row| &mut row.cells)
            .zip(answers)
            .for_each(|(cell, answer)| cell.answer = answer);
    }
    Ok(rows)
}

impl OddRow {
    /// Each cell that may be a further culprit, with each other that sees it.
    fn trials(&self, panel: &Panel<'_>) -> Vec<(usize, usize)> {
        let open = || self.cells.iter().enumerate().filter(|(_, cell)| cell.culprit.is_none());
        let mut trials = Vec::new();
        for (tried, cell) in
            open().filter(|(_, cell)| cell.answer.verdict.wrong_probability() >= LEAST_TRIED)
        {
            let witnesses = open().filter(|(_, other)| panel.sees(other.column, cell.column));
            trials.extend(witnesses.map(|(other, _)| (tried, other)));
        }
        trials
    }

    /// The culprits, and one more that is `tried`, as their predictions. Several culprits are gaps, since each may have
    /// misled the others' predictions.
    pub(super) fn replacements(&self, tried: Option<usize>) -> Vec<(usize, f64)> {
        let culprits: Vec<&OddCell> =
            self.cells.iter().filter(|cell| cell.culprit.is_some()).collect();
        let value =
            |cell: &OddCell| if culprits.len() > 1 { f64::NAN } else { cell.answer.prediction };
        let tried =
            tried.map(|index| (self.cells[index].column, self.cells[index].answer.prediction));
        culprits.iter().map(|cell| (cell.column, value(cell))).chain(tried).collect()
    }

    fn question(&self, cell: usize, tried: Option<usize>) -> Question {
        Question {
            row: self.row,
            column: self.cells[cell].column,
            changes: self.replacements(tried),
        }
    }

    /// Each cell's standing, from the `results` of its row's trials.
    fn standings(&self, panel: &Panel<'_>, results: &[Trial]) -> Vec<Standing> {
        let mut reliefs = vec![0.0; self.cells.len()];
        for &((tried, other), answer) in results {
            let ratio = answer.verdict.likelihood() / self.cells[other].answer.verdict.likelihood();
            reliefs[tried] += libm::log(ratio).clamp(-MOST_RELIEF, MOST_RELIEF);
        }
        let standing = |(cell, relief): (&OddCell, f64)| {
            let rarity =
                libm::log(panel.rarity(cell.column, panel.sheet.cells(cell.column)[self.row]));
            // The odds of a misspelling rest wholly on its rarity.
            let excess = match cell.answer.verdict.cause(&[]) {
                Some(Cause::Misspelling { .. }) => 0.0,
                _ => rarity.min(RARITY_RANGE.1) - RARITY_RANGE.0,
            };
            Standing {
                claim: libm::log(cell.answer.verdict.wrong_probability())
                    + RELIEF_IN_A_CLAIM * relief
                    + rarity,
                support: libm::exp(
                    RELIEF_IN_THE_ODDS * relief.min(MOST_RELIEF) + RARITY_IN_THE_ODDS * excess,
                ),
                share: 1.0,
            }
        };
        let mut standings: Vec<Standing> = self.cells.iter().zip(reliefs).map(standing).collect();

        // A rival takes its part, by their claims, of the suspicion that its replacement clears. What is left stays.
        let mut rivals = vec![0.0; self.cells.len()];
        for &((tried, other), answer) in results {
            let left = (answer.verdict.wrong_probability()
                / self.cells[other].answer.verdict.wrong_probability())
            .min(1.0);
            let lead = libm::exp(standings[other].claim - standings[tried].claim);
            rivals[other] += (1.0 - left) / (left + lead).max(f64::MIN_POSITIVE);
        }
        standings
            .iter_mut()
            .zip(rivals)
            .for_each(|(own, rivals)| own.share = (1.0 + rivals).recip());
        standings
    }

    /// Sets each cell's odds, and says whether it has found a further culprit.
    fn share_out(&mut self, standings: &[Standing], may_accuse: bool) -> bool {
        for (cell, &standing) in self.cells.iter_mut().zip(standings) {
            let Standing { support, share, .. } = cell.culprit.unwrap_or(standing);
            let odds = support * cell.answer.verdict.odds();
            cell.odds = share * odds / (1.0 + (1.0 - share) * odds);
        }
        let is_accused = |&index: &usize| {
            may_accuse && self.cells[index].culprit.is_none() && self.cells[index].odds > 1.0
        };
        let likeliest = (0..self.cells.len())
            .filter(is_accused)
            .max_by(|&a, &b| standings[a].claim.total_cmp(&standings[b].claim));
        let Some(index) = likeliest else { return false };

        self.cells[index].culprit = Some(standings[index]);
        let doubt = (1.0 + self.cells[index].odds).recip();
        for cell in self.cells.iter_mut().filter(|cell| cell.culprit.is_none()) {
            let own = (doubt * cell.answer.verdict.wrong_probability())
                .min(cell.odds / (1.0 + cell.odds));
            cell.stand_in = cell.stand_in.max(own);
        }
        true
    }
}

impl OddCell {
    /// A cell on which the rest of its row has yet to speak.
    pub(super) fn new(column: usize, answer: Answer) -> Self {
        Self { column, answer, odds: answer.verdict.odds(), culprit: None, stand_in: 0.0 }
    }

    /// Lowers its odds to these, with the probability `chance`.
    pub(super) fn clear(&mut self, chance: f64, odds: f64) {
        let [before, after] = [self.final_odds(), odds.min(self.final_odds())];
        let mixed = |of: fn(f64) -> f64| (1.0 - chance) * of(before) + chance * of(after);
        (self.odds, self.stand_in) =
            (mixed(|odds| odds / (1.0 + odds)) / mixed(|odds| (1.0 + odds).recip()), 0.0);
    }

    /// The odds that it is wrong, whichever cells are the culprits.
    pub(super) fn final_odds(&self) -> f64 {
        self.odds.max(self.stand_in / (1.0 - self.stand_in))
    }
}
