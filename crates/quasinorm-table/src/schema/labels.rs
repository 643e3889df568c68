//! Labels as numbers, and back. A class is its position among its target's classes.

use std::borrow::Cow;

use super::Lookup;
use crate::{Categories, Error, Frame, Schema, Value, Values};

impl Schema {
    /// The schema in which each of these `labels`' columns of categories is a target's classes: those that occur,
    /// each under its commonest spelling.
    #[must_use]
    pub fn with_classes_of(mut self, labels: &Frame) -> Self {
        for (name, values) in labels.names().iter().zip(labels.columns()) {
            if let Values::Categories(categories) = values {
                self.classes.insert(name.clone(), categories.with_one_spelling().names().to_vec());
            }
        }
        self
    }

    /// The classes of the target at this position, if it has them.
    pub fn classes_of(&self, target: usize) -> Option<&[String]> {
        self.classes.get(self.targets.get(target)?).map(Vec::as_slice)
    }

    /// A target's labels as numbers, with NaN for a gap. A class that the schema lacks comes after its own:
    /// it is their number, plus its position among the column's names.
    pub fn label_numbers<'a>(
        &self,
        target: usize,
        labels: &'a Values,
    ) -> Result<Cow<'a, [f64]>, Error> {
        let classes = self.classes_of(target);
        match (labels, classes) {
            (Values::Numbers(numbers), None) => Ok(numbers.into()),
            (Values::Categories(found), Some(classes)) => {
                let lookup = Lookup::new(classes.iter());
                let position = |(code, name): (usize, &String)| {
                    lookup.position(name).map_or((classes.len() + code) as f64, f64::from)
                };
                let positions: Vec<f64> = found.names().iter().enumerate().map(position).collect();
                let number = |&code: &u32| {
                    if code == Categories::GAP { f64::NAN } else { positions[code as usize] }
                };
                Ok(found.codes().iter().map(number).collect())
            }
            _ if labels.gap_count() == labels.len() => Ok(vec![f64::NAN; labels.len()].into()),
            _ => Err(Error::WrongType {
                column: self.targets.get(target).cloned().unwrap_or_default(),
                found: labels.type_name(),
                expected: if classes.is_some() { "categories" } else { "numbers" },
            }),
        }
    }

    /// One value of a target as such a number, if it is a number or one of its classes as the target needs.
    pub fn label_number(&self, target: usize, value: &Value) -> Option<f64> {
        match (value, self.classes_of(target)) {
            (Value::Number(number), None) => Some(*number),
            (Value::Text(name), Some(classes)) => {
                Lookup::new(classes.iter()).position(name).map(f64::from)
            }
            _ => None,
        }
    }

    /// The value of a target that a number stands for. NaN stands for none.
    pub fn label(&self, target: usize, number: f64) -> Option<Value> {
        match self.classes_of(target) {
            _ if number.is_nan() => None,
            Some(classes) => classes.get(number as usize).cloned().map(Value::Text),
            None => Some(Value::Number(number)),
        }
    }
}
