//! The libraries' messages name the command's flags and a file's lines. Python has parameters and rows.

/// A message with `missing=[-9]` for `--missing -9`, and `row 4` for `line 4`. Names in backticks stay.
pub fn in_python_words(message: &str) -> String {
    let pieces = message.split('`').enumerate();
    let reworded =
        pieces.map(|(index, piece)| if index % 2 == 0 { reword(piece) } else { piece.into() });
    reworded.collect::<Vec<_>>().join("`")
}

fn reword(text: &str) -> String {
    let mut reworded = Vec::new();
    let mut words = text.split(' ').peekable();
    while let Some(word) = words.next() {
        let (core, punctuation) = without_punctuation(word);
        let (next, next_punctuation) = without_punctuation(words.peek().unwrap_or(&""));
        let is_number = next.parse::<f64>().is_ok();
        let Some(flag) = core.strip_prefix("--") else {
            let is_line = is_number && matches!(core.trim_start_matches('('), "line" | "lines");
            reworded.push(if is_line { word.replace("line", "row") } else { word.into() });
            continue;
        };
        let parameter = match flag {
            "group" => "groups=".into(),
            "interval" => "coverage=".into(),
            "target" => "y".into(),
            "verbose" => "notes_".into(),
            other => format!("{}=", other.replace('-', "_")),
        };
        let value = match (flag, next) {
            _ if !punctuation.is_empty() => None,
            ("missing" | "valid", _) if is_number => Some(format!("[{next}]")),
            ("interval", _) if is_number => Some(next.into()),
            (_, "dmy" | "mdy" | "point" | "comma") => Some(format!("\"{next}\"")),
            // A name in backticks follows.
            ("group" | "time", "") => Some(String::new()),
            _ => None,
        };
        reworded.push(match value {
            Some(value) => {
                words.next();
                format!("{parameter}{value}{next_punctuation}")
            }
            None => format!("{parameter}{punctuation}"),
        });
    }
    reworded.join(" ")
}

fn without_punctuation(word: &str) -> (&str, &str) {
    word.split_at(word.trim_end_matches([',', ';', ':', '.', ')']).len())
}

#[test]
fn flags_become_parameters_and_names_stay() {
    let cases = [
        (
            "line 3, column `--a line 2`: use --drop or --categorical",
            "row 3, column `--a line 2`: use drop= or categorical=",
        ),
        ("give --missing -9.5, or --valid 0 if", "give missing=[-9.5], or valid=[0] if"),
        ("give --group `a`; --date-order dmy.", "give groups=`a`; date_order=\"dmy\"."),
    ];
    for (message, expected) in cases {
        assert_eq!(in_python_words(message), expected);
    }
}
