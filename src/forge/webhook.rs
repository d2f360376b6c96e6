//! Webhooks. One is only a hint to look at the forge; nothing in it is believed.

use aws_lc_rs::{constant_time, hmac};
use reqwest::header::HeaderMap;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::git::Rotating;
use crate::model::PullNumber;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct WebhookHint {
    /// Named by pull request, review and merge queue events.
    pub pulls: Vec<PullNumber>,
    /// Commits named by status, check and pipeline events.
    pub heads: Vec<String>,
    pub pushed_branch: Option<String>,
}

/// No secret is configured, or the sender did not know it.
#[derive(Debug, PartialEq, Eq)]
pub struct Unsigned;

pub(super) struct Webhooks {
    pub secret: Option<Rotating>,
    /// Such as `owner/name`.
    pub repository: String,
}

impl Webhooks {
    /// Gitea signs and names its events in GitHub's way too.
    pub fn of_github(&self, headers: &HeaderMap, body: &[u8]) -> Result<WebhookHint, Unsigned> {
        let key = hmac::Key::new(hmac::HMAC_SHA256, self.secret()?.expose_secret().as_bytes());
        let signature = header(headers, "x-hub-signature-256").strip_prefix(b"sha256=");
        let signature = signature.and_then(|it| hex::decode(it).ok()).ok_or(Unsigned)?;
        hmac::verify(&key, body, &signature).map_err(|_| Unsigned)?;

        // GitHub sends a form unless it is told otherwise.
        let form = body.starts_with(b"payload=").then(|| url::form_urlencoded::parse(body).next());
        let event: Value = match form.flatten() {
            Some((_, payload)) => serde_json::from_str(&payload).unwrap_or_default(),
            None => serde_json::from_slice(body).unwrap_or_default(),
        };
        if !self.is_ours(&event["repository"]["full_name"]) {
            return Ok(WebhookHint::default());
        }
        Ok(match str::from_utf8(header(headers, "x-github-event")).unwrap_or_default() {
            "push" => WebhookHint::push(&event["ref"]),
            "status" => WebhookHint::of(None, &event["sha"]),
            check @ ("check_run" | "check_suite" | "workflow_run") => {
                WebhookHint::of(None, &event[check]["head_sha"])
            }
            "merge_group" => {
                WebhookHint::of(queued_pull(&event["merge_group"]["head_ref"]), &Value::Null)
            }
            other if other.starts_with("pull_request") => WebhookHint::of(
                event["pull_request"]["number"].as_u64().map(PullNumber),
                &Value::Null,
            ),
            _ => WebhookHint::default(),
        })
    }

    pub fn of_gitlab(&self, headers: &HeaderMap, body: &[u8]) -> Result<WebhookHint, Unsigned> {
        // Hashed, so that not even the length shows in the time taken.
        let ours = Sha256::digest(self.secret()?.expose_secret());
        let theirs = Sha256::digest(header(headers, "x-gitlab-token"));
        constant_time::verify_slices_are_equal(&ours, &theirs).map_err(|_| Unsigned)?;

        let event: Value = serde_json::from_slice(body).unwrap_or_default();
        if !self.is_ours(&event["project"]["path_with_namespace"]) {
            return Ok(WebhookHint::default());
        }
        let subject = &event["object_attributes"];
        Ok(match event["object_kind"].as_str().unwrap_or_default() {
            "push" => WebhookHint::push(&event["ref"]),
            "merge_request" => {
                WebhookHint::of(subject["iid"].as_u64().map(PullNumber), &Value::Null)
            }
            // A merge train's pipeline runs on a commit of its own, so the number matters too.
            "pipeline" => WebhookHint::of(
                event["merge_request"]["iid"].as_u64().map(PullNumber),
                &subject["sha"],
            ),
            _ => WebhookHint::default(),
        })
    }

    fn secret(&self) -> Result<SecretString, Unsigned> {
        self.secret.as_ref().map(|read| read()).ok_or(Unsigned)
    }

    fn is_ours(&self, name: &Value) -> bool {
        name.as_str().is_some_and(|it| it.eq_ignore_ascii_case(&self.repository))
    }
}

impl WebhookHint {
    fn of(pull: Option<PullNumber>, head: &Value) -> Self {
        let heads = head.as_str().map(str::to_owned).into_iter().collect();
        Self { pulls: pull.into_iter().collect(), heads, pushed_branch: None }
    }

