//! Trained members, and their mean prediction.

use std::ops::Range;

use fnn_model::{Activation, Matrix, Network};
use quasinorm_mlp::{Mlp, Rows};
use quasinorm_trees::Forest;
use rayon::prelude::*;

use super::{Binning, Design};
use crate::blend::mix;
use crate::prepare::Inputs;
use crate::{Error, Solver};

/// Members of one kind, which count alike. There is at least one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Ensemble {
    Constant(f64),
    Dense { solver: Solver, members: Vec<Dense> },
    Adam(Vec<AdamNetwork>),
    Trees { binning: Binning, forests: Vec<Forest> },
}

/// A network in double precision, with its features.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dense {
    pub(crate) design: Design,
    pub(crate) network: DenseNetwork,
}

/// A network with one output, and its parameters.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DenseNetwork {
    pub(crate) hidden: Vec<usize>,
    pub(crate) activation: Activation,
    pub(crate) shape: Network,
    pub(crate) parameters: Vec<f64>,
}

/// A network in single precision, with its plain features and its positions in the embeddings.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AdamNetwork {
    pub(crate) numbers: Design,
    pub(crate) positions: Design,
    pub(crate) network: Mlp,
}

impl DenseNetwork {
    /// A network whose parameters are all 0.
    pub(crate) fn new(
        inputs: usize,
        hidden: &[usize],
        activation: Activation,
    ) -> Result<Self, Error> {
        let shape = Network::new(&[&[inputs], hidden, &[1]].concat())?.activation(activation);
        Ok(Self {
            hidden: hidden.to_vec(),
            activation,
            parameters: vec![0.0; shape.parameter_count()],
            shape,
        })
    }

    /// A random start. One without hidden units needs no randomness, and starts flat.
    pub(crate) fn seeded(mut self, seed: u64) -> Self {
        if !self.hidden.is_empty() {
            self.parameters = self.shape.initial_parameters(seed);
        }
        self
    }

    /// Features that lie one after another, as a matrix.
    pub(crate) fn view<'a>(&self, columns: &'a [f64]) -> Result<Matrix<'a>, Error> {
        let width = self.shape.inputs();
        Ok(Matrix::column_major(columns, columns.len() / width, width)?)
    }

    pub(crate) fn predict(&self, columns: &[f64]) -> Result<Vec<f64>, Error> {
        Ok(self.shape.predict(&self.parameters, self.view(columns)?)?)
    }
}

impl AdamNetwork {
    fn predict(&self, inputs: Inputs<'_>, rows: &[usize]) -> Result<Vec<f64>, Error> {
        let numbers = self.numbers.single_rows(inputs, rows);
        let positions = self.positions.single_rows(inputs, rows);
        Ok(self.network.predict(Rows {
            count: rows.len(),
            numbers: &numbers,
            positions: &positions,
        })?)
    }
}

/// Rows that are encoded at a time.
const CHUNK_ROWS: usize = 2048;

impl Ensemble {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Constant(_) => 1,
            Self::Dense { members, .. } => members.len(),
            Self::Adam(members) => members.len(),
            Self::Trees { forests, .. } => forests.len(),
        }
    }

    /// Whether it is a constant, or linear in its features.
    pub(crate) fn is_linear(&self) -> bool {
        match self {
            Self::Constant(_) => true,
            Self::Dense { members, .. } => members[0].network.hidden.is_empty(),
            Self::Adam(_) | Self::Trees { .. } => false,
        }
    }

    /// Whether it is a constant, or a linear fit whose features this many rows determine well.
    pub(crate) fn is_simple(&self, rows: usize) -> bool {
        const ROWS_A_FEATURE: usize = 2;
        match self {
            Self::Dense { solver: Solver::GaussNewton, members } => {
                self.is_linear() && ROWS_A_FEATURE * members[0].design.width() <= rows
            }
            _ => matches!(self, Self::Constant(_)),
        }
    }

    /// Whether any of these members looks at any of the chosen inputs.
    pub(crate) fn uses(&self, members: Range<usize>, is_chosen: impl Fn(usize) -> bool) -> bool {
        let among = |design: &Design| design.0.iter().any(|feature| is_chosen(feature.input));
        members.into_iter().any(|member| match self {
            Self::Constant(_) => false,
            Self::Dense { members, .. } => among(&members[member].design),
            Self::Adam(members) => {
                among(&members[member].numbers) || among(&members[member].positions)
            }
            Self::Trees { binning, forests } => {
                let mut splits = forests[member].trees.iter().flat_map(|tree| tree.splits());
                splits.any(|split| is_chosen(binning.0[split.feature as usize].0))
            }
        })
    }

    /// The mean of all the members, in standardised units.
    pub(crate) fn predict(&self, inputs: Inputs<'_>, rows: &[usize]) -> Result<Vec<f64>, Error> {
        self.predict_by(0..self.len(), inputs, rows)
    }

    /// The mean of some of the members.
    pub(crate) fn predict_by(
        &self,
        members: Range<usize>,
        inputs: Inputs<'_>,
        rows: &[usize],
    ) -> Result<Vec<f64>, Error> {
        let predict_chunk = |rows: &[usize]| {
            let each = self.predict_each(members.clone(), inputs, rows)?;
            let share = 1.0 / members.len() as f64;
            Ok(mix(rows.len(), each.into_iter().map(|predictions| (share, predictions))))
        };
        if rows.len() <= CHUNK_ROWS {
            return predict_chunk(rows);
        }
        Ok(rows
            .par_chunks(CHUNK_ROWS)
            .map(predict_chunk)
            .collect::<Result<Vec<_>, Error>>()?
            .concat())
    }

    fn predict_each(
        &self,
        chosen: Range<usize>,
        inputs: Inputs<'_>,
        rows: &[usize],
    ) -> Result<Vec<Vec<f64>>, Error> {
        match self {
            Self::Constant(level) => Ok(vec![vec![*level; rows.len()]]),
            Self::Dense { members, .. } => {
                let predict =
                    |member: &Dense| member.network.predict(&member.design.columns(inputs, rows));
                members[chosen].iter().map(predict).collect()
            }
            Self::Adam(members) => {
                members[chosen].iter().map(|member| member.predict(inputs, rows)).collect()
            }
            Self::Trees { binning, forests } => {
                let bins = binning.bins(inputs, rows)?;
                forests[chosen].iter().map(|forest| Ok(forest.predict(&bins)?)).collect()
            }
        }
    }
}
