//! The generated parts of the manual.

mod convergence;
mod thesis;

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::chart::{self, Chart, Mark};
use crate::experiment::select;
use crate::outcome::{DEFAULT_RUN, Outcome, run};
use crate::published::root;
use crate::report;

/// Each generated file with what it should hold, given the eleven `outcomes` of the default run.
pub fn generate(outcomes: &[Outcome]) -> Result<Vec<(PathBuf, String)>> {
    let mut figures = thesis::figures()?;
    figures.extend(convergence::figures()?);
    figures.push(("reproduction", reproduction(outcomes)?));
    let mut files: Vec<_> = figures
        .into_iter()
        .map(|(name, svg)| (root().join(format!("docs/figures/{name}.svg")), svg))
        .collect();

    let unchosen = select(&["unchosen".into()])?;
    let unchosen: Vec<Outcome> = unchosen
        .iter()
        .map(|experiment| run(experiment, DEFAULT_RUN.0, 1, &|| {}))
        .collect::<Result<_>>()?;
    let path = root().join("docs/reproduction.md");
    let page = std::fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    let page = splice(&page, "tables", &report::tables(outcomes, false))?;
    files.push((path, splice(&page, "unchosen", &report::medians(&unchosen))?));
    Ok(files)
}

/// Replaces what stands between the markers of a generated part.
fn splice(page: &str, name: &str, part: &str) -> Result<String> {
    let (open, close) = (format!("<!-- generated: {name} -->\n"), "<!-- end -->");
    let (before, rest) =
        page.split_once(&open).with_context(|| format!("the page lacks `{}`", open.trim()))?;
    let (_, after) = rest.split_once(close).with_context(|| format!("the page lacks `{close}`"))?;
    Ok(format!("{before}{open}\n{part}\n{close}{after}"))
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
