//! Who is asking.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// A person or an agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Principal {
    pub id: String,
    pub name: Option<String>,
    pub email: Option<String>,
    #[serde(default)]
    pub groups: Vec<String>,
}

impl Principal {
    /// The group of the playbooks.
    pub const PLAYBOOKS: &str = "claimdesk:playbooks";
    /// The group, and the id, of who asks to delete what has expired.
    pub const EXPIRY: &str = "claimdesk:expiry";

    /// How the id of a playbook begins.
    pub const PLAYBOOK_PREFIX: &str = "playbook:";

    /// Issuers differ in the letter case that they give to one account.
    pub fn is(&self, other: &Self) -> bool {
        self.id.to_lowercase() == other.id.to_lowercase()
    }

    pub fn belongs_to(&self, group: &str) -> bool {
        self.groups.iter().any(|own| own == group)
    }
}

/// Who has written to a request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Author {
    pub requester: Principal,
    pub actor: Option<Principal>,
}

impl From<&Caller> for Author {
    fn from(caller: &Caller) -> Self {
        Self { requester: caller.requester.clone(), actor: caller.actor.clone() }
    }
}

/// The holder of a valid token.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caller {
    pub requester: Principal,
    /// The agent that holds the token. One that acts for nobody is the requester as well.
    pub actor: Option<Principal>,
    /// When the token stops being valid.
    pub expires: Option<Timestamp>,
}

impl Caller {
    pub fn principals(&self) -> impl Iterator<Item = &Principal> {
        std::iter::once(&self.requester)
            .chain(self.actor.iter().filter(|it| **it != self.requester))
    }

    /// Tells callers apart: a person and their agent are two.
    pub fn key(&self) -> String {
        serde_json::Value::from_iter(self.principals().map(|it| it.id.as_str())).to_string()
    }

    /// How a timeline names the caller.
    pub fn label(&self) -> String {
        match &self.actor {
            Some(actor) if actor.is(&self.requester) => format!("the agent {}", actor.id),
            Some(actor) => format!("{} for {}", actor.id, self.requester.id),
            None => self.requester.id.clone(),
        }
    }
}
