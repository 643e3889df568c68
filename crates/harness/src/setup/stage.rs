//! One stage of training: a loss, a solver and a budget.

use std::fmt::Debug;
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::{Context, Result};
use data_gen::Dataset;
use fnn_model::{Huber, Loss, Quasinorm, ScaledQuasinorm, Squared, Tukey};
use fnn_model::{Network, NetworkResiduals, Risk, Sampling};
use gn_solver::GaussNewton;
use solver_core::sets::{LinearOracle, Membership};
use solver_core::{Armijo, Error, FailedSearch, Iteration, Solution, Stop};

use super::checks::within;
use super::objective::ReadRisk;
use super::region::Region;
use super::solver::Solver;
use crate::file::settings::{self, BatchUse, Reading, Settings};

/// A stage's budget, in passes over the training rows, unless the file gives one.
const PASSES: usize = 1000;
const MAX_DIFFERENTIATED_ROWS: usize = 1_000_000_000;

trait AnyLoss: Loss + Debug {}
impl<L: Loss + Debug> AnyLoss for L {}

#[derive(Clone, Debug)]
pub(crate) struct Stage {
    /// The loss, in words.
    pub(crate) name: String,
    /// The rows behind one value, and behind one gradient.
    pub(crate) value_rows: usize,
    pub(crate) batch: usize,
    loss: Arc<dyn AnyLoss>,
    solver: Solver,
    region: Option<Region>,
    reading: Reading,
}

impl Stage {
    /// The stage at `index` of the file, for `rows` training rows and `dimension` parameters.
    pub(crate) fn new(
        file: &Settings,
        index: usize,
        rows: usize,
        dimension: usize,
    ) -> Result<Self> {
        let (own, Settings { training, reading, .. }) = (&file.stages[index], file);
        let path = format!("stages.{}", index + 1);
        let field = |is_own: bool, section: &str, name: &str| {
            format!("{}.{name}", if is_own { &path } else { section })
        };
        let settings = own.solver.unwrap_or(file.solver);

        let batch = own.batch.or(training.batch).unwrap_or(rows);
        within(&field(own.batch.is_some(), "training", "batch"), batch, 1, rows)?;
        let batch =
            if matches!(settings, settings::Solver::GaussNewton { .. }) { rows } else { batch };
        let budget = own.differentiated_rows.or(reading.differentiated_rows);
        if let Some(budget) = budget {
            let name = field(own.differentiated_rows.is_some(), "reading", "differentiated_rows");
            within(&name, budget, 0, MAX_DIFFERENTIATED_ROWS)?;
        }
        let stop = stop(file)?.max_gradients(budget.unwrap_or(PASSES * rows).div_ceil(batch));

        let mut built = Solver::new(settings, search(file)?, stop, dimension);
        if own.solver.is_some() {
            built = built.context(path.clone());
        }
        let (solver, region) = built?;
        Quasinorm::new(2.0)?.smoothing(training.smoothing).context("training.smoothing")?;
        Ok(Self {
            name: own.loss.to_string(),
            value_rows: if reading.batch_use == BatchUse::Gradients { rows } else { batch },
            batch,
            loss: loss(own.loss, training.smoothing).context(format!("{path}.loss"))?,
            solver,
            region,
            reading: *reading,
        })
    }

    /// The solver's name.
    pub(crate) fn family(&self) -> &'static str {
        self.solver.family()
    }

    /// The set to which the solver keeps.
    pub(crate) fn set(&self) -> Option<&impl LinearOracle> {
        self.region.as_ref()
    }

    /// Brings a point into the set. One that an earlier stage has trained moves only if it must.
    pub(crate) fn admit(&self, point: &mut [f64], is_trained: bool) {
        if let Some(region) = &self.region
            && !(is_trained && region.contains(point))
        {
            region.admit(point);
        }
    }

    /// The loss on all the rows.
    pub(crate) fn risk<'a>(
        &'a self,
        student: &'a Network,
        train: &'a Dataset,
    ) -> Result<Risk<'a>, Error> {
        Risk::new(student, train.inputs(), train.labels(), &*self.loss)
    }

    pub(crate) fn minimize(
        &self,
        student: &Network,
        train: &Dataset,
        start: &[f64],
        batch_seed: u64,
        observer: &mut dyn FnMut(&Iteration<'_>) -> ControlFlow<()>,
    ) -> Result<Solution, Error> {
        let risk = &mut ReadRisk::new(&self.reading, || {
            self.risk(student, train)?.minibatch(self.batch, Sampling::Independent, batch_seed)
        })?;
        match &self.solver {
            Solver::Proximal(solver) => solver.minimize_observed(risk, start, observer),
            Solver::ProximalLbfgs(solver) => solver.minimize_observed(risk, start, observer),
            Solver::FrankWolfe(solver) => solver.minimize_observed(risk, start, observer),
            Solver::Descent(solver) => solver.minimize_observed(risk, start, observer),
            Solver::Adam(solver) => solver.minimize_observed(risk, start, observer),
            &Solver::GaussNewton(damping, stop) => {
                let mut residuals = NetworkResiduals::new(student, train.inputs(), train.labels())?;
                let solver = GaussNewton::new(&*self.loss).damping(damping).stop(stop);
                solver.minimize_observed(&mut residuals, start, observer)
            }
        }
    }
}

fn loss(loss: settings::Loss, common_smoothing: f64) -> Result<Arc<dyn AnyLoss>> {
    Ok(match loss {
        settings::Loss::Quasinorm { p, smoothing } => {
            Arc::new(Quasinorm::new(p)?.smoothing(smoothing.unwrap_or(common_smoothing))?)
        }
        settings::Loss::ScaledQuasinorm { p, scale } => {
            Arc::new(ScaledQuasinorm::new(p)?.scale(scale)?)
        }
        settings::Loss::Squared => Arc::new(Squared),
        settings::Loss::Huber { scale } => Arc::new(Huber::new(scale)?),
        settings::Loss::Tukey { scale } => Arc::new(Tukey::new(scale)?),
    })
}

fn stop(Settings { training, reading, .. }: &Settings) -> Result<Stop> {
    Stop::default()
        .failed_search(match reading.failed_search {
            settings::FailedSearch::Continue => FailedSearch::Continue,
            settings::FailedSearch::Stop => FailedSearch::Stop,
        })
        .absolute_tolerance(training.tolerance)
        .context("training.tolerance")?
        .min_step(training.min_step)
        .context("training.min_step")?
        .min_gradient(training.min_gradient)
        .context("training.min_gradient")
}

fn search(Settings { training, reading, .. }: &Settings) -> Result<Armijo> {
    let search = Armijo::default()
        .sufficient_decrease(training.sufficient_decrease)
        .context("training.sufficient_decrease")?;
    Ok(match reading.max_halvings {
        Some(most) => search.max_halvings(within("reading.max_halvings", most, 0, 2000)?),
        None => search,
    })
}
