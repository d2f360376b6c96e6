//! Authenticated calls to one repository, with pagination and an ETag cache.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::header::{ACCEPT, ETAG, HeaderMap, HeaderValue, IF_NONE_MATCH};
use reqwest::{Certificate, Method, Proxy, StatusCode, redirect};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::limits::Limits;
use super::{App, Reply, Route};
use crate::forge::address::Api;
use crate::forge::{Error, Kind, Result};
use crate::git::Rotating;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(60);
const MOST_REDIRECTS: usize = 3;
/// Of replies, since each commit has an address of its own.
const MOST_KEPT: usize = 256;
/// GitHub asks for this much between writes.
const GITHUB_PACE: Duration = Duration::from_secs(1);

pub enum Credentials {
    Token(Rotating),
    App(Box<App>),
}

pub struct Network {
    /// Trusted besides the system's.
    pub authorities: Vec<Certificate>,
    /// Left out, the usual variables count.
    pub proxy: Option<Url>,
}

pub struct Rest {
    pub api: Api,
    client: reqwest::Client,
    credentials: Credentials,
    limits: Limits,
    tagged: Mutex<HashMap<Url, Reply>>,
}

pub(super) struct Call {
    method: Method,
    url: Url,
    body: Option<Value>,
    is_write: bool,
    if_none_match: Option<HeaderValue>,
}

impl Call {
    pub fn get(url: Url) -> Self {
        Self { method: Method::GET, url, body: None, is_write: false, if_none_match: None }
    }

    /// A `POST` that changes nothing in the repository.
    pub fn ask(url: Url, body: Value) -> Self {
        Self { method: Method::POST, body: Some(body), ..Self::get(url) }
    }
}

impl Rest {
    pub fn new(
        kind: Kind,
        api: Api,
        credentials: Credentials,
        network: &Network,
    ) -> anyhow::Result<Self> {
        let (mut headers, mut pace) = (HeaderMap::new(), None);
        if kind == Kind::Github {
            headers.insert(ACCEPT, HeaderValue::from_static("application/vnd.github+json"));
            // Later versions do not name the merge commit.
            headers.insert("x-github-api-version", HeaderValue::from_static("2022-11-28"));
            pace = Some(GITHUB_PACE);
        }
        let mut client = reqwest::Client::builder()
            .user_agent(concat!("claimdesk/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers)
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(TIMEOUT)
            .redirect(redirect::Policy::none())
            .tls_certs_merge(network.authorities.clone());
        if let Some(proxy) = &network.proxy {
            client = client.proxy(Proxy::all(proxy.clone())?);
        }
        let (client, limits) = (client.build()?, Limits::new(pace));
        Ok(Self { api, client, credentials, limits, tagged: Mutex::default() })
    }

    /// The repository's address on GitHub and Gitea.
    pub fn repos(&self) -> Url {
        self.api.repository.iter().fold(self.api.root.at("repos"), |url, step| url.at(step))
    }

    pub async fn get<T: DeserializeOwned>(&self, url: Url) -> Result<T> {
        self.read(url).await?.json()
    }

    /// Every page of a list.
    pub async fn get_all<T: DeserializeOwned>(&self, list: Url) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for page in 1.. {
            let reply = self.read(list.clone().with(&[("page", &page.to_string())])).await?;
            all.extend(reply.json::<Vec<T>>()?);
            if !reply.has_next_page() {
                break;
            }
        }
        Ok(all)
    }

    pub async fn read(&self, url: Url) -> Result<Reply> {
        self.call(&Call::get(url)).await
    }

    /// Keeps the reply, and next time asks only whether it has changed.
    pub async fn read_again(&self, url: Url) -> Result<Reply> {
        let kept = self.tagged.lock().get(&url).cloned();
        let if_none_match = kept.as_ref().and_then(|it| it.headers.get(ETAG).cloned());
        let reply = self.call(&Call { if_none_match, ..Call::get(url.clone()) }).await?;
        if let Some(kept) = kept.filter(|_| reply.status == StatusCode::NOT_MODIFIED) {
            return Ok(kept);
        }
        if reply.headers.contains_key(ETAG) {
            let mut tagged = self.tagged.lock();
            if tagged.len() >= MOST_KEPT {
                tagged.clear();
            }
            tagged.insert(url, reply.clone());
        }
        Ok(reply)
    }

    pub async fn ask(&self, url: Url, body: Value) -> Result<Reply> {
        self.call(&Call::ask(url, body)).await
    }

    pub async fn write(&self, method: Method, url: Url, body: Option<Value>) -> Result<Reply> {
        self.call(&Call { method, body, is_write: true, ..Call::get(url) }).await
    }

    /// Our account's name, which `GET /user` gives under `field`.
    pub async fn account(&self, field: &str) -> Result<String> {
        if let Credentials::App(app) = &self.credentials {
            return Ok(app.installation(self).await?.account);
        }
        let user: Value = self.get(self.api.root.at("user")).await?;
        user[field].as_str().map(str::to_owned).ok_or(Error::Unreadable)
    }

    pub async fn token(&self) -> Result<SecretString> {
        match &self.credentials {
            Credentials::Token(token) => Ok(token()),
            Credentials::App(app) => Ok(app.installation(self).await?.token),
        }
    }

    /// Says whether a new one can be had.
    pub async fn forget_token(&self) -> bool {
        let Credentials::App(app) = &self.credentials else { return false };
        app.forget().await;
        true
    }

    /// For a limit that was announced in the body of a reply.
    pub fn limited_by(&self, reply: &Reply) -> Error {
        self.limits.reached(reply)
    }

    async fn call(&self, call: &Call) -> Result<Reply> {
        match self.send(call, &self.token().await?).await {
            Err(Error::Refused { status: 401, .. }) if self.forget_token().await => {
                self.send(call, &self.token().await?).await
            }
            outcome => outcome,
        }
    }

    pub(super) async fn send(&self, call: &Call, token: &SecretString) -> Result<Reply> {
        let turn = if call.is_write { self.limits.turn_to_write().await? } else { None };
        let mut url = call.url.clone();
        // A renamed repository redirects. The client's own way would turn a POST into a GET.
        for _ in 0..=MOST_REDIRECTS {
            self.limits.check()?;
            let mut request = self.client.request(call.method.clone(), url.clone());
            if let Some(body) = &call.body {
                request = request.json(body);
            }
            if let Some(tag) = &call.if_none_match {
                request = request.header(IF_NONE_MATCH, tag);
            }
            let reply = Reply::to(request.bearer_auth(token.expose_secret())).await?;
            self.limits.note(&reply)?;
            match reply.redirect(&url) {
                Some(next) if next.origin() == url.origin() => url = next,
                Some(_) => return Err(reply.refused("a redirect to another host is not followed")),
                None => {
                    if let Some(turn) = turn {
                        turn.answered();
                    }
                    return reply.or_refusal(token);
                }
            }
        }
        Err(Error::Unreachable("it redirects in a circle"))
    }
}
