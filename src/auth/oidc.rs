//! JSON Web Tokens from an OpenID Connect issuer.

use anyhow::{Context, ensure};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Validation};
use serde::Serialize;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::claims::{Reader, Reserved};
use super::discovery::Source;
use super::exchange::{ConfidentialClient, Grant};
use super::id_format::is_usable_id;
use super::issuer_settings::IssuerSettings;
use super::keys::KeySet;
use super::token::{refusal, unverified_claims};
use super::verified::Verified;
use super::workloads;
use crate::model::{Caller, Problem};
use crate::tasks::Tasks;

/// Where the console has a code exchanged for it.
pub const TOKEN_ENDPOINT: &str = "oauth/token";

pub struct Issuer {
    settings: IssuerSettings,
    reserved: Reserved,
    keys: KeySet,
    verified: Verified,
    /// The console's, if it has a secret.
    client: Option<ConfidentialClient>,
}

/// What the console or the terminal needs to sign in.
#[derive(Serialize, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SignIn {
    /// For a button.
    name: String,
    issuer: String,
    client_id: String,
    scopes: Vec<String>,
    audience: String,
    /// Stands in for the issuer's own if that wants a client secret. Relative to the service.
    #[serde(skip_serializing_if = "Option::is_none")]
    token_endpoint: Option<String>,
}

impl Issuer {
    pub fn new(
        mut settings: IssuerSettings,
        reserved: Reserved,
        tasks: &Tasks,
    ) -> anyhow::Result<Self> {
        let is_shared_secret =
            |it: &Algorithm| matches!(it, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512);
        ensure!(
            !settings.algorithms.iter().flatten().any(is_shared_secret),
            "algorithms: an issuer's keys are public, so HS256 and its kin would let anyone sign"
        );
        ensure!(!settings.audiences().is_empty(), "audience: name at least one, or set client_id");
        for (index, agent) in settings.agents.iter().enumerate() {
            ensure!(is_usable_id(&agent.id), "agents[{index}].id must be one short line");
            ensure!(
                settings.clients_of_people().all(|it| agent.client_id.as_ref() != Some(it)),
                "agents[{index}].client_id is the console's, the terminal's or in person_clients, so \
                 nobody could approve there"
            );
        }
        // They go into a header, between quotes.
        let is_scope_char = |c: char| (c.is_ascii_graphic() || c == ' ') && !"\"\\".contains(c);
        for scope in settings.scopes().into_iter().chain(settings.mcp_scopes()) {
            ensure!(scope.chars().all(is_scope_char), "{scope:?} is no OAuth scope");
        }
        workloads::check_settings(&settings)?;
        let source = Source::of_issuer(&settings)?;
        let confidential = |secret| {
            let id = settings.client_id.clone().context("it needs client_id")?;
            ensure!(settings.jwks_url.is_none(), "it needs discovery, so leave out jwks_url");
            ConfidentialClient::new(id, secret, source.client().clone())
        };
        let client = settings.client_secret.take().map(confidential);
        let client = client.transpose().context("client_secret")?;
        let (keys, verified) = (KeySet::new(source, tasks), Verified::default());
        Ok(Self { settings, reserved, keys, verified, client })
    }

    pub fn name(&self) -> &str {
        &self.settings.issuer
    }

    pub fn serves_only_agents(&self) -> bool {
        workloads::serves_only_agents(&self.settings)
    }

    pub fn takes_audience(&self, claimed: &Value) -> bool {
        let claimed = claimed.as_array().map_or(std::slice::from_ref(claimed), Vec::as_slice);
        self.settings.audiences().iter().any(|own| claimed.iter().any(|it| it == own))
    }

    pub fn mcp_scopes(&self) -> Vec<String> {
        self.settings.mcp_scopes()
    }

    pub fn sign_in(&self) -> Option<SignIn> {
        let client_id = self.settings.client_id.as_ref()?;
        let query = form_urlencoded::Serializer::new(String::new())
            .append_pair("issuer", &self.settings.issuer)
            .append_pair("client_id", client_id)
            .finish();
        let token_endpoint = self.client.as_ref().map(|_| format!("{TOKEN_ENDPOINT}?{query}"));
        Some(SignIn { token_endpoint, ..self.sign_in_as(client_id, self.settings.scopes())? })
    }

