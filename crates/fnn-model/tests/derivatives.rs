//! Gradients and Jacobians against finite differences, on the narrow and the wide path.

use fnn_model::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use solver_core::check_gradient;

fn wave(count: usize, phase: u64) -> Vec<f64> {
    (0..count).map(|i| libm::sin((i * i) as f64 + phase as f64)).collect()
}

fn networks() -> impl Strategy<Value = Network> {
    use Activation::*;
    let widths = prop_oneof![prop::collection::vec(1..7usize, 2..5), Just(vec![3, 23, 25, 2])];
    let activations = || prop::sample::select(vec![Identity, Tanh, Softplus, Logistic, Relu]);
    (widths, activations(), activations()).prop_map(|(widths, hidden, output)| {
        Network::new(&widths).unwrap().activation(hidden).output_activation(output)
    })
}

fn data(network: &Network, rows: usize, seed: u64) -> [Vec<f64>; 3] {
    let point = network.initial_parameters(seed).iter().map(|u| u + 0.01).collect();
    [wave(rows * network.inputs(), seed), wave(rows * network.outputs(), seed + 1), point]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn gradients_agree_with_differences(network in networks(), rows in 2..280usize, p in 0.1..=2.0f64, seed in 0..99u64) {
        let [x, y, point] = data(&network, rows, seed);
        let inputs = Matrix::row_major(&x, rows, network.inputs()).unwrap();
        let labels = Matrix::column_major(&y, rows, network.outputs()).unwrap();
        let weights: Vec<f64> = (0..rows).map(|i| (i % 3) as f64).collect();
        let loss = Quasinorm::new(p).unwrap().smoothing(0.01).unwrap();
        let mut risk = Risk::new(&network, inputs, labels, loss).unwrap();
        if seed % 2 == 0 {
            risk = risk.weights(&weights).unwrap().penalty(0.01, loss).unwrap();
        }
        let check = check_gradient(&mut risk, &point).unwrap();
        prop_assert!(check.relative_error < 1e-5, "{check:?}");

        // A gradient that reuses the forward pass of a value is the same gradient.
        let (mut fresh, mut reused) = (point.clone(), point.clone());
        prop_assert_eq!(risk.value_and_gradient(&point, &mut fresh), risk.value(&point));
        risk.gradient(&point, &mut reused);
        prop_assert_eq!(fresh, reused);
    }

    #[test]
    fn the_jacobian_gives_the_gradient_of_least_squares(network in networks(), rows in 1..280usize, seed in 0..99u64) {
        let [x, y, point] = data(&network, rows, seed);
        let inputs = Matrix::column_major(&x, rows, network.inputs()).unwrap();
        let labels = Matrix::row_major(&y, rows, network.outputs()).unwrap();
        let (mut residuals, mut jacobian) = (y.clone(), vec![0.0; y.len() * point.len()]);
        NetworkResiduals::new(&network, inputs, labels).unwrap().jacobian(&point, 0, &mut residuals, &mut jacobian);

        let mut gradient = point.clone();
        let value = Risk::new(&network, inputs, labels, Squared).unwrap().value_and_gradient(&point, &mut gradient);
        for (column, slope) in jacobian.chunks(y.len()).zip(gradient) {
            prop_assert!((lane_math::dot(column, &residuals) / rows as f64 - slope).abs() < 1e-12);
        }
        let predicted = network.predict(&point, inputs).unwrap();
        let squares: f64 = predicted.iter().zip(&y).map(|(a, b)| 0.5 * (a - b) * (a - b)).sum();
        prop_assert!((squares / rows as f64 - value).abs() < 1e-12);
    }
}

#[test]
fn parameters_lie_as_documented() {
    let network = Network::new(&[2, 2, 1]).unwrap().activation(Activation::Relu);
    let parameters = [1.0, 2.0, -3.0, 4.0, 0.5, -1.0, 10.0, 100.0, 7.0];
    let inputs = Matrix::row_major(&[1.0, 2.0, 2.0, 1.0], 2, 2).unwrap();
    assert_eq!(network.predict(&parameters, inputs).unwrap(), [55.0 + 400.0 + 7.0, 45.0 + 7.0]);
}

#[test]
fn the_thread_count_changes_no_bit() {
    let (network, rows) = (Network::new(&[3, 24, 24, 1]).unwrap(), 5003);
    let [x, y, point] = data(&network, rows, 0);
    let inputs = Matrix::row_major(&x, rows, 3).unwrap();
    let results = [1, 2, 7].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut gradient = point.clone();
            let value = Risk::new(&network, inputs, Matrix::column(&y), Squared)
                .unwrap()
                .value_and_gradient(&point, &mut gradient);
            (value, gradient, network.predict(&point, inputs).unwrap())
        })
    });
    assert!(results[0] == results[1] && results[0] == results[2]);
    let squares: f64 = results[0].2.iter().zip(&y).map(|(a, b)| 0.5 * (a - b) * (a - b)).sum();
    assert!((squares / rows as f64 - results[0].0).abs() < 1e-12);
}

#[test]
fn the_batches_of_an_epoch_average_to_the_gradient() {
    let network = Network::new(&[1, 1]).unwrap();
    let [x, y, point] = data(&network, 60, 0);
    let risk = || Risk::new(&network, Matrix::column(&x), Matrix::column(&y), Squared).unwrap();
    let (mut batched, mut exact, mut part) =
        (risk().minibatch(20, Sampling::Epochs, 1).unwrap(), [0.0; 2], [0.0; 2]);
    assert_eq!(risk().value_and_gradient(&point, &mut exact), batched.value(&point));
    for _ in 0..3 {
        batched.gradient(&point, &mut part);
        exact = [0, 1].map(|i| exact[i] - part[i] / 3.0);
        assert!(batched.redraw());
    }
    assert!(exact.iter().all(|rest| rest.abs() < 1e-15));
    assert!(risk().minibatch(60, Sampling::Epochs, 1).unwrap().has_exact_gradient());
    assert!(risk().minibatch(61, Sampling::Epochs, 1).is_err());
    assert!(risk().value(&[1.0]).is_nan());
}

#[test]
fn absurd_shapes_are_refused() {
    assert!(
        [&[3][..], &[3, 0], &[usize::MAX; 3], &[50_000; 2]]
            .iter()
            .all(|widths| Network::new(widths).is_err())
    );
    assert!(Matrix::row_major(&[0.0; 5], 2, 3).is_err());
    assert!(Matrix::strided(&[0.0; 5], (2, 2), (usize::MAX, 1)).is_err());
}
