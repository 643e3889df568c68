//! A dozen decisions settle a kind of oddity, either way.

use quasinorm::Decision;

use super::*;

const ROWS: usize = 640;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Oddity {
    Surcharge,
    Zero,
    Source,
}

/// A tight rule, of which every eighth row is odd.
fn table(oddity: Oddity, seed: u64) -> (Frame, Vec<f64>) {
    let (x, noise) = (unit(ROWS, seed), bell(ROWS, seed + 1));
    let label = |row: usize| {
        let usual = 100.0 + 80.0 * x[row] + noise[row];
        match oddity {
            _ if !row.is_multiple_of(8) => usual,
            Oddity::Zero => 0.0,
            Oddity::Surcharge | Oddity::Source => usual + 45.0,
        }
    };
    let y = (0..ROWS).map(|row| rounded(label(row), 2)).collect();
    let sources = match oddity {
        Oddity::Source => (0..ROWS).map(|row| row % 8).collect(),
        _ => draws(ROWS, 8, seed + 2),
    };
    (frame([("x", numbers(x)), ("source", words(sources))]), y)
}

fn fit_with(oddity: Oddity, decision: &Decision) -> Fit {
    let (inputs, y) = table(oddity, 1);
    let mut regressor = Regressor::new().effort(Effort::Quick);
    for row in (0..ROWS).step_by(8).take(12) {
        regressor = regressor.decision(0, row, decision.clone());
    }
    regressor.diagnose_frame(&inputs, &labels(&y)).unwrap()
}

/// The shares of the odd rows that are flagged: in training, and by the saved model in a later batch.
fn flagged_shares(fit: &Fit, oddity: Oddity) -> [f64; 2] {
    let (inputs, y) = table(oddity, 11);
    let model = Model::from_ron(&fit.model.to_ron()).unwrap();
    let later = model.assess_frame(&inputs, &labels(&y)).unwrap();
    let in_training = fit.targets[0].outliers.iter().filter(|row| row.is_multiple_of(8)).count();
    let later = later.iter().step_by(8).filter(|own| own.unwrap().is_flagged).count();
    [in_training, later].map(|count| count as f64 / (ROWS / 8) as f64)
}

#[test]
fn twelve_real_rows_pardon_their_kind_and_the_intervals_allow_for_it() {
    for oddity in [Oddity::Surcharge, Oddity::Zero, Oddity::Source] {
        let fit = fit_with(oddity, &Decision::Real);
        let shares = flagged_shares(&fit, oddity);
        assert!(shares.iter().all(|&share| share <= 0.15), "{oddity:?}: {shares:?}");

        let (inputs, y) = table(oddity, 11);
        let bounds = fit.model.predict_frame_interval(&inputs, 0.95).unwrap();
        let inside = bounds.iter().zip(&y).filter(|(own, y)| (own.0..=own.1).contains(y)).count();
        assert!(inside as f64 > 0.9 * ROWS as f64, "{oddity:?}: {inside}");
        let error = mean_error(&fit.model.predict_frame(&inputs).unwrap(), &y);
        let claim = fit.targets[0].expected_error / error;
        assert!((0.8..1.25).contains(&claim), "{oddity:?}: {claim}");
    }
}

#[test]
fn twelve_wrong_rows_condemn_their_kind() {
    for oddity in [Oddity::Surcharge, Oddity::Zero, Oddity::Source] {
        let shares = flagged_shares(&fit_with(oddity, &Decision::Wrong), oddity);
        assert!(shares.iter().all(|&share| share >= 0.95), "{oddity:?}: {shares:?}");
    }
}

#[test]
fn a_decision_needs_a_label_that_exists() {
    let (inputs, y) = table(Oddity::Zero, 1);
    for (target, row) in [(1, 0), (0, ROWS)] {
        let regressor = Regressor::new().decision(target, row, Decision::Real);
        assert!(regressor.diagnose_frame(&inputs, &labels(&y)).is_err());
    }
}
