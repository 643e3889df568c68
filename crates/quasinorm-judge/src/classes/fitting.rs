//! From labels and held-out shares to a judge of classes, and its word on those labels.

use quasinorm_stats::{head, pick, weighted_mean};
use rayon::prelude::*;
use solver_core::driver::require;

use super::estimate::{Observed, Truth, estimate};
use super::spelling::{self, Misspelling};
use super::{ClassJudge, ClassParts, all_rows, features};
use crate::estimate::TASK_ROWS;
use crate::mixture::UNDECIDED;
use crate::precedents::Precedents;
use crate::proposals::{self, Candidate};
use crate::{Decided, Error, Judgement, Pattern, Rows, Verdict};

/// The labels of one target, which are classes.
#[derive(Clone, Copy, Debug)]
pub struct ClassLabels<'a> {
    /// The classes. There must be at least two.
    pub names: &'a [String],
    /// Each row's position among them, or NaN for none.
    pub labels: &'a [f64],
    /// Which rows to learn from.
    pub rows: &'a Rows,
    /// A reviewer's decisions, at most one for each row that has a label.
    pub decided: &'a [Decided],
    /// Whether the rows of a cluster are copies of each other, which their shares have not seen.
    pub are_copies: bool,
}

/// If more than this share of a class's labels look wrong, the inputs know nothing of that class.
const MOST_WRONG_SHARE: f64 = 0.75;
/// The rows of one class from which that share, or a misspelling, is judged.
const EXAMINED_ROWS: usize = 500;
/// No misspelling is surer than these odds. One decision that it is wrong multiplies them by the second.
const MOST_SPELLING_ODDS: f64 = 1e4;
const DECISION_ODDS: f64 = 30.0;

