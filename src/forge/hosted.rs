//! Setting up a forge that is reached over the network.

use std::sync::Arc;

use secrecy::SecretString;
use tokio::runtime::Handle;
use url::Url;

use super::api::Api;
use super::gitea::Gitea;
use super::github::Github;
use super::gitlab::Gitlab;
use super::rest::{Credentials, Rest};
use super::webhook::Webhooks;
use super::{Forge, Kind, MergeMethod};
use crate::clone_url::CloneUrl;
use crate::git::{Password, Rotating};
use crate::http_client::Network;

pub struct Hosted {
    pub kind: Kind,
    pub url: CloneUrl,
    pub api_url: Option<Url>,
    pub credentials: Credentials,
    pub network: Network,
    pub merge_method: MergeMethod,
    pub webhook_secret: Option<Rotating>,
}

impl Hosted {
    /// Gives the forge, and its token as Git needs it. Nothing is called yet.
    pub fn open(self) -> anyhow::Result<(Box<dyn Forge>, Arc<dyn Password>)> {
        let api = Api::of(&self.url, self.kind, self.api_url.as_ref())?;
        let webhooks =
            Webhooks { secret: self.webhook_secret, repository: api.repository.join("/") };
        let rest = Arc::new(Rest::new(self.kind, api, self.credentials, &self.network)?);
        let password = Arc::new(GitToken { rest: rest.clone(), runtime: Handle::current() });
        let forge: Box<dyn Forge> = match self.kind {
            Kind::Github => Box::new(Github::new(rest, self.merge_method, webhooks)),
            Kind::Gitlab => Box::new(Gitlab::new(rest, self.merge_method, webhooks)),
            Kind::Gitea => Box::new(Gitea::new(rest, self.merge_method, webhooks)),
            Kind::Builtin => anyhow::bail!("the built-in forge has no address"),
        };
        Ok((forge, password))
    }
}

/// Git asks from a blocking thread.
struct GitToken {
    rest: Arc<Rest>,
    runtime: Handle,
}

impl Password for GitToken {
    fn get(&self) -> Result<SecretString, String> {
        self.runtime.block_on(self.rest.token()).map_err(|error| error.to_string())
    }

    fn was_refused(&self) {
        self.runtime.block_on(self.rest.forget_token());
    }
}
