//! Our side of the trees' comparison: `trees FILE COLUMNS TRAINING_ROWS TREES LEAVES RATE SHARE` prints, as JSON, the seconds
//! to train and to predict, and the error. The file has each column's `f64` values in turn, the labels last.

use std::time::Instant;

use quasinorm_trees::{Bins, Booster, Edges, Squared};
use serde_json::json;

/// The rows from which the bins are found. LightGBM is given the same number.
const BINNED_ROWS: usize = 20_000;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, columns, training, trees, leaves, rate, share] = &arguments[..] else {
        anyhow::bail!("usage: trees FILE COLUMNS TRAINING_ROWS TREES LEAVES RATE SHARE");
    };
    let values: Vec<f64> =
        std::fs::read(file)?.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
    let (rows, training) = (values.len() / columns.parse::<usize>()?, training.parse::<usize>()?);
    let (inputs, labels) = values.split_at(values.len() - rows);

    let start = Instant::now();
    let edges: Vec<Edges> = inputs
        .chunks(rows)
        .map(|own| Edges::of(&own[..training.min(BINNED_ROWS)], u8::MAX))
        .collect();
    let bins = |part: std::ops::Range<usize>| {
        let mut columns = inputs.chunks(rows).zip(&edges);
        columns.try_fold(Bins::new(part.len()), |bins, (own, edges)| {
            bins.ordered(own[part.clone()].iter().map(|&x| edges.bin(x)).collect())
        })
    };
    let booster =
        Booster::new().rate(rate.parse()?)?.leaves(leaves.parse()?)?.least_weight(20.0)?;
    let (booster, known) =
        (booster.row_share(share.parse()?)?.feature_share(share.parse()?)?, bins(0..training)?);
    let mut run = booster.start(&known, &labels[..training], &vec![1.0; training], &[])?;
    (0..trees.parse()?).for_each(|_| run.add_tree(&Squared));
    let (forest, trained) = (run.into_forest(), start.elapsed());

    let predictions = forest.predict(&bins(training..rows)?)?;
    let predicted = start.elapsed() - trained;
    let misses: f64 = predictions.iter().zip(&labels[training..]).map(|(a, b)| (a - b).abs()).sum();
    let error = misses / predictions.len() as f64;
    println!(
        "{}",
        json!({"train": trained.as_secs_f64(), "predict": predicted.as_secs_f64(), "error": error})
    );
    Ok(())
}
