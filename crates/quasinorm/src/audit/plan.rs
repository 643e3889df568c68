//! The steps of an audit.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use quasinorm_judge::parts::Precision;
use quasinorm_judge::{LabelScale, Verdict};
use quasinorm_stats::{head, pick};
use quasinorm_table::Frame;
use solver_core::driver::require;

use crate::audit::blame::{self, OddRow};
use crate::audit::checkers::answer::Answer;
use crate::audit::checkers::panel::{Checker, Panel};
use crate::audit::outcome::{Audit, AuditedColumn, SuspectCell, Unchecked};
use crate::audit::rules::rule::{Rule, distinct};
use crate::audit::rules::search;
use crate::audit::screening::{Screened, screen};
use crate::audit::sheet::Sheet;
use crate::audit::view::{Source, View};
use crate::audit::{neighbours, series, swaps};
use crate::diagnosis::Progress;
use crate::error::{Error, Result};
use crate::fit::entry::{Observer, renumber_columns};
use crate::learners::lesson::Reporter;
use crate::parallel;
use crate::settings::Settings;

/// The columns that a model sees. More add little, and would make the work grow as the square of the columns.
const NEIGHBOURS: usize = 16;
/// The model of a series also sees the rows around in this many of them, since series often step together.
const NEIGHBOURING_SERIES: usize = 2;
/// This many cells show how finely a column is written.
const PRECISION_CELLS: usize = 500;
/// The least probability of a cell that is listed.
const LEAST_LISTED: f64 = 0.01;
/// The odd rows that are weighed at a time, which bounds the memory of their trials.
const ROWS_A_BATCH: usize = 2000;

pub(super) fn follow(
    settings: &Settings,
    only: &[usize],
    table: &Frame,
    observer: &Observer<'_>,
) -> Result<Audit> {
    let sheet = &Sheet::new(table, settings)?;
    let width = sheet.columns.len();
    for &column in only {
        require::count("a column to check", column, column < width, "one that exists")?;
    }
    let report = |target: usize, stage: &str| match observer(&Progress { target, stage }) {
        ControlFlow::Continue(()) => Ok(()),
        ControlFlow::Break(()) => Err(Error::Interrupted),
    };

    // 1. Each column gets its neighbours. Those of a column that was asked for are checked too, since they may be at fault.
    let ranked = neighbours::ranked(sheet)?;
    let near = |column: usize| head(&ranked[column], NEIGHBOURS);
    let is_asked = |column: usize| only.is_empty() || only.contains(&column);
    let is_needed =
        |column: usize| is_asked(column) || only.iter().any(|&own| near(own).contains(&column));
    let obstacles = parallel::each(0..width, |column| Ok(sheet.obstacle(column)))?;
    let is_checked = |column: usize| obstacles[column].is_none() && is_needed(column);

    // 2. A first look finds each column's scale, and the gross errors that no model should see.
    let screened = parallel::each(0..width, |column| {
        let look = || screen(sheet, column, near(column), &|_| report(column, "screening"));
        (is_checked(column) && sheet.has_numbers(column)).then(look).transpose()
    })?;
    let known = Known::find(sheet, screened, &ranked)?;

    // 3. Each column gets a model of the rest, and a judge.
    let checkers = parallel::each(0..width, |column| {
        let check = || known.checker(sheet, column, near(column), &|_| report(column, "checking"));
        is_checked(column).then(check).transpose()
    })?;
    let mut panel = Panel { sheet, checkers };
    panel.pool_slips();

    // 4. The odd cells of each row are weighed against each other.
    let mut cells = suspect_cells(sheet, &weigh_rows(&panel, || report(0, "weighing the rows"))?);
    cells.retain(|cell| is_asked(cell.column));

    let column = |(column, checker): (usize, Option<Checker<'_>>)| {
        let mut groups =
            checker.filter(|_| is_asked(column)).map(|own| own.trained.groups).unwrap_or_default();
        renumber_columns(groups.iter_mut().map(|group| &mut group.finding), |own| {
            near(column)[own]
        });
        AuditedColumn {
            unchecked: if is_asked(column) { obstacles[column] } else { Some(Unchecked::NotAsked) },
            groups,
        }
    };
    let columns = panel.checkers.into_iter().enumerate().map(column).collect();
    let mut rules = distinct(known.rules.into_iter().flatten().collect());
    rules.retain(|rule| rule.columns().into_iter().any(is_asked));
    Ok(Audit { schema: sheet.schema.clone(), cells, rules, columns })
}

/// What is known of each column before its model is trained.
struct Known {
    screened: Vec<Option<Screened>>,
    /// What the rows around say of each cell of a series, on its scale.
    around: Vec<Option<Vec<f64>>>,
    rules: Vec<Option<Rule>>,
}

