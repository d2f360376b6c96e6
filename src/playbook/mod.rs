//! Playbooks: for a diagnosis, the change that should mend it. They only propose. What they
//! propose is an ordinary request, and nothing here or elsewhere patches a cluster.

mod attempts;
mod read;
mod remedy;
mod replace;
#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;

use serde::Deserialize;
use serde_json::Value;

pub use attempts::{Attempt, Verdict};

use crate::catalog::Product;
use crate::model::{Caller, Diagnosis, Principal, ResourceId};
use crate::policy::Patterns;
use remedy::Remedy;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Playbook {
    pub name: String,
    /// What the fix does, as a sentence.
    pub summary: String,
    when: Trigger,
    #[serde(default)]
    pub mode: Mode,
    #[serde(default = "two")]
    attempts: NonZeroUsize,
    /// How long a fix gets to show that it helps.
    #[serde(default = "ten_minutes")]
    pub cool_down_seconds: u32,
    fix: Remedy,
}

fn two() -> NonZeroUsize {
    NonZeroUsize::MIN.saturating_add(1)
}

fn ten_minutes() -> u32 {
    600
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Off,
    /// The fix stands in the diagnosis, for somebody to submit.
    #[default]
    Suggest,
    /// It is submitted, and waits for a review.
    Open,
    AutoMerge,
}

/// All that is given has to hold.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default, rename_all = "camelCase")]
struct Trigger {
    cause: Option<String>,
    rule: Option<String>,
    control_planes: Patterns,
    products: Patterns,
    namespaces: Patterns,
}

/// A resource that is not well.
pub struct Case<'a> {
    pub id: &'a ResourceId,
    pub product: &'a Product,
    pub manifest: &'a Value,
    pub diagnosis: &'a Diagnosis,
    /// The last manifest before this one with which it was ready.
    pub last_ready: Option<&'a Value>,
}

/// The operator's own first, then those that are shipped.
pub struct Playbooks(Vec<Playbook>);

impl Playbooks {
    pub fn matching(
        &self,
        id: &ResourceId,
        diagnosis: &Diagnosis,
    ) -> impl Iterator<Item = &Playbook> {
        self.0.iter().filter(move |playbook| {
            let Trigger { cause, rule, control_planes, products, namespaces } = &playbook.when;
            playbook.mode != Mode::Off
                && cause.as_ref().is_none_or(|it| *it == diagnosis.cause)
                && (rule.is_none() || *rule == diagnosis.rule)
                && control_planes.matches(&id.control_plane)
                && products.matches_product(&id.product)
                && namespaces.matches(id.namespace_segment())
        })
    }

    /// Those that submit their fixes themselves.
    pub fn acting(&self) -> impl Iterator<Item = &Playbook> {
        self.0.iter().filter(|it| it.mode >= Mode::Open)
    }
}

impl Playbook {
    /// A request body for the case, if the playbook has a change to offer that the schema allows.
    pub fn propose(&self, case: &Case) -> Option<Value> {
        let mut body = self.fix.request(case)?;
        body["reason"] = remedy::evidence(self, case).into();
        Some(body)
    }

    /// Who submits its fixes, and may do only what a grant gives to the playbooks' group.
    pub fn caller(&self) -> Caller {
        let requester = Principal {
            id: format!("{}{}", Principal::PLAYBOOK_PREFIX, self.name),
            name: Some(format!("Claimdesk playbook {}", self.name)),
            email: Some("playbooks@users.invalid".to_owned()),
            groups: vec![Principal::PLAYBOOKS.to_owned()],
        };
        Caller { requester, actor: None, expires: None }
    }
}
