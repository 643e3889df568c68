//! A user's text inside a message.

/// Enough to recognise a name or a cell, and short enough to keep a message readable.
const MOST_CHARACTERS: usize = 60;
/// A longer list would not be read.
const MOST_NAMES: usize = 12;

/// A user's text in backticks: short, and without control characters.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String =
        text.chars().take(MOST_CHARACTERS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(MOST_CHARACTERS).is_some() { "…" } else { "" })
}

/// The first few names, and how many more there are.
pub(crate) fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> =
        names.by_ref().take(MOST_NAMES).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `1 row`, `2 rows`.
#[cfg(any(feature = "csv", feature = "xlsx"))]
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
