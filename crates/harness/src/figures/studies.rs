//! The parts of the manual that take minutes: the study of the exponent, and the other readings.

use std::path::PathBuf;

use anyhow::Result;

use super::page::{figure, splice};
use crate::chart;
use crate::outcome::DEFAULT_RUN;
use crate::sweep::Sweep;

/// p = 1 comes first, and so is the baseline.
const EXPONENTS: &str = "stages.2.loss.p=1,0.1,0.25,0.5,0.75,1.5,2";
const WRONG_SHARES: &str = "data.corrupted_share=0,0.15,0.3,0.45";
const HALVINGS: &str = "reading.max_halvings=5,10,None";

/// Runs the sweeps, and gives each of their files with what it should hold.
pub fn generate() -> Result<Vec<(PathBuf, String)>> {
    let (seed, replicates) = DEFAULT_RUN;
    let by_exponent = |id: &str| Sweep::new(&[id.into()], &[EXPONENTS.into(), WRONG_SHARES.into()], 1)?.run(seed, &|| {});
    let by_halvings = |id: &str| Sweep::new(&[id.into()], &[HALVINGS.into()], replicates)?.run(seed, &|| {});

    let (proximal, frank_wolfe) = (by_exponent("converged-prox")?, by_exponent("converged-fw")?);
        let mut charts = Vec::from(proximal.charts("Proximal point method: test error"));
        charts.extend(frank_wolfe.charts("Frank-Wolfe: test error"));
        let corner = "p, by share of wrong labels";
        let exponents = [
            ("proximal", proximal.cross_table(corner)),
            ("frank-wolfe", frank_wolfe.cross_table(corner)),
        ];
        let readings = [
            ("proximal readings", by_halvings("prox")?.evidence()),
            ("frank-wolfe readings", by_halvings("fw")?.evidence()),
        ];
        Ok(vec![
            figure("exponent", chart::draw(&charts)?),
            splice("exponent", &exponents)?,
            splice("reproduction", &readings)?,
])
}
