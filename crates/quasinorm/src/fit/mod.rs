//! From checked data to a fit. `fit_target` is the whole recipe.

mod conclusion;
mod dependence;
mod entry;
mod importance;
mod problem;
mod search;
mod shift;
mod survey;

pub(crate) use entry::{fit_frame, fit_matrix};
pub(crate) use problem::Problem;

use crate::families::Phase;
use crate::model::Target;
use crate::{Diagnosis, Error};
use search::Search;
use survey::Survey;

/// Fits one target.
fn fit_target(problem: &Problem<'_>) -> Result<(Target, Diagnosis), Error> {
    // Quick trees on the labels' ranks, which no scale and no outlier can mislead, show which
    // inputs matter, and which shared labels are placeholders.
    let survey = Survey::take(problem)?;

    // Cheap families scout for the wrong labels. They start again if ratios suit the labels better.
    let mut search = Search::new(problem, &survey, survey.linear_scale(problem)?)?;
    search.train(Phase::Scouting)?;
    if let Some(log_scale) = search.better_scale()? {
        search = Search::new(problem, &survey, log_scale)?;
        search.train(Phase::Scouting)?;
    }

    // Unless one of them is all but exact, every family is cross-validated on the rows that look
    // sound. After each, the candidates are blended, and the blend judges the rows again.
    if !search.is_exact() {
        search.train(Phase::Main)?;
        for number in 1..problem.budget.adam_rounds {
            search.train(Phase::Refining(number))?;
        }
    }

    // The blend's families train on all the rows. Its held-out predictions give every reported figure.
    conclusion::conclude(search)
}
