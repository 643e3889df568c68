//! The types that every version of the file shares. Their names and fields are frozen.

use serde::{Deserialize, Serialize};
use solver_core::driver::require;

use crate::Error;
use crate::families::DenseNetwork;

#[derive(Serialize, Deserialize)]
pub(super) struct Schema {
    inputs: Vec<(String, Encoding)>,
    targets: Vec<String>,
    missing: Vec<String>,
    unnamed_columns: Option<usize>,
}

#[derive(Serialize, Deserialize)]
enum Encoding {
    Number(f64),
    Date(f64),
    Categories(Vec<(String, f64)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Activation {
    Identity,
    Tanh,
    Softplus,
    Logistic,
    Relu,
}

/// What trained a network.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Solver {
    Auto,
    GaussNewton,
    Adam,
    Proximal,
    FrankWolfe,
}

/// The dependencies that define these enums are pinned, so none can gain a variant unseen.
const UNKNOWN: &str = "a fit uses only what the file can hold";

impl Schema {
    pub(super) fn save(schema: &crate::Schema) -> Self {
        let column = |column: &crate::Column| {
            let encoding = match column.encoding.clone() {
                crate::Encoding::Number(fill) => Encoding::Number(fill),
                crate::Encoding::Date(fill) => Encoding::Date(fill),
                crate::Encoding::Categories(shares) => Encoding::Categories(shares),
                _ => unreachable!("{UNKNOWN}"),
            };
            (column.name.clone(), encoding)
        };
        Self {
            inputs: schema.inputs.iter().map(column).collect(),
            targets: schema.targets.clone(),
            missing: schema.missing.clone(),
            unnamed_columns: schema.unnamed_columns,
        }
    }

    pub(super) fn load(self) -> crate::Schema {
        let column = |(name, encoding)| match encoding {
            Encoding::Number(fill) => crate::Column::new(name, crate::Encoding::Number(fill)),
            Encoding::Date(fill) => crate::Column::new(name, crate::Encoding::Date(fill)),
            Encoding::Categories(shares) => {
                crate::Column::new(name, crate::Encoding::Categories(shares))
            }
        };
        let mut schema = crate::Schema::new(
            self.inputs.into_iter().map(column).collect::<Vec<_>>(),
            self.targets,
        );
        schema.missing = self.missing;
        schema.unnamed_columns = self.unnamed_columns;
        schema
    }
}

impl Activation {
    pub(super) fn save(activation: crate::Activation) -> Self {
        match activation {
            crate::Activation::Identity => Self::Identity,
            crate::Activation::Tanh => Self::Tanh,
            crate::Activation::Softplus => Self::Softplus,
            crate::Activation::Logistic => Self::Logistic,
            crate::Activation::Relu => Self::Relu,
            _ => unreachable!("{UNKNOWN}"),
        }
    }

    pub(super) fn load(self) -> crate::Activation {
        match self {
            Self::Identity => crate::Activation::Identity,
            Self::Tanh => crate::Activation::Tanh,
            Self::Softplus => crate::Activation::Softplus,
            Self::Logistic => crate::Activation::Logistic,
            Self::Relu => crate::Activation::Relu,
        }
    }
}

impl Solver {
    pub(super) fn save(solver: crate::Solver) -> Self {
        match solver {
            crate::Solver::Auto | crate::Solver::Trees => Self::Auto,
            crate::Solver::GaussNewton => Self::GaussNewton,
            crate::Solver::Adam => Self::Adam,
            crate::Solver::Proximal => Self::Proximal,
            crate::Solver::FrankWolfe => Self::FrankWolfe,
        }
    }

    pub(super) fn load(self) -> crate::Solver {
        match self {
            Self::Auto => crate::Solver::Auto,
            Self::GaussNewton => crate::Solver::GaussNewton,
            Self::Adam => crate::Solver::Adam,
            Self::Proximal => crate::Solver::Proximal,
            Self::FrankWolfe => crate::Solver::FrankWolfe,
        }
    }
}

/// A network with these parameters, if they are as many as it needs.
pub(super) fn network(
    inputs: usize,
    hidden: &[usize],
    activation: Activation,
    parameters: Vec<f64>,
) -> Result<DenseNetwork, Error> {
    let blank = DenseNetwork::new(inputs, hidden, activation.load())?;
    require::length("a parameter vector", parameters.len(), blank.parameters.len())?;
    Ok(DenseNetwork { parameters, ..blank })
}
