//! A softmax from the slice functions and a loop of one's own.

fn main() {
    let mut scores: Vec<f64> = (0..20).map(|i| f64::from(i % 7) - 0.1 * f64::from(i)).collect();
    lane_math::exp(&mut scores);
    let total = lane_math::sum(&scores);
    lane_math::map(
        &mut scores,
        #[inline(always)]
        |score| score / total,
    );
    println!("with {}: {scores:.4?}", lane_math::instruction_set());
}
