//! The columns that an earlier review added to a table. They were computed from its labels, so a fit
//! that learnt from them would claim an error that no new row will have.

use std::collections::HashMap;

use crate::{Decision, UNUSUAL_INPUTS};

/// A review names its columns after the target, with these endings. It also has `UNUSUAL_INPUTS`.
const ENDINGS: [&str; 9] = [
    "_p_wrong",
    "_predicted",
    "_score",
    "_flagged",
    "_cause",
    "_suggested",
    "_lower",
    "_upper",
    Decision::ENDING,
];

/// Positions among a table's columns, in ascending order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct OldReview {
    /// The columns that were reviewed, and those that were added.
    pub(super) targets: Vec<usize>,
    pub(super) added: Vec<usize>,
    pub(super) decisions: Vec<DecisionColumns>,
}

/// Where the decisions on one target stand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct DecisionColumns {
    /// There is none if it has been renamed.
    pub(super) target: Option<usize>,
    /// A review of release 0.1 has none.
    pub(super) decision: Option<usize>,
    pub(super) suggestion: Option<usize>,
    pub(super) cause: Option<usize>,
}

impl OldReview {
    /// A user may have deleted some of the columns, or renamed the target. But a lone `price_predicted`,
    /// or a `pay_lower` and a `pay_upper`, may well be inputs of the user's own. So may a lone
    /// `loan_decision`, unless it `has_decisions` in it.
    pub(super) fn find(names: &[String], has_decisions: impl Fn(usize) -> bool) -> Self {
        let mut by_target: HashMap<&str, Vec<(usize, &str)>> = HashMap::new();
        for (column, name) in names.iter().enumerate() {
            for ending in ENDINGS {
                if let Some(target) = name.strip_suffix(ending) {
                    by_target.entry(target).or_default().push((column, ending));
                }
            }
        }
        let position = |name: &str| names.iter().position(|own| own == name);
        let unusual_inputs = position(UNUSUAL_INPUTS);
        let mut review = Self::default();
        for (target, mut columns) in by_target {
            // A review that has no bounds may follow columns of the user's that are named so.
            let predicted =
                columns.iter().find(|column| column.1 == "_predicted").map_or(0, |column| column.0);
            columns.retain(|(column, ending)| {
                *column >= predicted || !["_lower", "_upper"].contains(ending)
            });
            let with = |ending: &str| Some(columns.iter().find(|column| column.1 == ending)?.0);
            let has = |ending: &str| with(ending).is_some();
            // The two bounds are one sign between them.
            let own_signs = columns.len() - usize::from(has("_lower") && has("_upper"));
            let target = position(target);
            let signs = own_signs + usize::from(target.is_some());
            if has("_p_wrong") || signs >= 3 || with(Decision::ENDING).is_some_and(&has_decisions) {
                let (decision, suggestion) = (with(Decision::ENDING), with("_suggested"));
                let cause = with("_cause");
                review.decisions.push(DecisionColumns { target, decision, suggestion, cause });
                review.targets.extend(target);
                review.added.extend(columns.iter().map(|column| column.0));
            }
        }
        if !review.added.is_empty() {
            review.added.extend(unusual_inputs);
        }
        review.targets.sort_unstable();
        review.added.sort_unstable();
        review.decisions.sort_unstable_by_key(|columns| (columns.decision, columns.target));
        review
    }

    /// The decisions on a target. A review of one target has them, whatever that is called now.
    pub(super) fn decisions_on(
        &self,
        target: usize,
        is_only_target: bool,
    ) -> Option<DecisionColumns> {
        let own = self.decisions.iter().find(|columns| columns.target == Some(target));
        let orphan = self.decisions.first().filter(|_| is_only_target && self.targets.is_empty());
        own.or(orphan).copied()
    }
}

#[test]
fn a_review_is_told_from_columns_with_like_names() {
    let find = |header: &str| {
        let review =
            OldReview::find(&header.split(',').map(String::from).collect::<Vec<_>>(), |_| false);
        (review.targets, review.added)
    };
    assert_eq!(find("x,y,y_p_wrong,unusual_inputs"), (vec![1], vec![2, 3]));
    assert_eq!(find("y,y_predicted,y_lower,y_upper,x"), (vec![0], vec![1, 2, 3]));
    assert_eq!(find("y,y_lower,y_predicted,y_p_wrong"), (vec![0], vec![2, 3]));
    assert_eq!(find("renamed,y_score,y_flagged,y_suggested"), (vec![], vec![1, 2, 3]));
    assert_eq!(
        find("pay,pay_lower,pay_upper,price,price_predicted,credit_score"),
        (vec![], vec![])
    );
}
