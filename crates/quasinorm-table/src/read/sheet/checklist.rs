//! Bringing the decisions of the sheet "To check" to their rows in the first.

use std::collections::HashMap;

use super::grid::{EMPTY, Grid, Value};
use crate::checklist::{DECISION, ENTRY, Key, SHEET};
use crate::message;
use crate::message::{Message, Part, first_few, quoted};
use crate::read::stored::Stored;
use crate::{Decision, Error, Note};

/// One of an entry's rows, as the hidden sheet lists it.
struct Member<'a> {
    entry: u64,
    heading: &'a str,
    key: Key,
}

/// The decisions that could not be placed, by their entries or their lines.
#[derive(Default)]
struct Troubles {
    conflicts: Vec<Message>,
    ambiguous: Vec<Message>,
    shared_values: Vec<Message>,
    lost: usize,
}

/// `list` and `keys` are the two other sheets. The note tells of rows that have been deleted since.
pub(super) fn merge(
    table: &mut Grid,
    list: &Grid,
    keys: Option<&Grid>,
) -> Result<Option<Note>, Error> {
    let decisions = decisions(list)?;
    if decisions.is_empty() {
        return Ok(None);
    }
    let Some(((_, own_headings), members)) =
        keys.and_then(|keys| Some((keys.rows.front()?, keys.rows.range(1..))))
    else {
        return Err(refusal("has decisions, but the hidden sheet that ties them to their rows is gone; write them in the first sheet".into()));
    };
    let members: Vec<Member<'_>> = members
        .filter_map(|(_, cells)| member(cells))
        .filter(|own| decisions.contains_key(&own.entry))
        .collect();
    let is_header =
        |cells: &[Value]| cells.iter().any(|cell| cell.text().ends_with(Decision::ENDING));
    // Another sheet than the review's has been asked for.
    let Some(header) = table.rows.iter().position(|(_, cells)| is_header(cells)) else {
        return Ok(None);
    };
    let headings = table.rows[header].1.clone();
    let mut rows: HashMap<u32, Vec<(usize, Key)>> = HashMap::new();
    for row in header + 1..table.rows.len() {
        let key = key_of(&table.rows[row].1, &headings, own_headings);
        rows.entry(key.figures).or_default().push((row, key));
    }

    let mut sizes: HashMap<u64, usize> = HashMap::new();
    members.iter().for_each(|member| *sizes.entry(member.entry).or_default() += 1);
    let mut troubles = Troubles::default();
    for Member { entry, heading, key } in members {
        let decision = &decisions[&entry];
        let is_word =
            Decision::WORDS.iter().any(|word| decision.text().trim().eq_ignore_ascii_case(word));
        let column = headings.iter().position(|own| own.text() == heading);
        let alike = rows.get(&key.figures).map_or(&[][..], Vec::as_slice);
        // A row whose own cells have been edited is still known by its figures, unless others share them.
        let found: Vec<usize> =
            alike.iter().filter(|own| own.1 == key || alike.len() == 1).map(|own| own.0).collect();
        match column {
            _ if sizes[&entry] > 1 && !is_word => {
                troubles.shared_values.push(format!("entry {entry}").into())
            }
            Some(column) if !found.is_empty() => {
                for row in found {
                    let (line, cells) = &mut table.rows[row];
                    cells.resize(cells.len().max(column + 1), EMPTY);
                    if cells[column].is_empty() {
                        cells[column] = decision.clone();
                    } else if !agree(&cells[column], decision) {
                        troubles
                            .conflicts
                            .push(message![format!("entry {entry} and "), Part::Line(*line)]);
                    }
                }
            }
            Some(_) if alike.is_empty() => troubles.lost += 1,
            _ => troubles.ambiguous.push(format!("entry {entry}").into()),
        }
    }
    troubles.lost += decisions.keys().filter(|entry| !sizes.contains_key(entry)).count();
    troubles.into_note()
}

impl Troubles {
    fn into_note(self) -> Result<Option<Note>, Error> {
        let kinds = [
            (self.conflicts, "and the first sheet decide differently in ", "; clear one of each"),
            (
                self.ambiguous,
                "cannot tell which row is meant by ",
                "; decide those in the first sheet",
            ),
            (
                self.shared_values,
                "gives one value to several rows in ",
                "; give each its own in the first sheet",
            ),
        ];
        for (mut places, problem, advice) in kinds {
            places.dedup();
            if !places.is_empty() {
                return Err(refusal(message![problem, first_few(places.into_iter()), advice]));
            }
        }
        Ok((self.lost > 0).then_some(Note::LostDecisions { rows: self.lost }))
    }
}

fn refusal(problem: Message) -> Error {
    Error::BadFile { problem: message!["the sheet ", quoted(SHEET), " ", problem] }
}

/// Each decided entry's cell, by its number.
fn decisions(list: &Grid) -> Result<HashMap<u64, Value>, Error> {
    let is_decision =
        |cell: &Value| cell.text() == DECISION || cell.text().ends_with(Decision::ENDING);
    let header = list.rows.iter().enumerate().find_map(|(row, (_, cells))| {
        Some((
            row,
            cells.iter().position(|cell| cell.text() == ENTRY),
            cells.iter().position(is_decision)?,
        ))
    });
    let Some((header, entry, decision)) = header else { return Ok(HashMap::new()) };
    let mut decisions = HashMap::new();
    for (line, cells) in list.rows.range(header + 1..) {
        if let Some(decision) = cells.get(decision).filter(|cell| !cell.is_empty()) {
            let number = entry.and_then(|entry| cells.get(entry)?.number());
            let number = number.ok_or_else(|| {
                refusal(message![
                    "has a decision without its entry's number on ",
                    Part::Line(*line)
                ])
            })?;
            decisions.insert(number as u64, decision.clone());
        }
    }
    Ok(decisions)
}

fn member(cells: &[Value]) -> Option<Member<'_>> {
    let [entry, heading, figures, own] = cells else { return None };
    let key = Key { figures: figures.number()? as u32, own: own.number()? as u32 };
    Some(Member { entry: entry.number()? as u64, heading: heading.text(), key })
}

fn key_of(cells: &[Value], headings: &[Value], own_headings: &[Value]) -> Key {
    let mut key = Key::default();
    for (cell, heading) in cells.iter().zip(headings.iter().map(Value::text)) {
        let part = match own_headings.iter().any(|own| own.text() == heading) {
            true => &mut key.own,
            false if Key::is_figure(heading) => &mut key.figures,
            false => continue,
        };
        match cell.number() {
            Some(number) => Key::add_number(part, heading, number),
            None => Key::add_text(part, heading, cell.text()),
        }
    }
    key
}

fn agree(one: &Value, other: &Value) -> bool {
    let truth = |value: &Value| matches!(value, Value::Stored(Stored::Truth(true)));
    one.number() == other.number()
        && truth(one) == truth(other)
        && one.text().trim().to_lowercase() == other.text().trim().to_lowercase()
}
