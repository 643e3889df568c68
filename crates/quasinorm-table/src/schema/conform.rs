//! Bringing a frame into a schema's form.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::OnceLock;

use crate::categories::{POOL, spelling_key};
use crate::{Categories, Column, Encoding, Error, Frame, Message, Schema, Values};

impl Schema {
    /// The schema's inputs, found by name in the frame, in the schema's order. Gaps stay gaps.
    ///
    /// A category's code becomes its position in the schema's list: that of its exact name, or else
    /// of the first that differs only in letter case or spacing. An unseen category becomes a gap,
    /// unless a reader has pooled the column's rare categories: then it joins them.
    ///
    /// Each input must be present, and of the schema's type, unless it holds nothing but gaps.
    pub fn conform<'a>(&self, frame: &'a Frame) -> Result<Vec<Cow<'a, Values>>, Error> {
        self.inputs.iter().map(|column| column.conform(frame)).collect()
    }
}

impl Column {
    fn conform<'a>(&self, frame: &'a Frame) -> Result<Cow<'a, Values>, Error> {
        let Some(values) = frame.column(&self.name) else {
            return Err(Error::MissingColumn {
                column: self.name.clone(),
                detail: Message::default(),
            });
        };
        match (&self.encoding, values) {
            (Encoding::Number(_), Values::Numbers(_))
            | (Encoding::Date(_), Values::Timestamps(_)) => Ok(Cow::Borrowed(values)),
            (Encoding::Categories(known), Values::Categories(found)) => {
                if found.names().iter().eq(known.iter().map(|(name, _)| name)) {
                    return Ok(Cow::Borrowed(values));
                }
                Ok(Cow::Owned(Values::Categories(translate(found, known))))
            }
            _ if values.gap_count() == values.len() => Ok(Cow::Owned(self.gaps(values.len()))),
            _ => Err(Error::WrongType {
                column: self.name.clone(),
                found: values.type_name(),
                expected: self.gaps(0).type_name(),
            }),
        }
    }

    /// A column of this type, with no values.
    fn gaps(&self, rows: usize) -> Values {
        match &self.encoding {
            Encoding::Number(_) => Values::Numbers(vec![f64::NAN; rows]),
            Encoding::Date(_) => Values::Timestamps(vec![f64::NAN; rows]),
            Encoding::Categories(known) => {
                Values::Categories(coded(known, vec![Categories::GAP; rows]))
            }
        }
    }
}

/// The column whose codes are positions in a schema's list.
fn coded(known: &[(String, f64)], codes: Vec<u32>) -> Categories {
    Categories::unchecked(known.iter().map(|(name, _)| name.clone()).collect(), codes)
}

/// Each name is looked up once, however many rows hold it.
fn translate(found: &Categories, known: &[(String, f64)]) -> Categories {
    let lookup = Lookup::new(known.iter().map(|(name, _)| name));
    let unseen = lookup.pool().unwrap_or(Categories::GAP);
    let positions: Vec<u32> =
        found.names().iter().map(|name| lookup.position(name).unwrap_or(unseen)).collect();
    let position =
        |&code: &u32| if code == Categories::GAP { code } else { positions[code as usize] };
    coded(known, found.codes().iter().map(position).collect())
}

/// Finds names in a schema's list of categories.
#[derive(Debug)]
pub(crate) struct Lookup {
    exact: HashMap<String, u32>,
    /// Most names match exactly, so this is built only for the first that does not.
    by_key: OnceLock<HashMap<String, u32>>,
}

impl Lookup {
    pub(crate) fn new<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> Self {
        let mut exact = HashMap::with_capacity(names.len());
        for (name, position) in names.zip(0..) {
            exact.entry(name.clone()).or_insert(position);
        }
        Self { exact, by_key: OnceLock::new() }
    }

    /// The position of the exact name, or else of the first that is another spelling of it.
    pub(crate) fn position(&self, name: &str) -> Option<u32> {
        let by_key = || self.by_key.get_or_init(|| self.first_of_each_key());
        self.exact.get(name).or_else(|| by_key().get(&spelling_key(name))).copied()
    }

    /// The position of the pool of rare categories, if there is one.
    pub(crate) fn pool(&self) -> Option<u32> {
        self.exact.get(POOL).copied()
    }

    fn first_of_each_key(&self) -> HashMap<String, u32> {
        let mut positions = HashMap::with_capacity(self.exact.len());
        for (name, &position) in &self.exact {
            let first = positions.entry(spelling_key(name)).or_insert(position);
            *first = position.min(*first);
        }
        positions
    }
}
