//! The parts of the manual that take minutes: the study of the exponent, the controls, and the other readings.

use std::path::PathBuf;

use anyhow::Result;

use super::page::{figure, splice};
use super::run_named;
use crate::chart;
use crate::outcome::DEFAULT_RUN;
use crate::report;
use crate::sweep::{Results, Sweep};

/// p = 1 comes first, and so is the baseline.
const EXPONENTS: &str = "stages.2.loss.p=1,0.1,0.25,0.5,0.75,1.5,2";
const WRONG_SHARES: &str = "data.corrupted_share=0,0.15,0.3,0.45";
/// The checks on the study compare one quasinorm with the baseline.
const TWO_EXPONENTS: &str = "stages.2.loss.p=1,0.5";
const THESIS_START: &str = "stages.1.loss.p=2";
/// 3,000, 30,000 and 100,000 iterations.
const BUDGETS: &str = "reading.differentiated_rows=2400000,24000000,80000000";
const HALVINGS: &str = "reading.max_halvings=5,10,None";

fn sweep(name: &str, vary: &[&str], replicates: usize) -> Result<Results> {
    let vary: Vec<String> = vary.iter().map(|&field| field.into()).collect();
    Sweep::new(&[name.into()], &vary, replicates)?.run(DEFAULT_RUN.0, &|| {})
}

/// The files of the study of the exponent, with what they should hold.
pub fn exponent() -> Result<Vec<(PathBuf, String)>> {
    let proximal = sweep("converged-prox", &[EXPONENTS, WRONG_SHARES], 1)?;
    let frank_wolfe = sweep("converged-fw", &[EXPONENTS, WRONG_SHARES], 1)?;
    let thesis_start = sweep("converged-prox", &[TWO_EXPONENTS, WRONG_SHARES, THESIS_START], 1)?;
    let budgets = sweep("converged-fw", &[TWO_EXPONENTS, BUDGETS], 1)?;

    let mut charts = Vec::from(proximal.charts("Proximal point method: test error"));
    charts.extend(frank_wolfe.charts("Frank-Wolfe: test error"));
    let by_share = "p, by share of wrong labels";
    let exponents = [
        ("proximal", proximal.cross_table(by_share)),
        ("thesis start", thesis_start.cross_table(by_share)),
        ("frank-wolfe", frank_wolfe.cross_table(by_share)),
        ("budgets", budgets.cross_table("p, by differentiated rows")),
    ];
    Ok(vec![figure("exponent", chart::draw(&charts)?), splice("exponent", &exponents)?])
}

/// The page with the controls and the other readings, with what it should hold.
pub fn controls() -> Result<Vec<(PathBuf, String)>> {
    let controls = run_named(&["prox", "fw", "controls"], DEFAULT_RUN.1)?;
    let evidence = [
        ("controls", report::tallies(&controls)),
        ("proximal readings", sweep("prox", &[HALVINGS], DEFAULT_RUN.1)?.evidence()),
        ("frank-wolfe readings", sweep("fw", &[HALVINGS], DEFAULT_RUN.1)?.evidence()),
    ];
    Ok(vec![splice("reproduction", &evidence)?])
}
