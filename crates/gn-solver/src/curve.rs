//! A model and data in, parameters and their errors out.

use quasinorm_loss::Loss;
use solver_core::driver::require;
use solver_core::driver::vector::add_scaled;
use solver_core::{Error, Evaluations, Failure, IntoValue, Residuals, residuals_from_values};

use crate::{Covariance, GaussNewton};

/// A fitted curve.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurveFit {
    /// The solution.
    pub parameters: Vec<f64>,
    /// Their standard errors, and which of them the data do not determine.
    pub covariance: Covariance,
    /// The model less the label, for each row.
    pub residuals: Vec<f64>,
    /// The weight that the loss gave each row: 1 up to the median size of a residual, and towards 0
    /// for an outlier. A row that the caller gave no weight has 0.
    pub weights: Vec<f64>,
    /// The minimised objective.
    pub value: f64,
    /// The passes over the data. Each Jacobian calls the model at least twice for each row and parameter.
    pub evaluations: Evaluations,
}

impl<L: Loss + Clone> GaussNewton<L> {
    /// Fits `model(input, parameters)` to the labels, with derivatives by finite differences.
    ///
    /// The model returns an `f64`, or a `Result` whose error ends the fit. It is never called outside
    /// the bounds. A run that does not converge is [`Error::NotConverged`], with the point that it reached.
    pub fn curve_fit<X, V: IntoValue>(
        &self,
        mut model: impl FnMut(&X, &[f64]) -> V,
        inputs: &[X],
        labels: &[f64],
        start: impl Into<Vec<f64>>,
    ) -> Result<CurveFit, Error> {
        let start = start.into();
        require::length("the list of labels", labels.len(), inputs.len())?;
        for (row, &label) in labels.iter().enumerate() {
            let is_ignored =
                self.weights.as_ref().is_some_and(|weights| weights.get(row) == Some(&0.0));
            let rule = "finite; leave its row out, or give it the weight 0";
            require::that("a label", label, label.is_finite() || is_ignored, rule)?;
        }
        let bounds = self.bounds_around(&start)?;
        let model = residuals_from_values(start.len(), labels.len(), |parameters, row| {
            let is_inside = parameters
                .iter()
                .zip(&bounds)
                .all(|(u, (lower, upper))| (lower..=upper).contains(&u));
            Output(if is_inside {
                model(&inputs[row], parameters).into_value()
            } else {
                Ok(f64::NAN)
            })
        });
        let mut source = Misfit { model, labels };
        let solution = require::converged(self.minimize(&mut source, start)?)?;
        let (covariance, rows) = self.assess(&mut source, &solution.point)?;
        Ok(CurveFit {
            parameters: solution.point,
            covariance,
            residuals: rows.residuals,
            weights: rows.weights,
            value: solution.value,
            evaluations: solution.evaluations,
        })
    }
}

/// Passes the model's failure on as it is.
struct Output(Result<f64, Failure>);

impl IntoValue for Output {
    fn into_value(self) -> Result<f64, Failure> {
        self.0
    }
}

/// The labels are taken off after the differences, which a wild one would drown.
struct Misfit<'a, M> {
    model: M,
    labels: &'a [f64],
}

impl<M: Residuals> Residuals for Misfit<'_, M> {
    fn dimension(&self) -> usize {
        self.model.dimension()
    }

    fn count(&self) -> usize {
        self.model.count()
    }

    fn residuals(&mut self, point: &[f64], first: usize, residuals: &mut [f64]) {
        self.model.residuals(point, first, residuals);
        add_scaled(residuals, -1.0, &self.labels[first..]);
    }

    fn jacobian(
        &mut self,
        point: &[f64],
        first: usize,
        residuals: &mut [f64],
        jacobian: &mut [f64],
    ) {
        self.model.jacobian(point, first, residuals, jacobian);
        add_scaled(residuals, -1.0, &self.labels[first..]);
    }

    fn take_failure(&mut self) -> Option<Failure> {
        self.model.take_failure()
    }
}
