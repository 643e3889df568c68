//! Other figures of a row's sound labels than their median: their mean, any quantile, and the
//! probability of each class.

use fnn_model::Matrix;
use quasinorm_table::Frame;
use solver_core::driver::require;

use crate::error::Error;
use crate::model::Model;
use crate::model::rows::{Ready, Rows};

impl Model {
    /// The mean of each row's sound labels. Unlike the medians of [`predict`](Self::predict), means
    /// add up to a total. A model from a file of version 1 or 2 has none.
    pub fn predict_mean(&self, inputs: Matrix<'_>) -> Result<Vec<f64>, Error> {
        self.means(Rows::Matrix(inputs))
    }

    /// As [`predict_mean`](Self::predict_mean), for a frame.
    pub fn predict_frame_mean(&self, inputs: &Frame) -> Result<Vec<f64>, Error> {
        self.means(Rows::Frame(inputs))
    }

    /// The value that this `share` of each row's sound labels stay below, strictly between 0 and 1.
    /// A model from a version 1 file has none.
    pub fn predict_quantile(&self, inputs: Matrix<'_>, share: f64) -> Result<Vec<f64>, Error> {
        self.quantiles(Rows::Matrix(inputs), share)
    }

    /// As [`predict_quantile`](Self::predict_quantile), for a frame.
    pub fn predict_frame_quantile(&self, inputs: &Frame, share: f64) -> Result<Vec<f64>, Error> {
        self.quantiles(Rows::Frame(inputs), share)
    }

    /// For each target, the probability of each of its [classes](Self::classes), one row after another. A target of
    /// numbers has none. They are for the row's true class, whatever its label may say.
    pub fn predict_frame_probabilities(&self, inputs: &Frame) -> Result<Vec<Vec<f64>>, Error> {
        self.by_target(Rows::Frame(inputs), |_, ready| match ready {
            Ready::Classes(classes, inputs) => classes.probabilities(inputs),
            Ready::Version1(_) | Ready::Numbers(..) => Ok(Vec::new()),
        })
    }

    fn means(&self, rows: Rows<'_>) -> Result<Vec<f64>, Error> {
        let lacking = || Error::OldModel { lacks: "means" };
        self.for_each_target(rows, |_, ready| match ready {
            Ready::Version1(_) => Err(lacking()),
            Ready::Classes(_, inputs) => Ok(vec![f64::NAN; inputs.rows]),
            Ready::Numbers(voters) => {
                voters.by_kind(|batch| batch.judge.means(&batch.expect()).ok_or_else(lacking))
            }
        })
    }

    fn quantiles(&self, rows: Rows<'_>, share: f64) -> Result<Vec<f64>, Error> {
        require::fraction("the quantile", share)?;
        self.for_each_target(rows, |_, ready| match ready {
            Ready::Version1(_) => Err(Error::OldModel { lacks: "quantiles" }),
            Ready::Classes(_, inputs) => Ok(vec![f64::NAN; inputs.rows]),
            Ready::Numbers(voters) => voters.each(|judge, row| judge.quantile(row, share)),
        })
    }
}
