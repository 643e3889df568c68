//! No bytes make the reader panic, hang, or use memory out of proportion.

use std::io::Cursor;

use proptest::prelude::*;
use proptest::sample::Index;

use super::{Options, Roles, Table, Training};

const SAMPLE: &str = "Title\n\nid;\"größe\";kind;when;y\r\n1;1,5;a;2024-01-31;3\n2;NA;b;2024-02-01;4,5\n3;2,5;a;2024-02-02;\n\
                      4;1.000,5;b;2024-02-03;5\n5;3;a;2024-02-04;6\n6;4;b;2024-02-05;7\n7;5;a;2024-02-06;8\n";

fn workbook() -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write_row_matrix(0, 0, (0..9).map(|row| [row, row * row])).unwrap();
    workbook.save_to_buffer().unwrap()
}

fn read(bytes: Vec<u8>, header: bool, no_header: bool) -> anyhow::Result<Training> {
    let (size, options) = (bytes.len(), Options { header, no_header, ..Options::default() });
    let training =
        Training::read(&mut Table::new(Cursor::new(bytes), &options)?, &Roles::default())?;
    assert!(training.inputs.iter().chain(&training.labels).all(|value| value.is_finite()));
    assert!(training.inputs.len() <= size * size && training.labels.len() == training.lines.len());
    Ok(training)
}

#[test]
fn the_samples_are_sound() {
    assert_eq!(read(SAMPLE.into(), false, false).unwrap().lines, [4, 5, 7, 8, 9, 10]);
    assert_eq!(read(workbook(), false, false).unwrap().labels[8], 64.0);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn arbitrary_bytes(bytes: Vec<u8>, text in "[0-9,;. \t\n\r\"#a-]{0,80}", header: bool, no_header: bool) {
        let _ = (read(bytes, header, no_header), read(text.into(), header, no_header));
    }

    #[test]
    fn mutated_files(is_sheet: bool, edits in prop::collection::vec((any::<Index>(), 0..6usize, "[0-9,;.\n\"#é ]{0,3}"), 1..5)) {
        let mut bytes = if is_sheet { workbook() } else { SAMPLE.into() };
        for (at, cut, patch) in edits {
            let start = at.index(bytes.len() - cut);
            bytes.splice(start..start + if is_sheet { patch.len().min(cut) } else { cut }, patch.bytes());
        }
        let _ = read(bytes, false, false);
    }
}
