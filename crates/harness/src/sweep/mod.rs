//! Experiments under every combination of some settings, on the same problems.

mod grid;
mod results;

use anyhow::{Context, Result, ensure};

use crate::experiment::Experiment;
use crate::file::Draft;
use crate::outcome;
use crate::setup::Tables;
use grid::Grid;
pub use results::Results;

/// The most problems in one sweep. The thesis's take about a quarter of an hour on two cores.
const MAX_PROBLEMS: usize = 1_000_000;

/// A sweep whose settings have all been checked.
#[derive(Clone, Debug)]
pub struct Sweep {
    grid: Grid,
    /// All the settings of one experiment, and then those of the next.
    experiments: Vec<Experiment>,
    replicates: usize,
}

impl Sweep {
    /// The experiments that `names` stand for, under each `FIELD=V1,V2,…` of `vary`.
    pub fn new(names: &[String], vary: &[String], replicates: usize) -> Result<Self> {
        let (grid, mut tables) = (Grid::parse(vary)?, Tables::default());
        let drafts = Draft::select(names)?;
        let mut problems = 0.0;
        for draft in &drafts {
            let count = Experiment::check(draft, &mut tables)?.problems();
            problems += (count * grid.len()) as f64 * replicates as f64;
        }
        ensure!(
            problems <= MAX_PROBLEMS as f64,
            "the sweep has {problems} problems, but the limit is {MAX_PROBLEMS}; give fewer values or replicates"
        );

        let mut experiments = Vec::new();
        for draft in &drafts {
            for index in 0..grid.len() {
                let mut edited = draft.clone();
                for (field, value) in grid.fields.iter().zip(grid.setting(index)) {
                    edited.edit(field, value)?;
                }
                let setting = || {
                    let pairs = grid.fields.iter().zip(grid.labels(index));
                    let pairs: Vec<_> =
                        pairs.map(|(field, value)| format!("{field}={value:.60}")).collect();
                    let name = draft.path.file_name().unwrap_or_default().display();
                    format!("{name} with {}", pairs.join(" "))
                };
                experiments.push(Experiment::new(&edited, &mut tables).with_context(setting)?);
            }
        }
        Ok(Self { grid, experiments, replicates })
    }

    /// One for each setting of each experiment.
    pub fn experiments(&self) -> &[Experiment] {
        &self.experiments
    }

    /// Runs on rayon's current pool, and calls `tick` after each problem.
    pub fn run(&self, seed: u64, tick: &(dyn Fn() + Sync)) -> Result<Results> {
        let run = |experiment| outcome::run(experiment, seed, self.replicates, tick);
        let outcomes = self.experiments.iter().map(run).collect::<Result<_>>()?;
        Ok(Results::new(self.grid.clone(), outcomes))
    }
}
