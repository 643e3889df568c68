//! The thesis's own figures.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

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

pub(crate) fn rows() -> Result<Vec<Published>> {
    #[derive(Deserialize)]
    struct File {
        rows: Vec<Published>,
    }
    let path = root().join("experiments/published.ron");
    let read = || -> Result<File> { Ok(ron::from_str(&std::fs::read_to_string(&path)?)?) };
    Ok(read().with_context(|| path.display().to_string())?.rows)
}

pub(crate) fn row(id: &str) -> Result<Published> {
    let found = rows()?.into_iter().find(|row| row.id == id);
    found.with_context(|| format!("published: no row has the id `{id}`"))
}
