//! Small tables whose right answer is known.

use quasinorm_trees::{Bins, Booster, Edges, Forest, Rule, Run, Split, Squared, Tree};

const ROWS: usize = 600;

/// Bins from 1 to `count`, in no order.
fn scrambled(count: usize, seed: u64) -> Vec<u8> {
    let draws = std::iter::successors(Some(seed), |x| {
        Some(x.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
    });
    draws.skip(1).take(ROWS).map(|x| 1 + ((x >> 33) as usize % count) as u8).collect()
}

fn boost<'a>(bins: &'a Bins, labels: &'a [f64], weights: &[f64], watched: &[usize]) -> Run<'a> {
    let mut run = Booster::new().rate(0.3).unwrap().start(bins, labels, weights, watched).unwrap();
    (0..60).for_each(|_| run.add_tree(&Squared));
    run
}

fn worst_error(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

#[test]
fn one_split_finds_a_subset_of_categories_and_the_side_of_the_gap() {
    let mut codes = scrambled(8, 1);
    codes[..100].fill(Bins::GAP);
    let stump = |bins: Bins, is_high: fn(u8) -> bool| {
        let labels: Vec<f64> = codes.iter().map(|&bin| f64::from(is_high(bin))).collect();
        let booster = Booster::new().leaves(2).unwrap().rate(1.0).unwrap();
        let mut run = booster.start(&bins, &labels, &[1.0; ROWS], &[]).unwrap();
        run.add_tree(&Squared);
        assert!(worst_error(run.predictions(), &labels) < 0.04);
        run.into_forest().trees[0].splits()[0].rule
    };
    let categorical = Bins::new(ROWS).categorical(codes.clone()).unwrap();
    assert_eq!(stump(categorical, |bin| bin == 2 || bin == 7), Rule::Among([0b1000_0100, 0, 0, 0]));
    let ordered = Bins::new(ROWS).ordered(codes.clone()).unwrap();
    assert_eq!(stump(ordered.clone(), |bin| bin <= 3), Rule::UpToOrGap(3));
    assert_eq!(stump(ordered, |bin| (1..=3).contains(&bin)), Rule::UpTo(3));
}

#[test]
fn an_interaction_is_learnt_and_noise_gets_no_importance() {
    let [a, b, noise] = [1, 2, 3].map(|seed| scrambled(4, seed));
    let jitter = scrambled(11, 4);
    let truth: Vec<f64> = a.iter().zip(&b).map(|(&a, &b)| f64::from(a * b)).collect();
    let labels: Vec<f64> =
        truth.iter().zip(jitter).map(|(y, j)| y + 0.05 * (f64::from(j) - 6.0)).collect();
    let bins = Bins::new(ROWS).ordered(a).unwrap().categorical(b).unwrap().ordered(noise).unwrap();
    let run = boost(&bins, &labels, &[1.0; ROWS], &[]);
    assert!(worst_error(run.predictions(), &truth) < 0.4);
    let &[a, b, noise] = run.importances() else { panic!() };
    assert!(noise < 0.002 * a.min(b), "{a} {b} {noise}");
}

#[test]
fn weights_count_and_the_forest_predicts_what_the_run_did() {
    let bins = Bins::new(ROWS).ordered(vec![1; ROWS]).unwrap();
    let labels: Vec<f64> = (0..ROWS).map(|row| [0.0, 4.0, 1e9][row % 3]).collect();
    let weights: Vec<f64> = (0..ROWS).map(|row| [0.5, 1.5, 0.0][row % 3]).collect();
    let run = boost(&bins, &labels, &weights, &[2]);
    let during = run.predictions()[..3].to_vec();
    assert!(worst_error(&during, &[3.0; 3]) < 0.1);
    assert_eq!(run.into_forest().predict(&bins).unwrap()[..3], during);
}

#[test]
fn edges_give_rare_values_their_own_bins() {
    let values = [[0.0; 50].as_slice(), &[1.0, 2.0, f64::NAN]].concat();
    assert_eq!(Edges::of(&values, 10).boundaries(), [0.5, 1.5]);
    let even = Edges::of(&(0..1000).map(f64::from).collect::<Vec<_>>(), 4);
    assert_eq!(even.boundaries(), [249.5, 499.5, 749.5]);
    assert_eq!([f64::NAN, -1e300, 1e300].map(|x| even.bin(x)), [0, 1, 4]);
}

#[test]
fn malformed_trees_are_refused() {
    let split = |leaf, feature| Split { leaf, feature, rule: Rule::UpTo(1) };
    assert!(Tree::new(vec![split(1, 0)], vec![0.0; 2]).is_err());
    assert!(Tree::new(vec![split(0, 0)], vec![0.0; 3]).is_err());
    let forest =
        Forest { base: 0.0, trees: vec![Tree::new(vec![split(0, 5)], vec![0.0; 2]).unwrap()] };
    assert!(forest.predict(&Bins::new(1)).is_err());
}
