//! The policies and prices in force, and asking them about a change.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::SignedDuration;
use parking_lot::RwLock;

use super::Service;
use crate::catalog::Product;
use crate::inventory::Inventory;
use crate::model::{
    AuditAction, AuditEntry, Change, Code, Fault, Phase, PolicyDecision, Problem, ProblemKind,
    Request,
};
use crate::policy::{Case, Policies, Prices, Quota, Subject};
use crate::store;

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
}

impl Service {
    /// Files that cannot be read leave the last good ones in force.
    pub async fn reload(&self, read: anyhow::Result<Rulebook>) -> store::Result<()> {
        self.metrics.set_rules_stale(read.is_err());
        let entry = match read {
            Ok(rulebook) => {
                let names = Vec::from_iter(rulebook.policies.names()).join(", ");
                *self.guardrails.rulebook.write() = Arc::new(rulebook);
                self.store.wake_all().await?;
                self.store.wake_those_in(Phase::InReview).await?;
                AuditEntry::new(
                    AuditAction::LoadRules,
                    None,
                    &format!("The policies are now: {names}"),
                )
            }
            Err(error) => {
                let detail = format!("The policies and prices stay as they were: {error:#}");
                tracing::error!("{detail}");
                let problem = Problem::new(ProblemKind::Invalid, Code::BadFile, detail);
                AuditEntry::refusal(AuditAction::LoadRules, None, &problem)
            }
        };
        self.store.audit(&entry).await
    }

    /// What the policies say now of a stored request. A denial is a problem.
    pub fn ruling_on(&self, request: &Request) -> Result<PolicyDecision, Problem> {
        let (rulebook, authors) = (self.guardrails.rulebook(), request.authors());
        let (mut rulings, mut denials) = (Vec::new(), Vec::new());
        for change in request.changes.iter().filter(|it| it.changes_something()) {
            let catalog = self.inventory.require_loaded(&change.resource.control_plane)?;
            let product = catalog.get(&change.resource.product).ok_or_else(|| {
                let message = format!("{} is no longer in the catalog", change.resource.product);
                Fault::new("product", Code::UnknownProduct, message)
            })?;
            let case = self.inventory.case(product, change);
            let (judgement, doubts) = rulebook.policies.judge_known(
                &case,
                &change.source.unknown,
                &rulebook.prices,
                &authors,
            );
            denials.extend(judgement.denials_beside(&[]));
            // A doubt that nobody has been asked to look at denies.
            denials.extend(doubts.into_iter().filter(|_| !request.revision.needs_review));
            rulings.push(judgement.ruling);
        }
        if denials.is_empty() { Ok(PolicyDecision::of_all(rulings)) } else { Err(denial(denials)) }
    }
}

pub(super) fn denial(faults: Vec<Fault>) -> Problem {
    Problem::of(ProblemKind::Invalid, Code::PolicyDenied, faults)
}

impl Inventory {
    pub(super) fn case<'a>(&self, product: &'a Product, change: &'a Change) -> Case<'a> {
        let id = &change.resource;
        let subject = |manifest| Subject::new(id, product, self.owner(id, manifest), manifest);
        let new = Some(&change.new).filter(|it| !it.is_null());
        Case { old: change.old.as_ref().map(subject), new: new.map(subject) }
    }
}
