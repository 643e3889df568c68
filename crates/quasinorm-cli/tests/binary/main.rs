//! The real binary, on small files written here.

mod audit;
mod classes;
mod columns;
mod commands;
mod decisions;
mod dialects;
mod formats;
mod notations;
mod parquet;
mod review;
mod safety;
mod summary;
mod trust;
mod untouched;
mod writing;

use std::process::{Command, Output};

/// The same few cases in every run.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

/// A folder in which the command runs.
struct Desk(tempfile::TempDir);

impl Desk {
    /// It holds `data.csv`.
    fn new(data: impl AsRef<[u8]>) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("data.csv", data);
        desk
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    /// Standard output of a shell's script, in which `$0` is the command.
    #[cfg(unix)]
    #[track_caller]
    fn shell(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        let output = shell
            .args(["-c", script, env!("CARGO_BIN_EXE_quasinorm")])
            .current_dir(&self.0)
            .output()
            .unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_quasinorm"));
        command.current_dir(&self.0).args(arguments.split_whitespace());
        command
    }

    /// Standard output and standard error of a run that must succeed.
    #[track_caller]
    fn run(&self, arguments: &str) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success(), "{arguments}: {stderr}");
        (stdout, stderr)
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{arguments} --json")).0).unwrap()
    }

    /// The run must fail cleanly, with each of these `words` in its message.
    #[track_caller]
    fn refuses(&self, arguments: &str, words: &[&str]) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert!(
            matches!(status.code(), Some(1 | 2)) && stdout.is_empty(),
            "{arguments}: {message}"
        );
        mentions(&message, words);
    }

    /// The last column that `model.ron` adds to a file.
    #[track_caller]
    fn predictions(&self, file: &str) -> Vec<f64> {
        let (table, _) = self.run(&format!("predict model.ron {file}"));
        table
            .lines()
            .skip(1)
            .map(|line| line.rsplit(',').next().unwrap().parse().unwrap())
            .collect()
    }
}

#[track_caller]
fn mentions(text: &str, words: &[&str]) {
    assert!(words.iter().all(|word| text.contains(word)), "{words:?} are not all in: {text}");
}

/// 40 rows of `a,b,y`, with y close to `2a − b`. The label on line 9 is wrong.
fn clean() -> String {
    let row = |i: i32| {
        let (a, b) = (f64::from(i) / 4.0, f64::from(i * 7 % 11) + 0.5);
        let noise = if i == 7 { 50.0 } else { 0.1 * libm::sin(f64::from(7 * i)) };
        format!("{a:.2},{b:.1},{:.4}\n", 2.0 * a - b + noise)
    };
    std::iter::once("a,b,y\n".into()).chain((0..40).map(row)).collect()
}

/// The clean table, with `edit(line number, line)` for each line.
fn by_line(edit: impl Fn(usize, &str) -> String) -> String {
    clean().lines().zip(1..).map(|(line, number)| edit(number, line) + "\n").collect()
}

/// The clean table, with the cells at some `(line, column)` replaced.
fn with_cells(cells: &[(usize, usize, &str)]) -> String {
    by_line(|number, line| {
        let mut row: Vec<&str> = line.split(',').collect();
        cells.iter().filter(|cell| cell.0 == number).for_each(|cell| row[cell.1] = cell.2);
        row.join(",")
    })
}

/// The clean table behind a new first column.
fn with_column(name: &str, cell: impl Fn(usize) -> String) -> String {
    by_line(|number, line| {
        format!("{},{line}", if number == 1 { name.into() } else { cell(number) })
    })
}
