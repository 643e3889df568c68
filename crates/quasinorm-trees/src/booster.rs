//! Gradient boosting: each tree takes a short step down the loss.

use quasinorm_loss::Loss;
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use solver_core::Error;
use solver_core::driver::require;

use crate::bins::BLOCK;
use crate::grower::{Grower, Growth};
use crate::partition::Partition;
use crate::{Bins, Forest, Tree};

/// The settings of a run.
#[derive(Clone, Debug)]
pub struct Booster {
    rate: f64,
    leaves: usize,
    least_weight: f64,
    row_share: f64,
    feature_share: f64,
    base: Option<f64>,
    seed: u64,
}

impl Default for Booster {
    fn default() -> Self {
        Self {
            rate: 0.1,
            leaves: 31,
            least_weight: 10.0,
            row_share: 0.7,
            feature_share: 0.7,
            base: None,
            seed: 0,
        }
    }
}

/// The product of two such values still fits in single precision.
const GREATEST_VALUE: f64 = 1e18;

fn share(name: &'static str, value: f64) -> Result<f64, Error> {
    require::that(name, value, value > 0.0 && value <= 1.0, "above 0 and at most 1")
}

impl Booster {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the share of its best step that a tree takes, above 0 and at most 1. The default is 0.1.
    pub fn rate(self, rate: f64) -> Result<Self, Error> {
        Ok(Self { rate: share("the rate", rate)?, ..self })
    }

    /// Sets the most leaves of a tree, from 2 to 4096. The default is 31.
    pub fn leaves(self, leaves: usize) -> Result<Self, Error> {
        let is_valid = (2..=4096).contains(&leaves);
        require::count("the number of leaves", leaves, is_valid, "from 2 to 4096")?;
        Ok(Self { leaves, ..self })
    }

    /// Sets the least total weight of a leaf's rows, finite and above 0. The default is 10.
    pub fn least_weight(self, weight: f64) -> Result<Self, Error> {
        Ok(Self { least_weight: require::positive("a leaf's least weight", weight)?, ..self })
    }

    /// Sets the share of the rows that a tree sees, above 0 and at most 1. The default is 0.7.
    pub fn row_share(self, row_share: f64) -> Result<Self, Error> {
        Ok(Self { row_share: share("the share of rows", row_share)?, ..self })
    }

    /// Sets the share of the features that a tree sees, above 0 and at most 1. The default is 0.7.
    pub fn feature_share(self, feature_share: f64) -> Result<Self, Error> {
        Ok(Self { feature_share: share("the share of features", feature_share)?, ..self })
    }

    /// Sets the constant to start from, within ±1e18. The default is the median label.
    pub fn base(self, base: f64) -> Result<Self, Error> {
        let base = require::that("the base", base, base.abs() <= GREATEST_VALUE, "within ±1e18")?;
        Ok(Self { base: Some(base), ..self })
    }

    /// Sets the seed of the samples. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Starts from the base. Each row has a label within ±1e18, and a weight from 0 to 1e18, where
    /// an ordinary row weighs about 1. Rows of weight 0 are not trained on; those of them that are
    /// `watched` have their [predictions](Run::predictions) kept up to date all the same.
    pub fn start<'a>(
        &self,
        bins: &'a Bins,
        labels: &'a [f64],
        weights: &[f64],
        watched: &[usize],
    ) -> Result<Run<'a>, Error> {
        require::length("the list of labels", labels.len(), bins.rows())?;
        require::length("the list of weights", weights.len(), bins.rows())?;
        require::all_non_negative("a weight", weights)?;
        for (&label, &weight) in labels.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
            require::that(
                "a label",
                label,
                label.abs() <= GREATEST_VALUE,
                "finite, and within ±1e18",
            )?;
            require::that("a weight", weight, weight <= GREATEST_VALUE, "at most 1e18")?;
        }
        for &row in watched {
            let is_free = weights.get(row) == Some(&0.0);
            require::count("a watched row", row, is_free, "a row of weight 0")?;
        }
        let rows: Vec<u32> =
            (0..bins.rows() as u32).filter(|&row| weights[row as usize] > 0.0).collect();
        let median = quasinorm_loss::median(
            &rows.iter().map(|&row| labels[row as usize]).collect::<Vec<_>>(),
        )?;
        let base = self.base.unwrap_or(median);
        Ok(Run {
            settings: self.clone(),
            bins,
            labels,
            rows,
            terms: weights.iter().map(|&weight| [0.0, weight as f32]).collect(),
            curvatures: vec![0.0; bins.rows()],
            predictions: vec![base; bins.rows()],
            importances: vec![0.0; bins.features.len()],
            forest: Forest { base, trees: Vec::new() },
            random: ChaCha8Rng::seed_from_u64(self.seed),
            grower: Grower::default(),
            sample: Partition::default(),
        })
    }
}

/// A forest in training.
#[derive(Debug)]
pub struct Run<'a> {
    settings: Booster,
    bins: &'a Bins,
    labels: &'a [f64],
    /// The rows with a weight.
    rows: Vec<u32>,

    /// Each row's weight times the loss's slope, and its weight.
    terms: Vec<[f32; 2]>,
    /// Each row's weight times ρ′(r)/r.
    curvatures: Vec<f32>,
    predictions: Vec<f64>,
    importances: Vec<f64>,
    forest: Forest,
    random: ChaCha8Rng,
    grower: Grower,
    /// The rows that the current tree sees.
    sample: Partition,
}

