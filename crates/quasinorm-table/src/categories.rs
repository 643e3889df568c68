use std::collections::{HashMap, HashSet};

use unicode_normalization::UnicodeNormalization;

use crate::Error;

/// The category that stands for the rare ones of a column with too many. A schema that lists it
/// puts every name that it lacks there. Saved models depend on this text.
pub(crate) const POOL: &str = "(rare categories)";

/// What the spellings of one category have in common. They may differ in letter case, in the kind
/// and number of spaces between words, in a last full stop, and in how accents and wide letters are encoded.
pub(crate) fn spelling_key(name: &str) -> String {
    let visible = name.replace(['\u{200b}', '\u{feff}', '\u{ad}'], "");
    let spaced =
        visible.trim_end().trim_end_matches('.').split_whitespace().collect::<Vec<_>>().join(" ");
    if spaced.is_ascii() {
        return spaced.to_ascii_lowercase();
    }
    // Going by way of capitals makes `ß` meet `ss`, and `ς` meet `σ`.
    spaced.to_uppercase().to_lowercase().nfkd().collect()
}

/// A column of categories: a list of distinct names, and for each row a position in that list.
#[derive(Clone, Debug, PartialEq)]
pub struct Categories {
    names: Vec<String>,
    codes: Vec<u32>,
}

impl Categories {
    /// The code of a row that has no category.
    pub const GAP: u32 = u32::MAX;

    /// The names must be distinct, and each code must be a position among them, or [`GAP`](Self::GAP).
    /// A name need not occur.
    pub fn new(names: Vec<String>, codes: Vec<u32>) -> Result<Self, Error> {
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|&name| !seen.insert(name)) {
            return Err(Error::RepeatedName { name: name.clone() });
        }
        let count = names.len();
        if let Some(&code) = codes.iter().find(|&&code| code != Self::GAP && code as usize >= count)
        {
            return Err(Error::OutOfRange { what: "category", index: code as usize, count });
        }
        Ok(Self { names, codes })
    }

    /// The column with these cells, where `None` is a gap. Names are listed as they first occur.
    pub fn from_cells(cells: impl IntoIterator<Item = Option<impl AsRef<str>>>) -> Self {
        let mut dictionary = Dictionary::default();
        let code =
            |cell: Option<_>| cell.map_or(Self::GAP, |name| dictionary.code(AsRef::as_ref(&name)));
        let codes = cells.into_iter().map(code).collect();
        Self { names: dictionary.into_names(), codes }
    }

    /// The categories' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each row's position in [`names`](Self::names), or [`GAP`](Self::GAP).
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// Gives an existing row one of the names, and says whether it is one.
    pub(crate) fn set(&mut self, row: usize, name: &str) -> bool {
        let code = self.names.iter().position(|own| own == name);
        code.inspect(|&code| self.codes[row] = code as u32).is_some()
    }

    /// For codes that are in range by construction.
    pub(crate) fn unchecked(names: Vec<String>, codes: Vec<u32>) -> Self {
        Self { names, codes }
    }

    /// The names that occur, sorted, each with its number of rows.
    pub(crate) fn counts(&self) -> Vec<(&str, usize)> {
        let mut counts: Vec<_> = self.names.iter().map(|name| (name.as_str(), 0)).collect();
        for &code in self.codes.iter().filter(|&&code| code != Self::GAP) {
            counts[code as usize].1 += 1;
        }
        counts.retain(|&(_, count)| count > 0);
        counts.sort_unstable();
        counts
    }

    /// The same cells, with each category under its commonest spelling. The names are sorted.
    pub(crate) fn with_one_spelling(&self) -> Self {
        let mut commonest = HashMap::new();
        let mut keys = HashMap::new();
        for (name, count) in self.counts() {
            let key = spelling_key(name);
            let best = commonest.entry(key.clone()).or_insert((name, count));
            if count > best.1 {
                *best = (name, count);
            }
            keys.insert(name, key);
        }
        self.renamed(|name| Some(commonest[keys.get(name)?].0))
    }

    /// The same cells under new names, which may coincide; `None` is a gap. The names are sorted.
    pub(crate) fn renamed<'a>(&'a self, rename: impl Fn(&'a str) -> Option<&'a str>) -> Self {
        let renamed: Vec<Option<&str>> = self.names.iter().map(|name| rename(name)).collect();
        let mut names: Vec<&str> = renamed.iter().flatten().copied().collect();
        names.sort_unstable();
        names.dedup();
        let position = |name: &Option<&str>| Some(names.binary_search(&(*name)?).ok()? as u32);
        let positions: Vec<Option<u32>> = renamed.iter().map(position).collect();
        let code = |&old: &u32| positions.get(old as usize).copied().flatten().unwrap_or(Self::GAP);
        Self {
            codes: self.codes.iter().map(code).collect(),
            names: names.into_iter().map(String::from).collect(),
        }
    }
}

/// Numbers names as they first occur.
#[derive(Debug, Default)]
pub(crate) struct Dictionary {
    codes: HashMap<String, u32>,
}

impl Dictionary {
    /// The name's code, which is a new one if the name is.
    pub(crate) fn code(&mut self, name: &str) -> u32 {
        if let Some(&code) = self.codes.get(name) {
            return code;
        }
        let code = self.codes.len() as u32;
        self.codes.insert(name.to_owned(), code);
        code
    }

    /// The names, in the order of their codes.
    pub(crate) fn into_names(self) -> Vec<String> {
        let mut names = vec![String::new(); self.codes.len()];
        for (name, code) in self.codes {
            names[code as usize] = name;
        }
        names
    }
}

#[cfg(any(feature = "csv", feature = "xlsx"))]
impl Dictionary {
    pub(crate) fn len(&self) -> usize {
        self.codes.len()
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.codes.contains_key(name)
    }

    /// The names, in no particular order.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.codes.keys().map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_numbered_as_they_first_occur() {
        let column = Categories::from_cells([Some("b"), None, Some("a"), Some("b")]);
        assert_eq!(column.names(), ["b", "a"]);
        assert_eq!(column.codes(), [0, Categories::GAP, 1, 0]);
    }

    #[test]
    fn a_repeated_name_or_a_stray_code_is_refused() {
        let repeated = Categories::new(vec!["a".into(), "a".into()], vec![0]);
        assert_eq!(repeated, Err(Error::RepeatedName { name: "a".into() }));
        let stray = Categories::new(vec!["a".into()], vec![Categories::GAP, 1]);
        assert_eq!(stray, Err(Error::OutOfRange { what: "category", index: 1, count: 1 }));
    }
}