impl ClassLabels<'_> {
    /// Fits a judge to held-out `shares`, as [`ClassJudge`] describes them, and judges every row.
    pub fn judge(&self, shares: &[Vec<f64>]) -> Result<(ClassJudge, Judgement), Error> {
        self.check(shares)?;
        let mut decisions = vec![None; self.labels.len()];
        self.decided.iter().for_each(|own| decisions[own.row] = Some(*own));
        let mut by_class = vec![Vec::new(); self.names.len()];
        self.rows.shuffled.iter().for_each(|&row| by_class[self.labels[row] as usize].push(row));

        let mut judge = self.estimate(shares, &by_class, &decisions)?;
        let misspelling =
            |class: usize| judge.misspelling(class, &by_class[class], shares, &decisions);
        let found: Vec<Misspelling> = (0..self.names.len()).filter_map(misspelling).collect();
        let is_direct = |own: &&Misspelling| found.iter().all(|other| other.written != own.meant);
        judge.0.misspellings = found.iter().filter(is_direct).copied().collect();
        for (class, rows) in by_class.iter().enumerate() {
            judge.spare_if_unknown(class, head(rows, EXAMINED_ROWS), shares, &decisions);
        }
        judge.learn_decisions(self.decided, shares);

        let mut judgement = self.judgement(&judge, shares, &decisions)?;
        for &Misspelling { written, meant, .. } in &judge.0.misspellings {
            let rows = by_class[written].clone();
            // Corrections may have left it none.
            let pattern = Pattern::Misspelling { written, meant, rows: rows.len() };
            judgement.patterns.extend((!rows.is_empty()).then_some((pattern, rows)));
        }
        Ok((judge, judgement))
    }

    fn check(&self, shares: &[Vec<f64>]) -> Result<(), Error> {
        let (Self { names, labels, rows, decided, .. }, count) = (*self, self.names.len());
        require::count("the number of classes", count, count >= 2, "at least 2")?;
        require::length("a class's list of shares", all_rows(shares, count)?.len(), labels.len())?;
        require::length("the list of weights", rows.weights.len(), labels.len())?;
        require::length("the list of clusters", rows.clusters.len(), labels.len())?;
        require::all_non_negative("a weight", &rows.weights)?;
        require::some("the number of rows", rows.shuffled.len())?;
        for &label in labels
            .iter()
            .filter(|label| !label.is_nan())
            .chain(decided.iter().map(|own| &own.label))
        {
            let is_class = label.fract() == 0.0 && (0.0..names.len() as f64).contains(&label);
            require::that("a label", label, is_class, "a position among the classes")?;
        }
        for &row in rows.shuffled.iter().chain(decided.iter().map(|own| &own.row)) {
            let has_label = labels.get(row).is_some_and(|label| !label.is_nan());
            require::count("a row", row, has_label, "one that has a label")?;
        }
        Ok(())
    }

    /// The judge, as yet without misspellings or precedents.
    fn estimate(
        &self,
        shares: &[Vec<f64>],
        by_class: &[Vec<usize>],
        decisions: &[Option<Decided>],
    ) -> Result<ClassJudge, Error> {
        let observe = |&row: &usize| {
            let (class, weight) = (self.labels[row] as usize, self.rows.weights[row]);
            match decisions[row] {
                None => Observed { label: class, truth: Truth::Unknown, weight },
                Some(own) if own.is_wrong && own.label == self.labels[row] => {
                    Observed { label: class, truth: Truth::IsNotTheLabel, weight }
                }
                Some(own) => {
                    Observed { label: own.label as usize, truth: Truth::Is(class), weight }
                }
            }
        };
        let sample = head(&self.rows.shuffled, self.rows.sample_size.max(1));
        let observed: Vec<Observed> = sample.iter().map(observe).collect();
        // Half a row keeps a class that has none possible.
        let counts: Vec<f64> = by_class.iter().map(|rows| (rows.len() as f64).max(0.5)).collect();
        let total = lane_math::sum(&counts);
        let usual: Vec<f64> = counts.iter().map(|count| count / total).collect();
        let (calibration, confusions) = estimate(&usual, &features(shares, sample), &observed)?;
        let (misspellings, precedents) = Default::default();
        let names = self.names.to_vec();
        Ok(ClassJudge(ClassParts {
            names,
            counts,
            calibration,
            confusions,
            misspellings,
            precedents,
        }))
    }

    /// For each row, the odds that a copy of it has its label. Copies that agree vouch for each other, however odd
    /// they look together, and they accuse one that differs.
    fn supports(&self) -> Vec<f64> {
        /// Jeffreys's prior: half a copy agrees, and half a copy does not.
        const PRIOR_COPIES: f64 = 0.5;
        let (clusters, mut supports) = (&self.rows.clusters, vec![1.0; self.labels.len()]);
        let mut rows = if self.are_copies { self.rows.shuffled.clone() } else { Vec::new() };
        rows.sort_unstable_by_key(|&row| (clusters[row], self.labels[row] as usize));
        for copies in rows.chunk_by(|&a, &b| clusters[a] == clusters[b]) {
            for alike in copies.chunk_by(|&a, &b| self.labels[a] == self.labels[b]) {
                let (agreeing, differing) = (alike.len() - 1, copies.len() - alike.len());
                let odds = (agreeing as f64 + PRIOR_COPIES) / (differing as f64 + PRIOR_COPIES);
                alike.iter().for_each(|&row| supports[row] = odds);
            }
        }
        supports
    }

    fn judgement(
        &self,
        judge: &ClassJudge,
        shares: &[Vec<f64>],
        decisions: &[Option<Decided>],
    ) -> Result<Judgement, Error> {
        let (count, none) = (self.names.len(), Precedents::default());
        let all = all_rows(shares, count)?;
        let mut judgement = Judgement {
            predictions: Vec::new(),
            wrong_probabilities: vec![f64::NAN; all.len()],
            scores: vec![f64::NAN; all.len()],
            flagged: Vec::new(),
            undecided: Vec::new(),
            patterns: Vec::new(),
            proposals: Vec::new(),
        };
        let predict = |rows: &[usize]| {
            judge.predictions(&Vec::from_iter(shares.iter().map(|own| pick(own, rows))))
        };
        judgement.predictions =
            all.par_chunks(TASK_ROWS).map(predict).collect::<Result<Vec<_>, _>>()?.concat();

        let (mut candidates, supports) = (Vec::new(), self.supports());
        for rows in all.chunks(TASK_ROWS) {
            for (&row, probabilities) in
                rows.iter().zip(judge.true_classes(shares, rows).chunks_exact(count))
            {
                let label = self.labels[row];
                if label.is_nan() {
                    continue;
                }
                let (class, mut verdict) =
                    judge.verdict(label as usize, probabilities, supports[row]);
                if let Some(own) = decisions[row] {
                    verdict = verdict.decided(own.is_wrong && own.label == label);
                }
                (judgement.wrong_probabilities[row], judgement.scores[row]) =
                    (verdict.wrong_probability(), verdict.score());
                judgement.flagged.extend(verdict.is_flagged().then_some((row, verdict)));
                // The rows of one pair of classes are of one kind.
                let pair = label * count as f64 + class as f64;
                candidates.extend(Candidate::new(row, Some(pair), &verdict, &none));
            }
        }
        judgement.proposals = proposals::choose(candidates);
        Ok(judgement)
    }
}

impl ClassJudge {
    /// The verdicts on rows that all have this label.
    fn verdicts_on(
        &self,
        label: usize,
        rows: &[usize],
        shares: &[Vec<f64>],
    ) -> Vec<(usize, Verdict)> {
        let all = self.true_classes(shares, rows);
        all.chunks_exact(self.0.names.len()).map(|row| self.verdict(label, row, 1.0)).collect()
    }

