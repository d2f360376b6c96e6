//! Turns a bearer token into a caller.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, bail, ensure};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::backstage::{self, Backstage};
use super::claims::Reserved;
use super::exchange::Grant;
use super::id_format::{LONGEST_ID, is_usable_id};
use super::ids;
use super::issuer_settings::IssuerSettings;
use super::oidc::{Issuer, SignIn};
use super::settings::{Person, Settings, StaticToken};
use super::token::{hash, unverified_claims};
use crate::model::{Caller, Principal, Problem};
use crate::tasks::Tasks;

pub struct Authenticator {
    by_hash: HashMap<String, Caller>,
    issuers: Vec<Issuer>,
    backstage: Option<Backstage>,
    shown: Vec<(String, Caller)>,
}

impl Authenticator {
    pub fn new(settings: Settings, tasks: &Tasks) -> anyhow::Result<Self> {
        ensure!(
            !settings.tokens.is_empty()
                || !settings.oidc.is_empty()
                || settings.backstage.is_some(),
            "there is no way to sign in: add [[auth.tokens]], [[auth.oidc]] or [auth.backstage]"
        );
        ids::check(&settings)?;
        let (mut by_hash, mut shown) = (HashMap::new(), Vec::new());
        for (index, token) in settings.tokens.into_iter().enumerate() {
            let (sha256, id) = (token.sha256.to_lowercase(), token.id.clone());
            ensure!(
                hex::decode(&sha256).is_ok_and(|hash| hash.len() == Sha256::output_size()),
                "auth.tokens[{index}].sha256 must be 64 hex digits: printf %s TOKEN | sha256sum"
            );
            let caller = holder_of(token);
            ensure!(
                caller.principals().all(|it| is_usable_id(&it.id)),
                "auth.tokens[{index}].id must be one line of at most {LONGEST_ID} bytes"
            );
            if settings.shows_tokens && sha256 == hash(&id) {
                shown.push((id, caller.clone()));
            }
            if by_hash.insert(sha256, caller).is_some() {
                bail!("auth.tokens[{index}].sha256 is that of an earlier token");
            }
        }
        let backstage = settings.backstage.as_ref().map(|settings| Backstage::new(settings, tasks));
        let backstage = backstage.transpose().context("auth.backstage")?;
        Ok(Self { by_hash, issuers: issuers(settings.oidc, tasks)?, backstage, shown })
    }

    pub async fn authenticate(&self, token: &str) -> Result<Caller, Problem> {
        // The time that this lookup takes can tell something of a hash, but nothing of a token.
        if let Some(caller) = self.by_hash.get(&hash(token)) {
            return Ok(caller.clone());
        }
        let mut caller = self.verify(token).await?;
        // Some issuers let users name themselves and their groups.
        for who in std::iter::once(&mut caller.requester).chain(&mut caller.actor) {
            let id = who.id.to_lowercase();
            if id == Principal::EXPIRY || id.starts_with(Principal::PLAYBOOK_PREFIX) {
                return Err(Problem::unauthenticated("the token's id is one of Claimdesk's own"));
            }
            who.groups.retain(|it| it != Principal::PLAYBOOKS && it != Principal::EXPIRY);
        }
        Ok(caller)
    }

    async fn verify(&self, token: &str) -> Result<Caller, Problem> {
        if let Some(backstage) = self.backstage.as_ref().filter(|_| Backstage::claims(token)) {
            return backstage.verify(token).await;
        }
        let claimed = unverified_claims(token);
        let named = self.issuers.iter().filter(|issuer| claimed["iss"] == issuer.name());
        // An issuer may be listed once for each audience.
        let issuer = named
            .min_by_key(|it| (!it.takes_audience(&claimed["aud"]), !it.serves_only_agents()))
            .ok_or_else(|| Problem::unauthenticated("the bearer token is not one that we know"))?;
        let mut caller = issuer.verify(token).await?;
        for who in std::iter::once(&mut caller.requester).chain(&mut caller.actor) {
            who.groups.retain(|it| it != backstage::CATALOG_GROUP);
        }
        Ok(caller)
    }

