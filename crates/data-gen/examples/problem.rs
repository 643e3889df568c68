//! Prints the first rows of one of the thesis's problems.

fn main() -> Result<(), data_gen::Error> {
    let problem = data_gen::Teacher::default().generate(1)?;
    println!("   truth    label");
    for row in 0..12 {
        let mark = if problem.corrupted[row] { "corrupted" } else { "" };
        println!(
            "{:8.2} {:8.2} {mark}",
            problem.true_labels[row],
            problem.train.label_values()[row]
        );
    }
    Ok(())
}
