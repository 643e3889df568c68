//! The model file: its own types, and their conversion to and from the working ones.

use ron::value::RawValue;
use serde::{Deserialize, Serialize};
use solver_core::driver::require;

use crate::scaling::{Affine, InputScaling};
use crate::{Error, ensemble, features, model, noise};

const VERSION: u32 = 1;
/// Every version starts so, and goes on with its number and a comma.
const OPENING: &str = "QuasinormModel(version:";
const CLOSING: &str = ") // end";

#[derive(Deserialize)]
#[serde(rename = "QuasinormModel", deny_unknown_fields)]
struct Envelope<'a> {
    #[serde(rename = "version")]
    _version: u32,
    checksum: u32,
    #[serde(borrow)]
    model: &'a RawValue,
}

#[derive(Serialize, Deserialize)]
struct Model {
    schema: Option<Schema>,
    inputs: usize,
    /// The column, the centre and the scale of each input in use.
    scaling: Vec<(usize, f64, f64)>,
    targets: Vec<Target>,
}

#[derive(Serialize, Deserialize)]
struct Schema {
    inputs: Vec<(String, Encoding)>,
    targets: Vec<String>,
    missing: Vec<String>,
    unnamed_columns: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct Target {
    centre: f64,
    scale: f64,
    typical_spread: f64,
    least_spread: f64,
    spread_shape: Option<Member>,
    threshold: f64,
    score_quantiles: Vec<f64>,
    blend: Vec<Family>,
}

#[derive(Serialize, Deserialize)]
struct Family {
    share: f64,
    solver: Solver,
    features: Features,
    members: Vec<Member>,
}

#[derive(Serialize, Deserialize)]
struct Member {
    hidden: Vec<usize>,
    activation: Activation,
    parameters: Vec<f64>,
}

/// An enum of the file, with the same variants as a working one.
macro_rules! mirror {
    ($name:ident of $working:ty { $($variant:ident $(($field:ident: $type:ty))?),* }) => {
        #[derive(Serialize, Deserialize)]
        enum $name { $($variant $(($type))?),* }

        impl $name {
            fn save(working: &$working) -> Self {
                type Working = $working;
                #[allow(unreachable_patterns)]
                match working.clone() {
                    $(Working::$variant $(($field))? => Self::$variant $(($field))?,)*
                    _ => unreachable!("a fit uses only what the file can hold"),
                }
            }

            fn load(self) -> $working {
                type Working = $working;
                match self { $(Self::$variant $(($field))? => Working::$variant $(($field))?),* }
            }
        }
    };
}

mirror!(Activation of crate::Activation { Identity, Tanh, Softplus, Logistic, Relu });
mirror!(Solver of crate::Solver { Auto, GaussNewton, Adam, Proximal, FrankWolfe });
mirror!(Features of features::Features { Linear, Softened, Ranks(knots: Vec<Vec<f64>>), Ramps(knots: Vec<Vec<f64>>) });
mirror!(Encoding of crate::Encoding { Number(fill: f64), Date(fill: f64), Categories(shares: Vec<(String, f64)>) });

/// It ignores line ends, which version control may convert.
fn checksum(body: &str) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    body.trim().lines().for_each(|line| hasher.update(line.as_bytes()));
    hasher.finalize()
}

fn seal(body: &str) -> String {
    format!("{OPENING} {VERSION}, checksum: {}, model: {body}{CLOSING}\n", checksum(body))
}

fn edited(detail: impl ToString) -> Error {
    Error::Edited { detail: detail.to_string().chars().take(200).collect() }
}

impl model::Model {
    /// The model as versioned RON text, which every later release reads.
    pub fn to_ron(&self) -> String {
        let style = ron::ser::PrettyConfig::new().depth_limit(5).new_line("\n").indentor("  ");
        seal(
            &ron::ser::to_string_pretty(&Model::save(self), style)
                .expect("these types always serialise"),
        )
    }

    /// Reads the text of [`to_ron`](Self::to_ron). An error says whether the text is cut off,
    /// edited, or from a later release.
    pub fn from_ron(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let Some(rest) = text.strip_prefix(OPENING) else {
            return Err(if OPENING.starts_with(text) { Error::CutOff } else { Error::NotAModel });
        };
        match rest.split_once(',').ok_or(Error::CutOff)?.0.trim().parse() {
            Ok(VERSION) => {}
            Ok(found) if found > VERSION => {
                return Err(Error::NewerFormat { found, supported: VERSION });
            }
            _ => return Err(edited("it has no valid version")),
        }
        let whole = text.contains(CLOSING);
        let envelope: Envelope<'_> = ron::from_str(text)
            .map_err(|error| if whole { edited(error) } else { Error::CutOff })?;
        if checksum(envelope.model.get_ron()) != envelope.checksum {
            return Err(edited("its checksum does not match"));
        }
        envelope.model.into_rust::<Model>().map_err(edited)?.load().map_err(edited)
    }
}

impl Model {
    fn save(model: &model::Model) -> Self {
        let schema = model.schema.clone().map(|schema| Schema {
            inputs: schema
                .inputs
                .iter()
                .map(|column| (column.name.clone(), Encoding::save(&column.encoding)))
                .collect(),
            targets: schema.targets,
            missing: schema.missing,
            unnamed_columns: schema.unnamed_columns,
        });
        let scaling = model
            .scaling
            .0
            .iter()
            .map(|&(column, Affine { centre, scale })| (column, centre, scale));
        Self {
            schema,
            inputs: model.inputs,
            scaling: scaling.collect(),
            targets: model.targets.iter().map(Target::save).collect(),
        }
    }