    /// The issuers at which the console can sign in.
    pub fn sign_ins(&self) -> Vec<SignIn> {
        self.issuers.iter().filter_map(Issuer::sign_in).collect()
    }

    pub fn terminal_sign_ins(&self) -> Vec<SignIn> {
        self.issuers.iter().filter_map(Issuer::terminal_sign_in).collect()
    }

    /// The origins that the console calls to sign in, such as `https://login.example.com`.
    pub async fn sign_in_origins(&self) -> Vec<String> {
        let of_each = futures::future::join_all(self.issuers.iter().map(Issuer::sign_in_origins));
        BTreeSet::from_iter(of_each.await.concat()).into_iter().collect()
    }

    /// Has an issuer exchange the console's code or refresh token. Gives whether it did, and its reply.
    pub async fn exchange(
        &self,
        issuer: &str,
        client_id: &str,
        grant: &Grant,
    ) -> Result<(bool, Value), Problem> {
        for table in self.issuers.iter().filter(|it| it.name() == issuer) {
            if let Some(reply) = table.exchange(client_id, grant).await {
                return reply.map_err(|error| {
                    tracing::warn!("could not get a token from {issuer}: {error:#}");
                    Problem::unavailable("the issuer could not be asked for a token")
                });
            }
        }
        Err(Problem::not_found("no issuer has this client with a client_secret"))
    }

    /// The tokens of `dev`, each with whom it stands for.
    pub fn shown_tokens(&self) -> &[(String, Caller)] {
        &self.shown
    }

    /// The issuers that a client may ask for a token, and the scopes to ask for. Those that sign
    /// people in come first, since most clients take the first.
    pub fn authorization_servers(&self) -> (Vec<&str>, Vec<String>) {
        let mut issuers: Vec<_> = self.issuers.iter().collect();
        issuers.sort_by_key(|it| it.serves_only_agents());
        let mut seen = BTreeSet::new();
        let names = issuers.iter().map(|it| it.name()).filter(|it| seen.insert(*it)).collect();
        (names, issuers.first().map(|it| it.mcp_scopes()).unwrap_or_default())
    }
}

fn holder_of(token: StaticToken) -> Caller {
    let StaticToken { id, name, email, groups, agent, acts_for, .. } = token;
    let holder = Principal { id, name, email, groups };
    let (requester, actor) = match acts_for {
        Some(Person { id, name, email, groups }) => {
            (Principal { id, name, email, groups }, Some(holder))
        }
        None => (holder.clone(), agent.then_some(holder)),
    };
    Caller { requester, actor, expires: None }
}

fn issuers(mut all: Vec<IssuerSettings>, tasks: &Tasks) -> anyhow::Result<Vec<Issuer>> {
    // A client is an agent's or a person's whichever of its issuer's audiences its token names.
    let known = |it: &IssuerSettings| {
        (it.issuer.clone(), it.agents.clone(), Vec::from_iter(it.clients_of_people().cloned()))
    };
    let known: Vec<_> = all.iter().map(known).collect();
    for settings in &mut all {
        let own = || known.iter().filter(|(issuer, ..)| *issuer == settings.issuer);
        settings.agents = own().flat_map(|(_, agents, _)| agents.clone()).collect();
        settings.person_clients = own().flat_map(|(.., clients)| clients.clone()).collect();
    }
    let reserved: Vec<_> = all.iter().map(|own| Reserved::against(own, &all)).collect();
    let open = |(index, (settings, reserved))| {
        Issuer::new(settings, reserved, tasks).with_context(|| format!("auth.oidc[{index}]"))
    };
    all.into_iter().zip(reserved).enumerate().map(open).collect()
}
