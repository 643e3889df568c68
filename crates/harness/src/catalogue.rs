//! Finding experiment files, and the published figures.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use crate::Experiment;
use crate::experiment::read_versioned;

/// One row of the thesis's tables.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Published {
    pub(crate) id: String,
    pub(crate) cells: [f64; 4],
    pub(crate) seconds: [f64; 2],
    /// Why this row is known not to reproduce.
    #[serde(default)]
    pub(crate) deviation: Option<String>,
}

/// The workspace's folder.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).map(Path::to_owned).unwrap_or_default()
}

pub(crate) fn published() -> Result<Vec<Published>> {
    #[derive(Deserialize)]
    struct File {
        rows: Vec<Published>,
    }
    let path = root().join("experiments/published.ron");
    Ok(read_versioned::<File>(&path).with_context(|| path.display().to_string())?.rows)
}

/// The experiments that `names` stand for: `prox`, `fw`, `unchosen`, an id, or a file. No names mean all eleven.
pub fn select(names: &[String]) -> Result<Vec<Experiment>> {
    let ids: Vec<String> = published()?.into_iter().map(|row| row.id).collect();
    let file = |folder: &str, id: &str| root().join(format!("experiments/{folder}{id}.ron"));
    let known = |id: &str| ids.iter().any(|known| known == id);
    let group = |folder, prefix: &str| {
        ids.iter()
            .filter(|id| id.starts_with(prefix))
            .map(|id| file(folder, id))
            .collect::<Vec<_>>()
    };

    let mut paths = if names.is_empty() { group("", "") } else { Vec::new() };
    for name in names {
        match (name.as_str(), name.strip_suffix("-unchosen")) {
            ("prox" | "fw", _) => paths.extend(group("", name)),
            ("unchosen", _) => paths.extend(group("unchosen/", "")),
            (id, _) if known(id) => paths.push(file("", id)),
            (_, Some(id)) if known(id) => paths.push(file("unchosen/", id)),
            (path, _) if path.ends_with(".ron") => paths.push(path.into()),
            _ => bail!(
                "no experiment has the id `{name}`; give prox, fw, unchosen, a FILE.ron, or one of {}",
                ids.join(", ")
            ),
        }
    }
    paths.iter().map(|path| Experiment::read(path)).collect()
}
