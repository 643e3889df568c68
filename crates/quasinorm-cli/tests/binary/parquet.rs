//! Parquet's types, on their way in and out.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type};
use arrow_array::{
    ArrayRef, BooleanArray, DictionaryArray, FixedSizeBinaryArray, Float64Array, Int64Array,
    LargeBinaryArray, ListArray, RecordBatch, StringArray, StructArray,
};
use arrow_cast::cast;
use arrow_schema::DataType::{self, *};
use arrow_schema::{Field, Schema, TimeUnit::*};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::{Compression, ZstdLevel};
use parquet::data_type::{self, FixedLenByteArrayType, Int96, Int96Type};
use parquet::file::metadata::{KeyValue, ParquetMetaDataWriter};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use proptest::prelude::*;

use super::{Desk, seeded, with_column};

const ROWS: usize = 40;

fn numbers(value: impl Fn(f64) -> f64) -> ArrayRef {
    Arc::new(Float64Array::from_iter_values((0..ROWS).map(|row| value(row as f64))))
}

fn integers(value: impl Fn(i64) -> i64, kind: &DataType) -> ArrayRef {
    cast(&Int64Array::from_iter_values((0..ROWS as i64).map(value)), kind).unwrap()
}

/// A file with these columns, a note, and several row groups.
fn file<'a>(columns: impl IntoIterator<Item = (&'a str, ArrayRef)>) -> Vec<u8> {
    let rows = RecordBatch::try_from_iter(columns).unwrap();
    let schema = Schema::new_with_metadata(
        rows.schema().fields().clone(),
        [("owner".to_owned(), "lab".to_owned())],
    );
    let properties = WriterProperties::builder()
        .set_max_row_group_row_count(Some(17))
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_key_value_metadata(Some(vec![KeyValue::new("source".into(), "test".to_owned())]));
    let mut writer =
        ArrowWriter::try_new(Vec::new(), Arc::new(schema.clone()), Some(properties.build()))
            .unwrap();
    writer.write(&rows.with_schema(Arc::new(schema)).unwrap()).unwrap();
    writer.into_inner().unwrap()
}

fn reader(desk: &Desk, name: &str) -> ParquetRecordBatchReaderBuilder<std::fs::File> {
    ParquetRecordBatchReaderBuilder::try_new(std::fs::File::open(desk.0.path().join(name)).unwrap())
        .unwrap()
}

/// The review, less its added columns, is the table. So is what `apply` makes of it.
#[track_caller]
fn is_kept(desk: &Desk) {
    desk.run("apply review.parquet -o clean.parquet");
    assert_eq!(reader(desk, "clean.parquet").schema(), reader(desk, "data.csv").schema());
    starts_with_the_table(desk, "review.parquet");
    starts_with_the_table(desk, "clean.parquet");
}

/// Compares the types in both Parquet's and Arrow's terms, the values and the notes.
#[track_caller]
fn starts_with_the_table(desk: &Desk, name: &str) {
    let [given, written] = ["data.csv", name].map(|name| reader(desk, name));
    let own = Vec::from_iter(0..given.schema().fields().len());
    assert_eq!(**given.schema(), written.schema().project(&own).unwrap());
    assert_eq!(
        given.parquet_schema().root_schema().get_fields(),
        &written.parquet_schema().root_schema().get_fields()[..own.len()]
    );
    let [given, written] =
        [given, written].map(|reader| reader.build().unwrap().next().unwrap().unwrap());
    assert_eq!(given.columns(), &written.columns()[..own.len()]);
}

