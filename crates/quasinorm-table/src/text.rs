//! A user's text inside a message.

/// Enough to recognise a name or a cell, and short enough to keep a message readable.
const MOST_CHARACTERS: usize = 60;

/// A user's text in backticks: short, and without control characters.
pub(crate) fn quoted(text: &str) -> String {
    let shown: String =
        text.chars().take(MOST_CHARACTERS).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("`{shown}{}`", if text.chars().nth(MOST_CHARACTERS).is_some() { "…" } else { "" })
}
