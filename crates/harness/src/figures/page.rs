//! Where generated text and figures go in the manual.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::published::root;

pub(super) fn figure(name: &str, svg: String) -> (PathBuf, String) {
    (root().join(format!("docs/figures/{name}.svg")), svg)
}

/// A page of the manual, with each of the named `parts` put between its markers.
pub(super) fn splice(page: &str, parts: &[(&str, String)]) -> Result<(PathBuf, String)> {
    let path = root().join(format!("docs/{page}.md"));
    let mut text = std::fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    for (name, part) in parts {
        let (open, close) = (format!("<!-- generated: {name} -->\n"), "<!-- end -->");
        let lacks = |marker: &str| format!("{} lacks `{}`", path.display(), marker.trim());
        let (before, rest) = text.split_once(&open).with_context(|| lacks(&open))?;
        let (_, after) = rest.split_once(close).with_context(|| lacks(close))?;
        text = format!("{before}{open}\n{part}\n{close}{after}");
    }
    Ok((path, text))
}