/// A leaf's value is shrunk to 0 as if by this many more rows.
const LEAF_PRIOR_ROWS: f64 = 3.0;
/// Rows whose loss is evaluated in one call.
const LOSS_BLOCK: usize = 256;

impl Run<'_> {
    /// Adds a tree. Its splits fit the loss's slopes, and its leaves take one step of reweighted
    /// least squares, which cannot overshoot for a loss whose weight falls with the residual.
    pub fn add_tree(&mut self, loss: &dyn Loss) {
        self.differentiate(loss);
        self.sample_rows();
        let features = self.sample_features();
        let growth = Growth {
            bins: self.bins,
            features: &features,
            terms: &self.terms,
            most_leaves: self.settings.leaves,
            least_weight: self.settings.least_weight,
        };
        let splits = self.grower.grow(&growth, &mut self.sample);

        let mut leaves: Vec<LeafSums> = (0..=splits.len())
            .map(|leaf| LeafSums::of(self.sample.leaf(leaf), &self.terms, &self.curvatures))
            .collect();
        let values = leaves.iter().map(|leaf| (self.settings.rate * leaf.step()) as f32).collect();
        let tree = Tree { splits, values };
        leaves.iter_mut().for_each(|leaf| leaf.unseen_pull = -leaf.pull);
        for (block, (predictions, terms)) in
            self.predictions.chunks_mut(BLOCK).zip(self.terms.chunks(BLOCK)).enumerate()
        {
            tree.sort(
                self.bins,
                block,
                predictions.iter_mut().zip(terms),
                |(prediction, term), leaf| {
                    *prediction += f64::from(tree.values[leaf]);
                    leaves[leaf].unseen_pull += f64::from(term[0]);
                },
            );
        }
        self.credit_features(&tree, leaves);
        self.forest.trees.push(tree);
    }

    /// The current prediction of each row that has a weight or is watched.
    pub fn predictions(&self) -> &[f64] {
        &self.predictions
    }

    /// For each feature, the fall in the loss that its splits brought to the rows that their trees
    /// did not see (Li and others, 2019). It is about 0 or less for a feature that is noise.
    pub fn importances(&self) -> &[f64] {
        &self.importances
    }

    /// The trees so far.
    pub fn into_forest(self) -> Forest {
        self.forest
    }

    fn differentiate(&mut self, loss: &dyn Loss) {
        let [mut residuals, mut values, mut ratios] = [[0.0; LOSS_BLOCK]; 3];
        for rows in self.rows.chunks(LOSS_BLOCK) {
            for (residual, &row) in residuals.iter_mut().zip(rows) {
                *residual = self.labels[row as usize] - self.predictions[row as usize];
            }
            loss.values_and_weights(&residuals[..rows.len()], &mut values, &mut ratios);
            for (index, &row) in rows.iter().enumerate() {
                let [pull, weight] = &mut self.terms[row as usize];
                let curvature = f64::from(*weight) * ratios[index];
                *pull = (curvature * residuals[index]) as f32;
                self.curvatures[row as usize] = curvature as f32;
            }
        }
    }

    fn sample_rows(&mut self) {
        let mut draws = vec![0; self.rows.len()];
        self.random.fill_bytes(&mut draws);
        let limit = (256.0 * self.settings.row_share).ceil() as u16;
        self.sample.reset(&self.rows, draws.into_iter().map(|draw| u16::from(draw) < limit));
    }

    fn sample_features(&mut self) -> Vec<u32> {
        let total = self.bins.features.len() as u32;
        let count = (self.settings.feature_share * f64::from(total)).ceil() as u32;
        let mut features: Vec<u32> = (0..total).collect();
        for index in 0..count {
            features.swap(index as usize, self.random.random_range(index..total) as usize);
        }
        features.truncate(count as usize);
        features
    }

    /// Undoes the splits from the last to the first, and credits each with what it gained.
    fn credit_features(&mut self, tree: &Tree, mut leaves: Vec<LeafSums>) {
        for (index, split) in tree.splits.iter().enumerate().rev() {
            let sides = [leaves[usize::from(split.leaf)], leaves[index + 1]];
            let parent = sides[0].merge(sides[1]);
            for side in sides {
                let gain = (side.step() - parent.step()) * side.unseen_pull;
                self.importances[split.feature as usize] += self.settings.rate * gain;
            }
            leaves[usize::from(split.leaf)] = parent;
        }
    }
}

/// Sums over a leaf's sampled rows, and the pull of those that were not sampled.
#[derive(Clone, Copy, Default)]
struct LeafSums {
    pull: f64,
    weight: f64,
    curvature: f64,
    unseen_pull: f64,
}

impl LeafSums {
    fn of(rows: &[u32], terms: &[[f32; 2]], curvatures: &[f32]) -> Self {
        let mut sums = Self::default();
        for &row in rows {
            let [pull, weight] = terms[row as usize];
            sums.pull += f64::from(pull);
            sums.weight += f64::from(weight);
            sums.curvature += f64::from(curvatures[row as usize]);
        }
        sums
    }

    fn merge(self, other: Self) -> Self {
        Self {
            pull: self.pull + other.pull,
            weight: self.weight + other.weight,
            curvature: self.curvature + other.curvature,
            unseen_pull: self.unseen_pull + other.unseen_pull,
        }
    }

    fn step(&self) -> f64 {
        let shrinkage = self.weight / (self.weight + LEAF_PRIOR_ROWS);
        if self.curvature > 0.0 { shrinkage * self.pull / self.curvature } else { 0.0 }
    }
}