fn any_column() -> impl Strategy<Value = ArrayRef> {
    let zone = Some("Asia/Tokyo".into());
    let kinds = vec![
        Int8,
        UInt16,
        Int32,
        UInt64,
        Int64,
        Float16,
        Float32,
        Float64,
        Boolean,
        Decimal128(38, 18),
        Decimal128(25, 2),
        Decimal256(50, 3),
        Utf8,
        LargeUtf8,
        Utf8View,
        Binary,
        Date32,
        Time64(Nanosecond),
        Duration(Millisecond),
        Duration(Nanosecond),
        Timestamp(Nanosecond, None),
        Timestamp(Microsecond, zone),
        Timestamp(Millisecond, None),
    ];
    let cell = prop_oneof![Just(None), (0..100i64).prop_map(Some), any::<i64>().prop_map(Some)];
    (prop::sample::select(kinds), prop::collection::vec(cell, ROWS), 0..8).prop_map(
        |(kind, cells, shape)| -> ArrayRef {
            let plain = cast(&Int64Array::from(cells.clone()), &kind).unwrap();
            let texts: Vec<_> =
                cells.iter().map(|cell| cell.map(|cell| cell.to_string())).collect();
            let keys = cells.iter().map(|cell| cell.map(|cell| i128::from(cell).to_be_bytes()));
            match shape {
                0 => Arc::new(StructArray::from(vec![(
                    Arc::new(Field::new("part", kind, true)),
                    plain,
                )])),
                1 => Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(
                    cells.iter().map(|&cell| Some([cell, cell])),
                )),
                2 => Arc::new(
                    texts.iter().map(Option::as_deref).collect::<DictionaryArray<Int32Type>>(),
                ),
                3 => Arc::new(
                    FixedSizeBinaryArray::try_from_sparse_iter_with_size(keys, 16).unwrap(),
                ),
                _ => plain,
            }
        },
    )
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn any_columns_come_back_as_they_were(columns in prop::collection::vec(any_column(), 6)) {
        let labelled = [("x", numbers(|x| x)), ("y", numbers(|x| x + x % 3.0))];
        let desk = Desk::new(file(["a", "b", "c", "d", "e", "f"].into_iter().zip(columns).chain(labelled)));
        desk.run("fit data.csv --hidden 0 --drop a --drop b --drop c --drop d --drop e --drop f --review review.parquet");
        is_kept(&desk);
        desk.run("predict model.ron data.csv -o predicted.xlsx");
    }
}

#[test]
fn text_is_given_a_type_only_where_that_loses_nothing() {
    let cells = |line: usize| {
        let price = if line == 30 { "ask".into() } else { line.to_string() };
        format!(
            "{},2024-08-{:02}T10:42:18+09:00,{price}",
            (1u64 << 53) + line as u64,
            line % 28 + 1
        )
    };
    let desk = Desk::new(with_column("key,when,price", cells));
    desk.run("fit data.csv --hidden 0 --review review.parquet");
    let rows = reader(&desk, "review.parquet").build().unwrap().next().unwrap().unwrap();
    assert_eq!(rows["key"].as_primitive::<Int64Type>().value(1), (1 << 53) + 3);
    assert_eq!(rows["when"].as_string::<i32>().value(0), "2024-08-03T10:42:18+09:00");
    assert_eq!(rows["price"].as_string::<i32>().value(28), "ask");
    assert_eq!(rows["a"].as_primitive::<Float64Type>().value(1), 0.25);
}

#[test]
fn durations_and_times_have_one_unit() {
    let table = |kind: DataType, ticks: i64| {
        file([("wait", integers(|row| 600 * row * ticks, &kind)), ("y", numbers(|row| row))])
    };
    let desk = Desk::new(table(Duration(Nanosecond), 1_000_000_000));
    desk.run("fit data.csv --hidden 0");
    let expected = desk.predictions("data.csv");
    for (kind, ticks) in [
        (Duration(Microsecond), 1_000_000),
        (Time64(Nanosecond), 1_000_000_000),
        (Time64(Microsecond), 1_000_000),
    ] {
        desk.write("new", table(kind, ticks));
        assert_eq!(desk.predictions("new"), expected);
    }
    desk.write("new", "wait\n0:10:00\n");
    assert_eq!(desk.predictions("new"), expected[1..2]);
}

#[test]
fn a_model_of_version_2_still_takes_durations_in_their_ticks() {
    let desk = Desk::new(include_str!("../samples/rows-v2.csv"));
    desk.write("model.ron", include_str!("../../../quasinorm/tests/samples/model-v2.ron"));
    let rows = desk.read("data.csv");
    let mut lines = rows.lines().map(|line| line.split(','));
    let cells: Vec<_> = lines.next().unwrap().zip(lines.next().unwrap()).collect();
    let number = cells.iter().position(|cell| cell.1.parse::<f64>().is_ok()).unwrap();
    let predictions = [Int64, Duration(Millisecond)].map(|kind| {
        let text = |cell: &str| Arc::new(StringArray::from(vec![cell; ROWS])) as ArrayRef;
        let column = |(at, &(name, cell))| {
            (name, if at == number { integers(|row| row, &kind) } else { text(cell) })
        };
        desk.write("new", file(cells.iter().enumerate().map(column)));
        desk.predictions("new")
    });
    assert!(predictions[0] == predictions[1] && predictions[0][0] != predictions[0][9]);
}

