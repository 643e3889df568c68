//! Awkward tables, the settings, and the accuracy of the defaults.

use std::ops::ControlFlow;

use data_gen::{Network, Problem, Teacher, uniform};
use quasinorm::{Activation, Effort, Error, Fit, Matrix, Model, Note, Regressor, Scaling, Solver};

fn line() -> (Vec<f64>, Vec<f64>) {
    (0..40).map(f64::from).map(|x| (x, 2.0 * x + 1.0 + 0.1 * libm::sin(7.0 * x))).unzip()
}

/// `x` holds one row after another.
fn rows(x: &[f64], count: usize) -> Matrix<'_> {
    Matrix::row_major(x, count, x.len() / count).unwrap()
}

fn fit(x: &[f64], y: &[f64]) -> Fit {
    Regressor::new().diagnose(rows(x, y.len()), Matrix::column(y)).unwrap()
}

fn predict(fit: &Fit, x: &[f64]) -> Vec<f64> {
    fit.model.predict(rows(x, x.len() / fit.model.inputs())).unwrap()
}

fn worst_error(a: impl IntoIterator<Item = f64>, b: &[f64]) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}

fn mean_error(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>() / a.len() as f64
}

fn teacher(seed: u64) -> Problem {
    Teacher::new(Network::new(&[2, 10, 1]).unwrap()).generate(seed).unwrap()
}

fn test_error(regressor: &Regressor, Problem { train, test, .. }: &Problem) -> f64 {
    let model = regressor.fit(train.inputs(), train.labels()).unwrap();
    test.mean_error(&model.predict(test.inputs()).unwrap())
}

/// Friedman's first problem: the inputs, the truth, and labels with noise of deviation about 0.5.
fn friedman(count: usize, seed: u64) -> (Vec<f64>, Vec<f64>, Vec<f64>) {
    let x: Vec<f64> = uniform(0.5, seed).take(5 * count).map(|x| x + 0.5).collect();
    let truth = |x: &[f64]| {
        10.0 * libm::sin(std::f64::consts::PI * x[0] * x[1])
            + 20.0 * (x[2] - 0.5) * (x[2] - 0.5)
            + 10.0 * x[3]
            + 5.0 * x[4]
    };
    let truth: Vec<f64> = x.chunks(5).map(truth).collect();
    let labels = truth.iter().zip(bell(count, seed + 1)).map(|(y, z)| y + 0.5 * z).collect();
    (x, truth, labels)
}

/// Nearly normal, with a deviation of 1.
fn bell(count: usize, seed: u64) -> Vec<f64> {
    uniform(0.5, seed)
        .take(12 * count)
        .collect::<Vec<_>>()
        .chunks(12)
        .map(|terms| terms.iter().sum())
        .collect()
}

#[test]
fn teacher_problems_are_solved_and_their_wrong_rows_found() {
    for problem @ Problem { train, test, corrupted, .. } in &[1, 2, 3].map(teacher) {
        let fit = Regressor::new().diagnose(train.inputs(), train.labels()).unwrap();
        assert!(test.mean_error(&fit.model.predict(test.inputs()).unwrap()) < 0.01);
        let flagged = &fit.targets[0].outliers;
        let found = flagged.iter().filter(|&&row| corrupted[row]).count();
        assert!(found + 2 >= corrupted.iter().filter(|&&wrong| wrong).count());
        assert!(flagged.len() <= found + 6);
        assert!(test_error(&Regressor::new().effort(Effort::Quick), problem) < 0.1);
    }
}

#[test]
fn a_noisy_table_is_fitted_and_its_intervals_cover() {
    let ((x, _, mut y), (new_x, truth, new_y)) = (friedman(600, 1), friedman(1000, 3));
    y.iter_mut().step_by(4).zip(uniform(30.0, 5)).for_each(|(y, wild)| *y += 40.0 + wild);
    let fit = fit(&x, &y);
    assert!(mean_error(&predict(&fit, &new_x), &truth) < 0.25);
    assert!(
        (fit.targets[0].expected_error / mean_error(&predict(&fit, &new_x), &new_y) - 1.0).abs()
            < 0.25
    );
    assert!((150..=156).contains(&fit.targets[0].outliers.len()));

    let bounds = fit.model.predict_interval(rows(&new_x, 1000), 0.9).unwrap();
    let inside = bounds.iter().zip(new_y).filter(|((low, high), y)| low <= y && y <= high);
    assert!((850..=950).contains(&inside.count()));
}

