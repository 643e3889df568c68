//! No bytes make the reader panic, hang, or use memory out of proportion.

use proptest::prelude::*;
use proptest::sample::Index;

use super::{Options, Roles, Table, Training};
use crate::Error;

const SAMPLE: &str = "Title\n\nid;\"größe\";kind;when;y\r\n1;1,5;a;2024-01-31;3\n2;NA;b;2024-02-01;4,5\n3;2,5;a;2024-02-02;\n\
                      4;1.000,5;b;2024-02-03;5\n5;3;a;2024-02-04;6\n6;4;b;2024-02-05;7\n7;5;a;2024-02-06;8\n";

fn workbook() -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write_row_matrix(0, 0, (0..9).map(|row| [row, row * row])).unwrap();
    workbook.save_to_buffer().unwrap()
}

fn read(bytes: &[u8], header: Option<bool>) -> Result<Training, Error> {
    let open = || Table::from_reader(bytes, &Options { header, ..Options::default() });
    let training = open()?.read_training(&Roles::default())?;
    let schema = training.schema();
    let encoded = schema.encode(&training.inputs).unwrap();
    assert!(encoded.iter().all(|value| value.is_finite()));
    assert!(encoded.len() <= bytes.len() * bytes.len());
    assert_eq!(training.labels.rows(), training.inputs.rows());
    assert!(training.labels.columns().iter().all(|labels| labels.gap_count() == 0));
    for batch in open()?.batches(&schema)? {
        schema.encode(batch?.inputs()).unwrap();
    }
    Ok(training)
}

#[test]
fn the_samples_are_sound() {
    let inputs = read(SAMPLE.as_bytes(), None).unwrap().inputs;
    let lines: Vec<u64> = (0..).map_while(|row| inputs.line(row)).collect();
    assert_eq!(lines, [4, 5, 7, 8, 9, 10]);
    let labels = read(&workbook(), None).unwrap().labels;
    assert_eq!(labels.columns()[0].as_numbers().unwrap()[8], 64.0);
}

#[test]
fn a_header_without_names_is_refused() {
    assert!(read(b"#", None).is_err());
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().write(0, 0, "\u{200b}").unwrap();
    assert!(read(&workbook.save_to_buffer().unwrap(), None).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn arbitrary_bytes(bytes: Vec<u8>, text in "[0-9,;. \t\n\r\"#a-]{0,80}", header: Option<bool>) {
        let _ = (read(&bytes, header), read(text.as_bytes(), header));
    }

    #[test]
    fn mutated_files(is_sheet: bool, edits in prop::collection::vec((any::<Index>(), 0..6usize, "[0-9,;.\n\"#é ]{0,3}"), 1..5)) {
        let mut bytes = if is_sheet { workbook() } else { SAMPLE.into() };
        for (at, cut, patch) in edits {
            let start = at.index(bytes.len() - cut);
            bytes.splice(start..start + if is_sheet { patch.len().min(cut) } else { cut }, patch.bytes());
        }
        let _ = read(&bytes, None);
    }
}