#[test]
fn odd_columns_are_no_reason_to_refuse() {
    let blobs = LargeBinaryArray::from_iter_values((0..ROWS).map(|_| vec![0xFF; 100_000]));
    let until = integers(|row| if row % 2 == 0 { i32::MAX.into() } else { 19_000 + row }, &Date32);
    let desk = Desk::new(file([
        ("blob", Arc::new(blobs) as ArrayRef),
        ("x", numbers(|x| x)),
        ("until", until),
        ("y", Arc::new(BooleanArray::from_iter((0..ROWS).map(|row| Some(row > 20))))),
        ("__index_level_0__", integers(|row| row % 20, &Int64)),
    ]));
    let summary = desk.json("fit data.csv --hidden 0 --drop blob --review review.parquet");
    assert_eq!(
        (&summary["inputs"], &summary["targets"][0]["name"]),
        (&serde_json::json!(["x", "until"]), &"y".into())
    );
    is_kept(&desk);
}

/// A file whose column `x` has a type that Arrow does not write, and whose `y` counts its rows.
fn odd_file<T: data_type::DataType>(declaration: &str, value: impl Fn(u32) -> T::T) -> Vec<u8> {
    let schema = parse_message_type(&format!(
        "message table {{ required {declaration}; required double y; }}"
    ))
    .unwrap();
    let mut writer =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut x = group.next_column().unwrap().unwrap();
    x.typed::<T>().write_batch(&Vec::from_iter((0..20).map(value)), None, None).unwrap();
    x.close().unwrap();
    let mut y = group.next_column().unwrap().unwrap();
    y.typed::<data_type::DoubleType>()
        .write_batch(&Vec::from_iter((0..20).map(f64::from)), None, None)
        .unwrap();
    y.close().unwrap();
    group.close().unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn intervals_and_old_timestamps_are_read_and_kept() {
    let interval = |row: u32| [row, 1, 1000].map(u32::to_le_bytes).concat().into();
    // Days are counted from the Julian epoch, and these lie beyond the range of nanoseconds.
    let timestamp = |row: u32| Int96::from(vec![0, 0, 5_373_484 - row]);
    let cases = [
        (
            odd_file::<FixedLenByteArrayType>("fixed_len_byte_array(12) x (INTERVAL)", interval),
            "\n744:00:01,1,",
        ),
        (odd_file::<Int96Type>("int96 x", timestamp), "\n9999-12-30 00:00:00,1,"),
    ];
    for (bytes, second_row) in cases {
        let desk = Desk::new(bytes);
        desk.run("fit data.csv --hidden 0 --review review.parquet");
        is_kept(&desk);
        super::mentions(&desk.run("predict model.ron data.csv").0, &[second_row]);
    }
}

#[test]
fn a_dictionary_at_the_offset_0_is_none() {
    let timestamp = |row: u32| Int96::from(vec![0, 0, 2_460_000 + row]);
    let desk = Desk::new(odd_file::<Int96Type>("int96 x", timestamp));
    let mut builder = (**reader(&desk, "data.csv").metadata()).clone().into_builder();
    let mut groups = builder.take_row_groups();
    for chunk in groups[0].columns_mut() {
        let start = chunk.byte_range().0 as i64;
        *chunk = chunk
            .clone()
            .into_builder()
            .set_data_page_offset(start)
            .set_dictionary_page_offset(Some(0))
            .build()
            .unwrap();
    }
    let mut bytes = desk.bytes("data.csv");
    ParquetMetaDataWriter::new(&mut bytes, &builder.set_row_groups(groups).build())
        .finish()
        .unwrap();
    assert_eq!(Desk::new(bytes).json("fit data.csv --hidden 0")["rows"], 20);
}

#[test]
fn a_folder_is_read_with_its_partitions() {
    let desk = Desk::new("");
    for (folder, level) in [("parts/site=a", 0.0), ("parts/site=b%20c", 50.0)] {
        std::fs::create_dir_all(desk.0.path().join(folder)).unwrap();
        desk.write(
            &format!("{folder}/0.parquet"),
            file([("x", numbers(|x| x)), ("y", numbers(|x| x + level))]),
        );
    }
    desk.write("parts/_SUCCESS", "");
    assert_eq!(
        desk.json("fit parts --hidden 0 --review review.parquet")["inputs"],
        serde_json::json!(["site", "x"])
    );
    let rows = reader(&desk, "review.parquet").build().unwrap().next().unwrap().unwrap();
    assert_eq!((rows.num_rows(), rows["site"].as_string::<i32>().value(ROWS)), (2 * ROWS, "b c"));
    desk.refuses("fit parts -o parts/model.ron", &["also an input"]);
    desk.write("parts/site=a/1.parquet", file([("y", numbers(|x| x))]));
    desk.refuses("fit parts", &["1.parquet", "different columns"]);
}
