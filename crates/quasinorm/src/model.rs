use std::fmt;

use fnn_model::{Activation, Matrix};
use solver_core::driver::require;

use crate::ensemble::{Family, mix};
use crate::features::Features;
use crate::noise::Noise;
use crate::scaling::{Affine, InputScaling, Inputs};
use crate::{Column, Error, Schema, Solver};

/// A fitted model. Its methods return one value for each row and target, one row after another.
///
/// A row's results depend on that row alone, and are the same on every CPU.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) inputs: usize,
    pub(crate) scaling: InputScaling,
    /// Never empty.
    pub(crate) targets: Vec<Target>,
    pub(crate) schema: Option<Schema>,
}

/// The model of one target.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Target {
    pub(crate) labels: Affine,
    /// The families, with shares that sum to 1.
    pub(crate) blend: Vec<(f64, Family)>,
    pub(crate) noise: Noise,
}

/// One kind of network in a target's blend.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Component {
    /// Its share of the prediction.
    pub share: f64,
    /// How many such networks are averaged.
    pub networks: usize,
    /// The first one's widths, from its features to its output.
    pub widths: Vec<usize>,
    /// The activation of the hidden layers.
    pub activation: Activation,
    /// What it sees, in words.
    pub features: &'static str,
    /// What trained it.
    pub solver: Solver,
}

impl Component {
    pub(crate) fn of(share: f64, family: &Family) -> Self {
        let first = &family.members[0];
        Self {
            share,
            networks: family.members.len(),
            widths: [&[first.network.inputs()], &first.hidden[..], &[1]].concat(),
            activation: if first.hidden.is_empty() {
                Activation::Identity
            } else {
                first.activation
            },
            features: match family.features {
                Features::Linear | Features::Softened => "inputs",
                Features::Ranks(_) => "inputs and ranks",
                Features::Ramps(_) => "inputs and ramps",
            },
            solver: family.solver,
        }
    }
}

impl fmt::Display for Component {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { networks, widths, activation, features, solver, .. } = self;
        let count = if *networks == 1 { String::new() } else { format!("{networks} × ") };
        let shape = widths.iter().map(usize::to_string).collect::<Vec<_>>().join("-");
        let kind = if *activation == Activation::Identity {
            "linear".into()
        } else {
            format!("{activation:?}").to_lowercase()
        };
        write!(formatter, "{count}{shape} {kind} on {features}, by {solver}")
    }
}

impl Target {
    fn predict(&self, inputs: Inputs<'_>) -> Result<Vec<f64>, Error> {
        let rows: Vec<usize> = (0..inputs.matrix.rows()).collect();
        mix(
            rows.len(),
            self.blend.iter().map(|(share, family)| Ok((*share, family.predict(inputs, &rows)?))),
        )
    }

    /// Each row's prediction and local deviation, in standardised units.
    fn predict_with_spread(
        &self,
        inputs: Inputs<'_>,
    ) -> Result<impl Iterator<Item = (f64, f64)> + use<>, Error> {
        let predictions = self.predict(inputs)?;
        let spreads = self.noise.spread.at(inputs, &predictions)?;
        Ok(predictions.into_iter().zip(spreads))
    }
}

pub(crate) fn check_finite(name: &'static str, matrix: Matrix<'_>) -> Result<(), Error> {
    for row in 0..matrix.rows() {
        if let Some(column) =
            (0..matrix.columns()).find(|&j| !matrix.get(row, j).is_some_and(f64::is_finite))
        {
            return Err(Error::NotFinite { matrix: name, row, column });
        }
    }
    Ok(())
}

impl Model {
    /// The number of inputs.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The number of targets.
    pub fn targets(&self) -> usize {
        self.targets.len()
    }

    /// The predictions for finite `inputs`.
    pub fn predict(&self, inputs: Matrix<'_>) -> Result<Vec<f64>, Error> {
        self.for_each_target(inputs, |_, target, inputs| {
            Ok(target.predict(inputs)?.into_iter().map(|z| target.labels.backward(z)).collect())
        })
    }

    /// The `(lower, upper)` bounds that hold a share `coverage` of sound labels, strictly between 0 and 1.
    pub fn predict_interval(
        &self,
        inputs: Matrix<'_>,
        coverage: f64,
    ) -> Result<Vec<(f64, f64)>, Error> {
        require::fraction("the coverage", coverage)?;
        self.for_each_target(inputs, |_, target, inputs| {
            let (reach, labels) = (target.noise.reach(coverage), target.labels);
            let bounds = |(z, spread)| {
                (labels.backward(z - reach * spread), labels.backward(z + reach * spread))
            };
            Ok(target.predict_with_spread(inputs)?.map(bounds).collect())
        })
    }

    /// Each label's distance from its prediction, in local standard deviations of the sound labels.
    pub fn outlier_scores(
        &self,
        inputs: Matrix<'_>,
        labels: Matrix<'_>,
    ) -> Result<Vec<f64>, Error> {
        require::length("a row of labels", labels.columns(), self.targets())?;
        require::length("a column of labels", labels.rows(), inputs.rows())?;
        check_finite("labels", labels)?;
        self.for_each_target(inputs, |column, target, inputs| {
            let labels = (0..labels.rows()).filter_map(|row| labels.get(row, column));
            let score = |((z, spread), label): ((f64, f64), f64)| {
                (target.labels.forward(label) - z).abs() / spread
            };
            Ok(target.predict_with_spread(inputs)?.zip(labels).map(score).collect())
        })
    }

    /// For each target, the score above which a label looks wrong.
    pub fn outlier_thresholds(&self) -> Vec<f64> {
        self.targets.iter().map(|target| target.noise.threshold).collect()
    }

    /// What was chosen for a target, counted from 0.
    pub fn components(&self, target: usize) -> Vec<Component> {
        let blend = self.targets.get(target).into_iter().flat_map(|target| &target.blend);
        blend.map(|(share, family)| Component::of(*share, family)).collect()
    }

    /// The table that the model came from, if one was attached.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// Attaches a table's columns, which must add up to the model's inputs and targets.
    pub fn with_schema(self, schema: Schema) -> Result<Self, Error> {
        require::length(
            "the schema's encoded row",
            schema.inputs.iter().map(Column::width).sum(),
            self.inputs,
        )?;
        require::length("the schema's list of targets", schema.targets.len(), self.targets())?;
        Ok(Self { schema: Some(schema), ..self })
    }

    fn for_each_target<T: Copy>(
        &self,
        matrix: Matrix<'_>,
        compute: impl Fn(usize, &Target, Inputs<'_>) -> Result<Vec<T>, Error>,
    ) -> Result<Vec<T>, Error> {
        require::length("a row of inputs", matrix.columns(), self.inputs)?;
        check_finite("inputs", matrix)?;
        let inputs = Inputs { matrix, scaling: &self.scaling };
        let columns: Vec<Vec<T>> = self
            .targets
            .iter()
            .enumerate()
            .map(|(j, target)| compute(j, target, inputs))
            .collect::<Result<_, _>>()?;
        Ok((0..matrix.rows())
            .flat_map(|row| columns.iter().map(move |column| column[row]))
            .collect())
    }
}