#[test]
fn every_solver_learns_a_teacher() {
    let problems = [4, 5, 6].map(teacher);
    for solver in [Solver::GaussNewton, Solver::Adam, Solver::Proximal, Solver::FrankWolfe] {
        let errors = problems
            .each_ref()
            .map(|problem| test_error(&Regressor::new().solver(solver), problem));
        assert!(quasinorm_loss::median(&errors).unwrap() < 1.0, "{solver}: {errors:?}");
    }
}

#[test]
fn units_change_nothing() {
    let (x, mut y) = line();
    y[7] += 30.0;
    let plain = fit(&x, &y);
    assert_eq!(plain.targets[0].outliers, [7]);
    let changes = [
        (1e6, 0.0, 1.0, 0.0),
        (1.0, 1.7e9, 1.0, 0.0),
        (1.0, 0.0, 1e-12, 0.0),
        (1.0, 0.0, 1.0, 5e3),
    ];
    for (x_factor, x_shift, y_factor, y_shift) in changes {
        let new_x: Vec<f64> = x.iter().map(|x| x * x_factor + x_shift).collect();
        let changed = fit(&new_x, &y.iter().map(|y| y * y_factor + y_shift).collect::<Vec<_>>());
        let predictions = predict(&changed, &new_x).into_iter().map(|y| (y - y_shift) / y_factor);
        assert!(worst_error(predictions, &predict(&plain, &x)) < 1e-6);
        assert_eq!(changed.targets[0].outliers, [7]);
    }
}

#[test]
fn one_huge_label_or_input_is_flagged_and_spoils_nothing() {
    let (x, y) = line();
    let spoil = |values: &[f64]| [&values[..11], &[1e300], &values[12..]].concat();
    for fit in [fit(&x, &spoil(&y)), fit(&spoil(&x), &y)] {
        assert_eq!(fit.targets[0].outliers, [11]);
        assert!(worst_error(predict(&fit, &x), &y) < 0.12);
        assert!(fit.targets[0].expected_error < 0.1);
    }
}

#[test]
fn ties_constants_and_exact_data_have_no_zero_scale() {
    let (x, _) = line();
    let tied = fit(&x[..9], &[4.0, 4.0, 4.0, 4.0, 4.0, 4.0, 5.0, 6.0, 90.0]);
    assert_eq!(tied.targets[0].outliers[0], 8);
    assert!(tied.targets[0].scores.iter().all(|score| score.is_finite()));
    // The best line through the first eight misses one of the ties by 0.71, and is a fair answer.
    assert!(worst_error(predict(&tied, &x[..6]), &[4.0; 6]) < 1.0);

    let constant = fit(&x, &[0.1; 40]);
    assert_eq!(predict(&constant, &[-5.0, 1e9]), [0.1; 2]);
    let exact = fit(&x, &x.iter().map(|x| 0.3 * x - 7.0).collect::<Vec<_>>());
    assert!(worst_error(predict(&exact, &[10.5, 100.0]), &[-3.85, 23.0]) < 1e-6);
    assert!(constant.targets[0].outliers.is_empty() && exact.targets[0].outliers.is_empty());
}

#[test]
fn useless_columns_get_a_note() {
    let (x, y) = line();
    let padded: Vec<f64> = x.iter().flat_map(|&x| [x, 3.0, x]).collect();
    let padded_fit = fit(&padded, &y);
    assert_eq!(padded_fit.notes, [Note::ConstantInput(1), Note::RepeatedInput(2, 0)]);
    assert_eq!(predict(&padded_fit, &padded), predict(&fit(&x, &y), &x));

    let wide = uniform(1.0, 1).take(10 * 30).collect::<Vec<_>>();
    let wide_fit = fit(&wide, &y[..10]);
    assert_eq!(wide_fit.notes, [Note::MoreInputsThanRows]);
    assert!(worst_error(predict(&wide_fit, &wide), &y) < 12.0);
}

#[test]
fn too_few_rows_are_refused_with_the_number_needed() {
    let (x, y) = line();
    for count in 0..5 {
        let outcome =
            Regressor::new().fit(Matrix::column(&x[..count]), Matrix::column(&y[..count]));
        assert!(
            matches!(outcome, Err(Error::TooFewRows { found, needed: 5, .. }) if found == count)
        );
    }
    assert!(worst_error(predict(&fit(&x[..5], &y[..5]), &x[..5]), &y) < 0.2);
}

