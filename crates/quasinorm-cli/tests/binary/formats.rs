//! Parquet and gzip. The samples are one small table, as pandas and polars write it.

use std::io::Write;

use super::{Desk, with_column};

const PANDAS: &[u8] = include_bytes!("../samples/pandas.parquet");
const POLARS: &[u8] = include_bytes!("../samples/polars.parquet");

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The samples are the table of [`clean`](super::clean), as LibreOffice saves it.
#[test]
fn other_workbooks_are_read_and_other_formats_are_named() {
    let desk = Desk::new(super::clean());
    desk.run("fit data.csv --hidden 0");
    for bytes in
        [&include_bytes!("../samples/clean.ods")[..], include_bytes!("../samples/clean.xls")]
    {
        desk.write("book", bytes);
        assert_eq!(desk.predictions("book"), desk.predictions("data.csv"));
    }
    Desk::new(zip(&[("a.csv", "1"), ("b.csv", "2")]))
        .refuses("fit data.csv", &["one table", "`a.csv`, `b.csv`"]);
    Desk::new(b"ARROW1\0\0\xff").refuses("fit data.csv", &["Feather"]);
}

#[test]
fn every_format_gives_the_same_model() {
    let table = with_column("when,kind", |line| {
        format!("2024-02-{:02} {:02}:30:00,{}", 1 + line % 28, line % 24, ["p", "q", ""][line % 3])
    });
    let desk = Desk::new(&table);
    desk.run("fit data.csv");
    let expected = desk.predictions("data.csv");
    desk.write("whole.gz", [gzip(&table.as_bytes()[..99]), gzip(&table.as_bytes()[99..])].concat());
    for copy in ["copy.csv.gz", "copy.tsv", "copy.xlsx", "copy.parquet"] {
        desk.run(&format!("predict model.ron data.csv --check-inputs -o {copy}"));
    }
    for copy in ["copy.csv.gz", "copy.tsv", "copy.xlsx", "copy.parquet"] {
        desk.run(&format!("fit {copy} --target y --drop y_predicted --drop unusual_inputs"));
        assert_eq!(desk.predictions("data.csv"), expected, "{copy}");
    }
    desk.write("padded.gz", [gzip(table.as_bytes()), vec![0; 700]].concat());
    desk.write("table.zip", zip(&[("folder/table.csv", &table), ("__MACOSX/table.csv", "")]));
    for packed in ["whole.gz", "padded.gz", "table.zip"] {
        assert_eq!(desk.predictions(packed), expected, "{packed}");
    }
}

#[test]
fn stored_types_are_read_and_written_again() {
    let cases = [
        (
            PANDAS,
            "__index_level_0__,size,count,kind,when,day,open,cost,y,",
            "109,0.4,,a,2024-02-03 12:00:00.5,2024-02-04,FALSE,3.25",
        ),
        (
            POLARS,
            "size,count,kind,when,day,open,cost,y,",
            "0.4,,a,2024-02-03 21:00:00.5+09:00,2024-02-04,FALSE,3.25",
        ),
    ];
    for (bytes, header, fourth) in cases {
        let desk = Desk::new(bytes);
        let summary = desk.json("fit data.csv --hidden 0 --review review.parquet");
        assert_eq!(
            (&summary["targets"][0]["name"], &summary["inputs"][0]),
            (&"y".into(), &"size".into())
        );
        desk.run("fit review.parquet --target size --hidden 0 --effort quick -o other.ron");
        for (model, file) in [("model.ron", "data.csv"), ("other.ron", "review.parquet")] {
            let text = desk.run(&format!("predict {model} {file}")).0;
            assert!(
                text.starts_with(header) && text.lines().nth(4).unwrap().starts_with(fourth),
                "{text}"
            );
        }
    }
}

#[test]
fn a_column_may_be_named_as_parquet_starts() {
    let desk = Desk::new(with_column("PAR1", |line| (line % 3).to_string()));
    assert_eq!(desk.json("fit data.csv")["inputs"][0], "PAR1");
}

#[test]
fn damage_is_named() {
    let packed = gzip(super::clean().as_bytes());
    let mut flipped = packed.clone();
    flipped[packed.len() - 6] ^= 1;
    for damaged in [&packed[..packed.len() / 2], &flipped] {
        Desk::new(damaged)
            .refuses("fit data.csv", &["data.csv", "gzip file is damaged or cut off"]);
    }
    Desk::new(&POLARS[..POLARS.len() - 20])
        .refuses("fit data.csv", &["data.csv", "Parquet file is damaged"]);

    let desk = Desk::new(POLARS);
    desk.run("fit data.csv --hidden 0");
    for place in (5..POLARS.len()).step_by(13) {
        let mut bytes = POLARS.to_vec();
        bytes[place] ^= 0x5B;
        desk.write("bad.parquet", bytes);
        let output = desk.command("predict model.ron bad.parquet").output().unwrap();
        let is_clean = matches!(output.status.code(), Some(0 | 1))
            && !String::from_utf8_lossy(&output.stderr).contains("panicked");
        assert!(is_clean, "{place}: {output:?}");
    }
}

#[test]
fn a_gzip_file_that_expands_without_end_is_refused() {
    let rows = gzip(format!("1.{0},2.{0}\n", "0".repeat(500)).repeat(1000).as_bytes());
    Desk::new([gzip(b"x,y\n"), rows.repeat(10_000)].concat())
        .refuses("fit data.csv", &["limit of expanding 200 times"]);
}

#[test]
fn a_parquet_file_that_states_too_many_rows_is_refused_unread() {
    // 120 million rows of six columns, all of them gaps.
    Desk::new(include_bytes!("../samples/endless.parquet"))
        .refuses("fit data.csv", &["limit of 500000000 values"]);
}
