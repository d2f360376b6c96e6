//! Authenticated calls to one repository, with pagination and an ETag cache.

use std::collections::HashMap;

use parking_lot::Mutex;
use reqwest::header::ETAG;
use reqwest::{Method, StatusCode};
use secrecy::SecretString;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::route::{Route, repos};
use super::transport::{Call, Transport};
use super::{App, Reply};
use crate::forge::api::Api;
use crate::forge::{Error, Kind, Result};
use crate::git::Rotating;
use crate::http_client::Network;

/// Of replies, since each commit has an address of its own.
const MOST_CACHED: usize = 256;

pub enum Credentials {
    Token(Rotating),
    App(Box<App>),
}

pub struct Rest {
    pub api: Api,
    transport: Transport,
    credentials: Credentials,
    etag_cache: Mutex<HashMap<Url, Reply>>,
}

impl Rest {
    pub fn new(
        kind: Kind,
        api: Api,
        credentials: Credentials,
        network: &Network,
    ) -> anyhow::Result<Self> {
        let transport = Transport::new(kind, network)?;
        Ok(Self { api, transport, credentials, etag_cache: Mutex::default() })
    }

    pub fn repos(&self) -> Url {
        repos(&self.api)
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

    /// Caches the reply by its ETag, and next time asks only whether it has changed.
    pub async fn read_cached(&self, url: Url) -> Result<Reply> {
        let cached = self.etag_cache.lock().get(&url).cloned();
        let if_none_match = cached.as_ref().and_then(|it| it.headers.get(ETAG).cloned());
        let reply = self.call(&Call { if_none_match, ..Call::get(url.clone()) }).await?;
        if let Some(cached) = cached.filter(|_| reply.status == StatusCode::NOT_MODIFIED) {
            return Ok(cached);
        }
        if reply.headers.contains_key(ETAG) {
            let mut etag_cache = self.etag_cache.lock();
            if etag_cache.len() >= MOST_CACHED {
                etag_cache.clear();
            }
            etag_cache.insert(url, reply.clone());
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
            return Ok(app.installation(&self.transport, &self.api).await?.account);
        }
        let user: Value = self.get(self.api.root.at("user")).await?;
        user[field].as_str().map(str::to_owned).ok_or(Error::Unreadable)
    }

    pub async fn token(&self) -> Result<SecretString> {
        match &self.credentials {
            Credentials::Token(token) => Ok(token()),
            Credentials::App(app) => Ok(app.installation(&self.transport, &self.api).await?.token),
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
        self.transport.limits.reached(reply)
    }

    async fn call(&self, call: &Call) -> Result<Reply> {
        match self.transport.send(call, &self.token().await?).await {
            Err(Error::Refused { status: 401, .. }) if self.forget_token().await => {
                self.transport.send(call, &self.token().await?).await
            }
            outcome => outcome,
        }
    }
}
