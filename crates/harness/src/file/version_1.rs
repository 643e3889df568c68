//! Version 1 of the experiment file: one teacher, two quasinorm stages, and no optional setting.

use anyhow::{Context, Result, bail};
use fnn_model::Quasinorm;

use super::tree::Node;

const TOP: &[&str] = &["id", "title", "problems", "data", "training", "solver", "reading"];
const TRAINING: &[&str] = &[
    "hidden",
    "exponents",
    "smoothing",
    "sufficient_decrease",
    "batch",
    "min_step",
    "min_gradient",
];
const READING: &[&str] = &[
    "batch_use",
    "batch_draw",
    "start_bound",
    "max_halvings",
    "failed_search",
    "differentiated_rows",
    "gradient",
];
const PROXIMAL: &[&str] = &["shrink_factor", "slack", "max_inner_iterations", "step_size_range"];
const FRANK_WOLFE: &[&str] = &["radius", "slack", "start"];

/// The same experiment in version 2.
pub(super) fn migrate(mut file: Node) -> Result<Node> {
    let published = file.remove("published");
    require_fields(&file, "", TOP)?;
    require_fields(file.at("training")?, "training.", TRAINING)?;
    require_fields(file.at("reading")?, "reading.", READING)?;
    let solver = file.at("solver")?;
    let is_proximal = matches!(solver, Node::Record { name, .. } if name == "Proximal");
    require_fields(solver, "solver.", if is_proximal { PROXIMAL } else { FRANK_WOLFE })?;

    let exponents: [f64; 2] = file.at("training.exponents")?.typed("training.exponents")?;
    for p in exponents {
        Quasinorm::new(p).context("training.exponents")?;
    }
    let stages = exponents.map(|p| format!("(loss: Quasinorm(p: {p:?}))")).join(", ");
    file.at("training")?.remove("exponents");
    *file.at("stages")? = Node::parse(&format!("[{stages}]"))?;
    if let Node::Record { name, .. } = file.at("data")? {
        *name = "Teacher".into();
    }
    if let Some(published) = published {
        *file.at("published")? = published;
    }
    Ok(file)
}

fn require_fields(record: &Node, prefix: &str, names: &[&str]) -> Result<()> {
    if let Some((key, _)) = record.fields().iter().find(|field| !names.contains(&&field.0[..])) {
        bail!("{prefix}{key}: version 1 has no such field, only {}", names.join(", "));
    }
    if let Some(name) = names.iter().find(|name| record.get(name).is_none()) {
        bail!("{prefix}{name}: the field is missing");
    }
    Ok(())
}
