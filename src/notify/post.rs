//! Posting a message, and what to make of a receiver that does not take it.

use std::time::Duration;

use reqwest::{RequestBuilder, Response, header};

#[derive(Debug, thiserror::Error)]
#[error("{why}")]
pub struct Failure {
    pub(super) why: String,
    /// The receiver objects to this message, so it may well take the next.
    pub is_refusal: bool,
    pub retry_after: Option<Duration>,
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        // An address may hold a token.
        let why = format!("{:#}", anyhow::Error::new(error.without_url()));
        Self { why, is_refusal: false, retry_after: None }
    }
}

pub async fn post(call: RequestBuilder) -> Result<Response, Failure> {
    let reply = call.send().await?;
    if reply.status().is_success() {
        return Ok(reply);
    }
    let seconds =
        reply.headers().get(header::RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
    Err(Failure {
        why: format!("it answered {}", reply.status()),
        is_refusal: matches!(reply.status().as_u16(), 400 | 409 | 413 | 422),
        retry_after: seconds.map(Duration::from_secs),
    })
}
