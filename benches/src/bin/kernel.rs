//! Our side of the kernel comparison: `kernel WIDTHS ROWS THREADS [--data|--single]` prints, as JSON,
//! the seconds for one loss and gradient, in `f64` or in `f32`; or else the workload and its gradient.

use std::hint::black_box;
use std::time::{Duration, Instant};

use fnn_model::Objective;
use quasinorm_benches::Workload;
use serde_json::json;

/// The most `f32` multiply-adds that a core does in a second: sums that stay in the registers, and wait for nothing.
fn peak() -> f64 {
    fn rate<const LANES: usize>() -> f64 {
        const STEPS: usize = 1_000_000;
        let (start, factor) = (Instant::now(), black_box(0.5_f32));
        black_box(lane_math::vectorize(
            &mut (),
            #[inline(always)]
            |()| {
                let mut sums = black_box([[1.0; LANES]; 3]);
                for _ in 0..STEPS {
                    let [a, b, c] = &mut sums;
                    for lane in 0..LANES {
                        [a[lane], b[lane], c[lane]] = [
                            factor.mul_add(a[lane], factor),
                            factor.mul_add(b[lane], factor),
                            factor.mul_add(c[lane], factor),
                        ];
                    }
                }
                sums
            },
        ));
        (STEPS * 3 * LANES) as f64 / start.elapsed().as_secs_f64()
    }
    (0..10)
        .map(|_| if lane_math::has_wide_registers() { rate::<64>() } else { rate::<32>() })
        .fold(0.0, f64::max)
}

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [widths, rows, threads, flags @ ..] = &arguments[..] else {
        anyhow::bail!("usage: kernel 2-10-1 ROWS THREADS [--data|--single]");
    };
    let widths = widths.split('-').map(str::parse).collect::<Result<Vec<usize>, _>>()?;
    let workload = Workload::new(&widths, rows.parse()?)?;
    let Workload { parameters, inputs, labels, .. } = &workload;
    let (mut risk, mut gradient) = (workload.risk()?, parameters.clone());

    if flags == ["--data"] {
        let value = risk.value_and_gradient(parameters, &mut gradient);
        println!(
            "{}",
            json!({"parameters": parameters, "inputs": inputs, "labels": labels, "value": value, "gradient": gradient})
        );
        return Ok(());
    }
    let single = workload.single()?;
    let seconds =
        rayon::ThreadPoolBuilder::new().num_threads(threads.parse()?).build()?.install(|| {
            let rounds = (0..5).map(|_| {
                let (start, mut calls) = (Instant::now(), 0);
                while start.elapsed() < Duration::from_millis(40) {
                    if flags == ["--single"] {
                        black_box(black_box(&single).loss_and_gradient().ok());
                    } else {
                        black_box(risk.value_and_gradient(black_box(parameters), &mut gradient));
                    }
                    calls += 1;
                }
                start.elapsed().as_secs_f64() / f64::from(calls)
            });
            rounds.fold(f64::INFINITY, f64::min)
        });
    println!(
        "{}",
        json!({"seconds": seconds, "peak": peak(), "instructions": lane_math::instruction_set()})
    );
    Ok(())
}
