//! Faults that show only across rows or columns. A model would learn them, so they are sought before
//! one is trained. Each gives its rows a *lead*: odds against the label, which join its own evidence.

mod batch;
mod stuck;
mod swap;

use crate::precedents::Votes;
use crate::{Case, Cause, Data, Error, Evidence, Pattern, Rules};
pub use batch::Exclusion;

/// The standard error of a median is this many times that of a mean, in a normal sample.
pub(crate) const MEDIAN_ERROR: f64 = 1.253;

/// Evidence against one label.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lead {
    pub(crate) row: usize,
    pub(crate) cause: Cause,
    /// The right label, if that is known.
    pub(crate) mend: Option<f64>,
    /// The odds of this cause, against any other account of the label.
    pub(crate) odds: f64,
}

/// What is known against some labels before a model is trained.
#[derive(Clone, Debug, Default)]
pub struct Leads {
    /// In the order of the rows, at most one for each.
    list: Vec<Lead>,
    /// The common values that are mostly placeholders.
    placeholders: Vec<f64>,
    /// Those that the caller has set aside, in ascending order.
    set_aside: Vec<usize>,
    /// Each with its rows.
    pub(crate) patterns: Vec<(Pattern, Vec<usize>)>,
}

impl Leads {
    pub(crate) fn of(&self, row: usize) -> Option<&Lead> {
        self.list.binary_search_by_key(&row, |lead| lead.row).ok().map(|index| &self.list[index])
    }

    /// Whether a lead makes a row's label more likely wrong than not.
    pub fn accuses(&self, row: usize) -> bool {
        self.of(row).is_some_and(|lead| lead.odds > 1.0)
    }

    /// Whether a model had better not see this label as it stands.
    pub fn sets_aside(&self, row: usize, label: f64) -> bool {
        self.placeholders.contains(&label)
            || self.accuses(row)
            || self.set_aside.binary_search(&row).is_ok()
    }

    /// Adds a fault of many rows, unless a reviewer has found them real.
    fn add(&mut self, pattern: Pattern, leads: Vec<Lead>, rules: &Rules) {
        let votes: Votes =
            leads.iter().filter_map(|lead| Some(rules.decision(lead.row)?.is_wrong)).collect();
        if votes.settle() != Some(false) {
            self.patterns.push((pattern, leads.iter().map(|lead| lead.row).collect()));
            self.extend(leads);
        }
    }

    /// A row keeps the lead that it has.
    fn extend(&mut self, leads: Vec<Lead>) {
        self.list.extend(leads);
        self.list.sort_by_key(|lead| lead.row);
        self.list.dedup_by_key(|lead| lead.row);
    }
}

impl Data<'_> {
    /// The rows whose label is a common value, or repeats for improbably long, and those that are set aside.
    pub fn doubtful_rows(&self) -> Vec<usize> {
        let common = self.rows.iter().copied().filter(|&row| self.is_common(self.labels[row]));
        common
            .chain(stuck::improbable_runs(self.order, self.labels).concat())
            .chain(self.rules.set_aside.iter().copied())
            .collect()
    }

    /// Seeks placeholders, stuck runs, swapped columns, and a source or a stretch in other units.
    ///
    /// The `evidence` has rough predictions in the labels' units, which are best made by a model that
    /// saw none of the [doubtful rows](Self::doubtful_rows). `predict` gives more of them, by a model
    /// that is denied some rows and covariates.
    pub fn leads<E: From<Error>>(
        &self,
        evidence: &Evidence<'_>,
        predict: impl Fn(&Exclusion) -> Result<Vec<f64>, E>,
    ) -> Result<Leads, E> {
        self.check(evidence.predictions)?;
        let mut leads = Leads { set_aside: self.rules.set_aside.clone(), ..Leads::default() };
        if self.rules.takes_labels_as_given {
            return Ok(leads);
        }
        let is_timeless = |&covariate: &usize| !self.tells_time(evidence, covariate);
        let timeless: Vec<usize> = evidence.relevant.iter().copied().filter(is_timeless).collect();
        if !self.doubtful_rows().is_empty() {
            let clocks: Vec<usize> = evidence
                .relevant
                .iter()
                .copied()
                .filter(|&own| evidence.covariates.is_time(own))
                .collect();
            leads =
                self.shared_labels(leads, &Evidence { relevant: &timeless, ..*evidence }, &clocks)?;
        }
        if !self.rules.leaves_swaps {
            leads.extend(swap::find(self, evidence));
        }
        let predict = |exclusion: &Exclusion| {
            let predictions = predict(exclusion)?;
            self.check(&predictions)?;
            Ok::<_, E>(predictions)
        };
        if let Some((pattern, found)) = batch::find(self, &leads, evidence, &timeless, predict)? {
            leads.add(pattern, found, &self.rules);
        }
        Ok(leads)
    }

    /// The placeholders and the stuck runs.
    fn shared_labels(
        &self,
        mut leads: Leads,
        evidence: &Evidence<'_>,
        clocks: &[usize],
    ) -> Result<Leads, Error> {
        let codes = self.common.iter().filter(|common| common.is_code);
        leads.placeholders.extend(codes.map(|code| code.value));
        let linear = Case::new(self, &leads)?;
        let case = linear.on_log_scale(evidence.predictions, false)?.unwrap_or(linear);
        let predictions = case.scale.forward_all(evidence.predictions);
        let evidence = Evidence { predictions: &predictions, ..*evidence };
        let mut mixture = case.strict_scatter(&evidence);

        for (pattern, found) in stuck::find(self, &mixture.real, &evidence, clocks) {
            leads.add(pattern, found, &self.rules);
        }
        crate::estimate::masses::add(&mut mixture, &Case::new(self, &leads)?, &evidence);
        let is_placeholder = |mass: &&crate::parts::PointMass| {
            let rows = self.sample.iter().filter(|&&row| self.labels[row] == mass.value).count();
            2.0 * mass.placeholders * self.sample.len() as f64 > rows as f64
        };
        leads
            .placeholders
            .extend(mixture.real.masses.iter().filter(is_placeholder).map(|mass| mass.value));
        Ok(leads)
    }

    /// Whether a covariate is a time, or counts the rows.
    fn tells_time(&self, evidence: &Evidence<'_>, covariate: usize) -> bool {
        /// A counter has a value for no more than this many rows, on average.
        const MOST_ROWS_A_COUNT: usize = 4;
        let values = evidence.covariates.numbers(covariate, self.order);
        let counts = || values.chunk_by(|a, b| a == b).count() > values.len() / MOST_ROWS_A_COUNT;
        evidence.covariates.is_time(covariate) || values.is_sorted() && counts()
    }
}
