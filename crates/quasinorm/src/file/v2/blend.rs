//! The ensembles of a blend. A new family adds a variant here, and so needs a new version.

use quasinorm_mlp::{Mlp, Shape};
use quasinorm_trees::{Edges, Forest};
use serde::{Deserialize, Serialize};
use solver_core::driver::require;

use super::{Packed, ascending, index};
use crate::Error;
use crate::families::{self, Binning, Design};
use crate::file::names::{self, Activation, Solver};

#[derive(Serialize, Deserialize)]
pub(super) enum Ensemble {
    Constant(f64),
    Dense {
        solver: Solver,
        members: Vec<Dense>,
    },
    Adam(Vec<Adam>),
    /// Each feature's input, with its edges unless it is a category; and each forest's base and trees.
    Trees {
        features: Vec<(usize, Option<Packed>)>,
        forests: Vec<(f64, Packed)>,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) struct Dense {
    features: Vec<Feature>,
    hidden: Vec<usize>,
    activation: Activation,
    parameters: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Adam {
    numbers: Vec<Feature>,
    positions: Vec<Feature>,
    embeddings: Vec<Embedding>,
    hidden: Vec<usize>,
    activation: Activation,
    parameters: Packed,
}

#[derive(Serialize, Deserialize)]
enum Embedding {
    Categories(usize),
    Knots(usize),
}

/// The input, its transform, the gain and the offset.
#[derive(Serialize, Deserialize)]
struct Feature(usize, Transform, f64, f64);

#[derive(Serialize, Deserialize)]
enum Transform {
    Plain,
    Softened,
    Position(Packed),
    Gap,
    Level { level: usize, at_gap: f64 },
    ByLevel(Vec<f64>),
}

impl Ensemble {
    pub(super) fn save(ensemble: &families::Ensemble) -> Self {
        match ensemble {
            families::Ensemble::Constant(level) => Self::Constant(*level),
            families::Ensemble::Dense { solver, members } => Self::Dense {
                solver: Solver::save(*solver),
                members: members.iter().map(Dense::save).collect(),
            },
            families::Ensemble::Adam(members) => {
                Self::Adam(members.iter().map(Adam::save).collect())
            }
            families::Ensemble::Trees { binning, forests } => {
                let feature = |(input, edges): &(usize, Option<Edges>)| {
                    (*input, edges.as_ref().map(|edges| Packed::of_doubles(edges.boundaries())))
                };
                Self::Trees {
                    features: binning.0.iter().map(feature).collect(),
                    forests: forests
                        .iter()
                        .map(|forest| (forest.base, Packed::of_trees(&forest.trees)))
                        .collect(),
                }
            }
        }
    }

    pub(super) fn load(self, inputs: usize) -> Result<families::Ensemble, Error> {
        let ensemble = match self {
            Self::Constant(level) => families::Ensemble::Constant(level),
            Self::Dense { solver, members } => {
                let members = members
                    .into_iter()
                    .map(|member| member.load(inputs))
                    .collect::<Result<_, _>>()?;
                families::Ensemble::Dense { solver: solver.load(), members }
            }
            Self::Adam(members) => families::Ensemble::Adam(
                members.into_iter().map(|member| member.load(inputs)).collect::<Result<_, _>>()?,
            ),
            Self::Trees { features, forests } => {
                let mut binning = Vec::new();
                for (input, edges) in features {
                    let edges = edges
                        .map(|edges| Ok::<_, Error>(Edges::new(edges.doubles()?)?))
                        .transpose()?;
                    binning.push((index("an input", input, inputs)?, edges));
                }
                let forest = |(base, trees): (f64, Packed)| {
                    let trees = trees.trees()?;
                    for split in trees.iter().flat_map(|tree| tree.splits()) {
                        index("a split's feature", split.feature as usize, binning.len())?;
                    }
                    Ok(Forest { base, trees })
                };
                let forests = forests.into_iter().map(forest).collect::<Result<_, Error>>()?;
                families::Ensemble::Trees { binning: Binning(binning), forests }
            }
        };
        require::count("the number of members", ensemble.len(), ensemble.len() > 0, "at least 1")?;
        Ok(ensemble)
    }
}

impl Dense {
    fn save(families::Dense { design, network }: &families::Dense) -> Self {
        Self {
            features: save_design(design),
            hidden: network.hidden.clone(),
            activation: Activation::save(network.activation),
            parameters: network.parameters.clone(),
        }
    }

    fn load(self, inputs: usize) -> Result<families::Dense, Error> {
        let design = load_design(self.features, inputs)?;
        let network =
            names::network(design.width(), &self.hidden, self.activation, self.parameters)?;
        Ok(families::Dense { design, network })
    }
}

impl Adam {
    fn save(families::AdamNetwork { numbers, positions, network }: &families::AdamNetwork) -> Self {
        let embedding = |embedding: &quasinorm_mlp::Embedding| match *embedding {
            quasinorm_mlp::Embedding::Knots(count) => Embedding::Knots(count),
            categories => Embedding::Categories(categories.size()),
        };
        Self {
            numbers: save_design(numbers),
            positions: save_design(positions),
            embeddings: network.shape().embeddings().iter().map(embedding).collect(),
            hidden: network.shape().hidden(),
            activation: Activation::save(network.shape().activation()),
            parameters: Packed::of_singles(&network.parameters()),
        }
    }

    fn load(self, inputs: usize) -> Result<families::AdamNetwork, Error> {
        require::length("the list of embeddings", self.embeddings.len(), self.positions.len())?;
        let embedding = |embedding: &Embedding| match *embedding {
            Embedding::Categories(count) => quasinorm_mlp::Embedding::Categories(count),
            Embedding::Knots(count) => quasinorm_mlp::Embedding::Knots(count),
        };
        let embeddings: Vec<_> = self.embeddings.iter().map(embedding).collect();
        let shape =
            Shape::new(self.numbers.len(), &embeddings, &self.hidden, self.activation.load())?;
        Ok(families::AdamNetwork {
            numbers: load_design(self.numbers, inputs)?,
            positions: load_design(self.positions, inputs)?,
            network: Mlp::new(shape, &self.parameters.singles()?)?,
        })
    }
}

fn save_design(design: &Design) -> Vec<Feature> {
    let feature = |feature: &families::Feature| {
        let transform = match &feature.transform {
            families::Transform::Plain => Transform::Plain,
            families::Transform::Softened => Transform::Softened,
            families::Transform::Position(knots) => Transform::Position(Packed::of_doubles(knots)),
            families::Transform::Gap => Transform::Gap,
            &families::Transform::Level { level, at_gap } => Transform::Level { level, at_gap },
            families::Transform::ByLevel(values) => Transform::ByLevel(values.clone()),
        };
        Feature(feature.input, transform, feature.gain, feature.offset)
    };
    design.0.iter().map(feature).collect()
}

fn load_design(features: Vec<Feature>, inputs: usize) -> Result<Design, Error> {
    let feature = |Feature(input, transform, gain, offset)| {
        let transform = match transform {
            Transform::Plain => families::Transform::Plain,
            Transform::Softened => families::Transform::Softened,
            Transform::Position(knots) => {
                families::Transform::Position(ascending("a list of knots", knots.doubles()?)?)
            }
            Transform::Gap => families::Transform::Gap,
            Transform::Level { level, at_gap } => families::Transform::Level { level, at_gap },
            Transform::ByLevel(values) => families::Transform::ByLevel(values),
        };
        Ok(families::Feature { input: index("an input", input, inputs)?, transform, gain, offset })
    };
    features.into_iter().map(feature).collect::<Result<_, Error>>().map(Design)
}
