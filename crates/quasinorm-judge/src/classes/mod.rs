//! Labels that are classes. A row has a true class, and its label is that class or, by a confusion, another.

pub(crate) mod calibration;
mod estimate;
mod fitting;
pub(crate) mod spelling;

use solver_core::driver::require;

use crate::precedents::{Precedents, Profile};
use crate::{Cause, Error, Verdict};
use calibration::{Calibration, Features};
pub use fitting::ClassLabels;
use spelling::Misspelling;

/// How a target's classes are told apart, and confused. It judges any row, old or new.
///
/// It takes a model's *shares*: for each class, a list with each row's rough probability of that label.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassJudge(ClassParts);

/// What a [`ClassJudge`] consists of.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassParts {
    /// The classes. There are at least two.
    pub names: Vec<String>,
    /// How many training rows have each as their label.
    pub counts: Vec<f64>,
    /// From shares to the probabilities of the true classes.
    pub calibration: Calibration,
    /// For each true class in turn, the share of its rows that get each label.
    pub confusions: Vec<f64>,
    /// The classes that are taken for others.
    pub misspellings: Vec<Misspelling>,
    /// What a reviewer has decided of the rows with one label that look like another class.
    pub precedents: Vec<([usize; 2], Precedents)>,
}

/// This share of what looks like a confusion is taken as real in a probability, so that none is ever certain.
const REAL_CONFUSIONS: f64 = 0.1;

impl ClassJudge {
    /// The classes. A label is a position among them.
    pub fn names(&self) -> &[String] {
        &self.0.names
    }

    /// The probability of each true class, one row after another. A misspelling has none.
    pub fn probabilities(&self, shares: &[Vec<f64>]) -> Result<Vec<f64>, Error> {
        let count = self.0.names.len();
        let mut all = self.true_classes(shares, &all_rows(shares, count)?);
        for row in all.chunks_exact_mut(count) {
            let of_labels = quasinorm_stats::mix(
                count,
                row.iter().copied().zip(self.0.confusions.chunks(count)),
            );
            for (own, of_label) in row.iter_mut().zip(of_labels) {
                *own += REAL_CONFUSIONS * (of_label - *own);
            }
            self.respell(row);
        }
        Ok(all)
    }

    /// The likeliest class of each row.
    pub fn predictions(&self, shares: &[Vec<f64>]) -> Result<Vec<f64>, Error> {
        let probabilities = self.probabilities(shares)?;
        Ok(probabilities
            .chunks_exact(self.0.names.len())
            .map(|row| likeliest(row) as f64)
            .collect())
    }

    /// The verdicts on new rows. Each label is a class's position, or else a name that is not among the classes.
    /// Such a name has a verdict only if it may be a misspelling.
    pub fn verdicts(
        &self,
        labels: &[Result<usize, &str>],
        shares: &[Vec<f64>],
    ) -> Result<Vec<Option<Verdict>>, Error> {
        let ClassParts { names, counts, .. } = &self.0;
        let rows = all_rows(shares, names.len())?;
        require::length("the list of labels", labels.len(), rows.len())?;
        let verdict = |(label, probabilities): (&Result<usize, &str>, &[f64])| match *label {
            Ok(label) => (label < names.len()).then(|| self.verdict(label, probabilities, 1.0).1),
            Err(name) => {
                let (meant, odds) = spelling::likeliest(name, 1.0, names, counts)?;
                Some(misspelt(meant, odds * self.likeness(probabilities, meant)))
            }
        };
        Ok(labels
            .iter()
            .zip(self.true_classes(shares, &rows).chunks_exact(names.len()))
            .map(verdict)
            .collect())
    }

    /// Its numbers, to be stored.
    pub fn parts(&self) -> &ClassParts {
        &self.0
    }

