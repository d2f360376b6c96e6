//! What a forge has answered, and how to say it to users.

use std::error::Error as _;
use std::sync::Arc;

use jiff::Timestamp;
use reqwest::header::HeaderMap;
use reqwest::{RequestBuilder, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use crate::forge::error::{Error, Result, without_addresses};

#[derive(Clone)]
pub struct Reply {
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    pub(super) body: Arc<[u8]>,
}

impl Reply {
    pub(super) async fn to(request: RequestBuilder) -> Result<Self> {
        let reply = request.send().await.map_err(unreachable)?;
        let (status, headers) = (reply.status(), reply.headers().clone());
        Ok(Self { status, headers, body: reply.bytes().await.map_err(unreachable)?[..].into() })
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|error| {
            tracing::debug!("the forge's reply cannot be read: {error}");
            Error::Unreadable
        })
    }

    pub fn has_next_page(&self) -> bool {
        self.header("link").is_some_and(|it| it.contains("rel=\"next\""))
            || self.header("x-next-page").is_some_and(|it| !it.is_empty())
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(super) fn date(&self, header: &str) -> Option<Timestamp> {
        Some(jiff::fmt::rfc2822::parse(self.header(header)?).ok()?.timestamp())
    }

    /// By the forge's clock, which need not agree with ours.
    pub(super) fn sent_at(&self) -> Timestamp {
        self.date("date").unwrap_or_else(Timestamp::now)
    }

    pub(super) fn redirect(&self, from: &Url) -> Option<Url> {
        from.join(self.header("location").filter(|_| self.status.is_redirection())?).ok()
    }

    pub(super) fn or_refusal(self, token: &SecretString) -> Result<Self> {
        if self.status.is_success() || self.status == StatusCode::NOT_MODIFIED {
            return Ok(self);
        }
        Err(self.refused(&self.message().replace(token.expose_secret(), "[token]")))
    }

    pub(super) fn refused(&self, message: &str) -> Error {
        Error::Refused { status: self.status.as_u16(), message: without_addresses(message) }
    }

    /// The words of an error, in whichever of the forges' shapes they come.
    pub(super) fn message(&self) -> String {
        let body: Value = serde_json::from_slice(&self.body).unwrap_or_default();
        let details = body["errors"].as_array().into_iter().flatten().map(|it| &it["message"]);
        let parts = [&body["message"], &body["error"], &body["error_description"]];
        let words: Vec<_> = parts.into_iter().chain(details).flat_map(texts).collect();
        match &words[..] {
            [] => self.status.canonical_reason().unwrap_or_default().to_owned(),
            _ => words.join(": "),
        }
    }
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) if !text.is_empty() => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) => fields.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

/// The causes name hosts, so they go to the log alone.
fn unreachable(error: reqwest::Error) -> Error {
    let causes = std::iter::successors(error.source(), |&it| it.source());
    let causes = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
    tracing::debug!("{error}: {causes}");
    Error::Unreachable(match () {
        () if error.is_builder() => "the token has characters that cannot be sent",
        () if error.is_timeout() => "the call timed out",
        () if causes.contains("certificate") => "its certificate is not trusted; see ca_file",
        () if causes.contains("tunnel") => "the proxy made no connection to it",
        () if causes.contains("dns error") => "its name is not known",
        () if error.is_connect() => "there is no connection to it",
        () => "the connection broke",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_gives_the_forges_words_without_addresses_or_the_token() {
        for (body, expected) in [
            (r#"{"message": "Failed", "errors": [{"message": "It exists"}]}"#, "Failed: It exists"),
            (r#"{"message": ["Another exists: !4"]}"#, "Another exists: !4"),
            (r#"{"message": {"title": ["is too long"]}}"#, "is too long"),
            (
                r#"{"message": "s3cret is\nbad, see https://git.test/x"}"#,
                "[token] is bad, see [address]",
            ),
            ("<html>git.test</html>", "Conflict"),
        ] {
            let (status, headers) = (StatusCode::CONFLICT, HeaderMap::new());
            let reply = Reply { status, headers, body: body.as_bytes().into() };
            let error = reply.or_refusal(&"s3cret".into()).err().unwrap();
            assert_eq!(error.to_string(), format!("the forge answered 409: {expected}"));
        }
    }
}
