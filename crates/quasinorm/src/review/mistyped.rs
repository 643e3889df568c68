//! Inputs that may be the mistyped cell: odd as they stand, and ordinary once a slip is undone.

use std::borrow::Cow;

use quasinorm_judge::{Cause, Expectation, Rival, digits_undone, shifted};
use quasinorm_table::Values;

use crate::error::Result;
use crate::model::target::Target;
use crate::prepare::calendar::Part;
use crate::prepare::{Inputs, Kind};

/// The prior share of an input's cells that have one kind of slip.
const SLIP_SHARE: f64 = 3e-4;
/// Such a kind, as a point that is one place off, has this share of all the slips.
const KIND_SHARE: f64 = 0.12;
/// A slip is tried only if it makes the cell this many times likelier. With many inputs, some slip
/// of an ordinary cell would explain any label.
const LEAST_GAIN: f64 = 30.0;
/// Dividing by ten crowds values together, which makes each one likelier. A whole number below this
/// gains nothing by that: it may well be a count, as likely as its tenfold.
const SMALL_COUNT: f64 = 100.0;
/// The powers of ten that are tried.
const POWERS: [i32; 6] = [1, -1, 2, -2, 3, -3];

/// One cell with a slip undone.
struct Trial {
    /// A position among the rows to explain.
    place: usize,
    column: usize,
    value: f64,
    /// How many times likelier the cell is as that slip than as a sound value.
    gain: f64,
}

/// For each of these rows, its label as the sound one of a row with a mistyped input.
pub(super) fn rivals(
    target: &Target,
    inputs: Inputs<'_>,
    labels: &[f64],
    rows: &[usize],
) -> Result<Vec<Vec<Rival>>> {
    let trials = trials(target, inputs, rows);
    let tried_rows: Vec<usize> = trials.iter().map(|trial| rows[trial.place]).collect();
    let mut columns = inputs.columns_of(&tried_rows)?;
    for (row, trial) in trials.iter().enumerate() {
        if let Values::Numbers(numbers) = Cow::to_mut(&mut columns[trial.column]) {
            numbers[row] = trial.value;
        }
    }
    let mended = Inputs::new(inputs.list, &columns, trials.len());
    let found = target.by_kind(mended, |batch| {
        let rival = |(&trial, expected): (&usize, Expectation)| {
            let Trial { place, column, value, gain } = trials[trial];
            let cause = Cause::Input { column, value };
            batch.judge.rival(cause, SLIP_SHARE * gain, labels[rows[place]], &expected)
        };
        Ok(batch.rows.iter().zip(batch.expect()).map(rival).collect())
    })?;
    let mut rivals: Vec<Vec<Rival>> = rows.iter().map(|_| Vec::new()).collect();
    for (trial, rival) in trials.iter().zip(found) {
        rivals[trial.place].extend(rival);
    }
    Ok(rivals)
}

/// For each number that the model leans on, its likeliest slip of scale or sign, and its slips of a digit, if they are likely enough.
fn trials(target: &Target, inputs: Inputs<'_>, rows: &[usize]) -> Vec<Trial> {
    let mut trials = Vec::new();
    for index in target.judge.leaned_on() {
        let column = inputs.list[index].column;
        let kind = &inputs.list[index].kind;
        let Kind::Number { part: Part::Whole, scaling, placeholder, range } = kind else {
            continue;
        };
        let Values::Numbers(numbers) = &*inputs.columns[column] else { continue };
        for (place, &row) in rows.iter().enumerate() {
            let given = numbers[row];
            if given.is_nan() || given == 0.0 || Some(given) == *placeholder {
                continue;
            }
            let own_rarity = rarity(scaling.forward(given));
            let relief = |original: f64| {
                f64::from((range.0..=range.1).contains(&original)) * own_rarity
                    / rarity(scaling.forward(original))
            };
            let gain = |factor: f64| {
                let original = given / factor;

                let is_count = given.fract() == 0.0 && given.abs() < SMALL_COUNT;
                let crowding =
                    if is_count { factor.abs().recip().min(1.0) } else { factor.abs().recip() };
                relief(original) * crowding
            };
            let of_powers = POWERS.map(|power| (Some(power), gain(libm::exp10(f64::from(power)))));
            let best = of_powers
                .into_iter()
                .chain([(None, gain(-1.0))])
                .max_by(|a, b| a.1.total_cmp(&b.1));
            let mut tried = None;
            if let Some((power, gain)) = best.filter(|best| best.1 >= LEAST_GAIN) {
                let value = *tried.insert(power.map_or(-given, |power| shifted(given, -power)));
                trials.push(Trial { place, column, value, gain });
            }
            let originals =
                if own_rarity >= LEAST_GAIN { digits_undone(given) } else { Vec::new() };
            for (value, chance) in originals {
                if relief(value) >= LEAST_GAIN && tried != Some(value) {
                    trials.push(Trial {
                        place,
                        column,
                        value,
                        gain: relief(value) * chance / KIND_SHARE,
                    });
                }
            }
        }
    }
    trials
}

/// How many times rarer a standardised cell is than one in the middle of its column. The density is Student's t with
/// three degrees of freedom, whose tails leave room for a skewed column's true extremes.
pub(crate) fn rarity(z: f64) -> f64 {
    let fall = 1.0 + z * z / 3.0;
    fall * fall
}