    /// The judge with these numbers, if their lengths and indices fit each other.
    pub fn from_parts(parts: ClassParts) -> Result<Self, Error> {
        let ClassParts { names, counts, calibration, confusions, misspellings, .. } = &parts;
        let count = names.len();
        require::count("the number of classes", count, count >= 2, "at least 2")?;
        require::length("the list of counts", counts.len(), count)?;
        require::length("the list of offsets", calibration.offsets.len(), count)?;
        require::length("the list of couplings", calibration.couplings.len(), count * count)?;
        require::length("the list of confusions", confusions.len(), count * count)?;
        for class in misspellings.iter().flat_map(|own| [own.written, own.meant]) {
            require::count("a class", class, class < count, "one that exists")?;
        }
        Ok(Self(parts))
    }

    /// The calibration's probabilities for these rows, one after another.
    fn true_classes(&self, shares: &[Vec<f64>], rows: &[usize]) -> Vec<f64> {
        let mut all = self.0.calibration.probabilities(&features(shares, rows));
        all.chunks_exact_mut(self.0.names.len()).for_each(|row| self.respell(row));
        all
    }

    fn respell(&self, probabilities: &mut [f64]) {
        for own in &self.0.misspellings {
            probabilities[own.meant] += std::mem::take(&mut probabilities[own.written]);
        }
    }

    /// How many times likelier a class is in a row than in any.
    fn likeness(&self, probabilities: &[f64], class: usize) -> f64 {
        /// A label that is misspelt may be wrong as well, so no row rules a misspelling out.
        const LEAST: f64 = 0.05;
        let counts = &self.0.counts;
        (probabilities[class] * counts.iter().sum::<f64>() / counts[class]).max(LEAST)
    }

    /// Bayes's rule, on a label and the `probabilities` of its row's true class. The likeliest other class comes first.
    /// Any other evidence has multiplied the odds of the label's being real by its `support`.
    fn verdict(&self, label: usize, probabilities: &[f64], support: f64) -> (usize, Verdict) {
        let ClassParts { confusions, misspellings, precedents, .. } = &self.0;
        if let Some(own) = misspellings.iter().find(|own| own.written == label) {
            return (own.meant, misspelt(own.meant, own.odds));
        }
        let of_label = confusions[label..].iter().step_by(probabilities.len());
        let mut weights: Vec<f64> =
            probabilities.iter().zip(of_label).map(|(a, b)| a * b).collect();
        let real = support * std::mem::take(&mut weights[label]);
        let class = likeliest(&weights);

        // A row is odd as far as that class is likelier than its label.
        let distance =
            libm::log(probabilities[class] / probabilities[label].max(f64::MIN_POSITIVE));
        let profile = Profile { named: None, far: f64::from(distance > 0.0), distance };
        let rival = (Cause::Confusion { class }, class, weights[class]);
        let mut verdict = Verdict::on_a_class(real, weights.iter().sum(), rival, profile);
        if let Some((_, precedents)) = precedents.iter().find(|own| own.0 == [label, class]) {
            verdict.follow(precedents.shares(&profile));
        }
        (class, verdict)
    }
}

fn misspelt(class: usize, odds: f64) -> Verdict {
    Verdict::on_a_class(1.0, odds, (Cause::Misspelling { class }, class, odds), Profile::default())
}

/// The first of the greatest values.
fn likeliest(values: &[f64]) -> usize {
    (0..values.len()).rev().max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}

/// The rows of the `shares`, which must be this many lists of one length.
fn all_rows(shares: &[Vec<f64>], count: usize) -> Result<Vec<usize>, Error> {
    require::length("the list of classes' shares", shares.len(), count)?;
    for own in shares {
        require::length("a class's list of shares", own.len(), shares[0].len())?;
    }
    Ok((0..shares[0].len()).collect())
}

fn features(shares: &[Vec<f64>], rows: &[usize]) -> Vec<Features> {
    rows.iter().map(|&row| Features::new(shares.iter().map(|own| own[row]))).collect()
}
