//! Putting a planned change before the policies and the prices.

use super::draft::{Asking, ChangeDraft};
use crate::model::Problem;
use crate::planner::guardrails::{case, denial};
use crate::planner::plan::Planned;

impl ChangeDraft<'_> {
    /// Fills in the cost and the decision. Gives what the policies deny.
    pub(super) fn judge(&self, asking: &Asking, planned: &mut Planned) -> Option<Problem> {
        let Asking { authors, rulebook, .. } = asking;
        let case = case(&self.planner.inventory, self.product, &planned.change);
        planned.cost = rulebook.prices.cost(&case);
        if !planned.change.changes_something() {
            return None;
        }
        let (judgement, doubts) = rulebook.policies.judge_known(
            &case,
            &planned.change.source.unknown,
            &rulebook.prices,
            authors,
        );
        let denials = judgement.new_denials(&self.faults);
        planned.needs_review |= !doubts.is_empty();
        planned.warnings.extend(doubts);
        planned.warnings.extend(judgement.warnings);
        planned.decision = judgement.decision;
        (!denials.is_empty()).then(|| denial(denials))
    }
}
