//! What a workbook's XML says of a sheet beyond its cells. calamine does not tell what is hidden.

use std::collections::{HashMap, HashSet};
use std::io::{BufReader, Cursor, Read};
use std::ops::Range;

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::merges::Place;
use crate::read::archive::Archive;

/// Tags take several times the room of the cells in them, so this is well above the limit on those.
const MAX_PART_BYTES: u64 = 16 << 30;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
pub(super) struct Markup {
    pub(super) hidden_lines: HashSet<u64>,
    pub(super) hidden_columns: Vec<Range<usize>>,
    /// Each merged range's last cell, by its first.
    pub(super) merges: HashMap<Place, Place>,
    /// The lines that the sheet's tables declare as their totals.
    pub(super) total_lines: HashSet<u64>,
    /// Whether the workbook asks for its formulas to be calculated when it is opened.
    pub(super) recalculates: bool,
}

impl Markup {
    pub(super) fn read(workbook: &[u8], sheet: &str) -> Outcome<Self> {
        let mut archive = Archive::new(Cursor::new(workbook))?;
        let mut markup = Self::default();
        let is_workbook = |link: &BytesStart<'_>| {
            attribute(link, "Type").is_some_and(|kind| kind.ends_with("/officeDocument"))
        };
        let workbook_part = follow(&mut archive, "", is_workbook)?;
        let mut id = None;
        visit(&mut archive, &workbook_part, |tag| match tag.local_name().as_ref() {
            "sheet" if attribute(tag, "name").as_deref() == Some(sheet) => {
                id = attribute(tag, "id")
            }
            "calcPr" => markup.recalculates = is_set(tag, "fullCalcOnLoad"),
            _ => {}
        })?;
        let sheet_part = follow(&mut archive, &workbook_part, |link| attribute(link, "Id") == id)?;

        let mut line: u64 = 0;
        let mut tables = Vec::new();
        visit(&mut archive, &sheet_part, |tag| match tag.local_name().as_ref() {
            "row" => {
                line = number(tag, "r").unwrap_or(line.saturating_add(1));
                if is_set(tag, "hidden") {
                    markup.hidden_lines.insert(line);
                }
            }
            "col" if is_set(tag, "hidden") => markup.hidden_columns.extend(columns(tag)),
            "mergeCell" => markup.merges.extend(range(tag)),
            "tablePart" => tables.push(attribute(tag, "id")),
            _ => {}
        })?;
        for id in tables {
            let table_part = follow(&mut archive, &sheet_part, |link| attribute(link, "Id") == id)?;
            visit(&mut archive, &table_part, |tag| {
                if number::<u64>(tag, "totalsRowCount").is_some_and(|count| count > 0) {
                    markup.total_lines.extend(range(tag).map(|(_, (last_line, _))| last_line));
                }
            })?;
        }
        Ok(markup)
    }
}

/// Calls `on_tag` for each opening tag in a part of the archive.
fn visit(
    archive: &mut Archive<'_>,
    part: &str,
    mut on_tag: impl FnMut(&BytesStart<'_>),
) -> Outcome<()> {
    let is_part = |name: &str| name.replace('\\', "/").eq_ignore_ascii_case(part);
    let index = archive.file_names().position(|name| name.is_ok_and(|name| is_part(&name)));
    let index = index.ok_or_else(|| format!("{part} is missing"))?;
    let text = BufReader::new(archive.by_index(index)?.take(MAX_PART_BYTES));
    let mut reader = quick_xml::Reader::from_reader(text);
    reader.config_mut().check_end_names = false;
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) | Event::Empty(tag) => on_tag(&tag),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// The part to which the wanted one of a part's relationships leads.
fn follow(
    archive: &mut Archive<'_>,
    from: &str,
    is_wanted: impl Fn(&BytesStart<'_>) -> bool,
) -> Outcome<String> {
    let (folder, name) = from.split_at(from.rfind('/').map_or(0, |slash| slash + 1));
    let mut target = None;
    visit(archive, &format!("{folder}_rels/{name}.rels"), |link| {
        if is_wanted(link) {
            target = attribute(link, "Target");
        }
    })?;
    let target = target.ok_or("a link between its parts is missing")?;
    let mut path = Vec::new();
    for step in folder.split('/').filter(|_| !target.starts_with('/')).chain(target.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(path.pop()),
            _ => path.push(step),
        }
    }
    Ok(path.join("/"))
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|found| found.key.local_name().as_ref() == name)?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn number<T: std::str::FromStr>(tag: &BytesStart<'_>, name: &str) -> Option<T> {
    attribute(tag, name)?.parse().ok()
}

fn is_set(tag: &BytesStart<'_>, name: &str) -> bool {
    matches!(attribute(tag, name).as_deref(), Some("1" | "true"))
}

fn columns(tag: &BytesStart<'_>) -> Option<Range<usize>> {
    Some(number::<usize>(tag, "min")?.checked_sub(1)?..number(tag, "max")?)
}

/// The first and the last cell of a tag's range.
fn range(tag: &BytesStart<'_>) -> Option<(Place, Place)> {
    let range = attribute(tag, "ref")?;
    let (first, last) = range.split_once(':')?;
    Some((place(first)?, place(last)?))
}

/// The place of a cell such as `AB12`.
fn place(reference: &str) -> Option<Place> {
    let (letters, digits) = reference.split_at(reference.find(|c: char| !c.is_ascii_uppercase())?);
    let mut column: usize = 0;
    for letter in letters.bytes() {
        column = column.checked_mul(26)?.checked_add(usize::from(letter - b'A') + 1)?;
    }
    Some((digits.parse().ok()?, column.checked_sub(1)?))
}
