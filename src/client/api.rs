//! Calls to the REST API: with the token, and again where that is safe.

use std::time::Duration;

use anyhow::Context;
use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::{LOCATION, RETRY_AFTER};
use reqwest::{Method, Response, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use uuid::Uuid;

use super::failure::{Exit, Failure, Result, cause_of};
use super::login::Session;
use super::wire::{Page, Problem, Reply};
use crate::http_client;

const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(250))
    .with_max_delay(Duration::from_secs(8))
    .with_max_times(6);
/// A wrong address should not take long to say so.
const TRIES_TO_CONNECT: u32 = 3;
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);
const LARGEST_PAGE: usize = 500;

pub struct Api {
    client: reqwest::Client,
    pub session: Session,
}

#[derive(Clone)]
pub struct Call {
    method: Method,
    /// The segments after `/v1`.
    path: Vec<String>,
    query: serde_json::Map<String, Value>,
    body: Option<Value>,
    idempotency_key: Option<Uuid>,
    /// Whether to do it twice is as good as once.
    is_repeatable: bool,
}

impl Call {
    pub fn get(path: &[&str]) -> Self {
        Self {
            method: Method::GET,
            path: path.iter().map(|it| (*it).to_owned()).collect(),
            query: serde_json::Map::new(),
            body: None,
            idempotency_key: None,
            is_repeatable: true,
        }
    }

    pub fn dry_run(path: &[&str], body: &Value) -> Self {
        Self { method: Method::POST, body: Some(body.clone()), ..Self::get(path) }
    }

    /// The key makes a retry find what the first try has made.
    pub fn submit(path: &[&str], body: &Value) -> Self {
        Self { idempotency_key: Some(Uuid::new_v4()), ..Self::dry_run(path, body) }
    }

    pub fn decide(path: &[&str], body: &Value) -> Self {
        Self { is_repeatable: false, ..Self::dry_run(path, body) }
    }

    /// Adds those of the fields that are not null.
    pub fn query(mut self, fields: impl Serialize) -> Self {
        if let Value::Object(fields) = json!(fields) {
            self.query.extend(fields.into_iter().filter(|(_, value)| !value.is_null()));
        }
        self
    }
}

/// A try that has brought no usable reply.
struct Miss {
    failure: Failure,
    /// The server may have acted on it.
    has_arrived: bool,
    retry_after: Option<Duration>,
}

impl Api {
    pub fn new(session: Session) -> Result<Self> {
        let client = http_client::for_terminal(&session.url).context("cannot set up TLS")?;
        Ok(Self { client, session })
    }

    pub async fn read<T: DeserializeOwned>(&self, call: &Call) -> Result<Reply<T>> {
        Reply::read(self.send(call).await?)
    }

    /// The first `most` items of a list, from as many pages as that takes.
    pub async fn list<T: DeserializeOwned>(
        &self,
        call: &Call,
        most: usize,
    ) -> Result<Reply<Page<T>>> {
        let (mut items, mut cursor) = (Vec::new(), Value::Null);
        while items.len() < most {
            let limit = (most - items.len()).min(LARGEST_PAGE);
            let page =
                self.send(&call.clone().query(json!({"limit": limit, "cursor": cursor}))).await?;
            items.extend(page["items"].as_array().into_iter().flatten().cloned());
            cursor = page["nextCursor"].clone();
            if cursor.is_null() {
                break;
            }
        }
        Reply::read(json!({"items": items}))
    }

    pub async fn send(&self, call: &Call) -> Result<Value> {
        // In a path, these would make it another route.
        if let Some(name) = call.path.iter().find(|it| matches!(it.as_str(), "" | "." | "..")) {
            return Err(Failure::could_not_run(
                "bad_parameter",
                format!("{name:?} is no name or id"),
            ));
        }
        let (mut pauses, mut tries, mut has_arrived) = (BACKOFF.build(), 0, false);
        loop {
            let miss = match self.try_once(call).await {
                Ok(reply) => return Ok(reply),
                Err(miss) if miss.failure.may_pass() => miss,
                Err(miss) => return Err(miss.failure),
            };
            (tries, has_arrived) = (tries + 1, has_arrived || miss.has_arrived);
            let is_worth_it = match has_arrived {
                true => call.is_repeatable,
                false => tries < TRIES_TO_CONNECT || miss.retry_after.is_some(),
            };
            let pause = pauses.next().map(|it| it.max(miss.retry_after.unwrap_or_default()));
            match pause.filter(|it| is_worth_it && *it <= LONGEST_RETRY_AFTER) {
                Some(pause) => tokio::time::sleep(pause).await,
                None if has_arrived && (call.idempotency_key.is_some() || !call.is_repeatable) => {
                    let why = miss.failure.lines.join("; ");
                    let sentence = format!("{why}, so it is not known whether this was done");
                    return Err(Failure::could_not_run("reply_lost", sentence));
                }
                None => return Err(miss.failure),
            }
        }
    }

