//! A playbook: when it applies, and what it proposes.

use std::num::NonZeroUsize;

use serde::Deserialize;
use serde_json::Value;

use super::case::Case;
use super::remedy::Remedy;
use crate::catalog;
use crate::model::{Caller, Diagnosis, Principal, ResourceId};
use crate::policy::Patterns;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Playbook {
    pub name: String,
    /// What the fix does, as a sentence.
    pub summary: String,
    pub(super) when: Trigger,
    #[serde(default)]
    pub mode: Mode,
    #[serde(default = "two")]
    pub(super) attempts: NonZeroUsize,
    /// How long a fix gets to show that it helps.
    #[serde(default = "ten_minutes")]
    pub cool_down_seconds: u32,
    pub(super) fix: Remedy,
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
pub(super) struct Trigger {
    pub cause: Option<String>,
    pub rule: Option<String>,
    control_planes: Patterns,
    products: Patterns,
    namespaces: Patterns,
}

/// The operator's own first, then those that are shipped.
pub struct Playbooks(pub(super) Vec<Playbook>);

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
        body["reason"] = evidence(self, case).into();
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

/// The request's reason, which its pull request shows.
fn evidence(playbook: &Playbook, case: &Case) -> String {
    let Diagnosis { summary, cause, resource, message, .. } = case.diagnosis;
    let quoted = |text: &str, length| match catalog::looks_like_credential(text) {
        Some(_) => "(left out, since it seems to hold a credential)".to_owned(),
        None => text.chars().take(length).collect::<String>(),
    };
    format!(
        "Playbook {}: {}\n\n{} is not well ({cause}): {}\n\n{resource} says: {}",
        playbook.name,
        quoted(&playbook.summary, 500),
        case.id,
        quoted(summary, 600),
        quoted(message, 2000),
    )
}
