//! Putting a planned change before the policies and the prices.

use crate::catalog::Product;
use crate::inventory::Inventory;
use crate::model::{Author, Fault};
use crate::planner::guardrails::{Rulebook, case};
use crate::planner::plan::Planned;

impl Planned {
    /// Fills in the cost and the decision. Gives the policies' warnings, and those of their denials
    /// that are not `told` already.
    pub(in crate::planner) fn judge(
        &mut self,
        (inventory, product): (&Inventory, &Product),
        rulebook: &Rulebook,
        authors: &[Author],
        told: &[Fault],
    ) -> (Vec<Fault>, Vec<Fault>) {
        let (change, case) = (&self.change, case(inventory, product, &self.change));
        self.cost = rulebook.cost(&case, change);
        if !change.changes_something() {
            return Default::default();
        }
        let (judgement, doubts) =
            rulebook.policies.judge_known(&case, &change.source.unknown, &rulebook.prices, authors);
        let denials = judgement.new_denials(told);
        self.needs_review |= !doubts.is_empty();
        self.decision = judgement.decision;
        ([doubts, judgement.warnings].concat(), denials)
    }
}