    /// A reply whose body goes on for ever.
    pub async fn stream(&self, call: &Call) -> Option<Response> {
        self.open(call).await.ok().filter(|it| it.status().is_success())
    }

    async fn try_once(&self, call: &Call) -> std::result::Result<Value, Miss> {
        let reply = self.open(call).await?;
        let (status, headers) = (reply.status(), reply.headers().clone());
        let body = reply.bytes().await.map_err(|error| self.unreachable(error))?;
        let body = serde_json::from_slice::<Value>(&body).ok().filter(Value::is_object);
        let header = |name| headers.get(name).and_then(|it| it.to_str().ok());
        let failure = match body {
            Some(body) if status.is_success() => return Ok(body),
            body => self.refusal(status, body, header(LOCATION)),
        };
        let retry_after = header(RETRY_AFTER).and_then(|it| it.parse().ok());
        Err(Miss {
            failure,
            has_arrived: status != StatusCode::TOO_MANY_REQUESTS,
            retry_after: retry_after.map(Duration::from_secs),
        })
    }

    /// Only the server knows whether a token is still good, so it is renewed on its word.
    async fn open(&self, call: &Call) -> std::result::Result<Response, Miss> {
        let token = self.session.token();
        let reply = self.request(call, token.as_deref()).await?;
        if reply.status() != StatusCode::UNAUTHORIZED {
            return Ok(reply);
        }
        match self.session.renew(token.as_deref()).await {
            Ok(Some(renewed)) => self.request(call, Some(&renewed)).await,
            Ok(None) => Ok(reply),
            Err(failure) => Err(Miss { failure, has_arrived: false, retry_after: None }),
        }
    }

    async fn request(
        &self,
        call: &Call,
        token: Option<&str>,
    ) -> std::result::Result<Response, Miss> {
        let mut url = self.session.url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().push("v1").extend(&call.path);
        }
        let mut request = self.client.request(call.method.clone(), url).query(&call.query);
        if let Some(token) = token {
            request = request.bearer_auth(token);
        }
        if let Some(key) = call.idempotency_key {
            request = request.header("Idempotency-Key", key.to_string());
        }
        if let Some(body) = &call.body {
            request = request.json(body);
        }
        request.send().await.map_err(|error| self.unreachable(error))
    }

    fn unreachable(&self, error: reqwest::Error) -> Miss {
        let (server, has_arrived) = (self.session.address(), !error.is_connect());
        let sentence = match has_arrived {
            true => format!("no reply came from {server} ({})", cause_of(error)),
            false => format!("cannot reach {server}: {}", cause_of(error)),
        };
        let failure = Failure::could_not_run(Failure::UNREACHABLE, sentence);
        Miss { failure, has_arrived, retry_after: None }
    }

    fn refusal(&self, status: StatusCode, body: Option<Value>, location: Option<&str>) -> Failure {
        let server = self.session.address();
        let Some(problem) = body.and_then(|it| Reply::<Problem>::read(it).ok()) else {
            // A proxy in front of it has answered.
            let code = match status.as_u16() {
                429 | 502..=504 => Failure::UNREACHABLE,
                _ => "unreadable_reply",
            };
            let sentence = match location {
                Some(other) => {
                    format!("{server} redirects to {other}, and a token follows no redirect")
                }
                None => format!("{server} answers {status}, and not as Claimdesk does"),
            };
            return Failure::could_not_run(code, sentence);
        };
        let exit = match status.as_u16() {
            401 => return self.session.turned_away(&problem.detail),
            429 | 500.. => Exit::CouldNotRun,
            _ => Exit::RefusedOrFailed,
        };
        Failure::about(exit, problem.json.clone(), problem.detail.clone())
    }
}
