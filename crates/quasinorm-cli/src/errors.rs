//! A model's errors on any number of labelled rows.

use std::io;

use crate::sorter::Sorter;

/// One target's absolute errors. Their bits, as they are not negative, sort as they do.
#[derive(Default)]
pub(crate) struct Errors {
    all: Sorter<1>,
    /// Those of the rows that look sound, under one key, so that they keep the table's order.
    sound: Sorter<2>,
}

pub(crate) struct Figures {
    pub(crate) rows: usize,
    pub(crate) flagged_rows: usize,
    pub(crate) mean: f64,
    pub(crate) median: f64,
    pub(crate) root_mean_square: f64,
    pub(crate) sound_mean: Option<f64>,
}

impl Errors {
    pub(crate) fn push(&mut self, error: f64, is_flagged: bool) -> io::Result<()> {
        self.all.push([error.to_bits()])?;
        if is_flagged { Ok(()) } else { self.sound.push([0, error.to_bits()]) }
    }

    /// Each term is divided before it is added, so that no sum overflows.
    pub(crate) fn figures(self) -> io::Result<Figures> {
        let (rows, sound_rows) = (self.all.len(), self.sound.len());
        let (mut mean, mut length, mut sound_mean) = (0.0, 0.0, 0.0);
        let (mut rank, mut middle) = (0, [0.0; 2]);
        self.all.for_each(|[bits]| {
            let error = f64::from_bits(bits);
            mean += error / rows as f64;
            length = libm::hypot(length, error);
            if rank <= (rows - 1) / 2 {
                middle[0] = error;
            }
            if rank <= rows / 2 {
                middle[1] = error;
            }
            rank += 1;
            Ok(())
        })?;
        self.sound.for_each(|[_, bits]| {
            sound_mean += f64::from_bits(bits) / sound_rows as f64;
            Ok(())
        })?;
        Ok(Figures {
            rows,
            flagged_rows: rows - sound_rows,
            mean,
            median: middle[0].midpoint(middle[1]),
            root_mean_square: length / (rows as f64).sqrt(),
            sound_mean: (sound_rows > 0).then_some(sound_mean),
        })
    }
}
