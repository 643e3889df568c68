//! Version 1 of the model file. Its targets cannot become current ones and keep their bits, so they stay as they are.

use serde::{Deserialize, Serialize};
use solver_core::driver::require;

use crate::budget::MAX_INPUTS;
use crate::error::Result;
use crate::model::version_1::{Model, Scaling, Target};
use crate::model::{self, Body};
use crate::stored::names::Schema;

#[derive(Serialize, Deserialize)]
pub(super) struct File {
    schema: Option<Schema>,
    inputs: usize,
    scaling: Vec<Scaling>,
    targets: Vec<Target>,
}

impl File {
    pub(super) fn save(whole: &model::Model, Model { scaling, targets }: &Model) -> Self {
        let schema = whole.schema.as_ref().map(Schema::save);
        Self { schema, inputs: whole.inputs, scaling: scaling.clone(), targets: targets.clone() }
    }

    pub(super) fn load(self) -> Result<model::Model> {
        let Self { schema, inputs, scaling, targets } = self;
        let is_within = inputs <= MAX_INPUTS;
        require::count("the number of inputs", inputs, is_within, "within the limit")?;
        require::some("the number of targets", targets.len())?;
        for &(column, ..) in &scaling {
            require::count("a column", column, column < inputs, "one of the inputs")?;
        }
        targets.iter().try_for_each(|target| target.check(scaling.len()))?;
        let body = Body::Version1(Model { scaling, targets });
        let model = model::Model { inputs, schema: None, body };
        let Some(mut schema) = schema.map(Schema::load) else { return Ok(model) };
        // New tables are then read as the training table was.
        (schema.is_version_1, schema.is_before_version_3) = (true, true);
        model.encoded_by(schema)
    }
}
