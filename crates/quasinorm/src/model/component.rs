//! What a blend is made of, for people.

use std::fmt;

use crate::families::{DenseNetwork, Ensemble, Transform};
use crate::{Activation, Solver};

/// One kind of model in a target's blend.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Component {
    /// Its share of the prediction.
    pub share: f64,
    /// How many such networks, or forests, are averaged.
    pub networks: usize,
    /// The first one's widths, from its features to its output. A forest has no others.
    pub widths: Vec<usize>,
    /// The activation of the hidden layers.
    pub activation: Activation,
    /// What it sees, in words.
    pub features: &'static str,
    /// What trained it.
    pub solver: Solver,
    /// The trees in each forest, or 0 for a network.
    pub trees: usize,
}

impl Component {
    pub(crate) fn of(share: f64, ensemble: &Ensemble) -> Self {
        let flat = |inputs: usize, features, solver| Self {
            share,
            networks: ensemble.len(),
            widths: vec![inputs, 1],
            activation: Activation::Identity,
            features,
            solver,
            trees: 0,
        };
        match ensemble {
            Ensemble::Constant(_) => flat(1, "nothing", Solver::GaussNewton),
            Ensemble::Dense { solver, members } => {
                Self::of_network(share, members.len(), &members[0].network, "inputs", *solver)
            }
            Ensemble::Trees { binning, forests } => Self {
                trees: forests[0].trees.len(),
                ..flat(binning.0.len(), "inputs", Solver::Trees)
            },
            Ensemble::Adam(members) => {
                let (first, shape) = (&members[0], members[0].network.shape());
                let has_knots = |design: &crate::families::Design| {
                    design
                        .0
                        .iter()
                        .any(|feature| matches!(feature.transform, Transform::Position(_)))
                };
                let features = match (has_knots(&first.positions), has_knots(&first.numbers)) {
                    (true, _) => "inputs and ramps",
                    (_, true) => "inputs and ranks",
                    _ => "inputs",
                };
                let inputs = shape.numbers()
                    + shape
                        .embeddings()
                        .iter()
                        .map(|embedding| embedding.size() - 1)
                        .sum::<usize>();
                let hidden = if shape.activation() == Activation::Identity && shape.hidden() == [1]
                {
                    Vec::new()
                } else {
                    shape.hidden()
                };
                Self {
                    widths: [&[inputs], &hidden[..], &[1]].concat(),
                    activation: shape.activation(),
                    ..flat(inputs, features, Solver::Adam)
                }
            }
        }
    }

    /// This many networks like the `first`.
    pub(crate) fn of_network(
        share: f64,
        networks: usize,
        first: &DenseNetwork,
        features: &'static str,
        solver: Solver,
    ) -> Self {
        let widths = [&[first.shape.inputs()], &first.hidden[..], &[1]].concat();
        let activation =
            if first.hidden.is_empty() { Activation::Identity } else { first.activation };
        Self { share, networks, widths, activation, features, solver, trees: 0 }
    }
}

impl fmt::Display for Component {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { networks, widths, activation, features, solver, trees, .. } = self;
        let count = if *networks == 1 { String::new() } else { format!("{networks} × ") };
        if *features == "nothing" {
            return formatter.write_str("a constant");
        }
        if *solver == Solver::Trees {
            return write!(formatter, "{count}{trees} boosted trees");
        }
        let shape = widths.iter().map(usize::to_string).collect::<Vec<_>>().join("-");
        let kind = if *activation == Activation::Identity {
            "linear".into()
        } else {
            format!("{activation:?}").to_lowercase()
        };
        write!(formatter, "{count}{shape} {kind} on {features}, by {solver}")
    }
}