    fn load(self) -> Result<model::Model, Error> {
        let Self { schema, inputs, scaling, targets } = self;
        require::that(
            "the number of inputs",
            inputs as f64,
            inputs <= crate::Regressor::MAX_INPUTS,
            "within the limit",
        )?;
        require::positive("the number of targets", targets.len() as f64)?;
        for &(column, ..) in &scaling {
            require::that("a column", column as f64, column < inputs, "one of the inputs")?;
        }
        let targets = targets
            .into_iter()
            .map(|target| target.load(scaling.len()))
            .collect::<Result<_, _>>()?;
        let scaling = InputScaling(
            scaling
                .into_iter()
                .map(|(column, centre, scale)| (column, Affine { centre, scale }))
                .collect(),
        );
        let model = model::Model { inputs, scaling, targets, schema: None };
        let Some(Schema { inputs, targets, missing, unnamed_columns }) = schema else {
            return Ok(model);
        };
        let inputs = inputs
            .into_iter()
            .map(|(name, encoding)| crate::Column::new(name, encoding.load()))
            .collect();
        let mut schema = crate::Schema::new(inputs, targets);
        (schema.missing, schema.unnamed_columns) = (missing, unnamed_columns);
        model.with_schema(schema)
    }
}

impl Target {
    fn save(model::Target { labels, blend, noise }: &model::Target) -> Self {
        let family = |(share, family): &(f64, ensemble::Family)| Family {
            share: *share,
            solver: Solver::save(&family.solver),
            features: Features::save(&family.features),
            members: family.members.iter().map(Member::save).collect(),
        };
        Self {
            centre: labels.centre,
            scale: labels.scale,
            typical_spread: noise.spread.typical,
            least_spread: noise.spread.floor,
            spread_shape: noise.spread.shape.as_ref().map(Member::save),
            threshold: noise.threshold,
            score_quantiles: noise.quantiles.clone(),
            blend: blend.iter().map(family).collect(),
        }
    }

    fn load(self, inputs: usize) -> Result<model::Target, Error> {
        require::positive("the number of quantiles", self.score_quantiles.len() as f64)?;
        let shape = self
            .spread_shape
            .map(|shape| shape.load(noise::Spread::shape_width(inputs)))
            .transpose()?;
        let spread =
            noise::Spread { typical: self.typical_spread, floor: self.least_spread, shape };
        Ok(model::Target {
            labels: Affine { centre: self.centre, scale: self.scale },
            blend: self
                .blend
                .into_iter()
                .map(|family| family.load(inputs))
                .collect::<Result<_, _>>()?,
            noise: noise::Noise {
                spread,
                threshold: self.threshold,
                quantiles: self.score_quantiles,
            },
        })
    }
}

impl Family {
    fn load(self, inputs: usize) -> Result<(f64, ensemble::Family), Error> {
        let features = self.features.load();
        if let features::Features::Ranks(knots) | features::Features::Ramps(knots) = &features {
            require::length("the list of knots", knots.len(), inputs)?;
        }
        require::positive("the number of networks", self.members.len() as f64)?;
        let members = self
            .members
            .into_iter()
            .map(|member| member.load(features.width(inputs)))
            .collect::<Result<_, _>>()?;
        Ok((self.share, ensemble::Family { features, solver: self.solver.load(), members }))
    }
}

impl Member {
    fn save(member: &ensemble::Member) -> Self {
        Self {
            hidden: member.hidden.clone(),
            activation: Activation::save(&member.activation),
            parameters: member.parameters.clone(),
        }
    }

    fn load(self, inputs: usize) -> Result<ensemble::Member, Error> {
        let member = ensemble::Member::new(inputs, &self.hidden, self.activation.load())?;
        require::length(
            "a parameter vector",
            self.parameters.len(),
            member.network.parameter_count(),
        )?;
        Ok(ensemble::Member { parameters: self.parameters, ..member })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const SAMPLE: &str = include_str!("../tests/samples/model-v1.ron");

    proptest! {
        #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        /// The checksum is made right again, so that the checks behind it are reached.
        #[test]
        fn a_mutated_model_never_panics(at: prop::sample::Index, cut in 0..12usize, patch in "[0-9]{0,22}|NaN|-inf|\\[\\]|[\\[(,\"]{0,300}|.{0,3}") {
            let mut body = ron::from_str::<Envelope<'_>>(SAMPLE).unwrap().model.get_ron().to_owned();
            let start = at.index(body.len() - cut);
            body.replace_range(start..start + cut, &patch);
            if let Ok(model) = model::Model::from_ron(&seal(&body)) {
                let row = vec![1.0; model.inputs()];
                let row = crate::Matrix::row_major(&row, 1, model.inputs()).unwrap();
                prop_assert_eq!(model.predict_interval(row, 0.9).unwrap().len(), model.targets());
            }
        }

        #[test]
        fn arbitrary_bytes_are_refused(bytes: Vec<u8>) {
            let text = String::from_utf8_lossy(&bytes);
            prop_assert!(model::Model::from_ron(&text).is_err() && model::Model::from_ron(&seal(&text)).is_err());
        }
    }
}
