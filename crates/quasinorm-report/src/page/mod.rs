//! The HTML report. A user's text reaches the page, and its plots, only through the templates,
//! which escape it.

pub(crate) mod audit;
mod axis;
mod confusions;
mod dates;
mod dependence;
mod effects;
mod plot;
mod rows;
mod suspects;
mod ticks;
mod timeline;

use std::ffi::OsStr;
use std::path::Path;

use askama::Template;

use crate::summary::{Line, MOST_SUSPECTS, Summary};
use crate::text::{accuracy, rounded, separated};
use crate::{Audience, Error};
use confusions::Confusions;
use plot::Plot;
use quasinorm_table::message::{MOST_CHARACTERS, Message, shortened};
use rows::Rows;
use suspects::Suspects;

type Result<T> = std::result::Result<T, Error>;

/// These keep the page under 2 MB, and short enough to read, however large the table.
const MOST_TARGETS: usize = 4;
const MOST_IMPORTANCES: usize = 10;
const MOST_TERMS: usize = 20;
const MOST_SOURCE_CHARACTERS: usize = 300;
const MOST_RECIPE_CHARACTERS: usize = 20_000;

#[derive(Template)]
#[template(path = "report.html")]
struct Page {
    origin: Origin,
    targets: Vec<Section>,
    omitted_targets: usize,
    notes: Vec<Message>,
    table: Vec<Line>,
    routine_notes: Vec<Message>,

    audience: Audience,
}

/// Where a page came from.
struct Origin {
    /// The table's name, without and with its folders.
    file: String,
    source: String,
    recipe: String,
    version: &'static str,
    seed: u64,
}

impl Origin {
    fn new(source: &str, recipe: &str, seed: u64) -> Self {
        // A recipe may be code, so its line breaks are kept.
        let recipe = match recipe.char_indices().nth(MOST_RECIPE_CHARACTERS) {
            Some((end, _)) => format!("{}…", &recipe[..end]),
            None => recipe.into(),
        };
        let file = Path::new(source).file_name().and_then(OsStr::to_str).unwrap_or(source);
        let [file, source] = [file, source].map(|name| shortened(name, MOST_SOURCE_CHARACTERS));
        Self { file, source, recipe, version: env!("CARGO_PKG_VERSION"), seed }
    }
}

/// All that is said of one target.
struct Section {
    name: String,
    wrong_rows: Vec<Line>,
    suspects: Suspects,
    over_time: Vec<Figure>,
    importances: Vec<Importance>,
    omitted_inputs: usize,
    formula: Vec<Line>,
    effects: Vec<Figure>,
    errors: Vec<Line>,
    /// Numbers have the first, and classes the second.
    checks: Vec<Figure>,
    confusions: Option<Confusions>,
    method: Vec<Line>,
    /// Each model that was tried, with its error.
    stages: Vec<(String, String)>,
}

struct Importance {
    input: String,
    rise: String,
    /// Its bar's length, as a percentage of the longest.
    length: f64,
}

struct Figure {
    title: Message,
    plot: Plot,
    caption: String,
}

fn section(summary: &Summary<'_>, target: usize) -> Result<Section> {
    let rows = Rows::of(summary, target);
    let importances = importances(summary, target);
    let stages = summary.fit.targets[target].stages.iter();
    let confusions = Confusions::of(summary, target);
    let (effects, checks, error): (_, _, fn(f64) -> String) = match confusions {
        Some(_) => (Vec::new(), Vec::new(), accuracy),
        None => {
            let checks = vec![rows.label_against_prediction(), rows.residuals()];
            (effects::figures(summary, target, &rows)?, checks, rounded)
        }
    };
    Ok(Section {
        name: shortened(&summary.schema.targets[target], MOST_CHARACTERS),
        wrong_rows: summary.wrong_row_lines(target),
        suspects: Suspects::of(summary, target, &rows.labels),
        over_time: summary
            .time_column()
            .map(|column| timeline::figures(summary, target, &rows, column))
            .unwrap_or_default(),
        omitted_inputs: summary.schema.inputs.len() - importances.len(),
        importances,
        formula: summary.formula_lines(target, MOST_TERMS),
        effects,
        errors: summary.error_lines(target),
        checks,
        confusions,
        method: summary.method_lines(target, false),
        stages: stages.map(|stage| (stage.name.clone(), separated(&error(stage.error)))).collect(),
    })
}

fn importances(summary: &Summary<'_>, target: usize) -> Vec<Importance> {
    let inputs = summary.main_inputs(target, MOST_IMPORTANCES);
    let bars = inputs.iter().map(|&(column, rise)| Importance {
        input: shortened(&column.name, MOST_CHARACTERS),
        rise: separated(&rounded(rise)),
        length: 100.0 * (rise / inputs[0].1),
    });
    bars.collect()
}

pub(crate) fn page(summary: &Summary<'_>, recipe: &str, seed: u64) -> Result<String> {
    let count = summary.fit.targets.len();
    let sections = (0..count.min(MOST_TARGETS)).map(|target| section(summary, target));
    let page = Page {
        origin: Origin::new(summary.source, recipe, seed),
        targets: sections.collect::<Result<_>>()?,
        omitted_targets: count.saturating_sub(MOST_TARGETS),
        notes: summary.notes.one_of_each_kind(),
        table: summary.table_lines(true),
        routine_notes: summary.notes.routine(),

        audience: summary.audience,
    };
    page.render().map_err(|error| Error::Drawing(error.to_string()))
}
