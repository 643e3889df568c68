//! Models of shares of a table, as one.

use quasinorm::{Cause, Sharing};

use super::*;

/// Rows of two shops, whose sales are ten times their numbers, plus the input.
fn shops(numbers: [usize; 2], seed: u64) -> (Frame, Frame) {
    let (x, noise) = (bell(200, seed), bell(200, seed + 100));
    let names = (0..200).map(|row| Some(format!("shop {}", numbers[row % 2])));
    let y =
        (0..200).map(|row| 10.0 * numbers[row % 2] as f64 + x[row] + 0.1 * noise[row]).collect();
    let inputs = Frame::new().with("x", Values::Numbers(x)).unwrap();
    let inputs = inputs.with("shop", Values::Categories(Categories::from_cells(names))).unwrap();
    (inputs, Frame::new().with("y", Values::Numbers(y)).unwrap())
}

fn member(numbers: [usize; 2]) -> Model {
    let (inputs, labels) = shops(numbers, numbers[1] as u64);
    Regressor::new().hidden(&[]).unwrap().fit_frame(&inputs, &labels).unwrap()
}

#[test]
fn the_member_that_knows_a_category_decides_unless_it_is_barred() {
    let (members, sharing) =
        (vec![member([0, 1]), member([0, 2])], Sharing { columns: vec!["x".into()], shares: 3 });
    let saved = Model::committee(members.clone(), sharing.clone()).unwrap().to_ron();
    let model = Model::from_ron(&saved).unwrap();
    assert_eq!((model.sharing(), model.to_ron()), (Some(&sharing), saved));

    let (inputs, labels) = shops([1, 2], 9);
    let predicted = model.predict_frame(&inputs).unwrap();
    assert!(mean_error(&predicted, labels.columns()[0].as_numbers().unwrap()) < 0.15);
    assert!(
        model
            .unusual_inputs(&inputs)
            .unwrap()
            .iter()
            .flatten()
            .all(|own| matches!(own, Unusual::Outside(_)))
    );

    let reviewed = |share: usize| {
        let reviews = model.review_held_out(&inputs, &labels, &[share; 200], 0.9).unwrap();
        Vec::from_iter(reviews.iter().map(|review| review.prediction))
    };
    assert!(worst_error(reviewed(0), &members[1].predict_frame(&inputs).unwrap()) < 1e-9);
    assert_eq!(reviewed(2), predicted);
}

#[test]
fn unlike_members_are_refused() {
    let (mut inputs, labels) = shops([0, 1], 1);
    inputs.replace("shop", Values::Numbers(bell(200, 5))).unwrap();
    let other = Regressor::new().hidden(&[]).unwrap().fit_frame(&inputs, &labels).unwrap();
    let refusal = |members| {
        Model::committee(members, Sharing { columns: Vec::new(), shares: 2 })
            .unwrap_err()
            .to_string()
    };
    assert!(refusal(vec![member([0, 1]), other]).contains("`shop`"));
    assert!(refusal(Vec::new()).contains("from 2 to 8"));
}

#[test]
fn a_cause_names_its_input_though_the_members_have_different_ones() {
    let rows = |seed: u64| {
        let x: Vec<f64> = bell(300, seed).iter().map(|z| (500.0 + 50.0 * z).round()).collect();
        let y = x.iter().zip(bell(300, seed + 1)).map(|(x, noise)| 2.0 * x + noise).collect();
        (x, Frame::new().with("y", Values::Numbers(y)).unwrap())
    };
    let with_spare = |x: Vec<f64>| {
        let spare = Frame::new().with("spare", Values::Numbers(bell(300, 7))).unwrap();
        spare.with("x", Values::Numbers(x)).unwrap()
    };
    let fit = |inputs, labels| Regressor::new().hidden(&[]).unwrap().fit_frame(&inputs, &labels);
    let [(first, first_labels), (second, second_labels), (mut new, labels)] = [1, 3, 5].map(rows);
    let members = vec![
        fit(Frame::new().with("x", Values::Numbers(first)).unwrap(), first_labels).unwrap(),
        fit(with_spare(second), second_labels).unwrap(),
    ];
    let model = Model::committee(members, Sharing { columns: Vec::new(), shares: 2 }).unwrap();

    let value = new[0];
    new[0] *= 10.0;
    let inputs = with_spare(new);
    for barred in 0..2 {
        let review = model.review_held_out(&inputs, &labels, &[barred; 300], 0.9).unwrap()[0];
        assert_eq!(review.cause, Some(Cause::Input { column: 0, value }));
    }
    assert_eq!(model.unusual_inputs(&inputs).unwrap()[0], [Unusual::Outside(0)]);
}
