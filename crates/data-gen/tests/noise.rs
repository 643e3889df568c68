//! The noise has the stated distribution, and an honest record.

use data_gen::{Noise, Teacher};

#[test]
fn the_thesis_noise_is_small_except_on_recorded_rows() {
    let problem = Teacher::default().train_rows(40_000).unwrap().generate(1).unwrap();
    let errors = problem.train.label_values().iter().zip(&problem.true_labels).map(|(a, b)| a - b);
    let (mut gross, sound): (Vec<_>, Vec<_>) =
        errors.zip(problem.corrupted).partition(|(_, bad)| *bad);
    assert!((9_700..10_300).contains(&gross.len()));
    let variance = sound.iter().map(|(error, _)| error * error).sum::<f64>() / sound.len() as f64;
    assert!((variance.sqrt() - 0.01).abs() < 2e-4);
    gross.sort_by(|a, b| a.0.total_cmp(&b.0));
    // The medians of the two terms are 10 and 100 · (ln 2)^(2/3) = 78.
    assert!((85.0..93.0).contains(&gross[gross.len() / 2].0));
}

#[test]
fn misplaced_decimals_have_the_stated_shares() {
    let mut labels = vec![1000.0; 20_000];
    let corrupted = Noise::misplaced_decimal().apply(&mut labels, 1, 1);
    let share = |centre: f64| {
        labels.iter().filter(|&&y| (y / centre - 1.0).abs() < 0.1).count() as f64 / 2e4
    };
    assert!((share(1e4) - 0.18).abs() < 0.01 && (share(100.0) - 0.12).abs() < 0.01);
    assert!(labels.iter().zip(corrupted).all(|(y, bad)| bad == ((y - 1000.0).abs() > 100.0)));
}

#[test]
fn a_seed_decides_everything() {
    let generate = |seed| Teacher::default().generate(seed).unwrap();
    assert_eq!(generate(3), generate(3));
    assert_ne!(generate(3).parameters, generate(4).parameters);
    assert!(
        Teacher::default().train_rows(usize::MAX).is_err()
            && Noise::none().corrupting(f64::NAN).is_err()
    );
}
