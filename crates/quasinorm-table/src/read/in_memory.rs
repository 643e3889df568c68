//! A frame as records, so that a table from memory is read by the rules of a file.

use jiff::SignedDuration;

use super::dates::{Moment, SECONDS_A_DAY};
use super::format::Source;
use super::record::{Record, Records};
use super::stored::Stored;
use super::{Options, Table};
use crate::{Error, Frame, Values};

impl<'a> Table<'a> {
    /// Opens a frame as if it were a file that stores types: ids are left out, markers of missing
    /// cells apply, and categories may prove to be dates or numbers. A row's line is its position, from 0.
    pub fn from_frame(frame: &'a Frame, options: &Options) -> Result<Self, Error> {
        let records = FrameRecords { frame, next: 0 };
        Self::from_source(Source::declared(records, "in memory", frame.names().to_vec())?, options)
    }
}

struct FrameRecords<'a> {
    frame: &'a Frame,
    next: usize,
}

impl Records for FrameRecords<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool, Error> {
        let row = self.next;
        if row == self.frame.rows() {
            return Ok(false);
        }
        record.start(row as u64);
        for values in self.frame.columns() {
            match values {
                _ if values.is_gap(row) => record.push_stored(Stored::Gap),
                Values::Numbers(numbers) => record.push_stored(Stored::Number(numbers[row])),
                Values::Categories(categories) => {
                    record.push(&categories.names()[categories.codes()[row] as usize])
                }
                Values::Timestamps(days) => {
                    let since = SignedDuration::from_micros(
                        (days[row] * SECONDS_A_DAY * 1e6).round() as i64,
                    );
                    record.push_stored(
                        Moment::after_epoch(since, None).map_or(Stored::Gap, Stored::Moment),
                    );
                }
            }
        }
        self.next += 1;
        Ok(true)
    }

    fn declared_rows(&self) -> Option<usize> {
        Some(self.frame.rows())
    }
}

#[cfg(feature = "csv")]
#[test]
fn a_frame_is_read_as_its_file_is() {
    use super::Roles;
    use crate::Categories;

    let text = "id,x,when,kind,y\n1,0.1,2024-01-01 06:00:01,a,1\n2,,2024-01-02,A,2\n3,-9,,b,3\n\
        4,1e30,1969-12-31,b,4\n5,2,2024-01-05,,5\n6,3,2024-01-06,a,6\n";
    let options = Options { missing: vec!["-9".into()], ..Options::default() };
    let read = |table: Table<'_>| table.read_training(&Roles::default()).unwrap();
    let of_file = read(Table::from_reader(text.as_bytes(), &options).unwrap());

    let count = || Values::Numbers((1..=6).map(f64::from).collect());
    let kinds =
        Categories::from_cells([Some("a"), Some("A"), Some("b"), Some("b"), None, Some("a")]);
    let columns = [
        ("id", count()),
        ("x", Values::Numbers(vec![0.1, f64::NAN, -9.0, 1e30, 2.0, 3.0])),
        ("when", of_file.inputs.column("when").unwrap().clone()),
        ("kind", Values::Categories(kinds)),
        ("y", count()),
    ];
    let frame = columns
        .into_iter()
        .fold(Frame::new(), |frame, (name, values)| frame.with(name, values).unwrap());
    let of_frame = read(Table::from_frame(&frame, &options).unwrap());
    assert_eq!(
        format!("{:?}", of_frame.inputs.columns()),
        format!("{:?}", of_file.inputs.columns())
    );
    assert_eq!((of_frame.left_out, of_frame.inputs.line(0)), (vec!["id".into()], Some(0)));
}
