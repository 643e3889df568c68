//! The names of columns: in a file, and as people type them.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::Record;
use super::cell::is_number;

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

/// Distinct names for all the columns in use, and whether the first is one of row names.
pub(super) fn column_names(
    header: Option<&Record>,
    data: &[Record],
    delimiter: Option<u8>,
    notes: &mut Vec<String>,
) -> (Vec<String>, bool) {
    let usual = super::layout::commonest(data.iter().map(Record::len));
    let filled =
        data.iter().map(Record::filled_len).filter(|&filled| filled <= usual).max().unwrap_or(0);
    let Some(header) = header else {
        notes.push("no header was found, so the columns are named by number".into());
        return ((1..=filled).map(|number| number.to_string()).collect(), false);
    };
    let mut given: Vec<&str> = header.cells().take(header.filled_len()).collect();
    // numpy writes its header as a comment, and R gives its row names no header at all.
    if given[0] == "#" && given.len() == filled + 1 {
        given.remove(0);
    }
    given[0] = given[0].strip_prefix("# ").unwrap_or(given[0]);
    // Between commas, a number too many is more likely half of a decimal.
    let is_row_name = |cell: &str| !is_number(cell) || (cell == "1" && delimiter != Some(b','));
    if header.len() + 1 == filled && is_row_name(data[0].get(0)) {
        given.insert(0, "");
        notes.push(
            "the header is one name short, so the first column is taken for row names".into(),
        );
    }
    // Cells under no header at all are left for `read` to refuse.
    given.resize(given.len().max(filled.min(header.len())), "");

    let mut seen = HashMap::new();
    let names = given.iter().zip(1..).map(|(&name, number)| {
        let name = if name.is_empty() {
            format!("{number}")
        } else {
            name.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let count = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count == 1 {
            return name;
        }
        let renamed = format!("{name} ({count})");
        notes.push(format!("column {number} repeats a name, and is called {}", quoted(&renamed)));
        renamed
    });
    (names.collect(), given[0].is_empty())
}
