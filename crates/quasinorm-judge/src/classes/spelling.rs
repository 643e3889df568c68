//! A rare class that is a common one, misspelt.

/// One such class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Misspelling {
    /// Its position among the classes.
    pub written: usize,
    /// That of the common one.
    pub meant: usize,
    /// The odds of its being that one.
    pub odds: f64,
}

/// The common class has at least this many rows for each of the rare one's.
const LEAST_RATIO: f64 = 5.0;
/// For one slip of the keys and for two: the fewest letters of the word that was meant, and the odds of a
/// misspelling if the rare class has one row. Shorter words are too often that near to another, as Slovakia is to Slovenia.
const SLIPS: [(usize, f64); 2] = [(4, 30.0), (10, 8.0)];
/// The most odds of a slip that often makes another real name. They flag it, but a mend needs the inputs' support too.
const DOUBTFUL_ODDS: f64 = 2.5;
/// Those odds fall as this power of its rows, since slips seldom repeat and real classes do.
const REPETITION_POWER: f64 = 1.2;
/// An edit distance takes quadratic time, and a longer name is prose.
const MOST_BYTES: usize = 200;

/// The class that a `name` in this many `rows` may stand for, with the odds before any input is seen.
/// `counts` are the classes' rows.
pub(super) fn likeliest(
    name: &str,
    rows: f64,
    names: &[String],
    counts: &[f64],
) -> Option<(usize, f64)> {
    let mut near = (0..names.len())
        .filter(|&class| counts[class] >= LEAST_RATIO * rows)
        .filter_map(|class| Some((class, odds(name, &names[class])?)));
    // A name that is near to two is one of a family, as `typeC` is beside `typeA` and `typeB`.
    let (class, odds) = near.next().filter(|_| near.next().is_none())?;
    Some((class, odds / libm::pow(rows, REPETITION_POWER)))
}

/// The odds that one name is the other, misspelt, if it can be.
fn odds(written: &str, meant: &str) -> Option<f64> {
    if written.len().max(meant.len()) > MOST_BYTES {
        return None;
    }
    let [written, meant] = [written, meant].map(words);
    let odds_of_one = SLIPS[0].1;
    if written.concat() == meant.concat() {
        return Some(odds_of_one);
    }
    let mut differing = written.iter().zip(&meant).filter(|(a, b)| a != b);
    let (word, right) =
        differing.next().filter(|_| differing.next().is_none() && written.len() == meant.len())?;
    // Digits and signs tell real classes apart, and so does a prefix, as in `atypical`.
    let is_letters = |word: &str| word.chars().all(char::is_alphabetic);
    if !is_letters(word) || !is_letters(right) || word.chars().next() != right.chars().next() {
        return None;
    }
    let &(least_letters, odds) = SLIPS.get(strsim::damerau_levenshtein(word, right) - 1)?;
    let odds = if may_be_another_word(word, right) { DOUBTFUL_ODDS } else { odds };
    (right.chars().count() >= least_letters).then_some(odds)
}

/// Whether two words differ as real ones often do: in one letter, as Ireland and Iceland, or in an ending, as
/// Daniela and Daniel. Letters that are transposed, doubled or lost within a word seldom make another.
fn may_be_another_word(word: &str, right: &str) -> bool {
    let is_a_new_ending = |long: &str, short: &str| {
        long.strip_prefix(short).is_some_and(|ending| !short.ends_with(ending))
    };
    strsim::hamming(word, right) == Ok(1)
        || is_a_new_ending(word, right)
        || is_a_new_ending(right, word)
}

/// A name's words in small letters. A hyphen parts them only between letters, and so does a capital.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (index, &own) in letters.iter().enumerate() {
        let (before, after) =
            (index.checked_sub(1).map(|before| letters[before]), letters.get(index + 1));
        let is_within =
            before.is_some_and(char::is_alphabetic) && after.is_some_and(|own| own.is_alphabetic());
        if own.is_uppercase() && before.is_some_and(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if is_within && "-_".contains(own) { ' ' } else { own });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

#[test]
fn slips_of_the_keys_are_told_from_names_that_are_merely_alike() {
    let slips = [
        ("Adelei", "Adelie"),
        ("Chinstap", "Chinstrap"),
        ("Gentooo", "Gentoo"),
        ("NewYork", "New York"),
        ("lower tier", "lower-tier"),
    ];
    for (written, meant) in slips {
        assert!(odds(written, meant) > Some(DOUBTFUL_ODDS), "{written}");
    }
    for (written, meant) in [("Mario", "Maria"), ("Ireland", "Iceland"), ("Daniela", "Daniel")] {
        assert_eq!([odds(written, meant), odds(meant, written)], [Some(DOUBTFUL_ODDS); 2]);
    }
    let others = [
        ("Grade B", "Grade A"),
        ("typeB", "typeA"),
        ("Region 08", "Region 07"),
        ("Female", "Male"),
        ("atypical", "typical"),
        ("stage III", "stage II"),
        ("AB-", "AB"),
        ("cap", "cat"),
        ("Slovakia", "Slovenia"),
    ];
    for (written, meant) in others {
        assert_eq!(odds(written, meant), None, "{written}");
    }
}
