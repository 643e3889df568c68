//! The generated parts of the manual.

mod convergence;
mod page;
pub mod studies;
mod thesis;

use std::path::PathBuf;

use anyhow::Result;

use crate::chart::{self, Chart, Mark};
use crate::experiment::select;
use crate::outcome::{DEFAULT_RUN, Outcome, run};
use crate::report::{self, evidence};
use page::{figure, splice};

/// Each generated file with what it should hold, given the eleven `outcomes` of the default run.
pub fn generate(outcomes: &[Outcome]) -> Result<Vec<(PathBuf, String)>> {
    let mut figures = thesis::figures()?;
    figures.extend(convergence::figures()?);
    figures.push(("reproduction", reproduction(outcomes)?));
    let mut files: Vec<_> = figures.into_iter().map(|(name, svg)| figure(name, svg)).collect();

    let unchosen = run_named(&["unchosen"], 1)?;
    let parts = [
        ("tables", report::tables(outcomes, false)),
        ("times", evidence::times(outcomes)),
        ("unchosen", report::medians(&unchosen)),
    ];
    files.push(splice("reproduction", &parts)?);
    Ok(files)
}

/// The outcomes of the experiments that `names` stand for, at the default seed.
fn run_named(names: &[&str], replicates: usize) -> Result<Vec<Outcome>> {
    let names: Vec<String> = names.iter().map(|&name| name.into()).collect();
    select(&names)?.iter().map(|one| run(one, DEFAULT_RUN.0, replicates, &|| {})).collect()
}

fn reproduction(outcomes: &[Outcome]) -> Result<String> {
    let titles = [
        "Residual after p = 2",
        "Residual after p = 0.75",
        "Change, mean %",
        "Change, standard deviation %",
    ];
    let charts = titles.iter().enumerate().map(|(index, title)| {
        let cells = || {
            outcomes.iter().enumerate().map(|(place, outcome)| (place as f64, outcome.cells[index]))
        };
        let name = |name| if index == 0 { name } else { "" };
        Chart::new(title, "", "")
            .categories(outcomes.iter().map(|outcome| outcome.id().to_owned()).collect())
            .add(
                name("our 95% band"),
                Mark::Bars,
                cells().flat_map(|(x, cell)| [(x, cell.low), (x, cell.high)]),
            )
            .add(
                name("published"),
                Mark::Crosses,
                cells().filter_map(|(x, cell)| Some((x, cell.published?))),
            )
            .add(name("our median"), Mark::Dots, cells().map(|(x, cell)| (x, cell.value)))
    });
    chart::draw(&charts.collect::<Vec<_>>())
}
