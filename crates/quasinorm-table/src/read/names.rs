//! The names of columns: in a file, and as people type them.

use std::collections::{HashMap, HashSet};

use super::Note;
use super::cell::{cleaned, is_number};
use super::record::Record;

/// How many names an error suggests.
const SUGGESTIONS: usize = 3;
/// An edit distance takes quadratic time, so only the start of a long name is compared.
const COMPARED_CHARACTERS: usize = 100;

/// The name without its case and spacing.
fn plain(name: &str) -> String {
    name.to_lowercase().replace(|c: char| c.is_whitespace() || c == '_', "")
}

/// The column with this name; failing that, the only one that differs just in case or spacing.
pub(super) fn find(names: &[String], wanted: &str) -> Option<usize> {
    if let Some(exact) = names.iter().position(|name| name == wanted) {
        return Some(exact);
    }
    let key = plain(wanted);
    let mut alike = (0..names.len()).filter(|&column| plain(&names[column]) == key);
    alike.next().filter(|_| alike.next().is_none())
}

/// The few names that are most like the wanted one.
pub(super) fn nearest(names: &[String], wanted: &str) -> Vec<String> {
    let start = |name: &str| plain(name).chars().take(COMPARED_CHARACTERS).collect::<String>();
    let mut nearest = names.to_vec();
    nearest.sort_by_cached_key(|name| strsim::damerau_levenshtein(&start(name), &start(wanted)));
    nearest.truncate(SUGGESTIONS);
    nearest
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

/// The names of all the columns in use.
pub(super) struct Names {
    /// They are distinct.
    pub(super) names: Vec<String>,
    /// As the header has them. Without one, they are the columns' numbers.
    pub(super) written: Vec<String>,
}

pub(super) fn column_names(
    header: Option<&Record>,
    data: &[Record],
    delimiter: Option<u8>,
    notes: &mut Vec<Note>,
) -> Names {
    let usual = super::layout::commonest(data.iter().map(Record::len));
    let filled =
        data.iter().map(Record::filled_len).filter(|&filled| filled <= usual).max().unwrap_or(0);
    let Some(header) = header else {
        notes.push(Note::NoHeader);
        let names: Vec<String> = (1..=filled).map(|number| number.to_string()).collect();
        return Names { written: names.clone(), names };
    };
    let mut given: Vec<&str> = (0..header.filled_len()).map(|column| header.raw(column)).collect();
    // numpy writes its header as a comment, and R gives its row names no header at all.
    if header.get(0) == "#" && filled > 0 && given.len() == filled + 1 {
        given.remove(0);
    }
    given[0] = given[0].strip_prefix("# ").unwrap_or(given[0]);
    // Between commas, a number too many is more likely half of a decimal.
    let is_row_name = |cell: &str| !is_number(cell) || (cell == "1" && delimiter != Some(b','));
    if header.len() + 1 == filled && is_row_name(data[0].get(0)) {
        given.insert(0, "");
        notes.push(Note::RowNames);
    }
    // Cells under no header at all are left for `read` to refuse.
    given.resize(given.len().max(filled.min(header.len())), "");

    let spaced = |name: &&str| cleaned(name).split_whitespace().collect::<Vec<_>>().join(" ");
    let names = distinct(given.iter().map(spaced), notes);
    Names { names, written: given.into_iter().map(String::from).collect() }
}

/// The names that a file declares, which need no cleaning.
pub(super) fn declared_names(written: Vec<String>, notes: &mut Vec<Note>) -> Names {
    Names { names: distinct(written.iter().cloned(), notes), written }
}

/// An empty name becomes the column's number, and a repeated one gains a count: `size (2)`.
fn distinct(given: impl Iterator<Item = String>, notes: &mut Vec<Note>) -> Vec<String> {
    let mut names = Vec::new();
    let mut taken = HashSet::new();
    let mut counts = HashMap::new();
    for (written, number) in given.zip(1usize..) {
        let base = if written.is_empty() { number.to_string() } else { written };
        let mut name = base.clone();
        // The file may itself have a column called `size (2)`.
        while !taken.insert(name.clone()) {
            let count = counts.entry(base.clone()).or_insert(1);
            *count += 1;
            name = format!("{base} ({count})");
        }
        if name != base {
            notes.push(Note::Renamed { columns: vec![(number, name.clone())] });
        }
        names.push(name);
    }
    names
}
