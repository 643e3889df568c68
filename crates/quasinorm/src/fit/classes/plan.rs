//! Which learners train on the classes, and their stack.

use quasinorm_judge::ClassLabels;
use quasinorm_stats::mix;

use crate::blend::Blend;
use crate::cross_validation::cross_validate;
use crate::error::Result;
use crate::fit::classes::contest::Contest;
use crate::fit::state::{Candidate, Role};
use crate::fit::survey::{Context, relevance, trainable};
use crate::learners::Stagewise;
use crate::learners::adam::{Adam, style::Style};
use crate::learners::constant::Constant;
use crate::learners::lesson::Lesson;
use crate::learners::linear::Linear;
use crate::learners::trees::Trees;
use crate::model::classes::{Blends, learnt_classes, shares};
use crate::parallel;
use crate::policy::{Allowed, Roster};
use crate::stack::Errors;
use crate::stored::members::Storable;

/// The learners of every class, with their shares.
pub(super) struct Stack<'a> {
    pub(super) context: Context<'a>,
    weights: Vec<f64>,
    /// One for each learnt class. All have the same kinds of candidate.
    pub(super) contests: Vec<Contest>,
}

/// Trains and stacks the candidates.
pub(super) fn follow<'a>(context: Context<'a>, labels: ClassLabels<'_>) -> Result<Stack<'a>> {
    let mut weights = context.dataset.rows.weights.clone();
    for decided in
        labels.decided.iter().filter(|own| own.is_wrong && own.label == labels.labels[own.row])
    {
        weights[decided.row] = 0.0;
    }
    let mut stack = Stack::new(context, labels.names.len(), weights);
    stack.train()?;
    stack.share_out()?;
    Ok(stack)
}

impl<'a> Stack<'a> {
    fn new(context: Context<'a>, count: usize, weights: Vec<f64>) -> Self {
        let dataset = context.dataset;
        let contest = |class: usize| Contest::new(dataset, class);
        Self {
            context,
            weights: trainable(dataset, weights),
            contests: learnt_classes(count).map(contest).collect(),
        }
    }

    fn train(&mut self) -> Result<()> {
        let Context { dataset, policy, budget, .. } = self.context;
        let adam = |style: &Style| Adam {
            style: style.clone(),
            activation: policy.activation,
            budget: budget.adam,
        };
        let allowed = match &policy.roster {
            _ if dataset.inputs.list.is_empty() => {
                Allowed { baselines: true, ..Allowed::default() }
            }
            Roster::Open(allowed) => *allowed,
            Roster::Given { hidden, .. } => {
                return self.add(|| adam(&Style::Given(hidden.clone())));
            }
            Roster::Line | Roster::Thesis { .. } => return self.add(|| Linear::Complete),
        };
        if allowed.baselines {
            self.add(|| Constant)?;
        }
        // The trees tell the later learners which inputs matter.
        if allowed.trees {
            let trees = || Trees::new(dataset.size(), budget).of_a_class();
            let boost = |contest: &Contest| {
                let lesson = self.lesson(contest);
                let forests = cross_validate(trees(), &lesson)?;
                Ok((relevance(&forests), Candidate::new(forests, Role::Ordinary, &lesson)))
            };
            let boosted = parallel::each(&self.contests, boost)?;
            for (contest, (relevance, candidate)) in self.contests.iter_mut().zip(boosted) {
                contest.relevance = relevance;
                contest.candidates.push(candidate);
            }
            self.add(|| trees().stumps())?;
        }
        if allowed.linear {
            self.add(|| Linear::Screened)?;
        }
        if allowed.adam {
            self.add(|| adam(&Style::Smooth))?;
        }
        Ok(())
    }

    fn lesson<'b>(&'b self, contest: &'b Contest) -> Lesson<'b> {
        contest.lesson(self.context, &self.weights)
    }

    /// Trains one more kind of candidate on every class.
    fn add<L: Stagewise<Member: Storable>>(
        &mut self,
        learner: impl Fn() -> L + Sync,
    ) -> Result<()> {
        let validate = |contest: &Contest| {
            let lesson = self.lesson(contest);
            Ok(Candidate::new(cross_validate(learner(), &lesson)?, Role::Ordinary, &lesson))
        };
        let candidates = parallel::each(&self.contests, validate)?;
        self.contests
            .iter_mut()
            .zip(candidates)
            .for_each(|(contest, own)| contest.candidates.push(own));
        Ok(())
    }

    /// Finds the shares with the least Brier score over all the classes.
    fn share_out(&mut self) -> Result<()> {
        let dataset = self.context.dataset;
        let sample = dataset.counted_sample();
        let rows = sample.repeat(self.contests.len());
        let residuals = |kind: usize| {
            let of_class = |own: &Contest| {
                Vec::from_iter(
                    sample.iter().map(|&row| own.candidates[kind].held_out[row] - own.labels[row]),
                )
            };
            self.contests.iter().flat_map(of_class).collect()
        };
        let errors = Errors {
            clusters: dataset.folds.clusters(),
            weights: quasinorm_stats::pick(&self.weights, &rows),
            rows: &rows,
            residuals: (0..self.contests[0].candidates.len()).map(residuals).collect(),
            simple: Vec::new(),
            least_noise: 1.0,
        };
        let found = errors.shares(2.0)?;
        for contest in &mut self.contests {
            contest
                .candidates
                .iter_mut()
                .zip(&found)
                .for_each(|(candidate, &share)| candidate.share = share);
        }
        Ok(())
    }

    /// Each class's held-out shares.
    pub(super) fn held_out(&self) -> Vec<Vec<f64>> {
        let mixed = |own: &Contest| {
            mix(own.labels.len(), own.candidates.iter().map(|one| (one.share, &one.held_out)))
        };
        shares(self.contests.iter().map(mixed).collect())
    }

    /// The blends with one member of each kind for each fold.
    pub(super) fn fold_blends(&self) -> Blends {
        let blend = |own: &Contest| {
            Blend(own.chosen().map(|one| (one.share, one.ensemble.clone())).collect())
        };
        Blends(self.contests.iter().map(blend).collect())
    }

    /// The blends of the final model.
    pub(super) fn finish(&self) -> Result<Blends> {
        let blend = |own: &Contest| {
            let finished = own.chosen().map(|one| Ok((one.share, one.finish(&self.lesson(own))?)));
            finished.collect::<Result<_>>().map(Blend)
        };
        parallel::each(&self.contests, blend).map(Blends)
    }
}
