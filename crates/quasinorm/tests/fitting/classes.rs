//! Targets of classes.

use quasinorm::{Cause, Decision, Value};

use super::*;

const NAMES: [&str; 3] = ["Adelie", "Chinstrap", "Gentoo"];

/// Three bells, whose centres lie this many deviations apart, and each row's class.
fn bells(count: usize, distance: f64, seed: u64) -> (Frame, Vec<&'static str>) {
    let column = |axis: usize| {
        let noise = bell(count, seed + axis as u64).into_iter().enumerate();
        Values::Numbers(
            noise.map(|(row, z)| z + distance * f64::from(row % 3 == axis) / 2f64.sqrt()).collect(),
        )
    };
    let inputs = (0..3)
        .fold(Frame::new(), |frame, axis| frame.with(format!("x{axis}"), column(axis)).unwrap());
    (inputs, (0..count).map(|row| NAMES[row % 3]).collect())
}

fn classes(cells: &[&str]) -> Frame {
    Frame::new()
        .with("y", Values::Categories(Categories::from_cells(cells.iter().map(Some))))
        .unwrap()
}

/// Gives every `step`th row another class, and lists those rows.
fn flip(cells: &mut [&'static str], step: usize) -> Vec<usize> {
    let rows: Vec<usize> = (0..cells.len()).step_by(step).collect();
    rows.iter().for_each(|&row| cells[row] = NAMES[(row + 1 + row / step % 2) % 3]);
    rows
}

fn quick() -> Regressor {
    Regressor::new().effort(Effort::Quick)
}

fn flagged(fit: &Fit) -> Vec<usize> {
    let mut rows = fit.targets[0].outliers.clone();
    rows.sort_unstable();
    rows
}

#[test]
fn a_fifth_of_the_classes_are_found_wrong_and_mended() {
    let (inputs, mut cells) = bells(900, 9.0, 1);
    let wrong = flip(&mut cells, 5);
    let labels = classes(&cells);
    let fit = quick().diagnose_frame(&inputs, &labels).unwrap();
    let found = flagged(&fit);
    assert!(found.iter().all(|row| wrong.contains(row)) && found.len() >= 175, "{}", found.len());
    assert!(
        fit.targets[0].expected_error < 0.01
            && (fit.targets[0].constant_error - 0.667).abs() < 0.02
    );

    for (row, review) in found.iter().zip(fit.review(&inputs, &labels, &found, 0.9).unwrap()) {
        assert!(review.suggestion.is_none_or(|class| class == (row % 3) as f64));
        assert!(review.cause.is_none_or(|cause| cause == Cause::Confusion { class: row % 3 }));
    }
    let predicted = fit.model.predict_frame(&bells(300, 9.0, 7).0).unwrap();
    assert!(predicted.iter().enumerate().all(|(row, &class)| class == (row % 3) as f64));
}

#[test]
fn classes_that_overlap_are_no_errors_and_their_probabilities_are_calibrated() {
    let (inputs, cells) = bells(1500, 2.0, 2);
    let fit = quick().diagnose_frame(&inputs, &classes(&cells)).unwrap();
    assert!(flagged(&fit).len() < 8, "{}", flagged(&fit).len());

    let new = bells(6000, 2.0, 9).0;
    let probabilities = &fit.model.predict_frame_probabilities(&new).unwrap()[0];
    for (low, high) in [(0.0, 0.1), (0.1, 0.4), (0.4, 0.8), (0.8, 1.0)] {
        let cells = probabilities.iter().enumerate().filter(|own| (low..high).contains(own.1));
        let (claimed, seen): (Vec<f64>, Vec<f64>) =
            cells.map(|(index, &own)| (own, f64::from(index % 3 == index / 3 % 3))).unzip();
        let excess = (claimed.iter().sum::<f64>() - seen.iter().sum::<f64>()) / seen.len() as f64;
        assert!(excess.abs() < 0.04, "{low} {excess}");
    }
    let predicted = fit.model.predict_frame(&new).unwrap();
    let missed =
        predicted.iter().enumerate().filter(|(row, class)| **class != (row % 3) as f64).count();
    assert!((missed as f64 / 6000.0 - fit.targets[0].expected_error).abs() < 0.03);
}

#[test]
fn a_misspelling_is_mended_and_a_rare_class_is_left_alone() {
    let (inputs, mut cells) = bells(300, 9.0, 3);
    (cells[3], cells[30], cells[31]) = ("Adelei", "Adelei", "Emperor");
    let labels = classes(&cells);
    let fit = quick().diagnose_frame(&inputs, &labels).unwrap();
    assert_eq!(
        fit.model.classes(0).unwrap(),
        ["Adelei", "Adelie", "Chinstrap", "Emperor", "Gentoo"]
    );
    assert_eq!(flagged(&fit), [3, 30]);
    let review = fit.review(&inputs, &labels, &[3], 0.9).unwrap()[0];
    assert_eq!(
        (review.cause, review.suggestion),
        (Some(Cause::Misspelling { class: 1 }), Some(1.0))
    );

    let new = classes(&["King", "Chinstarp", "gentoo"]);
    let reviews = fit.model.review(&bells(3, 9.0, 5).0, &new, 0.9).unwrap();
    assert_eq!(Vec::from_iter(reviews.iter().map(|own| own.suggestion)), [None, Some(2.0), None]);
    assert_eq!(reviews[0].assessment.unwrap().wrong_probability, None);
}

#[test]
fn decisions_on_one_confusion_settle_the_others_of_its_kind() {
    let (inputs, mut cells) = bells(900, 9.0, 4);
    let wrong = flip(&mut cells, 10);
    let (kind, others): (Vec<usize>, Vec<usize>) =
        wrong.iter().partition(|&&row| row % 3 == 0 && cells[row] == NAMES[1]);
    let mut regressor = quick().decision(
        0,
        others[0],
        Decision::Corrected(Value::Text(NAMES[others[0] % 3].into())),
    );
    for &row in &kind[..12] {
        regressor = regressor.decision(0, row, Decision::Real);
    }
    let found = flagged(&regressor.diagnose_frame(&inputs, &classes(&cells)).unwrap());
    assert!(found.iter().all(|row| others.contains(row)), "{found:?}");
    assert!(found.len() * 20 >= others.len() * 19, "{found:?}");
}

#[test]
fn classes_and_numbers_share_a_model_whatever_the_threads() {
    let (inputs, mut cells) = bells(120, 5.0, 6);
    flip(&mut cells, 8);
    let labels = classes(&cells).with("size", Values::Numbers(bell(120, 6))).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| quick().fit_frame(&inputs, &labels).unwrap())
    });
    assert!(one == three);
    let loaded = Model::from_ron(&one.to_ron()).unwrap();
    assert_eq!((loaded.classes(0), loaded.classes(1)), (one.classes(0), None));
    assert_eq!(loaded.assess_frame(&inputs, &labels), one.assess_frame(&inputs, &labels));
}

#[test]
fn what_cannot_be_classified_is_refused_with_its_cause() {
    let (inputs, cells) = bells(603, 1.0, 0);
    let many: Vec<String> = (0..603).map(|row| format!("c{}", row % 201)).collect();
    let cases = [
        (quick(), vec!["a"; 603], "only one class"),
        (quick(), many.iter().map(String::as_str).collect(), "limit of 200"),
        (quick().p(1.0).unwrap(), cells, "only to a target of numbers"),
    ];
    for (regressor, cells, cause) in cases {
        assert!(
            regressor.fit_frame(&inputs, &classes(&cells)).unwrap_err().to_string().contains(cause)
        );
    }
}
