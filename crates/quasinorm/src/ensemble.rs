//! Trained networks, and their weighted mean.

use fnn_model::{Activation, Matrix, Network};
use rayon::prelude::*;

use crate::features::Features;
use crate::scaling::Inputs;
use crate::{Error, Solver};

/// A network with one output, and its parameters.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Member {
    pub(crate) hidden: Vec<usize>,
    pub(crate) activation: Activation,
    pub(crate) network: Network,
    pub(crate) parameters: Vec<f64>,
}

impl Member {
    /// A member whose parameters are all 0.
    pub(crate) fn new(
        inputs: usize,
        hidden: &[usize],
        activation: Activation,
    ) -> Result<Self, Error> {
        let network = Network::new(&[&[inputs], hidden, &[1]].concat())?.activation(activation);
        Ok(Self {
            hidden: hidden.to_vec(),
            activation,
            parameters: vec![0.0; network.parameter_count()],
            network,
        })
    }

    /// A random start. One without hidden units needs no randomness, and starts flat.
    pub(crate) fn seeded(mut self, seed: u64) -> Self {
        if !self.hidden.is_empty() {
            self.parameters = self.network.initial_parameters(seed);
        }
        self
    }

    pub(crate) fn view<'a>(&self, features: &'a [f64]) -> Result<Matrix<'a>, Error> {
        let width = self.network.inputs();
        Ok(Matrix::row_major(features, features.len() / width, width)?)
    }

    pub(crate) fn predict(&self, features: &[f64]) -> Result<Vec<f64>, Error> {
        Ok(self.network.predict(&self.parameters, self.view(features)?)?)
    }
}

/// Networks that share their features, and count alike.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Family {
    pub(crate) features: Features,
    pub(crate) solver: Solver,
    /// Never empty.
    pub(crate) members: Vec<Member>,
}

/// Rows that are encoded at a time.
const CHUNK: usize = 1024;

/// Joins `compute(chunk)` over chunks of `rows`, in parallel if there are several.
pub(crate) fn by_chunks(
    rows: &[usize],
    compute: impl Fn(&[usize]) -> Result<Vec<f64>, Error> + Send + Sync,
) -> Result<Vec<f64>, Error> {
    if rows.len() <= CHUNK {
        return compute(rows);
    }
    Ok(rows.par_chunks(CHUNK).map(compute).collect::<Result<Vec<_>, _>>()?.concat())
}

impl Family {
    /// The mean of the members, in standardised units.
    pub(crate) fn predict(&self, inputs: Inputs<'_>, rows: &[usize]) -> Result<Vec<f64>, Error> {
        by_chunks(rows, |rows| {
            let (features, share) =
                (self.features.encode(inputs, rows), 1.0 / self.members.len() as f64);
            mix(
                rows.len(),
                self.members.iter().map(|member| Ok((share, member.predict(&features)?))),
            )
        })
    }
}

/// The weighted sum of lists of `length` predictions.
pub(crate) fn mix<P: AsRef<[f64]>>(
    length: usize,
    parts: impl Iterator<Item = Result<(f64, P), Error>>,
) -> Result<Vec<f64>, Error> {
    let mut sums = vec![0.0; length];
    for part in parts {
        let (share, predictions) = part?;
        sums.iter_mut()
            .zip(predictions.as_ref())
            .for_each(|(sum, prediction)| *sum += share * prediction);
    }
    Ok(sums)
}
