//! Sentences in which names are shown as code.

use std::cmp::Reverse;

use quasinorm::Encoding;
use quasinorm_table::Note;

use crate::Summary;
use crate::text::quoted;

/// A sentence's pieces, each with whether it is a name.
pub(super) type Prose = Vec<(String, bool)>;

/// Finds the names in sentences that have them in backticks.
pub(super) struct Names {
    /// Those that hold a backtick themselves, and so do not end at the next one. They are quoted,
    /// and the longest is first.
    with_backticks: Vec<String>,
}

impl Names {
    pub(super) fn of(summary: &Summary<'_>) -> Self {
        let Summary { training, schema, .. } = summary;
        let mut texts: Vec<&String> = training
            .inputs
            .names()
            .iter()
            .chain(&schema.targets)
            .chain(&training.left_out)
            .collect();
        for column in &schema.inputs {
            if let Encoding::Categories(categories) = &column.encoding {
                texts.extend(categories.iter().map(|category| &category.0));
            }
        }
        for note in &training.notes {
            match note {
                Note::SkippedTitles { rows, .. } => texts.extend(rows),
                Note::Renamed { columns, .. } => {
                    texts.extend(columns.iter().map(|column| &column.1))
                }
                _ => {}
            }
        }
        let mut with_backticks: Vec<String> =
            texts.into_iter().filter(|text| text.contains('`')).map(|text| quoted(text)).collect();
        with_backticks.sort_by_key(|name| Reverse(name.len()));
        Self { with_backticks }
    }

    pub(super) fn prose(&self, sentence: &str) -> Prose {
        let mut pieces = Vec::new();
        let mut rest = sentence;
        while let Some(start) = rest.find('`') {
            let (words, name) = rest.split_at(start);
            let known = self.with_backticks.iter().find(|known| name.starts_with(known.as_str()));
            let inner = known.map(|known| known.len() - 2).or_else(|| name[1..].find('`'));
            let Some(length) = inner else { break };
            pieces.push((words.into(), false));
            pieces.push((name[1..=length].into(), true));
            rest = &name[length + 2..];
        }
        pieces.push((rest.into(), false));
        pieces
    }
}
