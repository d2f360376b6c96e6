//! The policies and prices in force, and asking them about a change.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::SignedDuration;
use parking_lot::RwLock;

use super::remains;
use crate::catalog::Product;
use crate::inventory::Inventory;
use crate::model::{Action, Change, Code, Cost, Fault, HandoverStep, Problem, ProblemKind};
use crate::policy::{Case, Policies, Prices, Quota, Subject};

pub struct Guardrails {
    rulebook: RwLock<Arc<Rulebook>>,
    pub quotas: BTreeMap<String, Quota>,
    /// How long before an expiry its warning comes.
    pub notice: SignedDuration,
}

/// What the operator's files say. It is replaced as a whole.
#[derive(Default)]
pub struct Rulebook {
    pub policies: Policies,
    pub prices: Prices,
}

impl Rulebook {
    /// What is adopted has cost the same before.
    pub(super) fn cost(&self, case: &Case, change: &Change) -> Cost {
        let cost = self.prices.cost(case);
        let monthly = cost.monthly;
        if change.step() == Some(HandoverStep::Adopt) {
            cost.with_amounts(monthly, monthly)
        } else {
            cost
        }
    }
}

impl Guardrails {
    pub fn new(
        rulebook: Rulebook,
        quotas: BTreeMap<String, Quota>,
        notice: SignedDuration,
    ) -> Self {
        Self { rulebook: RwLock::new(Arc::new(rulebook)), quotas, notice }
    }

    pub fn rulebook(&self) -> Arc<Rulebook> {
        self.rulebook.read().clone()
    }

    pub fn replace(&self, rulebook: Rulebook) {
        *self.rulebook.write() = Arc::new(rulebook);
    }
}

pub(super) fn denial(faults: Vec<Fault>) -> Option<Problem> {
    (!faults.is_empty()).then(|| Problem::of(ProblemKind::Invalid, Code::PolicyDenied, faults))
}

pub(super) fn case<'a>(
    inventory: &Inventory,
    product: &'a Product,
    change: &'a Change,
) -> Case<'a> {
    let id = &change.resource;
    let (old, live) = (change.old.as_ref(), inventory.live(id));
    let subject = |manifest| {
        Subject::new(id, product, inventory.owner(id, manifest), manifest, old, live.as_ref())
    };
    let mut case = Case { old: old.map(subject), new: None, preview: change.preview.as_ref() };
    match &mut case.old {
        Some(old) if change.action() == Action::Delete => {
            old.remains = remains::after_deleting(inventory, id).extent();
        }
        _ => case.new = Some(subject(&change.new)),
    }
    case
}
