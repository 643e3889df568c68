//! A change in the latest rows. Later rows will be like them, and not like the past that the model fits.

/// Fewer rows than this are a glitch.
const LEAST_ROWS: usize = 10;
/// Of the rows since a shift, more than this share are flagged on its side. Wrong labels, which are
/// the minority, do not come so thickly by chance.
const LEAST_SHARE: f64 = 0.75;

/// The last rows of `order`, if they have shifted. `side` is 1 for a row that is flagged as too
/// high, −1 for one that is too low, and otherwise 0.
pub(super) fn late_shift(order: &[usize], side: impl Fn(usize) -> i8) -> Option<&[usize]> {
    // The start is where the excess over that share, summed from the end, is greatest (a CUSUM).
    let start_for = |wanted: i8| {
        let (mut excess, mut greatest, mut start) = (0.0, 0.0, order.len());
        for (position, &row) in order.iter().enumerate().rev() {
            excess += f64::from(side(row) == wanted) - LEAST_SHARE;
            if excess > greatest {
                (greatest, start) = (excess, position);
            }
        }
        start
    };
    Some(&order[start_for(1).min(start_for(-1))..]).filter(|rows| rows.len() >= LEAST_ROWS)
}

#[test]
fn only_a_one_sided_run_at_the_end_is_a_shift() {
    let order: Vec<usize> = (0..100).collect();
    assert_eq!(late_shift(&order, |row| -i8::from(row >= 80 && row != 90)), Some(&order[80..]));
    assert_eq!(late_shift(&order, |row| i8::from((50..80).contains(&row))), None);
    assert_eq!(late_shift(&order, |row| if row % 2 == 0 { 1 } else { -1 }), None);
}
