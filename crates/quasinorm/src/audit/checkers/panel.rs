//! The checkers of all the columns.

use quasinorm_judge::Judge;

use crate::audit::checkers::answer::{Answer, Question};
use crate::audit::checkers::classes::Classes;
use crate::audit::checkers::numbers::Numbers;
use crate::audit::checkers::trained::Trained;
use crate::audit::screening::Screened;
use crate::audit::sheet::Sheet;
use crate::audit::view::{Columns, View};
use crate::error::Result;
use crate::learners::lesson::Reporter;
use crate::parallel;

pub(in crate::audit) struct Checker<'a> {
    view: View<'a>,
    model: Model,
    pub(in crate::audit) trained: Trained,
}

enum Model {
    Numbers(Box<Numbers>),
    Classes(Box<Classes>),
}

/// The checkers of a sheet's columns.
pub(in crate::audit) struct Panel<'a> {
    pub(in crate::audit) sheet: &'a Sheet,
    pub(in crate::audit) checkers: Vec<Option<Checker<'a>>>,
}

impl Panel<'_> {
    /// The answers, in order. Each question is about a cell that is no gap, in a column that has a checker.
    pub(in crate::audit) fn ask(&self, questions: &[Question]) -> Result<Vec<Answer>> {
        let mut by_column = vec![Vec::new(); self.checkers.len()];
        questions.iter().for_each(|question| by_column[question.column].push(question));
        let answer = |(checker, own): (&Option<Checker<'_>>, &Vec<&Question>)| match checker {
            Some(checker) if !own.is_empty() => Ok(checker.answer(self.sheet, own)?.into_iter()),
            _ => Ok(Vec::new().into_iter()),
        };
        let mut answers = parallel::each(self.checkers.iter().zip(&by_column), answer)?;
        Ok(questions.iter().filter_map(|question| answers[question.column].next()).collect())
    }

    /// The judge of a column of numbers that has a checker.
    pub(in crate::audit) fn judge(&self, column: usize) -> Option<&Judge> {
        match &self.checkers[column].as_ref()?.model {
            Model::Numbers(own) => Some(&own.judge),
            Model::Classes(_) => None,
        }
    }

    /// Whether the checker of a `column` sees the `other`.
    pub(in crate::audit) fn sees(&self, column: usize, other: usize) -> bool {
        self.checkers[column].as_ref().is_some_and(|checker| checker.view.sees(other))
    }

    /// How many times rarer a value is in its column than the commonest.
    pub(in crate::audit) fn rarity(&self, column: usize, value: f64) -> f64 {
        match self.checkers[column].as_ref().map(|checker| &checker.model) {
            Some(Model::Numbers(own)) => {
                crate::review::mistyped::rarity(own.judge.scale().forward(value))
            }
            Some(Model::Classes(own)) => own.rarity(value),
            None => 1.0,
        }
    }

    /// Has every judge expect the slips that the table's columns have on average. One column alone shows too few to tell.
    pub(in crate::audit) fn pool_slips(&mut self) {
        /// A column with a greater share has a fault of its own, which says nothing of the others.
        const MOST_POOLED: f64 = 0.03;
        let shares = (0..self.checkers.len())
            .filter_map(|column| Some((self.judge(column)?.slip_share().min(MOST_POOLED), 1.0)));
        let share = quasinorm_stats::weighted_mean(shares);
        for checker in self.checkers.iter_mut().flatten() {
            if let Model::Numbers(own) = &mut checker.model {
                own.judge = own.judge.clone().expecting_slips(share);
            }
        }
    }
}

impl<'a> Checker<'a> {
    /// The view's `columns` have no gross errors. Only a column of numbers has been `screened`.
    pub(in crate::audit) fn train(
        sheet: &Sheet,
        column: usize,
        (view, columns): (View<'a>, Columns),
        screened: Option<&Screened>,
        report: &Reporter<'_>,
    ) -> Result<Self> {
        let dataset = sheet.dataset(column, view.inputs(&columns, sheet.rows()))?;
        let (model, trained) = match screened {
            Some(screened) => Numbers::train(sheet, column, &view, dataset, screened, report)
                .map(|(own, trained)| (Model::Numbers(own.into()), trained)),
            None => Classes::train(sheet, column, &view, dataset, report)
                .map(|(own, trained)| (Model::Classes(own.into()), trained)),
        }?;
        Ok(Self { view, model, trained })
    }

    fn answer(&self, sheet: &Sheet, questions: &[&Question]) -> Result<Vec<Answer>> {
        let (column, rows) =
            (questions[0].column, Vec::from_iter(questions.iter().map(|own| own.row)));
        let columns = self.view.columns(sheet, &rows, |place, column| {
            let change = questions[place].changes.iter().find(|change| change.0 == column);
            change.map_or(sheet.cells(column)[rows[place]], |change| change.1)
        });
        let (inputs, labels) = (
            self.view.inputs(&columns, rows.len()),
            quasinorm_stats::pick(sheet.cells(column), &rows),
        );
        let mut answers = match &self.model {
            Model::Numbers(own) => {
                let circumstances = |&row: &usize| {
                    let place = self.trained.odd_rows.binary_search_by_key(&row, |own| own.0);
                    place.map(|place| self.trained.odd_rows[place].1).unwrap_or_default()
                };
                let predictions = own.predict(&self.trained.folds, inputs, &rows)?;
                own.answers(
                    inputs,
                    &predictions,
                    labels.into_iter().zip(rows.iter().map(circumstances)),
                )
            }
            Model::Classes(own) => {
                own.answers(&own.shares(&self.trained.folds, inputs, &rows)?, &labels)?
            }
        };
        for (answer, &row) in answers.iter_mut().zip(&rows) {
            if let Some(is_wrong) = sheet.is_found_wrong(column, row) {
                answer.verdict = answer.verdict.decided(is_wrong);
            }
        }
        Ok(answers)
    }
}