impl Known {
    fn find(sheet: &Sheet, screened: Vec<Option<Screened>>, ranked: &[Vec<usize>]) -> Result<Self> {
        let mut known = Self { screened, around: Vec::new(), rules: Vec::new() };
        let columns = || known.screened.iter().enumerate();
        let around = |(column, own): (usize, &Option<Screened>)| {
            Ok(own
                .as_ref()
                .and_then(|own| series::around(&own.scale.forward_all(sheet.cells(column)))))
        };
        let around = parallel::each(columns(), around)?;

        let tame: Vec<&[f64]> = columns().map(|(column, _)| known.tame(sheet, column)).collect();
        let precision = |cells: &&[f64]| {
            let first = pick(cells, head(&sheet.shuffled, sheet.budget.sample_rows));
            Ok(Precision::of(first.into_iter().filter(|cell| !cell.is_nan()).take(PRECISION_CELLS)))
        };
        let precisions = parallel::each(&tame, precision)?;
        let rule = |(column, own): (usize, &Option<Screened>)| {
            Ok(own
                .as_ref()
                .and_then(|_| search::find(sheet, column, &ranked[column], &tame, &precisions)))
        };
        known.rules = parallel::each(columns(), rule)?;
        Ok(Self { around, ..known })
    }

    /// A column's cells, with gaps for its gross errors.
    fn tame<'a>(&'a self, sheet: &'a Sheet, column: usize) -> &'a [f64] {
        self.screened[column].as_ref().map_or(sheet.cells(column), |own| &own.tame)
    }

    fn checker(
        &self,
        sheet: &Sheet,
        column: usize,
        neighbours: &[usize],
        report: &Reporter<'_>,
    ) -> Result<Checker<'_>> {
        let scale = |column: usize| {
            self.screened[column].as_ref().map_or(LabelScale::IDENTITY, |own| own.scale)
        };
        let mut sources: Vec<Source<'_>> =
            neighbours.iter().map(|&own| Source::Cell(own, scale(own))).collect();
        if self.around[column].is_some() {
            let series =
                [column].into_iter().chain(head(neighbours, NEIGHBOURING_SERIES).iter().copied());
            sources
                .extend(series.filter_map(|own| self.around[own].as_deref()).map(Source::Around));
        }
        sources.extend(self.rules[column].iter().map(|rule| Source::Rule(rule, scale(column))));
        let view = View::learn(sheet, sources, |row, column| self.tame(sheet, column)[row])?;
        Checker::train(sheet, column, view, self.screened[column].as_ref(), report)
    }
}

fn weigh_rows(panel: &Panel<'_>, report: impl Fn() -> Result<()> + Sync) -> Result<Vec<OddRow>> {
    let mut odd: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (column, checker) in panel.checkers.iter().enumerate() {
        for (row, _) in checker.iter().flat_map(|own| &own.trained.odd_rows) {
            odd.entry(*row).or_default().push(column);
        }
    }
    let (mut rows, mut found) = (Vec::new(), Vec::new());
    for batch in Vec::from_iter(odd).chunks(ROWS_A_BATCH) {
        report()?;
        let mut weighed = blame::weigh(panel, batch)?;
        found.extend(swaps::find(panel, &weighed, rows.len())?);
        for row in &mut weighed {
            row.cells.retain(|cell| cell.final_odds() >= LEAST_LISTED);
            row.cells.shrink_to_fit();
        }
        rows.extend(weighed);
    }
    swaps::accuse(panel, &found, &mut rows);
    Ok(rows)
}

/// A rule's value is suggested for a cell that is this probably the wrong one.
const EVIDENT_CULPRIT: f64 = 0.9;

/// The cells to list, worst first. One that a reviewer has corrected is flagged, as it was given.
fn suspect_cells(sheet: &Sheet, rows: &[OddRow]) -> Vec<SuspectCell> {
    let suspect = |row: usize, column: usize, prediction: f64, verdict: Verdict| SuspectCell {
        row,
        column,
        prediction,
        wrong_probability: verdict.wrong_probability(),
        score: verdict.score(),
        is_flagged: verdict.is_flagged(),
        cause: verdict.cause(&[]),
        suggestion: verdict.mend(&[]),
    };
    let mut cells = Vec::new();
    for OddRow { row, cells: odd } in rows {
        for cell in odd {
            let Answer { verdict, prediction, by_rule, .. } = cell.answer;
            let own = suspect(*row, cell.column, prediction, verdict.at_odds(cell.final_odds()));
            let by_rule =
                by_rule.filter(|_| own.is_flagged && own.wrong_probability > EVIDENT_CULPRIT);
            cells.push(SuspectCell { suggestion: own.suggestion.or(by_rule), ..own });
        }
    }
    for (column, decided) in sheet.decided.iter().enumerate() {
        let values = sheet.cells(column);
        let corrected = decided.iter().filter(|own| own.label != values[own.row]);
        cells.extend(corrected.map(|own| {
            suspect(own.row, column, values[own.row], Verdict::corrected(values[own.row]))
        }));
    }
    cells.retain(|cell| cell.wrong_probability >= LEAST_LISTED);
    cells.sort_by_key(|cell| (cell.row, cell.column));
    cells.sort_by(|a, b| {
        b.score.total_cmp(&a.score).then(b.wrong_probability.total_cmp(&a.wrong_probability))
    });
    cells
}
