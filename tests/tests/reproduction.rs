//! The thesis's tables: their snapshots, their verdicts, and the manual's copy of them.

use std::sync::LazyLock;

use harness::{DEFAULT_RUN, Experiment, Outcome, Verdict, report, root, run, select};

static OUTCOMES: LazyLock<Vec<Outcome>> = LazyLock::new(|| {
    let (seed, replicates) = DEFAULT_RUN;
    select(&[]).unwrap().iter().map(|one| run(one, seed, replicates, &|| {}).unwrap()).collect()
});

/// Every digit of one replicate.
fn digits(experiment: &Experiment) -> Vec<u8> {
    let mut rows = Vec::new();
    report::csv(&[run(experiment, 1, 1, &|| {}).unwrap()], &mut rows).unwrap();
    rows
}

#[test]
fn the_tables_are_as_pinned() {
    let (proximal, frank_wolfe) = OUTCOMES.split_at(6);
    insta::assert_snapshot!("proximal", report::tables(proximal, false));
    insta::assert_snapshot!("frank_wolfe", report::tables(frank_wolfe, false));
    insta::assert_snapshot!("all_digits", report::json(&OUTCOMES));
}

#[test]
fn all_cells_match_but_those_of_prox_6() {
    assert_eq!(OUTCOMES.len(), 11);
    for outcome in OUTCOMES.iter() {
        let due = if outcome.id() == "prox-6" { Verdict::KnownDeviation } else { Verdict::Match };
        assert_eq!(outcome.cells.map(|cell| cell.verdict), [due; 4], "{}", outcome.id());
    }
}

#[test]
fn the_manual_is_up_to_date() {
    for (path, contents) in harness::figures::generate(&OUTCOMES).unwrap() {
        let is_fresh = std::fs::read_to_string(&path).is_ok_and(|text| text == contents);
        assert!(is_fresh, "{} is stale; run `cargo xtask figures`", path.display());
    }
}

#[test]
fn the_number_of_threads_changes_no_digit() {
    for experiment in select(&["prox-2".into(), "fw-1".into()]).unwrap() {
        let [one, two, seven] = [1, 2, 7].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| digits(&experiment))
        });
        assert!(one == two && one == seven);
    }
}

fn edited(id: &str, old: &str, new: &str) -> anyhow::Result<Experiment> {
    let text = std::fs::read_to_string(root().join(format!("experiments/{id}.ron")))?;
    assert!(text.contains(old), "{old}");
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("mine.ron");
    std::fs::write(&path, text.replace(old, new))?;
    Experiment::read(&path)
}

#[test]
fn each_setting_changes_the_result() {
    let edits = [
        ("prox-1", "sufficient_decrease: 0.5", "sufficient_decrease: 0.4"),
        ("fw-1", "sufficient_decrease: 0.5", "sufficient_decrease: 0.4"),
        ("prox-1", "smoothing: 1e-4", "smoothing: 1e-2"),
        ("prox-1", "batch_use: Gradients", "batch_use: GradientsAndValues"),
        ("prox-1", "EachOuterIteration", "EachGradient"),
        ("fw-1", "EachOuterIteration", "OncePerStage"),
        ("fw-1", "Rescaled", "Projected"),
        ("fw-1", "Continue", "Stop"),
        ("fw-1", "28000", "280"),
        ("prox-5", "Backpropagation", "FiniteDifferences"),
    ];
    for (id, old, new) in edits {
        let [before, after] = [old, new].map(|text| digits(&edited(id, old, text).unwrap()));
        assert!(before != after, "{new}");
    }
}

#[test]
fn a_bad_file_is_refused_with_its_name_and_field() {
    let faults = [
        ("smoothing: 1e-4", "smothing: 1e-4", "smothing"),
        ("smoothing: 1e-4", "smoothing: NaN", "training.smoothing"),
        ("shrink_factor: 0.9", "shrink_factor: NaN", "solver.shrink_factor"),
        ("batch: 80", "batch: 801", "training.batch"),
        ("batch: 80", "batch: -1", "batch"),
        ("train_rows: 800", "train_rows: 8000000000000", "data.train_rows"),
        ("hidden: [10]", "hidden: [9999999999, 9999999999]", "training.hidden"),
        ("widths: [2, 10, 1]", "widths: []", "data.widths"),
        ("Some(\"prox-1\")", "Some(\"prox-9\")", "published"),
        ("version: 1", "version: 2", "version"),
    ];
    for (old, new, field) in faults {
        let message = format!("{:#}", edited("prox-1", old, new).unwrap_err());
        assert!(message.contains("mine.ron") && message.contains(field), "{message}");
        assert!(message.len() < 300, "{message}");
    }
    assert!(select(&["prox-7".into()]).unwrap_err().to_string().contains("`prox-7`"));
}

/// The samples are never edited.
#[test]
fn version_1_files_still_run() {
    let cells = ["proximal", "frank-wolfe"].map(|name| {
        let path = root().join(format!("tests/samples/experiment-v1-{name}.ron"));
        run(&Experiment::read(&path).unwrap(), 0, 1, &|| {}).unwrap()
    });
    insta::assert_snapshot!("version_1", report::medians(&cells));
}
