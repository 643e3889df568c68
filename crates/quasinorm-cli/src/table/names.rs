//! Matching the names that people type to the names in a file.

use anyhow::{Result, bail};

use crate::text::{listed, quoted};

/// The column with this name; failing that, the only one that differs just in case or spacing.
pub(super) fn find(names: &[String], wanted: &str) -> Result<usize> {
    if let Some(exact) = names.iter().position(|name| name == wanted) {
        return Ok(exact);
    }
    let plain = |name: &str| name.to_lowercase().replace([' ', '_', '\u{a0}'], "");
    let key = plain(wanted);
    let alike: Vec<usize> =
        (0..names.len()).filter(|&column| plain(&names[column]) == key).collect();
    if let [only] = alike[..] {
        return Ok(only);
    }
    let start = |name: &str| plain(name).chars().take(100).collect::<String>();
    let mut nearest: Vec<&String> = names.iter().collect();
    nearest.sort_by_cached_key(|name| strsim::damerau_levenshtein(&start(name), &start(wanted)));
    bail!(
        "no column is named {}; the nearest names are {}",
        quoted(wanted),
        listed(nearest.into_iter().take(3))
    )
}

/// Whether the name says that the column only numbers the rows.
pub(super) fn is_identifier(name: &str) -> bool {
    let lower = name.to_lowercase();
    [
        "id",
        "index",
        "idx",
        "row",
        "rowid",
        "rownames",
        "row.names",
        "no",
        "no.",
        "nr",
        "#",
        "unnamed: 0",
    ]
    .contains(&lower.as_str())
        || ["_id", " id", "-id", ".id"].iter().any(|ending| lower.ends_with(ending))
        || name.ends_with("Id")
}
