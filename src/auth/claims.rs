//! Who a verified token stands for.

use jiff::Timestamp;
use serde_json::Value;

use super::is_usable_id;
use super::settings::{Agent, IssuerSettings};
use crate::model::{Caller, Principal, Problem};

/// RFC 9068 and OpenID Connect, then Okta and version 1 of Entra ID.
const CLIENT_CLAIMS: [&str; 4] = ["client_id", "azp", "cid", "appid"];

/// The beginnings of ids and groups that belong to other issuers, in lower case.
pub struct Reserved {
    ids: Vec<String>,
    groups: Vec<String>,
}

impl Reserved {
    pub fn against(own: &IssuerSettings, all: &[IssuerSettings]) -> Self {
        let foreign = |prefix: fn(&IssuerSettings) -> &String| {
            let own = prefix(own).to_lowercase();
            all.iter()
                .map(|it| prefix(it).to_lowercase())
                .filter(|it| !own.starts_with(it))
                .collect()
        };
        Self { ids: foreign(|it| &it.id_prefix), groups: foreign(|it| &it.groups_prefix) }
    }
}

fn begins_with_any(name: &str, prefixes: &[String]) -> bool {
    let name = name.to_lowercase();
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

pub struct Reader<'a> {
    pub settings: &'a IssuerSettings,
    pub reserved: &'a Reserved,
}

impl Reader<'_> {
    pub fn caller(&self, claims: &Value) -> Result<Caller, Problem> {
        let expires = claims["exp"].as_f64().and_then(|it| Timestamp::from_second(it as i64).ok());
        let subject = match self.agent_called(&claims["sub"]) {
            Some(agent) => self.agent(agent, claims),
            None => self.principal(claims, self.settings.id_claim.as_deref().unwrap_or("sub"))?,
        };
        // RFC 8693: somebody else holds the token, and must not pass for the person.
        let actor = if let Some(act) = claims.get("act") {
            Some(match self.agent_called(&act["sub"]) {
                Some(agent) => self.agent(agent, act),
                None => self.principal(act, "sub")?,
            })
        } else if self.agent_called(&claims["sub"]).is_some() {
            Some(subject.clone())
        } else if let Some(agent) = self.client_agent(claims) {
            Some(self.agent(agent, &Value::Null))
        } else {
            self.settings.agent.then(|| subject.clone())
        };
        Ok(Caller { requester: subject, actor, expires })
    }

    fn agent_called(&self, subject: &Value) -> Option<&Agent> {
        let subject = subject.as_str()?;
        let mut agents = self.settings.agents.iter();
        agents.find(|it| it.id == subject || it.client_id.as_deref() == Some(subject))
    }

    fn client_agent(&self, claims: &Value) -> Option<&Agent> {
        let was_issued_to = |client: &str| CLIENT_CLAIMS.iter().any(|it| claims[it] == client);
        self.settings.agents.iter().find(|it| it.client_id.as_deref().is_some_and(was_issued_to))
    }

    /// It has the groups of its configuration, and those that its own claims give it.
    fn agent(&self, agent: &Agent, claims: &Value) -> Principal {
        let mut groups = self.groups(claims);
        groups.retain(|it| !agent.groups.contains(it));
        groups.extend_from_slice(&agent.groups);
        let id = format!("{}{}", self.settings.id_prefix, agent.id);
        Principal { id, name: agent.name.clone(), email: None, groups }
    }

    fn principal(&self, claims: &Value, id_claim: &str) -> Result<Principal, Problem> {
        let text = |name: &str| claim(claims, name).and_then(Value::as_str);

        let id = text(id_claim).filter(|id| is_usable_id(id)).ok_or_else(|| {
            Problem::unauthenticated(format!("the token has no usable \"{id_claim}\" claim"))
        })?;
        let id = format!("{}{id}", self.settings.id_prefix);
        if begins_with_any(&id, &self.reserved.ids) {
            return Err(Problem::unauthenticated("the token's id is not its issuer's to give"));
        }
        // Some issuers send the flag as a string.
        let unverified = claims["email_verified"] == false || claims["email_verified"] == "false";
        if id_claim == "email" && unverified {
            return Err(Problem::unauthenticated("the token's e-mail address is not verified"));
        }
        let email = text("email").filter(|_| !unverified).map(str::to_owned);
        let name = text("name").map(str::to_owned);
        Ok(Principal { id, name, email, groups: self.groups(claims) })
    }

    fn groups(&self, claims: &Value) -> Vec<String> {
        let listed = match claim(claims, self.settings.groups_claim.as_deref().unwrap_or("groups"))
        {
            Some(Value::Array(groups)) => groups.iter().collect(),
            single => Vec::from_iter(single),
        };
        let names = listed.into_iter().filter_map(Value::as_str).filter(|it| is_usable_id(it));
        names
            .map(|name| format!("{}{name}", self.settings.groups_prefix))
            .filter(|group| !begins_with_any(group, &self.reserved.groups))
            .collect()
    }
}

/// A dot is part of a name, as in `https://example.com/groups`, or a step into an object, as in
/// `realm_access.roles`.
fn claim<'a>(claims: &'a Value, name: &str) -> Option<&'a Value> {
    claims.get(name).or_else(|| {
        name.match_indices('.').find_map(|(at, _)| claim(claims.get(&name[..at])?, &name[at + 1..]))
    })
}
