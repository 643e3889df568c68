//! The Rust peers. Each returns its point, and whether it claims success.

use argmin::core::{Error, Executor, Jacobian, Operator, State, TerminationReason};
use argmin::solver::gaussnewton::GaussNewtonLS;
use argmin::solver::linesearch::MoreThuenteLineSearch;
use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt};
use nalgebra::{DMatrix, DVector, Dyn, Owned};

use crate::problem::Problem;

/// Both peers may go on for longer than any run that succeeds.
const PATIENCE: usize = 1000;

/// argmin's line search has no limit of its own.
const MOST_PASSES: usize = 10_000;

struct Peer<'a> {
    problem: &'a Problem,
    point: DVector<f64>,
}

impl Peer<'_> {
    fn residuals_at(&self, point: &DVector<f64>) -> DVector<f64> {
        let mut residuals = DVector::zeros(self.problem.labels.len());
        self.problem.fill_residuals(point.as_slice(), 0, residuals.as_mut_slice());
        residuals
    }

    fn jacobian_at(&self, point: &DVector<f64>) -> DMatrix<f64> {
        let mut jacobian = DMatrix::zeros(self.problem.labels.len(), point.len());
        self.problem.fill_jacobian(point.as_slice(), 0, jacobian.as_mut_slice(), |_, _| {});
        jacobian
    }
}

impl LeastSquaresProblem<f64, Dyn, Dyn> for Peer<'_> {
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;
    type ParameterStorage = Owned<f64, Dyn>;

    fn set_params(&mut self, point: &DVector<f64>) {
        self.point.copy_from(point);
    }

    fn params(&self) -> DVector<f64> {
        self.point.clone()
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        Some(self.residuals_at(&self.point))
    }

    fn jacobian(&self) -> Option<DMatrix<f64>> {
        Some(self.jacobian_at(&self.point))
    }
}

pub(crate) fn levenberg_marquardt(
    problem: &Problem,
    start: &[f64],
    tolerance: f64,
) -> (Vec<f64>, bool) {
    let solver =
        LevenbergMarquardt::new().with_ftol(tolerance).with_xtol(tolerance).with_patience(PATIENCE);
    let (peer, report) =
        solver.minimize(Peer { problem, point: DVector::from_column_slice(start) });
    (peer.point.as_slice().to_vec(), report.termination.was_successful())
}

impl Operator for Peer<'_> {
    type Param = DVector<f64>;
    type Output = DVector<f64>;

    fn apply(&self, point: &DVector<f64>) -> Result<DVector<f64>, Error> {
        anyhow::ensure!(self.problem.passes[0].get() < MOST_PASSES, "the line search does not end");
        Ok(self.residuals_at(point))
    }
}

impl Jacobian for Peer<'_> {
    type Param = DVector<f64>;
    type Jacobian = DMatrix<f64>;

    fn jacobian(&self, point: &DVector<f64>) -> Result<DMatrix<f64>, Error> {
        Ok(self.jacobian_at(point))
    }
}

/// Gauss-Newton with a line search, which is its nearest method.
pub(crate) fn argmin(problem: &Problem, start: &[f64], tolerance: f64) -> (Vec<f64>, bool) {
    let run = || -> Result<(Vec<f64>, bool), Error> {
        let point = DVector::from_column_slice(start);
        let search = MoreThuenteLineSearch::new().with_bounds(0.0, 1.0)?;
        let solver = GaussNewtonLS::new(search).with_tolerance(tolerance)?;
        let executor = Executor::new(Peer { problem, point: point.clone() }, solver);
        let state =
            executor.configure(|state| state.param(point).max_iters(PATIENCE as u64)).run()?.state;
        let is_converged =
            state.get_termination_reason() == Some(&TerminationReason::SolverConverged);
        Ok((state.get_best_param().map_or(start, DVector::as_slice).to_vec(), is_converged))
    };
    run().unwrap_or((start.to_vec(), false))
}
