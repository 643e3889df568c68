mod codes;
mod notations;
mod rows;
#[cfg(feature = "xlsx")]
mod sheets;
mod strays;

use super::{Note, Options, Roles, Table, Training};
use crate::{Categories, Error, Values};

fn text(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, i| text + &row(i) + "\n")
}

fn open(text: &str) -> Table<'_> {
    Table::from_reader(text.as_bytes(), &Options::default()).unwrap()
}

fn train(text: &str) -> Result<Training, Error> {
    Table::from_reader(text.as_bytes(), &Options::default())?.read_training(&Roles::default())
}

fn sentences(notes: &[Note]) -> Vec<String> {
    notes.iter().map(Note::to_string).collect()
}

fn categories(values: &Values) -> &Categories {
    let Values::Categories(categories) = values else { panic!("{values:?}") };
    categories
}

/// The numbers or days of one input.
fn numbers<'a>(training: &'a Training, name: &str) -> &'a [f64] {
    training.inputs.column(name).and_then(Values::as_numbers).unwrap()
}

/// The first input of a new file, as a model of this training would get it.
fn first_input(training: &Training, new: &str) -> Result<Values, Error> {
    let schema = training.schema();
    let (frame, _) = open(new).read_frame(&schema)?;
    Ok(schema.conform(&frame)?.swap_remove(0).into_owned())
}

#[track_caller]
fn mentions(text: impl ToString, words: &[&str]) {
    let text = text.to_string();
    assert!(words.iter().all(|word| text.contains(word)), "{words:?} are not all in: {text}");
}

fn group_and_time(group: &str, time: &str) -> Roles {
    Roles { group: Some(group.into()), time: Some(time.into()), ..Roles::default() }
}

#[test]
fn the_group_and_the_time_are_kept_though_they_look_like_ids() {
    for prefix in ["", "p"] {
        let text =
            text("x,y,Patient_id,Row", 1500, |i| format!("{},{},{prefix}{i},{i}", i % 7, i % 5));
        let training = open(&text).read_training(&group_and_time("patient id", "row")).unwrap();
        assert_eq!(training.group.as_deref(), Some("Patient_id"));
        assert_eq!(training.time.as_deref(), Some("Row"));
        assert_eq!(training.labels.names(), ["y"]);
        let [_, group, time] = training.inputs.columns() else { panic!() };
        assert_eq!(categories(group).names().len(), 1500);
        assert!(matches!(time, Values::Numbers(_)) && training.notes.is_empty());
    }
}

#[test]
fn the_time_holds_dates_or_numbers() {
    let read = |last: &str, others: &str| {
        let text = text("g,t,y", 9, |i| format!("a,{},{i}", if i == 8 { last } else { others }));
        open(&text).read_training(&group_and_time("g", "t"))
    };
    assert!(matches!(read("", "2024-01-31").unwrap().inputs.columns()[1], Values::Timestamps(_)));
    for (last, others) in [("soon", "3"), ("3", "2024-01-31")] {
        assert_eq!(read(last, others).unwrap().unreadable_cells(), 1);
    }
    assert!(matches!(read("3", "soon"), Err(Error::BadCell { line: 2, .. })));
    assert!(matches!(read("03/01/2024", "02/01/2024"), Err(Error::BadCell { line: 2, .. })));
    assert!(matches!(read("", ""), Err(Error::BadRole { .. })));
}

#[test]
fn the_group_and_the_time_have_no_other_role() {
    let text = text("g,t,x,y", 9, |i| format!("{i},{i},{i},{i}"));
    let base = || group_and_time("g", "t");
    let mut cases =
        vec![group_and_time("t", "t"), Roles { categorical: vec!["t".into()], ..base() }];
    for name in ["g", "t"] {
        cases.push(Roles { targets: vec![name.into()], ..base() });
        cases.push(Roles { drop: vec![name.into()], ..base() });
        cases.push(Roles { weights: Some(name.into()), ..base() });
    }
    for roles in cases {
        assert!(
            matches!(open(&text).read_training(&roles), Err(Error::BadRole { .. })),
            "{roles:?}"
        );
    }
    let no_target = Roles { drop: vec!["x".into(), "y".into()], ..base() };
    assert!(open(&text).read_training(&no_target).is_err());
}

#[test]
fn notes_of_one_kind_are_merged() {
    let row = |i: usize| {
        let (number, word) = (["", "1", "2"][i % 3], ["u", "v"][i % 2]);
        format!("{i},{number},{number},{word},{word},,,2024-01-0{},{i}", i + 1)
    };
    let expected = [
        "`id` is left out: it only names or numbers the rows, as an id does; else use --keep",
        "2 columns (`a`, `b`) have 6 missing cells",
        "2 columns (`c`, `d`) are encoded as categories",
        "2 columns (`e`, `f`) are left out: they are empty",
        "`day` holds dates, which are converted to days",
    ];
    assert_eq!(sentences(&train(&text("id,a,b,c,d,e,f,day,y", 9, row)).unwrap().notes), expected);
}

#[test]
fn only_a_blank_in_the_header_makes_a_column_unnamed() {
    let read = |header| train(&text(header, 9, |i| format!("{i},{},{}", i % 2, i % 4)));
    assert_eq!(read("a,b,3").unwrap().labels.names(), ["3"]);
    let indexed = train(&text(",a,b,c,", 9, |i| format!("{i},{},{},5,7", i % 2, i % 4)));
    assert!(matches!(indexed, Err(Error::BadRole { .. })));
    assert_eq!(open(&text("a (2),a,a", 9, |_| "1,2,3".into())).names(), ["a (2)", "a", "a (3)"]);
}

#[test]
fn a_batch_keeps_unseen_names_raw_cells_and_labels() {
    let training = train(&text("kind,x,y", 9, |i| format!("{},{i},{i}", ["a", "b"][i % 2])));
    let schema = training.unwrap().schema();
    let mut batches = open("X,kind,y\n$1,B,\n,new,5\n").batches(&schema).unwrap();
    let batch = batches.next().unwrap().unwrap();
    assert!(batches.next().is_none());

    assert_eq!(categories(&batch.inputs().columns()[0]).names(), ["B", "new"]);
    assert_eq!(
        categories(&schema.conform(batch.inputs()).unwrap()[0]).codes(),
        [1, Categories::GAP]
    );
    assert_eq!((batch.cell(0, 0), batch.cell(0, 3), batch.cell(2, 0)), (Some("$1"), None, None));
    assert_eq!(batch.labels().unwrap().columns()[0].gap_count(), 1);
    let expected = [
        "`kind` has 1 cell with a category unseen in training (first `new` on line 3), treated as missing",
        "`x` has 1 missing cell",
    ];
    assert_eq!(sentences(&batches.notes()), expected);
}

#[test]
fn batches_add_up_to_the_whole_frame() {
    let text = text("kind,x,y", 40_000, |i| format!("k{},{i},1", i / 3000));
    let training = train(&text).unwrap();
    let schema = training.schema();
    let expected = schema.encode(&training.inputs).unwrap();

    let (whole, _) = open(&text).read_frame(&schema).unwrap();
    assert!(schema.encode(&whole).unwrap() == expected && whole.line(39_999) == Some(40_001));
    let batches = open(&text).batches(&schema).unwrap();
    let parts: Vec<_> =
        batches.map(|batch| schema.encode(batch.unwrap().inputs()).unwrap()).collect();
    assert!(parts.len() > 1 && parts.concat() == expected);
}