    fn push(reference: &Value) -> Self {
        let branch = reference.as_str().and_then(|it| it.strip_prefix("refs/heads/"));
        Self { pushed_branch: branch.map(str::to_owned), ..Self::default() }
    }
}

/// From `refs/heads/gh-readonly-queue/BASE/pr-NUMBER-COMMIT`.
pub(super) fn queued_pull(reference: &Value) -> Option<PullNumber> {
    reference.as_str()?.rsplit_once("/pr-")?.1.split_once('-')?.0.parse().ok()
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a [u8] {
    headers.get(name).map(|it| it.as_bytes()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use super::*;

    fn webhooks() -> Webhooks {
        Webhooks { secret: Some(Arc::new(|| "secret".into())), repository: "Acme/claims".into() }
    }

    /// As either forge would send them.
    fn headers(secret: &str, event: &str, body: &str) -> HeaderMap {
        let signature =
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes()), body.as_bytes());
        let signature = format!("sha256={}", hex::encode(signature));
        [
            ("x-hub-signature-256", &*signature),
            ("x-github-event", event),
            ("x-gitlab-token", secret),
        ]
        .into_iter()
        .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
        .collect()
    }

    fn pull(number: u64) -> WebhookHint {
        WebhookHint { pulls: vec![PullNumber(number)], ..WebhookHint::default() }
    }

    #[test]
    fn githubs_events_name_what_to_look_at() {
        let head = || WebhookHint { heads: vec!["abc".into()], ..WebhookHint::default() };
        let queue = "refs/heads/gh-readonly-queue/main/pr-12-abc";
        let pushed = WebhookHint { pushed_branch: Some("a/b".into()), ..WebhookHint::default() };
        for (name, mut event, expected) in [
            ("pull_request_review", json!({"pull_request": {"number": 3}}), pull(3)),
            ("merge_group", json!({"merge_group": {"head_ref": queue}}), pull(12)),
            ("status", json!({"sha": "abc"}), head()),
            ("check_run", json!({"check_run": {"head_sha": "abc"}}), head()),
            ("push", json!({"ref": "refs/heads/a/b"}), pushed),
            ("push", json!({"ref": "refs/tags/v1"}), WebhookHint::default()),
            ("star", json!({"pull_request": {"number": 3}}), WebhookHint::default()),
        ] {
            let read = |body: &str| {
                webhooks().of_github(&headers("secret", name, body), body.as_bytes()).unwrap()
            };
            event["repository"] = json!({"full_name": "acme/other"});
            assert_eq!(read(&event.to_string()), WebhookHint::default());
            event["repository"] = json!({"full_name": "acme/claims"});
            assert_eq!(read(&event.to_string()), expected, "{name}");
            let mut form = url::form_urlencoded::Serializer::new(String::new());
            assert_eq!(read(&form.append_pair("payload", &event.to_string()).finish()), expected);
        }
    }

    #[test]
    fn gitlabs_events_name_what_to_look_at() {
        let read = |kind: &str, project: &str| {
            let event = json!({
                "object_kind": kind, "project": {"path_with_namespace": project},
                "object_attributes": {"iid": 3, "sha": "abc"}, "merge_request": {"iid": 4},
            });
            webhooks().of_gitlab(&headers("secret", "", ""), event.to_string().as_bytes()).unwrap()
        };
        assert_eq!(read("merge_request", "acme/claims"), pull(3));
        assert_eq!(
            read("pipeline", "acme/claims"),
            WebhookHint { heads: vec!["abc".into()], ..pull(4) }
        );
        assert_eq!(read("issue", "acme/claims"), WebhookHint::default());
        assert_eq!(read("merge_request", "acme/other"), WebhookHint::default());
    }

    #[test]
    fn nothing_is_read_without_the_secret() {
        let unset = Webhooks { secret: None, ..webhooks() };
        for (webhooks, headers) in [
            (&webhooks(), headers("wrong", "push", "{}")),
            (&webhooks(), HeaderMap::new()),
            (&unset, headers("", "push", "{}")),
        ] {
            assert_eq!(webhooks.of_github(&headers, b"{}"), Err(Unsigned));
            assert_eq!(webhooks.of_gitlab(&headers, b"{}"), Err(Unsigned));
        }
        assert_eq!(webhooks().of_github(&headers("secret", "push", "{}"), b"{ }"), Err(Unsigned));
    }
}