    /// With its own client, or else with the console's if that has no secret.
    pub fn terminal_sign_in(&self) -> Option<SignIn> {
        let consoles = self.settings.client_id.as_ref().filter(|_| self.client.is_none());
        let client_id = self.settings.terminal_client_id.as_ref().or(consoles)?;
        let mut sign_in = self.sign_in_as(client_id, self.settings.terminal_scopes())?;
        // Where the console sends its ID token, the terminal sends its own.
        if Some(&sign_in.audience) == self.settings.client_id.as_ref()
            && self.settings.audiences().contains(&client_id.as_str())
        {
            sign_in.audience.clone_from(client_id);
        }
        Some(sign_in)
    }

    fn sign_in_as(&self, client_id: &str, scopes: Vec<String>) -> Option<SignIn> {
        let IssuerSettings { name, issuer, .. } = &self.settings;
        Some(SignIn {
            name: name.clone().or_else(|| self.settings.host()).unwrap_or_else(|| issuer.clone()),
            issuer: issuer.clone(),
            client_id: client_id.to_owned(),
            scopes,
            audience: (*self.settings.audiences().first()?).to_owned(),
            token_endpoint: None,
        })
    }

    /// None unless `client_id` is the console's, and has a secret.
    pub async fn exchange(
        &self,
        client_id: &str,
        grant: &Grant,
    ) -> Option<anyhow::Result<(bool, Value)>> {
        let is_asked = self.settings.client_id.as_deref() == Some(client_id);
        let client = self.client.as_ref().filter(|_| is_asked)?;
        let exchanged = async {
            let endpoint = self.keys.token_endpoint().await;
            client.exchange(endpoint.context("discovery has given no token_endpoint")?, grant).await
        };
        Some(exchanged.await)
    }

    /// Those that a browser calls while it signs in.
    pub async fn sign_in_origins(&self) -> Vec<String> {
        if self.settings.client_id.is_none() {
            return Vec::new();
        }
        let urls = self.keys.token_endpoint().await.into_iter().chain(Url::parse(self.name()));
        urls.map(|url| url.origin().ascii_serialization()).collect()
    }

    pub async fn verify(&self, token: &str) -> Result<Caller, Problem> {
        if let Some(caller) = self.verified.holder_of(token) {
            return Ok(caller);
        }
        let header = jsonwebtoken::decode_header(token).map_err(|it| refusal(it.kind()))?;
        let algorithms = self.settings.algorithms.as_deref();
        if !algorithms.unwrap_or(&[Algorithm::RS256, Algorithm::ES256]).contains(&header.alg) {
            return Err(refusal(&ErrorKind::InvalidAlgorithm));
        }
        let key = self.keys.find(header.kid.as_deref()).await?;

        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(&self.settings.audiences());
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.validate_nbf = true;
        validation.leeway = 30;
        let verified = jsonwebtoken::decode::<Value>(token, &key, &validation);
        let claims = verified.map_err(|it| self.refusal(token, it.kind()))?.claims;
        let reader = Reader { settings: &self.settings, reserved: &self.reserved };
        reader.caller(&claims).inspect(|caller| self.verified.add(token, &key, caller))
    }

    /// The audience is the usual fault of a first set-up, so that refusal says more.
    fn refusal(&self, token: &str, cause: &ErrorKind) -> Problem {
        let fault = match cause {
            ErrorKind::InvalidAudience => {
                format!("is meant for another audience, {}", unverified_claims(token)["aud"])
            }
            ErrorKind::MissingRequiredClaim(claim) if claim == "aud" => {
                "has no \"aud\" claim".into()
            }
            other => return refusal(other),
        };
        let wanted = self.settings.audiences().join("\" or \"");
        Problem::unauthenticated(format!("the token {fault}, and needs \"{wanted}\""))
    }
}
