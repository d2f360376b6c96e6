//! Who a verified token stands for.

use jiff::Timestamp;
use serde_json::Value;

use super::id_format::is_usable_id;
use super::issuer_settings::{Agent, IssuerSettings};
use super::token::claim;
use super::workloads;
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
        workloads::check_token(self.settings, claims)?;
        let expires = claims["exp"].as_f64().and_then(|it| Timestamp::from_second(it as i64).ok());
        let requester = match self.agent_called(&claims["sub"]) {
            Some(agent) => self.agent(agent, claims),
            None => self.principal(claims, self.settings.id_claim())?,
        };
        let actor = self.actor(claims, &requester)?;
        Ok(Caller { requester, actor, expires })
    }

    /// None only if the token is known to be in a person's own hands.
    fn actor(&self, claims: &Value, subject: &Principal) -> Result<Option<Principal>, Problem> {
        let clients = clients(claims);
        let listed = self.client_agent(&clients).map(|it| self.agent(it, &Value::Null));
        // RFC 8693: somebody else holds the token, and must not pass for the person.
        if let Some(act) = claims.get("act") {
            if let Some(agent) = self.agent_called(&act["sub"]) {
                return Ok(Some(self.agent(agent, act)));
            }
            let mut actor = self.principal(act, "sub")?;
            if claim(act, self.settings.groups_claim()).is_none() {
                actor.groups.clone_from(&listed.as_ref().unwrap_or(subject).groups);
            }
            return Ok(Some(actor));
        }
        if self.agent_called(&claims["sub"]).is_some() {
            return Ok(Some(subject.clone()));
        }
        if listed.is_some() {
            return Ok(listed);
        }
        if workloads::is_workload(self.settings, claims) {
            return Ok(Some(subject.clone()));
        }
        let is_persons = |client: &Value| self.settings.clients_of_people().any(|it| client == it);
        let client = match clients.iter().find(|it| !is_persons(it)) {
            None if !clients.is_empty() => return Ok(None),
            other => other.and_then(|it| it.as_str()).filter(|it| is_usable_id(it)),
        };
        Ok(Some(subject.unlisted_agent(client.unwrap_or("unknown"))))
    }

    fn agent_called(&self, subject: &Value) -> Option<&Agent> {
        let subject = subject.as_str()?;
        let mut agents = self.settings.agents.iter();
        agents.find(|it| it.id == subject || it.client_id.as_deref() == Some(subject))
    }

    fn client_agent(&self, clients: &[&Value]) -> Option<&Agent> {
        let was_issued_to = |client: &str| clients.iter().any(|it| *it == client);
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
        // Some issuers send the flag as a string. The second is Entra ID's.
        let is = |flag: &str, value: bool| {
            let given = &claims[flag];
            given.as_bool().or_else(|| given.as_str()?.parse().ok()) == Some(value)
        };
        let is_verified = is("email_verified", true) || is("xms_edov", true);
        let groups_claim = self.settings.groups_claim();
        if [id_claim, groups_claim].contains(&"email") && text("email").is_some() && !is_verified {
            return Err(Problem::unauthenticated(
                "the token's e-mail address is not verified: it needs \"email_verified\": true",
            ));
        }
        let has_overage = claims["_claim_names"].get(groups_claim).is_some()
            || (groups_claim == "groups" && is("hasgroups", true));
        if has_overage && claim(claims, groups_claim).is_none() {
            return Err(Problem::forbidden(format!(
                "the issuer left the groups of {id} out of the token, as Entra ID does above 200 \
                 (group overage); have it send only the application's groups, or use app roles \
                 with groups_claim = \"roles\""
            )));
        }
        let email = text("email").filter(|_| !is("email_verified", false)).map(str::to_owned);
        let name = text("name").map(str::to_owned);
        Ok(Principal { id, name, email, groups: self.groups(claims) })
    }

    fn groups(&self, claims: &Value) -> Vec<String> {
        let listed = match claim(claims, self.settings.groups_claim()) {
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

/// The client that the token was issued to, by each claim that names it. An ID token may name it
/// only as its one audience.
fn clients(claims: &Value) -> Vec<&Value> {
    let named: Vec<_> = CLIENT_CLAIMS.iter().filter_map(|it| claims.get(it)).collect();
    match &claims["aud"] {
        _ if !named.is_empty() => named,
        Value::Array(audiences) if audiences.len() > 1 => Vec::new(),
        Value::Array(audiences) => audiences.iter().collect(),
        audience => vec![audience],
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(more: &str, changes: Value) -> Result<Caller, Problem> {
        let settings: IssuerSettings = toml::from_str(&format!(
            "issuer = 'https://login'\naudience = 'api'\nclient_id = 'console'\n\
             person_clients = ['terminal']\n\
             agents = [{{ id = 'bot', client_id = 'desktop', groups = ['bots'] }}]\n{more}"
        ))
        .unwrap();
        let mut claims = json!({"sub": "user-1", "aud": "api", "groups": ["own"]});
        json_patch::merge(&mut claims, &changes);
        Reader { settings: &settings, reserved: &Reserved::against(&settings, &[]) }.caller(&claims)
    }

    #[test]
    fn only_a_client_that_is_known_as_a_persons_is_no_agent() {
        for (claims, expected) in [
            (json!({"azp": "console"}), None),
            (json!({"cid": "terminal"}), None),
            (json!({"aud": "console"}), None),
            (json!({"aud": ["terminal"]}), None),
            (json!({"azp": "other"}), Some("client:other own")),
            (json!({"azp": "bot"}), Some("client:bot own")),
            (json!({"azp": "other", "aud": "console"}), Some("client:other own")),
            (json!({"client_id": "console", "azp": "other"}), Some("client:other own")),
            (json!({}), Some("client:api own")),
            (json!({"aud": ["console", "api"]}), Some("client:unknown own")),
            (json!({"azp": 7, "aud": "console"}), Some("client:unknown own")),
            (json!({"azp": "a\nb"}), Some("client:unknown own")),
            (json!({"appid": "desktop"}), Some("bot bots")),
            (json!({"aud": "desktop"}), Some("bot bots")),
            (json!({"azp": "console", "act": {"sub": "x"}}), Some("x own")),
            (json!({"act": {"sub": "x", "groups": ["few"]}}), Some("x few")),
            (json!({"azp": "desktop", "act": {"sub": "x"}}), Some("x bots")),
        ] {
            let caller = read("", claims.clone()).unwrap();
            let actor = caller.actor.map(|it| format!("{} {}", it.id, it.groups.join(",")));
            assert_eq!((&*caller.requester.id, actor.as_deref()), ("user-1", expected), "{claims}");
        }
    }

    #[test]
    fn an_address_is_an_id_or_a_group_only_if_it_is_verified() {
        for setting in ["id_claim = 'email'", "groups_claim = 'email'"] {
            for (mut claims, passes) in [
                (json!({"email_verified": true}), true),
                (json!({"email_verified": "true"}), true),
                (json!({"xms_edov": true}), true),
                (json!({"email_verified": false}), false),
                (json!({}), false),
            ] {
                claims["email"] = "a@example.com".into();
                assert_eq!(read(setting, claims.clone()).is_ok(), passes, "{setting} {claims}");
            }
        }
    }
}
