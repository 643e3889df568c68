//! Where results go, and in what dialect.

use super::{Desk, by_line, clean, mentions, with_column};

#[test]
fn each_stream_has_one_result() {
    let desk = Desk::new(clean());
    let (model, summary) = desk.run("fit data.csv -o -");
    assert!(model.starts_with("QuasinormModel(") && model.ends_with("// end\n"));
    mentions(&summary, &["1 of 40"]);
    assert_eq!(desk.run("fit data.csv --outliers -").0.lines().count(), 2);
    for flags in ["-o - --json", "--outliers - --json", "--outliers - --review -"] {
        desk.refuses(&format!("fit data.csv {flags}"), &["mixed on standard output"]);
    }
    desk.refuses("score model.ron data.csv --review - --json", &["mixed on standard output"]);
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_does_not_cost_the_model() {
    for flag in ["--outliers", "--review"] {
        let desk = Desk::new(clean());
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            desk.command(&format!("fit data.csv {flag} -")).stdout(writer).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_eq!(desk.predictions("data.csv").len(), 40);
    }
}

#[cfg(unix)]
#[test]
fn a_descriptor_is_appended_to() {
    let desk = Desk::new(clean());
    desk.run("fit data.csv");
    for redirection in ["/dev/stdout >> log", "/dev/fd/3 3>> log"] {
        desk.write("log", "old\n");
        desk.shell(&format!("$0 predict model.ron data.csv -o {redirection}"));
        assert!(desk.read("log").starts_with("old\na,b,y,y_predicted\n"), "{redirection}");
    }
    desk.shell("! $0 predict model.ron data.csv >> data.csv");
    assert_eq!(desk.read("data.csv"), clean());
}

#[cfg(unix)]
#[test]
fn a_folder_is_refused_and_a_link_is_followed() {
    let desk = Desk::new(clean());
    desk.refuses("fit data.csv -o new/", &["new/", "names a folder"]);
    desk.shell("mkdir models && ln -s models/first.ron link && ln -s circle circle");
    desk.refuses("fit data.csv -o models", &["names a folder"]);
    desk.refuses("fit data.csv -o circle", &["circle"]);
    desk.run("fit data.csv -o link");
    assert!(
        desk.0.path().join("link").is_symlink()
            && desk.read("models/first.ron").ends_with("// end\n")
    );
}

#[cfg(unix)]
#[test]
fn an_ignored_hang_up_stays_ignored() {
    let desk = Desk::new(clean());
    // Opening the pipe waits for the command, which by then has set its handlers.
    desk.shell("mkfifo pipe; trap '' HUP; $0 fit pipe & exec 3>pipe; kill -HUP $!; cat data.csv >&3; exec 3>&-; wait $!");
    assert_eq!(desk.predictions("data.csv").len(), 40);
}

#[test]
fn predict_keeps_the_dialect_only_when_asked() {
    let named =
        with_column("", |line| if line == 2 { "=1+1".into() } else { format!("row {line}") });
    let desk = Desk::new(format!("\u{feff}{}", named.replace(',', ";").replace('.', ",")));
    desk.run("fit data.csv");
    let first_rows = |flags: &str| desk.run(&format!("predict model.ron data.csv {flags}")).0;
    assert!(first_rows("").starts_with("1,a,b,y,y_predicted\n'=1+1,0.00,0.5,-0.5000,-0."));
    assert!(
        first_rows("--keep-dialect")
            .starts_with("\u{feff};a;b;y;y_predicted\n'=1+1;0,00;0,5;-0,5000;-0,")
    );
    assert!(first_rows("--no-formula-guard").contains("\n=1+1,"));

    desk.write("blanks.txt", by_line(|_, line| line.replace(',', "  ")));
    assert!(
        desk.run("predict model.ron blanks.txt --keep-dialect --decimal point")
            .0
            .starts_with("a\tb\ty\ty_predicted\n0.00\t")
    );
}

#[test]
fn counts_are_whole_numbers() {
    let desk = Desk::new(clean());
    desk.refuses("fit data.csv --restarts 0", &["is 0, but"]);
    desk.refuses("generate --rows 0", &["is 0, but"]);
}

#[test]
fn codes_and_rows_survive_being_written_again() {
    let table = super::with_column("zip", |line| format!("{:05}", line % 7));
    let desk = Desk::new(table);
    for review in ["review.xlsx", "review.parquet"] {
        desk.run(&format!("fit data.csv --hidden 0 --review {review}"));
        let added = "--drop y_score --drop y_p_wrong --drop y_suggested";
        desk.run(&format!("fit {review} --hidden 0 --target a {added} -o other.ron"));
        let text = desk.run(&format!("predict other.ron {review}")).0;
        assert!(text.lines().nth(1).unwrap().starts_with("00002,"), "{text}");
    }
    desk.run("fit data.csv --hidden 0 --drop zip --drop b");
    desk.write("new.csv", "name,a\n\"# 1\",1\nb,2\n");
    assert!(desk.run("predict model.ron new.csv --keep-dialect").0.contains("\n\"# 1\",1,"));
    desk.write("new.csv", "a\n1\n\"\"\n3\n");
    assert_eq!(desk.predictions("new.csv").len(), 3);
}

#[test]
fn the_ending_of_a_name_decides_the_format() {
    let desk = Desk::new(clean());
    desk.run("fit data.csv --hidden 0 --review review.tsv.gz");
    let unpacked =
        std::io::read_to_string(flate2::read::GzDecoder::new(&desk.bytes("review.tsv.gz")[..]));
    assert!(unpacked.unwrap().starts_with("a\tb\ty\t"));
    for (name, start) in [("out.xlsx", "PK"), ("out.parquet", "PAR1"), ("out.final", "a,b,y")] {
        desk.run(&format!("predict model.ron data.csv -o {name}"));
        assert!(desk.bytes(name).starts_with(start.as_bytes()), "{name}");
    }
    desk.refuses("predict model.ron data.csv -o out.json", &["cannot be written as `out.json`"]);
}

#[test]
fn a_review_that_cannot_be_written_does_not_cost_the_model() {
    let desk =
        Desk::new(with_column("note", |line| "x".repeat(if line == 5 { 40_000 } else { line })));
    desk.refuses(
        "fit data.csv --hidden 0 --review review.xlsx",
        &["saved model.ron", "line 5", "`note`", "32767"],
    );
    assert_eq!(desk.files(), ["data.csv", "model.ron"]);
}

/// A limit on the size of files fails a write as a full folder does.
#[cfg(unix)]
#[test]
fn a_full_temporary_folder_is_named() {
    let desk = Desk::new(format!(
        "x,y\n{}",
        (0..1500).map(|i| format!("{i},{}\n", i + i % 7)).collect::<String>()
    ));
    let told = desk.shell(
        "trap '' XFSZ; ulimit -f 200; ! $0 fit data.csv --hidden 0 --review review.xlsx 2>&1",
    );
    mentions(&told, &["saved model.ron", "temporary folder"]);
    assert!(!told.contains("panicked"), "{told}");
}
