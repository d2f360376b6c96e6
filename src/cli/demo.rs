//! The fleet of `claimdesk dev --demo`. It is asked for through the API like any other, so it has
//! real requests, commits and history.

use std::net::SocketAddr;

use anyhow::{Context, bail};
use reqwest::{RequestBuilder, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::http_client;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    /// One of the tokens of `dev`.
    by: String,
    approved: bool,
    request: Value,
}

pub async fn populate(address: SocketAddr) -> anyhow::Result<()> {
    let steps: Vec<Step> = serde_saphyr::from_str(include_str!("demo.yaml"))?;
    let client = http_client::for_own_api()?;
    let requests = format!("http://{address}/v1/requests");
    for (number, step) in steps.iter().enumerate() {
        // With the key, a second start finds each request as its user has left it.
        let submit = client
            .post(format!("{requests}?wait=pullRequest"))
            .header("Idempotency-Key", format!("demo-{number}"));
        let Some(record) = send(submit, &step.by, &step.request).await? else { continue };
        if step.approved && record["approval"].is_null() && record["done"] == false {
            let id = record["id"].as_str().context("a request has no id")?;
            let approve = client.post(format!("{requests}/{id}/approve"));
            send(approve, "admin", &json!({"digest": record["digest"]})).await?;
        }
    }
    Ok(())
}

/// The request's record, or none when something of the user's own stands in the way.
async fn send(call: RequestBuilder, token: &str, body: &Value) -> anyhow::Result<Option<Value>> {
    let reply = call.bearer_auth(token).json(body).send().await?;
    let (status, body) = (reply.status(), reply.json::<Value>().await?);
    match status {
        _ if status.is_success() => return Ok(Some(body)),
        StatusCode::CONFLICT | StatusCode::UNPROCESSABLE_ENTITY => {
            tracing::warn!("the demo leaves out a request: {}", body["detail"]);
        }
        _ => bail!("{status}: {}", body["detail"]),
    }
    Ok(None)
}
