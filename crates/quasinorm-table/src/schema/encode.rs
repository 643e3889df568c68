//! The one-hot layout: from a frame to a matrix without gaps, and back.

use super::conform::coded;
use crate::{Categories, Column, Encoding, Error, Frame, Schema, Values};

impl Schema {
    /// The frame as numbers, one row after another. Each input takes [`Column::width`] of them,
    /// and a gap is filled as its [`Encoding`] says.
    ///
    /// The frame must [`conform`](Self::conform).
    pub fn encode(&self, frame: &Frame) -> Result<Vec<f64>, Error> {
        let columns = self.conform(frame)?;
        let rows = frame.rows();
        let width: usize = self.inputs.iter().map(Column::width).sum();
        let mut encoded = Vec::new();
        if encoded.try_reserve_exact(rows.saturating_mul(width)).is_err() {
            return Err(Error::OutOfMemory { rows, width });
        }
        for row in 0..rows {
            for (column, values) in self.inputs.iter().zip(&columns) {
                encode_cell(&column.encoding, values, row, &mut encoded);
            }
        }
        Ok(encoded)
    }

    /// The inverse of [`encode`](Self::encode), from `cell(row, encoded_column)`.
    ///
    /// A block with exactly one 1, and otherwise 0, is that category. Any other block is a gap, and
    /// so is a number that is not finite.
    pub fn decode(&self, rows: usize, cell: impl Fn(usize, usize) -> f64) -> Frame {
        let mut frame = Frame::of_rows(rows);
        let mut first = 0;
        for column in &self.inputs {
            let number = |row| Some(cell(row, first)).filter(|x| x.is_finite()).unwrap_or(f64::NAN);
            let code = |row| decode_block((first..first + column.width()).map(|j| cell(row, j)));
            let values = match &column.encoding {
                Encoding::Number(_) => Values::Numbers((0..rows).map(number).collect()),
                Encoding::Date(_) => Values::Timestamps((0..rows).map(number).collect()),
                Encoding::Categories(known) => {
                    Values::Categories(coded(known, (0..rows).map(code).collect()))
                }
            };
            frame.push(column.name.clone(), values);
            first += column.width();
        }
        frame
    }
}

/// Appends one cell of a column that conforms to the encoding.
fn encode_cell(encoding: &Encoding, values: &Values, row: usize, encoded: &mut Vec<f64>) {
    match (encoding, values) {
        (Encoding::Number(fill), Values::Numbers(numbers))
        | (Encoding::Date(fill), Values::Timestamps(numbers)) => {
            encoded.push(if numbers[row].is_nan() { *fill } else { numbers[row] });
        }
        (Encoding::Categories(known), Values::Categories(categories)) => {
            match categories.codes()[row] {
                Categories::GAP => encoded.extend(known.iter().map(|(_, share)| share)),
                own => encoded.extend((0..known.len()).map(|j| f64::from(j == own as usize))),
            }
        }
        _ => unreachable!("a column that conforms has its encoding's type"),
    }
}

/// The position of the only 1 among zeros, or else a gap.
fn decode_block(block: impl Iterator<Item = f64>) -> u32 {
    let mut nonzero = block.zip(0..).filter(|&(value, _)| value != 0.0);
    match (nonzero.next(), nonzero.next()) {
        (Some((1.0, position)), None) => position,
        _ => Categories::GAP,
    }
}