    /// A class is a misspelling if its name is near a common one's, and its `rows` are like that one's.
    fn misspelling(
        &self,
        written: usize,
        rows: &[usize],
        shares: &[Vec<f64>],
        decisions: &[Option<Decided>],
    ) -> Option<Misspelling> {
        let ClassParts { names, counts, .. } = &self.0;
        let (meant, mut odds) =
            spelling::likeliest(&names[written], counts[written].max(1.0), names, counts)?;
        for decided in decisions.iter().flatten().filter(|own| own.label == written as f64) {
            odds =
                (odds * if decided.is_wrong { DECISION_ODDS } else { 0.0 }).min(MOST_SPELLING_ODDS);
        }
        // A class of its own would be at least as likely in its rows as in any.
        let evidence = |row: &[f64]| {
            libm::log(self.likeness(row, meant) / self.likeness(row, written).max(1.0))
        };
        let probabilities = self.true_classes(shares, head(rows, EXAMINED_ROWS));
        let evidence: f64 = probabilities.chunks_exact(names.len()).map(evidence).sum();
        let odds = libm::exp(libm::log(odds) + evidence).min(MOST_SPELLING_ODDS);
        (odds > 1.0).then_some(Misspelling { written, meant, odds })
    }

    /// A class that the inputs say nothing of looks just as a wrong label does. So if nearly all its `rows`
    /// are accused, and no reviewer has agreed, the data cannot decide, and they are taken as real.
    fn spare_if_unknown(
        &mut self,
        label: usize,
        rows: &[usize],
        shares: &[Vec<f64>],
        decisions: &[Option<Decided>],
    ) {
        /// Each round halves the confusions that lead to the label. No double survives more.
        const MOST_ROUNDS: usize = 1100;
        let wrong_share = |judge: &Self| {
            let verdicts = judge.verdicts_on(label, rows, shares);
            weighted_mean(verdicts.iter().map(|own| (own.1.wrong_probability(), 1.0)))
        };
        let on_it = decisions.iter().flatten().filter(|own| own.label == label as f64);
        let is_found_wrong =
            on_it.map(|own| own.is_wrong).collect::<crate::precedents::Votes>().settle()
                == Some(true);
        let is_misspelt = self.0.misspellings.iter().any(|own| own.written == label);
        if is_found_wrong || is_misspelt || wrong_share(self) <= MOST_WRONG_SHARE {
            return;
        }
        let count = self.0.names.len();
        for _ in 0..MOST_ROUNDS {
            for class in (0..count).filter(|&class| class != label) {
                let moved = self.0.confusions[class * count + label] / 2.0;
                self.0.confusions[class * count + label] -= moved;
                self.0.confusions[class * count + class] += moved;
            }
            if wrong_share(self) <= UNDECIDED {
                break;
            }
        }
    }

    fn learn_decisions(&mut self, decided: &[Decided], shares: &[Vec<f64>]) {
        let mut all: Vec<([usize; 2], Precedents)> = Vec::new();
        for &Decided { row, label, is_wrong } in decided {
            let (class, verdict) = self.verdicts_on(label as usize, &[row], shares)[0];
            let pair = [label as usize, class];
            let index = all.iter().position(|own| own.0 == pair).unwrap_or(all.len());
            all.extend((index == all.len()).then(|| (pair, Precedents::default())));
            all[index].1.add(verdict.profile, is_wrong);
        }
        all.retain(|own| !own.1.is_empty());
        self.0.precedents = all;
    }
}

#[test]
fn copies_vouch_for_a_label_that_they_share_and_accuse_one_that_differs() {
    // The shares are sure of every row, and every twentieth has the other label.
    let class = |row: usize| row / 100 % 2;
    let shares = [0, 1].map(|own| Vec::from_iter((0..400).map(|row| f64::from(class(row) == own))));
    let label = |row: usize| (class(row) ^ usize::from(row.is_multiple_of(20))) as f64;
    let (names, labels) = (["a".into(), "b".into()], Vec::from_iter((0..400).map(label)));
    let mut rows = Rows::independent(400);
    (rows.clusters[20], rows.clusters[41], rows.clusters[42]) = (0, 40, 40);
    let odds = |are_copies| {
        let own =
            ClassLabels { names: &names, labels: &labels, rows: &rows, decided: &[], are_copies };
        let wrong = own.judge(&shares).unwrap().1.wrong_probabilities;
        [0, 40, 60].map(|row| wrong[row] / (1.0 - wrong[row]))
    };
    for ((with, without), factor) in
        odds(true).into_iter().zip(odds(false)).zip([1.0 / 3.0, 5.0, 1.0])
    {
        assert!((with / without / factor - 1.0).abs() < 1e-6, "{with} {without}");
    }
}
