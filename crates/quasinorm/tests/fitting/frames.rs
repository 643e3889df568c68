//! Typed columns, gaps, groups and time.

use super::*;

/// A number with gaps that mean something, a category, and a timestamp whose hour matters.
pub(super) fn mixed(count: usize) -> (Frame, Vec<f64>) {
    let x: Vec<f64> = uniform(2.0, 1)
        .take(count)
        .zip(0..)
        .map(|(x, row)| if row % 7 == 0 { f64::NAN } else { x })
        .collect();
    let days: Vec<f64> = uniform(40.0, 2).take(count).map(|day| 19_800.0 + day).collect();
    let label = |(row, z): (usize, f64)| {
        let effect = if x[row].is_nan() { 9.0 } else { x[row].abs() * (row % 3) as f64 };
        20.0 + effect + 4.0 * f64::from(days[row].fract() > 0.75) + 0.1 * z
    };
    let y = bell(count, 3).into_iter().enumerate().map(label).collect();
    (
        frame([
            ("x", numbers(x)),
            ("kind", words((0..count).map(|row| row % 3))),
            ("when", Values::Timestamps(days)),
        ]),
        y,
    )
}

#[test]
fn gaps_categories_and_hours_are_learnt() {
    let (inputs, y) = mixed(900);
    let [train, new] =
        [0..600, 600..900].map(|rows| inputs.select_rows(&rows.collect::<Vec<_>>()).unwrap());
    let model = Regressor::new().fit_frame(&train, &labels(&y[..600])).unwrap();
    assert!(mean_error(&model.predict_frame(&new).unwrap(), &y[600..]) < 0.2);

    assert_eq!(model.predict(rows(&[0.0; 3], 1)), Err(Error::NeedsAFrame));
}

#[test]
fn a_matrix_is_a_frame_of_numbers() {
    let (x, y) = line();
    let inputs = frame([("x", numbers(x.clone()))]);
    let (of_frame, of_matrix) =
        (Regressor::new().fit_frame(&inputs, &labels(&y)).unwrap(), fit(&x, &y).model);
    assert_eq!(of_frame.predict(Matrix::column(&x)), of_matrix.predict_frame(&inputs));
    assert!(worst_error(of_frame.predict_frame(&inputs).unwrap(), &y) < 0.12);
}

#[test]
fn a_missing_input_widens_the_interval_and_a_far_one_is_named() {
    let x: Vec<f64> = (0..=100).map(|i| f64::from(i) / 10.0).collect();
    let y: Vec<f64> = x.iter().zip(bell(101, 1)).map(|(x, z)| x * x + 0.5 * z).collect();
    let model = Regressor::new().fit_frame(&frame([("x", numbers(x))]), &labels(&y)).unwrap();
    let new = frame([("x", numbers([5.0, f64::NAN, 1000.0]))]);
    let bounds = model.predict_frame_interval(&new, 0.9).unwrap();
    assert!(
        bounds[0].0 > 23.0 && bounds[0].1 < 27.0 && bounds[1].0 < 5.0 && bounds[1].1 > 65.0,
        "{bounds:?}"
    );
    assert_eq!(
        model.unusual_inputs(&new).unwrap(),
        [vec![], vec![Unusual::Missing(0)], vec![Unusual::Outside(0)]]
    );
}

#[test]
fn a_slip_of_a_new_label_is_flagged_and_a_gap_is_not_judged() {
    let (x, y) = line();
    let model = Regressor::new().fit_frame(&frame([("x", numbers(x))]), &labels(&y)).unwrap();
    let assessed = model
        .assess_frame(&frame([("x", numbers([7.0; 3]))]), &labels(&[15.0, 150.0, f64::NAN]))
        .unwrap();
    let [Some(sound), Some(wrong), None] = assessed[..] else { panic!("{assessed:?}") };
    assert!(!sound.is_flagged && sound.wrong_probability < Some(0.01));
    assert!(
        wrong.is_flagged
            && wrong.wrong_probability > Some(0.99)
            && wrong.score > model.outlier_thresholds()[0]
    );
}

#[test]
fn what_cannot_be_held_out_or_fitted_is_refused_by_name() {
    let (x, y) = line();
    let inputs = frame([("x", numbers(x)), ("site", words([0; 40])), ("day", numbers([1.0; 40]))]);
    let cases = [
        (Regressor::new().group("site"), "only one group"),
        (Regressor::new().time("day"), "only one time"),
        (Regressor::new().time("site"), "neither timestamps nor numbers"),
        (Regressor::new().group("plot"), "no such column"),
        (Regressor::new().group("x").order_by("day"), "the time must be one of the inputs"),
    ];
    for (regressor, cause) in cases {
        assert!(regressor.fit_frame(&inputs, &labels(&y)).unwrap_err().to_string().contains(cause));
    }
    let outcome = Regressor::new().fit_frame(&inputs, &frame([("y", Values::Timestamps(y))]));
    assert!(matches!(outcome, Err(Error::LabelsNotNumbers { .. })));
}

#[test]
fn a_column_that_only_orders_the_rows_is_not_needed_to_predict() {
    let (x, y) = line();
    let inputs = frame([
        ("x", numbers(x.clone())),
        ("tick", numbers((0..40).map(|i| f64::from(i * 7 % 40)))),
    ]);
    let fit = Regressor::new().order_by("tick").diagnose_frame(&inputs, &labels(&y)).unwrap();
    assert_eq!(fit.validation, Validation::Later);
    assert!(mean_error(&fit.model.predict_frame(&frame([("x", numbers(x))])).unwrap(), &y) < 0.2);
}
