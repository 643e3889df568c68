//! Each group holds our kernel and its scalar `libm` baseline: read them as a ratio.

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;
use fnn_model::Objective;
use quasinorm_benches::Workload;

fn loss_and_gradient(criterion: &mut Criterion) -> anyhow::Result<()> {
    let shapes: [(&[usize], usize); 4] = [
        (&[2, 10, 1], 80),
        (&[2, 10, 1], 800),
        (&[8, 64, 64, 1], 10_000),
        (&[32, 256, 256, 1], 10_000),
    ];
    for (widths, rows) in shapes {
        let workload = Workload::new(widths, rows)?;
        let (point, mut risk, mut gradient) =
            (&workload.parameters[..], workload.risk()?, workload.parameters.clone());
        let mut group = criterion.benchmark_group(format!("{widths:?} on {rows} rows"));
        group.bench_function(lane_math::instruction_set(), |bencher| {
            bencher.iter(|| risk.value_and_gradient(black_box(point), &mut gradient));
        });
        if let Ok(point) = point.try_into() {
            let mut gradient = [0.0; 41];
            group.bench_function("scalar libm", |bencher| {
                bencher
                    .iter(|| workload.scalar_baseline(black_box(point), black_box(&mut gradient)));
            });
        }
    }
    Ok(())
}

fn function(criterion: &mut Criterion, name: &str, ours: fn(&mut [f64]), scalar: fn(f64) -> f64) {
    let arguments: Vec<f64> = data_gen::uniform(5.0, 1).take(1024).map(|x| x.abs()).collect();
    let mut values = arguments.clone();
    let mut group = criterion.benchmark_group(name);
    group.bench_function(lane_math::instruction_set(), |bencher| {
        bencher.iter(|| {
            values.copy_from_slice(&arguments);
            ours(black_box(&mut values));
        });
    });
    group.bench_function("scalar libm", |bencher| {
        bencher.iter(|| {
            black_box(&mut values).iter_mut().zip(&arguments).for_each(|(y, &x)| *y = scalar(x))
        });
    });
}

fn main() -> anyhow::Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let second = Duration::from_secs(1);
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(second)
        .measurement_time(2 * second)
        .configure_from_args();
    loss_and_gradient(&mut criterion)?;
    function(&mut criterion, "exp", lane_math::exp, libm::exp);
    function(&mut criterion, "ln", lane_math::ln, libm::log);
    function(&mut criterion, "tanh", lane_math::tanh, libm::tanh);
    function(&mut criterion, "softplus", lane_math::softplus, |x| libm::log1p(libm::exp(x)));
    function(&mut criterion, "pow", |x| lane_math::pow(x, 0.375), |x| libm::pow(x, 0.375));
    Ok(())
}