#[test]
fn a_skewed_target_and_uneven_noise_are_not_called_wrong() {
    let (x, noise) = (bell(400, 1), bell(400, 2));
    let skewed: Vec<f64> =
        x.iter().zip(&noise).map(|(x, z)| libm::exp(1.5 * x + 0.1 * z)).collect();
    let skewed = fit(&x, &skewed);
    assert!((predict(&skewed, &[2.0])[0] / libm::exp(3.0) - 1.0).abs() < 0.15);

    let fan = x.iter().zip(&noise).map(|(x, z)| libm::sin(2.0 * x) + 0.1 * libm::exp(*x) * z);
    let fan = fit(&x, &fan.collect::<Vec<_>>());
    let bounds = fan.model.predict_interval(Matrix::column(&[-1.0, 1.0]), 0.9).unwrap();
    assert!(bounds[1].1 - bounds[1].0 > 3.0 * (bounds[0].1 - bounds[0].0), "{bounds:?}");
    assert!(skewed.targets[0].outliers.len() <= 12 && fan.targets[0].outliers.len() <= 12);
}

#[test]
fn threads_reloading_and_other_rows_change_no_bit() {
    let (x, _, y) = friedman(1200, 1);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let regressor = Regressor::new().effort(Effort::Quick).seed(9);
        pool.install(|| regressor.fit(rows(&x, 1200), Matrix::column(&y)).unwrap())
    });
    assert!(one == three);
    let (reloaded, together) =
        (Model::from_ron(&one.to_ron()).unwrap(), one.predict(rows(&x, 1200)));
    let alone = x.chunks(5).map(|row| reloaded.predict(rows(row, 1)).unwrap()[0]);
    assert!(alone.eq(together.unwrap()));
}

#[test]
fn weights_and_several_targets_are_honoured() {
    let (x, y) = line();
    let both: Vec<f64> = y.iter().zip(0..).flat_map(|(&y, i)| [y, f64::from(i % 4 == 0)]).collect();
    let weights: Vec<f64> = (0..40).map(|i| if i % 4 == 0 { 9.0 } else { 1.0 }).collect();
    let regressor = Regressor::new().hidden(&[]).unwrap().p(2.0).unwrap().weights(weights).unwrap();
    let model = regressor.fit(Matrix::column(&x), rows(&both, 40)).unwrap();
    assert!(worst_error(model.predict(Matrix::column(&[18.5])).unwrap(), &[38.0, 0.75]) < 0.05);
}

#[test]
fn a_given_network_is_the_one_trained() {
    let (x, y) = line();
    for solver in [Solver::Auto, Solver::GaussNewton, Solver::Adam, Solver::Proximal] {
        let regressor = Regressor::new().solver(solver).activation(Activation::Softplus);
        let model = regressor.hidden(&[5, 3]).unwrap().fit(Matrix::column(&x), Matrix::column(&y));
        for part in model.unwrap().components(0) {
            assert_eq!((part.widths, part.activation), (vec![1, 5, 3, 1], Activation::Softplus));
        }
    }
}

#[test]
fn failures_say_what_happened() {
    let (x, y) = line();
    let (x, y) = (Matrix::column(&x), Matrix::column(&y));
    let misfit = Regressor::new().solver(Solver::Adam).radius(1.0).unwrap().fit(x, y);
    assert!(misfit.unwrap_err().to_string().starts_with("a radius does not apply to the Adam"));
    let stopped = Regressor::new().diagnose_observed(x, y, |_| ControlFlow::Break(()));
    assert_eq!(stopped.unwrap_err(), Error::Interrupted);
    let gap = Regressor::new().fit(x, Matrix::column(&[f64::NAN; 40]));
    assert!(matches!(gap, Err(Error::NotFinite { matrix: "labels", row: 0, .. })));
    let overflow = Regressor::new().scaling(Scaling::None).solver(Solver::Adam).ridge(f64::MAX);
    assert_eq!(overflow.unwrap().fit(x, y), Err(Error::Diverged));
}

#[test]
fn a_model_without_hidden_layers_or_inputs_follows_its_settings() {
    let (x, y) = line();
    let regressor = Regressor::new().solver(Solver::Proximal).hidden(&[]).unwrap();
    let model = regressor.fit(Matrix::column(&x), Matrix::column(&y)).unwrap();
    assert!((model.predict(Matrix::column(&[1000.0])).unwrap()[0] - 2001.0).abs() < 5.0);

    let regressor = Regressor::new().p(2.0).unwrap().weights([1.0, 1.0, 1.0, 3.0, 4.0]).unwrap();
    let model =
        regressor.fit(Matrix::column(&[1.0; 5]), Matrix::column(&[0.0, 0.0, 0.0, 10.0, 10.0]));
    assert!((model.unwrap().predict(Matrix::column(&[1.0])).unwrap()[0] - 7.0).abs() < 0.01);
}
