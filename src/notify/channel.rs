//! A place in chat, and what it is to hear.

use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

use super::notice::{Notice, Topic};
use super::post::{Failure, post};
use super::{slack, teams};
use crate::auth::is_secure_channel;
use crate::http_client;
use crate::model::Scope;
use crate::policy::Patterns;
use crate::secret::Secret;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChannelSettings {
    /// It has no default, so that no team's news reaches another by an oversight.
    owners: Patterns,
    #[serde(default)]
    namespaces: Patterns,
    /// All when left out.
    events: Option<Vec<Topic>>,
    slack_webhook: Option<Secret>,
    slack_token: Option<Secret>,
    slack_channel: Option<String>,
    /// For GovSlack.
    slack_url: Option<Url>,
    teams_webhook: Option<Secret>,
}

impl ChannelSettings {
    /// Whoever has a webhook's address can post there.
    pub const SECRETS: &[&str] = &["slack_webhook", "slack_token", "teams_webhook"];

    pub fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let secrets = [&mut self.slack_webhook, &mut self.slack_token, &mut self.teams_webhook];
        secrets.into_iter().flatten().filter_map(Secret::path)
    }
}

enum Service {
    SlackWebhook,
    SlackBot { token: SecretString, channel: String },
    Teams,
}

pub struct Channel {
    client: reqwest::Client,
    url: Url,
    service: Service,
    owners: Patterns,
    namespaces: Patterns,
    topics: Option<Vec<Topic>>,
}

impl Channel {
    pub fn new(settings: &ChannelSettings) -> anyhow::Result<Self> {
        let ChannelSettings {
            slack_webhook,
            slack_token,
            slack_channel,
            slack_url,
            teams_webhook,
            ..
        } = settings;
        ensure!(
            slack_token.is_some() || (slack_channel.is_none() && slack_url.is_none()),
            "slack_channel and slack_url go with slack_token; a webhook has its own channel"
        );
        let address = |secret: &Secret| {
            Url::parse(secret.read()?.expose_secret()).context("it is no address")
        };
        let (url, service) = match (slack_webhook, slack_token, teams_webhook) {
            (Some(url), None, None) => {
                (address(url).context("slack_webhook")?, Service::SlackWebhook)
            }
            (None, None, Some(url)) => (address(url).context("teams_webhook")?, Service::Teams),
            (None, Some(token), None) => {
                let channel = slack_channel.clone().context("slack_token needs slack_channel")?;
                let url = slack_url.clone().map_or_else(|| Url::parse(slack::POST_MESSAGE), Ok)?;
                (url, Service::SlackBot { token: token.read().context("slack_token")?, channel })
            }
            _ => bail!("give one of slack_webhook, slack_token and teams_webhook"),
        };
        ensure!(is_secure_channel(&url), "its address must begin with https://");
        Ok(Self {
            client: http_client::for_webhook()?,
            url,
            service,
            owners: settings.owners.clone(),
            namespaces: settings.namespaces.clone(),
            topics: settings.events.clone(),
        })
    }

    pub fn hears(&self, topic: Topic) -> bool {
        self.topics.as_ref().is_none_or(|topics| topics.contains(&topic))
    }

    pub fn covers(&self, scope: &Scope) -> bool {
        let (owner, namespace) = (scope.owner_or_dash(), scope.namespace_or_dash());
        self.owners.matches(&owner.to_lowercase()) && self.namespaces.matches(namespace)
    }

    pub async fn send(&self, notice: &Notice) -> Result<(), Failure> {
        let call = self.client.post(self.url.clone());
        match &self.service {
            Service::SlackWebhook => post(call.json(&slack::message(notice))).await.map(drop),
            Service::Teams => post(call.json(&teams::message(notice))).await.map(drop),
            Service::SlackBot { token, channel } => {
                let mut message = slack::message(notice);
                message["channel"] = channel.as_str().into();
                slack::check(post(call.bearer_auth(token.expose_secret()).json(&message)).await?)
                    .await
            }
        }
    }
}
